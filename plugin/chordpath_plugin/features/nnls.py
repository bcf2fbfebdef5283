"""NNLS chroma (Mauch and Dixon, ISMIR 2010): from tuned log spectra to notes and pitch classes.

Every function takes a block of frames and treats each frame alone.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache
from typing import Any

import numpy as np

from chordpath_core.arrays import Floats, rectified
from chordpath_core.errors import ChordpathError
from chordpath_plugin.features.spectrum import (
    BINS_PER_SEMITONE,
    LOG_BINS,
    LOWEST_PITCH,
    raised_cosine,
)

NOTES = 84
LOWEST_NOTE = 21  # A0
NOTE_BINS = BINS_PER_SEMITONE * (LOWEST_NOTE - LOWEST_PITCH + np.arange(NOTES))

_HARMONICS = 20
_WHITENING_BINS = 19  # half an octave
_BASS_NOTES = 112 / 3  # the length of the bass window, as measured on the reference plugin
_STEPS = 16  # of the solver; after these the chroma is within a cosine of 0.9999 of the optimum


@dataclass(frozen=True)
class ChromaSettings:
    """Chordino's chroma parameters. The defaults are those that the audio model was trained on."""

    use_nnls: bool = True  # remove overtones by NNLS; otherwise every partial counts as a note
    roll_on: float = 1.0  # percent of each frame's energy to drop from the bottom, 0 to 5
    local_tuning: bool = False  # follow a tuning that changes
    whitening: float = 1.0  # 0 keeps the timbre's loud and soft registers, 1 evens them out
    spectral_shape: float = 0.7  # each harmonic's strength over the one below, 0.5 to 0.9

    def __post_init__(self) -> None:
        for name, value, lowest, highest in (
            ("roll-on", self.roll_on, 0, 5),
            ("whitening", self.whitening, 0, 1),
            ("spectral shape", self.spectral_shape, 0.5, 0.9),
        ):
            if not lowest <= round(value, 6) <= highest:  # hosts send single precision
                raise ChordpathError(f"{name} is {value}; it must be from {lowest} to {highest}")

    @classmethod
    def of(cls, changes: Mapping[str, Any]) -> ChromaSettings:
        """The defaults, with those that a user names changed."""
        known = [field.name for field in fields(cls)]
        for name in changes:
            if name not in known:
                raise ChordpathError(f"{name!r} is not a chroma setting ({', '.join(known)})")
        return cls(**changes)


DEFAULT_SETTINGS = ChromaSettings()


def nnls_chroma(notes: Floats) -> tuple[Floats, Floats]:
    """Bass and treble chroma, each (frames, 12) from C, of (frames, NOTES) strengths."""
    return notes @ _folding(_BASS_NOTES), notes @ _folding(NOTES)


def whitened(tuned: Floats, whitening: float) -> Floats:
    """What stands above the local mean, over the local deviation to the power `whitening`."""
    tiny = np.finfo(np.float32).tiny
    scale = tuned.max(axis=1, keepdims=True) + tiny  # so that squares neither vanish nor overflow
    spectra = tuned / scale
    spectra[:, :2] = spectra[:, -3:] = 0  # the reference plugin leaves these out
    spectra -= spectra @ _smoothing()
    deviation = np.sqrt(np.square(spectra) @ _smoothing()) + np.float32(1e-12)
    peaks: Floats = rectified(spectra) / deviation
    return peaks if whitening == 1 else peaks * (deviation * scale) ** (1 - whitening)


def semitones(peaks: Floats) -> Floats:
    """(frames, NOTES): each note's own bin and half of each neighbour."""
    return peaks[:, NOTE_BINS] + 0.5 * (peaks[:, NOTE_BINS - 1] + peaks[:, NOTE_BINS + 1])


def transcribed(peaks: Floats, spectral_shape: float) -> Floats:
    """(frames, NOTES) strengths, none negative, whose harmonics add up closest to the peaks.

    Accelerated projected gradient descent. A note needs something at its fundamental.
    """
    fit, descent = _descent(spectral_shape)
    # An absent note is drawn so far below zero that every step leaves it at zero.
    target = peaks @ fit - (semitones(peaks) <= 0) * np.float32(1e30)
    notes = ahead = rectified(target)
    for step in range(_STEPS):
        improved = ahead @ descent
        improved += target
        ahead = rectified(improved, out=improved) - notes
        ahead *= step / (step + 3)
        ahead += improved
        notes = improved
    return notes


@cache
def _descent(spectral_shape: float) -> tuple[Floats, Floats]:
    """Matrices such that `notes @ descent + peaks @ fit` is one step down the gradient."""
    harmonics = np.arange(_HARMONICS)
    places = NOTE_BINS[:, None] + 12 * BINS_PER_SEMITONE * np.log2(harmonics + 1)
    profiles = np.zeros((NOTES, LOG_BINS + 1))  # the last column takes what lies too high
    for offset in (-1, 0, 1):
        bins = np.round(places).astype(int) + offset
        heights = raised_cosine((bins - places) / (BINS_PER_SEMITONE / 2))
        where = np.arange(NOTES)[:, None], np.minimum(bins, LOG_BINS)
        np.add.at(profiles, where, heights * spectral_shape**harmonics)
    profiles = profiles[:, :LOG_BINS]
    overlaps = profiles @ profiles.T
    steps = 1 / overlaps.sum(axis=0)  # the longest that cannot overshoot
    fit, descent = profiles.T * steps, np.eye(NOTES) - overlaps * steps
    return fit.astype(np.float32), descent.astype(np.float32)


@cache
def _smoothing() -> Floats:
    """A running mean as a matrix. Near the ends it repeats the last one that fits."""
    reach = _WHITENING_BINS // 2
    window = np.hamming(_WHITENING_BINS)
    bins = np.arange(LOG_BINS)
    centres = np.clip(bins, reach, LOG_BINS - 1 - reach)
    matrix = np.zeros((LOG_BINS, LOG_BINS), np.float32)
    matrix[centres + np.arange(-reach, reach + 1)[:, None], bins] = window[:, None] / window.sum()
    return matrix


@cache
def _folding(window_notes: float) -> Floats:
    """(NOTES, 12): notes into pitch classes, under a Hann window over the lowest of them."""
    notes = np.arange(NOTES)
    matrix = np.zeros((NOTES, 12), np.float32)
    matrix[notes, (LOWEST_NOTE + notes) % 12] = raised_cosine(2 * (notes + 0.5) / window_notes - 1)
    return matrix
