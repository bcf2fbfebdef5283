"""From frames to a Transcription: the one decoder behind both front ends."""

from dataclasses import replace

import numpy as np

from chordpath_core.arrays import Floats, Ints, logistic, logit, run_means, run_starts, unit_rows
from chordpath_core.decoding.analysis import Segment, Trace, Transcription
from chordpath_core.decoding.constraints import constrained
from chordpath_core.decoding.hints import NO_HINTS, Hints
from chordpath_core.decoding.paths import BestPath, best_path
from chordpath_core.decoding.scoring import score
from chordpath_core.model.evidence import Evidence, keys_of
from chordpath_core.model.frames import Frames
from chordpath_core.model.model import Decoding, Model
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.roman import numerals
from chordpath_core.theory.spelling import spell_chords, spell_keys, written_places
from chordpath_core.theory.timeline import Timeline
from chordpath_core.theory.vocabulary import Vocabulary, VocabularySource, load_vocabulary

_RUNNERS_UP = 3
_RUNNER_UP_FLOOR = 0.02
_SOUNDING = 0.15  # of a segment's strongest pitch class
_WITH_THE_CHORD_SECONDS = 0.3  # a key given this near a change of chord is meant to start with it
_ODDS_LIMIT = 1e-6


def decode(
    frames: Frames,
    model: Model,
    vocabulary: VocabularySource | None = None,
    *,
    hints: Hints = NO_HINTS,
) -> Transcription:
    """Chords, keys and numerals for the frames, naming only chords of the vocabulary."""
    chords = None if vocabulary is None else load_vocabulary(vocabulary)
    return decode_evidence(score(frames, model, chords), frames, model, hints)


def decode_evidence(
    evidence: Evidence,
    frames: Frames,
    model: Model,
    hints: Hints = NO_HINTS,
    change_times: Floats | None = None,
) -> Transcription:
    """With `change_times`, in seconds, a chord starts only at one of them."""
    timeline = frames.timeline
    evidence = constrained(evidence, hints, timeline, change_times)
    path = best_path(evidence, model, timeline)
    firsts = _segment_starts(evidence, path, hints)
    edges = np.append(evidence.edges[firsts], evidence.edges[-1])
    starts = np.searchsorted(frames.edges, edges[:-1] + _ODDS_LIMIT, "right") - 1
    starts = starts.clip(0, len(frames.silent) - 1)
    chords, keys = _spelled(evidence, path, frames, hints, firsts, starts)
    known_keys = keys if any(chords) else [None] * len(keys)
    written = written_places(starts, frames.spelling)
    romans = numerals(chords, known_keys, _sounding(frames, starts), written)

    probabilities = run_means(evidence.probabilities, evidence.weights, firsts)
    own = np.arange(len(firsts)), path.chords[firsts]
    confidences = _confidences(evidence, path, probabilities[own], firsts, model.decoding)
    probabilities[own] = 0
    runners_up = _runners_up(probabilities, confidences, evidence.chords, keys)

    readings = zip(chords, known_keys, romans, confidences.round(4).tolist(), strict=True)
    segments = tuple(
        Segment(start, end, *reading, *place, runners_up=others)
        for (start, end, place), reading, others in zip(
            _positions(edges, timeline), readings, runners_up, strict=True
        )
    )
    trace = Trace(
        frames.edges,
        frames.chroma,
        evidence.chords,
        evidence.edges,
        path.posteriors,
        path.chords,
        frame_change(evidence, frames),
        path.log_scores,
    )
    return Transcription(segments, timeline, trace=trace)


def frame_change(evidence: Evidence, frames: Frames) -> Floats:
    """The probability that a chord starts with each frame, before any decoding."""
    if evidence.frame_change is not None:
        return evidence.frame_change
    directions = unit_rows(frames.chroma)  # a model with no say on it leaves it to the chroma
    return np.pad(np.square(np.diff(directions, axis=0)).sum(axis=1) / 2, (1, 0)).clip(0, 1)


def with_timeline(
    analysis: Transcription, timeline: Timeline | None, edges: Floats | None = None
) -> Transcription:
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


def _segment_starts(evidence: Evidence, path: BestPath, hints: Hints) -> Ints:
    """The steps with a new chord, or with a new key of the user's in the midst of one."""
    firsts = run_starts(path.chords)
    if not hints.keys or evidence.silent.all():
        return firsts
    keys = hints.keys.merged()
    steps = run_starts(keys.at(evidence.middles, range(len(keys))))
    edges = evidence.edges[[*firsts, -1]]
    times, after = evidence.edges[steps], np.searchsorted(firsts, steps, "right")
    apart = np.minimum(times - edges[after - 1], edges[after] - times) > _WITH_THE_CHORD_SECONDS
    return np.sort(np.append(firsts, steps[apart]))


def _spelled(
    evidence: Evidence, path: BestPath, frames: Frames, hints: Hints, firsts: Ints, starts: Ints
) -> tuple[list[Chord], list[Key]]:
    """Each segment's chord and key. Those that the user gave keep the user's spelling."""
    states = keys_of(evidence.scales)
    edges = evidence.edges[[*firsts, -1]]
    keys = [states[state] for state in path.keys[firsts].tolist()]
    keys = spell_keys(keys, np.diff(edges), starts, frames.spelling)
    if hints.keys:
        given = hints.keys.values_at((edges[:-1] + edges[1:]) / 2)
        keys = [known or key for known, key in zip(given, keys, strict=True)]
    chords = [evidence.chords[column] for column in path.chords[firsts].tolist()]
    chords = spell_chords(chords, keys, starts, frames.spelling)
    if hints.pins:
        steps = np.flatnonzero(evidence.pinned)
        segments = (np.searchsorted(firsts, steps, "right") - 1).tolist()
        for index, pin in zip(segments, hints.pins.values_at(evidence.middles[steps]), strict=True):
            chords[index] = chords[index] if pin is None else pin
    return chords, keys


def _confidences(
    evidence: Evidence, path: BestPath, probabilities: Floats, firsts: Ints, settings: Decoding
) -> Floats:
    """The chance that each segment is right, from its own probability and its HMM posterior."""
    log_odds = settings.evidence_weight * logit(probabilities) + settings.confidence_bias
    if settings.posterior_weight:
        posteriors = path.posteriors()[np.arange(len(path.chords)), path.chords]
        log_odds += settings.posterior_weight * logit(
            run_means(posteriors, evidence.weights, firsts)
        )
    return np.where(np.logical_or.reduceat(evidence.pinned, firsts), 1, logistic(log_odds))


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
