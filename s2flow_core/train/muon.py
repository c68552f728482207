"""Muon (Jordan et al. 2024) for convolutions. PyTorch's own takes only matrices."""

from typing import Any

import torch
from torch import nn

from ..inversion.optimise import orthogonalised

_MOMENTUM = 0.95


class Muon(torch.optim.AdamW):
    """Filters step equally far in every direction that they have. The rest step by AdamW."""

    def __init__(self, network: nn.Module, rate: float, decay: float) -> None:
        weights = [each for each in network.parameters() if each.requires_grad]
        super().__init__(weights, rate, weight_decay=decay)

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for x in group["params"]:
            if x.ndim == 4 and len(x) >= 16 and x.grad is not None:
                mean = self.state[x].setdefault("exp_avg", torch.zeros_like(x))
                self.state[x].setdefault("step", torch.zeros(()))  # which AdamW restores
                mean.lerp_(x.grad, 1 - _MOMENTUM)
                way = orthogonalised(x.grad.lerp(mean, _MOMENTUM).flatten(1))
                x.mul_(1 - group["lr"] * group["weight_decay"])
                # As long a step as AdamW's usually is.
                x.sub_(way.view(x.shape), alpha=group["lr"] * 0.2 * max(way.shape) ** 0.5)
                x.grad = None
        super().step()
