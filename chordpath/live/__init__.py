"""Chords as they happen, from samples or from MIDI messages, in constant memory."""

from chordpath.live.audio import LiveAudio
from chordpath.live.midi import LiveMidi

__all__ = ["LiveAudio", "LiveMidi"]
