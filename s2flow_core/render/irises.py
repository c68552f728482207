"""Finding an iris, which has no label."""

import cv2
import numpy as np

from ..imageops.colour import luminance
from ..imageops.filters import gaussian, smoothstep
from ..imageops.morphology import box_around
from ..masks.eyes import IRIS_RADIUS

_SIDES = np.exp(1j * np.r_[-0.5:1.1:9j, np.pi - 1.1 : np.pi + 0.5 : 9j])  # the lids hide the rest


def iris_in(photo: np.ndarray, eye: np.ndarray) -> tuple[complex, float]:
    """In mask pixels: the circle whose sides step most from dark to light (Daugman 1993)."""
    top, left, bottom, right = box = box_around(eye, 20)
    light = np.sqrt(gaussian(luminance(photo[box.slices]), 0.5))
    shown = smoothstep(gaussian(eye[box.slices], 0.9), 0.45, 0.9)
    rows, columns = np.mgrid[
        18 : max(19, bottom - top - 21) : 0.5, 25 : max(26, right - left - 25) : 0.5
    ]
    centres, radii = (columns + 1j * rows).ravel(), IRIS_RADIUS * np.linspace(0.85, 1.15, 7)
    centres = centres[:: 1 + len(centres) // 8000]  # a scribble may be of any size

    def at(field: np.ndarray, radius: float) -> np.ndarray:
        points = (centres[:, None] + radius * _SIDES).astype(np.complex64)
        return cv2.remap(field, points.real.copy(), points.imag.copy(), cv2.INTER_LINEAR)

    steps = [((at(light, r + 1.3) - at(light, r - 1.3)) * at(shown, r)).mean(axis=1) for r in radii]
    scores = steps - 0.03 * at(light, 2).mean(axis=1)
    size, place = np.unravel_index(np.argmax(scores), scores.shape)
    return complex(centres[place]) + complex(left, top), float(radii[size])
