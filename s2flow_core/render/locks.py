"""Putting the original pixels back where they are locked."""

import cv2
import numpy as np

from ..imageops.filters import blur
from ..imageops.morphology import dilate
from ..labels import MASK_SIDE
from ..photo.face import Face

_MARGIN = MASK_SIDE // 2  # a lock that reaches the crop's edge goes on past it, as hair does


def restore_locked(
    edited: np.ndarray, original: np.ndarray, locked: np.ndarray | None, face: Face | None = None
) -> np.ndarray:
    """`face` says where the crop lies in these pixels; by default they are the crop."""
    if locked is None or not locked.any():
        return edited
    # Feathered outward only, so that every locked pixel is exact and there is still no seam.
    weight = np.rint(np.maximum(dilate(locked, 2), blur(dilate(locked, 4), 2))).astype(np.uint8)
    weight = np.pad(weight, _MARGIN, "edge")
    frame = (face or Face.filling(len(edited))).scaled(len(weight) / MASK_SIDE)
    placed = cv2.warpAffine(weight, frame.matrix(len(weight)), edited.shape[1::-1])
    x, y, width, height = cv2.boundingRect(placed)
    box, result = np.s_[y : y + height, x : x + width], edited.copy()
    if width:
        share = placed[box] / np.float32(255)
        result[box] = cv2.blendLinear(edited[box], original[box], 1 - share, share)
    return result
