"""A mouth as four curves, and how they move in a smile."""

from typing import NamedTuple

import cv2
import numpy as np

from ..imageops.filters import gaussian, smoothstep
from ..imageops.morphology import connected_to, erode
from ..labels import LIPS, LIPS_AND_MOUTH, Label, among

ACROSS = np.linspace(-1, 1, 33)
# Of a broad smile, in mask pixels.
_HALF_WIDTH, _LIFT, _GAP = 72, 17, 21
_SUBPIXEL = 4  # bits


class Mouth(NamedTuple):
    """The top and bottom of the upper lip, then of the lower, as x + iy in mask pixels."""

    edges: tuple[tuple[complex, ...], ...]

    @classmethod
    def through(cls, curves: np.ndarray) -> "Mouth":
        return cls(tuple(map(tuple, curves.tolist())))

    @classmethod
    def of(cls, mask: np.ndarray) -> "Mouth | None":
        mouth = among(mask, LIPS_AND_MOUTH)
        mouth = connected_to(mouth, erode(mouth, 4))  # and no speck beside it
        upper, lower = (mouth & (mask == lip) for lip in LIPS)
        if upper.sum() + lower.sum() < 300:
            return None
        (columns,) = np.nonzero(mouth.any(axis=0))
        top = mouth.argmax(axis=0) - 0.5
        bottom = top + mouth.sum(axis=0)
        edges = (top, top + upper.sum(axis=0), bottom - lower.sum(axis=0), bottom)
        x = (columns[0] + columns[-1]) / 2 + (np.ptp(columns) / 2 + 0.5) * ACROSS
        y = [gaussian(np.interp(x, columns, edge[columns])[None], 1) for edge in edges]
        return cls.through(x + 1j * np.vstack(y))

    @property
    def curves(self) -> np.ndarray:
        return np.array(self.edges)

    @property
    def gap(self) -> np.ndarray:
        """Between the lips, at each place across."""
        return (self.curves[2] - self.curves[1]).imag

    def toward(self, other: "Mouth", share: float) -> "Mouth":
        return Mouth.through(self.curves + share * (other.curves - self.curves))

    def smiling(self, value: float) -> "Mouth":
        """From −1 to 1. The corners move first, and the lips part only in the second half."""
        top, upper, lower, bottom = self.curves
        gap, half = self.gap, (upper[-1] - upper[0]).real / 2
        line = upper + 0.3j * gap  # where the lips would meet
        lift = line[12:21].imag.mean() - line[[0, -1]].imag.mean()
        arch = 1 - ACROSS**2
        if value > 0:
            wider = value * np.clip(0.6 * (_HALF_WIDTH - half), 3, 0.22 * half)
            higher = value**0.85 * np.clip(0.8 * (_LIFT - lift), 4, 14)
            parting = smoothstep(np.array(value), 0.5, 1.0) * max(_GAP - gap.max(), 2)
            gap = gap + parting * arch**0.7
            line = line - 1j * (1.5 * value - 0.1 * parting * arch)
        else:
            wider = value * np.clip(0.6 * (half - 50) + 0.15 * gap.max(), 1, 0.2 * half)
            higher = value * np.clip(0.9 * lift + 3, 4, 18)
            gap = gap * (1 - smoothstep(np.array(-value), 0, 0.7))
        line = line + wider * ACROSS - 1j * higher * np.abs(ACROSS) ** 2.2
        thinner = (half / (half + wider)) ** 1.1  # lips thin as they stretch
        new_upper, new_lower = line - 0.3j * gap, line + 0.7j * gap
        new_top = new_upper + thinner * (top - upper)
        return Mouth.through(
            np.array([new_top, new_upper, new_lower, new_lower + thinner**0.6 * (bottom - lower)])
        )

    def onto(self, mask: np.ndarray) -> np.ndarray:
        """The mask with this mouth in place of its own."""
        result = np.where(among(mask, LIPS_AND_MOUTH), np.uint8(Label.SKIN), mask)
        drawn, curves = result.copy(), self.curves
        for label, first, second in ((Label.MOUTH, 1, 2), (LIPS[0], 0, 1), (LIPS[1], 2, 3)):
            ring = np.append(curves[first], curves[second][::-1]) * 2**_SUBPIXEL
            points = np.rint(np.column_stack([ring.real, ring.imag])).astype(np.int32)
            cv2.fillPoly(drawn, [points], [int(label)], shift=_SUBPIXEL)
        return np.where(result == Label.SKIN, drawn, result)
