"""MobileStyleGAN (Belousov 2021), a 1024 px generator that shares StyleGAN2-FFHQ's W."""

from collections.abc import Callable
from itertools import pairwise
from typing import cast

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..box import Box
from ..labels import CROP_SIDE
from .latent import LATENT_SIZE, ROWS, SLOPE, Generator

WIDTHS = (512, 512, 512, 512, 512, 256, 128, 64)  # at sides 4, 8, ... 512
SHAPE_BLOCKS = 4

_BAND_PIXELS = 1 << 18  # on a CPU the last blocks run on this much at a time, to stay in cache
_WHOLE = Box.square(CROP_SIDE)

Styled = Callable[[Tensor, Box], Tensor]
"""A layer whose style is worked out. It takes features and the part of its frame to make."""


def _butterfly(x: Tensor) -> Tensor:
    """Four Haar sub-bands along the last axis, to the four pixels of a 2×2 square."""
    low, p, q, r = x.chunk(4, dim=-1)
    top, bottom, top_step, bottom_step = low + p, low - p, q + r, q - r
    corners = [top + top_step, top - top_step, bottom + bottom_step, bottom - bottom_step]
    return torch.cat(corners, dim=-1)


def _unfolded(x: Tensor) -> Tensor:
    """N×H×W×4C squares to N×2H×2W×C."""
    n, height, width, _ = x.shape
    return x.unflatten(3, (2, -1)).transpose(2, 3).reshape(n, 2 * height, 2 * width, -1)


def _cut(x: Tensor, box: Box) -> Tensor:
    return x[:, *box.slices]


def _pointwise(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """A convolution, which on AMD's CPUs is twice as fast as the same matrix product."""
    return F.conv2d(x.permute(0, 3, 1, 2), weight, bias).permute(0, 2, 3, 1)


class ModulatedPointwise(nn.Module):
    """The weights of a 1×1 convolution, and the style that scales its inputs."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.style = nn.Linear(LATENT_SIZE, inputs)
        self.weight = nn.Parameter(torch.empty(inputs, outputs))
        self.bias = nn.Parameter(torch.empty(outputs))


def _as_kernel(weight: Tensor, dtype: torch.dtype) -> Tensor:
    return weight.T.to(dtype)[:, :, None, None]


class SeparableLayer(nn.Module):
    def __init__(self, inputs: int, outputs: int, side: int) -> None:
        super().__init__()
        self.depthwise = nn.Conv2d(inputs, inputs, 3, padding=1, groups=inputs, bias=False)
        self.pointwise = ModulatedPointwise(inputs, outputs)
        self.noise = nn.Parameter(torch.empty(side, side, 1))

    def forward(self, w: Tensor, dtype: torch.dtype) -> Styled:
        style, kernel = self.pointwise.style(w), self.depthwise.weight
        # Styling the weights saves a pass over the pixels, but would make their gradient costly.
        folded = len(w) == 1 and not style.requires_grad
        kernel = (kernel * style.T[:, :, None, None] if folded else kernel).to(dtype)
        weight, bias = _as_kernel(self.pointwise.weight, dtype), self.pointwise.bias.to(dtype)

        def run(x: Tensor, box: Box) -> Tensor:
            x = F.conv2d(x.permute(0, 3, 1, 2), kernel, padding=1, groups=len(kernel))
            x = x.permute(0, 2, 3, 1)
            x = _pointwise(x if folded else x * style.to(x.dtype)[:, None, None], weight, bias)
            noise = self.noise[box.slices].to(x.dtype)
            # In place saves a large buffer, but on a view it makes the backward pass copy.
            return F.leaky_relu_(x + noise if x.requires_grad else x.add_(noise), SLOPE)

        return run


class Block(nn.Module):
    """Doubles the side. Takes features that its `style` has already scaled."""

    def __init__(self, inputs: int, outputs: int, side: int) -> None:
        super().__init__()
        self.style = nn.Linear(LATENT_SIZE, inputs)
        self.first = SeparableLayer(inputs // 4, outputs, side)
        self.second = SeparableLayer(outputs, outputs, side)


class MobileStyleGAN(Generator):
    """Features are N×H×W×C throughout."""

    def __init__(self) -> None:
        super().__init__()
        self.constant = nn.Parameter(torch.empty(1, WIDTHS[0], 4, 4))
        self.stem_style = nn.Linear(LATENT_SIZE, WIDTHS[0])
        self.stem = nn.Conv2d(WIDTHS[0], WIDTHS[0], 3, padding=1)
        self.stem_noise = nn.Parameter(torch.empty(4, 4))
        self.blocks = nn.ModuleList(
            Block(inputs, outputs, 8 << index)
            for index, (inputs, outputs) in enumerate(pairwise(WIDTHS))
        )
        self.head = ModulatedPointwise(WIDTHS[-1], 12)

    def features(self, latent: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
        """They are styled for the block that follows them."""
        x = self.constant * self.stem_style(latent[:, 0])[:, :, None, None]
        # At 4 px the convolution library spends longer on arranging weights than on the sums.
        patches = F.unfold(x, 3, padding=1).transpose(1, 2)
        x = F.linear(patches, self.stem.weight.flatten(1), self.stem.bias).unflatten(1, (4, 4))
        x = F.leaky_relu(x + self.stem_noise[..., None], SLOPE)
        x = (x * self._block(0).style(latent[:, 1])[:, None, None]).to(dtype)
        for index in range(SHAPE_BLOCKS):
            x = self._styled(index, latent, dtype)(x, Box.square(8 << index))
        return x

    def finish(self, features: Tensor, latent: Tensor) -> Tensor:
        dtype = features.dtype
        first, *last = (
            self._styled(i, latent, dtype) for i in range(SHAPE_BLOCKS, len(WIDTHS) - 1)
        )
        head = _as_kernel(_butterfly(self.head.weight), dtype), _butterfly(self.head.bias).to(dtype)
        coarse, bands = first(features, Box.square(128)), []
        for band in _WHOLE.bands(_BAND_PIXELS if features.is_cpu else CROP_SIDE**2):
            x, held = coarse, Box.square(128)
            for block, side in zip(last, (128, 256), strict=True):
                # A cut edge spoils what lies near it, so a margin goes in with the band.
                needed = band.rescaled(CROP_SIDE, side).padded(2, side)
                x, held = _cut(x, needed.within(held)), needed.rescaled(side, 2 * side)
                x = block(x, held)
            pixels = _unfolded(_pointwise(x, *head))
            bands.append(_cut(pixels, band.within(held.rescaled(512, CROP_SIDE))))
        return torch.cat(bands, dim=1).permute(0, 3, 1, 2)

    def tunable(self) -> dict[str, Tensor]:
        """Later blocks would learn the photo's colours so well that new teeth came out pink."""
        named = self.blocks[:SHAPE_BLOCKS].named_parameters("blocks")
        return {k: v for k, v in named if k.endswith(("pointwise.weight", "pointwise.bias"))}

    def _block(self, index: int) -> Block:
        return cast(Block, self.blocks[index])

    def _styled(self, index: int, latent: Tensor, dtype: torch.dtype) -> Styled:
        block, row = self._block(index), 2 * index + 1
        first, second = block.first(latent[:, row], dtype), block.second(latent[:, row + 1], dtype)
        if index + 1 < len(self.blocks):
            next_style = self._block(index + 1).style(latent[:, row + 2])
        else:
            next_style = self.head.style(latent[:, ROWS - 1])
        scale = next_style[:, None, None].to(dtype)
        return lambda x, box: second(first(_unfolded(_butterfly(x)), box), box) * scale
