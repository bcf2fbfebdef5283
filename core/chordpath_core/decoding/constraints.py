"""Narrowing the evidence to the times at which chords may change, and to what the user knows."""

from dataclasses import replace

import numpy as np

from chordpath_core.arrays import Floats, distinct
from chordpath_core.decoding.hints import Hints, Per
from chordpath_core.errors import ChordpathError
from chordpath_core.model.evidence import Evidence, key_state
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.spans import UNKNOWN, Spans
from chordpath_core.theory.timeline import Timeline
from chordpath_core.theory.vocabulary import identity

_SAME_SECONDS = 0.002  # label files round their times
_RULED_OUT = -1e4  # a log score that nothing else outweighs


def constrained(
    evidence: Evidence, hints: Hints, timeline: Timeline | None, change_times: Floats | None = None
) -> Evidence:
    if hints.per:
        change_times = _grid(hints.per, timeline)
    edges = evidence.edges
    if change_times is not None:
        edges = _with_cuts(edges[[0, -1]], change_times)
    if hints.pins and (pins := hints.pins.known()):
        if pins[0][0] >= edges[-1]:
            raise ChordpathError(
                f"the first pinned chord starts at {pins[0][0]:g} s, "
                f"after the music has ended at {edges[-1]:.1f} s"
            )
        edges = _with_cuts(edges, distinct([span[:2] for span in pins]))
    if hints.keys and not hints.per:
        edges = _with_cuts(edges, hints.keys.merged().edges)
    if not np.array_equal(edges, evidence.edges):
        evidence = evidence.on_grid(edges)
    if hints.pins:
        evidence = _pinned(evidence, hints.pins)
    return _in_keys(evidence, hints.keys) if hints.keys else evidence


def _grid(per: Per, timeline: Timeline | None) -> Floats:
    if timeline is None or (bars := timeline.bars) is None:
        raise ChordpathError(
            f"cannot name one chord per {per}: the music has no steady beat; "
            "give its tempo, metre and a downbeat"
        )
    quarters = bars.starts
    if per == "beat":
        quarters = distinct(quarters, bars.beats())
    elif per == "half-bar":  # with an odd number of beats, the first half is the longer
        halves = quarters - bars.lead_ins + np.ceil(bars.beat_counts / 2) * bars.beat_quarters
        quarters = distinct(quarters, halves[(halves > quarters) & (halves < bars.ends)])
    return timeline.to_seconds(quarters)


def _with_cuts(edges: Floats, cuts: Floats) -> Floats:
    """The edges, and the cuts that fall clearly between them."""
    cuts = cuts[(cuts > edges[0]) & (cuts < edges[-1])]
    after = np.searchsorted(edges, cuts)
    apart = np.minimum(edges[after] - cuts, cuts - edges[after - 1]) > _SAME_SECONDS
    return distinct(edges, cuts[apart])


def _pinned(evidence: Evidence, pins: Spans[Chord]) -> Evidence:
    columns = {identity(chord): column for column, chord in enumerate(evidence.chords)}
    chords = list(evidence.chords)
    for _, _, chord in pins.known():
        if columns.setdefault(identity(chord), len(chords)) == len(chords):
            chords.append(chord)
    numbers = [UNKNOWN if chord is None else columns[identity(chord)] for chord in pins.values]
    wanted = pins.at(evidence.middles, numbers)
    pinned = wanted != UNKNOWN
    probabilities = np.pad(
        evidence.probabilities, ((0, 0), (0, len(chords) - len(evidence.chords)))
    )
    probabilities[pinned] = wanted[pinned, None] == np.arange(len(chords))
    return replace(evidence, chords=tuple(chords), probabilities=probabilities, pinned=pinned)


def _in_keys(evidence: Evidence, keys: Spans[Key]) -> Evidence:
    numbers = [key_state(key, evidence.scales) if key else UNKNOWN for key in keys.values]
    wanted, scores = keys.at(evidence.middles, numbers), evidence.key_log_scores.copy()
    known = wanted != UNKNOWN
    scores[known] = _RULED_OUT * (wanted[known, None] != np.arange(scores.shape[1]))
    return replace(evidence, key_log_scores=scores)
