"""One-bar melodies: the table that holds them, and cutting a piece into them."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chordpath.som import grid
from chordpath.som.melody_extraction import melody_notes
from chordpath.som.settings import Settings
from chordpath.sources import holds_notes
from chordpath_core.arrays import Bools, Floats, Ints
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.theory.timeline import Bars
from chordpath_symbolic.analyze import analyze_notes
from chordpath_symbolic.notes import Notes, NoteTable
from chordpath_symbolic.read import read_notes

LeftOut = Counter[str]  # bars, by the reason

NOTE_COLUMNS = ("ticks", "classes")

_EARLY_QUARTERS = 1 / 8  # a note this little before a barline is on the downbeat
_LENGTH_TOLERANCE_QUARTERS = 0.05
_MOST_LOST = 0.25  # the share of a bar's notes that may fall on the place of another


@dataclass(frozen=True, eq=False)
class BarTable:
    """Bars in the order of their pieces. Each has at least one note."""

    pieces: Ints
    numbers: Ints  # as printed, or counted through if a score uses a number twice
    metres: Ints  # (bars, 2)
    follows: Bools  # whether it comes straight after the row before
    repeats: Bools  # whether its piece has had the same bar before
    minor: Bools  # whether its key is
    counts: Ints  # of notes
    # One entry for each note, bar after bar:
    ticks: Ints
    classes: Ints  # semitones above C, once any key is moved to C major or A minor

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def edges(self) -> Ints:
        """Where each bar's notes start, and where the last bar's end."""
        return np.append(0, np.cumsum(self.counts, dtype=int))

    def select(self, rows: Ints | Bools) -> BarTable:
        counts = self.counts[rows].astype(int)
        notes = np.repeat(self.edges[1:][rows] - np.cumsum(counts), counts)
        notes += np.arange(len(notes))
        chosen = {
            name: column[notes if name in NOTE_COLUMNS else rows]
            for name, column in self.columns().items()
        }
        chosen["follows"] &= np.diff(np.arange(len(self))[rows], prepend=-2) == 1
        return BarTable(**chosen)

    def columns(self) -> dict[str, NDArray[Any]]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def with_pieces(self, pieces: Ints) -> BarTable:
        return replace(self, pieces=pieces.astype(np.int32))

    def notes(self, row: int) -> tuple[Ints, Ints]:
        """One bar's ticks and pitch classes."""
        span = slice(self.edges[row], self.edges[row + 1])
        return self.ticks[span].astype(int), self.classes[span].astype(int)


def joined(tables: Sequence[BarTable]) -> BarTable:
    """One table from one for each piece."""
    columns = (np.concatenate([getattr(t, f.name) for t in tables]) for f in fields(BarTable))
    return BarTable(*columns).with_pieces(np.repeat(np.arange(len(tables)), list(map(len, tables))))


def read_bars(
    source: object, settings: Settings, track: str | int | None
) -> tuple[BarTable, LeftOut]:
    if not isinstance(source, str | os.PathLike):
        return cut_bars(read_notes(source), settings, track)
    with errors_for_file(source):
        if Path(source).is_file() and not holds_notes(Path(source)):
            raise ChordpathError("is not a MIDI file or a score")
        return cut_bars(read_notes(source), settings, track)


