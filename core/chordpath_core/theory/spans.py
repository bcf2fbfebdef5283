"""Timed labels: chords, keys or sections, one after another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from chordpath_core.arrays import Floats, Ints

UNKNOWN = -1

Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Spans(Generic[Value]):
    """Labels over time. None, and any time outside the edges, is unknown."""

    edges: Floats
    values: Sequence[Value | None]

    def at(self, times: ArrayLike, numbers: Sequence[int]) -> Ints:
        """The number that stands for the label at each time."""
        return np.array([UNKNOWN, *numbers, UNKNOWN])[np.searchsorted(self.edges, times, "right")]
