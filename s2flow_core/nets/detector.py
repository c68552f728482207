"""Finds faces of one range of sizes. Run on a pyramid, it finds them all."""

import numpy as np
import torch
from torch import Tensor, nn

from .layers import conv_block, from_bytes
from .resnet import ResidualBlock

STRIDE = 8
SIDES = (20, 72)  # of the crops of the faces that it knows, in pixels
UNIT = 20  # pixels


class Detector(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv_block(3, 16, stride=2),
            conv_block(16, 32, stride=2),
            conv_block(32, 32),
            ResidualBlock(32, 64),
            ResidualBlock(64, 64),
            ResidualBlock(64, 64),
        )
        self.head = nn.Conv2d(64, 5, 1)

    def forward(self, picture: Tensor) -> Tensor:
        """For each cell: a logit, the way to a face's centre, and the complex logarithm of its
        reach. Both are in UNITs."""
        return self.head(self.body(picture.to(self.head.weight.dtype))).float()

    def maps_of(self, pictures: np.ndarray) -> np.ndarray:
        """The same, for N×H×W×3 bytes."""
        pixels = torch.tensor(pictures, device=self.head.weight.device)
        return self(from_bytes(pixels)).cpu().numpy()
