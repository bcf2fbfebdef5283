"""One step of each recursion, for both kinds of transitions, and the checks on their input."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from chordpath_core.arrays import Floats, Ints

# Below this a sum of exponentials may have lost terms to underflow.
UNDERFLOW = 1e-280


@dataclass(frozen=True, eq=False)
class StayOrSwitch:
    """Transitions that treat all other states alike, and so decode in O(frames * states).

    Parameters
    ----------
    cost : float or array_like, shape (frames,)
        Staying is `exp(cost)` times as likely as moving to any one other state. It is not
        negative. An array gives the cost of switching into each frame.

    Examples
    --------
    >>> from chordpath.hmm import viterbi
    >>> scores = np.log([[0.9, 0.1], [0.4, 0.6], [0.9, 0.1]])
    >>> [viterbi([0, 0], StayOrSwitch(cost), scores)[0].tolist() for cost in (0, 1)]
    [[0, 1, 0], [0, 0, 0]]
    """

    cost: ArrayLike


Transitions = ArrayLike | StayOrSwitch


class DenseMoves:
    def __init__(self, log_matrix: Floats) -> None:
        self.log_matrix = log_matrix
        self.matrix = np.exp(log_matrix)
        self.incoming = np.ascontiguousarray(log_matrix.T)
        self.states = np.arange(len(log_matrix))
        self.log_scale: Floats | float = 0.0

    def best(self, frame: int, logs: Floats) -> tuple[Floats, Ints]:
        """The best score on arrival in each state, and the state that it came from."""
        arrivals = self.incoming + logs
        origins = arrivals.argmax(axis=1)
        return arrivals[self.states, origins], origins

    def summed(self, frame: int, logs: Floats) -> Floats:
        """The total on arrival in each state. `logs` may be (sequences, states)."""
        peak = np.maximum(logs.max(axis=-1, keepdims=True), np.finfo(float).min)
        mass = np.exp(logs - peak) @ self.matrix
        totals: Floats = np.log(np.maximum(mass, UNDERFLOW)) + peak
        if mass.min() < UNDERFLOW:
            *sequences, states = lost = np.nonzero(mass < UNDERFLOW)
            totals[lost] = np.logaddexp.reduce(logs[*sequences] + self.incoming[states], axis=-1)
        return totals

    def reversed(self) -> DenseMoves:
        return DenseMoves(self.incoming)


class SwitchMoves:
    """Staying scores 0 here; `log_scale` is what makes each frame's moves sum to 1."""

    def __init__(self, costs: Floats, state_count: int) -> None:
        self.costs: list[float] = costs.tolist()
        with np.errstate(divide="ignore"):
            self.log_stay_surplus: list[float] = np.log(-np.expm1(-costs)).tolist()
        self.states = np.arange(state_count)
        self.log_scale: Floats | float = -np.log1p((state_count - 1) * np.exp(-costs[1:]))

    def best(self, frame: int, logs: Floats) -> tuple[Floats, Ints]:
        leader = logs.argmax()
        switched = logs[leader] - self.costs[frame]
        return np.maximum(logs, switched), np.where(logs < switched, leader, self.states)

    def summed(self, frame: int, logs: Floats) -> Floats:
        switched = np.logaddexp.reduce(logs) - self.costs[frame]
        totals: Floats = np.logaddexp(logs + self.log_stay_surplus[frame], switched)
        return totals

    def reversed(self) -> SwitchMoves:
        return self


Moves = DenseMoves | SwitchMoves


def checked_logs(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Floats:
    logs = np.asarray(values, dtype=float)
    if logs.shape != shape:
        raise ValueError(f"{name} has shape {logs.shape}; expected {shape}")
    if not (logs < np.inf).all():
        raise ValueError(f"{name} holds NaN or plus infinity; expected logarithms")
    return logs


def checked_moves(transitions: Transitions, frame_count: int, state_count: int) -> Moves:
    if not isinstance(transitions, StayOrSwitch):
        return DenseMoves(checked_logs("log_transitions", transitions, (state_count, state_count)))
    costs = np.asarray(transitions.cost, dtype=float)
    if costs.shape not in ((), (frame_count,)):
        raise ValueError(f"cost has shape {costs.shape}; expected a number or ({frame_count},)")
    if not (costs >= 0).all():
        raise ValueError(f"cost holds {costs.min()}; expected 0 or more")
    return SwitchMoves(np.broadcast_to(costs, frame_count), state_count)


def checked_scores(log_scores: ArrayLike) -> Floats:
    shape = np.shape(log_scores)
    if len(shape) != 2 or 0 in shape:
        raise ValueError(f"log_scores has shape {shape}; expected (frames, states), neither 0")
    return checked_logs("log_scores", log_scores, shape)


def checked(
    log_start: ArrayLike, log_transitions: Transitions, log_scores: ArrayLike
) -> tuple[Floats, Moves, Floats]:
    scores = checked_scores(log_scores)
    start = checked_logs("log_start", log_start, scores.shape[1:])
    return start, checked_moves(log_transitions, *scores.shape), scores
