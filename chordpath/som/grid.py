"""The places in a bar at which a note can start. A tick is a twelfth of a quarter."""

import numpy as np

from chordpath_core.arrays import Bools, Floats, Ints

TICKS = 12
SIXTEENTH, TRIPLET = TICKS // 4, TICKS // 3
LONGEST_BAR_QUARTERS = 16  # a node's size grows with the square of this

Metre = tuple[int, int]

# A quarter is in triplets if they fit its notes this much better: sixteenths are far commoner.
_TRIPLET_ADVANTAGE = 3


def bar_ticks(metre: Metre) -> int:
    return 4 * TICKS * metre[0] // metre[1]


def holds(numerators: Ints, denominators: Ints) -> Bools:
    """Whether bars of these metres are a whole number of sixteenths, and not too many."""
    sixteenths = 16 * numerators / denominators
    return np.isin(sixteenths, np.arange(1, 4 * LONGEST_BAR_QUARTERS + 1))


def beat_ticks(metre: Metre) -> int:
    """6/8 has two beats."""
    compound = metre[0] % 3 == 0 and metre[0] > 3
    return bar_ticks(metre) // metre[0] * (3 if compound else 1) or 1


def metre_name(metre: Metre) -> str:
    return f"{metre[0]}/{metre[1]}"


def places(length: int, *, triplets: bool) -> Ints:
    """The ticks of the grid in a bar of so many ticks."""
    ticks = np.arange(length)
    return np.flatnonzero((ticks % SIXTEENTH == 0) | (triplets & (ticks % TRIPLET == 0)))


def admits_triplets(denominators: Ints | int) -> Bools:
    """In 6/8 and its like, the quarters that triplets would divide are not beats."""
    return np.asarray(denominators) <= 4


def can_follow(earlier: Ints, later: Ints) -> Bools:
    """Time runs forward, and a quarter is divided in four or in three, never both."""
    alike = [(earlier % step == 0) & (later % step == 0) for step in (SIXTEENTH, TRIPLET)]
    apart = earlier // TICKS != later // TICKS
    return (earlier < later) & (apart | alike[0] | alike[1])  # type: ignore[no-any-return]


def quantise(quarters: Floats, bars: Ints, triplets: Bools) -> Ints:
    """The tick of each note, from its time in its bar. `triplets` says which notes may be one."""
    exact = quarters * TICKS
    plain, triple = (np.floor(exact / step + 0.5) * step for step in (SIXTEENTH, TRIPLET))
    beats = np.unique(bars * LONGEST_BAR_QUARTERS + np.floor(quarters), return_inverse=True)[1]
    plain_error, triple_error = (np.bincount(beats, (exact - t) ** 2) for t in (plain, triple))
    in_three = triplets & (_TRIPLET_ADVANTAGE * triple_error < plain_error)[beats]
    return np.where(in_three, triple, plain).astype(int)
