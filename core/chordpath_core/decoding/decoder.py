"""From frames to an Analysis: the one decoder behind both front ends."""

from dataclasses import replace

import numpy as np

from chordpath_core import hmm
from chordpath_core.arrays import Floats, Ints, run_means, run_starts
from chordpath_core.decoding.analysis import Analysis, Segment, Trace
from chordpath_core.decoding.hints import NO_HINTS, Hints
from chordpath_core.decoding.scoring import Scores, score
from chordpath_core.model.frames import Frames
from chordpath_core.model.model import Decoding, Model
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import KEYS, Key
from chordpath_core.theory.roman import numerals
from chordpath_core.theory.spelling import spell_chords, spell_keys, written_places
from chordpath_core.theory.timeline import Timeline
from chordpath_core.theory.vocabulary import Vocabulary, VocabularySource, load_vocabulary

# A chord that never reaches this share of a step's best probability is left out of the HMM.
_PLAUSIBLE = 0.02
_RUNNERS_UP = 3
_RUNNER_UP_FLOOR = 0.02
_SOUNDING = 0.15  # of a segment's strongest pitch class
_ODDS_LIMIT = 1e-6


def decode(
    frames: Frames,
    model: Model,
    vocabulary: VocabularySource | None = None,
    *,
    timeline: Timeline | None = None,
    hints: Hints = NO_HINTS,
) -> Analysis:
    """Chords, keys and numerals for the frames, naming only chords of the vocabulary."""
    chords = None if vocabulary is None else load_vocabulary(vocabulary)
    return decode_scores(score(frames, model, chords), frames, model.decoding, timeline)


def decode_scores(
    scores: Scores, frames: Frames, settings: Decoding, timeline: Timeline | None = None
) -> Analysis:
    scores = plausible(scores)
    log_start, log_scores = np.zeros(len(scores.chords)), scores.log_scores()
    path, _ = hmm.viterbi(log_start, scores.transitions, log_scores)
    posteriors = hmm.posteriors(log_start, scores.transitions, log_scores)

    firsts = run_starts(path)
    states, starts = path[firsts], scores.starts[firsts]
    # A key changes only with a chord, so keys are decoded over whole segments.
    key_scores = np.add.reduceat(scores.key_log_scores, firsts)
    key_states, _ = hmm.viterbi(
        np.zeros(24), hmm.StayOrSwitch(settings.key_switch_cost), key_scores
    )
    keys = spell_keys([KEYS[state] for state in key_states.tolist()], starts, frames.spelling)
    chords = spell_chords(
        [scores.chords[s] for s in states.tolist()], keys, starts, frames.spelling
    )
    known_keys = keys if any(chords) else [None] * len(keys)
    romans = numerals(
        chords, known_keys, _sounding(frames, starts), written_places(starts, frames.spelling)
    )

    probabilities = run_means(scores.probabilities, scores.weights, firsts)
    own = np.arange(len(states)), states
    decoded_posteriors = run_means(posteriors[np.arange(len(path)), path], scores.weights, firsts)
    confidences = confidence(decoded_posteriors, probabilities[own], settings)
    probabilities[own] = 0
    runners_up = _runners_up(probabilities, confidences, scores.chords, keys)

    edges = np.append(frames.edges[starts], frames.edges[-1])
    readings = zip(chords, known_keys, romans, confidences.round(4).tolist(), strict=True)
    segments = tuple(
        Segment(start, end, *reading, *place, runners_up=others)
        for (start, end, place), reading, others in zip(
            _positions(edges, timeline), readings, runners_up, strict=True
        )
    )
    return Analysis(segments, timeline, trace=_trace(frames, scores, posteriors, path, log_scores))


def with_timeline(
    analysis: Analysis, timeline: Timeline | None, edges: Floats | None = None
) -> Analysis:
    """The analysis with bars and beats from a timeline, and its segments moved to new `edges`.

    There is one more edge than segments, and they never fall. A segment left with no length goes.
    """
    old = analysis.segments
    if edges is None:
        edges = np.array([*(segment.start for segment in old), analysis.duration])
    kept: list[int] = []
    for index in np.flatnonzero(np.diff(edges) > 0).tolist():
        if not kept or (old[index].chord, old[index].key) != (
            old[kept[-1]].chord,
            old[kept[-1]].key,
        ):
            kept.append(index)
    segments = tuple(
        Segment(start, end, s.chord, s.key, s.roman, s.confidence, *place, runners_up=s.runners_up)
        for (start, end, place), s in zip(
            _positions(edges[[*kept, -1]], timeline), (old[index] for index in kept), strict=True
        )
    )
    return replace(analysis, segments=segments, timeline=timeline)


