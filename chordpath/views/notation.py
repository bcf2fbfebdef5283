"""The chords of a piece as they are written down: on beats and in bars, or else under times."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from chordpath.views.display import clock
from chordpath.views.transposition import Transposition
from chordpath_core.arrays import Floats, distinct
from chordpath_core.decoding.analysis import Segment, Transcription
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.printed_numerals import nashville
from chordpath_core.theory.timeline import Bars, Timeline

# A beat shows the chord that sounds this far into it, so one that is pushed half a beat early is
# written on the beat that it leads to.
_SAMPLED_AT = 0.4
# A chord that is both briefer and less sure than this is flicker, unless a beat falls on it.
_FLICKER_SECONDS, _FLICKER_CONFIDENCE = 0.6, 0.85
# The shortest silence to mark. Through a shorter one, a player just keeps the chord.
_REST_BEATS, _REST_SECONDS = 1.9, 2.0
_LONG_REST_BARS, _LONG_REST_SECONDS = 4, 5.0  # from here on, a silence is counted, not written out
_ROUNDING_QUARTERS = 1e-6


@dataclass(frozen=True)
class Style:
    """How chords are named."""

    transposition: Transposition = field(default_factory=Transposition)
    roman: bool = False
    nashville: bool = False


@dataclass(frozen=True, slots=True)
class Symbol:
    """One chord on the chart."""

    chord: Chord
    name: str  # the chord's own, or its Nashville number
    numeral: str = ""
    new_key: Key | None = None


Beat = tuple[Symbol | None, ...]  # one or more; None is the chord before, still sounding


@dataclass(frozen=True, slots=True)
class Bar:
    """Two bars are equal if they read the same, wherever they stand.

    Without a steady beat, each chord is a "bar" of one beat, and its label is its time.
    """

    label: str = field(compare=False)
    seconds: float = field(compare=False)
    beats: tuple[Beat, ...]
    whole: bool = True  # as long as its time signature says
    new_metre: str = ""
    remark: str = ""  # "pickup", or how long a silence lasts. Such a bar has a line to itself

    @property
    def symbols(self) -> list[Symbol]:
        return [symbol for beat in self.beats for symbol in beat if symbol]

    @property
    def silent(self) -> bool:
        return not any(symbol.chord for symbol in self.symbols)

    @property
    def written_beats(self) -> tuple[Beat, ...]:
        """One chord for a whole bar needs no dots to say where it falls."""
        return self.beats[:1] if self.whole and len(self.symbols) == 1 else self.beats


class _Change(NamedTuple):
    symbol: Symbol  # with the key that it is in as its `new_key`
    start: float  # in beats, or else in seconds
    end: float
    flicker: bool


_REST = Symbol(NO_CHORD, NO_CHORD.name)


def written_bars(piece: Transcription, style: Style) -> list[Bar]:
    """Every bar up to the last chord."""
    if not any(segment.chord for segment in piece.segments):
        return []
    timeline, edges = piece.timeline, piece.chords.edges
    key = style.transposition.key(piece.key)
    if not (timeline and timeline.bars):
        return list(_with_new_keys(_timed(_changes(piece, style, edges, _REST_SECONDS)), key))
    # A pickup may begin with part of a beat.
    beats = distinct(np.r_[timeline.bars.starts, timeline.bars.beats(), timeline.bars.end].round(9))
    places = np.interp(timeline.to_quarters(edges), beats, np.arange(len(beats)))
    written = _on_beats(_changes(piece, style, places, _REST_BEATS), len(beats) - 1)
    bars = _with_new_keys(_bars(timeline, timeline.bars, beats, written), key)
    return list(_with_rests_counted(_with_new_metres(bars, "{}/{}".format(*piece.metre or ()))))


def _changes(
    piece: Transcription, style: Style, edges: Floats, shortest_rest: float
) -> list[_Change]:
    """What is worth writing down: a new chord, key or numeral, or a real silence."""
    found: list[tuple[Symbol, float, bool]] = []
    spans = zip(piece.segments, pairwise(edges.tolist()), strict=True)
    for symbol, run in groupby(spans, lambda span: _symbol(span[0], style)):
        segments, times = zip(*run, strict=True)
        if found and not symbol.chord and times[-1][1] - times[0][0] < shortest_rest:
            continue
        brief = segments[-1].end - segments[0].start < _FLICKER_SECONDS
        flicker = brief and all(
            s.confidence < _FLICKER_CONFIDENCE and not s.given for s in segments
        )
        if not found or symbol != found[-1][0]:
            found.append((symbol, times[0][0], flicker))
        elif not flicker:
            found[-1] = (symbol, found[-1][1], False)
    ends = [*(start for _, start, _ in found[1:]), edges.item(-1)]
    return [_Change(s, start, end, f) for (s, start, f), end in zip(found, ends, strict=True)]


def _symbol(segment: Segment, style: Style) -> Symbol:
    if not segment.chord:
        return _REST
    moved = style.transposition
    is_as_typed = segment.given and not (moved.semitones - moved.capo) % 12
    chord = segment.chord if is_as_typed else moved.chord(segment.chord, segment.key)
    number = nashville(segment.chord, segment.key) if style.nashville else ""
    numeral = segment.numeral if style.roman else None
    return Symbol(chord, number or chord.name, numeral or "", moved.key(segment.key))


def _on_beats(changes: list[_Change], count: int) -> dict[int, list[Symbol | None]]:
    """The symbols to write on each beat."""
    beats: dict[int, list[Symbol | None]] = defaultdict(list)
    last = None
    for symbol, start, end, flicker in changes:
        beat = math.ceil(start - _SAMPLED_AT)
        if beat + _SAMPLED_AT >= end:  # it falls between two of the moments that we look at
            if flicker or not symbol.chord:
                continue
            beat = int((start + end) / 2)
        if symbol == last:
            continue
        beat, last = min(beat, count - 1), symbol
        if start > beat + _SAMPLED_AT and not beats[beat]:
            beats[beat].append(None)
        beats[beat].append(symbol)
    return beats


def _bars(
    timeline: Timeline, bars: Bars, edges: Floats, written: dict[int, list[Symbol | None]]
) -> Iterator[Bar]:
    """Every bar, with its own time signature and opening with the chord that is then sounding."""
    # A score's repeat sign can split a bar in two. A chart finds its own repeats, and joins them.
    reached = bars.lead_ins + bars.ends - bars.starts
    firsts = np.flatnonzero(np.r_[True, abs(bars.lead_ins[1:] - reached[:-1]) > _ROUNDING_QUARTERS])
    barlines = np.append(bars.starts[firsts], bars.end)
    full = 4 * bars.numerators[firsts] / bars.denominators[firsts]
    columns = zip(
        pairwise(np.searchsorted(edges, barlines - _ROUNDING_QUARTERS).tolist()),
        timeline.to_seconds(barlines[:-1]).tolist(),
        (abs(np.diff(barlines) - full) < _ROUNDING_QUARTERS).tolist(),
        *(column[firsts].tolist() for column in (bars.numbers, bars.numerators, bars.denominators)),
        strict=True,
    )
    sounding = _REST
    for (first, stop), seconds, whole, number, numerator, denominator in columns:
        beats = [tuple(written.get(beat) or (None,)) for beat in range(first, stop)]
        if not beats:
            continue
        beats[0] = (beats[0][0] or sounding, *beats[0][1:])
        bar = Bar(str(number), seconds, tuple(beats), whole, f"{numerator}/{denominator}")
        sounding = bar.symbols[-1]
        yield bar


def _with_new_keys(bars: Iterator[Bar], key: Key | None) -> Iterator[Bar]:
    """Keeps a key only where it changes."""

    def marked(symbol: Symbol | None) -> Symbol | None:
        nonlocal key
        if symbol and symbol.new_key:
            if symbol.new_key == key:
                return Symbol(symbol.chord, symbol.name, symbol.numeral)
            key = symbol.new_key
        return symbol

    for bar in bars:
        yield replace(bar, beats=tuple(tuple(map(marked, beat)) for beat in bar.beats))


def _with_new_metres(bars: Iterator[Bar], metre: str) -> Iterator[Bar]:
    """Keeps a time signature only where it changes for a player: silent bars are just counted."""
    for bar in bars:
        yield replace(bar, new_metre="") if bar.new_metre == metre or bar.silent else bar
        metre = metre if bar.silent else bar.new_metre


def _with_rests_counted(bars: Iterator[Bar]) -> Iterator[Bar]:
    """A silence at the start or a long one becomes one bar, and one at the end goes."""
    runs = [list(run) for _, run in groupby(bars, lambda bar: bar.silent)]
    if runs[-1][0].silent:
        runs.pop()
    if runs and runs[0][0].silent:
        yield from _counted([bar for bar in runs.pop(0) if bar.whole])
    if runs and len(runs[0]) > 1:
        runs[0][0] = _as_pickup(runs[0][0])
    for run in runs:
        yield from _counted(run) if run[0].silent and len(run) >= _LONG_REST_BARS else run


def _counted(rests: list[Bar]) -> Iterator[Bar]:
    if rests:
        yield replace(rests[0], remark=f"{len(rests)} bar{'s' * (len(rests) > 1)}")


def _as_pickup(bar: Bar) -> Bar:
    """The first bar with chords from where they begin, if that is no more than part of a bar."""
    first = next(i for i, beat in enumerate(bar.beats) if any(s and s.chord for s in beat))
    if bar.whole and 2 * first < len(bar.beats):
        return bar
    opening = tuple(symbol for symbol in bar.beats[first] if symbol and symbol.chord)
    return replace(bar, beats=(opening, *bar.beats[first + 1 :]), whole=False, remark="pickup")


def _timed(changes: list[_Change]) -> Iterator[Bar]:
    steady = [change for change in changes if not change.flicker]
    shown = steady if any(change.symbol.chord for change in steady) else changes
    firsts = [next(run) for _, run in groupby(shown, lambda change: change.symbol)]
    for change, following in zip(firsts, [*firsts[1:], None], strict=True):
        bar = Bar(clock(change.start), change.start, ((change.symbol,),))
        if change.symbol.chord:
            yield bar
        elif following and following.start - change.start >= _LONG_REST_SECONDS:
            yield replace(bar, remark=f"{following.start - change.start:.0f} seconds")
        elif following and change is not firsts[0]:
            yield bar
