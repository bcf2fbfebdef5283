"""Chroma in a table, as Sonic Annotator, Sonic Visualiser or a script saves it."""

import os
import re
from array import array
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain, islice, takewhile
from typing import BinaryIO, Literal

import numpy as np

from chordpath_core.arrays import Floats
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName, read_bytes
from chordpath_core.io.limits import MAX_BYTES, check_size
from chordpath_core.io.tables import Row, number, parse_rows
from chordpath_core.theory.pitch import ascii_accidentals
from chordpath_plugin.features.audio_features import FROM_A, AudioFeatures, features_of_chroma

SUFFIXES = frozenset({".csv", ".tsv", ".txt"})
ChromaStart = Literal["A", "C"]

_WIDTHS = (13, 25)  # a time, and 12 or 24 values
_NOTE_NAME = re.compile(r"(?<![A-Za-z])([A-Ga-g])([#bB]?)(?![A-Za-z])")
_TIME_TITLE = re.compile(r"time|sec", re.IGNORECASE)
_NATURALS = dict(zip("CDEFGAB", (0, 2, 4, 5, 7, 9, 11), strict=True))
_MOST_SECONDS_A_ROW = 10  # rows further apart are counted in milliseconds or samples
_MOST_LINES = 2_000_000  # twelve hours at librosa's usual 43 frames a second
_HEAD_ROWS = 200  # the titles and enough rows to tell the layout; the rest are never kept as text


def read_chroma(
    source: PathName | BinaryIO, chroma_from: ChromaStart | None = None
) -> AudioFeatures:
    """Read rows of a time in seconds and 24 or 12 values.

    Note names in a header say which value is which. Without them, `chroma_from` does; 24 values
    then run from A by default, and 12 have no default.
    """
    if chroma_from not in (None, "A", "C"):
        raise ChordpathError(f"chroma can start at A or C, not at {chroma_from!r}")
    with errors_for_file(source) if isinstance(source, str | os.PathLike) else nullcontext():
        rows = _named_columns(parse_rows(_contents(source), _MOST_LINES))
        head = list(islice(rows, _HEAD_ROWS))
        first = next((index for index, row in enumerate(head) if _is_data(row)), None)
        if first is None or len(head[first].cells) < 12 > len(head[-1].cells):
            raise ChordpathError("is not chroma: no row has a time and then 12 or 24 numbers")
        table = _table(chain(head[first:], rows), _width(head[first]), head[:first])
        times, values = table[:, 0], table[:, 1:]
        count = values.shape[1]
        named = next(filter(None, (_named_classes(row, count) for row in head[:first])), None)
        classes = np.reshape(named or _assumed_classes(count, chroma_from), (-1, 12))
        from_c = np.argsort(classes) + np.arange(0, count, 12)[:, None]
        expected = np.roll(from_c, -FROM_A, axis=1) if count == 24 else from_c
        values[:] = values[:, expected.ravel()]
        return features_of_chroma(times, values)


def _contents(source: PathName | BinaryIO) -> bytes:
    if isinstance(source, str | os.PathLike):
        return read_bytes(source)
    data = source.read(MAX_BYTES + 1)
    check_size(len(data))
    return data


def _named_columns(rows: Iterator[Row]) -> Iterator[Row]:
    """Under a header that titles the time and the notes, just those columns, the time first."""
    head = list(islice(rows, _HEAD_ROWS))
    for index, header in enumerate(takewhile(lambda row: not _is_data(row), head)):
        times = [n for n, cell in enumerate(header.cells) if _TIME_TITLE.search(cell)][:1]
        notes = [n for n, cell in enumerate(header.cells) if _pitch_class(cell) is not None]
        columns, width = times + notes, len(header.cells)
        regular = all(len(row.cells) == width for row in head[index:])
        if times and len(columns) in _WIDTHS and regular:
            return (_selected(row, columns, width) for row in chain(head[index:], rows))
    return chain(head, rows)


def _selected(row: Row, columns: list[int], width: int) -> Row:
    if len(row.cells) != width:
        raise row.error(f"has {len(row.cells)} cells where the header has {width}")
    return Row(row.line, [row.cells[n] for n in columns])


def _data_cells(row: Row) -> list[str]:
    """Sonic Annotator starts the first row for each recording with its file name."""
    return row.cells[1:] if len(row.cells) - 1 in _WIDTHS else row.cells


def _is_data(row: Row) -> bool:
    values = [value for value in map(number, _data_cells(row)) if value is not None]
    # A program that does not name its columns may number them.
    numbered = values in (list(range(len(values))), list(range(1, len(values) + 1)))
    is_cut_short = len(values) > 2 and number(row.cells[0]) is not None  # and so no title
    return (len(values) >= 12 or is_cut_short) and not numbered


def _width(first: Row) -> int:
    width = len(_data_cells(first))
    if width + 1 in _WIDTHS:
        raise first.error(f"has {width} values and no time; export it with a timestamp column")
    if width not in _WIDTHS:
        raise first.error(f"has {width} cells; chroma needs a time and then 12 or 24 values")
    return width


def _table(rows: Iterable[Row], width: int, headers: list[Row]) -> Floats:
    """(rows, width), the time in seconds first."""
    flat, whole_times = array("d"), True
    for row in rows:
        cells = _data_cells(row)
        if len(cells) != width:
            raise row.error(f"has {len(row.cells)} cells where the first row has {width}")
        numbers = [value for value in map(number, cells) if value is not None]
        if len(numbers) < width:
            wrong = next(cell for cell in cells if number(cell) is None)
            raise row.error(f"{wrong[:40]!r} is not a number")
        if min(numbers) < 0:
            raise row.error("has a negative number, which no time or chroma value can be")
        if flat and numbers[0] <= flat[-width]:
            raise row.error("the time does not rise; a table must hold one recording, in order")
        flat.fromlist(numbers)
        whole_times &= cells[0].isdigit()
    table = np.frombuffer(flat).reshape(-1, width)
    steps = np.diff(table[:, 0])
    titled = any(_TIME_TITLE.search(cell) for row in headers for cell in row.cells)
    if whole_times and len(steps) and (not titled or steps.min() > _MOST_SECONDS_A_ROW):
        raise ChordpathError(
            "its times look like counts of frames, samples or milliseconds; save them as seconds"
        )
    return table


def _named_classes(header: Row, count: int) -> list[int] | None:
    """The pitch class of each value, if the row ends in note names that cover the octave."""
    classes = [c for c in map(_pitch_class, header.cells[-count:]) if c is not None]
    complete = all(len(set(classes[start : start + 12])) == 12 for start in range(0, count, 12))
    return classes if complete else None


def _pitch_class(title: str) -> int | None:
    name = _NOTE_NAME.search(ascii_accidentals(title))
    if not name:
        return None
    return (_NATURALS[name[1].upper()] + {"#": 1, "b": -1, "": 0}[name[2].lower()]) % 12


def _assumed_classes(count: int, chroma_from: ChromaStart | None) -> list[int]:
    if count == 12 and chroma_from is None:
        raise ChordpathError(
            "12 chroma values start at A in some programs and at C in others; "
            "add a header of note names, or give --chroma-from"
        )
    return [(_NATURALS[chroma_from or "A"] + index) % 12 for index in range(count)]
