"""Moving one region's outline as another's was moved, by their signed distances."""

import cv2
import numpy as np

from ..imageops.filters import gaussian
from ..imageops.morphology import box_around, distance_to, nearest_of
from ..labels import MASK_SIDE

_NEAR, _FAR = 14, 120  # in mask pixels: how far apart two small outlines may lie, and two broad


def pixels_to(region: np.ndarray) -> np.ndarray:
    """In the mask's own pixels, whichever its size."""
    return distance_to(region) * np.float32(len(region) / MASK_SIDE)


def box_to_box(source: tuple[int, ...], target: tuple[int, ...]) -> np.ndarray:
    """The 2×3 transform between two boxes of top, left, bottom and right."""
    there, here = (np.reshape(box, (2, 2))[:, ::-1] - 0.5 for box in (source, target))
    scale = np.ptp(here, axis=0) / np.ptp(there, axis=0)
    return np.column_stack([np.diag(scale), here[0] - scale * there[0]])


def mapped(layer: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    if layer.dtype == bool:
        return mapped(layer.view(np.uint8), matrix).view(bool)
    sampling = cv2.INTER_NEAREST if layer.dtype == np.uint8 else cv2.INTER_LINEAR
    return cv2.warpAffine(layer, matrix, layer.shape, None, sampling, cv2.BORDER_REPLICATE)


def offset_alike(before: np.ndarray, after: np.ndarray, own: np.ndarray) -> np.ndarray:
    """A broad region, each piece of whose edge moves as the nearest piece of the other's did."""
    old = _depth(before)
    if not (edge := np.abs(old) < 1).any():
        return own
    step = gaussian(nearest_of(_depth(after) - old, edge), 5)
    return np.where(np.abs(old) < _FAR, _depth(own) + step > 0, own)


def reshaped_alike(before: np.ndarray, after: np.ndarray, own: np.ndarray) -> np.ndarray:
    """A small region, which may move by more than its own width. It is sized to the other first."""
    if not after.any():
        return after
    matrix = box_to_box(box_around(before, 0), box_around(own, 0))
    near = pixels_to(mapped(before != after, matrix)) <= _NEAR
    step = np.rint(np.argwhere(after).mean(axis=0) - np.argwhere(before).mean(axis=0))[::-1]
    shift, back = (np.column_stack([np.eye(2), x]) for x in (step, -step))
    old, new = (_depth(mapped(x, matrix)) for x in (before, mapped(after, back)))
    return np.where(near, mapped(_depth(own) + new - old > 0, shift), own)


def _depth(region: np.ndarray) -> np.ndarray:
    """How far inside its edge each pixel is, or outside, below 0."""
    return np.where(region, pixels_to(~region) - 0.5, 0.5 - pixels_to(region))
