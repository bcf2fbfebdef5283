"""Pitches, chords, keys, numerals and bars, as values."""
