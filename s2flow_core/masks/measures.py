"""Numbers that describe a mask."""

import cv2
import numpy as np

from ..labels import FACE, LIPS_AND_MOUTH, MASK_SIDE, Label, among

_CHEEKS, _MIDDLE = np.s_[270:350], np.s_[200:430, 170:342]
_MOST_COVERED, _MOST_TURNED = 0.8, 0.75


def midline_of(mask: np.ndarray) -> float:
    """The x that parts the face's sides. It leaves the crop's middle as the head turns."""
    moments = cv2.moments((mask == Label.NOSE).view(np.uint8))
    return moments["m10"] / moments["m00"] if moments["m00"] else MASK_SIDE / 2


def obstacle_in(mask: np.ndarray, foreign: np.ndarray) -> str | None:
    """Why the generator cannot draw this face, if it cannot."""
    hidden = (foreign > 0) & (mask == Label.BACKGROUND)
    if hidden[_MIDDLE].mean() > _MOST_COVERED:
        return "Too much of this face is covered to edit it."
    (cheeks,) = np.nonzero(among(mask[_CHEEKS], FACE).mean(axis=0) > 0.5)
    if len(cheeks) < 2 or hidden[_CHEEKS, 140:372].any():
        return None
    # 0 with the nose midway between the cheeks' edges, and 1 with it at either.
    turn = abs(2 * midline_of(mask) - cheeks[0] - cheeks[-1]) / np.ptp(cheeks)
    return "This face is turned too far aside to edit it." if turn > _MOST_TURNED else None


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
