"""A pulse that keeps in step with the onsets, by dynamic programming (after Ellis, 2007).

The pulse need not be the beat. It may be twice as fast, or fall on the offbeats: the caller
decides that, and takes only its timing from here.
"""

import numpy as np

from chordpath_core.arrays import Floats, Ints, running_mean
from chordpath_core.rhythm.tempo import ONSET_RATE

_TIGHTNESS = 500.0  # the cost of a gap's squared log ratio to the period: 5% off costs one onset
_SHORTEST, _LONGEST = 0.8, 1.25  # periods between pulses; anything further off could never pay
_SMOOTHING_REACH = 2  # pulses to each side


def find_pulses(strength: Floats, periods: Floats) -> Floats:
    """Seconds, from the onset strength and the period in frames, both at ONSET_RATE."""
    return _smoothed(_best_chain(strength / (strength.std() or 1), periods)) / ONSET_RATE


def _best_chain(strength: Floats, periods: Floats) -> Ints:
    count = len(strength)
    lead = int(periods.max() * _LONGEST) + 1  # scores of 0 before the start, to begin a chain from
    best = np.zeros(lead + count)
    previous = np.zeros(count, int)
    start = 0
    while start < count:
        # Frames closer together than the shortest gap cannot depend on each other.
        period = periods[start]
        gaps = np.arange(int(period * _SHORTEST), int(period * _LONGEST) + 1)
        stop = min(start + int(gaps[0]), count)
        frames = np.arange(start, stop)
        scores = best[frames[:, None] + (lead - gaps)] - _TIGHTNESS * np.log(gaps / period) ** 2
        best[lead + start : lead + stop] = strength[start:stop] + scores.max(axis=1)
        previous[start:stop] = frames - gaps[scores.argmax(axis=1)]
        start = stop
    last_period = max(0, count - int(periods[-1]))
    chain = [last_period + int(best[lead + last_period :].argmax())]
    while previous[chain[-1]] >= 0:
        chain.append(previous[chain[-1]])
    return np.array(chain[::-1])


def _smoothed(frames: Ints) -> Floats:
    """Takes out the jitter of whole frames, but moves no pulse by more than one."""
    reach = _SMOOTHING_REACH
    extended = np.pad(frames.astype(float), reach, "reflect", reflect_type="odd")
    return np.clip(running_mean(extended, reach)[reach:-reach], frames - 1, frames + 1)
