"""Sums over all paths: the forward and backward recursions, and what follows from them."""

import numpy as np
from numpy.typing import ArrayLike

from chordpath_core.arrays import Floats, softmax
from chordpath_core.hmm.transitions import (
    Moves,
    Transitions,
    checked,
    checked_moves,
    checked_scores,
)


def forward(log_start: ArrayLike, log_transitions: Transitions, log_scores: ArrayLike) -> Floats:
    """log P(frames up to t, state at t), shape (frames, states)."""
    return sweep_forward(*checked(log_start, log_transitions, log_scores))


def backward(log_transitions: Transitions, log_scores: ArrayLike) -> Floats:
    """log P(frames after t | state at t), shape (frames, states)."""
    scores = checked_scores(log_scores)
    return sweep_backward(checked_moves(log_transitions, *scores.shape), scores)


def log_likelihood(
    log_start: ArrayLike, log_transitions: Transitions, log_scores: ArrayLike
) -> float:
    """log P(all frames)."""
    return float(np.logaddexp.reduce(forward(log_start, log_transitions, log_scores)[-1]))


def posteriors(log_start: ArrayLike, log_transitions: Transitions, log_scores: ArrayLike) -> Floats:
    """P(state at t | all frames), shape (frames, states).

    >>> sticky = np.log([[0.9, 0.1], [0.1, 0.9]])
    >>> posteriors(np.log([0.5, 0.5]), sticky, np.log([[0.5, 0.5], [1, 1e-9]])).round(2)
    array([[0.9, 0.1],
           [1. , 0. ]])
    """
    start, moves, scores = checked(log_start, log_transitions, log_scores)
    joint = sweep_forward(start, moves, scores)
    if joint[-1].max() == -np.inf:
        raise ValueError("every path is impossible under these scores and transitions")
    joint += sweep_backward(moves, scores)
    return softmax(joint)


def sweep_forward(start: Floats, moves: Moves, scores: Floats) -> Floats:
    """With dense moves, `scores` may be (frames, sequences, states); so too in `sweep_backward`."""
    totals = scores.copy()
    totals[0] += start
    previous = totals[0]
    for frame, row in enumerate(totals[1:], 1):
        row += moves.summed(frame, previous)
        previous = row
    if np.ndim(moves.log_scale):
        totals[1:] += np.cumsum(moves.log_scale)[:, None]
    return totals


def sweep_backward(moves: Moves, scores: Floats) -> Floats:
    totals = np.zeros_like(scores)
    back, following = moves.reversed(), totals[-1]
    for frame in range(len(scores) - 1, 0, -1):
        totals[frame - 1] = following = back.summed(frame, following + scores[frame])
    if np.ndim(moves.log_scale):
        totals[:-1] += np.cumsum(np.flip(moves.log_scale))[::-1, None]
    return totals
