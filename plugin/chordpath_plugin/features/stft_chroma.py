"""The textbook's chroma: compressed STFT power, added up by nearest semitone."""

from functools import cache

import numpy as np

from chordpath_core.arrays import Floats
from chordpath_plugin.features.spectrum import CONCERT_A_HZ

_STEPS_PER_SEMITONE = 5  # the tuning is not known yet, so pitch is kept to 20 cents
PROFILE_STEPS = 12 * _STEPS_PER_SEMITONE
_LOWEST_PITCH, _HIGHEST_PITCH = 21, 108  # the piano's


def octave_profile(spectra: Floats, bin_hz: float, knees: Floats | float) -> Floats:
    """(frames, 60): `log(1 + (magnitude / knee) ** 2)` added up by fifths of a semitone from C."""
    folding = _folding(spectra.shape[1], bin_hz)
    power = np.square(spectra[:, : len(folding)] / np.asarray(knees, np.float32).reshape(-1, 1))
    power += 1  # log1p would be six times slower
    return np.log(power, out=power) @ folding


def stft_chroma(profiles: Floats, semitones_sharp: Floats | float) -> Floats:
    """(frames, 12) from C, given one tuning or one for each frame."""
    shifts = np.round(np.reshape(semitones_sharp, (-1, 1)) * _STEPS_PER_SEMITONE).astype(int)
    steps = (np.arange(PROFILE_STEPS) + shifts - _STEPS_PER_SEMITONE // 2) % PROFILE_STEPS
    centred = np.take_along_axis(profiles, steps, axis=1)
    return centred.reshape(-1, 12, _STEPS_PER_SEMITONE).sum(axis=2)


@cache
def _folding(bin_count: int, bin_hz: float) -> Floats:
    bins = np.arange(1, bin_count)
    pitches = 69 + 12 * np.log2(bins * bin_hz / CONCERT_A_HZ)
    used = (pitches > _LOWEST_PITCH - 0.5) & (pitches < _HIGHEST_PITCH + 0.5)
    matrix = np.zeros((bins[used][-1] + 1, PROFILE_STEPS), np.float32)
    matrix[
        bins[used], np.round(pitches[used] * _STEPS_PER_SEMITONE).astype(int) % PROFILE_STEPS
    ] = 1
    return matrix
