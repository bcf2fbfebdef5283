"""Chord progressions in bars, ready to be arranged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from chordpath_core.arrays import Floats, Ints
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.spans import Spans
from chordpath_core.theory.timeline import Bars
from chordpath_core.theory.vocabulary import load_vocabulary
from training.data.corpus import Piece, chord_spans

Item = TypeVar("Item")

_SCALES = {"maj": "1 2 3 4 5 6 7", "min": "1 2 b3 4 5 b6 b7"}
_COLOURS = {
    "maj": ("sus2", "sus2", "maj(9)", "maj(9)", "sus4", "sus4", "maj6", "maj(*3)"),
    "min": ("min7", "min7", "min(9)", "min7(11)", "sus4(b7)", "sus2", "min(*b3)"),
    "7": ("9", "sus4(b7)", "sus4(b7,9)", "13", "maj"),
    "min7": ("min9", "min7(11)", "sus4(b7)", "min"),
    "maj7": ("maj9", "maj(9)", "sus2"),
}
_BEAT_SECONDS = np.geomspace(0.38, 0.78, 60)


@dataclass(frozen=True, eq=False)
class Progression:
    edges: Floats  # quarters
    chords: Sequence[Chord]
    keys: Sequence[Key]  # one for each chord
    bars: Bars
    keys_are_known: bool = True  # rather than guessed, only to give the lines a scale

    def index_at(self, quarters: Floats) -> Ints:
        after: Ints = np.searchsorted(self.edges, quarters + 1e-6, "right")
        return (after - 1).clip(0, len(self.chords) - 1)

    @cached_property
    def alterations(self) -> Ints:
        """The scale under each chord, as sharps on C, D, E, F, G, A and B."""
        return np.array([_scale(c, k) for c, k in zip(self.chords, self.keys, strict=True)])

    @property
    def labels(self) -> tuple[Spans[Chord], Spans[Key] | None]:
        keys = Spans(self.edges, self.keys) if self.keys_are_known else None
        return Spans(self.edges, self.chords), keys

    def excerpt(self, quarters: float, random: Generator) -> "Progression":
        """Whole bars that last about this long, moved to start at 0."""
        bars = self.bars
        last = min(bars.end, self.edges[-1])
        latest = int(bars.index_at(max(last - quarters, 0)))
        first = int(np.clip(random.integers(-4, latest + 5), 0, latest))
        stop = int(bars.index_at(min(bars.starts[first] + quarters, last - 0.01))) + 1
        start, end, span = bars.starts[first], bars.ends[stop - 1], slice(first, stop)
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

    def slowed(self, factor: int) -> "Progression":
        """Each bar spread over several."""
        bars = self.bars
        lengths = np.repeat(bars.ends - bars.starts, factor)
        numerators, denominators = (
            np.repeat(c, factor) for c in (bars.numerators, bars.denominators)
        )
        slower = _bars(lengths, numerators, denominators)
        return replace(self, edges=self.edges * factor, bars=slower)


def choose(random: Generator, items: Sequence[Item]) -> Item:
    return items[int(random.random() * len(items))]


def of_piece(piece: Piece) -> Progression:
    bars, edges = piece.table.timeline.bars, piece.chords.edges
    assert bars and piece.keys
    found = piece.keys.at((edges[:-1] + edges[1:]) / 2, range(len(piece.keys.values)))
    keys = [piece.keys.values[index] or Key.of(0, "maj") for index in found]
    chords = [key.spell(c or NO_CHORD) for c, key in zip(piece.chords.values, keys, strict=True)]
    return Progression(edges, chords, keys, bars)


@cache
def of_hit(path: Path) -> Progression:
    """A Billboard song's labels, on the beat that best divides their lengths."""
    spans = chord_spans(path)
    beats = np.diff(spans.edges) / _BEAT_SECONDS[:, None]
    fit = np.cos(2 * np.pi * beats).mean(axis=1) + 0.3 * np.cos(np.pi * beats).mean(axis=1)
    lengths = beats[fit.argmax()].round().clip(0, 16).astype(int)
    chords = [chord or NO_CHORD for chord, n in zip(spans.values, lengths, strict=True) if n]
    lengths = lengths[lengths > 0]
    metre = 3 if np.mean(lengths % 3 == 0) > 0.6 else 4
    bar_lengths, filled = [], 0
    for length in lengths.tolist():
        if filled and length % metre == 0 and (filled % 2 or length > metre):  # back in step
            bar_lengths.append(filled)
            filled = 0
        whole, filled = divmod(filled + length, metre)
        bar_lengths += [metre] * whole
    counts = np.array([*bar_lengths, filled] if filled else bar_lengths)
    key = _best_scale(chords, lengths)
    return Progression(
        np.append(0.0, lengths.cumsum()),
        [key.spell(chord) for chord in chords],
        [key] * len(chords),
        _bars(counts.astype(float), counts, np.full(len(counts), 4)),
        keys_are_known=False,
    )


