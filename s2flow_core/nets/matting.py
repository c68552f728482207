"""A U-Net that turns a rough hair label into a matte, down to single strands."""

from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .layers import conv_block

STRIDE = 32  # a picture's side must be a multiple of it
_WIDTHS = (24, 40, 56, 64, 64)  # at strides 2 to 32
_FINEST = 8


class Matting(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(conv_block(7, _WIDTHS[0], stride=2), conv_block(*_WIDTHS[:1] * 2))
        steps = list(pairwise(_WIDTHS))
        self.down = nn.ModuleList(
            nn.Sequential(conv_block(fine, coarse, stride=2), conv_block(coarse, coarse))
            for fine, coarse in steps
        )
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in steps)
        self.up = nn.ModuleList(conv_block(fine, fine) for fine, _ in steps)
        self.broad = nn.Conv2d(_WIDTHS[0], 4 * _FINEST, 1)
        self.detail = nn.Conv2d(7, _FINEST, 3, padding=1)
        self.head = nn.Conv2d(_FINEST, 1, 3, padding=1)
        self.contrast = nn.Conv2d(_WIDTHS[0], 6, 1)

    def forward(self, picture: Tensor, label: Tensor) -> tuple[Tensor, Tensor]:
        """The opacity, not yet clipped to [0, 1]; and the hair's colour less what is behind it.

        The picture is in [0, 1].
        """
        log = (picture + 0.08).log()
        given = torch.cat([2 * picture - 1, log - _hair_nearby(log, label), 2 * label - 1], dim=1)
        given = given.to(self.head.weight.dtype, memory_format=torch.channels_last)
        levels = [self.stem(given)]
        for down in self.down:
            levels.append(down(levels[-1]))
        x = levels.pop()
        for narrow, up in zip(self.narrow[::-1], self.up[::-1], strict=True):
            x = up(_doubled(narrow(x)) + levels.pop())
        fine = F.relu(F.pixel_shuffle(self.broad(x), 2) + self.detail(given))
        # A local linear function of the picture keeps its detail, as in the guided filter.
        slope, offset = _doubled(self.contrast(x)).float().chunk(2, dim=1)
        return self.head(fine).float() + 0.5, slope * (picture - 0.5) + offset


def _doubled(x: Tensor) -> Tensor:
    return F.interpolate(x, scale_factor=2, mode="bilinear")


def _hair_nearby(picture: Tensor, label: Tensor) -> Tensor:
    """The mean of the labelled hair around each pixel, or of all of it where there is none."""
    cells = F.avg_pool2d(torch.cat([picture * label, label], dim=1), 16)
    cells = cells * cells[:, 3:] ** 3  # those at the outline hold the background too
    sums = F.avg_pool2d(cells, 7, 1, 3) + 0.01 * cells.mean(dim=(2, 3), keepdim=True)
    return F.interpolate(sums[:, :3] / (sums[:, 3:] + 1e-8), picture.shape[2:], mode="bilinear")
