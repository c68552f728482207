"""An edit's effect, in a form that applies to the photo at its own resolution."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..box import Box
from ..photo.face import Face
from .fields import resized

_BAND_PIXELS = 1 << 18  # keeps the work in the CPU's cache, however large the face


@dataclass(frozen=True)
class Change:
    """pixel ← (1 − fade) · photo(moved by shift) + offset

    The fields are square and cover `frame`; where they are 0 nothing is touched. The photo is
    sampled, not the crop, so detail finer than the crop survives.
    """

    frame: Face
    support: np.ndarray  # true wherever a field may not be 0
    fade: np.ndarray | None = None
    offset: np.ndarray | None = None  # RGB in [0, 1]
    shift: np.ndarray | None = None  # x and y, in sides of the frame

    def times(self, share: float) -> "Change":
        if share == 1:
            return self
        fields = (self.fade, self.offset, self.shift)
        return Change(self.frame, self.support, *(x if x is None else share * x for x in fields))

    def onto_photo(self, pixels: np.ndarray) -> None:
        """In place."""
        self._apply(pixels, self.frame)

    def onto_crop(self, crop: np.ndarray, face: Face) -> np.ndarray:
        self._apply(result := crop.copy(), self.frame.within(face, len(crop)))
        return result

    def _apply(self, pixels: np.ndarray, frame: Face) -> None:
        box = self._box(frame, pixels.shape[1], pixels.shape[0])
        if min(box.size) <= 0:
            return
        # A face smaller than the fields would alias them.
        fade, offset = (
            x if x is None or frame.side > 0.9 * len(x) else resized(x, max(1, round(frame.side)))
            for x in (self.fade, self.offset)
        )
        places = None if self.shift is None else _places(self.shift, frame)
        result = np.empty_like(pixels[box.slices])
        for band in box.bands(_BAND_PIXELS):
            view, source = (
                Face(frame.centre - complex(band.left, band.top), frame.reach),
                pixels[band.slices],
            )
            if places is not None:
                y, x = np.indices(band.size[::-1], np.float32, sparse=True)
                right, down = cv2.split(_sample(places, view, band))
                right += x + band.left
                down += y + band.top
                source = cv2.remap(pixels, right, down, cv2.INTER_CUBIC, None, cv2.BORDER_REFLECT)
            if fade is not None and offset is not None:
                gain = cv2.cvtColor(1 - _sample(fade, view, band), cv2.COLOR_GRAY2RGB)
                gain *= source
                source = cv2.addWeighted(
                    gain, 1, _sample(offset, view, band), 255, 0, dtype=cv2.CV_8U
                )
            result[band.within(box).slices] = source
        pixels[box.slices] = result

    def _box(self, frame: Face, width: int, height: int) -> Box:
        x, y, wide, tall = cv2.boundingRect(self.support.astype(np.uint8))
        if not wide:
            return Box.square(0)
        corners = np.array([(i, j, 1) for i in (x - 1, x + wide) for j in (y - 1, y + tall)])
        placed = corners @ frame.matrix(len(self.support)).T
        xs, ys = placed[:, 0], placed[:, 1]
        right, bottom = min(width, int(xs.max()) + 2), min(height, int(ys.max()) + 2)
        return Box(max(0, int(ys.min())), max(0, int(xs.min())), bottom, right)


def _places(shift: np.ndarray, frame: Face) -> np.ndarray:
    """A shift in the photo's pixels and along its axes."""
    return cv2.transform(shift, frame.matrix(1)[:, :2])


def _sample(field: np.ndarray, frame: Face, band: Box) -> np.ndarray:
    return cv2.warpAffine(
        field, frame.matrix(len(field)), band.size, borderMode=cv2.BORDER_REPLICATE
    )
