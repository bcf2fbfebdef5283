"""Fitting the textbook's Gaussian HMM: by counting labelled frames, or by Baum-Welch."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from chordpath.trainer.counts import Counts, labelled_moments, weighted_moments
from chordpath.trainer.pieces import Piece
from chordpath_core import hmm
from chordpath_core.arrays import Floats, unit_rows
from chordpath_core.errors import ChordpathError
from chordpath_core.model.emissions import Gaussians
from chordpath_core.model.frames import Frames
from chordpath_core.model.model import Decoding, Model
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.spans import UNKNOWN
from chordpath_core.theory.vocabulary import Vocabulary, nearest

Progress = Callable[[str], None]

MAX_CHORDS = 200  # the matrix has the square of this to learn, and to search in every frame
ROUNDS = 3  # more would fit the sound ever better, and the chords less well

# Neighbouring frames are far from independent. This weight suits both recordings and notes.
_DECODING = Decoding(evidence_scale=0.16)
# Baum-Welch sweeps many short stretches together far faster than a few long ones.
_STRETCH_FRAMES, _STRETCHES_AT_ONCE = 256, 128


def starting_model(chords: Vocabulary) -> Model:
    """Gaussians at the templates, and uniform transitions."""
    return replace(_model(Counts.prior(chords)), emissions=Gaussians.at_templates(chords))


def _states(labels: Sequence[Chord | None], chords: Vocabulary) -> list[int]:
    """The nearest of the chords to each label. A bare fifth or lone note could be several."""
    named = [label for label in labels if label is not None]
    states = dict(zip(named, nearest(named, chords).tolist(), strict=True))
    return [
        UNKNOWN if label is None or (label and len(label.notes) < 3) else states[label]
        for label in labels
    ]


def from_labels(start: Model, pieces: Sequence[Piece], *, invariant: bool) -> Model:
    chords = start.chords
    moments, moves = np.zeros((len(chords), 13, 13)), np.zeros((len(chords), len(chords)))
    for piece in pieces:
        assert piece.chords
        frames = piece.frames(start)
        middles = (frames.edges[:-1] + frames.edges[1:]) / 2
        states = piece.chords.at(middles, _states(piece.chords.values, chords))
        sounding = np.where(frames.silent, UNKNOWN, states)
        moments += labelled_moments(unit_rows(frames.chroma), sounding, len(chords))
        known = (states[:-1] != UNKNOWN) & (states[1:] != UNKNOWN)
        np.add.at(moves, (states[:-1][known], states[1:][known]), 1)
    if not moments[:-1].any():
        raise ChordpathError("its labels name no chord where there is music")
    return _model(_completed(Counts(chords, moments, moves), invariant))


def without_labels(
    start: Model, pieces: Sequence[Piece], progress: Progress, *, invariant: bool, rounds: int
) -> Model:
    stretches = [stretch for piece in pieces for stretch in _stretches(piece.frames(start))]
    model = start
    for done in range(rounds):
        progress(f"round {done + 1} of {rounds}")
        groups = range(0, len(stretches), _STRETCHES_AT_ONCE)
        first, *others = (_expected(model, stretches[n : n + _STRETCHES_AT_ONCE]) for n in groups)
        model = _model(_completed(sum(others, first), invariant))
    return model


def log_likelihood(model: Model, pieces: Sequence[Piece]) -> float:
    """Per frame of sound, in natural logarithms."""
    markov = _hmm(model)
    stretches = [stretch for piece in pieces for stretch in _stretches(piece.frames(model))]
    return sum(map(markov.score, stretches)) / sum(map(len, stretches))


class _Moments(hmm.Gaussian):
    """Keeps the sums that a round of Baum-Welch finds, so that keys can be pooled first."""

    sums: Floats

    def fitted(self, observations: Floats, weights: Floats) -> _Moments:
        self.sums = weighted_moments(observations, weights)
        return self


def _expected(model: Model, stretches: Sequence[Floats]) -> Counts:
    markov = _hmm(model)
    moments = _Moments(markov.emissions.means, markov.emissions.covariances)
    markov = hmm.HMM[hmm.Gaussian](markov.start, markov.transitions, moments)
    fitted, _ = hmm.baum_welch(markov, stretches, rounds=1)
    visits = moments.sums[:, 12, 12:]
    return Counts(model.chords, moments.sums, visits * fitted.transitions)


def _hmm(model: Model) -> hmm.HMM[hmm.Gaussian]:
    assert model.transitions and isinstance(model.emissions, Gaussians)
    start = np.full(len(model.chords), 1 / len(model.chords))
    return hmm.HMM(start, model.transitions.probabilities, model.emissions.distributions)


def _stretches(frames: Frames) -> Iterator[Floats]:
    chroma = unit_rows(frames.chroma[~frames.silent])
    for first in range(0, len(chroma), _STRETCH_FRAMES):
        yield chroma[first : first + _STRETCH_FRAMES]


def _completed(counts: Counts, invariant: bool) -> Counts:
    return (counts.in_every_key() if invariant else counts) + Counts.prior(counts.chords)


def _model(counts: Counts) -> Model:
    emissions = Gaussians(counts.gaussian())
    return Model("chroma", counts.chords, emissions, _DECODING, counts.transitions())
