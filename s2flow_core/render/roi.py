"""The region of interest: only that much of the crop is worked on at full size."""

from typing import NamedTuple

import cv2
import numpy as np

from ..box import Box
from ..imageops.colour import to_float
from ..imageops.filters import FIELD_SIDE, blur, normalised_blur, resized
from ..imageops.morphology import box_around
from ..labels import MASK_SIDE, WIDE_SIDE
from ..masks.wide import frame_of
from ..photo.face import Face

_STEPS, _LARGEST = 24, 1024


class ROI(NamedTuple):
    """The square of the crop that an edit touches."""

    box: Box  # in the fields' pixels
    side: int  # of the whole crop, as it is worked on

    @classmethod
    def around(cls, region: np.ndarray, margin: int, side: int) -> "ROI":
        """A region of the mask."""
        box = box_around(region, margin).rescaled(MASK_SIDE, FIELD_SIDE)
        return cls(box.squared(FIELD_SIDE), side)

    @property
    def size(self) -> int:
        """Its own side, as it is worked on."""
        return self.box.rescaled(FIELD_SIDE, self.side).size[0]

    @property
    def grid(self) -> tuple[np.ndarray, np.ndarray]:
        """A column of y and a row of x, in the mask's pixels."""
        top, left, bottom, right = self.box.rescaled(FIELD_SIDE, self.side)
        y, x = (
            (np.arange(*ends, dtype=np.float32) + 0.5) * (MASK_SIDE / self.side) - 0.5
            for ends in ((top, bottom), (left, right))
        )
        return y[:, None], x[None]

    @property
    def zoom(self) -> float:
        return FIELD_SIDE / self.box.size[0]

    def frame(self, face: Face) -> Face:
        return face.part(self.box, FIELD_SIDE)

    def cut(self, picture: np.ndarray) -> np.ndarray:
        """Of a picture, a field or a region, at the working resolution."""
        part = picture[self.box.rescaled(FIELD_SIDE, len(picture)).slices]
        part = part.astype(np.float32) if part.dtype == bool else part
        part = resized(part, self.size)
        return to_float(part) if part.dtype == np.uint8 else part.astype(np.float32, copy=False)

    def in_place(self, picture: np.ndarray) -> np.ndarray:
        """The reverse of `cut`, at the mask's size and with zeros round it."""
        box = self.box.rescaled(FIELD_SIDE, MASK_SIDE)
        whole = np.zeros((MASK_SIDE, MASK_SIDE, *picture.shape[2:]), picture.dtype)
        whole[box.slices] = resized(picture, box.size[0])
        return whole

    def blur(self, picture: np.ndarray, radius: float) -> np.ndarray:
        return blur(picture, radius * self.zoom)

    def mean_under(self, picture: np.ndarray, weight: np.ndarray, radius: float) -> np.ndarray:
        return normalised_blur(picture, weight + 1e-6, radius * self.zoom)


class WideROI(NamedTuple):
    """A square of the wide mask. Radii are in that mask's pixels."""

    face: Face
    box: Box
    side: int  # that it is worked on at

    @classmethod
    def around(cls, face: Face, region: np.ndarray, margin: int, fineness: float) -> "WideROI":
        """In coarse steps, so that a small change to the region seldom moves it."""
        box = box_around(region, margin).rescaled(WIDE_SIDE, _STEPS).squared(_STEPS)
        box = box.rescaled(_STEPS, WIDE_SIDE)
        return cls(face, box, round(fineness * min(box.size[0], _LARGEST)))

    @property
    def frame(self) -> Face:
        return frame_of(self.face, self.box)

    @property
    def unit(self) -> float:
        """One pixel of the mask, as imageops counts radii."""
        return MASK_SIDE / self.box.size[0]

    def labels(self, wide: np.ndarray) -> np.ndarray:
        return self.shrunk(wide[self.box.slices], self.side)

    @staticmethod
    def shrunk(labels: np.ndarray, side: int) -> np.ndarray:
        return cv2.resize(labels, (side, side), interpolation=cv2.INTER_NEAREST_EXACT)

    def blur(self, picture: np.ndarray, radius: float) -> np.ndarray:
        return blur(picture, radius * self.unit)
