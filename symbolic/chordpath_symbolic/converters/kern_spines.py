"""The tokens of a kern file in time and by staff, from converter21's port of humlib.

Only its parser of spines is used. Its rhythm analysis and its conversion to music21 take
quadratic time, so each token is timed here from the end of the one before it in its spine.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from converter21.humdrum.convert import Convert
from converter21.humdrum.humdrumfilebase import HumdrumFileBase

from chordpath_core.errors import ChordpathError
from chordpath_symbolic.converters import limits

_LYRICS = ("**text", "**silbe")
_LARGEST_DENOMINATOR = 10**9  # of a time in quarters: far finer than any nest of tuplets
_LONGEST_NOTE_QUARTERS = 256
_PIECE = re.compile(r"(?m)^(?:\*-\t*)+\n(?=(?:!!.*\n)*+\*\*)")  # ends where another one follows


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
    text = "".join(f"{line.strip() or '!!'}\n" for line in text.splitlines())
    limits.check_count(text.count("\t") + text.count("\n"), limits.MAX_KERN_TOKENS, "kern tokens")
    limits.check_count(text.count("\n="), limits.MAX_BARS, "bars of kern")
    if not re.search(r"(?m)(?:^|\t)\*\*kern", text):
        raise ChordpathError("is not Humdrum: it has no **kern spine")
    if "\n*-" not in text:
        raise ChordpathError("the Humdrum file is cut short: no *- closes its spines")
    start = 0
    for stop in [*(match.end() for match in _PIECE.finditer(text)), len(text)]:
        yield _read_piece(_parse(text[start:stop]))
        start = stop


def _parse(text: str) -> Any:
    file = HumdrumFileBase()
    file._quietParse = True  # or it prints the error as well
    try:
        file.readString(text)
    except MemoryError:
        raise
    except Exception as error:
        raise ChordpathError(f"the Humdrum file is damaged: {str(error)[:200]}") from error
    if file.parseError:
        raise ChordpathError(f"the Humdrum file is damaged: {file.parseError[:200]}")
    return file


def _read_piece(file: Any) -> Piece:
    piece = Piece()
    now = Fraction(0)
    ends: list[Fraction] = []  # of the latest note in each field of the line
    waiting: list[Any] = []  # marks, which take the time of the next notes
    for line in file.lines():
        if not line.hasSpines:
            if line.isReference:
                piece.references.setdefault(line.referenceKey.split("@")[0], line.referenceValue)
            continue
        tokens = list(line.tokens())
        ends = [max((ends[p.fieldIndex] for p in t.previousTokens), default=now) for t in tokens]
        if line.isBarline:
            waiting.append(tokens[0])
        elif line.isInterpretation:
            waiting += [token for token in tokens if token.isKern and token.text != "*"]
        elif line.isData:
            waiting += [t for t in tokens if t.text != "." and t.dataType.text == "**dynam"]
            if notes := [token for token in tokens if token.isKern and token.text != "."]:
                # The spines agree unless one lacks a rest, and then it waits for the others.
                now = max(now, *(ends[token.fieldIndex] for token in notes))
                _add_marks(piece, waiting, now)
                for token in notes:
                    ends[token.fieldIndex] = _add_note(piece, token, now)
                piece.end = max(piece.end, *(ends[token.fieldIndex] for token in notes))
    _add_marks(piece, waiting, piece.end)
    return piece


def _add_note(piece: Piece, token: Any, onset: Fraction) -> Fraction:
    """Add it with the syllables to its right, and give its end."""
    lyrics = []
    neighbour = token.nextFieldToken
    while neighbour is not None and not neighbour.isKern:
        if neighbour.dataType.text in _LYRICS:
            lyrics.append("" if neighbour.text == "." else neighbour.text)
        neighbour = neighbour.nextFieldToken
    length = note_length(token.text)
    voice = max(token.subTrack, 1)
    note = Token(onset, length, token.text, voice, lyrics=tuple(lyrics))
    piece.spines.setdefault(token.track, []).append(note)
    end = onset + length
    if end.denominator > _LARGEST_DENOMINATOR:
        raise ChordpathError(f"line {token.lineNumber}: the tuplets are too fine to add up")
    return end


def _add_marks(piece: Piece, waiting: list[Any], onset: Fraction) -> None:
    for token in waiting:
        if token.isBarline:
            piece.barlines.append((onset, token.text))
            continue
        owner = token
        while owner is not None and not owner.isKern:  # dynamics follow their staff
            owner = owner.previousFieldToken
        if owner is not None:
            kind = "interpretation" if token.isKern else "dynamic"
            mark = Token(onset, Fraction(0), token.text, kind=kind)
            piece.spines.setdefault(owner.track, []).append(mark)
    waiting.clear()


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