def confidence(posteriors: Floats, probabilities: Floats, settings: Decoding) -> Floats:
    """The chance that a reading is right, from its HMM posterior and its own probability."""
    log_odds = (
        settings.posterior_weight * logit(posteriors)
        + settings.evidence_weight * logit(probabilities)
        + settings.confidence_bias
    )
    return _logistic(log_odds)


def logit(probabilities: Floats) -> Floats:
    bounded = probabilities.astype(float).clip(_ODDS_LIMIT, 1 - _ODDS_LIMIT)
    log_odds: Floats = np.log(bounded / (1 - bounded))
    return log_odds


def _logistic(log_odds: Floats) -> Floats:
    probabilities: Floats = 0.5 + 0.5 * np.tanh(log_odds / 2)
    return probabilities


def plausible(scores: Scores) -> Scores:
    if scores.log_matrix is not None:  # a matrix may force a path through an unlikely chord
        return scores
    best = scores.probabilities.max(axis=1, keepdims=True)
    kept = np.flatnonzero((scores.probabilities >= _PLAUSIBLE * best).any(axis=0))
    chords = tuple(scores.chords[state] for state in kept.tolist())
    return replace(scores, chords=chords, probabilities=scores.probabilities[:, kept])


def _sounding(frames: Frames, starts: Ints) -> list[frozenset[int]]:
    chroma = np.add.reduceat(frames.chroma * np.diff(frames.edges)[:, None], starts)
    strong = chroma > _SOUNDING * chroma.max(axis=1, keepdims=True)
    masks = (strong @ (1 << np.arange(12))).tolist()
    sets = {mask: frozenset(pc for pc in range(12) if mask >> pc & 1) for mask in set(masks)}
    return [sets[mask] for mask in masks]


def _runners_up(
    rivals: Floats, confidences: Floats, chords: Vocabulary, keys: list[Key]
) -> list[tuple[tuple[Chord, float], ...]]:
    """The best other readings of each segment, sharing what its confidence leaves over.

    None outranks the chosen chord: low confidence is mostly doubt that any one reading is right.
    """
    rivals = rivals * ((1 - confidences) / np.maximum(rivals.sum(axis=1), _ODDS_LIMIT))[:, None]
    rivals = np.minimum(rivals, confidences[:, None])
    found: list[list[tuple[Chord, float]]] = [[] for _ in keys]
    segments, states = np.nonzero(rivals >= _RUNNER_UP_FLOOR)
    shares = rivals[segments, states].round(4)
    for index in np.argsort(-shares).tolist():
        segment = segments.item(index)
        if len(found[segment]) < _RUNNERS_UP:
            found[segment].append(
                (keys[segment].spell(chords[states.item(index)]), shares.item(index))
            )
    return list(map(tuple, found))


_Place = tuple[int | None, float | None, float | None, float | None]


def _positions(edges: Floats, timeline: Timeline | None) -> list[tuple[float, float, _Place]]:
    """Each segment's start and end, and its bar, beat and span in quarters."""
    count, seconds = len(edges) - 1, edges.tolist()
    quarters, bars, beats = [None] * (count + 1), [None] * count, [None] * count
    if timeline:
        exact = timeline.to_quarters(edges).round(9)
        quarters = exact.tolist()
        if timeline.bars:
            bars, beats = (values.tolist() for values in timeline.bars.locate(exact[:-1]))
    places = zip(bars, beats, quarters, quarters[1:], strict=False)
    return list(zip(seconds, seconds[1:], places, strict=False))


def _trace(
    frames: Frames, scores: Scores, posteriors: Floats, path: Ints, log_scores: Floats
) -> Trace:
    if scores.change_logits is None:  # one less the chance that two steps agree
        change = np.append(0, 1 - (posteriors[1:] * posteriors[:-1]).sum(axis=1)).clip(0, 1)
    else:
        change = _logistic(scores.change_logits)
    return Trace(
        frames.edges,
        frames.chroma,
        scores.chords,
        np.append(frames.edges[scores.starts], frames.edges[-1]),
        posteriors.astype(np.float32),
        path,
        change,
        log_scores[np.arange(len(path)), path],
    )
