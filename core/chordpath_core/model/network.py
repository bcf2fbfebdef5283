"""The network that scores frames, written once so that NumPy runs it and PyTorch trains it.

Every pitch class goes through the same weights and sees the other eleven relative to itself, so
transposing the input transposes the output. Over time it is a U-Net: each level halves the frame
rate, which buys a wide context for little work. Activations are (frames, pieces, 12, channels).
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import count, takewhile
from typing import Any, NamedTuple

import numpy as np

from chordpath_core.arrays import Floats
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.pitch import degree_semitones
from chordpath_core.theory.quality import degrees

Tensor = Any  # a NumPy array or a PyTorch tensor
Weights = Mapping[str, Tensor]

# What a pitch class can be in a chord. A network scores the first few of these, or all.
PARTS = ("bass", "note", "third or suspension", "fifth", "sixth or seventh", "extension")
_PART_OF_DEGREE = {2: 2, 3: 2, 4: 2, 5: 3, 6: 4, 7: 4, 9: 5, 11: 5, 13: 5}

_TWELVE = np.arange(12)
_INTERVALS = (_TWELVE[:, None] - _TWELVE) % 12  # [from, to]: how far above the receiving one it is


@dataclass(frozen=True)
class Layout:
    """The size of a network."""

    widths: tuple[int, ...]  # channels at each level, from the full frame rate down
    depths: tuple[int, ...]  # blocks at each level, on the way down and again on the way up
    exchanged: int  # channels that a pitch class shows to the others

    def shapes(
        self, features: int, shared: int, chords: int, scales: int, *, any_bass: bool = True
    ) -> dict[str, tuple[int, ...]]:
        """Every weight's name and shape. `chords` counts those on one root.

        With `any_bass` each of them may stand over any note; without, each has its own bass.
        """
        top = self.widths[0]
        shapes: dict[str, tuple[int, ...]] = {
            "features": (features, top),
            "shared": (shared + 1, top),
            "chord": (top, chords + (len(PARTS) if any_bass else 2)),
            "chord.bias": (chords,),
            "no_chord": (top, 1),
            "change": (top, 1),
            "key": (top, scales),
        }
        if any_bass:
            shapes |= {"bass": (top, 24), "bass.bias": (chords, 12)}
        for level, (width, depth) in enumerate(zip(self.widths, self.depths, strict=True)):
            if level:
                shapes[f"{level}.enter"] = (self.widths[level - 1], width)
                shapes[f"{level}.leave"] = (width, self.widths[level - 1])
            for block in (f"{level}.{way}{n}" for way in ("down", "up") for n in range(depth)):
                shapes[f"{block}.time"] = (3, width, width)
                shapes[f"{block}.pitch"] = (12, self.exchanged, width)
                shapes[f"{block}.bias"] = (width,)
                shapes[f"{block}.out"] = (width, width)
        return shapes

    @classmethod
    def of(cls, weights: Weights) -> Layout:
        depths = list(takewhile(bool, (len(_blocks(weights, level, "up")) for level in count())))
        widths = [len(weights[f"{level}.up0.bias"]) for level in range(len(depths))]
        return cls(tuple(widths), tuple(depths), weights["0.up0.pitch"].shape[1])


def _by_circulant(shown: Tensor, circulant: Tensor, bias: Tensor) -> Tensor:
    total = shown.reshape(-1, len(circulant)) @ circulant
    total += bias
    return total


class Kernels(NamedTuple):
    """What the array libraries spell differently. Each may overwrite what it adds to."""

    convolve: Callable[[Tensor, Tensor, Tensor], Tensor]  # x by three taps, added to a total
    rectify: Callable[[Tensor], Tensor]
    # A circular convolution over the pitch classes, plus a bias. This one takes `expanded` weights.
    exchange: Callable[[Tensor, Tensor, Tensor], Tensor] = _by_circulant
    residual: Callable[[Callable[[Tensor], Tensor], Tensor], Tensor] = lambda change, x: (
        x + change(x)
    )


def expanded(weights: Weights) -> dict[str, Tensor]:
    """The weights with each exchange unrolled into one circulant matrix, which trains fastest."""
    unrolled = dict(weights)
    for name, weight in weights.items():
        if name.endswith(".pitch"):
            pairs = weight[_INTERVALS]
            unrolled[name] = pairs.swapaxes(1, 2).reshape(12 * weight.shape[1], -1)
            bias = name.replace(".pitch", ".bias")
            unrolled[bias] = weights[bias][np.tile(np.arange(weight.shape[2]), 12)]
    return unrolled


def hidden(
    weights: Weights,
    features: Tensor,
    shared: Tensor,
    kernels: Kernels,
    wanted: range | None = None,
) -> Tensor:
    """Activations for the heads below, which are linear: runs of frames can be averaged first.

    The last channel of `shared` is 1 in real frames, and everything is 0 in padding. The frames
    must divide by 2 for each level below the first. If only some are `wanted`, the way up skips
    what those do not depend on.
    """

    def change(name: str, x: Tensor) -> Tensor:
        """What a block adds. Each frame sees one more to either side."""
        exchange = weights[f"{name}.pitch"]
        total = kernels.exchange(x[..., : len(exchange) // 12], exchange, weights[f"{name}.bias"])
        total = kernels.convolve(x, weights[f"{name}.time"], total.reshape(x.shape))
        return dense(kernels.rectify(total), weights[f"{name}.out"])

    def blocks(x: Tensor, level: int, way: str) -> Tensor:
        for name in _blocks(weights, level, way):
            x = kernels.residual(partial(change, name), x)
        return x

    def descend(x: Tensor, level: int, start: int, stop: int) -> Tensor:
        x = blocks(x, level, "down")
        reach = len(_blocks(weights, level, "up"))
        first, last = max(start - reach, 0) // 2, (stop + reach + 1) // 2  # pairs of frames
        if (enter := weights.get(f"{level + 1}.enter")) is None:
            x = x[2 * first : 2 * last]
        else:
            pairs = x.reshape(-1, 2, *x.shape[1:])
            earlier, later = pairs.swapaxes(0, 1)
            slower = descend(dense(earlier + later, enter), level + 1, first, last)
            leaving = dense(slower, weights[f"{level + 1}.leave"])
            x = (pairs[first:last] + leaving[:, None]).reshape(-1, *x.shape[1:])
        return blocks(x, level, "up")[start - 2 * first : stop - 2 * first]

    wanted = wanted or range(len(features))
    x = dense(features, weights["features"])
    x += dense(shared, weights["shared"])[:, :, None]
    return descend(x, 0, wanted.start, wanted.stop)


def chord_parts(shapes: tuple[Chord, ...]) -> Floats:
    """(PARTS * 12, shapes * 12): the pitch classes that fill each part of each chord."""
    on_c = np.zeros((len(PARTS), 12, len(shapes)), np.float32)
    for column, chord in enumerate(shapes):
        on_c[0, degree_semitones(chord.bass_degree), column] = 1
        on_c[1, list(chord.pitch_classes), column] = 1
        for degree in degrees(chord.quality):
            if part := _PART_OF_DEGREE.get(int(degree.lstrip("b#"))):
                on_c[part, degree_semitones(degree), column] = 1
    moved = np.stack([np.roll(on_c, root, axis=1) for root in range(12)], axis=-1)
    return moved.reshape(12 * len(PARTS), -1)


def chord_logits(weights: Weights, x: Tensor, parts: Tensor, xp: Any = np) -> Tensor:
    """(rows, 12, channels) to (rows, chords): each shape on all roots, and then "no chord".

    A chord scores as a whole and through each of its parts, so rare ones borrow what the common
    ones taught.
    """
    scores = dense(x, weights["chord"]).swapaxes(1, 2)
    scored = scores.shape[1] - len(weights["chord.bias"])
    whole = (scores[:, scored:] + weights["chord.bias"][:, None]).reshape(len(x), -1)
    by_parts = scores[:, :scored].reshape(len(x), -1) @ parts[: 12 * scored]
    return xp.concatenate([whole + by_parts, dense(x, weights["no_chord"]).mean(1)], axis=1)


def bass_logits(weights: Weights, x: Tensor, rows: Tensor, roots: Tensor, shapes: Tensor) -> Tensor:
    """(chords, 12) for a bass so many semitones above the root, of some chords in some rows.

    Both the root and the bass note have a say.
    """
    scores = dense(x, weights["bass"])
    by_bass = scores[rows[:, None], (roots[:, None] + _TWELVE) % 12, 12 + _TWELVE]
    return scores[rows, roots, :12] + by_bass + weights["bass.bias"][shapes]


def key_logits(weights: Weights, x: Tensor) -> Tensor:
    """(rows, 12, channels) to (rows, scales * 12): each scale on every tonic from C."""
    return dense(x, weights["key"]).swapaxes(1, 2).reshape(len(x), -1)


def change_logits(weights: Weights, x: Tensor) -> Tensor:
    """(frames, 12, channels) to (frames,): the log odds that a new chord starts."""
    return dense(x, weights["change"])[..., 0].mean(1)


def dense(x: Tensor, weight: Tensor) -> Tensor:
    # Flattened first: NumPy would run a stack of matrices as many tiny products.
    return (x.reshape(-1, x.shape[-1]) @ weight).reshape(*x.shape[:-1], weight.shape[-1])


def _blocks(weights: Weights, level: int, way: str) -> list[str]:
    names = (f"{level}.{way}{index}" for index in count())
    return list(takewhile(lambda name: f"{name}.time" in weights, names))
