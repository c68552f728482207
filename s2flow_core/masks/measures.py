"""Numbers that describe a mask."""

import cv2
import numpy as np

from ..labels import LIPS_AND_MOUTH, MASK_SIDE, Label, among


def midline_of(mask: np.ndarray) -> float:
    """The x that parts the face's sides. It leaves the crop's middle as the head turns."""
    moments = cv2.moments((mask == Label.NOSE).view(np.uint8))
    return moments["m10"] / moments["m00"] if moments["m00"] else MASK_SIDE / 2


def smile_of(mask: np.ndarray) -> float:
    """In mask pixels: the mouth's half width, its corners' lift, and its opening, added up."""
    y, x = np.nonzero(among(mask, LIPS_AND_MOUTH))
    if len(x) < 2:
        return 0.0
    across = np.abs(x - x.mean())
    lift = y.mean() - y[across >= np.quantile(across, 0.9)].mean()
    opening = (mask == Label.MOUTH).sum() / (np.ptp(x) + 1)
    return float(2 * x.std() + lift + opening / 2) * MASK_SIDE / len(mask)


def following(before: np.ndarray, painted: np.ndarray, seen: np.ndarray) -> float:
    """The share of repainted pixels that are read as the painted label."""
    repainted = before != painted
    return float((seen[repainted] == painted[repainted]).mean())