def enriched(progression: Progression, random: Generator) -> Progression:
    """Plain triads given the sevenths, sixths and basses that a band would play."""
    share = random.uniform(0.2, 0.9)

    @cache
    def richer(chord: Chord, key: Key, _variant: int) -> Chord:
        if not chord.root or chord.quality not in ("maj", "min") or random.random() > share:
            return chord
        major_seventh = -1 <= chord.root.above("7").fifths - key.signature <= 5
        options = ["min7"] * 12 + ["min9", "min6", "min/b3", "min/5", "min7/b7", "hdim7"]
        if chord.quality == "maj":
            options = ["maj7"] * 7 + ["maj9", "maj(9)"] if major_seventh else ["7"] * 6 + ["9"]
            options += ["maj/3", "maj/3", "maj/5", "maj6", "maj/2" if major_seventh else "sus4(b7)"]
        return Chord.parse(f"{chord.root}:{choose(random, options)}")

    pairs = zip(progression.chords, progression.keys, strict=True)
    return replace(progression, chords=[richer(*pair, int(random.integers(2))) for pair in pairs])


def coloured(progression: Progression, random: Generator) -> Progression:
    """As one player might take it, with notes added or suspended that no label names."""
    share = random.uniform(0.2, 0.9)

    @cache
    def taken(chord: Chord) -> Chord:
        if chord.quality not in _COLOURS or chord.bass_degree != "1" or random.random() > share:
            return chord
        return Chord.parse(f"{chord.root}:{choose(random, _COLOURS[chord.quality])}")

    return replace(progression, chords=[taken(chord) for chord in progression.chords])


def exercise(random: Generator) -> Progression:
    """Any chords in any order, as someone trying the program would write them."""
    vocabulary = [chord for chord in load_vocabulary("full")[:-1] if _is_unmistakable(chord)]
    plain = [chord for chord in vocabulary if chord.bass_degree == "1"]
    pools = [plain, plain, vocabulary, load_vocabulary("sevenths")[:-1]]
    count = int(random.integers(1, 9) if random.random() < 0.3 else random.integers(9, 70))
    key = Key.of(int(random.integers(12)), "maj")
    chords = [key.spell(choose(random, choose(random, pools))) for _ in range(count)]
    numerator, denominator = choose(
        random, [(4, 4), (4, 4), (4, 4), (3, 4), (6, 8), (2, 4), (5, 4)]
    )
    bar = 4 * numerator / denominator
    rhythms: list[list[float]] = [[bar], [bar], [1], [2], [bar, 2 * bar], [1, 2, 4]]
    options = choose(random, [*rhythms, [0.5, 1.5, 2, 2.5]])
    edges = np.append(0.0, np.cumsum(random.choice(options, count)))
    lengths = np.diff(np.append(np.arange(0, edges[-1], bar), edges[-1]))
    bars = _bars(lengths, np.full(len(lengths), numerator), np.full(len(lengths), denominator))
    return Progression(edges, chords, [key] * count, bars, keys_are_known=False)


def _is_unmistakable(chord: Chord) -> bool:
    """Whether its notes and bass alone give this name rather than another."""
    if chord.quality in ("aug", "dim7", "sus4", "7(*5,b5)"):
        return chord.bass_degree == "1"
    return (chord.quality, chord.bass_degree) not in {("min7", "b3"), ("hdim7", "b3"), ("maj", "4")}


def _bars(lengths: Floats, numerators: Ints, denominators: Ints) -> Bars:
    ends, count = lengths.cumsum(), len(lengths)
    return Bars(
        ends - lengths, np.arange(count) + 1, numerators, denominators, np.zeros(count), ends[-1]
    )


def _best_scale(chords: Sequence[Chord], lengths: Ints) -> Key:
    profile = np.zeros(12)
    for chord, length in zip(chords, lengths, strict=True):
        profile[list(chord.pitch_classes)] += length
    scale = np.array([0, 0, 2, 4, 4, 5, 5, 7, 7, 9, 11])  # the tonic triad counts twice
    fits = profile[(np.arange(12)[:, None] + scale) % 12].sum(axis=1)
    return Key.of(int(fits.argmax()), "maj")


@cache
def _scale(chord: Chord, key: Key) -> list[int]:
    """The key's scale, bent to hold the chord's notes."""
    notes = [*map(key.tonic.above, _SCALES[key.mode].split()), chord.bass, *chord.notes[::-1]]
    alterations = {note.letter: note.alter for note in notes if note}
    return [alterations[letter] for letter in "CDEFGAB"]
