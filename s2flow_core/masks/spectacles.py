"""The pair of glasses that a painting means: smooth, symmetric, and turned with the head."""

from typing import NamedTuple

import cv2
import numpy as np

from ..box import Box
from ..imageops.filters import gaussian
from ..imageops.morphology import close, connected_to, distance_to, erode
from ..labels import EARS, EYES, FACE, MASK_SIDE, Label, among
from .measures import midline_of

_NORMALS = np.exp(2j * np.pi * np.arange(72) / 72)
_HARMONICS = 7  # of a lens's outline; more would follow the shake of a hand
_ARM = 9  # anything thinner than twice this is a bridge or an arm, and no lens
_LEAST = 300  # new pixels
_LENS_SIZES = (1500, 20000)  # in pixels
_EYE_LINE = np.zeros((MASK_SIDE,) * 2, bool)
_EYE_LINE[232:250, 176:336] = True  # the crop is aligned on the eyes, even if they are shut


class Spectacles(NamedTuple):
    """In mask pixels. Points are x + iy, and pairs are for the picture's left and right."""

    bridge: float  # its x
    reaches: tuple[float, float]  # from there to each rim's outer side
    top: float
    bottom: float
    gap: float  # from the bridge's middle to a rim
    support: tuple[float, ...]  # the right rim's support function, in a box from −1 to 1
    ears: tuple[complex, complex]  # where the arms go
    turn: float  # how far the nose is to the right of the eyes
    dark: bool
    widths: tuple[float, float] = 7, 4.6  # of the rims, by the brow and by the cheek

    def front(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Signed distances to the outline, to the lenses, and past the rims' outer sides."""
        left, right = self.reaches
        reach, height = (left + right) / 2, self.bottom - self.top
        out = np.maximum((self.bridge - x) * (reach / left), (x - self.bridge) * (reach / right))
        centre = complex(reach + self.gap, self.top + self.bottom) / 2
        half = complex(reach - self.gap, height) / 2
        normals = _NORMALS.real / half.real + 1j * _NORMALS.imag / half.imag
        rim = np.full_like(x, -np.inf)
        for normal, support in zip(normals.tolist(), self.support, strict=True):
            across = ((out[:1] - centre.real) * normal.real - support) / abs(normal)
            np.maximum(
                rim, across + (y[:, :1] - centre.imag) * (normal.imag / abs(normal)), out=rim
            )
        down = (y - self.top) / height
        lens = rim + np.interp(down, (0.1, 0.6), self.widths).astype(np.float32)
        arch = np.abs(y - self.top - 0.22 * height - 0.012 * np.minimum(out, 24) ** 2)
        arch -= 3.8 * (stout := self.stoutness)
        bridge = np.maximum(arch, out - self.gap - 14)
        lug = np.hypot(_outside(out - reach + 6, 13), _outside(y - self.hinge, 3 * stout))
        lug -= 2.5 * stout
        return _joined(_joined(rim, bridge, 7 * stout), lug, 11 * stout), lens, out - reach

    def arms(self, x: np.ndarray, y: np.ndarray, head: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The signed distance to them, and how far they show: the far one goes behind the head."""
        distances, shown = [], np.ones_like(x)
        for side, reach, ear in zip((-1, 1), self.reaches, self.ears, strict=True):
            hinge = complex(self.bridge + side * (reach + 5), self.hinge)
            point, arm = x + 1j * y - hinge, ear - hinge + 1e-3
            along = (point / arm).real.clip(0, 1)
            distances.append(np.abs(point - along * arm) - (5 - 1.6 * along) * self.stoutness)
            if side * arm.real < 0:
                shown *= 1 - gaussian(head, 0.7) * (side * (x - self.bridge) > 0)
        return np.minimum(*distances), shown

    @property
    def box(self) -> Box:
        ends = self.bridge - self.reaches[0], self.bridge + self.reaches[1], *np.real(self.ears)
        top, bottom = (int(x) for x in np.sort([self.top, self.bottom, *np.imag(self.ears)])[::3])
        return Box(top, int(min(ends)), bottom, int(max(ends)))

    @property
    def stoutness(self) -> float:
        """Of the bridge, lugs and arms, which go with the rims."""
        return float(np.clip(sum(self.widths) / 11.6, 0.36, 1.25))

    @property
    def hinge(self) -> float:
        """The y at which the arms join."""
        return self.top + 0.2 * (self.bottom - self.top)


def spectacles_in(
    start: np.ndarray, painted: np.ndarray, borrowed: bool = False
) -> Spectacles | None:
    """None if no glasses were painted, or if the painting is not of two lenses.

    A painted outline is brought toward a usual one; a borrowed one is real, and stays.
    """
    worn = painted == Label.GLASSES
    if (worn & (borrowed | (start != Label.GLASSES))).sum() < _LEAST or not among(
        start, FACE
    ).any():
        return None
    eyes, turn = among(start, EYES), float(np.clip(midline_of(start) - MASK_SIDE / 2, -60, 60))
    filled = close(worn | among(painted, EYES), 3)
    neck = 226 + int(np.convolve(filled.sum(axis=0), np.ones(9), "same")[226:287].argmin())
    lenses, columns = [], np.arange(MASK_SIDE)
    for side in (columns < neck, columns > neck):
        # A real pair's label also has its lugs and nose pads, which a larger disc leaves out.
        rounding = max(_ARM, 0.55 * borrowed * distance_to(~(filled & side)).max())
        core = connected_to(erode(filled & side, rounding), _EYE_LINE)
        y, x = np.nonzero(
            cv2.distanceTransform((~core).view(np.uint8), cv2.DIST_L2, 5)
            < rounding + 2 - 2 * borrowed
        )
        if not _LENS_SIZES[0] < len(x) < _LENS_SIZES[1]:
            return None
        lenses.append(x + 1j * y)
    left, right = lenses
    outlines = [
        _support(-left.conj()),
        _support(right),
        *[_support(_usual_lens())] * (0 if borrowed else 2),
    ]
    spectrum = np.fft.rfft(np.mean(outlines, axis=0))
    support = np.fft.irfft(spectrum * np.exp(-np.square(np.arange(len(spectrum)) / _HARMONICS)))
    # They stand out from the face, so they turn further than the eyes that were painted round.
    bridge = MASK_SIDE / 2 + 0.75 * turn
    reach = float(np.clip((right.real.max() - left.real.min()) / 2 + 4, 110, 134))
    return Spectacles(
        bridge,
        (reach + 0.3 * turn, reach - 0.3 * turn),
        np.mean([lens.imag.min() for lens in lenses]).item(),
        np.mean([lens.imag.max() for lens in lenses]).item(),
        float(np.clip((right.real.min() - left.real.max()) / 2, 8, 12)),
        tuple(support.tolist()),
        (_ear(start, -1), _ear(start, 1)),
        turn,
        bool(among(painted, EYES).sum() < 0.4 * eyes.sum()),
    )


def _support(points: np.ndarray) -> np.ndarray:
    x, y = (2 * (axis - axis.min()) / np.ptp(axis) - 1 for axis in (points.real, points.imag))
    return (np.outer(_NORMALS.real, x) + np.outer(_NORMALS.imag, y)).max(axis=1)


def _usual_lens() -> np.ndarray:
    """Straight along the brow, and cut away for the nose."""
    x, y = (np.sign(axis) * np.abs(axis) ** 0.55 for axis in (_NORMALS.real, _NORMALS.imag))
    return x * (1 - 0.13 * y) + 0.07 * y + 1j * (y - 0.05 * x * (y < 0))


def _ear(mask: np.ndarray, side: int) -> complex:
    """The top of the ear on a side, or where it would be."""
    outward = side * (np.arange(MASK_SIDE) - MASK_SIDE / 2)
    y, x = np.nonzero(among(mask, EARS) & (outward > 0))
    if len(x) > 300:
        top = y < y.min() + 14
        return complex(side * np.quantile(side * x[top], 0.15), np.clip(y.min(), 216, 244))
    width = ((mask[200:300] == Label.SKIN) * outward).max()
    return complex(MASK_SIDE / 2 + side * (width + 14), 230)


def _outside(x: np.ndarray, half: float) -> np.ndarray:
    return np.maximum(np.abs(x) - half, 0)


def _joined(one: np.ndarray, other: np.ndarray, fillet: float) -> np.ndarray:
    """The union of two signed distances, with the corner between them rounded."""
    return np.minimum(one, other) - np.maximum(fillet - np.abs(one - other), 0) ** 2 / (4 * fillet)
