"""Giving generated pixels a photo's softness and grain."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from ..labels import CROP_SIDE, FEATURES, Label
from .fields import grown, luminance, resized
from .regions import among

_FACE_BOX = np.s_[352:864, 256:768]
_SOFTNESSES = (0.0, 0.6, 0.9, 1.3, 1.8, 2.5, 3.5)
_GRAIN_SIZES = (0.7, 1.6)


class Texture(NamedTuple):
    """In pixels of the 1024 px crop."""

    softness: float = 0  # the blur that a render needs
    grain: tuple[float, ...] = (0, 0)  # the noise of each size that it then lacks

    @classmethod
    def of(cls, photo: np.ndarray, render: np.ndarray, mask: np.ndarray) -> "Texture":
        """By comparing a crop with its own render."""
        real, drawn = (luminance(x[_FACE_BOX]).astype(np.float32) / 255 for x in (photo, render))
        edges, skin = (
            resized(region, CROP_SIDE)[_FACE_BOX][::2, ::2] > 0.5
            for region in (grown(among(mask, FEATURES), 2), grown(mask == Label.SKIN, -6))
        )
        if edges.sum() < 100 or skin.sum() < 100:
            return cls()

        def crispness(picture: np.ndarray) -> float:
            fine, broad = (np.abs(_band(picture, size)[edges]) for size in (1.0, 3.0))
            return float(np.quantile(fine, 0.95) / (np.quantile(broad, 0.95) + 1e-6))

        wanted = crispness(real)
        softness = next(
            (s for s in _SOFTNESSES if crispness(_blurred(drawn, s)) <= 1.15 * wanted),
            _SOFTNESSES[-1],
        )
        drawn, grain = _blurred(drawn, softness), []
        for size in _GRAIN_SIZES:
            # The median sees grain and pores, and not wrinkles or stubble's edge.
            has, needs, unit = (
                np.median(np.abs(_band(x, size)[skin]))
                for x in (drawn, real, _noise(size)[_FACE_BOX])
            )
            grain.append(0.7 * float(max(0, needs**2 - has**2) ** 0.5 / unit))
        return cls(softness, tuple(grain))

    def soften(self, picture: np.ndarray) -> np.ndarray:
        return _blurred(picture, self.softness)

    def noise(self, window: tuple[slice, slice]) -> np.ndarray:
        sizes = zip(self.grain, _GRAIN_SIZES, strict=True)
        return np.sum([amount * _noise(size)[window] for amount, size in sizes], axis=0)


def _blurred(picture: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(picture, (0, 0), sigma) if sigma else picture


def _band(picture: np.ndarray, size: float) -> np.ndarray:
    return (_blurred(picture, size / 2) - _blurred(picture, size))[::2, ::2]


@cache
def _noise(size: float) -> np.ndarray:
    """Always the same, so that an edit always gives the same pixels."""
    white = np.random.RandomState(round(10 * size)).standard_normal((CROP_SIDE, CROP_SIDE))
    return _blurred(white.astype(np.float32), size) - _blurred(white.astype(np.float32), 2.5 * size)
