"""LPIPS (Zhang et al. 2018), version 0.1, on VGG-16."""

import io
import zipfile
from functools import partial
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..models.downloads import from_index
from ..models.outside import RemoteAsset
from ..nets.layers import resize
from ..train.pretrained import VGG

_SIDE = 256
_RELEASE = RemoteAsset(
    "LPIPS layers",
    "BSD",
    "lpips-0.1.4-py3-none-any.whl",
    53_763,
    "fd537af5828b69d2e6ffc0a397bd506dbc28ca183543617690844c08e102ec5e",
    partial(from_index, "lpips==0.1.4"),
)


class LPIPS(nn.Module):
    def __init__(self, folder: Path | None) -> None:
        """Its linear layers are read out of its authors' release, which is never imported."""
        super().__init__()
        self.vgg = VGG(stages=5)
        with zipfile.ZipFile(_RELEASE.path(folder)) as archive:
            saved = io.BytesIO(archive.read("lpips/weights/v0.1/vgg.pth"))
        state = torch.load(saved, "cpu", weights_only=True)
        self.weights = nn.ParameterList(state[f"lin{i}.model.1.weight"] for i in range(5))

    def features(self, picture: Tensor) -> list[Tensor]:
        return [F.normalize(tap.float()) for tap in self.vgg(resize(picture, _SIDE))]

    def forward(self, first: list[Tensor], second: list[Tensor]) -> Tensor:
        levels = zip(first, second, self.weights, strict=True)
        return torch.stack(
            [((a - b).square().mean((2, 3), True) * w).sum() for a, b, w in levels]
        ).sum()
