"""Small pieces that several networks and losses share."""

from collections.abc import Iterable

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..labels import LABEL_COUNT


def conv_block(
    inputs: int, outputs: int, kernel: int = 3, stride: int = 1, dilation: int = 1
) -> nn.Sequential:
    padding = dilation * (kernel // 2)
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def resize(x: Tensor, side: int) -> Tensor:
    """Square maps to another side: averaged going down, bilinear going up."""
    if x.shape[-1] == side:
        return x
    if x.shape[-1] % side == 0:
        return _pooled(x, x.shape[-1] // side)
    return F.interpolate(x, (side, side), mode="bilinear")


def _pooled(x: Tensor, size: int) -> Tensor:
    """MPS gets this gradient wrong for channels-last input (pytorch/pytorch#175190)."""
    return F.avg_pool2d(x.contiguous() if x.is_mps else x, size)


def resize_labels(masks: Tensor, side: int) -> Tensor:
    return F.interpolate(masks[:, None], side)[:, 0]


def imagenet_normalised(picture: Tensor) -> Tensor:
    mean, deviation = picture.new_tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])
    scaled = (picture / 2 + 0.5 - mean[:, None, None]) / deviation[:, None, None]
    return scaled.contiguous(memory_format=torch.channels_last)


def one_hot(masks: Tensor) -> Tensor:
    """N×H×W label ids to N×19×H×W."""
    ids = torch.arange(LABEL_COUNT, dtype=masks.dtype, device=masks.device)
    return (masks[..., None] == ids).permute(0, 3, 1, 2).float()


def labels_of(logits: Tensor, side: int) -> Tensor:
    return resize(logits, side).argmax(dim=1).to(torch.uint8)


def any_of(masks: Tensor, labels: Iterable[int]) -> Tensor:
    # int(): torch.compile takes comparing a tensor with an enum for a plain False.
    return torch.stack([masks == int(label) for label in labels]).any(dim=0)


def grow(region: Tensor, radius: int) -> Tensor:
    """Dilate N×1×H×W weights by a square."""
    side = 2 * radius + 1
    return F.max_pool2d(F.max_pool2d(region, (side, 1), 1, (radius, 0)), (1, side), 1, (0, radius))


def mean_under(picture: Tensor, region: Tensor) -> Tensor:
    """The N×C means of a picture under N×1×H×W weights."""
    return (picture * region).sum(dim=(2, 3)) / region.sum(dim=(2, 3)).clamp(min=1e-3)


def from_bytes(pixels: Tensor) -> Tensor:
    """N×H×W×3 bytes to pictures."""
    return pixels.permute(0, 3, 1, 2) / 127.5 - 1


def to_bytes(picture: Tensor) -> Tensor:
    return (picture.float().permute(0, 2, 3, 1) * 127.5 + 128).clamp(0, 255).to(torch.uint8)


def as_array(maps: Tensor) -> np.ndarray:
    """The first of a batch, as H×W×C."""
    return maps[0].permute(1, 2, 0).contiguous().cpu().numpy()


def feature_distance(ours: list[Tensor], theirs: list[Tensor]) -> Tensor:
    """Relative L1 between feature maps, pixel by pixel and averaged over patches.

    Pixel by pixel alone, fog scores better than hair whose strands lie a little elsewhere.
    """
    distances = []
    for a, b in zip(ours, theirs, strict=True):
        difference = a - b
        by_patch = _pooled(difference, max(1, a.shape[-1] // 12)).abs().mean()
        distances.append((0.5 * difference.abs().mean() + by_patch).float() / b.mean())
    return torch.stack(distances).mean()
