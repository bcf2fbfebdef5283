"""Rebuild the rhythm model: `python -m training.rhythm DATA CLIPS`. It takes about ten minutes.

DATA is the data folder, and rendered clips are kept in the folder CLIPS. The model listens to the
audio model's odds of a chord change, so rebuild it after that one.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator

from chordpath_core.arrays import Bools, Floats, Ints
from chordpath_core.io.archive import write_archive
from chordpath_plugin.analyze import analyze_features
from chordpath_plugin.features.extractor import features_of_samples
from chordpath_plugin.features.spectrum import RATE
from chordpath_plugin.rhythm import cues, grids, network
from chordpath_plugin.rhythm.tracking import track_pulses
from training.rhythm_clips import Clip, clip

_CLIPS = 900
_VALIDATION_EVERY = 10
_WIDTH = 32
_EPOCHS, _BATCH = 14, 4
_LEARNING_RATE, _WEIGHT_DECAY, _DROPOUT = 6e-3, 0.15, 0.15
_TOLERANCE_SECONDS = 0.06

Weights = dict[str, torch.Tensor]


@dataclass(frozen=True, eq=False)
class Example:
    channels: Floats
    pulses: Floats
    beats: Floats
    classes: Ints  # of each beat


def example(sound: Clip) -> Example | None:
    """None where no pulse is found."""
    features = features_of_samples(sound.samples, RATE)
    trace = analyze_features(features).trace
    assert trace is not None
    found = cues.rhythm_cues(features, trace.change)
    pulses = track_pulses(found, insist=True)
    classes = network.CLASSES.index((sound.metre, 0)) + sound.positions
    return None if pulses is None else Example(found.channels, pulses, sound.beats, classes)


def fit(training: Sequence[Example], validation: Sequence[Example]) -> dict[str, Floats]:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    random, weights = np.random.default_rng(0), _initial_weights()
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=_WEIGHT_DECAY)
    steps = len(training) // _BATCH
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _LEARNING_RATE, _EPOCHS * steps, pct_start=0.1
    )
    for epoch in range(1, _EPOCHS + 1):
        for batch in random.permutation(len(training))[: steps * _BATCH].reshape(steps, -1):
            optimiser.zero_grad()
            for index in batch:
                other = training[int(random.integers(len(training)))]
                channels = _disturbed(training[index].channels, other.channels, random)
                _loss(weights, training[index], channels, _DROPOUT).backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_(weights.values(), _BATCH)
            optimiser.step()
            schedule.step()
        with torch.no_grad():
            loss = np.mean([_loss(weights, held, held.channels, 0) for held in validation])
        print(f"epoch {epoch}: validation loss {loss:.3f}", flush=True)
    return {name: weight.detach().numpy().astype(np.float16) for name, weight in weights.items()}


def _initial_weights() -> Weights:
    inputs, classes = grids.PARTS * cues.CHANNELS + 2, len(network.CLASSES)
    shapes: dict[str, tuple[int, ...]] = {"input": (inputs, _WIDTH), "output": (_WIDTH, classes)}
    shapes |= {name: (len(seen), _WIDTH, _WIDTH) for name, seen in network.LAYERS.items()}
    weights = {name: torch.randn(s) / np.prod(s[:-1]) ** 0.5 for name, s in shapes.items()}
    weights |= {f"{name}.bias": torch.zeros(shape[-1]) for name, shape in shapes.items()}
    return {name: weight.requires_grad_() for name, weight in weights.items()}


def _loss(weights: Weights, piece: Example, channels: Floats, dropout: float) -> torch.Tensor:
    """At each pulse, the true beat competes with every beat of every metre on every grid."""
    found = list(grids.beat_grids(piece.pulses, grids.beat_ratios(piece.pulses), channels))
    inputs = torch.from_numpy(np.concatenate([rows for _, rows in found]))
    logits = network.beat_logits(weights, inputs, lambda x: torch.nn.functional.dropout(x, dropout))
    firsts = np.cumsum([0, *(len(rows) for _, rows in found)])[:-1]
    beats = firsts + np.column_stack([grid.at_pulses for grid, _ in found])
    right = _true_classes(np.concatenate([grid.seconds for grid, _ in found]), piece)
    right = right[beats].reshape(len(beats), -1)
    known = right.any(axis=1)
    scores = logits[beats[known]].flatten(1)
    true_scores = scores.masked_fill(torch.from_numpy(~right[known]), -torch.inf)
    return (scores.logsumexp(1) - true_scores.logsumexp(1)).sum() / len(known)  # type: ignore[no-any-return]


def _true_classes(seconds: Floats, piece: Example) -> Bools:
    """(beats, CLASSES): a beat is true if it starts and ends with one of the piece's."""
    nearest = np.searchsorted((piece.beats[:-1] + piece.beats[1:]) / 2, seconds)
    near = np.abs(piece.beats[nearest] - seconds) < _TOLERANCE_SECONDS
    whole = np.append(near[:-1] & near[1:] & (np.diff(nearest) == 1), False)
    true: Bools = whole[:, None] & (piece.classes[nearest, None] == np.arange(len(network.CLASSES)))
    return true


def _disturbed(channels: Floats, other: Floats, random: Generator) -> Floats:
    """Less clean than a synthesiser: another balance, uneven accents, and stray events."""
    count, frames = channels.shape
    accents = np.repeat(random.lognormal(0, 0.2, (count, frames // 8 + 1)), 8, axis=1)[:, :frames]
    gains = random.lognormal(0, 0.2, (count, 1))
    if random.random() < 0.15:  # as from a poor model of chords
        gains[cues.CHANGE] *= random.random()
    if random.random() < 0.03:  # as from a table of chroma
        gains[: cues.CHANGE] = 0
    stray = np.roll(other, random.integers(frames), axis=1).take(range(frames), axis=1, mode="wrap")
    share = random.uniform(0, 0.5) * random.random((count, 1)) * (random.random() < 0.6)
    mixed: Floats = (channels * accents * (1 - share / 2) + stray * share) * gains
    return mixed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("clips", type=Path)
    arguments = parser.parse_args()
    arguments.clips.mkdir(parents=True, exist_ok=True)
    examples = [example(clip(arguments.data, arguments.clips, n)) for n in range(_CLIPS)]
    training = [e for n, e in enumerate(examples) if e and n % _VALIDATION_EVERY]
    validation = [e for e in examples[::_VALIDATION_EVERY] if e]
    write_archive(network.SHIPPED, network.KIND, {}, fit(training, validation))


if __name__ == "__main__":
    main()
