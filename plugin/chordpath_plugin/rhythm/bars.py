"""A timeline from tracked beats."""

import numpy as np

from chordpath_core.rhythm.metre import felt_beats
from chordpath_core.theory.timeline import Bars, Timeline
from chordpath_plugin.rhythm.bar_pointer import Beats

_AT_START_SECONDS = 0.05  # a first beat this early is the start of the recording
_LONGEST_RUN_UP = 0.999  # beats: however long the wait for the first beat, it holds no other


def beat_timeline(beats: Beats, duration: float) -> Timeline:
    """From at least two beats. What comes before the first downbeat is bar 0."""
    times, positions = beats.seconds, beats.positions
    numerators, denominators = beats.metres.T
    units = numerators // np.array([felt_beats(metre) for metre in beats.metres.tolist()])
    beat_quarters = 4 * units / denominators
    late = times[0] > _AT_START_SECONDS
    run_up = min(times[0] / (times[1] - times[0]), _LONGEST_RUN_UP) if late else 0.0
    quarters = run_up * beat_quarters[0] + np.append(0, np.cumsum(beat_quarters))
    seconds = np.append(times, max(duration, 2 * times[-1] - times[-2]))
    if late:
        knots = np.append(0, quarters), np.append(0, seconds)
    else:
        knots = quarters, np.append(0, seconds[1:])

    # Where the count slips or the metre changes, a bar is as long as the beats that it has.
    begins = (np.diff(positions) <= 0) | np.diff(beats.metres, axis=0).any(axis=1)
    firsts = np.flatnonzero(np.append(True, begins))
    counted = np.append(np.diff(firsts) * units[firsts[:-1]], numerators[-1])
    starts, lead_ins, numbers = quarters[firsts], np.zeros(len(firsts)), 1 + np.arange(len(firsts))
    if late and not positions[0]:  # the wait is a pickup by itself
        firsts, starts, counted = np.append(0, firsts), np.append(0, starts), np.append(0, counted)
        lead_ins, numbers = np.append(0, lead_ins), np.arange(len(firsts))
    if late or positions[0]:
        full = 4 * numerators[0] / denominators[0]
        missing = (positions[0] - run_up) * beat_quarters[0] % full
        starts[0], counted[0], numbers = 0, numerators[0], np.arange(len(firsts))
        lead_ins[0] = max(full - starts[1], 0) if len(starts) > 1 else missing
    bars = Bars(starts, numbers, counted, denominators[firsts], lead_ins, float(quarters[-1]))
    return Timeline(*knots, bars)
