from itertools import product

import numpy as np
import pytest

from chordpath_core import hmm
from chordpath_core.hmm.lattice import lattice_posteriors, layered_viterbi


@pytest.mark.parametrize("block", [1, 2, 1024])
@pytest.mark.parametrize("seed", range(4))
def test_the_layered_path_is_the_best_of_all(monkeypatch, seed, block):
    monkeypatch.setattr("chordpath_core.hmm.lattice._BLOCK_STEPS", block)
    random, cost = np.random.default_rng(seed), 0.7
    first, moves = random.normal(size=(2, 3)), random.normal(size=(5, 2, 2, 3)).astype(np.float32)

    def total(path):
        steps = zip(moves[1:], path, path[1:], strict=False)
        return first[path[0]] + sum(m[a, b, y] - cost * (x != y) for m, (a, x), (b, y) in steps)

    best = max(map(total, product(product(range(2), range(3)), repeat=5)))
    found = layered_viterbi(first, lambda steps: moves[steps], 5, cost)
    assert total(list(zip(*found, strict=True))) == pytest.approx(best, abs=1e-5)


def test_posteriors_agree_with_the_plain_hmm():
    random = np.random.default_rng(0)
    matrix, scores = random.normal(size=(3, 3)), random.normal(size=(6, 3))
    found = lattice_posteriors(scores[0], matrix + scores[1:, None])
    assert found == pytest.approx(hmm.posteriors(np.zeros(3), matrix, scores))
