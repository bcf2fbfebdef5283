"""Gradient descent on the core's network, with PyTorch."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch.nn import functional

from chordpath.trainer import targets
from chordpath.trainer.config import TrainConfig
from chordpath.trainer.examples import Windows
from chordpath.trainer.muon import Muon
from chordpath_core.arrays import Floats
from chordpath_core.model import network
from chordpath_core.theory.vocabulary import Vocabulary

Batch = dict[str, torch.Tensor]

_KEY_LOSS, _CHANGE_LOSS = 0.5, 1.5  # beside the chords' 1
_WARM_UP = 0.03  # of the steps
_INNER = (".time", ".pitch", ".out", ".enter", ".leave")  # Muon trains these, and Adam the rest
_HEAD_RATE = 1.5  # Adam's, relative to Muon's
_MASK_BANK = 1 << 23  # random numbers, of which dropout takes a stretch: drawing them is slow
_LABELLED_STRIDE = 2  # neighbouring frames teach the same, so only every other one meets its label


def random_weights(shapes: dict[str, tuple[int, ...]], seed: int) -> dict[str, Floats]:
    """Each block starts close to doing nothing, which keeps a network without norms stable."""
    random = np.random.default_rng(seed)
    gains = {"bias": 0.0, "out": 0.2, "enter": 0.5, "leave": 0.3, "pitch": 0.7}
    gains |= dict.fromkeys(("chord", "bass", "key"), 0.2)
    return {
        name: random.standard_normal(shape, np.float32)
        * (gains.get(name.rpartition(".")[2], 1.0) / math.sqrt(math.prod(shape[:-1])))
        for name, shape in shapes.items()
    }


def convolve(x: torch.Tensor, taps: torch.Tensor, total: torch.Tensor) -> torch.Tensor:
    """Over time, as an image with its channels last: the layout that the fast kernels take."""
    image = x.reshape(1, len(x), -1, x.shape[-1]).permute(0, 3, 1, 2)
    image = functional.conv2d(image, taps.permute(2, 1, 0)[..., None], padding=(1, 0))
    return total + image.permute(0, 2, 3, 1).reshape(x.shape)


class Learner:
    """One network in training, which scores these chords and scales."""

    def __init__(
        self,
        weights: dict[str, Floats],
        chords: Vocabulary,
        scales: tuple[str, ...],
        config: TrainConfig,
    ) -> None:
        torch.manual_seed(config.seed)
        torch.set_flush_denormal(True)  # the gradients of unlikely chords would slow a CPU down
        self._config = config
        self._type = torch.bfloat16 if config.bfloat16 else torch.float32
        self._shapes = {name: weight.shape for name, weight in weights.items()}
        # Kept as matrices, which is all that Muon takes.
        self._matrices = {
            name: self._tensor(weight.reshape(-1, weight.shape[-1])).requires_grad_()
            for name, weight in weights.items()
        }
        shapes = chords[:-1:12]
        self._parts = self._tensor(network.chord_parts(shapes)).to(self._type)
        self._chord_credits = self._tensor(targets.chord_credits(shapes)).log()
        self._key_credits = self._tensor(targets.key_credits(scales)).log()
        kept = torch.rand(_MASK_BANK if config.dropout else 0) >= config.dropout
        self._masks = (kept / (1 - config.dropout)).to(config.device, self._type)

    @property
    def weights(self) -> dict[str, Floats]:
        return {
            name: matrix.detach().cpu().numpy().reshape(self._shapes[name]).copy()
            for name, matrix in self._matrices.items()
        }

    def descend(self, supply: Iterator[Windows]) -> Iterator[float]:
        """Train on an endless supply of windows, yielding the loss after each step."""
        config, pool = self._config, _Pool(supply, self._config)
        inner = [matrix for name, matrix in self._matrices.items() if name.endswith(_INNER)]
        outer = [matrix for name, matrix in self._matrices.items() if not name.endswith(_INNER)]
        rate, decay = config.learning_rate, config.weight_decay
        optimisers = (
            Muon(inner, rate, decay),
            torch.optim.AdamW(outer, _HEAD_RATE * rate, (0.9, 0.99), weight_decay=decay / 4),
        )

        def schedule(step: int) -> float:
            progress = (step + 1) / config.steps
            return min(progress / _WARM_UP, 1.02 - progress)

        schedules = [torch.optim.lr_scheduler.LambdaLR(each, schedule) for each in optimisers]
        for step in range(config.steps):
            pool.fill(8 * config.batch + step * config.fresh)
            loss = self._loss(pool.batch())
            loss.backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_([*inner, *outer], 1.0)
            for optimiser, scheduled in zip(optimisers, schedules, strict=True):
                optimiser.step()
                optimiser.zero_grad()
                scheduled.step()
            yield loss.item()

    def _tensor(self, array: Floats) -> torch.Tensor:
        return torch.tensor(array, dtype=torch.float32, device=self._config.device)

    def _rectify(self, x: torch.Tensor) -> torch.Tensor:
        if not self._config.dropout:
            return x.relu_()
        first = int(torch.randint(_MASK_BANK - x.numel(), ()))
        return x.relu_() * self._masks[first : first + x.numel()].view(x.shape)

    def _loss(self, batch: Batch) -> torch.Tensor:
        """The batch's arrays start with (frames, windows)."""
        weights = network.expanded(
            {name: m.to(self._type).view(self._shapes[name]) for name, m in self._matrices.items()}
        )
        features = batch["features"]
        shown = torch.rand_like(features[:1, :, :1]) >= self._config.channel_dropout
        inputs = (features * shown).to(self._type), batch["shared"].to(self._type)
        hidden = network.hidden(weights, *inputs, network.Kernels(convolve, self._rectify))
        change_losses = functional.binary_cross_entropy_with_logits(
            network.change_logits(weights, hidden.flatten(0, 1)).float(),
            batch["changes"].flatten().float(),
            reduction="none",
        )
        some = slice(int(torch.randint(_LABELLED_STRIDE, ())), None, _LABELLED_STRIDE)
        rows = hidden[some].flatten(0, 1)
        chord_losses = self._chord_losses(weights, rows, batch["chords"][some].flatten().long())
        keys = batch["keys"][some].flatten().long()
        key_logits = network.key_logits(weights, rows).float()
        key_losses = key_logits.logsumexp(1) - _met(key_logits, keys, self._key_credits)
        return (
            _mean(chord_losses, batch["chord_weights"][some])
            + _KEY_LOSS * _mean(key_losses, batch["key_weights"][some])
            + _CHANGE_LOSS * _mean(change_losses, batch["change_weights"])
        )

    def _chord_losses(
        self, weights: network.Weights, rows: torch.Tensor, chords: torch.Tensor
    ) -> torch.Tensor:
        logits = network.chord_logits(weights, rows, self._parts, torch).float()
        named = chords != targets.NO_CHORD_TARGET
        chords = chords * named
        met = _met(logits[:, :-1], chords, self._chord_credits)
        if "bass" in weights:
            labels, roots = chords // 12, (chords % 12).cpu().numpy()
            shapes = self._chord_credits.argmax(1)[labels]
            basses = network.bass_logits(weights, rows, np.arange(len(rows)), roots, shapes)
            met = met - functional.cross_entropy(basses.float(), labels % 12, reduction="none")
        losses: torch.Tensor = logits.logsumexp(1) - torch.where(named, met, logits[:, -1])
        return losses


