"""Music that has chord symbols already: where they leave room, and what they tell the analysis."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf

import numpy as np

from chordpath_core.arrays import median
from chordpath_core.decoding.tonality import keys_of_chords
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.roman import numerals
from chordpath_core.theory.spans import Spans
from chordpath_core.theory.spelling import key_around
from chordpath_symbolic.score import TOLERANCE_QUARTERS
from chordpath_symbolic.writeback.changes import Change, in_order

_FEWEST_TO_TELL_A_KEY = 3
_LONGEST_GAP = 4  # times the usual length of a chord
_ROOTS_TO_NOTES = 1  # a chord's notes centre about a fifth above its root


def held_chords(symbols: Sequence[Change], stops: Sequence[float]) -> Spans[Chord]:
    """Each symbol until the next, or until the next of `stops`, in quarters.

    "No chord" is left unknown, since it also stands for a symbol that has no name.
    """
    stops = [*stops, inf]
    return Spans.of(
        (
            max(symbol.quarters, 0),
            min(following, stops[bisect_right(stops, symbol.quarters + TOLERANCE_QUARTERS)]),
            symbol.chord or None,
        )
        for symbol, following in zip(symbols, _ends(symbols), strict=True)
        if following > 0
    )


def keys_of_symbols(chords: Spans[Chord]) -> Spans[Key] | None:
    """The keys of a sheet's own chords, spelled as they are. None if too few to tell."""
    if sum(map(bool, chords.values)) < _FEWEST_TO_TELL_A_KEY:
        return None
    keys = keys_of_chords(chords).values_at(chords.edges[:-1])
    pairs = list(zip(keys, chords.values, strict=True))
    places: defaultdict[Key, list[int]] = defaultdict(list)
    for key, chord in pairs:
        if key and chord and chord.root:
            places[key].append(chord.root.fifths)
    spelled = {
        key: key_around(key, sum(own) / len(own) + _ROOTS_TO_NOTES) for key, own in places.items()
    }
    # A bar or two without a symbol stays in the key, but a whole bare tune has its own.
    lengths = np.diff(chords.edges)
    bare = (lengths > _LONGEST_GAP * median(lengths)).tolist()
    known = [
        spelled.get(key) if key and (chord or not long) else None
        for (key, chord), long in zip(pairs, bare, strict=True)
    ]
    return Spans(chords.edges, known).merged()


def free_changes(
    changes: Sequence[Change], taken: Iterable[float], bar_starts: Sequence[float], *, fill: bool
) -> list[Change]:
    """The changes of one piece that have room beside symbols at the `taken` times.

    A symbol lasts until the next, so there is room only in the bars before the first. With `fill`
    there is room in every bar that has no symbol.
    """
    last_symbols = {_bar_of(quarters, bar_starts): quarters for quarters in sorted(taken)}
    if fill or not last_symbols:
        return _in_empty_bars(changes, last_symbols, bar_starts)
    first = min(last_symbols)
    opening = [change for change in changes if _bar_of(change.quarters, bar_starts) < first]
    named = [change.quarters for change in opening if change.chord]
    return opening if named and not _is_upbeat(named[0], first, bar_starts) else []


def as_shown(
    changes: Sequence[Change], kept: Sequence[Change], added: Sequence[Change]
) -> Sequence[Change]:
    """The changes with the chords that the page will show, so that no numeral belies a symbol.

    The keys are those of the analysis, as is the numeral wherever the chords agree.
    """
    if not kept or not changes:
        return changes
    shown = in_order([*kept, *added])
    times = [change.quarters for change in changes]
    analysed = [
        changes[max(bisect_right(times, s.quarters + TOLERANCE_QUARTERS) - 1, 0)] for s in shown
    ]
    figures = numerals([symbol.chord for symbol in shown], [own.key for own in analysed])
    return [
        replace(symbol, key=own.key, roman=own.roman if own.chord == symbol.chord else figure)
        for symbol, own, figure in zip(shown, analysed, figures, strict=True)
    ]


def _in_empty_bars(
    changes: Sequence[Change], last_symbols: dict[int, float], bar_starts: Sequence[float]
) -> list[Change]:
    """A change that is dropped after a bar's last symbol is stated at the next barline instead.

    Otherwise that symbol would seem to hold through it.
    """
    free = []
    for change, end in zip(changes, _ends(changes), strict=True):
        bar = _bar_of(change.quarters, bar_starts)
        if bar not in last_symbols:
            free.append(change)
        elif (
            change.quarters > last_symbols[bar] + TOLERANCE_QUARTERS
            and bar + 1 not in last_symbols
            and bar + 1 < len(bar_starts)
            and bar_starts[bar + 1] < end - TOLERANCE_QUARTERS
        ):
            free.append(replace(change, quarters=bar_starts[bar + 1]))
    return free


def _is_upbeat(quarters: float, bar: int, bar_starts: Sequence[float]) -> bool:
    """Whether a time is less than a bar before that bar. A lead sheet leaves such notes bare."""
    lengths = [bar_starts[n + 1] - bar_starts[n] for n in (bar - 1, bar) if n + 1 < len(bar_starts)]
    return bar_starts[bar] - quarters < max(lengths) - TOLERANCE_QUARTERS


def _bar_of(quarters: float, bar_starts: Sequence[float]) -> int:
    return max(bisect_right(bar_starts, quarters + TOLERANCE_QUARTERS) - 1, 0)


def _ends(changes: Sequence[Change]) -> list[float]:
    return [*(change.quarters for change in changes[1:]), inf][: len(changes)]
