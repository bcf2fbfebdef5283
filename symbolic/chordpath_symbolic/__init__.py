"""The symbolic front end: MIDI and scores in, and annotations back out."""
