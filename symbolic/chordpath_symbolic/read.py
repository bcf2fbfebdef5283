"""One door to every symbolic reader. Each library is imported only for input that needs it."""

import io
import os
import sys
from pathlib import Path
from typing import Any

from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import read_bytes
from chordpath_symbolic.midi.smf import is_midi
from chordpath_symbolic.notes import NoteTable

MIDI_SUFFIXES = frozenset({".mid", ".midi", ".kar", ".rmi", ".smf"})
MUSICXML_SUFFIXES = frozenset({".xml", ".musicxml", ".mxl"})
# Not MuseData's .md and .zip, which in most folders are something else.
MUSIC21_SUFFIXES = frozenset(
    {".abc", ".capx", ".krn", ".mei", ".musedata", ".nwc", ".nwctxt", ".tntxt", ".tinynotation"}
    | {".volpiano"}
)
SUFFIXES = MIDI_SUFFIXES | MUSICXML_SUFFIXES | MUSIC21_SUFFIXES


def read_notes(source: object) -> NoteTable:
    """The notes of a MIDI file or score at a path, of a music21 Stream or of a `mido.MidiFile`."""
    if isinstance(source, str | os.PathLike):
        with errors_for_file(source):
            return _read_file(read_bytes(source), Path(source).suffix.lower())
    if is_stream(source):
        from chordpath_symbolic.music21.streams import read_stream

        return read_stream(source)  # type: ignore[arg-type]
    if is_midi_file(source):
        return _read_file(midi_file_bytes(source), ".mid")
    raise ChordpathError(f"cannot read notes from a {type(source).__name__}")


def is_stream(source: object) -> bool:
    """Whether it is a music21 Stream. Nothing can be one until music21 has been imported."""
    module = sys.modules.get("music21.stream")
    return module is not None and isinstance(source, module.Stream)


def is_midi_file(source: object) -> bool:
    """Whether it is a `mido.MidiFile`."""
    module = sys.modules.get("mido")
    return module is not None and isinstance(source, module.MidiFile)


def midi_file_bytes(midi_file: Any) -> bytes:
    buffer = io.BytesIO()
    try:
        midi_file.save(file=buffer)
    except (ValueError, TypeError) as error:
        raise ChordpathError(f"mido cannot write this MidiFile: {error}") from error
    return buffer.getvalue()


def _read_file(data: bytes, suffix: str) -> NoteTable:
    if is_midi(data) or suffix in MIDI_SUFFIXES:
        from chordpath_symbolic.midi.reader import read_midi

        return read_midi(data)
    if suffix in MUSIC21_SUFFIXES:
        from chordpath_symbolic.music21.files import parse_stream
        from chordpath_symbolic.music21.streams import read_stream

        return read_stream(parse_stream(data, suffix))
    from chordpath_symbolic.musicxml.reader import read_musicxml

    return read_musicxml(data)
