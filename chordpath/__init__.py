"""Name the chords in recordings, MIDI files and scores."""
