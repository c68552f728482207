"""An e4e-style encoder: one point of W, and small offsets from it for the finer rows."""

import torch
from torch import Tensor, nn

from .latent import LATENT_SIZE, ROWS, SHAPE_ROWS
from .layers import conv_block
from .resnet import ResNetTrunk

ENCODER_SIDE = 256
_GROUP_OF_ROW = [0] * 5 + [1] * 2 + [2] * 2 + [3] * (ROWS - SHAPE_ROWS)
_GROUPS = 4


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.trunk = ResNetTrunk(last_blocks=1)
        self.shrink = conv_block(256, 160, stride=2)
        self.mix = conv_block(160, 160)
        self.layout = nn.Sequential(conv_block(160, 96, stride=2), nn.Flatten())
        self.summary = nn.Sequential(nn.Linear(96 * 16 + 64 + 128, 512), nn.LayerNorm(512))
        self.heads = nn.Linear(512, _GROUPS * LATENT_SIZE)
        nn.init.normal_(self.heads.weight, std=1e-3)

    def forward(self, picture: Tensor) -> Tensor:
        """The whitened N×18×512 latent of a 256 px aligned crop."""
        fine, middle, coarse = self.trunk(picture)
        x = self.shrink(coarse)
        colour = [level.mean(dim=(2, 3)) for level in (fine, middle)]
        summary = self.summary(torch.cat([self.layout(x + self.mix(x)), *colour], dim=1))
        codes = self.heads(summary).float().unflatten(1, (_GROUPS, LATENT_SIZE))
        base, offsets = codes[:, :1], codes[:, 1:]
        return torch.cat([base, base + offsets], dim=1)[:, _GROUP_OF_ROW]
