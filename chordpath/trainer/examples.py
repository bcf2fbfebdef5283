"""Frames paired with their true labels, and the windows of them that a network trains on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chordpath.trainer.targets import chord_target, key_target
from chordpath_core.arrays import Ints
from chordpath_core.model.frames import Frames
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.spans import UNKNOWN, Spans

Windows = dict[str, NDArray[Any]]  # each array starts with (windows, frames)

_EMPTY_MARGIN = 24  # frames that a window may reach past either end of its piece
_GAPS = (16, 64)  # empty frames between pieces that share a window
_CUT_SHORT = 0.12  # the share of windows that stop in mid-piece, as live input does


@dataclass(frozen=True, eq=False)
class Example:
    frames: Frames
    chords: Ints  # (frames,) each a `chord_target`, or UNKNOWN
    keys: Ints  # (frames,) each a `key_target`, or UNKNOWN


def example(
    frames: Frames,
    chords: Spans[Chord],
    keys: Spans[Key] | None = None,
    *,
    habit: str = "whole",
    key_detail: str = "scale",
) -> Example:
    """Give each frame the labels at its middle. The spans are in seconds.

    `habit` is what the chord labels leave unsaid, one of `targets.HABITS`. `key_detail` is how
    much the key labels know: the "scale", the "mode" or only the "tonic".
    """
    middles = (frames.edges[:-1] + frames.edges[1:]) / 2
    keys = keys or Spans[Key](np.zeros(1), [])
    return Example(
        frames,
        chords.at(middles, [chord_target(chord, habit) for chord in chords.values]),
        keys.at(middles, [key_target(key, key_detail) for key in keys.values]),
    )


def windows(
    sources: Sequence[Example], count: int, length: int, random: np.random.Generator
) -> Windows:
    """Random stretches of some pieces laid end to end, with empty frames around each."""
    pieces = [_columns(source, int(random.integers(*_GAPS))) for source in sources]
    columns = {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}
    total = len(columns["chords"])
    cut = {name: np.zeros((count, length, *c.shape[1:]), c.dtype) for name, c in columns.items()}
    # One window in each of `count` even shares, so that little is left out or taken twice.
    places = (np.arange(count) + random.uniform(-0.2, 1.2, count)).clip(0, count) / count
    starts = (places * (total + _EMPTY_MARGIN - length)).astype(int) - _EMPTY_MARGIN
    for index, start in enumerate(starts.tolist()):
        first, stop = max(start, 0), min(start + length, total)
        if random.random() < _CUT_SHORT and stop > first:
            stop = int(random.integers((first + stop) // 2, stop, endpoint=True))
        if stop > first:
            for name, column in columns.items():
                cut[name][index, first - start : stop - start] = column[first:stop]
    return cut


def _columns(source: Example, gap: int) -> Windows:
    frames, total = source.frames, len(source.chords)
    assert frames.network_input
    given, amounts = frames.network_input, frames.amounts / frames.amounts.mean()
    known = source.chords != UNKNOWN
    columns: Windows = {
        "features": given.by_pitch,
        "shared": np.column_stack([given.shared, np.ones(total, np.float32)]),
        "chords": source.chords.clip(0),
        "keys": source.keys.clip(0),
        "changes": np.append(False, source.chords[1:] != source.chords[:-1]),
        "chord_weights": (amounts.clip(0, 4) * known).astype(np.float32),
        "key_weights": (source.keys != UNKNOWN) & ~frames.silent,
        "change_weights": known & np.append(False, known[:-1]),
    }
    return {
        name: np.concatenate([column, np.zeros((gap, *column.shape[1:]), column.dtype)])
        for name, column in columns.items()
    }
