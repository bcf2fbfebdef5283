"""The symbolic front end: MIDI and scores in, annotations back out, and the HMM-SOM."""
