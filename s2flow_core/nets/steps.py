"""Sliders that were made from example photos: steps in W, which suit any flow or generator."""

import torch
from torch import Tensor, nn

from .latent import LATENT_SIZE, ROWS

# Each acts from this row on. The rows before it would change the face's shape.
FIRST_ROWS = {"beard": 3, "makeup": 9}


class Steps(nn.Module):
    steps: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("steps", torch.zeros(len(FIRST_ROWS), LATENT_SIZE))

    def forward(self, amounts: list[float]) -> Tensor:
        """The 18×512 step of a latent."""
        shares = [
            [a * (row >= first) for a, first in zip(amounts, FIRST_ROWS.values(), strict=True)]
            for row in range(ROWS)
        ]
        return self.steps.new_tensor(shares) @ self.steps
