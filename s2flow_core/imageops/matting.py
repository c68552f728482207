"""How much of each pixel is foreground, by where its colour lies between two local means."""

from typing import NamedTuple

import cv2
import numpy as np

from .filters import mix, normalised_blur, scaled, smoothstep

_SUM = np.ones((1, 3), np.float32)
_NOISE = 0.02


class Matte(NamedTuple):
    """Smooth fields that give an opacity for any colour, and so for pixels finer than they are."""

    slope: np.ndarray  # RGB
    bounds: np.ndarray  # the opacity of black, and the least and the most opacity

    def of(self, picture: np.ndarray) -> np.ndarray:
        black, least, most = cv2.split(self.bounds)
        by_colour = (cv2.transform(self.slope * picture, _SUM) + black).clip(0, 1)
        return least + (most - least) * by_colour


def matted(
    picture: np.ndarray,
    inside: np.ndarray,
    outside: np.ndarray,
    bounds: tuple[np.ndarray, np.ndarray, np.ndarray],
    radius: float,
) -> tuple[Matte, np.ndarray]:
    """The matte, and the foreground's own colours (Forte and Pitié 2021).

    `bounds` has the opacity where colour tells nothing, and the least and the most.
    """

    def spread(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean, square = (
            normalised_blur(x, weight, radius, len(picture) // 2) for x in (picture, picture**2)
        )
        return mean, (square - mean**2).clip(0)

    guess, least, most = bounds
    (front, front_variance), (back, back_variance) = spread(inside), spread(outside)
    apart = front - back
    contrast = cv2.transform(apart**2, _SUM) + np.float32(1e-6)
    # Both vary, so a pixel may lie this share of the way toward the other and still be pure.
    front_doubt, back_doubt = (
        np.sqrt((cv2.transform(x, _SUM) + _NOISE**2) / contrast)
        for x in (front_variance, back_variance)
    )
    trust = smoothstep(front_doubt / 2 + back_doubt, 0.9, 0.4)
    low, high = np.minimum(0.9 * back_doubt, 0.45), 1 - np.minimum(0.7 * front_doubt, 0.35)
    slope = scaled(apart, trust / (contrast * (high - low)))
    black = (1 - trust) * guess - cv2.transform(slope * back, _SUM) - trust * low / (high - low)
    matte = Matte(slope, cv2.merge([black, least, most]))
    alpha = matte.of(picture)
    return matte, (front + scaled(picture - mix(back, front, alpha), alpha)).clip(0, 1)
