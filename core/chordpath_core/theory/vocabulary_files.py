"""A user's list of chords, as typed or as saved from a spreadsheet."""

import re
from collections.abc import Callable, Iterator

from chordpath_core.errors import ChordpathError
from chordpath_core.io.files import PathName
from chordpath_core.io.tables import Row, read_rows
from chordpath_core.theory.chord import Chord

_WORD = re.compile(r"(?:[^\s,;()]|\([^()]*\))+")  # the comma in sus4(b7,9) separates nothing
_LIKE_AN_ENTRY = re.compile(r"[A-G][b#♭♯]?(:\w|maj|min|dim|aug|sus|m?\d|m?$)|(maj|min|sus)(\d|$)")
_COLUMN_TITLES = ("chord", "label", "quality")


def read_entries(path: PathName, parse: Callable[[str], list[Chord]]) -> Iterator[Chord]:
    """The chords that `parse` makes of each word in the file."""
    rows = read_rows(path)
    column = _chord_column(rows)
    started = column is not None  # no title stands below a header
    for row in rows if column is None else column:
        words = _WORD.findall(",".join(row.cells))
        try:
            chords = [chord for word in words for chord in parse(word)]
        except ChordpathError as error:
            if started or not _is_title(words):
                raise row.error(str(error)) from error
        else:
            started = True
            yield from chords


def _chord_column(rows: list[Row]) -> list[Row] | None:
    """Of a table with one column of chords among numbers and remarks, just that column."""
    for index, header in enumerate(rows):
        if titled := [n for n, cell in enumerate(header.cells) if cell.lower() in _COLUMN_TITLES]:
            column, body = titled[0], rows[index + 1 :]
            if len(header.cells) == 1:  # so in "D flat" the second word is no remark
                return body
            others = (cell for row in body for n, cell in enumerate(row.cells) if n != column)
            if any(map(_LIKE_AN_ENTRY.match, others)):
                break
            return [Row(row.line, row.cells[column : column + 1]) for row in body]
    return None


def _is_title(words: list[str]) -> bool:
    """Whether a row that does not parse is a title or header, rather than a slip of the hand."""
    prose = [word for word in words if len(word) > 3 and word.isalpha()]
    return bool(prose) and not any(_LIKE_AN_ENTRY.match(word) for word in words if word != "A")
