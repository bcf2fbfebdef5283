"""Model-labelled scales, for songs whose tonic and chords are known."""

from collections.abc import Sequence

import numpy as np

from chordpath_core.arrays import Floats
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key

_CLEAR = 2.0  # how many times longer a mode's own degree must sound than the usual one


def likeliest_scale(tonic: int, chords: Sequence[Chord | None], lengths: Floats) -> Key:
    """Major or minor, unless the chords clearly prefer a mode's degree or a blues's sevenths."""
    held = np.zeros((12, 12))  # by root and note, both in semitones above the tonic
    for chord, length in zip(chords, lengths.tolist(), strict=True):
        if chord and chord.root:
            notes = [(note - tonic) % 12 for note in chord.pitch_classes]
            held[(chord.root.pitch_class - tonic) % 12, notes] += length
    degrees = held.sum(axis=0)
    # The tonic chord's third decides; where it has none, the other chords' thirds and sixths do.
    if held[0, 3] + 0.05 * degrees[[3, 8]].sum() > 1.1 * held[0, 4] + 0.05 * degrees[[4, 9]].sum():
        if degrees[1] > _CLEAR * degrees[2]:
            return Key.in_scale(tonic, "phrygian")
        return Key.in_scale(tonic, "dorian" if degrees[9] > _CLEAR * degrees[8] else "minor")
    if held[0, 10] > held[0, 0] / 2 and held[5, 3] > held[5, 5] / 2:
        return Key.in_scale(tonic, "blues")
    if degrees[10] > _CLEAR * degrees[11]:
        return Key.in_scale(tonic, "mixolydian")
    return Key.in_scale(tonic, "lydian" if degrees[6] > _CLEAR * degrees[5] else "major")
