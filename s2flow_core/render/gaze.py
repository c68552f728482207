"""Gaze. A mask has no label for the iris, so both eyes moved a little to one side mean a glance."""

import cv2
import numpy as np

from ..imageops.filters import blur
from ..imageops.morphology import box_around
from ..labels import EYES, MASK_SIDE, Label, among
from ..photo.face import Face
from .layer import Layer

_LEAST, _MOST = 2, 20  # in mask pixels
_FARTHEST = 0.2  # of the eye's width, past which the iris would lose its shape


def glance_in(start: np.ndarray, painted: np.ndarray) -> float:
    """How far to the picture's right, or 0 if the eyes were changed in any other way."""
    moves = []
    for label in (*EYES, Label.NOSE):
        old, new = (cv2.moments((mask == label).view(np.uint8)) for mask in (start, painted))
        if not 0.75 * old["m00"] < new["m00"] < 1.25 * old["m00"]:
            return 0
        moves.append([new[axis] / new["m00"] - old[axis] / old["m00"] for axis in ("m10", "m01")])
    (left, _), (right, _), (nose, _) = moves
    level = all(abs(down) < 3 for _, down in moves) and abs(nose) < _LEAST
    together = abs(left - right) < 4 and _LEAST <= abs(left + right) / 2 <= _MOST
    return (left + right) / 2 if level and together else 0


def with_eyes_put_back(start: np.ndarray, painted: np.ndarray) -> np.ndarray:
    return np.where(among(start, EYES) | among(painted, EYES), start, painted)


def glance(face: Face, mask: np.ndarray, distance: float) -> Layer:
    """Slides each iris between lids that stay where they are."""
    motion = np.zeros((MASK_SIDE, MASK_SIDE, 2), np.float32)
    for eye in (eye for eye in EYES if (mask == eye).any()):
        _, left, _, right = box_around(mask == eye, 0)
        width = right - left
        across = (2 * np.arange(MASK_SIDE) + 1 - left - right) / width
        rigid = np.clip(1.8 * (1 - np.abs(across)), 0, 1)
        travel = np.clip(distance, -_FARTHEST * width, _FARTHEST * width) / MASK_SIDE
        motion[..., 0] -= (
            travel * rigid * np.minimum(1, 1.5 * blur((mask == eye).astype(np.float32), 1))
        )
    return Layer.moving(face, motion)
