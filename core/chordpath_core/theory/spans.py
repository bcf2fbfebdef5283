"""Timed labels: chords, keys or sections, one after another."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from chordpath_core.arrays import Floats, Ints, distinct

UNKNOWN = -1


@dataclass(frozen=True, eq=False)
class Spans[Value]:
    """Labels over time. None, and any time outside the edges, is unknown.

    There is one more edge than values, and the edges never fall. The last may be infinite.
    Iterating gives each span's start, end and value.

    >>> list(Spans.of([(0, 1, "A"), (1, 2, "A"), (3, 4, "B")]).merged())
    [(0.0, 2.0, 'A'), (2.0, 3.0, None), (3.0, 4.0, 'B')]
    """

    edges: Floats
    values: Sequence[Value | None]

    @staticmethod
    def of[Other](rows: Iterable[tuple[float, float, Other | None]]) -> Spans[Other]:
        """From starts, ends and values in order, with no overlap. A gap is unknown."""
        edges: list[float] = []
        values: list[Other | None] = []
        for start, end, value in rows:
            if not edges:
                edges.append(start)
            elif start > edges[-1]:
                edges.append(start)
                values.append(None)
            edges.append(end)
            values.append(value)
        return Spans(np.array(edges or [0], dtype=float), values)

    def __iter__(self) -> Iterator[tuple[float, float, Value | None]]:
        edges = self.edges.tolist()
        return zip(edges, edges[1:], self.values, strict=False)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def start(self) -> float:
        return float(self.edges[0])

    @property
    def end(self) -> float:
        return float(self.edges[-1])

    def at(self, times: ArrayLike, numbers: Sequence[int]) -> Ints:
        """The number that stands for the label at each time."""
        return np.array([UNKNOWN, *numbers, UNKNOWN])[np.searchsorted(self.edges, times, "right")]

    def values_at(self, times: ArrayLike) -> list[Value | None]:
        padded = [None, *self.values, None]
        return [padded[index] for index in np.searchsorted(self.edges, times, "right").tolist()]

    def known(self) -> list[tuple[float, float, Value]]:
        """Start, end and value of the spans that have one."""
        return [(start, end, value) for start, end, value in self if value is not None]

    def mapped[Other](self, function: Callable[[Value], Other | None]) -> Spans[Other]:
        """What is unknown stays so."""
        return Spans(self.edges, [None if v is None else function(v) for v in self.values])

    def filled(self, value: Value) -> Spans[Value]:
        """With `value` in place of None."""
        return Spans(self.edges, [value if own is None else own for own in self.values])

    def merged(self) -> Spans[Value]:
        """Neighbours with equal values as one span."""
        values = self.values
        firsts = [n for n, value in enumerate(values) if n == 0 or value != values[n - 1]]
        return Spans(self.edges[[*firsts, -1]], [values[n] for n in firsts])

    def between(self, start: float, end: float) -> Spans[Value]:
        """Cut, or padded with None, to run from `start` to `end`. No span is left empty."""
        edges = distinct(self.edges.clip(start, end), [start, end])
        return Spans(edges, self.values_at(edges[:-1]))

    def paired[Other](self, other: Spans[Other]) -> Spans[tuple[Value | None, Other | None]]:
        """Both values over this one's time, with an edge wherever either has one."""
        edges = distinct(self.edges, other.edges.clip(self.start, self.end))
        starts = edges[:-1]
        return Spans(edges, list(zip(self.values_at(starts), other.values_at(starts), strict=True)))
