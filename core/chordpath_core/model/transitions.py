"""Chord-to-chord transition matrices: uniform, counted, or the same in every key."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from chordpath_core.arrays import Floats, Ints
from chordpath_core.hmm.emissions import checked_distributions, normalised
from chordpath_core.theory.vocabulary import Vocabulary, identity, nearest


@dataclass(frozen=True, eq=False)
class TransitionMatrix:
    """`probabilities[i, j]` of chord j in the frame after chord i."""

    chords: Vocabulary
    probabilities: Floats

    def __post_init__(self) -> None:
        checked_distributions("transitions", self.probabilities, dimensions=2)
        if self.probabilities.shape != (len(self.chords), len(self.chords)):
            raise ValueError(f"expected transitions between {len(self.chords)} chords")

    @classmethod
    def uniform(cls, chords: Vocabulary, stay: float) -> TransitionMatrix:
        """Stay with the given probability, else move to any other chord alike."""
        probabilities = np.full((len(chords), len(chords)), (1 - stay) / (len(chords) - 1))
        np.fill_diagonal(probabilities, stay)
        return cls(chords, probabilities)

    @classmethod
    def from_weights(cls, chords: Vocabulary, weights: Floats) -> TransitionMatrix:
        """From counts, or rows on any scale. A chord that is never left stays."""
        return cls(chords, normalised(weights, np.eye(len(chords))))

    def over(self, chords: Vocabulary) -> TransitionMatrix:
        """The same habits for other chords, each moving like the most similar one here."""
        if chords == self.chords:
            return self
        like = nearest(chords, self.chords)
        weights = self.probabilities[np.ix_(like, like)]
        stay = weights.diagonal().copy()
        # C to C7 is a change, though both move like C: it gets an average change's weight.
        typical_change = (1 - stay[:, None]) / max(len(self.chords) - 1, 1)
        weights = np.where(like[:, None] == like, typical_change, weights)
        weights /= np.bincount(like)[like]
        np.fill_diagonal(weights, stay)
        return TransitionMatrix.from_weights(chords, weights)


def transpositions(chords: Vocabulary) -> Iterator[tuple[Ints, Ints]]:
    """For 0 to 11 semitones, the states whose moved chord is also a state, and that state."""
    index = {identity(chord): state for state, chord in enumerate(chords)}
    for semitones in range(12):
        moved = np.array([index.get(identity(c.transposed(semitones)), -1) for c in chords])
        yield np.flatnonzero(moved >= 0), moved[moved >= 0]


def in_every_key(chords: Vocabulary, weights: Floats) -> Floats:
    """Each move's weight added to that of the same move from the other eleven roots."""
    totals = np.zeros_like(weights)
    for old, new in transpositions(chords):
        totals[np.ix_(new, new)] += weights[np.ix_(old, old)]
    return totals
