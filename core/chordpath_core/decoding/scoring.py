"""From a model and frames to the evidence for the chords that may be named."""

from dataclasses import replace

import numpy as np

from chordpath_core.model.emissions import Templates
from chordpath_core.model.evidence import Evidence, scale_odds
from chordpath_core.model.frames import Frames
from chordpath_core.model.model import Model
from chordpath_core.model.network_emissions import Network
from chordpath_core.theory.chord import NO_CHORD
from chordpath_core.theory.vocabulary import Vocabulary, is_extended, projection

# A chord that never reaches this share of a step's best probability is left out of the HMM.
_PLAUSIBLE = 0.01


def score(
    frames: Frames,
    model: Model,
    vocabulary: Vocabulary | None = None,
    *,
    merge: bool = True,
    context: int = 0,
) -> Evidence:
    """Score the vocabulary's chords, or the model's own. With `merge` false a step is a frame.

    The first `context` frames only lead up to the rest, and may be left out of the evidence.
    """
    emissions, matrix = model.emissions, model.transitions
    chords = vocabulary or (matrix.chords if matrix else None)
    if isinstance(emissions, Network):
        merge, lowest = merge and not matrix, model.decoding.change_floor
        evidence = emissions.emission_scores(
            frames, model.chords, merge=merge, change_floor=lowest, context=context
        )
        if chords and is_extended(chords) and not matrix:
            chords = None  # which holds all that a network can name
    elif isinstance(emissions, Templates):  # any chord has a template
        evidence = emissions.emission_scores(frames, chords or model.chords)
    else:
        evidence = emissions.emission_scores(frames, model.chords)
    named, probabilities = evidence.chords, evidence.probabilities
    if chords and chords != named:
        named, probabilities = chords, probabilities @ projection(named, chords)
    is_no_chord = np.arange(len(named)) == named.index(NO_CHORD)
    if bias := model.decoding.no_chord_bias:
        added = probabilities[:, is_no_chord] * np.expm1(bias)
        probabilities = (probabilities + added * is_no_chord) / (1 + added)
    probabilities[evidence.silent] = is_no_chord
    if not matrix:  # a matrix may force a path through an unlikely chord
        best = probabilities.max(axis=1, keepdims=True)
        kept = (probabilities >= _PLAUSIBLE * best).any(axis=0) | is_no_chord
        named = tuple(named[column] for column in np.flatnonzero(kept).tolist())
        probabilities = probabilities[:, kept]
    keys = evidence.key_log_scores
    if floor := model.decoding.key_floor:
        odds = [floor * scale_odds(scale) for scale in evidence.scales]
        keys = np.log(np.exp(keys) + np.repeat(odds, 12).astype(keys.dtype))
    return replace(evidence, chords=named, probabilities=probabilities, key_log_scores=keys)
