"""Two small networks, written once so that NumPy runs them and `training.form` trains them."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

Tensor = Any  # a NumPy array or a PyTorch tensor

WEIGHTS_FILE = Path(__file__).with_name("form.npz")
REACHES = (1, 2, 4, 8, 16)  # steps to each side that each block looks


@cache
def shipped_weights() -> dict[str, Tensor]:
    with np.load(WEIGHTS_FILE) as archive:
        return dict(archive)


def boundary_logits(
    weights: Mapping[str, Tensor], features: Tensor, matches: Tensor, match_weights: Tensor
) -> Tensor:
    """The log odds that a section starts at each step.

    Each block mixes in the steps to either side, and those where the same music is heard again.
    So a boundary that is plain in one verse is also found in the others.
    """
    hidden = (features @ weights["enter"] + weights["enter.bias"]).clip(0)
    index = np.arange(len(hidden))
    for block, reach in enumerate(REACHES):
        views = [hidden, *(hidden[(index + way).clip(0, index[-1])] for way in (-reach, reach))]
        if block % 2:
            views += list((hidden[matches] * match_weights[..., None]).sum(2))
        mixed = sum(view @ part for view, part in zip(views, weights[f"{block}"], strict=True))
        hidden = hidden + (mixed + weights[f"{block}.bias"]).clip(0)
    return hidden @ weights["leave"] + weights["leave.bias"]


def same_section_logits(weights: Mapping[str, Tensor], features: Tensor) -> Tensor:
    """The log odds that two sections share a letter."""
    hidden = (features @ weights["pair"] + weights["pair.bias"]).clip(0)
    return hidden @ weights["same"] + weights["same.bias"]
