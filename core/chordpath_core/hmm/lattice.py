"""Recursions over a lattice: a few candidates at each step, and moves that differ by step."""

from collections.abc import Callable

import numpy as np

from chordpath_core.arrays import Floats, Ints, softmax

_BLOCK_STEPS = 1024  # whose moves are held at once


def layered_viterbi(
    first: Floats, moves: Callable[[slice], Floats], steps: int, layer_cost: float
) -> tuple[Ints, Ints]:
    """The likeliest candidate and layer at each step, such as a chord and a key.

    `first` is the first step's log scores, shape (candidates, layers). `moves(block)` scores the
    moves into those steps, emissions included, shape (steps, from, to, layers). A move may first
    go to any other layer, for `layer_cost`.

    >>> moves = np.log([[[[0.9], [0.1]], [[0.2], [0.8]]]] * 3)
    >>> layered_viterbi(np.log([[0.1], [0.9]]), lambda block: moves[block], 3, 1.0)[0].tolist()
    [1, 1, 1]
    """
    blocks = [slice(at, min(at + _BLOCK_STEPS, steps)) for at in range(1, steps, _BLOCK_STEPS)]
    best = np.empty((steps, *first.shape), np.float32)
    best[0], highest, cost = first, np.maximum.reduce, np.float32(layer_cost)
    for block in blocks:
        previous, scores = best[block.start - 1], moves(block)
        previous -= previous.max()  # keeps single precision enough, however long the piece
        for move, row in zip(scores, best[block], strict=True):
            leaving = np.maximum(previous, highest(previous, 1, keepdims=True) - cost)
            previous = highest(move + leaving[:, None], 0, out=row)

    candidate, layer = divmod(int(best[-1].argmax()), first.shape[1])
    path = [(candidate, layer)]
    for block in reversed(blocks):
        scores = scores if block is blocks[-1] else moves(block)
        before = best[block.start - 1 : block.stop - 1]
        leaving = np.maximum(before, before.max(axis=2, keepdims=True) - cost)
        for step in range(len(scores) - 1, -1, -1):
            candidate = int((leaving[step, :, layer] + scores[step, :, candidate, layer]).argmax())
            if before.item(step, candidate, layer) < leaving.item(step, candidate, layer):
                layer = int(before[step, candidate].argmax())
            path.append((candidate, layer))
    candidates, layers = np.array(path[::-1]).T
    return candidates, layers


def lattice_posteriors(first: Floats, moves: Floats) -> Floats:
    """(steps, candidates), from the first step's log scores and (steps - 1, from, to) moves."""
    ahead, behind = np.zeros((2, len(moves) + 1, len(first)))
    ahead[0] = first
    for step, move in enumerate(moves):
        ahead[step + 1] = np.logaddexp.reduce(ahead[step][:, None] + move, axis=0)
    for step in range(len(moves) - 1, -1, -1):
        behind[step] = np.logaddexp.reduce(moves[step] + behind[step + 1], axis=1)
    return softmax(ahead + behind)
