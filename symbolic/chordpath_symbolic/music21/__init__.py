"""music21 Streams, and the files that only music21 reads."""
