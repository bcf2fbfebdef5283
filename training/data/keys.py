"""Model-labelled keys for songs that come with chords alone."""

import numpy as np

from chordpath_core import hmm
from chordpath_core.arrays import run_starts
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import KEYS, Key
from chordpath_core.theory.quality import semitones
from chordpath_core.theory.spans import Spans

# How well a second of each triad fits a key, by semitones above the tonic: major, then minor.
_IN_MAJOR = [
    [3, 0, 0.6, 0.3, 0.6, 1.7, 0, 1.8, 0.3, 0.4, 0.8, 0],
    [0, 0, 1.4, 0, 1.1, 0.6, 0, 0.4, 0, 1.3, 0, 0.4],
]
_IN_MINOR = [
    [0.4, 0.3, 0.2, 1.2, 0, 0.9, 0, 1.6, 1.4, 0, 1.3, 0],
    [3, 0, 0.6, 0, 0, 1.6, 0, 1.3, 0, 0, 0, 0],
]
_FITS = np.array([np.roll(mode, t, axis=1) for mode in (_IN_MAJOR, _IN_MINOR) for t in range(12)])
_MODULATION_COST = 20.0
_CLEAR_LEAD = 0.1  # of the best key over the second, each second


def evident_keys(chords: Spans[Chord]) -> Spans[Key]:
    """Unknown wherever two keys fit about as well."""
    seconds = np.diff(chords.edges)
    scores = np.zeros((len(seconds), 24))
    for row, chord, length in zip(scores, chords.values, seconds, strict=True):
        if chord and chord.root:
            notes = semitones(chord.quality)
            kinds = [0] if 4 in notes else [1] if 3 in notes else [0, 1]
            row[:] = length * _FITS[:, kinds, chord.root.pitch_class].mean(axis=1)
    path, _ = hmm.viterbi(np.zeros(24), hmm.StayOrSwitch(_MODULATION_COST), scores)
    firsts = run_starts(path)
    edges = chords.edges[[*firsts, -1]]
    *_, second, best = np.sort(np.add.reduceat(scores, firsts)).T
    clear = best - second > _CLEAR_LEAD * np.diff(edges)
    keys = [KEYS[state] for state in path[firsts].tolist()]
    return Spans(edges, [key if known else None for key, known in zip(keys, clear, strict=True)])
