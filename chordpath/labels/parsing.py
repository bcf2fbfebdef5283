"""What every format of labels shares: reading a label, and joining timed ones end to end."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from chordpath.labels.rows import ROUNDING
from chordpath_core.errors import ChordpathError
from chordpath_core.io.limits import check_duration
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import SCALES, Key
from chordpath_core.theory.spans import Spans

_UNSCORED = ("X", "x")
_NO_KEY = ("", "n", "x", "silence")


@lru_cache(maxsize=4096)
def parse_chord(text: str) -> Chord | None:
    if not text:
        raise ChordpathError("has times but no label")
    return None if text in _UNSCORED else Chord.parse(text)


@lru_cache(maxsize=1024)
def parse_key(text: str, scale: str = "") -> Key | None:
    """A scale of the other mode is passed over: it was left behind when the key was edited."""
    if text.lower() in _NO_KEY:
        return None
    key, scale = Key.parse(text.removeprefix("Key ")), scale.lower()
    if scale and scale not in SCALES:
        raise ChordpathError(f"{scale!r} is not a scale; choose from {', '.join(SCALES)}")
    is_plain = key.scale in ("major", "minor")
    return replace(key, scale=scale) if scale and is_plain and SCALES[scale][0] == key.mode else key


def check_times(start: float, end: float) -> None:
    if not end >= start - ROUNDING:
        raise ChordpathError(f"ends at {end:g}, before its start at {start:g}")
    check_duration(max(abs(start), end) if end < math.inf else abs(start))


def gap_free[Value](
    rows: Iterable[tuple[float, float, Value | None]], gap: Value | None
) -> Spans[Value]:
    """In order, with overlaps trimmed from the later label and gaps closed or filled."""
    kept: list[tuple[float, float, Value | None]] = []
    for start, end, value in sorted(rows, key=lambda row: row[0]):
        reached = kept[-1][1] if kept else start
        if start - reached > ROUNDING:
            kept.append((reached, start, gap))
            reached = start
        if start + ROUNDING < end <= reached and (kept[-1][0] < start or end < reached):
            raise ChordpathError(
                f"the label from {start:g} to {end:g} lies inside one that ends at {reached:g}"
            )
        if end > reached:
            kept.append((reached, end, value))
    if not kept:
        raise ChordpathError("none of its labels lasts any time")
    return Spans.of(kept)
