"""Naming chords from a window of recent frames, whose newest scores are still provisional.

A network scores a frame better once it has seen what follows. So each decision scores the window
afresh: what is older than the decision goes into the fixed-lag Viterbi for good, and the best
path is traced back to the decision from the newest frame.
"""

from dataclasses import dataclass, replace

import numpy as np

from chordpath_core.arrays import Floats
from chordpath_core.decoding.scoring import Scores, score
from chordpath_core.errors import ChordpathError
from chordpath_core.hmm import FixedLagViterbi, StayOrSwitch
from chordpath_core.hmm.transitions import Transitions
from chordpath_core.model.frames import Frames
from chordpath_core.model.model import Model
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import KEYS, Key
from chordpath_core.theory.vocabulary import VocabularySource, identity, load_vocabulary

LONGEST_LAG = 10.0  # seconds; accuracy has stopped rising well before this
# Decisions within this share of the lag are made together, which costs little accuracy.
BATCHED_SHARE = 0.25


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
        self._chords: FixedLagViterbi | None = None  # None before the music and in a long rest
        self._key_moves = StayOrSwitch(model.decoding.key_switch_cost)
        self._keys = FixedLagViterbi(np.zeros(24), self._key_moves, lag=0)
        self._settled = 0.0  # seconds: the decoders have taken everything before this
        self._current = NO_CHORD

    def decide(self, frames: Frames, times: Floats) -> list[Change]:
        """The changes at these rising times, which lie in the frames and follow earlier ones."""
        scores = score(frames, self._model, self._vocabulary, merge=False)
        if self._chords is None:
            self._chords = FixedLagViterbi(np.zeros(len(scores.chords)), StayOrSwitch(0), lag=0)
            self._settled = times[0]
        since = min(max(self._settled, frames.edges[0]), times[0])
        edges = np.union1d([since, *times], frames.edges[frames.edges > since])
        steps = _recut(scores, frames.edges, edges)
        logs, places = steps.log_scores(), np.searchsorted(edges, times)
        first = places[0]
        for step in range(first):
            self._chords.push(logs[step], _moves(steps, slice(step, step + 1)))
        if first:
            self._keys.push(steps.key_log_scores[:first].sum(axis=0))
        self._settled = times[0]

        path = self._chords.peek(logs[first:], _moves(steps, slice(first, None)))
        ahead = steps.key_log_scores[first:].sum(axis=0, keepdims=True)
        key = KEYS[self._keys.peek(ahead, self._key_moves)[0]]
        return [
            change
            for time, place in zip(times.tolist(), places.tolist(), strict=True)
            for change in self._change(time, scores.chords[path[place - first]], key)
        ]

    def rest(self, time: float) -> list[Change]:
        """The music has stopped, and the next chord owes nothing to the last."""
        self._chords = None
        return self._change(time, NO_CHORD, None)

    def _change(self, time: float, chord: Chord, key: Key | None) -> list[Change]:
        if identity(chord) == identity(self._current):
            return []
        self._current = chord
        return [Change(time, key.spell(chord), key) if chord and key else Change(time, chord, None)]


def _recut(scores: Scores, old: Floats, new: Floats) -> Scores:
    """Steps between the new edges, each a share of the frame that it lies in."""
    rows = np.searchsorted(old, new[:-1], "right") - 1
    shares = np.diff(new) / np.diff(old)[rows]
    return replace(
        scores,
        starts=rows,
        weights=scores.weights[rows] * shares,
        probabilities=scores.probabilities[rows],
        key_log_scores=scores.key_log_scores[rows] * shares[:, None],
        switch_costs=scores.switch_costs[rows],
    )


def _moves(scores: Scores, steps: slice) -> Transitions:
    return replace(scores, switch_costs=scores.switch_costs[steps]).transitions
