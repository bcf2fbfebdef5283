"""A pulse that keeps in step with the onsets, by dynamic programming (after Ellis, 2007).

The pulse need not be the beat. It may be twice as fast, or fall on the offbeats: the caller
decides that, and takes only its timing from here.
"""

import numpy as np

from chordpath_core.arrays import Floats, Ints, running_mean
from chordpath_core.rhythm.tempo import ONSET_RATE

_TIGHTNESS = 500.0  # the cost of a gap's squared log ratio to the period: 5% off costs one onset
_SHORTEST, _LONGEST = 0.8, 1.25  # periods between pulses; anything further off could never pay
# A subdivision counts for so many times its correlation with the pulse, but never for as much.
_SUBDIVISION_GAIN, _MOST_WEIGHT = 4, 0.8
_SMOOTHING_REACH = 2  # pulses to each side


def find_pulses(strength: Floats, periods: Floats, *, subdivided: bool) -> Floats:
    """Seconds, from the onset strength and the period in frames, both at ONSET_RATE.

    With `subdivided` the pulse keeps its phase; without, it seeks the strongest onsets.
    """
    pooled = _with_subdivisions(strength, periods) if subdivided else strength
    return _smoothed(_best_chain(pooled / (pooled.std() or 1), periods)) / ONSET_RATE


def _with_subdivisions(strength: Floats, periods: Floats) -> Floats:
    """Each frame's strength with that on its pulse's halves, and on its quarters or thirds.

    A pulse that went by its own onsets alone would drift over to the offbeats wherever those are
    stressed, and lose half a beat on the way.
    """
    frames, centred = np.arange(len(strength)), strength - strength.mean()

    def at(fraction: float) -> Floats:
        earlier, later = (
            np.interp(frames + f * periods, frames, centred) for f in (-fraction, fraction)
        )
        both: Floats = earlier + later
        return both

    families = [at(1 / 2) / 2, at(1 / 4), at(1 / 3)]
    shares = np.array([np.vecdot(family, centred) for family in families]).clip(0)
    shares /= np.array([1, 2, 2]) * np.vecdot(centred, centred) + 1e-9
    pooled: Floats = strength + np.minimum(_SUBDIVISION_GAIN * shares, _MOST_WEIGHT) @ np.array(
        families
    )
    return pooled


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
