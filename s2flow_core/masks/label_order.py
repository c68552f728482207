"""Recognising a mask whose ids are in BiSeNet's order, by where its parts lie."""

import cv2
import numpy as np

from ..labels import BROWS, EARS, EYES, MASK_SIDE, Label

FROM_BISENET = np.array(
    [0, 1, 6, 7, 4, 5, 3, 8, 9, 15, 2, 10, 11, 12, 17, 16, 18, 13, 14], np.uint8
)
_DOWN_THE_FACE = (BROWS, EYES, Label.NOSE, Label.UPPER_LIP, Label.LOWER_LIP, Label.NECK)


def in_our_order(labels: np.ndarray) -> np.ndarray:
    """Converted only if that gives more of a face than the ids give as they stand."""
    x, y, width, height = cv2.boundingRect((labels > 0).view(np.uint8))
    step = 1 + max(width, height) // (2 * MASK_SIDE)
    small = labels[y : y + height : step, x : x + width : step]
    converted = _midline(FROM_BISENET[small])
    if len(converted) <= len(_midline(small)):
        return labels
    middle = complex(np.mean(converted[:3])) * step + complex(x, y)
    return _with_sides_by_position(FROM_BISENET[labels], middle, converted[-1] - converted[0])


def _midline(labels: np.ndarray) -> list[complex]:
    """The centres of the parts from brows to neck, or none unless they lie in that order."""
    parts = (np.nonzero(np.isin(labels, part)) for part in _DOWN_THE_FACE)
    centres = [complex(x.mean(), y.mean()) for y, x in parts if len(x)]
    face_side = np.count_nonzero(labels == Label.SKIN) ** 0.5
    if len(centres) < 3 or not 0 < 0.2 * face_side < abs(down := centres[-1] - centres[0]):
        return []
    return centres if ((np.diff(centres) / down).real > 0).all() else []


def _with_sides_by_position(labels: np.ndarray, middle: complex, down: complex) -> np.ndarray:
    """BiSeNet often confuses left and right."""
    for left, right in (EYES, BROWS, EARS):
        pair = (labels == left) | (labels == right)
        _, blobs, _, centres = cv2.connectedComponentsWithStats(pair.view(np.uint8))
        on_pictures_right = ((centres @ [1, 1j] - middle) / down).imag < 0
        labels[pair] = np.where(on_pictures_right, left, right)[blobs[pair]]
    return labels
