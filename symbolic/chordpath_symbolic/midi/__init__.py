"""MIDI files and live messages."""
