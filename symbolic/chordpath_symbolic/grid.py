"""The bars of a MIDI file: where its time signatures put them, if the music follows them."""

from collections.abc import Sequence

import numpy as np

from chordpath_core.arrays import Bools, Floats
from chordpath_core.limits import check_bars
from chordpath_core.timeline import Bars, Timeline

Signature = tuple[float, int, int]  # quarters, numerator, denominator

_SLIVER_QUARTERS = 0.05  # a signature this little after a barline was meant to be on it


def find_bars(
    signatures: Sequence[Signature], onsets: Floats, drums: Bools, timeline: Timeline, end: float
) -> Bars | None:
    """The bars, or None where the onsets (in quarters) show that the ticks are not beats."""
    times = np.unique(onsets)
    strength = max(abs(np.exp(2j * np.pi * n * times).sum()) for n in (1, 2, 3, 4, 6))
    if len(times) > 40 and strength < 0.2 * len(times):
        return None
    return bars_from_signatures(signatures, end)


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
    return Bars(
        starts=starts,
        numbers=np.arange(len(starts)) + (not pickup),
        numerators=numerators[section].astype(int),
        denominators=denominators[section].astype(int),
        lead_ins=lead_ins,
        end=end,
    )
