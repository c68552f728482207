"""Gradient descent on a latent, which both fitting and refining are."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor

from ..nets.latent import LATENT_SIZE, ROWS, SHAPE_ROWS, Generator

Descent = Iterator[tuple[float, Tensor]]

_BETAS = (0.7, 0.99)


def descend(
    generator: Generator,
    latent: Tensor,
    loss_of: Callable[[Tensor], Tensor],
    *,
    steps: int,
    rate: float,
    stiffness: float,
) -> Descent:
    """Yields how far it is and the latent after each step, so that callers can pause or stop.

    It moves all rows together and each shape row apart; `stiffness` holds them near the start.
    """
    own_row = torch.arange(ROWS, device=latent.device).clamp(max=SHAPE_ROWS) + 1
    shift = latent.new_zeros(1, SHAPE_ROWS + 2, LATENT_SIZE)
    mean, variance = torch.zeros_like(shift), torch.zeros_like(shift)

    def moved(shift: Tensor) -> Tensor:
        offsets = generator.offset(shift)
        return latent + offsets[:, :1] + offsets[:, own_row]

    # Adam, spelled out: torch.optim imports the compiler on first use, which takes seconds.
    for step in range(1, steps + 1):
        with torch.enable_grad():
            trial = shift.detach().requires_grad_()
            strain = trial[:, 0].square().mean() + 2 * trial[:, 1:].square().mean()
            (gradient,) = torch.autograd.grad(loss_of(moved(trial)) + stiffness * strain, trial)
        mean.lerp_(gradient, 1 - _BETAS[0])
        variance.lerp_(gradient.square(), 1 - _BETAS[1])
        scale = (variance / (1 - _BETAS[1] ** step)).sqrt() + 1e-8
        ramp = min(1, step / 2, 2.5 * (steps + 1 - step) / steps)
        shift -= rate * ramp * mean / (1 - _BETAS[0] ** step) / scale
        yield step / steps, moved(shift)