def cut_bars(
    table: NoteTable, settings: Settings, track: str | int | None = None
) -> tuple[BarTable, LeftOut]:
    """The bars of a piece's melody, and how many could not be used."""
    bars = table.timeline.bars
    if bars is None:
        raise ChordpathError("its ticks are not beats, so it has no bars")
    notes = melody_notes(table, track)
    owners = bars.index_at(notes["onset"] + _EARLY_QUARTERS)
    quarters = np.maximum(notes["onset"] - bars.starts[owners], 0)
    triplets = (settings.grid == "triplets") & grid.admits_triplets(bars.denominators)
    ticks = grid.quantise(quarters, owners, triplets[owners])
    kept = _one_at_a_place(notes, owners, ticks)

    usable, left_out = np.ones(len(bars.starts), bool), LeftOut()
    for reason, unfit in _exclusions(bars, owners, ticks, kept, settings).items():
        left_out[reason] = int(np.count_nonzero(usable & unfit))
        usable &= ~unfit
    kept = kept[usable[owners[kept]]]
    rows, counts = np.unique(owners[kept], return_counts=True)

    shifts, minor = np.zeros(len(rows), int), np.zeros(len(rows), bool)
    if settings.pitch == "key" and len(rows):
        shifts, minor = _keys(table, (bars.starts + bars.ends)[rows] / 2)
    classes = (notes["pitch"][kept] - np.repeat(shifts, counts)) % 12
    metres = np.stack([bars.numerators[rows], bars.denominators[rows]], axis=1)
    numbers = bars.numbers[rows] if (np.diff(bars.numbers[rows]) > 0).all() else rows + 1
    cut = BarTable(
        pieces=np.zeros(len(rows), np.int32),
        numbers=numbers.astype(np.int32),
        metres=metres.astype(np.int16),
        follows=np.diff(rows, prepend=-2) == 1,
        repeats=_repeats(metres, counts, 12 * ticks[kept] + classes),
        minor=minor,
        counts=counts.astype(np.uint8),
        ticks=ticks[kept].astype(np.uint8),
        classes=classes.astype(np.uint8),
    )
    return cut, +left_out


def _one_at_a_place(notes: Notes, owners: Ints, ticks: Ints) -> Ints:
    """The notes to keep: of several on one tick the longest, since the others ornament it."""
    order = np.lexsort((notes["onset"] - notes["offset"], ticks, owners))
    moved = (np.diff(owners[order], prepend=-1) != 0) | (np.diff(ticks[order], prepend=-1) != 0)
    return order.compress(moved)


def _exclusions(
    bars: Bars, owners: Ints, ticks: Ints, kept: Ints, settings: Settings
) -> dict[str, Bools]:
    """Which bars each reason rules out."""
    count = len(bars.starts)
    written, placed = (np.bincount(each, minlength=count) for each in (owners, owners[kept]))
    full = 4 * bars.numerators / bars.denominators
    odd = np.abs(bars.ends - bars.starts - full) > _LENGTH_TOLERANCE_QUARTERS
    odd[-1] = bars.lead_ins[-1] > 0  # the last bar ends with its last note
    # MIDI writes a pickup as a whole bar that starts with a rest.
    if len(owners) and 2 * ticks[0] >= grid.TICKS * full[owners[0]]:
        odd[owners[0]] = True
    overflowing = np.bincount(owners, ticks >= grid.TICKS * full[owners], count) > 0
    four_four = (bars.numerators == 4) & (bars.denominators == 4)
    return {
        "hold no note of the melody": written == 0,
        "are not in 4/4": settings.only_four_four & ~four_four,
        "are in a metre that the grid cannot hold": ~grid.holds(bars.numerators, bars.denominators),
        "are pickups or do not fill their metre": odd,
        "have notes too quick for the grid": overflowing | (placed < (1 - _MOST_LOST) * written),
    }


def _keys(table: NoteTable, quarters: Floats) -> tuple[Ints, Bools]:
    """At each time, the tonic of the major key with the same signature, and whether it is minor.

    So a figure is the same whichever of two relative keys it is heard in.
    """
    segments = analyze_notes(table).segments
    starts = [segment.start for segment in segments]
    index = np.searchsorted(starts, table.timeline.to_seconds(quarters), "right") - 1
    keys = [segments[at].key for at in index.tolist()]
    shifts = [7 * key.signature % 12 if key else 0 for key in keys]
    return np.array(shifts), np.array([key is not None and key.mode == "min" for key in keys])


def _repeats(metres: Ints, counts: Ints, notes: Ints) -> Bools:
    flat, edges = notes.tolist(), [0, *np.cumsum(counts).tolist()]
    firsts: dict[tuple[int, ...], int] = {}
    return np.array(
        [
            firsts.setdefault((*metre, *flat[start:stop]), row) != row
            for row, (metre, (start, stop)) in enumerate(
                zip(metres.tolist(), pairwise(edges), strict=True)
            )
        ],
        bool,
    )
