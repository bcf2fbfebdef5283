"""Choosing a trained network's decoding settings on the validation pieces."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy import optimize, special

from chordpath.trainer.examples import Example
from chordpath_core import hmm
from chordpath_core.arrays import Floats, Ints, run_means, run_starts
from chordpath_core.decoding.decoder import logit, plausible
from chordpath_core.decoding.scoring import Scores, scores_from
from chordpath_core.model.emissions import Evidence, Network
from chordpath_core.model.model import Decoding, Model
from chordpath_core.theory.spans import UNKNOWN

# A needless or missing change of chord costs a reader as much as this share of a wrong chord.
_CHANGE_PENALTY = 0.15
_MODULATION_PENALTY = 0.02  # and each needless change of key, as much as this share of a wrong key
# In doubt, a reader is better served by a triad or seventh than by a suspension, an added sixth or
# a foreign bass, on which label sets disagree. Those must be exp(this) times as likely to win.
_UNUSUAL_COST = 1.5
_USUAL_QUALITIES = ("maj", "min", "7", "maj7", "min7", "dim", "dim7", "hdim7")


@dataclass(frozen=True, eq=False)
class _Case:
    example: Example
    evidence: Evidence

    def decode(self, model: Model) -> tuple[Scores, Ints]:
        frames = self.example.frames
        scores = plausible(scores_from(self.evidence, model.chords, frames, model, model.chords))
        start = np.zeros(len(scores.chords))
        return scores, hmm.viterbi(start, scores.transitions, scores.log_scores())[0]

    def by_frame(self, values: Ints, starts: Ints) -> Ints:
        return np.repeat(values, np.diff(starts, append=len(self.example.chords)))

    def hits(self, guesses: Ints, truth: Ints, starts: Ints) -> tuple[Floats, Floats]:
        """The seconds that are right, and that are labelled, from each start to the next."""
        seconds = np.diff(self.example.frames.edges) * (truth != UNKNOWN)
        right = seconds * (self.by_frame(guesses, starts) == truth)
        return np.add.reduceat(right, starts), np.add.reduceat(seconds, starts)


def calibrated(model: Model, examples: Sequence[Example]) -> Model:
    model = _preferring_usual_chords(model)
    cases = [_Case(e, model.emissions.emission_scores(e.frames, model.chords)) for e in examples]
    states = {chord: state for state, chord in enumerate(model.chords)}

    def segments(case: _Case, candidate: Model) -> tuple[Scores, Ints, Ints, Floats, Floats]:
        scores, path = case.decode(candidate)
        firsts = run_starts(path)
        guesses = np.array([states[scores.chords[state]] for state in path[firsts]])
        return scores, path, firsts, *case.hits(guesses, case.example.chords, scores.starts[firsts])

    def chord_merit(candidate: Model) -> float:
        merits = []
        for case in cases:
            *_, right, known = segments(case, candidate)
            surplus = abs(np.log(len(right) / len(run_starts(case.example.chords))))
            merits.append(right.sum() / max(known.sum(), 1e-9) - _CHANGE_PENALTY * surplus)
        return float(np.mean(merits))

    grid = product((0.06, 0.12, 0.25, 0.5), (1.0, 2.0, 3.5), (0.5, 1.0))
    model = _best(model, [Decoding(*settings) for settings in grid], chord_merit)
    decoded = [segments(case, model) for case in cases]

    def key_merit(candidate: Model) -> float:
        total, moves = 0.0, hmm.StayOrSwitch(candidate.decoding.key_switch_cost)
        for case, (scores, _, firsts, *_) in zip(cases, decoded, strict=True):
            key_scores = np.add.reduceat(scores.key_log_scores, firsts)
            keys, _ = hmm.viterbi(np.zeros(24), moves, key_scores)
            right, known = case.hits(keys, case.example.keys, scores.starts[firsts])
            surplus = max(len(run_starts(keys)) - len(run_starts(case.example.keys)), 0)
            if known.any():
                total += right.sum() / known.sum() - _MODULATION_PENALTY * surplus
        return total

    costs = (15.0, 30.0, 60.0)  # more suits pop, but misses the modulations of a sonata
    model = _best(model, [replace(model.decoding, key_switch_cost=c) for c in costs], key_merit)

    rows = []
    for scores, path, firsts, right, known in decoded:
        posteriors = hmm.posteriors(
            np.zeros(len(scores.chords)), scores.transitions, scores.log_scores()
        )
        own = np.stack(
            [table[np.arange(len(path)), path] for table in (posteriors, scores.probabilities)]
        )
        odds = logit(run_means(own.T, scores.weights, firsts))
        rows.append(np.column_stack([odds, right / known.clip(1e-9)])[known > 0])
    posterior, evidence, bias = _logistic_fit(np.concatenate(rows)).tolist()
    decoding = replace(
        model.decoding, posterior_weight=posterior, evidence_weight=evidence, confidence_bias=bias
    )
    return replace(model, decoding=decoding)


def _preferring_usual_chords(model: Model) -> Model:
    assert isinstance(model.emissions, Network)
    usual = [c.quality in _USUAL_QUALITIES and c.bass in c.notes for c in model.chords[:-1:12]]
    costs = np.where(usual, 0, _UNUSUAL_COST).astype(np.float32)
    members = ({**w, "chord.bias": w["chord.bias"] - costs} for w in model.emissions.members)
    return replace(model, emissions=Network(tuple(members)))


def _best(model: Model, candidates: list[Decoding], merit: Callable[[Model], float]) -> Model:
    return max((replace(model, decoding=decoding) for decoding in candidates), key=merit)


def _logistic_fit(rows: Floats) -> Floats:
    """Weights for all columns but the last, and a bias, that predict the last."""
    inputs, outcomes = np.column_stack([rows[:, :-1], np.ones(len(rows))]), rows[:, -1]

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = inputs @ weights
        slope = inputs.T @ (special.expit(odds) - outcomes) / len(rows)
        return float(np.mean(np.logaddexp(0, odds) - outcomes * odds)), slope

    fitted: Floats = optimize.minimize(loss, np.zeros(inputs.shape[1]), jac=True).x
    return fitted.round(3)
