"""An edit's effect, in a form that applies to the photo at its own resolution."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..photo.face import Face
from .fields import resized

_BAND_PIXELS = 1 << 20  # bounds the memory that a very large face takes


@dataclass(frozen=True)
class Change:
    """pixel ← (1 − fade) · photo(moved by shift) + offset

    The fields are square and cover `frame`; where they are 0 nothing is touched. The photo is
    sampled, not the crop, so detail finer than the crop survives.
    """

    frame: Face
    support: np.ndarray  # true wherever a field may not be 0
    fade: np.ndarray
    offset: np.ndarray  # RGB in [0, 1]
    shift: np.ndarray | None = None  # x and y, in sides of the frame

    def times(self, share: float) -> "Change":
        if share == 1:
            return self
        shift = None if self.shift is None else share * self.shift
        return Change(self.frame, self.support, share * self.fade, share * self.offset, shift)

    def onto_photo(self, pixels: np.ndarray) -> np.ndarray:
        return self._apply(pixels, self.frame)

    def onto_crop(self, crop: np.ndarray, face: Face) -> np.ndarray:
        return self._apply(crop, self.frame.within(face, len(crop)))

    def _apply(self, pixels: np.ndarray, frame: Face) -> np.ndarray:
        result = pixels.copy()
        left, top, right, bottom = self._box(frame, pixels.shape[1], pixels.shape[0])
        if left >= right or top >= bottom:
            return result
        # A face smaller than the fields would alias them.
        fade, offset = (
            resized(field, min(len(field), round(frame.side))) for field in (self.fade, self.offset)
        )
        rows = max(1, _BAND_PIXELS // (right - left))
        for band_top in range(top, bottom, rows):
            band = result[band_top : min(band_top + rows, bottom), left:right]
            view = Face(frame.centre - complex(left, band_top), frame.reach)
            size = band.shape[1::-1]
            source = band
            if self.shift is not None:
                shift = _sample(self.shift, view, size).view(np.complex64)[..., 0]
                shift *= np.complex64(2 * frame.reach)
                y, x = np.indices((size[1], size[0]), np.float32, sparse=True)
                x, y = x + left + shift.real, y + band_top + shift.imag
                source = cv2.remap(pixels, x, y, cv2.INTER_CUBIC, None, cv2.BORDER_REFLECT)
            gain = cv2.cvtColor(1 - _sample(fade, view, size), cv2.COLOR_GRAY2RGB)
            band[:] = np.rint(gain * source + 255 * _sample(offset, view, size)).clip(0, 255)
        return result

    def _box(self, frame: Face, width: int, height: int) -> tuple[int, int, int, int]:
        x, y, wide, tall = cv2.boundingRect(self.support.astype(np.uint8))
        if not wide:
            return 0, 0, 0, 0
        corners = np.array([(i, j, 1) for i in (x - 1, x + wide) for j in (y - 1, y + tall)])
        placed = corners @ frame.matrix(len(self.support)).T
        xs, ys = placed[:, 0], placed[:, 1]
        right, bottom = min(width, int(xs.max()) + 2), min(height, int(ys.max()) + 2)
        return max(0, int(xs.min())), max(0, int(ys.min())), right, bottom


def _sample(field: np.ndarray, frame: Face, size: tuple[int, ...]) -> np.ndarray:
    return cv2.warpAffine(field, frame.matrix(len(field)), size, borderMode=cv2.BORDER_REPLICATE)
