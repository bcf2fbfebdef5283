"""Chords as they happen, from samples or from MIDI messages, in constant memory."""

from chordpath.live.audio import LiveAudio
from chordpath.live.midi import LiveMidi
from chordpath.live.tracker import Change

__all__ = ["Change", "LiveAudio", "LiveMidi"]
