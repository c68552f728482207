"""Gaze. A mask has no label for the iris, so both eyes moved a little to one side mean a glance."""

import cv2
import numpy as np

from ..imageops.colour import to_float
from ..imageops.filters import resized, smoothstep
from ..labels import EYES, MASK_SIDE, Label, among
from ..masks.eyes import Lids
from .irises import iris_in
from .layer import Layer
from .roi import ROI
from .subject import Subject

_LEAST, _MOST = 2, 20  # in mask pixels
_FARTHEST = 0.35  # of half the eye's width, past which the iris would lose its shape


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


def glance(
    subject: Subject, crop: np.ndarray, mask: np.ndarray, distance: float, final: bool
) -> Layer | None:
    """Slides each iris between lids that stay where they are."""
    if not (eyes := among(mask, EYES)).any():
        return None
    roi = ROI.around(eyes, 4, min(subject.working_side(final), 4 * MASK_SIDE))
    (y, x), motion = roi.grid, np.zeros((roi.size, roi.size, 2), np.float32)
    photo = to_float(resized(crop, MASK_SIDE))
    for eye in (mask == label for label in EYES if (mask == label).sum() > 60):
        lids = Lids.of(eye)
        centre, radius = iris_in(photo, eye)
        travel = float(np.clip(distance / lids.half, -_FARTHEST, _FARTHEST)) * lids.half
        centre += travel
        ends = centre.real - radius - 1, centre.real + radius + 1
        corners = (
            min(lids.middle - 0.9 * lids.half, ends[0] - 6),
            max(lids.middle + 0.9 * lids.half, ends[1] + 6),
        )
        right = np.interp(x, (corners[0], *ends, corners[1]), (0, -travel, -travel, 0)).astype("f4")
        (top, bottom), (there_top, there_bottom) = lids.at(x), lids.at(x + right)
        # The lids slope, and what slides in from beside them must be eyeball and not lid.
        depth = ((y - top) / np.maximum(bottom - top, 1)).clip(0, 1)
        down = (there_top - top).clip(0) * (1 - depth) ** 2 + (there_bottom - bottom).clip(
            None, 0
        ) * depth**2
        down *= smoothstep(np.hypot(x - centre.real, y - centre.imag), radius, radius + 5) * (
            right != 0
        )
        inside = smoothstep(np.minimum(y - top, bottom - y), 0, 2)
        motion += cv2.merge([right * inside, down * inside]) / (2 * roi.box.size[0])
    return Layer.moving(roi.frame(subject.parsed.face), motion)
