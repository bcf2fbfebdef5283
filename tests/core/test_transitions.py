import numpy as np
import pytest

from chordpath_core.transitions import TransitionMatrix, read_transitions
from chordpath_core.vocabulary import load_vocabulary

TRIADS = load_vocabulary("majmin")
C, D, G, A = 0, 2, 7, 9


def test_uniform():
    row = TransitionMatrix.uniform(TRIADS, 0.52).probabilities[C]
    assert row[[C, G]] == pytest.approx([0.52, 0.02])


def test_counting_skips_unlabelled_frames():
    paths = [np.array([C, C, G, -1, D]), np.array([C, G])]
    counted = TransitionMatrix.counted(TRIADS, paths, smoothing=0).probabilities
    assert counted[C, [C, G]] == pytest.approx([1 / 3, 2 / 3])
    assert counted[G] == pytest.approx(1 / 25)


def test_an_invariant_matrix_learns_a_move_in_every_key():
    counted = TransitionMatrix.counted(TRIADS, [np.array([C, G] * 50)])
    invariant = counted.transposition_invariant().probabilities
    assert invariant[D, A] == pytest.approx(invariant[C, G])
    assert invariant[D, A] > 2 * invariant[D, C]


def test_the_beatles_matrix(data):
    matrix = read_transitions(data / "bach-bwv846" / "beatles-transitions.csv")
    # The published rows sum to a little more than 1, and ours to 1.
    assert matrix.probabilities[C, G] == pytest.approx(0.0702, abs=5e-4)
    assert matrix.transposition_invariant().probabilities[C, G] == pytest.approx(0.0488, abs=5e-4)


def test_a_richer_vocabulary_keeps_the_chance_of_staying():
    richer = TransitionMatrix.uniform(TRIADS, 0.9).over(load_vocabulary("sevenths"))
    assert richer.probabilities.diagonal() == pytest.approx(0.9, abs=0.01)
