"""Colour, smoothing and feathering on square float32 pictures and weights in [0, 1]."""

import cv2
import numpy as np

from ..box import Box

FIELD_SIDE = 256  # motion and opacity are smooth, whatever the picture's resolution


def to_float(pixels: np.ndarray) -> np.ndarray:
    return pixels.astype(np.float32) * np.float32(1 / 255)


def field_labels(mask: np.ndarray) -> np.ndarray:
    step = len(mask) // FIELD_SIDE
    return np.ascontiguousarray(mask[::step, ::step])


def to_lab(picture: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2Lab)


def from_lab(lab: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(lab, cv2.COLOR_Lab2RGB)


def mean_lab(pixels: np.ndarray, region: np.ndarray) -> np.ndarray:
    """The mean CIELAB colour of bytes under a region; mid-grey when that is empty."""
    chosen = pixels[region]
    if not len(chosen):
        return np.array([50, 0, 0], np.float32)
    return to_lab(to_float(chosen[None]))[0].mean(axis=0)


def luminance(picture: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def resized(picture: np.ndarray, side: int) -> np.ndarray:
    if len(picture) == side:
        return picture
    method = cv2.INTER_AREA if side < len(picture) else cv2.INTER_LINEAR
    return cv2.resize(picture, (side, side), interpolation=method)


def blur(picture: np.ndarray, radius: float) -> np.ndarray:
    """A Gaussian blur. Radii here are in 512ths of the side, so they suit any resolution."""
    side = len(picture)
    sigma = radius * side / 512
    shrink = 1 << max(0, int(np.log2(max(sigma, 1) / 2)))  # wide blurs are done small
    small = resized(picture, side // shrink)
    return resized(cv2.GaussianBlur(small, (0, 0), sigma / shrink), side)


def grown(region: np.ndarray, radius: float) -> np.ndarray:
    """Dilated by a disc, or eroded when the radius is negative."""
    reach = round(abs(radius) * len(region) / 512)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1, 2 * reach + 1))
    return (cv2.dilate if radius > 0 else cv2.erode)(region.astype(np.float32), disc)


def spread(picture: np.ndarray, weight: np.ndarray, radius: float) -> np.ndarray:
    """The local mean under a weight, reaching further where there is none nearby."""
    side = min(len(picture), 128)
    total, share = resized(scaled(picture, weight), side), resized(weight, side)
    totals, shares = total.mean(axis=(0, 1)) * 1e-4, share.mean() * 1e-4 + 1e-9
    for scale, trust in ((1, 1), (4, 0.02)):
        totals = totals + trust * blur(total, radius * scale)
        shares = shares + trust * blur(share, radius * scale)
    return resized(totals / shares[..., None], len(picture))


def filled_in(picture: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Each hole takes the colours around it, more broadly the further in it lies."""
    return _filled(scaled(picture, known.astype(np.float32)), known.astype(np.float32))


def _filled(total: np.ndarray, weight: np.ndarray) -> np.ndarray:
    mean = total / (weight[..., None] + np.float32(1e-9))
    if len(total) <= 2:
        return total * 0 + total.sum(axis=(0, 1)) / (weight.sum() + np.float32(1e-9))
    broader = cv2.pyrUp(_filled(cv2.pyrDown(total), cv2.pyrDown(weight)), dstsize=weight.shape)
    return mix(broader, mean, np.minimum(1, 3 * weight))


def ramp(x: np.ndarray, low: float, high: float) -> np.ndarray:
    """Smoothly from 0 at `low` to 1 at `high`."""
    t = np.clip((x - low) / (high - low), 0, 1).astype(np.float32)
    return t * t * (3 - 2 * t)


def mix(a: np.ndarray, b: np.ndarray, share_of_b: np.ndarray) -> np.ndarray:
    return cv2.blendLinear(a, b, 1 - share_of_b, share_of_b)


def scaled(picture: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Every channel times a weight of any resolution. NumPy broadcasts over 3 values slowly."""
    return picture * cv2.merge([resized(weight, len(picture))] * picture.shape[2])


def around(region: np.ndarray, solid: float, clear: float) -> np.ndarray:
    """1 as far as `solid` from a region, fading to 0 at `clear`."""
    if not region.any():
        return np.zeros(region.shape, np.float32)
    side = len(region)
    distance = cv2.distanceTransform((~region).astype(np.uint8), cv2.DIST_L2, 5)
    return 1 - ramp(np.minimum(distance, side) * (512 / side), solid, clear)


def box_around(region: np.ndarray, margin: int) -> Box:
    x, y, width, height = cv2.boundingRect(region.view(np.uint8))
    return Box(y, x, y + height, x + width).padded(margin, len(region))


def off_the_border(side: int, width: float) -> np.ndarray:
    """0 at a square's border, rising to 1 inside it."""
    edge = ramp(np.minimum(np.arange(side), np.arange(side)[::-1]) * (512 / side), 0, width)
    return np.outer(edge, edge)
