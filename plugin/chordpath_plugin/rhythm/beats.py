"""Beat times, by dynamic programming over onset strength (after Ellis, 2007)."""

import numpy as np

from chordpath_core.arrays import Floats, Ints, running_mean
from chordpath_plugin.features.onsets import ONSET_RATE
from chordpath_plugin.rhythm.tempo import beat_periods

_TIGHTNESS = 500.0  # the cost of a beat's squared log ratio to the period: 5% off costs one onset
_SHORTEST, _LONGEST = 0.8, 1.25  # periods between beats; anything further off could never pay
_SAME_HARMONY = 0.1  # what an onset counts for with no change of harmony; a usual one adds 1
_AUDIBLE = 0.5  # the envelope's height at an onset that can open or close the music
_SMOOTHING_REACH = 2  # beats to each side
_FEWEST_BEATS = 6


def find_beats(envelope: Floats, harmonic_change: Floats) -> Floats | None:
    """Beat times in seconds, or None without a steady beat. Both inputs are at ONSET_RATE.

    Onsets fall between beats as often as on them, but the harmony mostly moves on a beat.
    """
    periods = beat_periods(envelope)
    audible = np.flatnonzero(envelope > _AUDIBLE)
    if periods is None or not len(audible):
        return None
    strength = envelope * (harmonic_change / (harmonic_change.mean() or 1) + _SAME_HARMONY) ** 0.7
    span = slice(audible[0], audible[-1] + 1)
    frames = span.start + _best_chain(strength[span] / (strength[span].std() or 1), periods[span])
    return _smoothed(frames) / ONSET_RATE if len(frames) >= _FEWEST_BEATS else None


def _best_chain(strength: Floats, periods: Floats) -> Ints:
    count = len(strength)
    lead = int(periods.max() * _LONGEST) + 1  # scores of 0 before the start, to begin a chain from
    best = np.zeros(lead + count)
    previous = np.zeros(count, int)
    start = 0
    while start < count:
        # Frames closer together than the shortest beat cannot depend on each other.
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
    """Takes out the jitter of whole frames, but moves no beat by more than one."""
    reach = _SMOOTHING_REACH
    extended = np.pad(frames.astype(float), reach, "reflect", reflect_type="odd")
    return np.clip(running_mean(extended, reach)[reach:-reach], frames - 1, frames + 1)
