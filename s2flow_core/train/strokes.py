"""Edits as people paint them: rough blobs on N×256×256 masks."""

import torch
from torch import Tensor

from ..labels import BROWS, EARS, EYES, FACE, LIPS_AND_MOUTH, Label
from ..nets.layers import any_of, grow
from .augment import chance, smooth_noise, uniform
from .geometry import centre_of, look_up, pixel_grid


def _shaky_grid(masks: Tensor, pixels: float) -> tuple[Tensor, Tensor]:
    """Positions as an unsteady hand finds them."""
    x, y = pixel_grid(masks)
    shake = smooth_noise(masks, 2, 20) * uniform(masks, 0, pixels)[:, None]
    return x + shake[:, 0], y + shake[:, 1]


def _half_width(region: Tensor) -> Tensor:
    return region.any(dim=1, keepdim=True).sum(dim=2, keepdim=True) / 2


def _widened(region: Tensor, radius: int) -> Tensor:
    return grow(region[:, None].float(), radius)[:, 0] > 0


def smile(masks: Tensor) -> Tensor:
    """Open or closed, now and then a frown; with lips, or the mouth's inside alone."""
    old = any_of(masks, LIPS_AND_MOUTH)
    (x, y), (middle_x, middle_y) = _shaky_grid(masks, 1.0), centre_of(old, (128, 188))
    half = (_half_width(old) * uniform(masks, 0.9, 1.35)).clamp(18, 40)
    across = (x - middle_x) / half
    bulge = (1 - across.square()).clamp(min=0)
    opening = half * uniform(masks, -0.08, 0.5).clamp(min=0)
    lift = half * uniform(masks, -0.08, 0.3)
    top = middle_y + uniform(masks, -4, 0) - 0.25 * opening + lift * (bulge - 0.7)
    bottom = top + opening * bulge ** uniform(masks, 0.5, 1.0)
    lip = uniform(masks, 3, 6.5) * bulge**0.35
    brush = uniform(masks, 2, 5.5)

    lips = masks.masked_fill(old & chance(masks, 0.6), Label.SKIN)
    lips = lips.masked_fill((y > top - lip) & (y < top), Label.UPPER_LIP)
    lips = lips.masked_fill((y >= bottom) & (y < bottom + 1.5 * lip), Label.LOWER_LIP)
    lips = lips.masked_fill((y >= top) & (y < bottom), Label.MOUTH)
    beyond = (across.abs() - 0.85).clamp(min=0) * half
    off_line = (y - y.clamp(top + 2, top + 2 + 0.5 * (bottom - top))).hypot(beyond)
    return masks.masked_fill(off_line < brush, Label.MOUTH).where(chance(masks, 0.4), lips)


def brows(masks: Tensor) -> Tensor:
    """Thicker, thinner, raised or lowered."""
    x, y = _shaky_grid(masks, 1.0)
    up, down, wider = uniform(masks, -1, 6), uniform(masks, -1, 3), uniform(masks, 0, 3)
    result = masks.masked_fill(any_of(masks, BROWS) & chance(masks, 0.25), Label.SKIN)
    for share, side in ((0, 0), (0.33, -1), (0.66, 1), (1, 0)):
        moved = look_up(masks, x + side * wider, y + share * (up + down) - down)
        result = moved.where(any_of(moved, BROWS) & (result == Label.SKIN), result)
    return result


def glasses(masks: Tensor) -> Tensor:
    """Two lenses and a bridge, around the eyes or over them."""
    x, y = _shaky_grid(masks, 1.5)
    wide, tall, squareness = uniform(masks, 21, 30), uniform(masks, 13, 23), uniform(masks, 2, 4)
    drop, outward = uniform(masks, 0, 6), uniform(masks, 0, 4)
    bar = ((y - uniform(masks, 114, 122)).abs() < uniform(masks, 1.5, 4)) & any_of(masks, FACE)
    region = bar & ((x - 128).abs() < torch.where(chance(masks, 0.5), 90, 20))
    for eye, side in zip(EYES, (1, -1), strict=True):
        eye_x, eye_y = centre_of(masks == eye, (128 + 32 * side, 121))
        across, down = (x - eye_x - side * outward) / wide, (y - eye_y - drop) / tall
        region |= across.abs() ** squareness + down.abs() ** squareness < 1
    spared = any_of(masks, EYES) & chance(masks, 0.6) | any_of(masks, BROWS) & chance(masks, 0.5)
    return masks.masked_fill(region & ~spared, Label.GLASSES)


def fringe(masks: Tensor) -> Tensor:
    x, y = _shaky_grid(masks, 4)
    across = (x - 128) / 64
    slant = uniform(masks, -22, 22) * chance(masks, 0.5)
    edge = uniform(masks, 68, 106) + slant * across + uniform(masks, -6, 12) * across.square()
    return masks.masked_fill((y < edge) & any_of(masks, (Label.SKIN, *BROWS)), Label.HAIR)


def more_hair(masks: Tensor) -> Tensor:
    """Fuller, or longer."""
    x, y = _shaky_grid(masks, 4)
    hair = masks == Label.HAIR
    fuller = look_up(_widened(hair, 14), x, y) & (smooth_noise(masks, 1, 3)[:, 0] > -0.4)
    beside = ((x - 128).abs() < uniform(masks, 85, 115)) & (y > 100)
    longer = beside & (y < uniform(masks, 170, 290)) & ((x - 128).abs() > 45)
    free = any_of(masks, (Label.BACKGROUND, Label.CLOTHES, Label.EARRING, *EARS))
    return masks.masked_fill(fuller.where(chance(masks, 0.5), longer) & free, Label.HAIR)


def less_hair(masks: Tensor) -> Tensor:
    """Cut shorter, or back from the forehead."""
    x, y = _shaky_grid(masks, 4)
    hair = masks == Label.HAIR
    cut = masks.masked_fill(hair & (y > uniform(masks, 120, 210)), Label.BACKGROUND)
    forehead = ((x - 128) / uniform(masks, 50, 66)).hypot((y - 110) / uniform(masks, 50, 85)) < 1
    return cut.where(chance(masks, 0.5), masks.masked_fill(hair & forehead, Label.SKIN))


def push(masks: Tensor) -> Tensor:
    """Drags one spot of the face a little way: a jaw, a nose, the corner of a mouth."""
    x, y = pixel_grid(masks)
    distance = (x - uniform(masks, 60, 196)).hypot(y - uniform(masks, 90, 230))
    pull = (-(distance / uniform(masks, 14, 40)).square()).exp()
    return look_up(masks, x + pull * uniform(masks, -9, 9), y + pull * uniform(masks, -9, 9))
