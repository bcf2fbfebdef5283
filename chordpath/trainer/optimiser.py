"""Muon for the network's inner matrices and Adam for the rest, on one flat vector.

Muon (Jordan et al., 2024) steps along the momentum with its singular values all set to 1. PyTorch's
own takes one matrix at a time, which for many small ones costs more than the network does.
"""

import math

import torch

_MOMENTUM, _VARIANCE_MEMORY = 0.92, 0.99
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)  # five rounds bring every singular value near 1
_ADAM_SIZE = 0.25  # Adam's typical step, which Muon's is scaled to so that one rate suits both
_INNER = (".time", ".pitch", ".out", ".enter", ".leave")


class Optimiser:
    def __init__(
        self,
        vector: torch.Tensor,
        shapes: dict[str, tuple[int, ...]],
        decay: float,
        precision: torch.dtype,
    ) -> None:
        self._vector, self._decay, self._precision = vector, decay, precision
        self._mean, self._variance = torch.zeros_like(vector), torch.zeros_like(vector)
        self._steps = vector.new_zeros(())
        places = torch.arange(len(vector)).split([math.prod(s) for s in shapes.values()])  # type: ignore[no-untyped-call]
        matrices = [
            own.view(-1, shape[-1])
            for own, (name, shape) in zip(places, shapes.items(), strict=True)
            if name.endswith(_INNER)
        ]
        # All of them as one batch, padded with the place of a zero that follows the vector.
        rows, columns = (max(matrix.shape[axis] for matrix in matrices) for axis in (0, 1))
        batch = torch.full((len(matrices), rows, columns), len(vector))
        for padded, matrix in zip(batch, matrices, strict=True):
            padded[: matrix.shape[0], : matrix.shape[1]] = matrix
        origins = torch.full((len(vector) + 1,), -1)
        origins[batch.ravel()] = torch.arange(batch.numel())
        sizes = torch.tensor([_ADAM_SIZE * math.sqrt(max(matrix.shape)) for matrix in matrices])
        self._batch, self._origins, self._sizes = (
            tensor.to(vector.device) for tensor in (batch, origins[:-1], sizes[:, None, None])
        )

    @torch.no_grad()
    def step(self, gradient: torch.Tensor, rate: torch.Tensor) -> None:
        gradient = gradient / gradient.norm().clamp(min=1)
        self._steps += 1
        self._mean.lerp_(gradient, 1 - _MOMENTUM)
        self._variance.lerp_(gradient**2, 1 - _VARIANCE_MEMORY)
        ahead = gradient.lerp(self._mean, _MOMENTUM)
        adam = ahead / ((self._variance / (1 - _VARIANCE_MEMORY**self._steps)).sqrt() + 1e-9)
        matrices = torch.cat([ahead, ahead.new_zeros(1)])[self._batch].to(self._precision)
        muon = self._sizes * _orthogonal(matrices)
        direction = torch.where(self._origins >= 0, muon.ravel()[self._origins], adam)
        self._vector -= rate * (direction + self._decay * self._vector)


def _orthogonal(matrices: torch.Tensor) -> torch.Tensor:
    a, b, c = _NEWTON_SCHULZ
    x: torch.Tensor = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = x.mT @ x
        x = a * x + x @ (b * gram + c * gram @ gram)
    return x
