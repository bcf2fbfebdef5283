"""Chord-to-chord transition matrices: uniform, counted, transposition-invariant, or from a CSV."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from chordpath_core.arrays import Floats, Ints
from chordpath_core.chord import NO_CHORD, Chord
from chordpath_core.errors import ChordpathError, naming
from chordpath_core.files import PathName
from chordpath_core.hmm.emissions import checked_distributions, normalised
from chordpath_core.tables import Row, number, read_rows
from chordpath_core.vocabulary import Vocabulary, identity, load_vocabulary, nearest

_SQUARE = "keep one row and one column for each chord, any names first, and no totals"
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True, eq=False)
class TransitionMatrix:
    """`probabilities[i, j]` of chord j in the frame after chord i."""

    chords: Vocabulary
    probabilities: Floats

    def __post_init__(self) -> None:
        checked_distributions("transitions", self.probabilities, dimensions=2)
        if self.probabilities.shape != (len(self.chords), len(self.chords)):
            raise ValueError(f"expected transitions between {len(self.chords)} chords")

    @classmethod
    def uniform(cls, chords: Vocabulary, stay: float) -> "TransitionMatrix":
        """Stay with the given probability, else move to any other chord alike."""
        probabilities = np.full((len(chords), len(chords)), (1 - stay) / (len(chords) - 1))
        np.fill_diagonal(probabilities, stay)
        return cls(chords, probabilities)

    @classmethod
    def counted(
        cls, chords: Vocabulary, paths: Iterable[Ints], *, smoothing: float = 0.1
    ) -> "TransitionMatrix":
        """From the bigrams of labelled frames; -1 is an unlabelled frame.

        `smoothing` is added to every count, so that a move never seen stays possible.
        """
        counts = np.full((len(chords), len(chords)), smoothing)
        for path in paths:
            labelled = (path[:-1] >= 0) & (path[1:] >= 0)
            np.add.at(counts, (path[:-1][labelled], path[1:][labelled]), 1)
        return cls(chords, normalised(counts, np.full(len(chords), 1 / len(chords))))

    def transposition_invariant(self) -> "TransitionMatrix":
        """Each move averaged with the same move from the other eleven roots."""
        index = {identity(chord): state for state, chord in enumerate(self.chords)}
        totals, counts = np.zeros_like(self.probabilities), np.zeros_like(self.probabilities)
        for semitones in range(12):
            moved = np.array(
                [index.get(identity(c.transposed(semitones)), -1) for c in self.chords]
            )
            known = np.outer(moved >= 0, moved >= 0)
            totals += known * self.probabilities[np.ix_(moved, moved)]
            counts += known
        return _from_weights(self.chords, totals / counts)

    def over(self, chords: Vocabulary) -> "TransitionMatrix":
        """The same habits for other chords, each moving like the most similar one here."""
        if chords == self.chords:
            return self
        like = nearest(chords, self.chords)
        weights = self.probabilities[np.ix_(like, like)]
        stay = weights.diagonal().copy()
        # C to C7 is a change, though both move like C: it gets an average change's weight.
        typical_change = (1 - stay[:, None]) / max(len(self.chords) - 1, 1)
        weights = np.where(like[:, None] == like, typical_change, weights)
        weights /= np.bincount(like)[like]
        np.fill_diagonal(weights, stay)
        return _from_weights(chords, weights)


def read_transitions(path: PathName) -> TransitionMatrix:
    """A square table of probabilities or counts, one row for each chord that is left.

    Chord names head the columns or the rows. Without names, 24 states are the major and then the
    minor triads from C, and a 25th is "no chord".
    """
    with naming(path):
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
        return _from_weights(chords, weights)


def _from_weights(chords: Vocabulary, weights: Floats) -> TransitionMatrix:
    return TransitionMatrix(chords, normalised(weights, np.eye(len(chords))))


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
