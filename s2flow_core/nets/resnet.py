"""ResNet-18 as far as stride 16, under the usual key names so that ImageNet weights load."""

import torch.nn.functional as F
from torch import Tensor, nn

from .layers import conv_block, imagenet_normalised


class ResidualBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(outputs)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False)
        self.bn2 = nn.BatchNorm2d(outputs)
        self.downsample = (
            conv_block(inputs, outputs, 1, stride)[:2] if stride > 1 else nn.Identity()
        )

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(self.bn2(self.conv2(F.relu(self.bn1(self.conv1(x))))) + self.downsample(x))


def _layer(inputs: int, outputs: int, blocks: int) -> nn.Sequential:
    return nn.Sequential(*(ResidualBlock(outputs if i else inputs, outputs) for i in range(blocks)))


class ResNetTrunk(nn.Module):
    def __init__(self, last_blocks: int = 2) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False)
        self.bn1 = nn.BatchNorm2d(64)
        self.layer1 = _layer(64, 64, 2)
        self.layer2 = _layer(64, 128, 2)
        self.layer3 = _layer(128, 256, last_blocks)

    def forward(self, picture: Tensor) -> list[Tensor]:
        """Features at strides 4, 8 and 16."""
        fine, middle = self.shallow(picture)
        return [fine, middle, self.layer3(middle)]

    def shallow(self, picture: Tensor) -> list[Tensor]:
        x = F.relu(self.bn1(self.conv1(imagenet_normalised(picture).to(self.conv1.weight.dtype))))
        fine = self.layer1(F.max_pool2d(x, 3, 2, 1))
        return [fine, self.layer2(fine)]
