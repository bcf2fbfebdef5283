"""Where a chord could change: cutting a piece into frames at its onsets and beats.

Time here is in quarters if the piece has bars. Otherwise it is in half seconds, a typical beat.
"""

from dataclasses import dataclass

import numpy as np

from chordpath_core.arrays import Bools, Floats, distinct, run_lengths
from chordpath_core.errors import ChordpathError
from chordpath_core.theory.timeline import Bars
from chordpath_symbolic.notes import NoteTable

FREE_BEAT_SECONDS = 0.5

# A played note this close to an eighth is on it; other notes go to a sixteenth or a triplet.
_EIGHTH_REACH = 0.126
_FINE_GRID = np.array([1 / 4, 1 / 3, 2 / 3, 3 / 4])
_TICKS = 5040  # divides by 2 to 10: rounding to these makes equal times compare equal
# Without bars: a hand spreads a chord over about 50 ms, and a lone note in a run faster than
# five notes a second does not start a new harmony.
CHORD_SPREAD = 0.1
_RUN_GAP = 0.4
_BASS_DEPTH = 9  # semitones under the piece's mean pitch
_LONGEST_FREE_FRAME = 2.0
_PEDAL_RING = 6.0  # by then a piano string has faded, pedal or not
LONG_REST = 4.0  # a shorter rest belongs to the chord before it
_SHORTEST_NOTE = 0.02
_MOST_FRAMES = 300_000  # twelve hours of the densest pop songs; each takes 4 kB


@dataclass(frozen=True, eq=False)
class Slices:
    """Frame edges, and each note's times moved to match them."""

    edges: Floats  # (frames + 1,)
    silent: Bools  # (frames,)
    onsets: Floats
    offsets: Floats
    releases: Floats


def slice_notes(table: NoteTable) -> Slices:
    """The frames of a piece that has at least one note."""
    notes, bars = table.notes, table.timeline.bars
    times = np.stack([notes["onset"], notes["offset"], notes["release"]])
    end = table.end
    if bars is None:
        times = table.timeline.to_seconds(times) / FREE_BEAT_SECONDS
        end = float(table.timeline.to_seconds(end)) / FREE_BEAT_SECONDS
    low = notes["pitch"] < notes["pitch"].mean() - _BASS_DEPTH
    if bars is None:
        onsets, cuts = _free_cuts(times[0], low)
    else:
        onsets = _exact(times[0] if table.notated else _quantised(times[0], bars))
        cuts = _metrical_cuts(onsets, low, bars, table.notated)
    offsets = np.maximum(_exact(times[1] + onsets - times[0]), onsets + _SHORTEST_NOTE)
    releases = np.maximum(offsets, np.minimum(times[2] + onsets - times[0], onsets + _PEDAL_RING))
    releases = np.where(times[2] > times[1], releases, offsets)
    end = max(end, float(onsets.max()) + _SHORTEST_NOTE)

    rest_starts, rest_ends = _long_rests(onsets, releases, end, bars is not None)
    cuts = np.concatenate([cuts, _filling(cuts, end) if bars is None else _exact(bars.beats())])
    cuts = cuts[np.searchsorted(rest_starts, cuts, "right") == np.searchsorted(rest_ends, cuts)]
    cuts = distinct(0, cuts, rest_starts, rest_ends)
    starts = cuts[cuts < end - _SHORTEST_NOTE / 2]
    if len(starts) > _MOST_FRAMES:
        raise ChordpathError(f"holds more than the limit of {_MOST_FRAMES:,} onsets and beats")
    silent = np.searchsorted(rest_starts, starts, "right") > np.searchsorted(
        rest_ends, starts, "right"
    )
    return Slices(np.append(starts, end), silent, onsets, offsets, releases)


def _exact(times: Floats) -> Floats:
    return np.rint(times * _TICKS) / _TICKS


def _origins(times: Floats, bars: Bars) -> Floats:
    """The downbeat that each time counts from."""
    return (bars.starts - bars.lead_ins)[bars.index_at(times)]


def _quantised(onsets: Floats, bars: Bars) -> Floats:
    origins = _origins(onsets, bars)
    quarters, fractions = np.divmod(onsets - origins, 1)
    eighths = np.rint(2 * fractions) / 2
    fine = _FINE_GRID[np.searchsorted((_FINE_GRID[1:] + _FINE_GRID[:-1]) / 2, fractions)]
    snapped = np.where(np.abs(fractions - eighths) < _EIGHTH_REACH, eighths, fine)
    return np.maximum.accumulate(np.maximum(origins + quarters + snapped, 0))


def _metrical_cuts(onsets: Floats, low: Bools, bars: Bars, notated: bool) -> Floats:
    """Onsets on the eighths, and those between them that could bring a new harmony."""
    firsts = np.flatnonzero(np.append(True, onsets[1:] > onsets[:-1]))
    times, counts = onsets[firsts], run_lengths(firsts, len(onsets))
    ticks = np.rint((times - _origins(times, bars)) * _TICKS)
    weighty = counts + np.logical_or.reduceat(low, firsts) >= 3
    kept: Bools = weighty | (ticks % (_TICKS // 2) == 0)
    if notated:  # scores are short, so they can afford finer frames
        kept |= (counts > 1) | (ticks % (_TICKS // 4) == 0) | (ticks % (_TICKS // 3) == 0)
    kept[0] = True
    return times[kept]


def _free_cuts(onsets: Floats, low: Bools) -> tuple[Floats, Floats]:
    """The onsets with each chord's notes struck together, and the cuts among them."""
    struck, cuts = [], [-np.inf]
    chord_time, count = -np.inf, 0
    for onset, is_low in zip(_exact(onsets).tolist(), low.tolist(), strict=True):
        if onset - chord_time > CHORD_SPREAD:
            chord_time, count = onset, 0
        count += 1 + is_low
        if chord_time > cuts[-1] and (count > 1 or chord_time - cuts[-1] > _RUN_GAP):
            cuts.append(chord_time)
        struck.append(chord_time)
    return np.array(struck), np.array(cuts[1:])


def _filling(cuts: Floats, end: float) -> Floats:
    """Further cuts inside long frames, so that the network can tell how long a chord is held."""
    gaps = np.diff(cuts, append=end)
    extra = np.maximum(np.ceil(gaps / _LONGEST_FREE_FRAME).astype(int) - 1, 0)
    owner = np.repeat(np.arange(len(cuts)), extra)
    step = np.arange(len(owner)) - np.repeat(np.cumsum(extra) - extra, extra) + 1
    return _exact(cuts[owner] + gaps[owner] * step / (extra[owner] + 1))


def _long_rests(
    onsets: Floats, releases: Floats, end: float, metrical: bool
) -> tuple[Floats, Floats]:
    """The starts and ends of long rests. Any wait before the first note is one."""
    starts = np.append(0, np.maximum.accumulate(releases))
    if metrical:  # a chord let go early still fills its beat
        starts = np.ceil(starts - _EIGHTH_REACH)
    ends = np.append(onsets, end)
    long = ends - starts >= LONG_REST
    long[0] = ends[0] > 0
    return _exact(np.abs(starts[long])), ends[long]
