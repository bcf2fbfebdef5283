"""Array type names, and the few array idioms that several modules share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

_RUNS_AT_ONCE = 32


def log(probabilities: ArrayLike) -> Floats:
    """The logarithm, with zero going quietly to minus infinity."""
    with np.errstate(divide="ignore"):
        logs: Floats = np.log(probabilities)
    return logs


def softmax(log_scores: Floats) -> Floats:
    """Probabilities along the last axis."""
    scores: Floats = np.exp(log_scores - log_scores.max(axis=-1, keepdims=True))
    scores /= scores.sum(axis=-1, keepdims=True)
    return scores


def rectified(values: Floats, out: Floats | None = None) -> Floats:
    """With 0 for what is negative. Without an upper limit, NumPy takes three times as long."""
    return values.clip(0, np.inf, out=out)


def unit_rows(rows: Floats) -> Floats:
    """Each row scaled to length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("...i,...i->...", rows, rows))[..., None]  # twice as fast as `norm`
    scaled: Floats = rows / np.where(lengths > 0, lengths, 1)
    return scaled


def distinct(*arrays: ArrayLike) -> NDArray[Any]:
    """The values in order, once each. `np.unique` imports numpy.ma, which adds 6 ms to a run."""
    ordered = np.sort(np.concatenate(arrays, axis=None))
    return ordered[run_starts(ordered)]


def median(values: ArrayLike) -> float:
    """Of at least one value. `np.median` imports numpy.ma too."""
    ordered = np.sort(values, axis=None)
    return float(ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2


def nearest_of(places: Floats, times: ArrayLike) -> Floats:
    """For each time, the closest of some rising places."""
    return places[np.searchsorted((places[:-1] + places[1:]) / 2, times)]


def run_starts(values: NDArray[Any]) -> Ints:
    """Where each run of equal values begins."""
    return np.flatnonzero(np.concatenate([[len(values) > 0], values[1:] != values[:-1]]))


def run_lengths(starts: Ints, count: int) -> Ints:
    """Of the runs that begin at `starts`, among so many values."""
    lengths: Ints = np.concatenate([starts[1:], [count]]) - starts
    return lengths


def run_means(rows: Floats, weights: Floats, starts: Ints) -> Floats:
    """The weighted mean of each run of rows. The first run starts at 0."""
    lengths = run_lengths(starts, len(rows))
    shares = weights / np.repeat(np.add.reduceat(weights, starts), lengths)
    flat, shares = rows.reshape(len(rows), -1), shares.astype(rows.dtype)
    # Small matrix products: several times faster than reduceat, which walks down each column.
    means = np.empty((len(starts), flat.shape[1]), rows.dtype)
    for first in range(0, len(starts), _RUNS_AT_ONCE):
        group = lengths[first : first + _RUNS_AT_ONCE]
        span = slice(starts[first], starts[first] + group.sum())
        membership = np.repeat(np.eye(len(group), dtype=rows.dtype), group, axis=1)
        means[first : first + len(group)] = (membership * shares[span]) @ flat[span]
    return means.reshape(len(starts), *rows.shape[1:])


def accumulated(rows: Floats) -> Floats:
    """Running totals down the rows, in place. They are contiguous and in double precision."""
    # Each addition waits for the last, so two columns as one complex number take half the time.
    paired = rows.view(complex) if rows.ndim > 1 and rows.shape[-1] % 2 == 0 else rows
    np.add.accumulate(paired, out=paired)
    return rows


def window_sums(rows: Floats, first: Ints, stop: Ints) -> Floats:
    """`rows[first[i]:stop[i]].sum(axis=0)` for every i, in time linear in the rows."""
    totals: Floats = np.zeros((len(rows) + 1, *rows.shape[1:]))
    totals[1:] = rows
    totals = accumulated(totals)
    return totals.take(stop, axis=0) - totals.take(first, axis=0)


def running_mean(rows: Floats, reach: int) -> Floats:
    """The mean of each row and up to `reach` rows to either side."""
    index = np.arange(len(rows))
    first, stop = np.maximum(index - reach, 0), np.minimum(index + reach + 1, len(rows))
    counts = (stop - first).reshape(-1, *[1] * (rows.ndim - 1))
    means: Floats = window_sums(rows, first, stop) / counts
    return means


def logistic(log_odds: Floats) -> Floats:
    probabilities: Floats = 0.5 + 0.5 * np.tanh(log_odds / 2)
    return probabilities


def logit(probabilities: Floats, limit: float = 1e-6) -> Floats:
    """Log odds, of probabilities kept `limit` away from 0 and 1."""
    bounded = probabilities.astype(float).clip(limit, 1 - limit)
    log_odds: Floats = np.log(bounded / (1 - bounded))
    return log_odds
