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
    """The forward recursion: log P(frames up to t, state at t).

    Parameters
    ----------
    log_start, log_transitions, log_scores
        As for `viterbi`.

    Returns
    -------
    ndarray, shape (frames, states)

    Examples
    --------
    >>> sticky, scores = np.log([[0.9, 0.1], [0.1, 0.9]]), np.log([[0.8, 0.2], [0.5, 0.5]])
    >>> np.exp(forward(np.log([0.5, 0.5]), sticky, scores)).round(3).tolist()
    [[0.4, 0.1], [0.185, 0.065]]
    """
    return sweep_forward(*checked(log_start, log_transitions, log_scores))


def backward(log_transitions: Transitions, log_scores: ArrayLike) -> Floats:
    """The backward recursion: log P(frames after t, given the state at t).

    Parameters
    ----------
    log_transitions, log_scores
        As for `viterbi`.

    Returns
    -------
    ndarray, shape (frames, states)

    Examples
    --------
    >>> sticky, scores = np.log([[0.9, 0.1], [0.1, 0.9]]), np.log([[0.8, 0.2], [0.5, 0.5]])
    >>> np.exp(backward(sticky, scores)).round(3).tolist()
    [[0.5, 0.5], [1.0, 1.0]]
    """
    scores = checked_scores(log_scores)
    return sweep_backward(checked_moves(log_transitions, *scores.shape), scores)


def log_likelihood(
    log_start: ArrayLike, log_transitions: Transitions, log_scores: ArrayLike
) -> float:
    """The log probability of all frames, summed over every path.

    Parameters
    ----------
    log_start, log_transitions, log_scores
        As for `viterbi`.

    Returns
    -------
    float

    Examples
    --------
    >>> sticky, scores = np.log([[0.9, 0.1], [0.1, 0.9]]), np.log([[0.8, 0.2], [0.5, 0.5]])
    >>> round(float(np.exp(log_likelihood(np.log([0.5, 0.5]), sticky, scores))), 3)
    0.25
    """
    return float(np.logaddexp.reduce(forward(log_start, log_transitions, log_scores)[-1]))


def posteriors(log_start: ArrayLike, log_transitions: Transitions, log_scores: ArrayLike) -> Floats:
    """Each state's probability at each frame, given all frames.

    Parameters
    ----------
    log_start, log_transitions, log_scores
        As for `viterbi`.

    Returns
    -------
    ndarray, shape (frames, states)

    Examples
    --------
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
