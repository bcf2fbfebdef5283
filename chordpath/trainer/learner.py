"""Gradient descent on the core's network, with PyTorch."""

import math
from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch.nn import functional

from chordpath.trainer.config import TrainConfig
from chordpath.trainer.examples import Windows
from chordpath.trainer.optimiser import Optimiser
from chordpath_core.arrays import Floats
from chordpath_core.model import network
from chordpath_core.theory.vocabulary import Vocabulary

Batch = dict[str, torch.Tensor]

_KEY_LOSS, _CHANGE_LOSS = 0.4, 1.5  # beside the chords' 1
_WARM_UP = 0.03  # of the steps


def random_weights(shapes: dict[str, tuple[int, ...]], seed: int) -> dict[str, Floats]:
    """Each block starts close to doing nothing, which keeps a network without norms stable."""
    random = np.random.default_rng(seed)
    gains = {"bias": 0.0, "out": 0.2, "enter": 0.5, "leave": 0.3, "chord": 0.3, "pitch": 0.7}
    return {
        name: random.standard_normal(shape, np.float32)
        * (gains.get(name.rpartition(".")[2], 1.0) / math.sqrt(math.prod(shape[:-1])))
        for name, shape in shapes.items()
    }


class Learner:
    """A network's weights as one trainable vector."""

    def __init__(
        self, weights: dict[str, Floats], chords: Vocabulary, settings: TrainConfig
    ) -> None:
        torch.manual_seed(settings.seed)
        self._settings = settings
        self._on_gpu = settings.device.startswith("cuda")
        self._type = torch.bfloat16 if settings.bfloat16 else torch.float32
        self._shapes = {name: weight.shape for name, weight in weights.items()}
        flat = np.concatenate([weight.ravel() for weight in weights.values()])
        self._vector = torch.tensor(flat, device=settings.device, requires_grad=True)
        self._parts, self._shifts = (
            torch.tensor(constant, device=settings.device, dtype=self._type)
            for constant in (network.chord_parts(chords), network.SHIFTS)
        )

    @property
    def weights(self) -> dict[str, Floats]:
        return {
            name: w.numpy().copy() for name, w in self._named(self._vector.detach().cpu()).items()
        }

    def descend(self, supply: Iterator[Windows]) -> Iterator[torch.Tensor]:
        """Train on an endless supply of windows, yielding the loss after each step."""
        settings = self._settings
        pool = _Pool(supply, settings)
        rate = torch.tensor(0.0, device=settings.device)
        optimiser = Optimiser(self._vector, self._shapes, settings.decay, self._type)
        chosen = torch.zeros(settings.batch, dtype=torch.long, device=settings.device)

        def step() -> torch.Tensor:
            loss = self._loss({name: rows[chosen] for name, rows in pool.columns.items()})
            optimiser.step(torch.autograd.grad(loss, self._vector)[0], rate)
            return loss.detach()

        pool.fill(4 * settings.batch)
        run = _recorded(step) if self._on_gpu else step
        for done in range(settings.steps):
            pool.fill(4 * settings.batch + done * settings.fresh)
            chosen.random_(min(pool.received, settings.pool))
            progress = (done + 1) / settings.steps
            rate.fill_(settings.rate * min(progress / _WARM_UP, 1.02 - progress))
            yield run()

    @torch.no_grad()
    def accuracy(self, windows: Windows) -> tuple[float, float]:
        """The shares of time with the right chord and the right key, before any HMM."""
        batch = {
            name: torch.tensor(rows, device=self._settings.device) for name, rows in windows.items()
        }
        chords, keys, _ = self._logits(batch)
        return (
            float(_mean(chords.argmax(1) == _flat(batch["chords"]), batch["chord_weights"])),
            float(_mean(keys.argmax(1) == _flat(batch["keys"]), batch["key_weights"])),
        )

    def _named(self, vector: torch.Tensor) -> Batch:
        pieces = torch.split(vector, [math.prod(shape) for shape in self._shapes.values()])
        return {
            name: w.view(self._shapes[name]) for name, w in zip(self._shapes, pieces, strict=True)
        }

    def _logits(self, batch: Batch, dropout: float = 0) -> tuple[torch.Tensor, ...]:
        # Cloned so that each matrix is aligned in memory, as the fast kernels require.
        named = {name: w.clone() for name, w in self._named(self._vector.to(self._type)).items()}
        weights = network.expanded(named, self._shifts)
        features, shared = (
            batch[name].transpose(0, 1).to(self._type).contiguous()
            for name in ("features", "shared")
        )
        hidden = network.hidden(weights, features, shared, lambda x: functional.dropout(x, dropout))
        rows = hidden.flatten(0, 1)
        return (
            network.chord_logits(weights, rows, self._parts, torch).float(),
            network.key_logits(weights, rows).float(),
            network.change_logits(weights, rows).float(),
        )

    def _loss(self, batch: Batch) -> torch.Tensor:
        features = batch["features"]
        shown = torch.rand_like(features[:, :1, :1]) >= self._settings.channel_dropout
        blanked = {**batch, "features": features * shown}
        chords, keys, changes = self._logits(blanked, self._settings.dropout)
        chord_losses = functional.cross_entropy(
            chords, _flat(batch["chords"]).long(), reduction="none"
        )
        key_losses = functional.cross_entropy(keys, _flat(batch["keys"]).long(), reduction="none")
        change_losses = functional.binary_cross_entropy_with_logits(
            changes, _flat(batch["changes"]).float(), reduction="none"
        )
        return (
            _mean(chord_losses, batch["chord_weights"])
            + _KEY_LOSS * _mean(key_losses, batch["key_weights"])
            + _CHANGE_LOSS * _mean(change_losses, batch["change_weights"])
        )


class _Pool:
    """The latest windows, kept on the device."""

    def __init__(self, supply: Iterator[Windows], settings: TrainConfig) -> None:
        self._supply, self._settings = supply, settings
        self.columns: Batch = {}
        self.received = 0

    def fill(self, wanted: float) -> None:
        size, device = self._settings.pool, self._settings.device
        while self.received < wanted:
            arrivals = {name: torch.from_numpy(rows) for name, rows in next(self._supply).items()}
            count = len(arrivals["chords"])
            places = torch.arange(self.received, self.received + count, device=device) % size
            for name, rows in arrivals.items():
                if name not in self.columns:
                    self.columns[name] = rows.new_zeros((size, *rows.shape[1:]), device=device)
                self.columns[name][places] = rows.to(device)
            self.received += count


def _flat(rows: torch.Tensor) -> torch.Tensor:
    """(windows, frames) in the order of the network's rows."""
    return rows.T.reshape(-1)


def _mean(values: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    amounts = _flat(weights).float()
    return (values * amounts).sum() / amounts.sum().clamp(min=1)


def _recorded(step: Callable[[], torch.Tensor]) -> Callable[[], torch.Tensor]:
    """The step as a CUDA graph: its kernels are so small that launching them would dominate."""
    side = torch.cuda.Stream()  # type: ignore[no-untyped-call]
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):  # the rate is still 0, so these only set up the optimiser
            step()
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        loss = step()

    def replay() -> torch.Tensor:
        graph.replay()
        return loss

    return replay
