"""Frames paired with their true labels, and the windows of them that a network trains on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chordpath_core.arrays import Ints
from chordpath_core.model.frames import Frames
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.quality import semitones
from chordpath_core.theory.spans import UNKNOWN, Spans
from chordpath_core.theory.vocabulary import Vocabulary, nearest

Windows = dict[str, NDArray[Any]]  # each array starts with (windows, frames)

_EMPTY_MARGIN = 24  # frames that a window may reach past either end of its piece
_CUT_SHORT = 0.12  # the share of windows that stop in mid-piece, as live input does


@dataclass(frozen=True, eq=False)
class Example:
    frames: Frames
    chords: Ints  # (frames,) into the vocabulary, or UNKNOWN
    keys: Ints  # (frames,) major and then minor from C, or UNKNOWN


def example(
    frames: Frames, vocabulary: Vocabulary, chords: Spans[Chord], keys: Spans[Key] | None = None
) -> Example:
    """Give each frame the labels at its middle. The spans are in seconds."""
    middles = (frames.edges[:-1] + frames.edges[1:]) / 2
    states = _states(vocabulary)
    for chord in set(chords.values) - states.keys():
        # A bare fifth or lone note does not say which of the vocabulary's chords is meant.
        bare = chord and len(semitones(chord.quality)) < 3
        states[chord] = UNKNOWN if chord is None or bare else int(nearest([chord], vocabulary)[0])
    keys = keys or Spans[Key](np.zeros(1), [])
    numbers = [key.state if key else UNKNOWN for key in keys.values]
    return Example(
        frames, chords.at(middles, [states[c] for c in chords.values]), keys.at(middles, numbers)
    )


@lru_cache(maxsize=4)
def _states(vocabulary: Vocabulary) -> dict[Chord | None, int]:
    """Grows as labels are met."""
    return {}


def windows(source: Example, count: int, length: int, random: np.random.Generator) -> Windows:
    """Random stretches of one piece, with empty frames wherever they reach past it."""
    frames, total = source.frames, len(source.chords)
    assert frames.features is not None and frames.shared_features is not None
    amounts = np.ones(total) if frames.weights is None else frames.weights / frames.weights.mean()
    known = source.chords != UNKNOWN
    changes = np.append(False, source.chords[1:] != source.chords[:-1])
    columns: Windows = {
        "features": frames.features.astype(np.float16),
        "shared": np.column_stack([frames.shared_features, np.ones(total)]).astype(np.float16),
        "chords": source.chords.clip(0).astype(np.int16),
        "keys": source.keys.clip(0).astype(np.int16),
        "changes": changes,
        "chord_weights": (amounts.clip(0, 4) * known).astype(np.float16),
        "key_weights": (source.keys != UNKNOWN) & ~frames.silent,
        "change_weights": known & np.append(False, known[:-1]),
    }
    cut = {name: np.zeros((count, length, *c.shape[1:]), c.dtype) for name, c in columns.items()}
    for index in range(count):
        ends = sorted([-_EMPTY_MARGIN, total + _EMPTY_MARGIN - length])
        start = int(random.integers(ends[0], ends[1], endpoint=True))
        first, stop = max(start, 0), min(start + length, total)
        if random.random() < _CUT_SHORT and stop > first:
            stop = int(random.integers((first + stop) // 2, stop, endpoint=True))
        if stop > first:
            for name, column in columns.items():
                cut[name][index, first - start : stop - start] = column[first:stop]
    return cut


def joined(parts: Sequence[Windows]) -> Windows:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
