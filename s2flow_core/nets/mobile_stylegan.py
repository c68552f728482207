"""MobileStyleGAN (Belousov 2021), a 1024 px generator that shares StyleGAN2-FFHQ's W."""

import math
from itertools import pairwise
from typing import cast

import torch
import torch.nn.functional as F
from torch import Tensor, nn

LATENT_SIZE = 512
ROWS = 18
SHAPE_ROWS = 9  # rows 0 to 8 make the 64 px features; the rest add colour and texture
WIDTHS = (512, 512, 512, 512, 512, 256, 128, 64)  # at sides 4, 8, ... 512
SHAPE_BLOCKS = 4
SLOPE = 0.2


def as_rows(w: Tensor) -> Tensor:
    """The N×18×512 latents that N×512 points of W stand for."""
    return w[:, None].expand(-1, ROWS, -1)


def flow_row(latent: Tensor) -> Tensor:
    """The one point near W that stands for a latent whose rows differ."""
    return latent[:, :SHAPE_ROWS].mean(dim=1)


def inverse_haar(x: Tensor) -> Tensor:
    """N×H×W×4C sub-bands, one after another, to N×2H×2W×C. The ½ is in the weights."""
    n, height, width, _ = x.shape
    low, p, q, r = x.chunk(4, dim=3)
    top, bottom, top_step, bottom_step = low + p, low - p, q + r, q - r
    upper = torch.cat([top + top_step, top - top_step], dim=3)
    lower = torch.cat([bottom + bottom_step, bottom - bottom_step], dim=3)
    return torch.stack([upper, lower], dim=2).view(n, 2 * height, 2 * width, -1)


class ModulatedPointwise(nn.Module):
    """A 1×1 convolution whose style is folded into its weights, not applied to the pixels."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.style = nn.Linear(LATENT_SIZE, inputs)
        self.weight = nn.Parameter(torch.empty(inputs, outputs))
        self.bias = nn.Parameter(torch.empty(outputs))

    def forward(self, x: Tensor, w: Tensor) -> Tensor:
        weight = self.style(w)[:, :, None] * self.weight.to(x.dtype)
        return torch.baddbmm(self.bias, x.flatten(1, 2), weight).unflatten(1, x.shape[1:3])


class SeparableLayer(nn.Module):
    def __init__(self, inputs: int, outputs: int, side: int) -> None:
        super().__init__()
        self.depthwise = nn.Conv2d(inputs, inputs, 3, padding=1, groups=inputs, bias=False)
        self.pointwise = ModulatedPointwise(inputs, outputs)
        self.noise = nn.Parameter(torch.empty(side, side, 1))

    def forward(self, x: Tensor, w: Tensor) -> Tensor:
        x = self.depthwise(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        x = self.pointwise(x, w)
        noise = self.noise.to(x.dtype)
        # In place saves a large buffer, but on a view it makes the backward pass copy.
        if x.requires_grad:
            return F.leaky_relu_(x + noise, SLOPE)
        return F.leaky_relu_(x.add_(noise), SLOPE)


class Block(nn.Module):
    """Doubles the side. Takes features that `modulate` has already styled."""

    def __init__(self, inputs: int, outputs: int, side: int) -> None:
        super().__init__()
        self.style = nn.Linear(LATENT_SIZE, inputs)
        self.first = SeparableLayer(inputs // 4, outputs, side)
        self.second = SeparableLayer(outputs, outputs, side)

    def modulate(self, x: Tensor, w: Tensor) -> Tensor:
        return x * self.style(w)[:, None, None]

    def forward(self, x: Tensor, first_w: Tensor, second_w: Tensor) -> Tensor:
        return self.second(self.first(inverse_haar(x), first_w), second_w)


class MobileStyleGAN(nn.Module):
    """Features are N×H×W×C throughout, so that every 1×1 convolution is one matrix product."""

    mean_w: Tensor
    axes: Tensor  # W's principal axes as unit rows, widest first
    deviations: Tensor  # W's spread along each

    def __init__(self) -> None:
        super().__init__()
        self.mapping = nn.ModuleList(nn.Linear(LATENT_SIZE, LATENT_SIZE) for _ in range(8))
        self.constant = nn.Parameter(torch.empty(1, WIDTHS[0], 4, 4))
        self.stem_style = nn.Linear(LATENT_SIZE, WIDTHS[0])
        self.stem = nn.Conv2d(WIDTHS[0], WIDTHS[0], 3, padding=1)
        self.stem_noise = nn.Parameter(torch.empty(4, 4))
        self.blocks = nn.ModuleList(
            Block(inputs, outputs, 8 << index)
            for index, (inputs, outputs) in enumerate(pairwise(WIDTHS))
        )
        self.head = ModulatedPointwise(WIDTHS[-1], 12)
        self.register_buffer("mean_w", torch.empty(LATENT_SIZE))
        self.register_buffer("axes", torch.empty(LATENT_SIZE, LATENT_SIZE))
        self.register_buffer("deviations", torch.empty(LATENT_SIZE))

    def map(self, z: Tensor) -> Tensor:
        """Normal noise to W, untruncated."""
        x = z * torch.rsqrt(z.square().mean(dim=1, keepdim=True) + 1e-8)
        for layer in self.mapping:
            x = F.leaky_relu(layer(x), SLOPE) * math.sqrt(2)
        return x

    def sample(self, z: Tensor, truncation: float | Tensor) -> Tensor:
        return self.mean_w + truncation * (self.map(z) - self.mean_w)

    def whiten(self, w: Tensor) -> Tensor:
        """Unit coordinates along the principal axes.

        A few of these axes make most of the picture. Adam scales each coordinate apart, so it
        converges far sooner here than in any rotated basis.
        """
        return (w - self.mean_w) @ self.axes.T / self.deviations

    def unwhiten(self, x: Tensor) -> Tensor:
        return self.mean_w + self.offset(x)

    def offset(self, x: Tensor) -> Tensor:
        """The step in W for a step in whitened coordinates."""
        return (x * self.deviations) @ self.axes

    def features(self, latent: Tensor) -> Tensor:
        """The 64 px features, styled for the block that follows them."""
        x = self.stem(self.constant * self.stem_style(latent[:, 0])[:, :, None, None])
        x = F.leaky_relu(x + self.stem_noise.to(x.dtype), SLOPE).permute(0, 2, 3, 1).contiguous()
        x = self._block(0).modulate(x, latent[:, 1])
        return self._run(x, latent, range(SHAPE_BLOCKS))

    def finish(self, features: Tensor, latent: Tensor) -> Tensor:
        """The picture that `features` lead to."""
        x = self._run(features, latent, range(SHAPE_BLOCKS, len(self.blocks)))
        return inverse_haar(self.head(x, latent[:, ROWS - 1])).permute(0, 3, 1, 2)

    def forward(self, latent: Tensor) -> Tensor:
        return self.finish(self.features(latent), latent)

    def _block(self, index: int) -> Block:
        return cast(Block, self.blocks[index])

    def _run(self, x: Tensor, latent: Tensor, indices: range) -> Tensor:
        for index in indices:
            row = 2 * index + 1
            x = self._block(index)(x, latent[:, row], latent[:, row + 1])
            if index + 1 < len(self.blocks):
                x = self._block(index + 1).modulate(x, latent[:, row + 2])
        return x
