"""What chroma folds away: how high, how loud and how steady the notes of each pitch class are."""

from functools import cache

import numpy as np

from chordpath_core.arrays import Floats, rectified, running_mean
from chordpath_plugin.features.nnls import LOWEST_NOTE, NOTE_BINS, NOTES

# The middles of overlapping registers, as MIDI notes, so that no interval has a special place.
_NOTE_REGISTERS = (33, 45, 57, 69, 81)
_STEADINESS_REGISTERS = (60, 84)
_AMPLITUDE_REGISTERS = (39, 54, 69, 84)
# An octave apart, these keep the whole pitch spectrum: on each semitone, and between semitones.
_SPECTRUM_REGISTERS = (33, 45, 57, 69, 81, 93)
_REGISTERS = {
    "note": _NOTE_REGISTERS,
    "steadiness": _STEADINESS_REGISTERS,
    "amplitude": _AMPLITUDE_REGISTERS,
    "in tune": _SPECTRUM_REGISTERS,
    "off tune": _SPECTRUM_REGISTERS,
}
CHANNEL_NAMES = tuple(f"{kind} {pitch}" for kind, own in _REGISTERS.items() for pitch in own)
CHANNELS = len(CHANNEL_NAMES)
_FIRST_AMPLITUDE = len(_NOTE_REGISTERS) + len(_STEADINESS_REGISTERS)

LEVEL_REACH = 10  # frames to each side, about 1 s: an attack stands out, a loud passage does not
_USUAL_AMPLITUDE = 0.4  # about that of the other channels


def by_register(tuned: Floats, peaks: Floats, notes: Floats) -> Floats:
    """(frames, 12, CHANNELS), from log spectra, their whitened peaks and the notes found there."""
    # A voice or a drum spreads to both sides of a semitone, and an accompanying note does not.
    steadiness = peaks[:, NOTE_BINS] - (peaks[:, NOTE_BINS - 1] + peaks[:, NOTE_BINS + 1]) / 2
    folded = [
        notes @ _folding(_NOTE_REGISTERS),
        rectified(steadiness) @ _folding(_STEADINESS_REGISTERS),
        tuned[:, NOTE_BINS] @ _folding(_AMPLITUDE_REGISTERS),
        tuned[:, NOTE_BINS] @ _folding(_SPECTRUM_REGISTERS),
        (tuned[:, NOTE_BINS - 1] + tuned[:, NOTE_BINS + 1]) / 2 @ _folding(_SPECTRUM_REGISTERS),
    ]
    return np.hstack(folded).reshape(-1, CHANNELS, 12).swapaxes(1, 2)


def levelled(registers: Floats, *, in_place: bool = False) -> Floats:
    """With the amplitudes measured against those around them, which takes the gain out."""
    result = registers if in_place else registers.copy()
    amplitudes = result[..., _FIRST_AMPLITUDE:]
    means = amplitudes[..., : len(_AMPLITUDE_REGISTERS)].mean(axis=(1, 2))
    levels = running_mean(means, LEVEL_REACH) / _USUAL_AMPLITUDE
    amplitudes /= np.where(levels > 0, levels, 1).astype(np.float32)[:, None, None]
    return result


@cache
def _folding(middles: tuple[int, ...]) -> Floats:
    """(NOTES, registers * 12): each note shared between the two registers nearest to it."""
    pitches = LOWEST_NOTE + np.arange(NOTES)
    shares = np.array([np.interp(pitches, middles, own) for own in np.eye(len(middles))])
    matrix = shares.T[:, :, None] * np.eye(12)[pitches % 12, None]
    return np.asarray(matrix.reshape(NOTES, -1), np.float32)
