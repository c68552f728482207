"""StyleGAN2's generator (Karras et al. 2020), with every fixed gain folded into its weights."""

import math
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .latent import LATENT_SIZE, SHAPE_ROWS, SLOPE, Generator

CONFIG_F = (512, 512, 512, 512, 512, 256, 128, 64, 32)  # widths at sides 4, 8, ... 1024
_SHAPE_LEVELS = 5  # sides 4 to 64


def _smoothing_kernel(x: Tensor) -> Tensor:
    taps = x.new_tensor([0.25, 0.75, 0.75, 0.25])
    return taps.outer(taps).expand(x.shape[1], 1, 4, 4)


class Modulated(nn.Module):
    """Each sample has its own filters, so a batch runs as the groups of one convolution."""

    def __init__(self, inputs: int, outputs: int, kernel: int) -> None:
        super().__init__()
        self.style = nn.Linear(LATENT_SIZE, inputs)
        self.weight = nn.Parameter(torch.empty(outputs, inputs, kernel, kernel))
        self.bias = nn.Parameter(torch.empty(outputs, 1, 1))

    def filters(self, w: Tensor) -> Tensor:
        return self.weight * self.style(w)[:, None, :, None, None]


class ToRGB(Modulated):
    def forward(self, x: Tensor, w: Tensor) -> Tensor:
        pixels = self.filters(w).flatten(2) @ x.flatten(2)
        return pixels.unflatten(2, x.shape[2:]) + self.bias


class Layer(Modulated):
    def __init__(self, inputs: int, outputs: int, side: int) -> None:
        super().__init__(inputs, outputs, 3)
        self.noise = nn.Parameter(torch.empty(side, side))

    def forward(self, x: Tensor, w: Tensor) -> Tensor:
        count, filters = len(x), self.filters(w)
        norms = (filters.square().sum(dim=(2, 3, 4), keepdim=True) + 1e-8).sqrt()
        filters = filters * (math.sqrt(2) / norms)
        x = x.flatten(0, 1)[None]
        if x.shape[-1] < len(self.noise):
            x = F.conv_transpose2d(x, filters.transpose(1, 2).flatten(0, 1), stride=2, groups=count)
            x = F.conv2d(x, _smoothing_kernel(x), padding=1, groups=x.shape[1])
        else:
            x = F.conv2d(x, filters.flatten(0, 1), padding=1, groups=count)
        x = x.reshape(count, -1, *x.shape[2:]) + self.noise.to(x.dtype)
        return F.leaky_relu_(x.add_(self.bias), SLOPE)


class StyleGAN2(Generator):
    def __init__(self, widths: tuple[int, ...] = CONFIG_F) -> None:
        super().__init__()
        self.constant = nn.Parameter(torch.empty(1, widths[0], 4, 4))
        self.layers = nn.ModuleList([Layer(widths[0], widths[0], 4)])
        for index, (inputs, outputs) in enumerate(pairwise(widths)):
            side = 8 << index
            self.layers.extend([Layer(inputs, outputs, side), Layer(outputs, outputs, side)])
        self.to_rgb = nn.ModuleList(ToRGB(width, 3, 1) for width in widths)

    def features(self, latent: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
        """Their last three channels are the picture so far. The weights set the precision."""
        x = self.layers[0](self.constant.expand(len(latent), -1, -1, -1), latent[:, 0])
        state = x, self.to_rgb[0](x, latent[:, 1])
        for level in range(1, _SHAPE_LEVELS):
            features = torch.cat(self._level(level, *state, latent), 1).permute(0, 2, 3, 1)
            state = _apart(features)
        return features

    def finish(self, features: Tensor, latent: Tensor) -> Tensor:
        x, picture = _apart(features)
        for level in range(_SHAPE_LEVELS, len(self.to_rgb)):
            x, picture = self._level(level, x, picture, latent)
        return picture

    def tunable(self) -> dict[str, Tensor]:
        """From 16 to 64 px."""
        named = self.layers.named_parameters("layers")
        own = {
            f"layers.{row}.{kind}" for row in range(3, SHAPE_ROWS) for kind in ("weight", "bias")
        }
        return {name: values for name, values in named if name in own}

    def _level(
        self, level: int, x: Tensor, picture: Tensor, latent: Tensor
    ) -> tuple[Tensor, Tensor]:
        for row in (2 * level - 1, 2 * level):
            x = self.layers[row](x, latent[:, row])
        picture = F.conv_transpose2d(picture, _smoothing_kernel(picture), None, 2, 1, groups=3)
        return x, picture + self.to_rgb[level](x, latent[:, 2 * level + 1])


def _apart(features: Tensor) -> tuple[Tensor, Tensor]:
    channels = features.permute(0, 3, 1, 2)
    return channels[:, :-3], channels[:, -3:]
