"""The tempo and metre map: seconds, quarter notes, bars and beats.

A quarter is music21's offset: counted from the start, repeats not expanded, a pickup starting at
0. In a recording, each tracked beat is one quarter, or a dotted one in 6/8 and 12/8.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from chordpath_core.arrays import Floats, Ints, median

_ROUNDING_QUARTERS = 1e-6  # a time this little before a barline is on it


@dataclass(frozen=True, eq=False)
class Bars:
    """One entry for each of at least one bar, the first starting at quarter 0."""

    starts: Floats  # quarters
    numbers: Ints  # as printed: a pickup is usually 0
    numerators: Ints
    denominators: Ints
    lead_ins: Floats  # quarters missing from the front of a pickup, or of a split bar's second half
    end: float  # quarters

    @property
    def ends(self) -> Floats:
        return np.append(self.starts[1:], self.end)

    @cached_property
    def beat_counts(self) -> Ints:
        """Beats in a full bar: 6/8 has two."""
        compound = (self.numerators % 3 == 0) & (self.numerators > 3)
        return np.where(compound, self.numerators // 3, self.numerators)

    @cached_property
    def beat_quarters(self) -> Floats:
        """The length of each bar's beat."""
        return 4 * self.numerators / self.denominators / self.beat_counts

    def index_at(self, quarters: ArrayLike) -> Ints:
        """Which entry each time falls in."""
        after = np.searchsorted(self.starts, np.asarray(quarters) + _ROUNDING_QUARTERS, "right")
        index: Ints = np.maximum(after - 1, 0)
        return index

    def locate(self, quarters: ArrayLike) -> tuple[Ints, Floats]:
        """Bar numbers and beats. The downbeat is beat 1, and half a beat later is 1.5."""
        index = self.index_at(quarters)
        within = np.asarray(quarters) - self.starts[index] + self.lead_ins[index]
        return self.numbers[index], np.round(1 + within / self.beat_quarters[index], 5)

    def beats(self) -> Floats:
        """The time of every beat, in quarters."""
        counts = np.minimum(
            self.beat_counts,
            np.ceil((self.ends - self.starts + self.lead_ins) / self.beat_quarters),
        ).astype(int)
        bar = np.repeat(np.arange(len(counts)), counts)
        beat = np.arange(len(bar)) - np.repeat(np.cumsum(counts) - counts, counts)
        times: Floats = (self.starts - self.lead_ins)[bar] + beat * self.beat_quarters[bar]
        inside = (times > self.starts[bar] - _ROUNDING_QUARTERS) & (
            times < self.ends[bar] - _ROUNDING_QUARTERS
        )
        return times[inside]


@dataclass(frozen=True, eq=False)
class Timeline:
    """Matching times in quarters and seconds, and the bars if they mean anything.

    There are at least two knots, both arrays rise strictly from 0, and the tempo is steady
    between knots and after the last. `bars` is None where the music does not follow the file's
    grid; quarters are then just ticks over the division.
    """

    knot_quarters: Floats
    knot_seconds: Floats
    bars: Bars | None

    def to_seconds(self, quarters: ArrayLike) -> Floats:
        return _along(quarters, self.knot_quarters, self.knot_seconds)

    def to_quarters(self, seconds: ArrayLike) -> Floats:
        return _along(seconds, self.knot_seconds, self.knot_quarters)

    @property
    def tempo_bpm(self) -> float | None:
        """Beats a minute in the typical bar, or None without bars."""
        if self.bars is None:
            return None
        beat_ends = self.to_seconds(self.bars.starts + self.bars.beat_quarters)
        beat_seconds = median(beat_ends - self.to_seconds(self.bars.starts))
        return round(60 / beat_seconds, 6)  # a written 72 is not 72.00000000000007

    @property
    def metre(self) -> tuple[int, int] | None:
        """The commonest time signature, or None without bars."""
        if self.bars is None:
            return None
        bars = self.bars
        counts = Counter(zip(bars.numerators.tolist(), bars.denominators.tolist(), strict=True))
        return max(sorted(counts), key=counts.__getitem__)


def _along(times: ArrayLike, known: Floats, mapped: Floats) -> Floats:
    times = np.asarray(times, dtype=float)
    last_slope = (mapped[-1] - mapped[-2]) / (known[-1] - known[-2])
    result: Floats = np.interp(times, known, mapped) + np.maximum(times - known[-1], 0) * last_slope
    return result
