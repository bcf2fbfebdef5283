"""Finding a pulse in an onset envelope, for recordings and for MIDI played without a click."""
