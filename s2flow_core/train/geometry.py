"""Where the parts of a batch of masks are."""

import torch
from torch import Tensor


def pixel_grid(masks: Tensor) -> tuple[Tensor, Tensor]:
    """x and y, to broadcast over N×H×W."""
    steps = torch.arange(masks.shape[-1], device=masks.device).float()
    return steps[None, None, :], steps[None, :, None]


def centre_of(region: Tensor, otherwise: tuple[float, float]) -> tuple[Tensor, Tensor]:
    """The N×1×1 mean x and y of N×H×W regions, with a default for empty ones."""
    area = region.sum(dim=(1, 2), keepdim=True) + 1e-3
    x, y = (
        ((region * axis).sum(dim=(1, 2), keepdim=True) + 1e-3 * default) / area
        for axis, default in zip(pixel_grid(region), otherwise, strict=True)
    )
    return x, y


def look_up(masks: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """The value nearest each position."""
    side = masks.shape[-1]
    index = y.round().clamp(0, side - 1).long() * side + x.round().clamp(0, side - 1).long()
    return masks.flatten(1).gather(1, index.expand(masks.shape).flatten(1)).view(masks.shape)
