"""The tokens of a kern file in time and by staff.

Each is timed from the end of the one before it in its spine. converter21's rhythm analysis and its
conversion to music21 take quadratic time.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from converter21.humdrum.convert import Convert

from chordpath_core.errors import ChordpathError
from chordpath_symbolic.converters import limits
from chordpath_symbolic.converters.kern_fields import Field, name_fields, next_fields

_LYRICS = ("**text", "**silbe")
_IGNORED_LINES = ("", "<eos>")  # the second closes each piece of some data sets
_LARGEST_DENOMINATOR = 10**9  # of a time in quarters: far finer than any nest of tuplets
_LONGEST_NOTE_QUARTERS = 256
_PIECE = re.compile(r"(?m)^(?:\*-\t*)+\n(?=(?:!!.*\n)*+\*\*)")  # ends where another one follows
_REFERENCE = re.compile(r"!{3,4}(?!!)([^:@]*+)[^:]*+:(.*)")  # as in !!!OTL@@DE: Der Titel
_TOKEN = re.compile(r"[^\t]+")  # some files line their columns up with further tabs


class Token(NamedTuple):
    """A note, chord or rest; or a clef, a dynamic or another mark, which has no length."""

    onset: Fraction
    length: Fraction
    text: str
    voice: int = 1  # within its spine
    kind: str = "note"  # or "interpretation" or "dynamic"
    lyrics: tuple[str, ...] = ()


@dataclass
class Piece:
    """One movement. Spines are keyed by their track, which counts from the bottom staff."""

    spines: dict[int, list[Token]] = field(default_factory=dict)
    barlines: list[tuple[Fraction, str]] = field(default_factory=list)
    references: dict[str, str] = field(default_factory=dict)  # such as OTL, the title
    end: Fraction = Fraction(0)


def read_pieces(text: str) -> Iterator[Piece]:
    """The movements of a file, which mostly has one."""
    lines = map(str.strip, text.splitlines())
    text = "".join("!!\n" if line in _IGNORED_LINES else f"{line}\n" for line in lines)
    limits.check_count(text.count("\t") + text.count("\n"), limits.MAX_KERN_TOKENS, "kern tokens")
    limits.check_count(text.count("\n="), limits.MAX_BARS, "bars of kern")
    if not re.search(r"(?m)(?:^|\t)\*\*kern", text):
        raise ChordpathError("is not Humdrum: it has no **kern spine")
    if "\n*-" not in text:
        raise ChordpathError("the Humdrum file is cut short: no *- closes its spines")
    start, number, symbols = 0, 0, 0
    for stop in [*(match.end() for match in _PIECE.finditer(text)), len(text)]:
        reader = _Reader()
        for line in text[start:stop].splitlines():
            number += 1
            try:
                symbols += reader.read(line)
            except ChordpathError as error:
                raise ChordpathError(f"line {number}: {error}") from error
            limits.check_count(symbols, limits.MAX_SYMBOLS, "notes, rests and marks of kern")
        reader.place_marks(reader.piece.end)
        yield reader.piece
        start = stop


class _Reader:
    """Takes the lines of one movement in order."""

    def __init__(self) -> None:
        self.piece = Piece()
        self._fields: list[Field] | None = None
        self._tracks = count(1)
        self._now = Fraction(0)
        # These wait for the time of the next notes. A mark is a track, a text and a kind.
        self._barlines: list[str] = []
        self._marks: list[tuple[int, str, str]] = []

    def read(self, line: str) -> int:
        """Gives the number of notes, rests and marks in it."""
        if line.startswith("!!"):
            if reference := _REFERENCE.match(line):
                self.piece.references.setdefault(reference[1].strip(), reference[2].strip())
            return 0
        tokens = _TOKEN.findall(line)
        if self._fields is None:
            self._fields = [Field(next(self._tracks)) for _ in tokens]
        elif len(tokens) != len(self._fields):
            raise ChordpathError(f"has {len(tokens)} fields for {len(self._fields)} spines")
        fields = self._fields
        if line[0] == "*" or not all(own.kind for own in fields):
            name_fields(fields, tokens)
            self._fields = next_fields(fields, tokens, self._tracks)
            marks = [
                (own.track, token, "interpretation")
                for own, token in zip(fields, tokens, strict=True)
                if own.kind == "**kern" and token != "*"
            ]
            self._marks += marks
            return len(marks)
        if line[0] == "=":
            self._barlines.append(tokens[0])
        return 0 if line[0] in "=!" else self._read_data(fields, tokens)

    def _read_data(self, fields: list[Field], tokens: list[str]) -> int:
        notes: list[tuple[Field, str, list[str]]] = []
        staff, symbols = None, 0
        lyrics: list[str] = []
        # Lyrics and dynamics follow their staff.
        for own, token in zip(fields, tokens, strict=True):
            if own.kind == "**kern":
                staff, lyrics = own.track, []
                if token != ".":
                    notes.append((own, token, lyrics))
                    symbols += 1 + token.count(" ")
            elif own.kind in _LYRICS:
                lyrics.append("" if token == "." else token)
                symbols += token != "."
            elif own.kind == "**dynam" and token != "." and staff:
                self._marks.append((staff, token, "dynamic"))
                symbols += 1
        if notes:
            # The spines agree unless one lacks a rest, and then it waits for the others.
            self._now = max(self._now, *(own.end for own, _, _ in notes))
            self.place_marks(self._now)
            for note in notes:
                self._add_note(*note)
        return symbols

    def _add_note(self, own: Field, text: str, lyrics: list[str]) -> None:
        note = Token(self._now, note_length(text), text, own.voice, lyrics=tuple(lyrics))
        self.piece.spines.setdefault(own.track, []).append(note)
        own.end = note.onset + note.length
        if own.end.denominator > _LARGEST_DENOMINATOR:
            raise ChordpathError("the tuplets are too fine to add up")
        self.piece.end = max(self.piece.end, own.end)

    def place_marks(self, onset: Fraction) -> None:
        self.piece.barlines += [(onset, text) for text in self._barlines]
        for track, text, kind in self._marks:
            mark = Token(onset, Fraction(0), text, kind=kind)
            self.piece.spines.setdefault(track, []).append(mark)
        self._barlines.clear()
        self._marks.clear()


@lru_cache(maxsize=4096)
def note_length(text: str) -> Fraction:
    """In quarters: that of a chord's first note, and 0 for a grace note."""
    first = text.split(" ")[0]
    rhythm = re.search(r"\d+(?:%\d+)?", first)
    if rhythm is None or "q" in first.lower():
        return Fraction(0)
    try:
        length = Fraction(Convert.recipToDuration(rhythm[0] + "." * first.count(".")))
    except ArithmeticError, ValueError:
        length = Fraction(0)
    if not 0 < length <= _LONGEST_NOTE_QUARTERS:
        raise ChordpathError(f"{first[:20]!r} has an impossible length")
    return length
