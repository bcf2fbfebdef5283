"""The likeliest path: over a whole sequence, or as the frames arrive."""

from collections import deque
from collections.abc import Reversible

import numpy as np
from numpy.typing import ArrayLike

from chordpath_core.arrays import Floats, Ints
from chordpath_core.hmm.transitions import (
    Transitions,
    checked,
    checked_logs,
    checked_moves,
    checked_scores,
)


def viterbi(
    log_start: ArrayLike, log_transitions: Transitions, log_scores: ArrayLike
) -> tuple[Ints, float]:
    """The likeliest sequence of states.

    Parameters
    ----------
    log_start : array_like, shape (states,)
        Natural logarithms, with minus infinity for what is impossible.
    log_transitions : array_like, shape (states, states), or StayOrSwitch
        `[i, j]` is the move from state i to state j.
    log_scores : array_like, shape (frames, states)
        How well each state explains each frame.

    Returns
    -------
    path : ndarray of int, shape (frames,)
    log_probability : float

    Examples
    --------
    >>> from chordpath.hmm import StayOrSwitch
    >>> scores = np.log([[0.9, 0.1], [0.4, 0.6], [0.9, 0.1], [0.01, 0.99]])
    >>> viterbi(np.log([0.5, 0.5]), StayOrSwitch(1.0), scores)[0].tolist()
    [0, 0, 0, 1]
    """
    start, moves, scores = checked(log_start, log_transitions, log_scores)
    origins = np.empty((len(scores) - 1, len(start)), np.min_scalar_type(len(start)))
    best = start + scores[0]
    for frame in range(1, len(scores)):
        best, origins[frame - 1] = moves.best(frame, best)
        best += scores[frame]
    return np.array(_backtrack(best, origins)), float(best.max() + np.sum(moves.log_scale))


class FixedLagViterbi:
    """Viterbi in constant memory: each frame's state is settled `lag` frames later.

    Parameters
    ----------
    log_start, log_transitions
        As for `viterbi`.
    lag : int
        Frames to wait. A longer wait comes closer to `viterbi`.

    Examples
    --------
    >>> decoder = FixedLagViterbi(np.log([0.5, 0.5]), np.log([[0.8, 0.2], [0.2, 0.8]]), lag=1)
    >>> [decoder.push(row) for row in np.log([[0.4, 0.6], [0.9, 0.1], [0.9, 0.1]])]
    [None, 0, 0]
    >>> decoder.unsettled()
    [0]
    """

    def __init__(self, log_start: ArrayLike, log_transitions: Transitions, *, lag: int) -> None:
        if lag < 0:
            raise ValueError(f"lag is {lag}; expected 0 or more frames")
        self._best = checked_logs("log_start", log_start, (np.size(log_start),))
        self._moves = checked_moves(log_transitions, 1, len(self._best))
        self._origins: deque[Ints] = deque(maxlen=lag)
        self._lag = lag
        self._frames = 0

    def push(self, log_scores: ArrayLike, log_transitions: Transitions | None = None) -> int | None:
        """Take one frame's scores, and return the state of the frame `lag` before it, if any.

        `log_transitions` replaces the usual ones for the move into this frame.
        """
        scores = checked_logs("log_scores", log_scores, self._best.shape)
        best = self._best
        if self._frames:
            moves = self._moves
            if log_transitions is not None:
                moves = checked_moves(log_transitions, 1, len(best))
            best, origins = moves.best(0, best)
            self._origins.append(origins)
        best = best + scores
        path = _backtrack(best, self._origins)
        self._best = best - best.max()  # keeps its precision however long the stream runs
        self._frames += 1
        return path[0] if self._frames > self._lag else None

    def peek(self, log_scores: ArrayLike, log_transitions: Transitions) -> list[int]:
        """The best states of the next frames, whose scores may yet change and so are not kept."""
        scores = checked_scores(log_scores)
        moves = checked_moves(log_transitions, *scores.shape)
        start = moves.best(0, self._best)[0] if self._frames else self._best
        path: list[int] = viterbi(start, log_transitions, scores)[0].tolist()
        return path

    def unsettled(self) -> list[int]:
        """The best states so far for the frames that `push` has not yet returned."""
        path = _backtrack(self._best, self._origins)
        return path[len(path) - min(self._frames, self._lag) :]


def _backtrack(best: Floats, origins: Reversible[Ints] | Ints) -> list[int]:
    path = [int(best.argmax())]
    if best[path[0]] == -np.inf:
        raise ValueError("every path is impossible under these scores and transitions")
    for row in reversed(origins):
        path.append(row.item(path[-1]))
    return path[::-1]
