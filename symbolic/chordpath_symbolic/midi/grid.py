"""The bars of a MIDI file: where its time signatures put them, if the music follows them."""

from collections.abc import Sequence

import numpy as np

from chordpath_core.arrays import Bools, Floats
from chordpath_core.errors import ChordpathError
from chordpath_core.io.limits import check_bars
from chordpath_core.theory.timeline import Bars

Signature = tuple[float, int, int]  # quarters, numerator, denominator

_MAX_BEATS = 200_000  # twelve hours at over 270 a minute
_SLIVER_QUARTERS = 0.05  # a signature this little after a barline was meant to be on it

# How well onsets keep to a period is the length of their mean phase: 1 if all are in step, and
# about one over the square root of their number by chance. It ignores a constant lag.
_SUBDIVISIONS = (1, 2, 3, 4, 6, 8, 12)  # of a quarter
_CHORD_SPREAD_QUARTERS = 0.06  # onsets this close are one event
_TIMES_CHANCE = 2.6
_WEAKEST_LOCK = 0.12  # between free piano playing and the loosest playing to a click
_FIRM_LOCK = 0.75  # enough however few the notes
_FEW_EVENTS = 32  # too few to tell a cross-rhythm from another tempo
# Music at 90 beats a minute in a file that says 120 locks to triplets, but its pulse is elsewhere.
_PULSE_RANGE = (0.6, 2.8)  # pulses a quarter
_CLEAR_PULSE = 0.15
# The file's beat must have this share of the strongest pulse, if that fits the bar, as in
# syncopation, and nearly all of one that runs across the barlines.
_SHARE_OF_SYNCOPATION, _SHARE_OF_STRANGER = 0.25, 0.7
_FIT_PULSES = 0.02
_SPECTRUM_QUARTERS, _BINS_A_QUARTER, _PADDING = 512, 16, 2


def find_bars(
    signatures: Sequence[Signature], onsets: Floats, drums: Bools, end: float
) -> Bars | None:
    """The bars, or None where the onsets (in quarters) show that the ticks are not beats."""
    metres = {(count, unit) for _, count, unit in signatures} or {(4, 4)}
    steady_drums = np.count_nonzero(drums) >= _FEW_EVENTS and _on_grid(onsets[drums], metres)
    if steady_drums or not len(onsets) or _on_grid(onsets, metres):
        return bars_from_signatures(signatures, end)
    return None


def _on_grid(onsets: Floats, metres: set[tuple[int, int]]) -> bool:
    times, counts = np.unique(onsets, return_counts=True)
    events = 1 + np.count_nonzero(np.diff(times) > _CHORD_SPREAD_QUARTERS)

    def lock(period: float) -> float:
        return float(abs(np.exp(2j * np.pi / period * times) @ counts)) / len(onsets)

    needed = min(max(_TIMES_CHANCE / events**0.5, _WEAKEST_LOCK), _FIRM_LOCK)
    if not any(lock(1 / parts) >= needed for parts in _SUBDIVISIONS):
        return False
    beats = {1.0, 0.5} | {12 / unit for count, unit in metres if count in (6, 9, 12)}
    pulse = max(lock(beat) for beat in beats)
    if events < _FEW_EVENTS or pulse >= _SHARE_OF_STRANGER:
        return True
    rate, rival = _strongest_pulse(onsets)
    in_a_bar = np.array([rate * 4 * count / unit for count, unit in metres])
    fits = (abs(in_a_bar - in_a_bar.round()) < _FIT_PULSES).any()
    share = _SHARE_OF_SYNCOPATION if fits else _SHARE_OF_STRANGER
    return rival < _CLEAR_PULSE or pulse >= share * rival


def _strongest_pulse(onsets: Floats) -> tuple[float, float]:
    """Its rate in pulses a quarter, and how well the onsets keep to it."""
    times = onsets - onsets.min()
    counts = np.bincount(np.round(times[times < _SPECTRUM_QUARTERS] * _BINS_A_QUARTER).astype(int))
    spectrum = np.abs(np.fft.rfft(counts, _SPECTRUM_QUARTERS * _BINS_A_QUARTER * _PADDING))
    first, last = (round(rate * _SPECTRUM_QUARTERS * _PADDING) for rate in _PULSE_RANGE)
    peak = first + int(spectrum[first:last].argmax())
    return peak / (_SPECTRUM_QUARTERS * _PADDING), float(spectrum[peak] / counts.sum())


def bars_from_signatures(signatures: Sequence[Signature], end: float) -> Bars:
    """Each signature, in order of time, starts a bar. A short first bar is a pickup, numbered 0."""
    sections: list[Signature] = [(0.0, 4, 4)]
    for start, numerator, denominator in signatures:
        if start - sections[-1][0] < _SLIVER_QUARTERS:
            sections[-1] = (sections[-1][0], numerator, denominator)
        elif start < end:
            sections.append((start, numerator, denominator))
    firsts, numerators, denominators = np.array(sections).T
    lengths = 4 * numerators / denominators
    spans = np.diff(firsts, append=end)
    counts = np.maximum(np.ceil((spans - _SLIVER_QUARTERS) / lengths), 1)
    check_bars(counts.sum())
    section = np.repeat(np.arange(len(counts)), counts.astype(int))
    within = np.arange(len(section)) - (np.cumsum(counts) - counts)[section]
    starts = firsts[section] + within * lengths[section]
    lead_ins = np.zeros(len(starts))
    pickup = len(counts) > 1 and counts[0] == 1 and spans[0] < lengths[1] - _SLIVER_QUARTERS
    if pickup:
        section[0], lead_ins[0] = 1, lengths[1] - spans[0]
    bars = Bars(
        starts=starts,
        numbers=np.arange(len(starts)) + (not pickup),
        numerators=numerators[section].astype(int),
        denominators=denominators[section].astype(int),
        lead_ins=lead_ins,
        end=end,
    )
    check_beats(bars)
    return bars


def check_beats(bars: Bars) -> None:
    """Each beat is a frame of the analysis, and at a wild tempo millions fit into a second."""
    begun = np.ceil((bars.ends - bars.starts) / bars.beat_quarters)
    if np.minimum(begun, bars.beat_counts).sum() > _MAX_BEATS:
        raise ChordpathError(f"holds more than the limit of {_MAX_BEATS:,} beats")
