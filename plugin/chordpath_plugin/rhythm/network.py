"""The small network that says which beat of which metre each beat of a grid sounds like.

It is written once, so that NumPy runs it and PyTorch trains it.
"""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from chordpath_core.io.archive import read_archive
from chordpath_core.rhythm.metre import Metre, felt_beats

Tensor = Any  # a NumPy array or a PyTorch tensor

METRES: tuple[Metre, ...] = ((4, 4), (3, 4), (2, 4), (6, 8), (12, 8))
SHIPPED = Path(__file__).with_name("rhythm.npz")
KIND = "rhythm model"
# The beats before and after that each layer sees.
LAYERS = {"near": (-2, -1, 0, 1, 2), "far": (-4, -3, 0, 3, 4)}


CLASSES = tuple((metre, position) for metre in METRES for position in range(felt_beats(metre)))


def beat_logits(
    weights: Mapping[str, Tensor], inputs: Tensor, dropout: Callable[[Tensor], Tensor] = lambda x: x
) -> Tensor:
    """(beats, inputs) to (beats, CLASSES), on a scale that is shared between all grids."""
    x = (inputs @ weights["input"] + weights["input.bias"]).clip(0)
    for name, offsets in LAYERS.items():
        seen = dropout(x)
        mixed = seen @ weights[name][offsets.index(0)] + weights[f"{name}.bias"]
        for offset, weight in zip(offsets, weights[name], strict=True):
            if offset < 0:
                mixed[-offset:] += seen[:offset] @ weight
            elif offset > 0:
                mixed[:-offset] += seen[offset:] @ weight
        x = x + mixed.clip(0)
    return x @ weights["output"] + weights["output.bias"]


@cache
def shipped_weights() -> Mapping[str, Tensor]:
    with read_archive(SHIPPED, KIND) as (_, arrays):
        return {name: array.astype("f4") for name, array in arrays.items()}
