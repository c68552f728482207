"""How much of each pixel is foreground, by where its colour lies between two local means."""

import cv2
import numpy as np

from .filters import normalised_blur, smoothstep

_SUM = np.ones((1, 3), np.float32)
_NOISE = 0.02


def matte_of(
    picture: np.ndarray, inside: np.ndarray, outside: np.ndarray, guess: np.ndarray, radius: float
) -> np.ndarray:
    """`guess` is the opacity where colour tells nothing."""

    def spread(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean, square = (
            normalised_blur(x, weight, radius, len(picture) // 2) for x in (picture, picture**2)
        )
        return mean, (square - mean**2).clip(0)

    (front, front_variance), (back, back_variance) = spread(inside), spread(outside)
    apart = front - back
    contrast = cv2.transform(apart**2, _SUM) + np.float32(1e-6)
    # Both vary, so a pixel may lie this share of the way toward the other and still be pure.
    front_doubt, back_doubt = (
        np.sqrt((cv2.transform(x, _SUM) + _NOISE**2) / contrast)
        for x in (front_variance, back_variance)
    )
    trust = smoothstep(front_doubt / 2 + back_doubt, 0.9, 0.4)
    low, high = np.minimum(0.9 * back_doubt, 0.45), 1 - np.minimum(0.5 * front_doubt, 0.2)
    along = cv2.transform((picture - back) * apart, _SUM) / contrast
    return guess + trust * (((along - low) / (high - low)).clip(0, 1) - guess)
