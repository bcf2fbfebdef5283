"""`python -m training.form DATA` trains the two networks that find a piece's sections.

It learns from the section letters of billboard/train. Every sixth song is kept back, for choosing
the thresholds in `chordpath_core.decoding.form`.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from chordpath_core.arrays import Floats
from chordpath_core.decoding import form_networks
from chordpath_core.decoding.form import in_steps
from chordpath_core.decoding.repetition import STEP_SECONDS, boundary_features, pair_features
from training.form_data import Song, read_song

_HELD_OUT_EVERY = 6

_WIDTH = 24
_COPIES = 3  # of each song, at different tempos. The last has chords alone, as clean as MIDI
_TEMPO_RANGE = 0.2
_TARGET_STEPS = 2.0  # the standard deviation of the bump that marks a boundary
_MISPLACED_STEPS = 2.0  # and of the error in the sections that the second network learns from
_EPOCHS, _SONGS_PER_BATCH, _LEARNING_RATE, _WEIGHT_DECAY = 8, 4, 4e-3, 0.1

Weights = dict[str, torch.Tensor]


class _Example(NamedTuple):
    features: torch.Tensor
    matches: torch.Tensor
    match_weights: torch.Tensor
    boundaries: torch.Tensor
    pairs: torch.Tensor
    same: torch.Tensor
    pair_weights: torch.Tensor


def train(songs: Sequence[Song], seed: int = 0) -> dict[str, Floats]:
    random = np.random.default_rng(seed)
    torch.manual_seed(seed)
    examples = [example for song in songs for example in _examples(song, random)]
    weights = _initial_weights(examples[0].features.shape[-1], examples[0].pairs.shape[-1])
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=_WEIGHT_DECAY)
    order = np.concatenate([random.permutation(len(examples)) for _ in range(_EPOCHS)])
    batches = np.array_split(order, len(order) // _SONGS_PER_BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, len(batches))
    for batch in batches:
        optimiser.zero_grad()
        torch.autograd.backward(_loss(weights, [examples[index] for index in batch]))
        optimiser.step()
        schedule.step()
    return {name: tensor.detach().numpy() for name, tensor in weights.items()}


def _examples(song: Song, random: np.random.Generator) -> Iterator[_Example]:
    for copy in range(_COPIES):
        step = STEP_SECONDS * np.exp(random.uniform(-_TEMPO_RANGE, _TEMPO_RANGE))
        times = np.arange(0, song.edges[-1], step)
        chroma = song.chroma if copy < _COPIES - 1 else None
        music = in_steps(times, song.edges, song.chords, song.frame_edges, chroma)
        features, repeats = boundary_features(music)
        places, count = song.section_edges[:-1] / step, len(features)
        distances = abs(np.arange(count)[:, None] - places[1:]).min(axis=1, initial=count)
        moved = places + random.normal(0, _MISPLACED_STEPS, len(places))
        starts, kept = np.unique(np.r_[0, moved[1:]].clip(0, count - 1).astype(int), True)
        letters, shares = np.array(song.letters)[kept], np.diff(starts, append=count) / count
        arrays = (
            np.exp(-0.5 * (distances / _TARGET_STEPS) ** 2),
            pair_features(music, starts),
            letters[:, None] == letters,
            np.outer(shares, shares) * (1 - np.eye(len(shares))),
        )
        yield _Example(
            torch.tensor(features),
            torch.tensor(repeats.steps),
            *(torch.tensor(array, dtype=torch.float32) for array in (repeats.weights, *arrays)),
        )


def _loss(weights: Weights, batch: Sequence[_Example]) -> torch.Tensor:
    """The songs are joined end to end, since small tensors spend their time in overhead."""
    offsets = np.cumsum([0, *(len(example.features) for example in batch)]).tolist()
    logits = form_networks.boundary_logits(
        weights,
        torch.cat([example.features for example in batch]),
        torch.cat([e.matches + offset for e, offset in zip(batch, offsets, strict=False)], 1),
        torch.cat([example.match_weights for example in batch], 1),
    )
    loss = binary_cross_entropy_with_logits(logits, torch.cat([e.boundaries for e in batch]))
    for example in batch:
        logits = form_networks.same_section_logits(weights, example.pairs)
        logits = (logits + logits.T) / 2
        loss += binary_cross_entropy_with_logits(
            logits, example.same, example.pair_weights, reduction="sum"
        )
    return loss


def _initial_weights(features: int, pair_features: int) -> Weights:
    shapes: dict[str, tuple[int, ...]] = {
        "enter": (features, _WIDTH),
        "pair": (pair_features, _WIDTH),
    }
    shapes |= {
        f"{b}": (5 if b % 2 else 3, _WIDTH, _WIDTH) for b in range(len(form_networks.REACHES))
    }
    weights = {
        name: torch.randn(shape) / np.prod(shape[:-1]) ** 0.5 for name, shape in shapes.items()
    }
    weights |= {f"{name}.bias": torch.zeros(_WIDTH) for name in shapes}
    for name in ("leave", "same"):
        weights |= {name: torch.zeros(_WIDTH), f"{name}.bias": torch.zeros(1)}
    return {name: tensor.requires_grad_() for name, tensor in weights.items()}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def command(data: Path) -> None:
    paths = sorted((data / "billboard" / "train").glob("*.npz"))
    songs = [read_song(path) for index, path in enumerate(paths) if index % _HELD_OUT_EVERY]
    np.savez(form_networks.WEIGHTS_FILE, allow_pickle=False, **train(songs))


if __name__ == "__main__":
    command()