def _met(logits: torch.Tensor, wanted: torch.Tensor, log_credits: torch.Tensor) -> torch.Tensor:
    """The log of the total score that meets each target, of logits that run through 12 roots."""
    roots = (wanted % 12)[:, None, None].expand(-1, log_credits.shape[1], 1)
    on_root = logits.reshape(len(logits), -1, 12).gather(2, roots)[..., 0]
    return (on_root + log_credits[wanted // 12]).logsumexp(1)


def _mean(values: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    amounts = weights.flatten().float()
    return (values * amounts).sum() / amounts.sum().clamp(min=1)


class _Pool:
    """The latest windows, kept on the device in half precision."""

    def __init__(self, supply: Iterator[Windows], config: TrainConfig) -> None:
        self._supply, self._config = supply, config
        self._columns: Batch = {}
        self._received = 0

    def fill(self, wanted: float) -> None:
        size, device = self._config.pool, self._config.device
        while self._received < wanted:
            arrivals = {name: torch.from_numpy(rows) for name, rows in next(self._supply).items()}
            count = len(arrivals["chords"])
            places = torch.arange(self._received, self._received + count, device=device) % size
            for name, rows in arrivals.items():
                rows = (rows.half() if rows.is_floating_point() else rows).to(device)
                if name not in self._columns:
                    self._columns[name] = rows.new_zeros((size, *rows.shape[1:]))
                self._columns[name][places] = rows
            self._received += count

    def batch(self) -> Batch:
        """Random windows, each array starting with (frames, windows)."""
        chosen = torch.randint(min(self._received, self._config.pool), (self._config.batch,))
        return {n: rows[chosen].transpose(0, 1).contiguous() for n, rows in self._columns.items()}
