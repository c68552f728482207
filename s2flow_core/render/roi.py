"""The region of interest: only that much of the crop is worked on at full size."""

from typing import NamedTuple

import numpy as np

from ..box import Box
from ..imageops.colour import to_float
from ..imageops.filters import FIELD_SIDE, blur, normalised_blur, resized
from ..photo.face import Face


class ROI(NamedTuple):
    """The square of the crop that an edit touches."""

    box: Box  # in the fields' pixels
    side: int  # of the whole crop, as it is worked on

    @property
    def zoom(self) -> float:
        return FIELD_SIDE / self.box.size[0]

    def frame(self, face: Face) -> Face:
        top, left, bottom, right = self.box
        inner = Face(complex(left + right - 1, top + bottom - 1) / 2, (right - left) / 2)
        return face.lift(inner, FIELD_SIDE)

    def cut(self, picture: np.ndarray) -> np.ndarray:
        """Of a picture, a field or a region, at the working resolution."""
        part = picture[self.box.rescaled(FIELD_SIDE, len(picture)).slices]
        part = part.astype(np.float32) if part.dtype == bool else part
        part = resized(part, self.box.rescaled(FIELD_SIDE, self.side).size[0])
        return to_float(part) if part.dtype == np.uint8 else part.astype(np.float32, copy=False)

    def blur(self, picture: np.ndarray, radius: float) -> np.ndarray:
        return blur(picture, radius * self.zoom)

    def mean_under(self, picture: np.ndarray, weight: np.ndarray, radius: float) -> np.ndarray:
        return normalised_blur(picture, weight + 1e-6, radius * self.zoom)
