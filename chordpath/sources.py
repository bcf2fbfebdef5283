"""Telling what a source is: notes, or sound for the other front end."""

import io
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path, PurePath
from typing import Any, BinaryIO

from chordpath.music_files import is_chroma
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_symbolic import read
from chordpath_symbolic.notes import NoteTable

STANDARD_INPUT = "<stdin>"  # its name as an open file

# Files that people try, and that would otherwise be reported as damaged audio.
_PROGRAMS = {
    "Sibelius": (".sib",),
    "Finale": (".mus", ".musx"),
    "Dorico": (".dorico",),
    "Guitar Pro": (".gp", ".gp3", ".gp4", ".gp5", ".gpx"),
}
_FOR_MANY = "`chordpath analyze` and `analyze_many` take those"
_NOT_MUSIC = {
    **{
        suffix: f"is a {program} file; export it from there as MusicXML"
        for program, suffixes in _PROGRAMS.items()
        for suffix in suffixes
    },
    **dict.fromkeys((".pdf", ".png", ".jpg", ".jpeg"), "is a picture; a score must be MusicXML"),
    **dict.fromkeys((".lab", ".jams", ".rntxt", ".json"), "holds labels, not the music itself"),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".gz", ".zst"), f"is an archive; {_FOR_MANY}"),
}


def holds_notes(path: Path) -> bool:
    """Whether a file is MIDI or a score, by its suffix or its first bytes."""
    suffix = path.suffix.lower()
    if suffix in read.SUFFIXES:
        return True
    if suffix in _NOT_MUSIC or not path.is_file():  # looking into a pipe would use it up
        return False
    with path.open("rb") as file:
        return read.note_format(file.read(read.HEAD_BYTES)) is not None


def name_of(source: object) -> str:
    """The path as given, or an open file's own name; otherwise nothing."""
    name = source if isinstance(source, str | os.PathLike) else None
    if name is None and hasattr(source, "read"):
        name = getattr(source, "name", None)  # a number, if it was opened by its descriptor
    return os.fsdecode(name) if isinstance(name, str | os.PathLike) else ""


@contextmanager
def opened(source: object) -> Iterator[Any]:
    """`Music`, or what `analyze_audio` takes: a path, an open file or `(samples, rate)`.

    An error inside the block names the source.
    """
    name = name_of(source)
    with ExitStack() as stack, errors_for_file(name) if name else nullcontext():
        if isinstance(source, str | os.PathLike):
            path = Path(source)
            if path.is_dir():
                raise ChordpathError(f"is a folder; {_FOR_MANY}")
            if path.exists() and not path.is_file():
                yield _of_file(stack.enter_context(path.open("rb")), path.name)
            elif holds_notes(path):
                yield read.open_music(source)
            else:
                _check_name(path.name if path.exists() else "")
                yield source
        elif isinstance(source, NoteTable):
            yield read.Music(table=source)
        elif isinstance(source, bytes | bytearray | memoryview):
            yield _of_file(io.BytesIO(source), "")
        elif read.is_note_object(source):
            yield read.open_music(source)
        elif isinstance(source, tuple | list) and len(source) == 2 and _are_samples(source[0]):
            yield tuple(source)
        elif hasattr(source, "read"):
            yield _of_file(source, name)  # type: ignore[arg-type]
        else:
            raise ChordpathError(
                f"cannot analyse a {type(source).__name__}; give a path, bytes, an open file, a "
                "music21 Stream, a MIDI object, an array of notes or (samples, rate)"
                + ("; its .stream() is a Stream" if hasattr(source, "stream") else "")
            )


def _are_samples(first: object) -> bool:
    """Whether a pair can be samples and their rate, rather than two files, Streams or chords."""
    return not (isinstance(first, str | os.PathLike) or hasattr(first, "quarterLength"))


def _check_name(name: str) -> None:
    if cause := _NOT_MUSIC.get(PurePath(name).suffix.lower()):
        raise ChordpathError(cause)


def _of_file(file: BinaryIO, name: str) -> read.Music | BinaryIO:
    """What is left of an open file, which may be a pipe and so can be read only once."""
    _check_name(name)
    try:
        if not isinstance(file.read(0), bytes):
            raise ChordpathError("the file is open as text; open it with mode 'rb'")
    except (OSError, ValueError) as error:
        raise ChordpathError(f"the file cannot be read: {error}") from error
    raw = _Rest(file, name)
    rest = io.BufferedReader(raw, read.HEAD_BYTES)
    if not (head := rest.peek(read.HEAD_BYTES)):
        raise ChordpathError("the file is empty")
    if read.note_format(head, name):
        return read.open_music(rest, name)
    if not PurePath(name).suffix and head.isascii() and is_chroma(head):
        raw.name = "chroma.csv"  # which is how the front end tells a table from sound
    return rest


class _Rest(io.RawIOBase):
    """A caller's file from where it stands. Closing this leaves theirs open."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self._file, self.name = file, name
        can_seek = hasattr(file, "seekable") and file.seekable()
        self._start = file.tell() if can_seek else None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._start is not None

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if self._start is None:
            raise io.UnsupportedOperation("a pipe cannot seek")
        self._file.seek(offset + self._start * (whence == os.SEEK_SET), whence)
        return self._file.tell() - self._start

    def readinto(self, buffer: Any) -> int:
        """Fills the buffer, since a pipe may give its first bytes a few at a time."""
        filled = 0
        while filled < len(buffer) and (piece := self._file.read(len(buffer) - filled)):
            buffer[filled : filled + len(piece)] = piece
            filled += len(piece)
        return filled
