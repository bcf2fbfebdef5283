"""The sums that a Gaussian HMM is estimated from, whether labels or Baum-Welch supply them."""

from dataclasses import dataclass

import numpy as np

from chordpath_core.arrays import Floats, Ints
from chordpath_core.hmm import Gaussian
from chordpath_core.model.emissions import Gaussians
from chordpath_core.model.transitions import TransitionMatrix, in_every_key, transpositions
from chordpath_core.theory.vocabulary import Vocabulary

_STAY = 0.9  # before anything is counted: a chord lasts ten frames
# The starting model counts as this many frames of every chord, so that a chord that is rare or
# absent in the music can still be named.
_PRIOR_FRAMES = 10.0
# Added to each variance. With less, Baum-Welch soon turns some chords into kinds of texture.
_RIDGE = 0.025


@dataclass(frozen=True, eq=False)
class Counts:
    """Each frame is its 12 chroma values and then a 1, so one matrix holds every moment."""

    chords: Vocabulary
    moments: Floats  # (chords, 13, 13): the sum of each frame's outer product with itself
    moves: Floats  # (chords, chords)

    @classmethod
    def prior(cls, chords: Vocabulary) -> Counts:
        """What gives the starting model: Gaussians at the templates, and uniform transitions."""
        normal = Gaussians.at_templates(chords).distributions
        means = _with_ones(normal.means)
        moments = means[:, :, None] * means[:, None]
        moments[:, :12, :12] += normal.covariances
        moves = TransitionMatrix.uniform(chords, _STAY).probabilities
        return cls(chords, _PRIOR_FRAMES * moments, _PRIOR_FRAMES * moves)

    def __add__(self, other: Counts) -> Counts:
        return Counts(self.chords, self.moments + other.moments, self.moves + other.moves)

    def in_every_key(self) -> Counts:
        """As if the music had also been heard in the other eleven keys.

        Pooling counts, rather than probabilities, lets the keys that were played outweigh the rest.
        """
        moments = np.zeros_like(self.moments)
        for semitones, (old, new) in enumerate(transpositions(self.chords)):
            rotated = np.append(np.roll(np.arange(12), semitones), 12)
            moments[new] += self.moments[np.ix_(old, rotated, rotated)]
        return Counts(self.chords, moments, in_every_key(self.chords, self.moves))

    def gaussian(self) -> Gaussian:
        averages = self.moments / self.moments[:, 12:, 12:]
        means = averages[:, 12, :12]
        covariances = averages[:, :12, :12] - means[:, :, None] * means[:, None]
        return Gaussian(means, covariances + _RIDGE * np.eye(12), ridge=_RIDGE)

    def transitions(self) -> TransitionMatrix:
        return TransitionMatrix.from_weights(self.chords, self.moves)


def weighted_moments(chroma: Floats, weights: Floats) -> Floats:
    """`Counts.moments` of (frames, 12) chroma, given each chord's share (frames, chords)."""
    rows = _with_ones(chroma)
    return (weights.T @ (rows[:, :, None] * rows[:, None]).reshape(-1, 169)).reshape(-1, 13, 13)


def labelled_moments(chroma: Floats, states: Ints, chord_count: int) -> Floats:
    """The same from each frame's one chord; -1 leaves a frame out."""
    moments = np.zeros((chord_count, 13, 13))
    for state in set(states.tolist()) - {-1}:
        rows = _with_ones(chroma[states == state])
        moments[state] = rows.T @ rows
    return moments


def _with_ones(rows: Floats) -> Floats:
    return np.column_stack([rows, np.ones(len(rows))])
