"""Random changes that make studio photos and renders look like anybody's pictures."""

import torch
import torch.nn.functional as F
from torch import Tensor

from ..labels import MIRRORED
from ..nets.layers import resize


def uniform(like: Tensor, low: float, high: float, channels: int = 1) -> Tensor:
    """One value a sample (or channel), shaped to broadcast over `like`."""
    shape = (len(like), channels, *[1] * (like.ndim - 2))
    return torch.empty(shape, device=like.device).uniform_(low, high)


def chance(like: Tensor, probability: float) -> Tensor:
    return uniform(like, 0, 1) < probability


def smooth_noise(like: Tensor, channels: int, cells: int) -> Tensor:
    noise = torch.randn(len(like), channels, cells, cells, device=like.device)
    return resize(noise, like.shape[-1])


def mirrored_labels(masks: Tensor) -> Tensor:
    return torch.from_numpy(MIRRORED).to(masks.device)[masks.flip(-1).int()]


def mirror_some(picture: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
    flip = chance(picture, 0.5)
    return picture.flip(-1).where(flip, picture), mirrored_labels(masks).where(flip[:, 0], masks)


def reframe(picture: Tensor, masks: Tensor, far_share: float) -> tuple[Tensor, Tensor]:
    """Turn, move and zoom. A share is seen from afar, so the parser can find unaligned faces."""
    far = chance(picture, far_share).flatten()
    turn, zoom, stretch, dx, dy = torch.rand(5, len(picture), device=picture.device) * 2 - 1
    turn = turn * torch.where(far, 0.6, 0.25)
    zoom = torch.where(far, 0.55 + 0.55 * zoom, 0.22 * zoom).exp()
    reach = torch.where(far, 0.7 * zoom, 0.12)
    cos, sin, wide = zoom * turn.cos(), zoom * turn.sin(), 1 + 0.08 * stretch
    matrix = torch.stack([cos * wide, -sin * wide, dx * reach, sin, cos, dy * reach], dim=1)
    grid = F.affine_grid(matrix.view(-1, 2, 3), list(picture.shape), align_corners=False)
    moved = F.grid_sample(picture, grid, align_corners=False)
    inside = (grid.abs() <= 1).all(dim=3)[:, None]
    backdrop = uniform(picture, -0.9, 0.9) + uniform(picture, 0, 0.3) * (
        smooth_noise(picture, 3, 5) + smooth_noise(picture, 1, 14).sign()
    )
    labels = F.grid_sample(masks[:, None].float(), grid, "nearest", align_corners=False)
    return moved.where(inside, backdrop.clamp(-1, 1)), labels[:, 0].to(torch.uint8)


def recolour(picture: Tensor, strength: float = 1.0) -> Tensor:
    """Exposure, contrast, cast, saturation and uneven light. Some come out grey."""
    x = picture.clamp(-1, 1) / 2 + 0.5
    x = x ** (strength * uniform(x, -0.45, 0.55)).exp()
    light = uniform(x, -0.35, 0.2) + uniform(x, -0.1, 0.1, 3) + 0.12 * smooth_noise(x, 1, 3)
    x = x * (strength * light).exp()
    grey = x.mean(dim=1, keepdim=True)
    saturation = (1 + strength * uniform(x, -0.5, 0.4)) * ~chance(x, 0.1 * strength)
    return (2 * (grey + saturation * (x - grey)) - 1).clamp(-1, 1)


def relight(picture: Tensor) -> Tensor:
    """Some come out under coloured lamps, and some toned."""
    x = picture / 2 + 0.5
    lamps = (uniform(x, -0.5, 0.15, 3) + 0.25 * smooth_noise(x, 3, 2)).exp()
    toned = x.mean(dim=1, keepdim=True) ** uniform(x, -0.3, 0.3, 3).exp()
    x = toned.where(chance(x, 0.04), (x * lamps).where(chance(x, 0.15), x))
    return (2 * x - 1).clamp(-1, 1)


def degrade(picture: Tensor, coarsest: int = 4) -> Tensor:
    """Low resolution and grain."""
    side = picture.shape[-1]
    for factor, probability in ((2, 0.25), (4, 0.12))[: coarsest // 2]:
        blurred = resize(resize(picture, side // factor), side)
        picture = blurred.where(chance(picture, probability), picture)
    return picture + torch.randn_like(picture) * uniform(picture, 0, 0.08) * chance(picture, 0.4)
