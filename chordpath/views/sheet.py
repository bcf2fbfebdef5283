"""An analysis laid out as a player's chart: lines of bars, and bars of beats.

The text, ChordPro and HTML charts all draw this one layout.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np

from chordpath.views import BARS_PER_LINE
from chordpath.views.barlines import refitted_bars
from chordpath.views.display import clock, title_of
from chordpath.views.transposition import Transposition
from chordpath_core.arrays import Floats
from chordpath_core.decoding.analysis import Analysis
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.timeline import Bars, Timeline

# A beat shows the chord that sounds this far into it, so one that is pushed half a beat early is
# written on the beat that it leads to.
_HEARD_AT = 0.4
# The shortest silence to mark. Through a shorter one, a player just keeps the chord.
_REST_BEATS, _REST_SECONDS = 1.9, 2.0
_LONG_REST_BARS, _LONG_REST_SECONDS = 4, 5.0  # from here on, a silence is counted on its own line
_FREE_CHORDS_PER_BAR = 2  # without bars, a line holds this many chords for each bar asked for
_ROUNDING_QUARTERS = 1e-6


@dataclass(frozen=True, slots=True)
class Symbol:
    """One chord name on the chart."""

    seconds: float
    chord: Chord
    numeral: str = ""
    new_key: Key | None = None
    restated: bool = False  # the chord carries on over a barline


Beat = tuple[Symbol | None, ...]  # one or more; None is the chord before, still sounding


@dataclass(frozen=True, slots=True)
class Bar:
    """Without a steady beat, each chord is a "bar" of one beat, and its label is its time."""

    label: str
    beats: tuple[Beat, ...]
    whole: bool = True  # as long as its time signature says
    new_metre: str = ""

    @property
    def symbols(self) -> list[Symbol]:
        return [symbol for beat in self.beats for symbol in beat if symbol]

    @property
    def silent(self) -> bool:
        return not any(symbol.chord for symbol in self.symbols)


@dataclass(frozen=True)
class Line:
    bars: tuple[Bar, ...]
    remark: str = ""  # "pickup", or how long a silence lasts


@dataclass(frozen=True)
class Sheet:
    title: str
    key: Key | None  # the main key, as it sounds after transposing
    written_key: Key | None  # the same, as the shapes above a capo
    tempo_bpm: float | None
    metre: str  # empty where there are no bars
    transposition: Transposition
    roman: bool
    bars_per_line: int
    refitted: bool  # the barlines are not the file's
    lines: tuple[Line, ...]

    @property
    def facts(self) -> list[str]:
        key = [f"Key: {self.key.name}"] if self.key else []
        if self.tempo_bpm is None:
            return [*key, "No steady beat"]
        return [*key, f"Tempo: {self.tempo_bpm:.0f} bpm", f"Time: {self.metre}"]

    @property
    def notices(self) -> list[str]:
        """What has been done to the chords already, so that nobody does it again."""
        shift, capo, notices = self.transposition.semitones, self.transposition.capo, []
        if shift:
            way, plural = "up" if shift > 0 else "down", "s" * (abs(shift) > 1)
            notices.append(f"Transposed {way} {abs(shift)} semitone{plural}.")
        if capo:
            shapes = f"{self.written_key.name} shapes" if self.written_key else "shapes"
            sounds = f", which sound in {self.key.name}" if self.key else ""
            notices.append(f"Capo {capo}: play these {shapes} as written{sounds}.")
        if self.refitted:
            notices.append("Barlines moved from the MIDI file's to where the chords change.")
        return notices if self.lines else [*notices, "No chords found."]


def lay_out(
    analysis: Analysis,
    moved: Transposition,
    *,
    roman: bool = False,
    bars_per_line: int = BARS_PER_LINE,
) -> Sheet:
    timeline, key, refitted = analysis.timeline, analysis.key, refitted_bars(analysis)
    metre = "{}/{}".format(*analysis.metre) if analysis.metre else ""
    edges = np.array([*(segment.start for segment in analysis.segments), analysis.duration])
    lines: Iterator[Line]
    if not any(segment.chord for segment in analysis.segments):
        lines = iter(())
    elif timeline and timeline.bars:
        grid = refitted or timeline.bars
        beats = _beat_edges(grid)
        places = np.interp(timeline.to_quarters(edges), beats, np.arange(len(beats)))
        changes = _changes(analysis, moved, roman, places, _REST_BEATS)
        bars = _bars(timeline, grid, beats, _on_beats(changes, len(beats) - 1))
        lines = _barred_lines(_with_new_metres(bars, metre), bars_per_line)
    else:
        changes = _changes(analysis, moved, roman, edges, _REST_SECONDS)
        lines = _free_lines(changes, bars_per_line * _FREE_CHORDS_PER_BAR)
    return Sheet(
        title_of(analysis),
        moved.sounding_key(key),
        moved.key(key),
        analysis.tempo_bpm,
        metre,
        moved,
        roman,
        bars_per_line,
        refitted is not None,
        tuple(lines),
    )


_Change = tuple[Symbol, float, float]  # with its start and end, in beats or else in seconds


def _changes(
    analysis: Analysis, moved: Transposition, roman: bool, edges: Floats, shortest_rest: float
) -> list[_Change]:
    """What is worth writing down: a new chord, key or numeral, or a real silence."""
    symbols: list[Symbol] = []
    starts: list[float] = []
    key = moved.key(analysis.key)
    spans = zip(analysis.segments, pairwise(edges.tolist()), strict=True)
    for sounding, run in groupby(spans, lambda span: bool(span[0].chord)):
        segments, times = zip(*run, strict=True)
        if not sounding:
            if not symbols or times[-1][1] - times[0][0] >= shortest_rest:
                symbols.append(Symbol(segments[0].start, NO_CHORD))
                starts.append(times[0][0])
            continue
        for segment, (start, _) in zip(segments, times, strict=True):
            chord, own_key = moved.chord(segment.chord, segment.key), moved.key(segment.key) or key
            numeral = (segment.numeral or "") * roman
            new_key = own_key if own_key != key else None
            key = own_key
            if (
                new_key
                or not symbols
                or (chord, numeral) != (symbols[-1].chord, symbols[-1].numeral)
            ):
                symbols.append(Symbol(segment.start, chord, numeral, new_key))
                starts.append(start)
    return list(zip(symbols, starts, [*starts[1:], edges.item(-1)], strict=True))


def _beat_edges(bars: Bars) -> Floats:
    """In quarters. A pickup may begin with part of a beat."""
    edges: Floats = np.unique(np.r_[bars.starts, bars.beats(), bars.end].round(9))
    return edges


def _on_beats(changes: list[_Change], count: int) -> dict[int, list[Symbol | None]]:
    """The symbols to write on each beat. None of them is lost, however short."""
    beats: dict[int, list[Symbol | None]] = defaultdict(list)
    for symbol, start, end in changes:
        beat = math.ceil(start - _HEARD_AT)
        if beat + _HEARD_AT >= end:  # it falls between two of the moments that we look at
            if not symbol.chord:
                continue
            beat = int((start + end) / 2)
        beat = min(beat, count - 1)
        if start > beat + _HEARD_AT and not beats[beat]:
            beats[beat].append(None)
        beats[beat].append(symbol)
    return beats


def _bars(
    timeline: Timeline, bars: Bars, edges: Floats, written: dict[int, list[Symbol | None]]
) -> Iterator[Bar]:
    """Every bar, with its own time signature and opening with the chord that is then sounding."""
    # A repeat sign can split a bar in two. A chart has no repeat signs, so the halves are joined.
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
    sounding = Symbol(0, NO_CHORD)
    for (first, stop), seconds, whole, number, numerator, denominator in columns:
        beats = [tuple(written.get(beat) or (None,)) for beat in range(first, stop)]
        if not beats:
            continue
        if beats[0][0] is None:
            held = Symbol(seconds, sounding.chord, sounding.numeral, restated=True)
            beats[0] = (held, *beats[0][1:])
        bar = Bar(str(number), tuple(beats), whole, f"{numerator}/{denominator}")
        sounding = bar.symbols[-1]
        yield bar


def _with_new_metres(bars: Iterator[Bar], metre: str) -> Iterator[Bar]:
    """Keeps a time signature only where it changes for a player: silent bars are just counted."""
    for bar in bars:
        yield replace(bar, new_metre="") if bar.new_metre == metre or bar.silent else bar
        metre = metre if bar.silent else bar.new_metre


def _barred_lines(all_bars: Iterator[Bar], width: int) -> Iterator[Line]:
    """Lines start afresh after a pickup or a long silence, so that they follow the phrases."""
    runs = [list(run) for _, run in groupby(all_bars, lambda bar: bar.silent)]
    if runs[-1][0].silent:
        runs.pop()
    if runs and runs[0][0].silent:
        yield from _rest([bar for bar in runs.pop(0) if bar.whole])
    if runs and len(runs[0]) > 1 and (pickup := _as_pickup(runs[0][0])):
        yield Line((pickup,), "pickup")
        del runs[0][0]
    passage: list[Bar] = []
    for run in runs:
        if run[0].silent and len(run) >= _LONG_REST_BARS:
            yield from _wrapped(passage, width)
            yield from _rest(run)
            passage = []
        else:
            passage += run
    yield from _wrapped(passage, width)


def _as_pickup(bar: Bar) -> Bar | None:
    """The first bar with chords from where they begin, if that is no more than part of a bar."""
    first = next(i for i, beat in enumerate(bar.beats) if any(s and s.chord for s in beat))
    if bar.whole and 2 * first < len(bar.beats):
        return None
    opening = tuple(symbol for symbol in bar.beats[first] if symbol and symbol.chord)
    return replace(bar, beats=(opening, *bar.beats[first + 1 :]), whole=False)


def _rest(bars: list[Bar]) -> Iterator[Line]:
    if bars:
        yield Line((bars[0],), f"{len(bars)} bar{'s' * (len(bars) > 1)}")


def _free_lines(changes: list[_Change], width: int) -> Iterator[Line]:
    passage: list[Bar] = []
    for index, (symbol, start, end) in enumerate(changes):
        bar = Bar(clock(start), ((symbol,),))
        if symbol.chord:
            passage.append(bar)
        elif index == len(changes) - 1:
            break
        elif end - start >= _LONG_REST_SECONDS:
            yield from _wrapped(passage, width)
            yield Line((bar,), f"{end - start:.0f} seconds")
            passage = []
        elif index:
            passage.append(bar)
    yield from _wrapped(passage, width)


def _wrapped(bars: list[Bar], width: int) -> Iterator[Line]:
    return (Line(tuple(bars[first : first + width])) for first in range(0, len(bars), width))
