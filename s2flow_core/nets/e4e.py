"""The e4e encoder (Tov et al. 2021), under its published key names."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .ir_se import IRSETrunk
from .latent import LATENT_SIZE, ROWS

_LEVEL_OF_ROW = [0] * 3 + [1] * 4 + [2] * 11  # each level of the pyramid doubles the side, from 16


class _Head(nn.Module):
    def __init__(self, halvings: int) -> None:
        super().__init__()
        self.convs = nn.Sequential()
        for _ in range(halvings):
            self.convs.extend([nn.Conv2d(LATENT_SIZE, LATENT_SIZE, 3, 2, 1), nn.LeakyReLU(0.01)])
        self.linear = nn.Linear(LATENT_SIZE, LATENT_SIZE)

    def forward(self, x: Tensor) -> Tensor:
        return self.linear(self.convs(x).flatten(1) / math.sqrt(LATENT_SIZE))


class E4E(IRSETrunk):
    average: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.styles = nn.ModuleList(_Head(4 + level) for level in _LEVEL_OF_ROW)
        self.latlayer1 = nn.Conv2d(256, LATENT_SIZE, 1)
        self.latlayer2 = nn.Conv2d(128, LATENT_SIZE, 1)
        self.register_buffer("average", torch.empty(ROWS, LATENT_SIZE))

    def forward(self, picture: Tensor) -> Tensor:
        """The N×18×512 latent of a 256 px aligned crop. Row 0 is near W, and the rest stray."""
        _, fine, middle, coarse = self.stages(picture)
        pyramid = [coarse]
        for side_way in (self.latlayer1(middle), self.latlayer2(fine)):
            above = F.interpolate(pyramid[-1], scale_factor=2, mode="bilinear", align_corners=True)
            pyramid.append(above + side_way)
        base, *offsets = (
            head(pyramid[level]) for head, level in zip(self.styles, _LEVEL_OF_ROW, strict=True)
        )
        return self.average + torch.stack([base, *(base + offset for offset in offsets)], dim=1)
