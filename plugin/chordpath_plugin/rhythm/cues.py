"""What shows beats and barlines in a recording: onsets, the bass, and changes of harmony."""

from dataclasses import dataclass

import numpy as np

from chordpath_core.arrays import Floats, running_mean, unit_rows
from chordpath_core.rhythm.tempo import ONSET_RATE
from chordpath_plugin.features import onsets
from chordpath_plugin.features.audio_features import AudioFeatures

CHANGE = onsets.CHANNELS  # the channel after the onsets; five from the chroma come last
CHANNELS = CHANGE + 6

_NEAR, _FAR = 2, 5  # chroma frames to each side that are compared: a quick note, and most of a beat
_CONTRAST_REACH = 45  # chroma frames to each side, about 4 s
_FAINTEST = 0.03  # a difference of chroma below this is ripple
_SAME_HARMONY = 0.1  # what an onset counts for with no change of harmony; a usual one adds 1


@dataclass(frozen=True, eq=False)
class Cues:
    """All at ONSET_RATE, from time 0."""

    channels: Floats  # (CHANNELS, frames), each about 1 at a usual event: the network's input
    envelope: Floats  # (frames,) onset strength
    pulse_strength: Floats  # (frames,) the same, stressed where the harmony moves
    sharp: bool  # whether those two come from onsets, and so show the parts of a beat


def rhythm_cues(features: AudioFeatures, change: Floats) -> Cues:
    """`change` is each chroma frame's probability that a chord starts with it."""
    count = int(features.duration * ONSET_RATE) + 1
    accents = np.zeros((count, onsets.CHANNELS), np.float32)
    if features.onsets is not None:
        accents[: len(features.onsets)] = onsets.accents(features.onsets[:count])
    bass, treble = features.bass, features.treble
    novelties = [_novelty(chroma, reach) for reach in (_NEAR, _FAR) for chroma in (bass, treble)]
    lowest = bass.max(axis=1)
    harmony = [
        2 * np.sqrt(np.convolve(change, [0.5, 1, 0.5])[1:-1]),
        *map(_contrasted, novelties),
        _contrasted(np.convolve(lowest, [0.5, 0.5])[1:]),
    ]
    times, starts = np.arange(count) / ONSET_RATE, features.edges[:-1]
    channels = np.empty((CHANNELS, count), np.float32)
    channels[:CHANGE] = accents.T
    for row, values in zip(channels[CHANGE:], harmony, strict=True):
        row[:] = np.interp(times, starts, values)

    if features.onsets is None:  # in a table of chroma, the changes are all that is struck
        envelope = channels[CHANGE : CHANGE + 3].mean(axis=0).astype(float) ** 2
    else:
        envelope = onsets.envelope(accents)
    # Onsets fall between beats as often as on them, but the harmony mostly moves on a beat.
    moving = np.interp(times, starts, novelties[2] + novelties[3])
    strength = envelope * (moving / (moving.mean() or 1) + _SAME_HARMONY) ** 0.7
    return Cues(channels, envelope, strength, sharp=features.onsets is not None)


def _novelty(chroma: Floats, reach: int) -> Floats:
    """How unlike the `reach` frames from each frame on are those before it, from 0 to 1."""
    padded = np.pad(chroma, ((reach, reach), (0, 0)))
    sums = unit_rows(sum(padded[n : len(padded) - reach + n] for n in range(reach)))  # type: ignore[arg-type]
    alike = np.vecdot(sums[:-reach], sums[reach:])
    return np.where(alike > 0, np.maximum(1 - alike, 0), 0)


def _contrasted(values: Floats) -> Floats:
    scaled: Floats = values / np.sqrt(running_mean(values**2, _CONTRAST_REACH) + _FAINTEST**2)
    return scaled
