"""The audio network's input, from bass and treble chroma and the registers behind them."""

from itertools import pairwise

import numpy as np

from chordpath_core.arrays import Floats, running_mean, unit_rows
from chordpath_core.model.frames import NetworkInput
from chordpath_plugin.features.registers import CHANNEL_NAMES

_CHANNELS = (
    *(
        half + kind
        for kind in ("", " power", " around", " repeated")
        for half in ("bass", "treble")
    ),
    *CHANNEL_NAMES,
)
_KEY_REACH = 320  # frames to each side, about 30 s: long enough to show the key
# Repeats are looked for at a quarter of the frame rate, within stretches of about 6 minutes.
_POOL = 4
_STRETCH = 1024
_CONTEXT_REACH = 6  # pooled frames to each side that must match too, about 2 s
_APART = 8  # pooled frames: anything closer is the same passage, not a repeat
_SHARPNESS = 30.0  # a match that is worse by 0.1 counts a twentieth as much


def network_features(
    bass: Floats,
    treble: Floats,
    registers: Floats | None = None,
    *,
    repeats: bool = True,
    context: int = 0,
) -> NetworkInput:
    """The channels of `registers`, which are `levelled`, are 0 if only chroma is known.

    Without `repeats`, which live input cannot wait for, the channels on repeated passages are 0.
    The first `context` frames of the chroma only show the key. They have no registers, and no row.
    """
    chroma = np.sqrt(np.stack([bass, treble], axis=2), dtype=np.float32)
    # Filled in place: for an hour the table alone takes 58 MB.
    features = np.zeros((len(chroma) - context, 12, len(_CHANNELS)), np.float32)
    root, power, around, echo, own = np.split(features, [2, 4, 6, 8], axis=2)
    for half in range(2):
        around[..., half] = running_mean(chroma[..., half], _KEY_REACH)[context:]
    root[:] = chroma = chroma[context:]
    power[:] = chroma**2 / 2
    likeness = np.zeros(len(chroma), np.float32)
    count = -(-len(chroma) // (_STRETCH * _POOL)) if repeats else 0
    for start, stop in pairwise(np.linspace(0, len(chroma), count + 1).astype(int)):
        echo[start:stop], likeness[start:stop] = _repeats(chroma[start:stop])
    if registers is not None:
        np.sqrt(registers, out=own)
    return NetworkInput(features, likeness[:, None], _CHANNELS, ("likeness of repeats",))


def _repeats(chroma: Floats) -> tuple[Floats, Floats]:
    """The mean of the passages most like each frame's, and how alike they are.

    A song repeats its chords more exactly than its melody and noise, so this mean is cleaner.
    """
    count = len(chroma) // _POOL + 1
    if count < 4 * _APART:
        return np.zeros_like(chroma), np.zeros(len(chroma), np.float32)
    groups = np.zeros((count * _POOL, 24), np.float32)
    groups[: len(chroma)] = chroma.reshape(-1, 24)
    pooled = groups.reshape(count, _POOL, 24).mean(axis=1)
    directions = np.pad(unit_rows(pooled - pooled.mean(axis=0)), ((_CONTEXT_REACH,) * 2, (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(directions, 2 * _CONTEXT_REACH + 1, axis=0)
    passages = unit_rows(windows.reshape(count, -1))
    alike = passages @ passages.T
    index = np.arange(count, dtype=np.int16)
    alike[np.abs(index[:, None] - index) < _APART] = -1
    best = alike.max(axis=1, keepdims=True)
    shares = np.exp(_SHARPNESS * np.maximum(alike - best, -1))
    echo = shares @ groups.reshape(count, -1) / shares.sum(axis=1, keepdims=True)
    return echo.reshape(-1, 12, 2)[: len(chroma)], np.repeat(best, _POOL)[: len(chroma)]
