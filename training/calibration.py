"""Choosing a trained network's decoding settings on the validation pieces."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import optimize, special

from chordpath.trainer import targets
from chordpath.trainer.examples import Example
from chordpath_core.arrays import Floats, Ints, logit, run_means, run_starts
from chordpath_core.decoding.paths import BestPath, best_path
from chordpath_core.decoding.scoring import score
from chordpath_core.model.evidence import Evidence
from chordpath_core.model.model import Model
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.spans import UNKNOWN
from chordpath_core.theory.vocabulary import EXTENDED_QUALITIES

# A needless or missing change of chord costs a reader as much as this share of a wrong chord.
_CHANGE_PENALTY = 0.1
_MODULATION_PENALTY = 0.02  # and each needless change of key, as much as this share of a wrong key
_KEY_MERIT = 0.4  # beside the chords' 1
_FACTORS = (2.0, 1.4)  # by which each round of the search tries every setting
_LEAST_GAIN = 2e-3  # a smaller one is luck


@dataclass(frozen=True, eq=False)
class Case:
    """A validation piece with its evidence, which no setting changes."""

    example: Example
    evidence: Evidence
    steps: Ints  # (frames,) the step that each lies in
    names: Ints  # each of the evidence's chords as a target

    @classmethod
    def of(cls, example: Example, model: Model) -> Case:
        evidence = score(example.frames, model)
        steps = np.searchsorted(evidence.edges, example.frames.edges[:-1], "right") - 1
        names = np.array([targets.chord_target(chord, "whole") for chord in evidence.chords])
        return cls(example, evidence, steps, names)

    def path(self, model: Model) -> BestPath:
        return best_path(self.evidence, model, self.example.frames.timeline)

    def seconds(self, truth: Ints) -> Floats:
        return np.where(truth != UNKNOWN, np.diff(self.example.frames.edges), 0.0)

    def chord_hits(self, path: BestPath) -> Floats:
        """For each frame, whether the name is the label, or one that its writers shorten to it."""
        truth, guess = self.example.chords.clip(0), self.names[path.chords[self.steps]]
        named = (truth != targets.NO_CHORD_TARGET) & (guess != targets.NO_CHORD_TARGET)
        met = _chord_credits()[truth // 12 * named, guess // 144 * named] > 0.25
        hits = np.where(named, met & (truth % 144 == guess % 144), truth == guess)
        return np.where(hits, 1.0, 0.0)

    def key_hits(self, path: BestPath) -> Floats:
        truth, (scales, tonics) = self.example.keys, np.divmod(path.keys[self.steps], 12)
        met = targets.key_credits(self.evidence.scales)[truth // 12, scales] > 0
        return np.where(met & (truth % 12 == tonics), 1.0, 0.0)


def figures(cases: Sequence[Case], model: Model) -> tuple[float, float, float]:
    """The shares of time with the right chord and the right key, and the merit of both."""
    chords, keys, surplus, modulations = [], [], [], []
    for case in cases:
        path, example = case.path(model), case.example
        if (seconds := case.seconds(example.chords)).any():
            chords.append(np.average(case.chord_hits(path), weights=seconds))
            surplus.append(abs(np.log(_runs(path.chords) / _runs(example.chords))))
        if (seconds := case.seconds(example.keys)).any():
            keys.append(np.average(case.key_hits(path), weights=seconds))
            modulations.append(max(_runs(path.keys) - _runs(example.keys), 0))
    chord, key, extra, moves = (
        float(np.mean(v or 0)) for v in (chords, keys, surplus, modulations)
    )
    merit = chord - _CHANGE_PENALTY * extra + _KEY_MERIT * (key - _MODULATION_PENALTY * moves)
    return chord, key, merit


def calibrated(
    model: Model,
    cases: Mapping[str, Sequence[Case]],
    weights: Mapping[str, float],
    tuned: Sequence[str],
) -> Model:
    """With the `tuned` settings that decode the cases best, and a confidence that they bear out."""

    def merit(candidate: Model) -> float:
        merits = [figures(cases[kind], candidate)[2] for kind in weights]
        return float(np.average(merits, weights=list(weights.values())))

    best = merit(model)
    for factor in _FACTORS:
        for name in tuned:
            for change in (factor, 1 / factor):
                value = round(getattr(model.decoding, name) * change, 4)
                candidate = model.with_decoding(**{name: value})
                if (found := merit(candidate)) > best + _LEAST_GAIN:
                    model, best = candidate, found
                    break
    rows = np.concatenate([_outcomes(case, model) for kind in weights for case in cases[kind]])
    weight, bias = _logistic_fit(*rows.T).tolist()
    return model.with_decoding(evidence_weight=weight, confidence_bias=bias)


def _outcomes(case: Case, model: Model) -> Floats:
    """For each labelled segment, the log odds of its chord and the share of it that is right."""
    path, evidence = case.path(model), case.evidence
    firsts, seconds = run_starts(path.chords), case.seconds(case.example.chords)
    own = evidence.probabilities[np.arange(len(path.chords)), path.chords]
    starts = np.searchsorted(case.steps, firsts)
    right, known = (np.add.reduceat(s, starts) for s in (seconds * case.chord_hits(path), seconds))
    odds = logit(run_means(own, evidence.weights, firsts))
    return np.column_stack([odds, right / known.clip(1e-9)])[known > 0]


def _logistic_fit(odds: Floats, outcomes: Floats) -> Floats:
    inputs = np.column_stack([odds, np.ones(len(odds))])

    def loss(weights: Floats) -> tuple[float, Floats]:
        predicted = inputs @ weights
        slope = inputs.T @ (special.expit(predicted) - outcomes) / len(odds)
        return float(np.mean(np.logaddexp(0, predicted) - outcomes * predicted)), slope

    fitted: Floats = optimize.minimize(loss, np.zeros(2), jac=True).x
    return fitted.round(3)


def _runs(values: Ints) -> int:
    return len(run_starts(values))


@cache
def _chord_credits() -> Floats:
    return targets.chord_credits(tuple(Chord.parse(f"C:{name}") for name in EXTENDED_QUALITIES))
