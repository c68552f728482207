"""A mouth as four curves, and how they move in a smile."""

from typing import NamedTuple

import cv2
import numpy as np

from ..imageops.filters import gaussian, smoothstep
from ..imageops.morphology import connected_to, erode
from ..labels import LIPS, LIPS_AND_MOUTH, Label, among

ACROSS = np.linspace(-1, 1, 33)
# Of a broad smile, in mask pixels.
_HALF_WIDTH, _LIFT, _GAP = 70, 18, 18
_TEETH_SHOW = 9  # the gap from which they do
_RESTING_LINE = 0.7 * np.cos(8 * ACROSS) * (1 - ACROSS**2)  # it dips under the middle of the lip
_OPENING = (1 - np.minimum(1, (ACROSS / 0.96) ** 2)) ** 0.65  # the gap between parted lips
_USUAL_PLACE = np.pad(np.ones((100, 152), bool), ((320, 92), (180, 180)))  # the crop is aligned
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
        # Not a speck beside it, nor a red scarf below.
        mouth = connected_to(mouth, erode(mouth, 3) & _USUAL_PLACE)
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

    @property
    def smile(self) -> float:
        """In mask pixels: its half width, its corners' lift, and its opening, added up."""
        curves = self.curves
        lift = curves[:, 12:21].imag.mean() - curves[:, [0, -1]].imag.mean()
        return float(np.ptp(curves[0].real) / 2 + lift + self.gap.mean() / 2)

    def across(self, x: np.ndarray) -> np.ndarray:
        """From −1 at one corner to 1 at the other."""
        left, right = self.edges[1][0].real, self.edges[1][-1].real
        return (2 * x - left - right) / (right - left)

    def heights_at(self, x: np.ndarray) -> list[np.ndarray]:
        """Of each edge."""
        fine = np.linspace(-1, 1, 8 * len(ACROSS))
        curves = np.column_stack([np.interp(fine, ACROSS, y) for y in self.curves.imag])
        smooth = cv2.GaussianBlur(curves, (1, 0), 1, None, 3, cv2.BORDER_REPLICATE)
        return [np.interp(self.across(x), fine, y).astype(np.float32) for y in smooth.T]

    def reshaped(self, before: "Mouth", after: "Mouth") -> "Mouth":
        """Changed as `before` is to `after`, less the wobble and blunt ends of a brush."""
        ours, change = self.curves, after.curves - before.curves
        x = ours.real + _fitted(change[1].real, 1)
        redrawn = smoothstep(np.abs(after.gap - before.gap).mean(), 0, 3)
        gap = self.gap + redrawn * (_fitted(after.gap, 1, _OPENING).clip(0) - self.gap)
        line = ours[1:3].imag.mean(axis=0) + _fitted(change[1:3].imag.mean(axis=0), 3)
        line += 0.75 * redrawn * (_fitted(line, 3) - line)
        closing, sizes = redrawn * smoothstep(self.gap.max() - gap.max(), 2, 12), []
        for lip in (0, 2):  # each keeps its own contour, and only swells or thins
            own, was, now = (
                (m[lip + 1] - m[lip]).imag for m in (ours, before.curves, after.curves)
            )
            sizes.append(_tapered((own + _fitted(now - was, 2, _OPENING)).clip(0.8), closing))
        upper, lower = line - gap / 2, line + gap / 2
        return Mouth.through(x + 1j * np.array([upper - sizes[0], upper, lower, lower + sizes[1]]))

    def toward(self, other: "Mouth", share: float) -> "Mouth":
        return Mouth.through(self.curves + share * (other.curves - self.curves))

    def smiling(self, value: float) -> "Mouth":
        """From −1 to 1. The corners move first, and the lips part only in the second half."""
        top, upper, lower, bottom = self.curves
        gap, half = self.gap, (upper[-1] - upper[0]).real / 2
        line = upper + 0.36j * gap  # where the lips would meet
        lift = line[12:21].imag.mean() - line[[0, -1]].imag.mean()
        arch, sizes = 1 - ACROSS**2, np.imag([upper - top, bottom - lower])
        if value > 0:
            wider = value * np.clip(0.6 * (_HALF_WIDTH - half), 3, 0.22 * half)
            higher = value**0.85 * np.clip(0.75 * (_LIFT - lift), 3, 14)
            # Teeth that show already stay the photo's own, and can bear little stretching.
            parted = (
                gap + 0.2 * gap.max() * _OPENING if gap.max() >= _TEETH_SHOW else _GAP * _OPENING
            )
            gap = gap + smoothstep(value, 0.45, 1.05) * (parted - gap)
            taut = _fitted(line.imag, 2) - line.imag
            line = line + 1j * taut * arch * 0.7 * value
            line = line - 1j * 1.5 * value
        else:
            closing = smoothstep(-value, 0, 0.65)
            wider = value * np.clip(0.6 * (half - 50) + 0.1 * gap.max(), 1, 0.18 * half)
            higher = value * np.clip(0.7 * lift + 3, 4, 14)
            relaxed = closing * smoothstep(gap.max(), 2, 12)
            sizes = np.array([_tapered(size, relaxed) for size in sizes])
            line = line + 1j * relaxed * (_fitted(line.imag, 2) + _RESTING_LINE - line.imag)
            gap = gap * (1 - closing)
        line = line + wider * ACROSS - 1j * higher * np.abs(ACROSS) ** 2.2
        thinner = half / (half + wider)  # lips thin as they stretch
        upper, lower = line - 0.36j * gap, line + 0.64j * gap
        top, bottom = upper - 1j * thinner**1.1 * sizes[0], lower + 1j * thinner**0.6 * sizes[1]
        return Mouth.through(np.array([top, upper, lower, bottom]))

    def onto(self, mask: np.ndarray) -> np.ndarray:
        """The mask with this mouth in place of its own."""
        own = connected_to(among(mask, LIPS_AND_MOUTH), _USUAL_PLACE)
        result = np.where(own, np.uint8(Label.SKIN), mask)
        drawn, curves = result.copy(), self.curves
        for label, first, second in ((Label.MOUTH, 1, 2), (LIPS[0], 0, 1), (LIPS[1], 2, 3)):
            ring = np.append(curves[first], curves[second][::-1]) * 2**_SUBPIXEL
            points = np.rint(np.column_stack([ring.real, ring.imag])).astype(np.int32)
            cv2.fillPoly(drawn, [points], [int(label)], shift=_SUBPIXEL)
        return np.where(result == Label.SKIN, drawn, result)


def _fitted(values: np.ndarray, degree: int, envelope: np.ndarray | float = 1) -> np.ndarray:
    """The nearest polynomial times an envelope."""
    basis = (np.vander(ACROSS, degree + 1).T * envelope).T
    return basis @ np.linalg.lstsq(basis, values)[0]


def _tapered(size: np.ndarray, share: np.ndarray) -> np.ndarray:
    """A lip that was stretched round the teeth narrows again toward the corners."""
    return size + share * (size[12:21].mean() * (1 - ACROSS**2) ** 0.85 + 0.6 - size)
