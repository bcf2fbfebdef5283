"""One door to every symbolic reader. Each library is imported only for input that needs it."""

import os
import re
from dataclasses import dataclass
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, BinaryIO

from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import read_bytes
from chordpath_core.io.limits import MAX_BYTES, check_size
from chordpath_symbolic.midi.smf import is_midi
from chordpath_symbolic.note_arrays import is_note_array, read_note_array
from chordpath_symbolic.notes import NoteTable
from chordpath_symbolic.objects import is_midi_object, is_stream, midi_file_bytes

if TYPE_CHECKING:
    from music21.stream import Stream

MIDI_SUFFIXES = frozenset({".mid", ".midi", ".kar", ".rmi", ".smf"})
MUSICXML_SUFFIXES = frozenset({".xml", ".musicxml", ".mxl"})
MUSESCORE_SUFFIXES = frozenset({".mscz", ".mscx"})
# Not MuseData's .md and .zip, which in most folders are something else.
MUSIC21_SUFFIXES = frozenset(
    {".capx", ".mei", ".musedata", ".nwc", ".nwctxt", ".tntxt", ".tinynotation", ".volpiano"}
)
SCORE_SUFFIXES = MUSICXML_SUFFIXES | MUSESCORE_SUFFIXES | MUSIC21_SUFFIXES | {".abc", ".krn"}
SUFFIXES = MIDI_SUFFIXES | SCORE_SUFFIXES

HEAD_BYTES = 4096  # enough to see past a prologue or comments to what tells the format
_SIGNATURES = {
    ".mxl": rb"\APK\x03\x04",
    ".musicxml": rb"\A(?:\xef\xbb\xbf)?\s*<(?s:.*)score-(?:part|time)wise",
    ".xml": rb"\A(?:\xff\xfe<\0|\xfe\xff\0<)",  # in UTF-16
    ".krn": rb"\A(?:\xef\xbb\xbf)?(?:!.*\n|\r?\n)*(?:\*\*\w+\t)*\*\*kern",
    ".abc": rb"\A(?:\xef\xbb\xbf)?(?:%abc|(?:%.*\n|\r?\n)*X: *\d)",
}


@dataclass(frozen=True, eq=False)
class Music:
    """A source in the form that its reader and its write-back take. One field is set."""

    midi: bytes | None = None
    musicxml: bytes | None = None  # plain or compressed; other notations are converted to it
    stream: Stream[Any] | None = None
    table: NoteTable | None = None  # of an array of notes

    def notes(self) -> NoteTable:
        if self.midi is not None:
            from chordpath_symbolic.midi.reader import read_midi

            return read_midi(self.midi)
        if self.musicxml is not None:
            from chordpath_symbolic.musicxml.reader import read_musicxml

            return read_musicxml(self.musicxml)
        if self.stream is not None:
            from chordpath_symbolic.music21.streams import read_stream

            return read_stream(self.stream)
        assert self.table is not None
        return self.table


def read_notes(source: object, name: str = "") -> NoteTable:
    """The notes of anything that `open_music` takes."""
    if isinstance(source, str | os.PathLike):
        with errors_for_file(source):
            return open_music(source).notes()
    return open_music(source, name).notes()


def open_music(source: object, name: str = "") -> Music:
    """Open a path, bytes, a binary file, another library's object or an array of notes.

    The suffix of `name` gives the format of bytes or an open file. Without it, MIDI, MusicXML,
    ABC and kern are told by their first bytes.
    """
    if isinstance(source, str | os.PathLike):
        with errors_for_file(source):
            return _open_bytes(read_bytes(source), os.fspath(source))
    if isinstance(source, bytes | bytearray | memoryview):
        return _open_bytes(bytes(source), name)
    if is_stream(source):
        return Music(stream=source)
    if is_midi_object(source):
        return Music(midi=midi_file_bytes(source))
    if is_note_array(source):
        return Music(table=read_note_array(source))
    if hasattr(source, "read"):
        own_name = getattr(source, "name", "")  # a number, if it was opened by its descriptor
        return _open_bytes(_contents(source), name or str(own_name))  # type: ignore[arg-type]
    raise ChordpathError(f"cannot read notes from a {type(source).__name__}")


def is_note_object(source: object) -> bool:
    """Whether it is notes already in memory: another library's object, or an array."""
    return is_stream(source) or is_midi_object(source) or is_note_array(source)


def note_format(head: bytes, name: str = "") -> str | None:
    """The suffix of a file's format, from its name and first HEAD_BYTES. None if not of notes."""
    if is_midi(head):
        return ".mid"
    if (suffix := PurePath(name).suffix.lower()) in SUFFIXES:
        return suffix
    head = head[:HEAD_BYTES]
    return next((found for found, sign in _SIGNATURES.items() if re.search(sign, head)), None)


def readable_suffixes() -> frozenset[str]:
    """What to look for in a folder: MuseScore's files only where it is there to read them."""
    from chordpath_symbolic.converters.musescore import find_musescore

    return SUFFIXES if find_musescore() else SUFFIXES - MUSESCORE_SUFFIXES


def _contents(file: BinaryIO) -> bytes:
    """What is left of an open file. A pipe may give it a piece at a time."""
    data = bytearray()
    try:
        if not isinstance(file.read(0), bytes):
            raise ChordpathError("the file is open as text; open it with mode 'rb'")
        while piece := file.read(min(2**20, MAX_BYTES + 1 - len(data))):
            data += piece
    except (OSError, ValueError) as error:
        raise ChordpathError(f"the file cannot be read: {error}") from error
    return bytes(data)


def _open_bytes(data: bytes, name: str) -> Music:
    check_size(len(data))
    if not data:
        raise ChordpathError("the file is empty")
    suffix = note_format(data, name)
    if suffix in MIDI_SUFFIXES:
        return Music(midi=data)
    if suffix in MUSESCORE_SUFFIXES:
        from chordpath_symbolic.converters.musescore import musescore_to_musicxml

        return Music(musicxml=musescore_to_musicxml(data, suffix))
    if suffix == ".abc":
        from chordpath_symbolic.converters.abc import abc_to_musicxml

        return Music(musicxml=abc_to_musicxml(data))
    if suffix == ".krn":
        from chordpath_symbolic.converters.kern import kern_to_musicxml

        return Music(musicxml=kern_to_musicxml(data))
    if suffix in MUSIC21_SUFFIXES:
        from chordpath_symbolic.music21.files import parse_stream

        return Music(stream=parse_stream(data, suffix))
    return Music(musicxml=data)
