"""From a model and frames to what the HMM decodes: log scores and transitions."""

from dataclasses import dataclass

import numpy as np

from chordpath_core.arrays import Floats, Ints, log, run_means, unit_rows
from chordpath_core.hmm import StayOrSwitch
from chordpath_core.model.emissions import Evidence, Network, Templates
from chordpath_core.model.frames import Frames
from chordpath_core.model.model import Model
from chordpath_core.theory.chord import NO_CHORD
from chordpath_core.theory.vocabulary import Vocabulary, projection, templates

_PROBABILITY_FLOOR = 1e-12  # no chord is ever impossible where something sounds
# A chord richer than any that the model knows wins where its further notes are this strong,
# relative to the chord's other notes.
_EXTRA_NOTE_STRENGTH = 0.5


@dataclass(frozen=True, eq=False)
class Scores:
    """One row for each step."""

    chords: Vocabulary
    starts: Ints  # each step's first frame
    weights: Floats  # how much evidence each step is
    probabilities: Floats  # (steps, chords), judging each step by itself
    key_log_scores: Floats  # (steps, 24), already weighted
    switch_costs: Floats
    log_matrix: Floats | None  # dense transitions, which replace the switch costs
    change_logits: Floats | None  # (frames,)
    evidence_scale: float

    @property
    def transitions(self) -> Floats | StayOrSwitch:
        return StayOrSwitch(self.switch_costs) if self.log_matrix is None else self.log_matrix

    def log_scores(self) -> Floats:
        """Shape (steps, chords)."""
        logs: Floats = np.log(self.probabilities + _PROBABILITY_FLOOR, dtype=float)
        logs *= self.evidence_scale * self.weights[:, None]
        return logs


def score(
    frames: Frames, model: Model, vocabulary: Vocabulary | None = None, *, merge: bool = True
) -> Scores:
    """Score the vocabulary's chords, or the model's own. With `merge` false a step is a frame."""
    chords = vocabulary or (model.transitions.chords if model.transitions else model.chords)
    if isinstance(model.emissions, Templates):  # any chord has a template
        return scores_from(
            model.emissions.emission_scores(frames, chords), chords, frames, model, chords
        )
    if isinstance(model.emissions, Network):
        evidence = model.emissions.emission_scores(
            frames, model.chords, merge=merge and not model.transitions
        )
    else:
        evidence = model.emissions.emission_scores(frames, model.chords)
    return scores_from(evidence, model.chords, frames, model, chords)


def scores_from(
    evidence: Evidence, known: Vocabulary, frames: Frames, model: Model, chords: Vocabulary
) -> Scores:
    """Scores for `chords`, from evidence about the `known` ones."""
    starts, settings = evidence.starts, model.decoding
    frame_weights = np.ones(len(frames.silent)) if frames.weights is None else frames.weights
    probabilities = evidence.chords
    if chords != known:
        chroma = run_means(unit_rows(frames.chroma), frame_weights, starts)
        probabilities = _projected(probabilities, known, chords, chroma)
    silent = frames.silent[starts]
    if silent.any():
        is_no_chord = np.arange(len(chords)) == chords.index(NO_CHORD)
        probabilities = np.where(silent[:, None], is_no_chord, probabilities)
    costs = np.full(len(starts), settings.switch_cost, float)
    if evidence.change_logits is not None:
        costs -= settings.change_scale * evidence.change_logits[starts]
    costs[1:][silent[1:] != silent[:-1]] = 0  # however short, a silence is never smoothed away
    weights = np.add.reduceat(frame_weights, starts)
    return Scores(
        chords,
        starts,
        weights,
        probabilities,
        evidence.key_log_scores * (weights * ~silent)[:, None],
        costs.clip(0),
        log(model.transitions.over(chords).probabilities) if model.transitions else None,
        evidence.change_logits,
        settings.evidence_scale,
    )


def _projected(
    probabilities: Floats, known: Vocabulary, chords: Vocabulary, chroma: Floats
) -> Floats:
    shares = projection(known, chords)
    projected: Floats = probabilities @ shares
    # Where several chords hear from one source, the chroma decides between them.
    heard = templates(known)[shares.argmax(axis=0)]
    extra = templates(chords) * (1 - heard)
    for state in np.flatnonzero(extra.any(axis=1) & heard.any(axis=1)):
        strength = chroma[:, extra[state] > 0] / (
            chroma[:, heard[state] > 0].mean(axis=1, keepdims=True) + _PROBABILITY_FLOOR
        )
        projected[:, state] *= np.clip(strength / _EXTRA_NOTE_STRENGTH, 0.1, 2).prod(axis=1)
    projected /= np.maximum(projected.sum(axis=1, keepdims=True), 1)
    return projected
