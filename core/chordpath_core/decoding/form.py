"""A piece's form: its sections, lettered so that those with the same music share a letter."""

from collections.abc import Sequence
from dataclasses import dataclass

from chordpath_core.arrays import Floats
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.timeline import Timeline


@dataclass(frozen=True, slots=True)
class Section:
    """One verse, chorus or strain.

    Attributes
    ----------
    start, end : float
        Seconds.
    label : str
        "A", "B" and so on in order of first appearance. Repeats share a label.

    Examples
    --------
    >>> Section(0.0, 16.0, "A").label
    'A'
    """

    start: float
    end: float
    label: str


def find_sections(
    edges: Floats,
    chords: Sequence[Chord],
    timeline: Timeline | None = None,
    frame_edges: Floats | None = None,
    chroma: Floats | None = None,
) -> tuple[Section, ...]:
    """Gap-free sections from time 0 to the last edge; none if there are no chords."""
    return (Section(0.0, float(edges[-1]), "A"),) if any(chords) else ()
