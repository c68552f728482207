"""Gradient descent, which fitting, tuning and refining all are."""

from collections.abc import Callable, Iterator, Sequence

import torch
from torch import Tensor

from ..nets.latent import LATENT_SIZE, ROWS, SHAPE_ROWS, Generator

_MOMENTUM = 0.7

Descent = Iterator[tuple[float, Tensor]]
"""How far it is and where, after each step, so that callers can pause or stop."""


# The optimisers are spelled out, since torch.optim imports the compiler, which takes a second.


def adam(x: Tensor, rate: float, loss_of: Callable[[], Tensor], steps: int) -> Iterator[float]:
    """In place."""
    mean, variance, betas = torch.zeros_like(x), torch.zeros_like(x), (0.7, 0.99)
    for step in range(1, steps + 1):
        with torch.enable_grad():
            x.requires_grad_()
            (gradient,) = torch.autograd.grad(loss_of(), x)
        mean.lerp_(gradient, 1 - betas[0])
        variance.lerp_(gradient.square(), 1 - betas[1])
        scale = (variance / (1 - betas[1] ** step)).sqrt() + 1e-8
        x.detach().addcdiv_(mean, scale, value=-rate * _ramp(step, steps) / (1 - betas[0] ** step))
        yield step / steps


def muon(
    weights: Sequence[Tensor],
    rate: float,
    loss_at: Callable[[int], Tensor],
    steps: int,
    dtype: torch.dtype,
) -> Iterator[float]:
    """In place, by Jordan et al. 2024: a step is as long in every direction that a matrix has, so
    fine detail is learned as soon as broad colour. `rate` is a share of each weight's spread."""
    sizes = [rate * float(x.std()) for x in weights]
    means = [torch.zeros_like(x.requires_grad_()) for x in weights]
    for step in range(1, steps + 1):
        with torch.enable_grad():
            gradients = torch.autograd.grad(loss_at(step), weights)
        for x, size, gradient, mean in zip(weights, sizes, gradients, means, strict=True):
            gradient = gradient / (gradient.norm() + 1e-20)
            mean.lerp_(gradient, 1 - _MOMENTUM)
            matrix = orthogonalised(gradient.lerp(mean, _MOMENTUM).reshape(len(x), -1).to(dtype))
            length = size * _ramp(step, steps) * max(matrix.shape) ** 0.5
            x.detach().sub_(matrix.reshape(x.shape), alpha=length)
        yield step / steps


def orthogonalised(x: Tensor) -> Tensor:
    """Newton-Schulz iterations bring each singular value near 1."""
    if x.shape[0] > x.shape[1]:
        return orthogonalised(x.T).T
    x = x / (x.norm() + 1e-20)
    for _ in range(5):
        gram = x @ x.T
        x = x.addmm(gram.addmm(gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


def _ramp(step: int, steps: int) -> float:
    return min(1, step / 2, 2.5 * (steps + 1 - step) / steps)


def optimise_latent(
    generator: Generator,
    latent: Tensor,
    loss_of: Callable[[Tensor], Tensor],
    *,
    steps: int,
    rate: float,
    stiffness: float,
) -> Descent:
    """Moves all rows together and each shape row apart. `stiffness` holds them near the start."""
    own_row = torch.arange(ROWS, device=latent.device).clamp(max=SHAPE_ROWS) + 1
    shift = latent.new_zeros(1, SHAPE_ROWS + 2, LATENT_SIZE)

    def moved(shift: Tensor) -> Tensor:
        offsets = generator.offset(shift)
        return latent + offsets[:, :1] + offsets[:, own_row]

    def loss() -> Tensor:
        strain = shift[:, 0].square().mean() + 2 * shift[:, 1:].square().mean()
        return loss_of(moved(shift)) + stiffness * strain

    for done in adam(shift, rate, loss, steps):
        yield done, moved(shift.detach())
