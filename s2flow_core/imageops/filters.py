"""Resizing, smoothing and blending."""

import cv2
import numpy as np

FIELD_SIDE = 256  # motion and opacity are smooth, whatever the picture's resolution
FIELD_Y, FIELD_X = np.indices((FIELD_SIDE, FIELD_SIDE), np.float32) / FIELD_SIDE


def resized(picture: np.ndarray, side: int) -> np.ndarray:
    if len(picture) == side:
        return picture
    method = cv2.INTER_AREA if side < len(picture) else cv2.INTER_LINEAR
    return cv2.resize(picture, (side, side), interpolation=method)


def shrunk(picture: np.ndarray, scale: float) -> np.ndarray:
    """Of any shape, and never larger."""
    size = [max(1, round(side * scale)) for side in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA) if scale < 1 else picture


def field_labels(mask: np.ndarray) -> np.ndarray:
    step = len(mask) // FIELD_SIDE
    return np.ascontiguousarray(mask[::step, ::step])


def gaussian(picture: np.ndarray, sigma: float) -> np.ndarray:
    """Of any shape, with sigma in pixels. Wide blurs are done small."""
    picture, size = picture.astype(np.float32, copy=False), picture.shape[1::-1]
    shrink = 1 << max(0, int(np.log2(max(sigma, 1) / 2)))
    if shrink == 1:
        return cv2.GaussianBlur(picture, (0, 0), sigma) if sigma else picture
    small_size = [max(1, side // shrink) for side in size]
    small = cv2.resize(picture, small_size, interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.GaussianBlur(small, (0, 0), sigma / shrink), size)


def blur(picture: np.ndarray, radius: float) -> np.ndarray:
    return gaussian(picture, radius * len(picture) / 512)


def normalised_blur(
    picture: np.ndarray, weight: np.ndarray, radius: float, side: int = 128
) -> np.ndarray:
    """The local mean under a weight, reaching further where there is none nearby."""
    side, weight = min(len(picture), side), weight.astype(np.float32)
    total, share = resized(scaled(picture, weight), side), resized(weight, side)
    totals, shares = total.mean(axis=(0, 1)) * 1e-4, share.mean() * 1e-4 + 1e-9
    for scale, trust in ((1, 1), (4, 0.02)):
        totals = totals + trust * blur(total, radius * scale)
        shares = shares + trust * blur(share, radius * scale)
    return resized(totals / shares[..., None], len(picture))


def inpaint(picture: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Each hole takes the colours around it, more broadly the further in it lies."""
    return _push_pull(scaled(picture, known.astype(np.float32)), known.astype(np.float32))


def _push_pull(total: np.ndarray, weight: np.ndarray) -> np.ndarray:
    mean = total / (weight[..., None] + np.float32(1e-9))
    if len(total) <= 2:
        return total * 0 + total.sum(axis=(0, 1)) / (weight.sum() + np.float32(1e-9))
    broader = cv2.pyrUp(_push_pull(cv2.pyrDown(total), cv2.pyrDown(weight)), dstsize=weight.shape)
    return mix(broader, mean, np.minimum(1, 3 * weight))


def smoothstep(x: np.ndarray | float | np.floating, low: float, high: float) -> np.ndarray:
    t = np.clip((x - low) / (high - low), 0, 1).astype(np.float32)
    return t * t * (3 - 2 * t)


def mix(a: np.ndarray, b: np.ndarray, share_of_b: np.ndarray) -> np.ndarray:
    return cv2.blendLinear(a, b, 1 - share_of_b, share_of_b)


def scaled(picture: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Every channel times a weight of any resolution. NumPy broadcasts over 3 values slowly."""
    return picture * cv2.merge([resized(weight, len(picture))] * picture.shape[2])
