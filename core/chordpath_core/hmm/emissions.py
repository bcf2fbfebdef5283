"""What states emit: symbols, or vectors from a normal distribution."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chordpath_core.arrays import Floats, Ints, log

_ROW_SUM_TOLERANCE = 1e-4  # admits probabilities that were stored in single precision


@dataclass(frozen=True, eq=False, init=False)
class Discrete:
    """Emissions of symbols. A sequence is an array of symbol numbers.

    Parameters
    ----------
    probabilities : array_like, shape (states, symbols)
        Each row sums to 1.

    Examples
    --------
    >>> np.exp(Discrete([[0.5, 0.5], [0.1, 0.9]]).log_scores([1])).round(2).tolist()
    [[0.5, 0.9]]
    """

    probabilities: Floats

    def __init__(self, probabilities: ArrayLike) -> None:
        rows = checked_distributions("probabilities", probabilities, dimensions=2)
        object.__setattr__(self, "probabilities", rows)

    def __len__(self) -> int:
        return len(self.probabilities)

    def log_scores(self, observations: ArrayLike) -> Floats:
        """Shape (frames, states)."""
        symbols, count = np.asarray(observations), self.probabilities.shape[1]
        whole = symbols.ndim == 1 and symbols.dtype.kind in "iu"
        if not whole or ((symbols < 0) | (symbols >= count)).any():
            raise ValueError(f"expected a row of whole numbers from 0 to {count - 1}")
        scores: Floats = log(self.probabilities.T)[symbols]
        return scores

    def fitted(self, observations: Ints, weights: Floats) -> Discrete:
        """Re-estimated from `weights[frame, state]`. A state with no weight keeps its row."""
        counts = np.zeros(self.probabilities.shape[::-1])
        np.add.at(counts, observations, weights)
        return Discrete(normalised(counts.T, self.probabilities))

    def sample(self, states: Ints, random: np.random.Generator) -> Ints:
        return draw(self.probabilities[states], random)


@dataclass(frozen=True, eq=False, init=False)
class Gaussian:
    """Emissions from a normal distribution for each state. A sequence is (frames, dimensions).

    Parameters
    ----------
    means : array_like, shape (states, dimensions)
    covariances : array_like, shape (states, dimensions, dimensions)
    ridge : float
        Added to each variance when fitting, so that no state collapses onto a point.

    Examples
    --------
    >>> Gaussian([[0], [2]], [[[1]], [[1]]]).log_scores([[0]]).round(2).tolist()
    [[-0.92, -2.92]]
    """

    means: Floats
    covariances: Floats
    ridge: float

    def __init__(self, means: ArrayLike, covariances: ArrayLike, *, ridge: float = 1e-6) -> None:
        means, covariances = np.asarray(means, float), np.asarray(covariances, float)
        if means.ndim != 2 or covariances.shape != (*means.shape, means.shape[1]):
            raise ValueError(
                f"means {means.shape} and covariances {covariances.shape} should be "
                "(states, dimensions) and (states, dimensions, dimensions)"
            )
        finite = np.isfinite(means).all() and np.isfinite(covariances).all()
        if not finite or np.linalg.eigvalsh(covariances).min() <= 0:
            raise ValueError("expected finite means and positive definite covariances")
        for name, value in {"means": means, "covariances": covariances, "ridge": ridge}.items():
            object.__setattr__(self, name, value)

    def __len__(self) -> int:
        return len(self.means)

    def log_scores(self, observations: ArrayLike) -> Floats:
        """Log densities, shape (frames, states)."""
        vectors, dimensions = np.asarray(observations, float), self.means.shape[1]
        if vectors.shape[1:] != (dimensions,) or not np.isfinite(vectors).all():
            raise ValueError(f"expected finite values of shape (frames, {dimensions})")
        whiteners = np.linalg.inv(np.linalg.cholesky(self.covariances))
        distances = np.empty((len(vectors), len(self)))
        for state, (mean, whitener) in enumerate(zip(self.means, whiteners, strict=True)):
            whitened = (vectors - mean) @ whitener.T
            distances[:, state] = np.einsum("fd,fd->f", whitened, whitened)
        volumes = np.linalg.slogdet(2 * np.pi * self.covariances).logabsdet
        densities: Floats = -0.5 * (distances + volumes)
        return densities

    def fitted(self, observations: Floats, weights: Floats) -> Gaussian:
        """Re-estimated from `weights[frame, state]`. A state with no weight stays as it is."""
        means, covariances = self.means.copy(), self.covariances.copy()
        for state in np.flatnonzero(weights.sum(axis=0) > 0):
            shares = weights[:, state] / weights[:, state].sum()
            means[state] = shares @ observations
            centred = observations - means[state]
            covariances[state] = (centred.T * shares) @ centred + self.ridge * np.eye(
                len(centred.T)
            )
        return Gaussian(means, covariances, ridge=self.ridge)

    def sample(self, states: Ints, random: np.random.Generator) -> Floats:
        noise = random.standard_normal((len(states), self.means.shape[1], 1))
        spread: Floats = np.linalg.cholesky(self.covariances)[states] @ noise
        return self.means[states] + spread[..., 0]


def checked_distributions(name: str, values: ArrayLike, *, dimensions: int) -> Floats:
    rows = np.asarray(values, dtype=float)
    if rows.ndim != dimensions:
        raise ValueError(f"{name} has {rows.ndim} dimensions; expected {dimensions}")
    if not (rows >= 0).all() or not np.allclose(rows.sum(axis=-1), 1, atol=_ROW_SUM_TOLERANCE):
        raise ValueError(f"{name} should hold probabilities that sum to 1 along each row")
    return rows


def normalised(counts: Floats, otherwise: Floats) -> Floats:
    """Counts as probabilities along the last axis; a row with no counts comes from `otherwise`."""
    totals = counts.sum(axis=-1, keepdims=True)
    return np.where(totals > 0, counts / np.where(totals > 0, totals, 1), otherwise)


def draw(probabilities: Floats, random: np.random.Generator) -> NDArray[Any]:
    """One index from each row."""
    cumulative = probabilities.cumsum(axis=-1)
    thresholds = random.random((*cumulative.shape[:-1], 1)) * cumulative[..., -1:]
    return np.asarray((cumulative <= thresholds).sum(axis=-1))
