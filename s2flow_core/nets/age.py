"""A face's age in years, which tells the age slider where it starts and when it has arrived."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..box import Box
from .layers import conv_block, resize
from .resnet import ResNetTrunk

CHIP_SIDE = 112
OLDEST = 100
_CHIP = Box(73, 44, 241, 212)  # where UTKFace's framing lies in a 256 px aligned crop


def chip_of(crop: Tensor, side: int = CHIP_SIDE) -> Tensor:
    """Brows to chin, with no hair to judge by."""
    chip = resize(crop, 256)[_CHIP.of_batch].float()
    return F.interpolate(chip, side, mode="bilinear", antialias=True)


class AgeEstimator(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.trunk = ResNetTrunk(last_blocks=1)
        self.head = conv_block(256, 128, stride=2)
        self.classify = nn.Linear(128, OLDEST + 1)

    def forward(self, chip: Tensor) -> Tensor:
        """Logits of each whole year."""
        return self.classify(self.head(self.trunk(chip)[-1]).mean(dim=(2, 3))).float()

    def years(self, crop: Tensor) -> Tensor:
        """The expected age of N aligned crops, each seen mirrored too."""
        chip = chip_of(crop)
        logits = self(torch.cat([chip, chip.flip(3)]))
        return expected_years(logits).unflatten(0, (2, -1)).mean(dim=0)


def expected_years(logits: Tensor) -> Tensor:
    return (logits.softmax(dim=1) * torch.arange(OLDEST + 1, device=logits.device)).sum(dim=1)
