"""A whole hidden Markov model, and fitting one by Baum-Welch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chordpath_core.arrays import Bools, Floats, Ints, log, softmax
from chordpath_core.hmm.decoding import viterbi
from chordpath_core.hmm.emissions import (
    Discrete,
    Gaussian,
    checked_distributions,
    draw,
    normalised,
)
from chordpath_core.hmm.inference import log_likelihood, sweep_backward, sweep_forward
from chordpath_core.hmm.transitions import UNDERFLOW, DenseMoves

_BATCH_VALUES = 2_000_000  # frames times states swept at once: 16 MB an array


@dataclass(frozen=True, eq=False, init=False)
class HMM[Emissions: (Discrete, Gaussian)]:
    """A whole hidden Markov model, in probabilities rather than logarithms.

    Parameters
    ----------
    start : array_like, shape (states,)
    transitions : array_like, shape (states, states)
        Each row sums to 1.
    emissions : Discrete or Gaussian

    Examples
    --------
    >>> coin = HMM([1, 0], [[0.5, 0.5], [0, 1]], Discrete([[1, 0], [0.2, 0.8]]))
    >>> coin.decode([0, 0, 1, 0]).tolist()
    [0, 0, 1, 1]
    """

    start: Floats
    transitions: Floats
    emissions: Emissions

    def __init__(self, start: ArrayLike, transitions: ArrayLike, emissions: Emissions) -> None:
        start = checked_distributions("start", start, dimensions=1)
        transitions = checked_distributions("transitions", transitions, dimensions=2)
        if {len(start), *np.shape(transitions)} != {len(emissions)}:
            raise ValueError(
                f"start {np.shape(start)} and transitions {np.shape(transitions)} should both fit "
                f"the {len(emissions)} states of the emissions"
            )
        object.__setattr__(self, "start", start)
        object.__setattr__(self, "transitions", transitions)
        object.__setattr__(self, "emissions", emissions)

    def score(self, observations: ArrayLike) -> float:
        """The log likelihood of one sequence."""
        return log_likelihood(*self._logs(observations))

    def decode(self, observations: ArrayLike) -> Ints:
        """The likeliest states of one sequence."""
        return viterbi(*self._logs(observations))[0]

    def sample(self, length: int, *, seed: int | np.random.Generator) -> tuple[Ints, NDArray[Any]]:
        """Random states, and what they emit."""
        random = np.random.default_rng(seed)
        states = np.empty(length, dtype=int)
        for frame in range(length):
            choices = self.transitions[states[frame - 1]] if frame else self.start
            states[frame] = draw(choices, random)
        return states, self.emissions.sample(states, random)

    def _logs(self, observations: ArrayLike) -> tuple[Floats, Floats, Floats]:
        return log(self.start), log(self.transitions), self.emissions.log_scores(observations)


def baum_welch[Emissions: (Discrete, Gaussian)](
    model: HMM[Emissions],
    sequences: Sequence[ArrayLike],
    *,
    weights: ArrayLike | None = None,
    rounds: int = 10,
    tolerance: float | None = None,
) -> tuple[HMM[Emissions], list[float]]:
    """Fit a model to sequences whose states are unknown.

    Parameters
    ----------
    model : HMM
        Where to start from. A state that is never visited keeps its parameters.
    sequences : list of array_like
    weights : array_like, optional
        A weight of 2 counts a sequence twice.
    rounds : int
    tolerance : float, optional
        Stop after the first round that gains less.

    Returns
    -------
    model : HMM
    history : list of float
        The weighted log likelihood before each round.

    Examples
    --------
    >>> guess = HMM([0.5, 0.5], [[0.6, 0.4], [0.4, 0.6]], Discrete([[0.6, 0.4], [0.3, 0.7]]))
    >>> fitted, history = baum_welch(guess, [[0, 0, 0, 1, 1, 1]], rounds=5)
    >>> history[-1] > history[0]
    True
    """
    amounts = np.ones(len(sequences)) if weights is None else np.asarray(weights, dtype=float)
    if amounts.shape != (len(sequences),) or not ((amounts >= 0) & (amounts < np.inf)).all():
        raise ValueError(f"expected {len(sequences)} finite weights of 0 or more")
    arrays = [np.asarray(sequence) for sequence in sequences]
    used = [index for index, array in enumerate(arrays) if len(array) and amounts[index]]
    if not used:
        raise ValueError("expected at least one sequence with frames and weight")
    used.sort(key=lambda index: -len(arrays[index]))
    observations = np.concatenate([arrays[index] for index in used])
    lengths = np.array([len(arrays[index]) for index in used])
    history: list[float] = []
    for _ in range(rounds):
        model, likelihood = _round(model, observations, lengths, amounts[used])
        history.append(likelihood)
        if tolerance is not None and len(history) > 1 and likelihood - history[-2] < tolerance:
            break
    return model, history


def _round[Emissions: (Discrete, Gaussian)](
    model: HMM[Emissions], observations: NDArray[Any], lengths: Ints, weights: Floats
) -> tuple[HMM[Emissions], float]:
    moves = DenseMoves(log(model.transitions))
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    visits = np.empty((len(observations), len(model.start)))
    move_counts, likelihood = np.zeros_like(model.transitions), 0.0
    for batch in _batches(lengths, len(model.start)):
        frames = slice(offsets[batch.start], offsets[batch.stop])
        # Frames past a sequence's end score 0 in every state, which changes none of its sums.
        real: Bools = np.arange(lengths[batch.start]) < lengths[batch, None]
        scores = np.zeros((*real.T.shape, len(model.start)))
        scores.swapaxes(0, 1)[real] = model.emissions.log_scores(observations[frames])
        before = sweep_forward(log(model.start), moves, scores)
        after = sweep_backward(moves, scores)
        likelihoods = np.logaddexp.reduce(before[-1], axis=-1)
        if np.isneginf(likelihoods).any():
            raise ValueError("a sequence is impossible under the model")
        likelihood += float(weights[batch] @ likelihoods)
        amounts = real.T * weights[batch]
        visits[frames] = (softmax(before + after) * amounts[..., None]).swapaxes(0, 1)[real]
        moved = real.T[1:]
        arriving = (scores + after)[1:][moved]
        move_counts += _move_counts(moves, before[:-1][moved], arriving, amounts[1:][moved])
    fitted = HMM(
        normalised(visits[offsets[:-1]].sum(axis=0), model.start),
        normalised(move_counts, model.transitions),
        model.emissions.fitted(observations, visits),
    )
    return fitted, likelihood


def _batches(lengths: Ints, state_count: int) -> Iterator[slice]:
    """Runs of sequences to sweep together. They are sorted, longest first."""
    first = 0
    while first < len(lengths):
        stop = min(first + max(_BATCH_VALUES // (lengths[first] * state_count), 1), len(lengths))
        yield slice(first, stop)
        first = stop


def _move_counts(moves: DenseMoves, leaving: Floats, arriving: Floats, amounts: Floats) -> Floats:
    """How often each move is expected, given log scores (pairs of frames, states) on both sides."""
    left, right = softmax(leaving), softmax(arriving)
    totals = ((left @ moves.matrix) * right).sum(axis=1)
    sound = totals > UNDERFLOW
    shares = amounts[sound] / totals[sound]
    counts: Floats = moves.matrix * ((left[sound].T * shares) @ right[sound])
    for pair in np.flatnonzero(~sound):
        joint = leaving[pair, :, None] + moves.log_matrix + arriving[pair]
        counts += amounts[pair] * softmax(joint.ravel()).reshape(joint.shape)
    return counts
