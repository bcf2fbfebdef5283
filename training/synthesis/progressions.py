"""Chord progressions in bars, ready to be arranged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.random import Generator

from chordpath_core.arrays import Floats, Ints
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import SCALES, Key
from chordpath_core.theory.spans import Spans
from chordpath_core.theory.timeline import Bars
from training.data.corpus import LabelledPiece

Item = TypeVar("Item")

Metre = tuple[int, int]


class Change(NamedTuple):
    start: float  # quarters
    chord: Chord
    key: Key


@dataclass(frozen=True, eq=False)
class Progression:
    edges: Floats  # quarters
    chords: Sequence[Chord]
    keys: Sequence[Key]  # one for each chord
    bars: Bars
    # "scale", "mode" or "tonic"; None where the keys only give the lines a scale to move in.
    key_detail: str | None = "scale"

    def index_at(self, quarters: Floats) -> Ints:
        after: Ints = np.searchsorted(self.edges, quarters + 1e-6, "right")
        return (after - 1).clip(0, len(self.chords) - 1)

    @cached_property
    def alterations(self) -> Ints:
        """The scale under each chord, as sharps on C, D, E, F, G, A and B."""
        return np.array([_scale(c, k) for c, k in zip(self.chords, self.keys, strict=True)])

    @property
    def labels(self) -> tuple[Spans[Chord], Spans[Key] | None]:
        keys = Spans(self.edges, self.keys) if self.key_detail else None
        return Spans(self.edges, self.chords), keys

    @cached_property
    def spellings(self) -> Ints:
        """Each pitch class's place on the line of fifths under each chord, shape (chords, 12)."""
        return np.array([_spelling(c, k) for c, k in zip(self.chords, self.keys, strict=True)])

    @property
    def changes(self) -> list[Change]:
        return list(map(Change, self.edges.tolist(), self.chords, self.keys, strict=False))

    @property
    def metre(self) -> Metre:
        middle = len(self.bars.starts) // 2
        return int(self.bars.numerators[middle]), int(self.bars.denominators[middle])

    def with_changes(self, changes: Sequence[Change]) -> Progression:
        return from_changes(changes, self.bars, self.key_detail)

    def in_metre(self, metre: Metre) -> Progression:
        """The same bars, all full and in another metre, with each change on a beat."""
        old, bars = self.bars, regular_bars(len(self.bars.starts), metre)
        index, beats = old.index_at(self.edges[:-1]), int(bars.beat_counts[0])
        within = (self.edges[:-1] - old.starts[index]) / (old.ends - old.starts)[index]
        starts = (index * beats + np.floor(within * beats + 0.501)) * bars.beat_quarters[0]
        starts[0] = 0
        changes = list(map(Change, starts.tolist(), self.chords, self.keys, strict=False))
        return from_changes(changes, bars, self.key_detail)

    def transposed(self, semitones: int) -> Progression:
        keys = {key: key.transposed(semitones) for key in set(self.keys)}
        chords = {chord: chord.transposed(semitones) for chord in set(self.chords)}
        return self.with_changes([Change(t, chords[c], keys[k]) for t, c, k in self.changes])

    def excerpt(self, quarters: float, random: Generator) -> Progression:
        return self.between(*self.span_of(quarters, random))

    def span_of(self, quarters: float, random: Generator) -> tuple[float, float]:
        """Whole bars that last about this long, more often the first or the last."""
        bars = self.bars
        last = min(bars.end, self.edges[-1])
        latest = int(bars.index_at(max(last - quarters, 0)))
        first = int(np.clip(random.integers(-4, latest + 5), 0, latest))
        final = bars.index_at(min(bars.starts[first] + quarters, last - 0.01))
        return float(bars.starts[first]), float(bars.ends[final])

    def between(self, start: float, end: float) -> Progression:
        """The bars from one barline to another, moved to start at 0."""
        bars = self.bars
        span = slice(int(bars.index_at(start)), int(bars.index_at(end - 0.01)) + 1)
        low, high = self.index_at(np.array([start, end - 0.01]))
        edges = np.concatenate([[start], self.edges[low + 1 : high + 1], [end]]) - start
        cut = Bars(
            bars.starts[span] - start,
            bars.numbers[span],
            bars.numerators[span],
            bars.denominators[span],
            bars.lead_ins[span],
            end - start,
        )
        chords, keys = self.chords[low : high + 1], self.keys[low : high + 1]
        return replace(self, edges=edges, chords=chords, keys=keys, bars=cut)

    def slowed(self, factor: int) -> Progression:
        """Each bar spread over several."""
        bars = self.bars
        lengths = np.repeat(bars.ends - bars.starts, factor)
        numerators, denominators = (
            np.repeat(c, factor) for c in (bars.numerators, bars.denominators)
        )
        slower = bars_of(lengths, numerators, denominators)
        return replace(self, edges=self.edges * factor, bars=slower)


