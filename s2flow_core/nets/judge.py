"""The parser that measures edits. No loss and no other network ever learns from it."""

import torch
from torch import Tensor, nn

from ..labels import LABEL_COUNT
from .layers import conv_block, imagenet_normalised, resize

JUDGE_GRID, AGE_GRID = 24, 10
JUDGE_FEATURES = 768
ATTRIBUTES = ("Young", "Male", "No_Beard", "Heavy_Makeup")  # as CelebA names them


class Judge(nn.Module):
    """Frozen DINOv2 features say what is where, and a shallow branch finds the edges."""

    def __init__(self) -> None:
        super().__init__()
        self.meaning = nn.Sequential(conv_block(JUDGE_FEATURES, 128, 1), conv_block(128, 96))
        self.fine = nn.Sequential(conv_block(3, 32, 5, stride=4), conv_block(32, 32))
        self.middle = nn.Sequential(conv_block(32, 64, stride=2), conv_block(64, 64))
        self.decode_middle = nn.Sequential(conv_block(160, 64), conv_block(64, 32, dilation=2))
        self.decode_fine = nn.Sequential(conv_block(64, 32), conv_block(32, 32))
        self.classify = nn.Conv2d(32, LABEL_COUNT, 1)
        self.classify_middle = nn.Conv2d(32, LABEL_COUNT, 1)

    def forward(self, picture: Tensor, patches: Tensor) -> Tensor:
        """Logits at a quarter of the side of a 512 px picture."""
        fine = self.fine(imagenet_normalised(picture))
        middle = self.middle(fine)
        x = self.decode_middle(
            torch.cat([resize(self.meaning(patches), middle.shape[-1]), middle], dim=1)
        )
        x = resize(x, fine.shape[-1])
        return self.classify(self.decode_fine(torch.cat([x, fine], dim=1))) + self.classify_middle(
            x
        )


class Appraiser(nn.Linear):
    """The log odds of each of ATTRIBUTES, from DINOv2's description of a face."""

    def __init__(self) -> None:
        super().__init__(JUDGE_FEATURES, len(ATTRIBUTES))


class AgeAppraiser(nn.Module):
    """Years, from DINOv2's summary of a face's chip."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(JUDGE_FEATURES, 64), nn.GELU(), nn.Linear(64, 1))

    def forward(self, summary: Tensor) -> Tensor:
        return 35 + 20 * self.layers(summary)[:, 0]
