"""Finding and applying motion. A motion says where each pixel comes from, in sides."""

import cv2
import numpy as np

from ..box import Box
from .colour import luminance
from .filters import FIELD_SIDE, gaussian, resized

_LEVELS = ((64, 8), (128, 10), (FIELD_SIDE, 8))  # side and rounds
_STIFFNESS = 2.0  # in each level's pixels


def warped(picture: np.ndarray, motion: np.ndarray, sampling: int = cv2.INTER_CUBIC) -> np.ndarray:
    side = len(picture)
    y, x = np.indices((side, side), np.float32, sparse=True)
    right, down = cv2.split(resized(motion * side, side))
    return cv2.remap(picture, x + right, y + down, sampling, None, cv2.BORDER_REFLECT)


def optical_flow(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    first, second = (cv2.convertScaleAbs(luminance(x), alpha=255) for x in (target, source))
    tracker = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    tracker.setPatchStride(2)
    return tracker.calc(first, second, np.zeros((*first.shape, 2), np.float32)) / len(first)


def register(source: np.ndarray, target: np.ndarray, near: Box, finest: int) -> np.ndarray:
    """The motion between two stacks of shapes, in a box of the field: Thirion's demons."""
    coarsest = _LEVELS[0][0]
    box = near.rescaled(FIELD_SIDE, coarsest)
    cut = box.rescaled(coarsest, len(source)).slices
    shift: np.ndarray = np.zeros((1, 1, 2), np.float32)
    total = np.ones((1, source.shape[2]), np.float32)
    for side, rounds in (level for level in _LEVELS if level[0] <= finest):
        size = box.rescaled(coarsest, side).size
        moving, fixed = (
            gaussian(cv2.resize(x[cut], size, interpolation=cv2.INTER_AREA), 1)
            for x in (source, target)
        )
        shift = 2 * cv2.resize(shift, size)
        grid = cv2.merge([*np.indices(size[::-1], np.float32)][::-1])
        for _ in range(rounds):
            moved = cv2.remap(
                moving, grid + shift, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
            )
            error, both = fixed - moved, fixed + moved
            slopes = [cv2.Sobel(both, -1, *axis, scale=1 / 16) for axis in ((1, 0), (0, 1))]
            pull = [cv2.transform(error * slope, total) for slope in slopes]
            trust = cv2.transform(slopes[0] ** 2 + slopes[1] ** 2 + 0.3 * error**2, total)
            forces = gaussian(cv2.merge([*pull, trust]), _STIFFNESS)
            shift = gaussian(shift + forces[..., :2] / (forces[..., 2:] + 4e-3), 1)
    motion = np.zeros((finest, finest, 2), np.float32)
    motion[box.rescaled(coarsest, finest).slices] = shift / finest
    return resized(motion, FIELD_SIDE)
