"""The network that scores frames, written once so that NumPy runs it and PyTorch trains it.

Every pitch class goes through the same weights and sees the other eleven relative to itself, so
transposing the input transposes the output. Over time it is a U-Net: each level halves the frame
rate, which buys a wide context for little work. Activations are (frames, pieces, 12, channels).
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any

import numpy as np

from chordpath_core.arrays import Floats
from chordpath_core.theory.vocabulary import Vocabulary, identity, templates

Tensor = Any  # a NumPy array or a PyTorch tensor
Weights = Mapping[str, Tensor]

# For each pitch class shown and each that sees it, the interval between them as one-hot.
SHIFTS = np.eye(12, dtype=np.float32)[(np.arange(12)[:, None] - np.arange(12)).ravel() % 12]


@dataclass(frozen=True)
class Layout:
    """The size of a network."""

    widths: tuple[int, ...]  # channels at each level, from the full frame rate down
    depths: tuple[int, ...]  # blocks at each level, both on the way down and on the way up
    exchanged: int  # channels that a pitch class shows to the others

    def shapes(self, features: int, shared: int, chord_shapes: int) -> dict[str, tuple[int, ...]]:
        """Every weight's name and shape."""
        top = self.widths[0]
        shapes: dict[str, tuple[int, ...]] = {
            "features": (features, top),
            "shared": (shared + 1, top),
            "chord": (top, chord_shapes + 2),
            "chord.bias": (chord_shapes,),
            "no_chord": (top, 1),
            "change": (top, 1),
            "key": (top, 2),
        }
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
    def of(cls, weights: Weights) -> "Layout":
        depths = list(takewhile(bool, (len(_blocks(weights, level, "up")) for level in count())))
        widths = [len(weights[f"{level}.up0.bias"]) for level in range(len(depths))]
        return cls(tuple(widths), tuple(depths), weights["0.up0.pitch"].shape[1])


def expanded(weights: Weights, shifts: Tensor = SHIFTS) -> dict[str, Tensor]:
    """The weights as `hidden` takes them, each exchange unrolled into one circulant matrix."""
    unrolled = dict(weights)
    for name, weight in weights.items():
        if name.endswith(".pitch"):
            pairs = (shifts @ weight.reshape(12, -1)).reshape(12, *weight.shape)
            unrolled[name] = pairs.swapaxes(1, 2).reshape(12 * weight.shape[1], -1)
    return unrolled


def hidden(
    weights: Weights,
    features: Tensor,
    shared: Tensor,
    dropout: Callable[[Tensor], Tensor] = lambda activations: activations,
) -> Tensor:
    """Activations for the heads below, which are linear: runs of frames can be averaged first.

    The last channel of `shared` is 1 in real frames, and everything is 0 in padding. The frames
    must divide by 2 for each level below the first. Only the leading channels of `features` are
    read, as many as there are weights for.
    """

    def blocks(x: Tensor, level: int, way: str) -> Tensor:
        for name in _blocks(weights, level, way):
            earlier, now, later = weights[f"{name}.time"]
            exchange = weights[f"{name}.pitch"]
            shown = x[..., : len(exchange) // 12].reshape(-1, len(exchange))
            heard = (shown @ exchange).reshape(x.shape)
            heard += _dense(x, now)
            heard[1:] += _dense(x[:-1], earlier)
            heard[:-1] += _dense(x[1:], later)
            heard += weights[f"{name}.bias"]
            change = _dense(dropout(heard.clip(0)), weights[f"{name}.out"])
            change += x
            x = change
        return x

    def descend(x: Tensor, level: int) -> Tensor:
        x = blocks(x, level, "down")
        if (enter := weights.get(f"{level + 1}.enter")) is not None:
            pairs = x.reshape(-1, 2, *x.shape[1:])
            slower = descend(_dense(pairs[:, 0] + pairs[:, 1], enter), level + 1)
            x = (pairs + _dense(slower, weights[f"{level + 1}.leave"])[:, None]).reshape(x.shape)
        return blocks(x, level, "up")

    x = _dense(features[..., : len(weights["features"])], weights["features"])
    x += _dense(shared, weights["shared"])[:, :, None]
    return descend(x, 0)


def chord_parts(chords: Vocabulary) -> Floats:
    """Each chord's bass and then its notes, shape (24, chords without the last, "no chord")."""
    basses = [(root + bass) % 12 for root, _, bass in map(identity, chords[:-1])]
    return np.concatenate([np.eye(12, dtype=np.float32)[basses], templates(chords)[:-1]], axis=1).T


def chord_logits(weights: Weights, x: Tensor, parts: Tensor, xp: Any = np) -> Tensor:
    """(rows, 12, channels) to (rows, chords): each shape on all roots, and then "no chord".

    A chord scores as a whole, through its bass and through each note, so rare ones borrow
    what the common ones taught.
    """
    scores = _dense(x, weights["chord"]).swapaxes(1, 2)
    whole = (scores[:, 2:] + weights["chord.bias"][:, None]).reshape(len(x), -1)
    by_parts = scores[:, :2].reshape(len(x), 24) @ parts
    return xp.concatenate([whole + by_parts, _dense(x, weights["no_chord"]).mean(1)], axis=1)


def key_logits(weights: Weights, x: Tensor) -> Tensor:
    """(rows, 12, channels) to (rows, 24): the major and then the minor keys from C."""
    return _dense(x, weights["key"]).swapaxes(1, 2).reshape(len(x), 24)


def change_logits(weights: Weights, x: Tensor) -> Tensor:
    """(frames, 12, channels) to (frames,): the log odds that a new chord starts."""
    return _dense(x, weights["change"])[..., 0].mean(1)


def _dense(x: Tensor, weight: Tensor) -> Tensor:
    # Flattened first: NumPy would run a stack of matrices as many tiny products.
    return (x.reshape(-1, x.shape[-1]) @ weight).reshape(*x.shape[:-1], weight.shape[-1])


def _blocks(weights: Weights, level: int, way: str) -> list[str]:
    names = (f"{level}.{way}{index}" for index in count())
    return list(takewhile(lambda name: f"{name}.time" in weights, names))
