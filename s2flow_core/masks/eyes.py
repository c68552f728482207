"""Opening and closing a mask's eyes."""

import cv2
import numpy as np

from ..labels import EYES, MASK_SIDE, Label

_SHUT = 330  # mask pixels: an eye with fewer shows no iris
_FROM_THE_MIDDLE, _HEIGHT, _RADII = 63, 243, (23, 9)
LOWER_LID_SHARE = 0.2  # of the way that the lids travel to meet


def is_shut(mask: np.ndarray, eye: Label) -> bool:
    """And not hidden, by dark lenses or a fringe."""
    x, y = _centre(mask, eye)
    return (mask == eye).sum() < _SHUT and mask[y, x] in (eye, Label.SKIN)


def with_eyes_opened(mask: np.ndarray) -> np.ndarray:
    result = mask.copy()
    for eye in (eye for eye in EYES if is_shut(mask, eye)):
        x, y = _centre(mask, eye)
        cv2.ellipse(result, (x, y - 2), _RADII, 0, 0, 360, [int(eye)], cv2.FILLED)
    return result


def with_lids_lowered(mask: np.ndarray, share: float) -> np.ndarray:
    result = mask.copy()
    for eye in EYES:
        own = mask == eye
        depth = (np.cumsum(own, axis=0) - 0.5) / np.maximum(1, own.sum(axis=0))
        covered = (depth < share * (1 - LOWER_LID_SHARE)) | (depth >= 1 - share * LOWER_LID_SHARE)
        result[own & covered] = Label.SKIN
    return result


def _centre(mask: np.ndarray, eye: Label) -> tuple[int, int]:
    moments = cv2.moments((mask == eye).view(np.uint8))
    if moments["m00"] > 20:
        return round(moments["m10"] / moments["m00"]), round(moments["m01"] / moments["m00"])
    side = 1 if eye == Label.LEFT_EYE else -1
    return MASK_SIDE // 2 + side * _FROM_THE_MIDDLE, _HEIGHT
