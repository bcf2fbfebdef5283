import numpy as np
import pytest

from chordpath_core.model.transition_tables import read_transitions
from chordpath_core.model.transitions import TransitionMatrix, in_every_key
from chordpath_core.theory.vocabulary import load_vocabulary

TRIADS = load_vocabulary("majmin")
C, D, G, A = 0, 2, 7, 9


def test_uniform():
    row = TransitionMatrix.uniform(TRIADS, 0.52).probabilities[C]
    assert row[[C, G]] == pytest.approx([0.52, 0.02])


def test_pooled_counts_teach_a_move_in_every_key():
    counts = np.zeros((25, 25))
    counts[C, [C, G]] = 1, 3
    pooled = TransitionMatrix.from_weights(TRIADS, in_every_key(TRIADS, counts)).probabilities
    assert pooled[D, [D, A]].tolist() == [0.25, 0.75]
    assert pooled[12, 12] == 1


def test_the_beatles_matrix(data):
    matrix = read_transitions(data / "bach-bwv846" / "beatles-transitions.csv")
    # The published rows sum to a little more than 1, and ours to 1.
    assert matrix.probabilities[C, G] == pytest.approx(0.0702, abs=5e-4)
    assert in_every_key(TRIADS, matrix.probabilities)[C, G] / 12 == pytest.approx(0.0488, abs=5e-4)


def test_a_richer_vocabulary_keeps_the_chance_of_staying():
    richer = TransitionMatrix.uniform(TRIADS, 0.9).over(load_vocabulary("sevenths"))
    assert richer.probabilities.diagonal() == pytest.approx(0.9, abs=0.01)
