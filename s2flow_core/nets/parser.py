"""A DeepLabV3-style face parser: atrous pyramid pooling, then a light decoder."""

import torch
from torch import Tensor, nn

from ..labels import LABEL_COUNT
from .layers import conv_block, resize
from .resnet import ResNetTrunk


class Parser(nn.Module):
    def __init__(self, outputs: int = LABEL_COUNT) -> None:
        super().__init__()
        self.trunk = ResNetTrunk()
        self.pyramid = nn.ModuleList(
            [conv_block(256, 64, 1), *(conv_block(256, 64, dilation=rate) for rate in (2, 5, 9))]
        )
        self.whole_picture = nn.Conv2d(256, 96, 1)
        self.merge = conv_block(256, 96, 1)
        self.from_middle = conv_block(128, 96, 1)
        self.decode_middle = conv_block(96, 64)
        self.from_fine = conv_block(64, 64, 1)
        self.decode_fine = nn.Sequential(conv_block(64, 64), conv_block(64, 64))
        self.classify = nn.Conv2d(64, outputs, 1)

    def forward(self, picture: Tensor) -> Tensor:
        """Logits at a quarter of the side of a 512 px picture."""
        return self.decode(*self.trunk(picture))

    def decode(self, fine: Tensor, middle: Tensor, coarse: Tensor) -> Tensor:
        x = self.merge(torch.cat([branch(coarse) for branch in self.pyramid], dim=1))
        x = x + self.whole_picture(coarse.mean(dim=(2, 3), keepdim=True))
        x = self.decode_middle(resize(x, middle.shape[-1]) + self.from_middle(middle))
        x = self.decode_fine(resize(x, fine.shape[-1]) + self.from_fine(fine))
        return self.classify(x).float()
