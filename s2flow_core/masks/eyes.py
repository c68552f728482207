"""Opening and closing a mask's eyes."""

from typing import NamedTuple

import cv2
import numpy as np

from ..labels import EYES, MASK_SIDE, Label

_SHUT = 330  # mask pixels: an eye with fewer shows no iris
_FROM_THE_MIDDLE, _HEIGHT, _SIZE = 63, 243, (25, 9.6, 6)  # half the width; above; below
IRIS_RADIUS = 11.6  # it varies little between people


class Lids(NamedTuple):
    """An eye's edges as smooth curves, in mask pixels."""

    middle: float
    half: float  # of its width
    top: np.ndarray  # polynomials, from −1 at one corner to 1 at the other
    bottom: np.ndarray

    @classmethod
    def of(cls, eye: np.ndarray) -> "Lids":
        (columns,) = np.nonzero(eye.any(axis=0))
        middle, half = float(columns[0] + columns[-1]) / 2, float(np.ptp(columns)) / 2 + 2.5
        first, powers = (
            eye[:, columns].argmax(axis=0) - 0.5,
            np.vander((columns - middle) / half, 5),
        )
        last = first + eye[:, columns].sum(axis=0)
        return cls(
            middle, half, np.linalg.lstsq(powers, first)[0], np.linalg.lstsq(powers[:, 1:], last)[0]
        )

    def at(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        across = ((x - self.middle) / self.half).clip(-1.15, 1.15)
        top, bottom = (
            np.polyval(edge, across).astype(np.float32) for edge in (self.top, self.bottom)
        )
        return top, bottom


def is_shut(mask: np.ndarray, eye: Label) -> bool:
    """And not hidden, by dark lenses or a fringe."""
    x, y = _centre(mask, eye)
    return (mask == eye).sum() < _SHUT and mask[y, x] in (eye, Label.SKIN)


def with_eyes_opened(mask: np.ndarray) -> np.ndarray:
    result = mask.copy()
    for eye in (eye for eye in EYES if is_shut(mask, eye)):
        x, y = _centre(mask, eye)
        rows, columns = np.ogrid[:MASK_SIDE, :MASK_SIDE]
        inward = (columns - x) / _SIZE[0] * np.sign(MASK_SIDE / 2 - x)
        arch, down = (1 - inward**2).clip(0), rows - y - 1.5 * inward
        almond = (-down < _SIZE[1] * arch**0.8 * (1 + 0.15 * inward)) & (
            down < _SIZE[2] * arch * (1 - 0.2 * inward)
        )
        result[almond & (arch > 0)] = eye
    return result


def lids_travel(closed: float) -> tuple[float, float]:
    """The shares of an eye that its upper and lower lids cover. It narrows before it droops."""
    return 0.96 * closed**2, closed * (0.52 - 0.48 * closed)


def with_lids_lowered(mask: np.ndarray, closed: float) -> np.ndarray:
    result, (upper, lower) = mask.copy(), lids_travel(closed)
    for eye in EYES:
        own = mask == eye
        depth = (np.cumsum(own, axis=0) - 0.5) / np.maximum(1, own.sum(axis=0))
        covered = (depth < upper) | (depth >= 1 - lower)
        result[own & covered] = Label.SKIN
    return result


def _centre(mask: np.ndarray, eye: Label) -> tuple[int, int]:
    moments = cv2.moments((mask == eye).view(np.uint8))
    if moments["m00"] > 20:
        return round(moments["m10"] / moments["m00"]), round(moments["m01"] / moments["m00"])
    side = 1 if eye == Label.LEFT_EYE else -1
    return MASK_SIDE // 2 + side * _FROM_THE_MIDDLE, _HEIGHT
