"""The Muon optimiser (Jordan et al., 2024), in single precision.

PyTorch's own works in bfloat16. On a processor without that, it takes a third of each step.
"""

from collections.abc import Iterable

import torch

_MOMENTUM = 0.92
_ROUNDS = 5
_LINEAR, _CUBIC, _QUINTIC = 3.4445, -4.775, 2.0315  # draws each singular value towards 1
_ADAM_RMS = 0.2  # the usual size of Adam's steps, so that one learning rate suits both


class Muon(torch.optim.Optimizer):
    """Moves each matrix along its Nesterov momentum, made orthogonal."""

    def __init__(self, matrices: Iterable[torch.Tensor], rate: float, decay: float) -> None:
        super().__init__(matrices, {"lr": rate})
        self._decay = decay

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
            direction = _orthogonal(matrix.grad.lerp(momentum, _MOMENTUM))
            matrix *= 1 - group["lr"] * self._decay
            matrix -= group["lr"] * _ADAM_RMS * max(matrix.shape) ** 0.5 * direction


def _orthogonal(matrix: torch.Tensor) -> torch.Tensor:
    """Roughly, by Newton-Schulz iteration on the shorter side."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(_ROUNDS):
        gram = matrix @ matrix.T
        matrix = _LINEAR * matrix + (_CUBIC * gram + _QUINTIC * gram @ gram) @ matrix
    return matrix
