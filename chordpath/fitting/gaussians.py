"""Fitting the textbook's Gaussian HMM: by counting labelled frames, or by Baum-Welch."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from chordpath.fitting.counts import Counts, labelled_moments, weighted_moments
from chordpath.fitting.pieces import Piece, spans
from chordpath.learning.examples import UNKNOWN, Example, example
from chordpath_core import hmm
from chordpath_core.arrays import Floats, unit_rows
from chordpath_core.emissions import Gaussians
from chordpath_core.errors import ChordpathError
from chordpath_core.frames import Frames
from chordpath_core.model import Decoding, Model
from chordpath_core.scoring import score
from chordpath_core.vocabulary import Vocabulary

Progress = Callable[[str], None]

MAX_CHORDS = 200  # the matrix has the square of this to learn, and to search in every frame
ROUNDS = 5

# Neighbouring frames are far from independent, so the best weight for each is well under 1.
_EVIDENCE_SCALES = (0.01, 0.02, 0.04, 0.08, 0.16, 0.32)
_TRIAL_PIECES = 12  # on which that weight is chosen
# Baum-Welch sweeps many short stretches together far faster than a few long ones.
_STRETCH_FRAMES, _STRETCHES_AT_ONCE = 256, 128


def starting_model(chords: Vocabulary, like: Piece) -> Model:
    """Gaussians at the templates and uniform transitions, each frame counting once."""
    model = _model(Counts.prior(chords), Decoding())
    weights = like.frames(model).weights
    return _scaled(model, 1 if weights is None else 1 / float(weights.mean()))


def from_labels(start: Model, pieces: Sequence[Piece], *, invariant: bool) -> Model:
    chords = start.chords
    moments, moves = np.zeros((len(chords), 13, 13)), np.zeros((len(chords), len(chords)))
    trials: list[Example] = []
    for piece in pieces:
        assert piece.chords
        labelled = example(piece.frames(start), chords, spans(piece.chords))
        frames, states = labelled.frames, labelled.chords
        sounding = np.where(frames.silent, UNKNOWN, states)
        moments += labelled_moments(unit_rows(frames.chroma), sounding, len(chords))
        known = (states[:-1] != UNKNOWN) & (states[1:] != UNKNOWN)
        np.add.at(moves, (states[:-1][known], states[1:][known]), 1)
        trials += [labelled] * (len(trials) < _TRIAL_PIECES)
    if not moments[:-1].any():
        raise ChordpathError("its labels name no chord where there is music")
    model = _model(_completed(Counts(chords, moments, moves), invariant), start.decoding)
    scale = max(_EVIDENCE_SCALES, key=_merit(model, trials))
    return _scaled(model, scale)


def without_labels(
    start: Model, pieces: Sequence[Piece], progress: Progress, *, invariant: bool, rounds: int
) -> Model:
    stretches = [stretch for piece in pieces for stretch in _stretches(piece.frames(start))]
    model = start
    for done in range(rounds):
        progress(f"round {done + 1} of {rounds}")
        groups = range(0, len(stretches), _STRETCHES_AT_ONCE)
        first, *others = (_expected(model, stretches[n : n + _STRETCHES_AT_ONCE]) for n in groups)
        model = _model(_completed(sum(others, first), invariant), start.decoding)
    return model


def log_likelihood(model: Model, pieces: Sequence[Piece]) -> float:
    """Per frame of sound, in natural logarithms."""
    chain = _chain(model)
    stretches = [stretch for piece in pieces for stretch in _stretches(piece.frames(model))]
    return sum(map(chain.score, stretches)) / sum(map(len, stretches))


class _Moments(hmm.Gaussian):
    """Keeps the sums that a round of Baum-Welch finds, so that keys can be pooled first."""

    sums: Floats

    def fitted(self, observations: Floats, weights: Floats) -> "_Moments":
        self.sums = weighted_moments(observations, weights)
        return self


def _expected(model: Model, stretches: Sequence[Floats]) -> Counts:
    chain = _chain(model)
    moments = _Moments(chain.emissions.means, chain.emissions.covariances)
    chain = hmm.HMM[hmm.Gaussian](chain.start, chain.transitions, moments)
    fitted, _ = hmm.baum_welch(chain, stretches, rounds=1)
    visits = moments.sums[:, 12, 12:]
    return Counts(model.chords, moments.sums, visits * fitted.transitions)


def _chain(model: Model) -> hmm.HMM[hmm.Gaussian]:
    assert model.transitions and isinstance(model.emissions, Gaussians)
    start = np.full(len(model.chords), 1 / len(model.chords))
    return hmm.HMM(start, model.transitions.probabilities, model.emissions.distributions)


def _stretches(frames: Frames) -> Iterator[Floats]:
    chroma = unit_rows(frames.chroma[~frames.silent])
    for first in range(0, len(chroma), _STRETCH_FRAMES):
        yield chroma[first : first + _STRETCH_FRAMES]


def _completed(counts: Counts, invariant: bool) -> Counts:
    return (counts.in_every_key() if invariant else counts) + Counts.prior(counts.chords)


def _model(counts: Counts, decoding: Decoding) -> Model:
    emissions = Gaussians(counts.gaussian())
    return Model("chroma", counts.chords, emissions, decoding, counts.transitions())


def _scaled(model: Model, evidence_scale: float) -> Model:
    return replace(model, decoding=replace(model.decoding, evidence_scale=evidence_scale))


def _merit(model: Model, trials: Sequence[Example]) -> Callable[[float], float]:
    """The seconds of these pieces that are decoded right, as a function of the evidence scale."""
    scored = [score(trial.frames, model) for trial in trials]

    def seconds_right(scale: float) -> float:
        total = 0.0
        for trial, scores in zip(trials, scored, strict=True):
            logs = replace(scores, evidence_scale=scale).log_scores()
            path, _ = hmm.viterbi(np.zeros(len(model.chords)), scores.transitions, logs)
            total += np.diff(trial.frames.edges) @ (path == trial.chords)
        return total

    return seconds_right
