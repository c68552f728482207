"""Tells one person's head from all else in a photo: neighbours, hands, cloth and background."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..labels import LABELS_OF, Region
from .layers import conv_block, resize
from .parser import Parser


def places(centre: complex, reach: complex, side: int) -> np.ndarray:
    """For a picture of this side: where each 8 px cell lies from the face, in crop sides."""
    y, x = 8 * np.indices((side // 8,) * 2, np.float32) + 3.5
    offsets = (x + 1j * y - centre) / (2 * reach)
    return np.stack([offsets.real, offsets.imag]).astype(np.float32)


def by_region(probabilities: Tensor) -> Tensor:
    """The parser's probabilities, summed for each region that it knows."""
    sums = [probabilities[:, list(labels)].sum(dim=1) for labels in LABELS_OF.values()]
    return torch.stack(sums, dim=1)


class Segmenter(nn.Module):
    """The parser, told which face is meant, and with finer edges."""

    def __init__(self) -> None:
        super().__init__()
        self.body = Parser(outputs=16)
        self.locate = nn.Sequential(nn.Conv2d(7, 48, 1), nn.ReLU(), nn.Conv2d(48, 128 + 256, 1))
        self.edges = conv_block(3, 16, stride=2)
        self.classify = nn.Sequential(
            nn.ReLU(), conv_block(16, 16), nn.Conv2d(16, len(Region), 3, padding=1)
        )

    def forward(self, picture: Tensor, where: Tensor) -> Tensor:
        """Logits at half the picture's side. `where` is from `places`."""
        distance = where.norm(dim=1, keepdim=True)
        rings = [torch.exp(-((distance / radius) ** 2)) for radius in (0.25, 0.5, 1)]
        where = torch.cat([(2 * where).tanh(), (2 * where).tanh().abs(), *rings], dim=1)
        early, late = self.locate(where.to(next(self.locate.parameters()))).split([128, 256], dim=1)
        fine, middle = self.body.trunk.shallow(picture)
        coarse = self.body.trunk.layer3(middle := middle + early)
        x = self.body.decode(fine, middle, coarse + F.avg_pool2d(late, 2)).to(fine.dtype)
        edges = self.edges(picture.to(fine.dtype, memory_format=torch.channels_last))
        return self.classify(resize(x, edges.shape[-1]) + edges).float()