def choose[Item](random: Generator, items: Sequence[Item]) -> Item:
    return items[int(random.random() * len(items))]


def of_piece(piece: LabelledPiece) -> Progression:
    bars, edges = piece.table.timeline.bars, piece.chords.edges
    assert bars and piece.keys
    found = piece.keys.at((edges[:-1] + edges[1:]) / 2, range(len(piece.keys.values)))
    keys = [piece.keys.values[index] or Key.of(0, "maj") for index in found]
    chords = [key.spell(c or NO_CHORD) for c, key in zip(piece.chords.values, keys, strict=True)]
    return Progression(edges, chords, keys, bars, "mode")


def from_changes(changes: Sequence[Change], bars: Bars, key_detail: str | None) -> Progression:
    """Spelled in their keys, without repeats; of two changes at one time, the later holds."""
    kept: list[Change] = []
    for start, chord, key in {change.start: change for change in changes}.values():
        change = Change(start, key.spell(chord), key)
        if start < bars.end and (not kept or kept[-1][1:] != change[1:]):
            kept.append(change)
    starts, chords, keys = zip(*kept, strict=True)
    return Progression(np.array([*starts, bars.end], float), chords, keys, bars, key_detail)


def to_record(song: Progression) -> dict[str, Any]:
    """Plain values, for JSON."""
    return {
        "changes": [(t, str(c), k.tonic.pitch_class, k.scale) for t, c, k in song.changes],
        "bars": {name: np.asarray(value).tolist() for name, value in vars(song.bars).items()},
        "key_detail": song.key_detail,
    }


def from_record(record: dict[str, Any]) -> Progression:
    changes = [Change(t, parse_chord(c), _key(*key)) for t, c, *key in record["changes"]]
    columns = ("starts", "numbers", "numerators", "denominators", "lead_ins")
    starts, numbers, numerators, denominators, lead_ins = (
        np.array(record["bars"][name]) for name in columns
    )
    bars = Bars(starts, numbers, numerators, denominators, lead_ins, record["bars"]["end"])
    return from_changes(changes, bars, record["key_detail"])


parse_chord = cache(Chord.parse)
_key = cache(Key.in_scale)


def regular_bars(count: int, metre: Metre) -> Bars:
    lengths = np.full(count, 4 * metre[0] / metre[1])
    return bars_of(lengths, np.full(count, metre[0]), np.full(count, metre[1]))


def bars_of(lengths: Floats, numerators: Ints, denominators: Ints) -> Bars:
    ends, count = lengths.cumsum(), len(lengths)
    return Bars(
        ends - lengths, np.arange(count) + 1, numerators, denominators, np.zeros(count), ends[-1]
    )


@cache
def _spelling(chord: Chord, key: Key) -> list[int]:
    own = {note.pitch_class: note for note in (chord.bass, *chord.notes) if note}
    return [(own.get(pitch) or key.spell_note(pitch)).fifths for pitch in range(12)]


@cache
def _scale(chord: Chord, key: Key) -> list[int]:
    """The key's scale, bent to hold the chord's notes."""
    notes = [*map(key.tonic.above, SCALES[key.scale][1].split()), chord.bass, *chord.notes[::-1]]
    alterations = {note.letter: note.alter for note in notes if note}
    return [alterations[letter] for letter in "CDEFGAB"]
