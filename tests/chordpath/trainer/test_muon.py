import pytest

pytest.importorskip("torch")

import torch

from chordpath.trainer.muon import Muon


@pytest.mark.parametrize("shape", [(24, 8), (8, 24)])
def test_it_moves_a_matrix_as_pytorchs_own_does(shape):
    torch.manual_seed(0)
    start = torch.randn(shape)
    ours, theirs = start.clone().requires_grad_(), start.clone().requires_grad_()
    optimisers = (
        Muon([ours], 0.1, 0.2),
        torch.optim.Muon([theirs], 0.1, 0.2, momentum=0.92, adjust_lr_fn="match_rms_adamw"),
    )
    for gradient in torch.randn(4, *shape):
        ours.grad, theirs.grad = gradient.clone(), gradient.clone()
        for optimiser in optimisers:
            optimiser.step()
    assert (ours - theirs).norm() < 0.03 * (theirs - start).norm()
