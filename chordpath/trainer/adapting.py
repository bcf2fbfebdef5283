"""Fine-tuning a shipped network on labelled pieces. This is the part that needs PyTorch."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import cycle

import numpy as np

from chordpath.trainer.config import TrainConfig
from chordpath.trainer.examples import Example, Windows, example, windows
from chordpath.trainer.gaussians import Progress
from chordpath.trainer.learner import Learner
from chordpath.trainer.pieces import Piece
from chordpath_core.model.model import Model
from chordpath_core.model.network_emissions import Network

# Gentle, so that a few pieces shift the network's habits without erasing what it knows.
_CONFIG = TrainConfig(steps=0, batch=8, learning_rate=5e-4, weight_decay=0.0, pool=512, fresh=4)
_WINDOW_FRAMES = 256
_EXAMPLES_KEPT = 64  # their features are a megabyte or two each


def adapted(
    start: Model, pieces: Sequence[Piece], progress: Progress, *, steps: int, seed: int
) -> Model:
    assert isinstance(start.emissions, Network)
    settings = replace(_CONFIG, steps=steps, seed=seed)
    supply, members = _supply(start, pieces, seed), list(start.emissions.members)
    for number, weights in enumerate(members):
        learner = Learner(weights, start.chords, start.emissions.scales, settings)
        for done, _ in enumerate(learner.descend(supply), number * steps + 1):
            progress(f"step {done:,} of {len(members) * steps:,}")
        # Rounded as the file holds them, so that the model that is scored is the one that is saved.
        members[number] = {
            name: w.astype(np.float16).astype(np.float32) for name, w in learner.weights.items()
        }
    return replace(start, emissions=replace(start.emissions, members=tuple(members)))


def _supply(model: Model, pieces: Sequence[Piece], seed: int) -> Iterator[Windows]:
    @lru_cache(maxsize=_EXAMPLES_KEPT)
    def labelled(piece: Piece) -> Example:
        assert piece.chords
        # With nothing to hold it, the key would drift as the layers under it change.
        keys = piece.keys or piece.analysis(model).keys
        frames, emissions = piece.frames(model), model.emissions
        assert isinstance(emissions, Network)
        frames = replace(frames, network_input=emissions.input_from(frames))
        return example(frames, piece.chords, keys, key_detail="mode" if piece.keys else "scale")

    random = np.random.default_rng(seed)
    for source in map(labelled, cycle(pieces)):
        count = min(len(source.chords) // _WINDOW_FRAMES + 1, _CONFIG.batch)
        yield windows([source], count, _WINDOW_FRAMES, random)
