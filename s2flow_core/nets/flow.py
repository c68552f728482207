"""S²-Flow: a conditional continuous normalizing flow between W and a style space.

encode:  w → conditional Gaussian → integrate the field from 0 to 1 → style
decode:  the same backwards, under another mask's code
"""

from collections.abc import Callable, Mapping
from typing import cast

import torch
from torch import Tensor, nn
from torchdiffeq import odeint

from .embedder import CODE_SIZE, Embedder
from .latent import LATENT_SIZE

Velocity = Callable[[Tensor, Tensor], Tensor]

HIDDEN_LAYERS = 2
SOLVER_STEPS = 8  # the field is smooth, so fixed Runge-Kutta steps invert it
EDITING_SOLVER_STEPS = 2  # as in training; an edit is a difference, in which the errors cancel
_TOLERANCE = 1e-5


class ConcatSquash(nn.Module):
    """A linear layer, gated and shifted by time and the mask's code."""

    def __init__(self, code_size: int) -> None:
        super().__init__()
        self.linear = nn.Linear(LATENT_SIZE, LATENT_SIZE)
        self.from_code = nn.Linear(code_size, 2 * LATENT_SIZE)
        self.from_time = nn.Parameter(torch.zeros(2 * LATENT_SIZE))

    def forward(self, time: Tensor, x: Tensor, condition: Tensor) -> Tensor:
        gate, shift = condition.addcmul(time, self.from_time).chunk(2, dim=1)
        return shift.addcmul(self.linear(x), gate.sigmoid())


class Flow(nn.Module):
    mean_w: Tensor
    spread: Tensor  # a square root of the covariance of w given the mask
    inverse_spread: Tensor

    def __init__(self, code_size: int = CODE_SIZE, hidden_layers: int = HIDDEN_LAYERS) -> None:
        super().__init__()
        self.embedder = Embedder(code_size)
        self.expected = nn.Linear(code_size, LATENT_SIZE)
        self.layers = nn.ModuleList(ConcatSquash(code_size) for _ in range(hidden_layers + 1))
        self._layers = cast(list[ConcatSquash], list(self.layers))
        for parameter in self.layers[-1].parameters():
            nn.init.zeros_(parameter)  # a still field: training starts from the Gaussian
        self.register_buffer("mean_w", torch.zeros(LATENT_SIZE))
        self.register_buffer("spread", torch.eye(LATENT_SIZE))
        self.register_buffer("inverse_spread", torch.eye(LATENT_SIZE), persistent=False)
        self.register_load_state_dict_post_hook(lambda flow, _: flow.set_spread(flow.spread))

    @staticmethod
    def sizes_in(state: Mapping[str, Tensor]) -> tuple[int, int]:
        """The arguments that a saved flow was built with."""
        return state["expected.weight"].shape[1], sum(k.endswith("from_time") for k in state) - 1

    def set_spread(self, spread: Tensor) -> None:
        self.spread.copy_(spread)
        self.inverse_spread.copy_(self.spread.double().inverse())

    def encode(self, w: Tensor, code: Tensor, steps: int | None = SOLVER_STEPS) -> Tensor:
        """The style of N×512 latents whose masks have this code."""
        return _integrate(self.velocity(code), self._standardise(w, code), 0, 1, steps)[-1]

    def decode(self, style: Tensor, code: Tensor, steps: int | None = SOLVER_STEPS) -> Tensor:
        """The latents with this style and this mask code."""
        x = _integrate(self.velocity(code), style, 1, 0, steps)[-1]
        return self.mean_w + (x + self.expected(code)) @ self.spread

    @torch.enable_grad()
    def encode_with_likelihood(
        self, w: Tensor, code: Tensor, steps: int | None
    ) -> tuple[Tensor, Tensor]:
        """The style, and -log p(w | mask) per dimension, less a constant."""
        velocity = self.velocity(code)
        probe = torch.randn_like(w).sign()  # Hutchinson's estimate of the divergence

        def with_divergence(time: Tensor, state: Tensor) -> Tensor:
            x = state[:, :-1]
            change = velocity(time, x)
            (pulled,) = torch.autograd.grad(change, x, probe, create_graph=True)
            return torch.cat([change, (pulled * probe).sum(dim=1, keepdim=True)], dim=1)

        start = nn.functional.pad(self._standardise(w, code), (0, 1)).requires_grad_()
        end = _integrate(with_divergence, start, 0, 1, steps)[-1]
        style, log_determinant = end[:, :-1], end[:, -1]
        return style, style.square().mean(dim=1) / 2 - log_determinant / LATENT_SIZE

    def _standardise(self, w: Tensor, code: Tensor) -> Tensor:
        return (w - self.mean_w) @ self.inverse_spread - self.expected(code)

    def velocity(self, code: Tensor) -> Velocity:
        conditions = [layer.from_code(code) for layer in self._layers]

        def velocity(time: Tensor, x: Tensor) -> Tensor:
            for layer, condition in zip(self._layers[:-1], conditions, strict=False):
                x = layer(time, x, condition).tanh()
            return self._layers[-1](time, x, conditions[-1])

        return velocity


def _integrate(
    velocity: Velocity, x: Tensor, start: float, end: float, steps: int | None
) -> Tensor:
    """In fixed steps, or with None by the authors' adaptive solver."""
    if steps is None:
        span = x.new_tensor([start, end])
        return odeint(velocity, x, span, rtol=_TOLERANCE, atol=_TOLERANCE, method="dopri5")
    return odeint(velocity, x, torch.linspace(start, end, steps + 1, device=x.device), method="rk4")
