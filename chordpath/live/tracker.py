"""Naming chords from a window of recent frames, whose newest scores are still provisional.

A network scores a frame better once it has seen what follows. So each decision scores the window
afresh, and decodes it from the decision on. One step before that stands for the past: it holds the
chord last named, and the evidence for each key so far.
"""

from dataclasses import dataclass, replace

import numpy as np

from chordpath_core.arrays import Floats, distinct
from chordpath_core.decoding.paths import best_path
from chordpath_core.decoding.scoring import score
from chordpath_core.errors import ChordpathError
from chordpath_core.model.evidence import Evidence, keys_of
from chordpath_core.model.frames import Frames
from chordpath_core.model.model import Model
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.vocabulary import VocabularySource, identity, load_vocabulary

LONGEST_LAG = 10.0  # seconds; accuracy has stopped rising well before this
_LATE_CHANGE = 0.05


@dataclass(frozen=True, slots=True)
class Change:
    """A chord that starts at `time`, in seconds, and lasts until the next change."""

    time: float
    chord: Chord
    key: Key | None  # as it seems so far; None with "no chord"


def check_lag(lag: float, shortest: float) -> None:
    if not shortest <= lag <= LONGEST_LAG:
        raise ChordpathError(f"the lag is {lag:g} s; it must be {shortest:g} to {LONGEST_LAG:g}")


class Tracker:
    def __init__(self, model: Model, vocabulary: VocabularySource | None) -> None:
        self._model = model
        self._vocabulary = None if vocabulary is None else load_vocabulary(vocabulary)
        self._key_scores: Floats | float = 0.0  # summed over what is settled
        self._settled: float | None = None  # seconds; None before the music and in a long rest
        self._current = NO_CHORD

    def decide(self, frames: Frames, times: Floats) -> list[Change]:
        """The changes at these rising times, which lie in the frames and follow earlier ones."""
        since = times[0] if self._settled is None else max(self._settled, frames.edges[0])
        past = int(np.searchsorted(frames.edges[1:-1], min(since, times[0]), "right"))
        evidence = score(frames, self._model, self._vocabulary, merge=False, context=past)
        self._settle(evidence, since, times[0])
        edges = distinct(times, frames.edges[frames.edges > times[0]])
        steps = self._after_the_past(evidence.on_grid(edges))
        path = best_path(steps, self._model, whole=False)
        changes = []
        for time, step in zip(times.tolist(), np.searchsorted(edges, times) + 1, strict=True):
            key = keys_of(steps.scales)[path.keys[step]]
            changes += self._change(time, steps.chords[path.chords[step]], key)
        return changes

    def rest(self, time: float) -> list[Change]:
        """The music has stopped, and the next chord owes nothing to the last."""
        self._settled = None
        return self._change(time, NO_CHORD, None)

    def _settle(self, evidence: Evidence, start: float, end: float) -> None:
        shares = np.diff(evidence.edges.clip(start, end)) / np.diff(evidence.edges)
        total = (
            self._key_scores
            + shares * evidence.weights * ~evidence.silent @ evidence.key_log_scores
        )
        settings = self._model.decoding  # a key is never further behind than a modulation costs
        behind = settings.key_switch_cost / settings.key_scale
        self._key_scores, self._settled = np.maximum(total - total.max(), -behind), end

    def _after_the_past(self, evidence: Evidence) -> Evidence:
        chords = evidence.chords
        if self._current not in chords:
            chords = (*chords, self._current)
        probabilities = np.zeros((1 + len(evidence.weights), len(chords)), np.float32)
        probabilities[1:, : len(evidence.chords)] = evidence.probabilities
        probabilities[0, chords.index(self._current)] = 1
        # Half as weighty as what follows, so other extensions must clearly lead to be named.
        weight = evidence.weights.sum() / 2
        change = evidence.change
        if change is not None:  # a change that was missed a moment ago can still be made up for
            change = np.append([0, max(change[0], _LATE_CHANGE)], change[1:])
        return replace(
            evidence,
            edges=np.append(evidence.edges[0] - 1, evidence.edges),
            weights=np.append(weight, evidence.weights),
            silent=np.append(not self._current, evidence.silent),
            pinned=np.zeros(len(probabilities), bool),
            chords=chords,
            probabilities=probabilities,
            key_log_scores=np.vstack([self._key_scores / weight, evidence.key_log_scores]),
            change=change,
        )

    def _change(self, time: float, chord: Chord, key: Key | None) -> list[Change]:
        if identity(chord) == identity(self._current):
            return []
        self._current = chord
        return [Change(time, key.spell(chord), key) if chord and key else Change(time, chord, None)]
