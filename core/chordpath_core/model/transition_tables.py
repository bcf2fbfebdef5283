"""Transition matrices in a CSV file, as programs and spreadsheets save them."""

import re

import numpy as np

from chordpath_core.arrays import Floats
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName
from chordpath_core.io.tables import Row, number, read_rows
from chordpath_core.model.transitions import TransitionMatrix
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.vocabulary import Vocabulary, identity, load_vocabulary

_SQUARE = "keep one row and one column for each chord, any names first, and no totals"
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def read_transitions(path: PathName) -> TransitionMatrix:
    """A square table of probabilities or counts, one row for each chord that is left.

    Chord names head the columns or the rows. Without names, 24 states are the major and then the
    minor triads from C, and a 25th is "no chord".
    """
    with errors_for_file(path):
        rows = read_rows(path)
        width = len(_numbers(rows[-1])) if rows else 0
        if width < 2:
            raise ChordpathError("does not end in a row of transition probabilities")
        first = next(index for index, row in enumerate(rows) if len(_numbers(row)) >= width - 1)
        # Spreadsheets and data frames number the columns, and sometimes the rows.
        numbered = len(rows) - first > 2 and _counts_up(_numbers(rows[first]))
        body = rows[first + numbered :]
        weights = _square(body)
        chords = _chords(rows[:first], body)
        if all(chords):  # "no chord" is always a state: as rare as the rarest move
            weights = np.pad(weights / weights.sum(axis=1, keepdims=True), (0, 1))
            weights[:, -1] = weights[-1] = weights[weights > 0].min()
            weights[-1, -1] += weights.diagonal()[:-1].mean()
            chords = (*chords, NO_CHORD)
        return TransitionMatrix.from_weights(chords, weights)


def _numbers(row: Row) -> list[float]:
    return [value for value in map(number, row.cells) if value is not None]


def _counts_up(values: list[float]) -> bool:
    return values[0] in (0, 1) and values == [values[0] + step for step in range(len(values))]


def _square(body: list[Row]) -> Floats:
    size = len(body)
    for row in body:
        if len(row.cells) not in (size, size + 1) or len(row.cells) != len(body[0].cells):
            raise row.error(f"has {len(row.cells)} cells for {size} rows; {_SQUARE}")
        for cell in row.cells[-size:]:
            if (value := number(cell)) is None or not 0 <= value < 1e15:
                raise row.error(f"{cell!r} is not a probability or a count; {_SQUARE}")
        if not any(map(number, row.cells[-size:])):
            raise row.error("allows no move at all")
    broken = [(row, cell) for row in body for cell in row.cells[-size:] if not cell.isdigit()]
    if broken and all(_THOUSANDS.fullmatch(cell) for _, cell in broken):
        row, cell = broken[0]
        raise row.error(f"{cell!r} may be a count or a fraction; leave out thousands separators")
    return np.array([[number(cell) for cell in row.cells[-size:]] for row in body], dtype=float)


def _chords(heading: list[Row], body: list[Row]) -> Vocabulary:
    size = len(body)
    namings = []
    if len(body[0].cells) > size and number(body[0].cells[0]) is None:
        namings.append([(row, row.cells[0]) for row in body])
    if heading and len(heading[-1].cells) >= size:
        namings.append([(heading[-1], cell) for cell in heading[-1].cells[-size:]])
    if not namings:
        if size not in (24, 25):
            raise ChordpathError(f"has {size} rows, so it needs chord names above its columns")
        return load_vocabulary("majmin")[:size]
    named = [tuple(_chord(*name) for name in names) for names in namings]
    identities = [list(map(identity, chords)) for chords in named]
    if identities[0] != identities[-1]:
        raise ChordpathError("its rows and columns name different chords, or in another order")
    if len(set(identities[0])) < size:
        raise ChordpathError("names a chord twice")
    return named[0]


def _chord(row: Row, name: str) -> Chord:
    try:
        return Chord.parse(name)
    except ChordpathError as error:
        raise row.error(str(error)) from error
