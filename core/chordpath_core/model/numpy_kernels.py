"""The network's kernels as NumPy runs them fastest."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from chordpath_core.arrays import Floats, rectified
from chordpath_core.model.network import Kernels, Weights, dense

# The real Fourier basis over the pitch classes, in six pairs: the constant with the alternation,
# and then a cosine with its sine. A circular convolution keeps the pairs apart, so in this basis
# it takes a sixth of the multiplications.
_ANGLES = np.pi / 6 * np.outer(np.arange(6), np.arange(12))
_WAVES = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1) / 6**0.5
_WAVES[0] = np.array([[1, 1] * 6, [1, -1] * 6]) / 12**0.5
_FORWARD = _WAVES.reshape(12, 12).astype(np.float32)
_INVERSE = _FORWARD.T.copy()
# [pair, from, to, interval]: what a move by so many semitones does within each pair.
_TURNS = np.stack([np.roll(_WAVES, -n, axis=2) @ _WAVES.mT for n in range(12)], -1, dtype="f4")

_TILE_VALUES = 300_000  # activations at once, which keeps the temporary arrays small


def in_fourier_basis(weights: Weights) -> dict[str, Floats]:
    """The weights as these kernels take them."""
    turned = dict(weights)
    for name, weight in weights.items():
        if name.endswith(".pitch"):
            _, shown, width = weight.shape
            pairs = np.tensordot(_TURNS, weight, 1).transpose(0, 1, 3, 2, 4)
            turned[name] = pairs.reshape(12 * shown, 2 * width)
    return turned


def _exchange(shown: Floats, pairs: Floats, bias: Floats) -> Floats:
    spectra = (_FORWARD @ shown).reshape(-1, 6, 2 * shown.shape[-1])
    mixed = np.empty((len(spectra), 6, pairs.shape[1]), np.float32)
    np.matmul(spectra.swapaxes(0, 1), pairs.reshape(6, -1, pairs.shape[1]), mixed.swapaxes(0, 1))
    mixed[:, 0, : len(bias)] += 12**0.5 * bias
    return _INVERSE @ mixed.reshape(-1, 12, len(bias))  # type: ignore[no-any-return]


def _convolve(x: Floats, taps: Floats, total: Floats) -> Floats:
    total += dense(x, taps[1])
    total[1:] += dense(x[:-1], taps[0])
    total[:-1] += dense(x[1:], taps[2])
    return total


def _residual(change: Callable[[Floats], Floats], x: Floats) -> Floats:
    """In place, a tile at a time. A tile is changed only once the next has read its last frame."""
    tiles = -(-x.size // _TILE_VALUES)
    waiting = None
    for start, stop in pairwise(len(x) * tile // tiles for tile in range(tiles + 1)):
        first = max(start - 1, 0)
        added = change(x[first : stop + 1])[start - first : stop - first]
        if waiting is not None:
            x[start - len(waiting) : start] += waiting
        waiting = added
    x[-len(added) :] += added
    return x


KERNELS = Kernels(_convolve, lambda x: rectified(x, out=x), _exchange, _residual)
