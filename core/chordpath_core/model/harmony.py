"""What the HMM knows of harmony: how chords move within each scale, and where in the bar."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from chordpath_core.arrays import Floats, Ints
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.quality import degrees
from chordpath_core.theory.timeline import Bars

# Chords of one family move alike. A symbol is a family on a degree above the tonic, or "no chord".
FAMILIES = ("major", "major seventh", "dominant", "minor", "minor seventh", "diminished", "open")
NO_CHORD_SYMBOL = 12 * len(FAMILIES)
SYMBOLS = NO_CHORD_SYMBOL + 1
PLACES = ("downbeat", "half bar", "other beat", "off the beat")


@dataclass(frozen=True, eq=False)
class Harmony:
    """Log ratios: how much likelier something is in its context than anywhere.

    The network has learned how common each chord is, so the HMM adds only what depends on context.
    """

    transitions: Floats  # (scales, from symbol, to symbol)
    occupancy: Floats  # (scales, symbols): the time spent on each
    opening: Floats  # (scales, symbols): as a piece's first chord
    ending: Floats  # (scales, symbols): as its last
    change_by_place: Floats  # (PLACES,): the log odds of a change, less those on any beat

    @staticmethod
    def shapes(scales: int) -> dict[str, tuple[int, ...]]:
        tables = dict.fromkeys(("occupancy", "opening", "ending"), (scales, SYMBOLS))
        return {"transitions": (scales, SYMBOLS, SYMBOLS), **tables, "change_by_place": (4,)}


@lru_cache(maxsize=1024)
def family(quality: str) -> int:
    """Its place in FAMILIES.

    >>> [FAMILIES[family(quality)] for quality in ("maj6", "7(#9)", "hdim7", "sus4")]
    ['major', 'dominant', 'diminished', 'open']
    """
    notes = set(degrees(quality))
    if "b3" in notes:
        name = "diminished" if "b5" in notes else "minor seventh" if "b7" in notes else "minor"
    elif "b7" in notes:
        name = "dominant"
    elif "3" in notes:
        name = "major seventh" if "7" in notes else "major"
    else:
        name = "open"
    return FAMILIES.index(name)


def symbols(chords: list[Chord], tonics: Ints) -> Ints:
    """(chords, tonics): each chord's symbol above each tonic."""
    pairs = [(family(c.quality), c.root.pitch_class) if c.root else (-1, 0) for c in chords]
    families, roots = np.array(pairs).T[:, :, None]
    return np.where(families < 0, NO_CHORD_SYMBOL, 12 * families + (roots - tonics) % 12)


def places(bars: Bars, quarters: Floats) -> Ints:
    """Each time's place in PLACES."""
    beats, counts = bars.locate(quarters)[1].round(2) - 1, bars.beat_counts[bars.index_at(quarters)]
    return np.select([beats % counts == 0, beats % 1 != 0, 2 * beats == counts], [0, 3, 1], 2)
