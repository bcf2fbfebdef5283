"""Keeping the parts of a score together where they disagree about the length of a bar.

A missing or spare rest is invisible on the page, where barlines run through all parts. Added up
part by part, as music21 does it, it would put the rest of the piece out of step.
"""

from collections.abc import Sequence
from typing import NamedTuple

from chordpath_symbolic.score import TOLERANCE_QUARTERS


class Filling(NamedTuple):
    """One part's bar, in quarters."""

    length: float
    sounding: float  # where its last note ends
    full: float  # what its time signature asks for


def differ(quarters: Sequence[float]) -> bool:
    return max(quarters) - min(quarters) > TOLERANCE_QUARTERS


def shared_lengths(bars: Sequence[Filling], *, first: bool) -> list[float]:
    """For each part: a full bar if one of them has that, or else the shortest; but cut no note.

    The first bar may be a pickup, whose whole rests make it seem full. Parts in different metres
    keep their own bars.
    """
    if differ([bar.full for bar in bars]):
        return [bar.length for bar in bars]
    needed = max(min(bar.sounding, bar.length) for bar in bars) - TOLERANCE_QUARTERS
    enough = [bar for bar in bars if bar.length >= needed]
    full = [bar for bar in enough if not first and not differ([bar.length, bar.full])]
    return [min(bar.length for bar in full or enough)] * len(bars)
