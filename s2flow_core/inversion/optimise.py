"""Gradient descent, which fitting, tuning and refining all are."""

from collections.abc import Callable, Iterator, Sequence

import torch
from torch import Tensor

from ..nets.latent import LATENT_SIZE, ROWS, SHAPE_ROWS, Generator

Descent = Iterator[tuple[float, Tensor]]
"""How far it is and where, after each step, so that callers can pause or stop."""


def adam(
    values: Sequence[Tensor],
    rates: Sequence[float],
    loss_of: Callable[[], Tensor],
    steps: int,
    warm_up: int = 2,
    betas: tuple[float, float] = (0.7, 0.99),
) -> Iterator[float]:
    """In place. Spelled out, since torch.optim imports the compiler, which takes seconds."""
    moments = [(torch.zeros_like(x), torch.zeros_like(x)) for x in values]
    for x in values:
        x.requires_grad_()
    for step in range(1, steps + 1):
        with torch.enable_grad():
            gradients = torch.autograd.grad(loss_of(), values)
        ramp = min(1, step / warm_up, 2.5 * (steps + 1 - step) / steps) / (1 - betas[0] ** step)
        for x, rate, gradient, (mean, variance) in zip(
            values, rates, gradients, moments, strict=True
        ):
            mean.lerp_(gradient, 1 - betas[0])
            variance.lerp_(gradient.square(), 1 - betas[1])
            scale = (variance / (1 - betas[1] ** step)).sqrt() + 1e-8
            x.detach().addcdiv_(mean, scale, value=-rate * ramp)
        yield step / steps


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

    for done in adam([shift], [rate], loss, steps):
        yield done, moved(shift.detach())
