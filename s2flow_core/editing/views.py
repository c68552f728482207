"""Pictures with their labels, and the square of the crop that an edit touches."""

from typing import NamedTuple

import cv2
import numpy as np

from ..box import Box
from ..photo.face import Face
from .fields import (
    FIELD_SIDE,
    blur,
    resized,
    to_float,
)


class View(NamedTuple):
    picture: np.ndarray  # RGB bytes of any side; while it is worked on, floats at FIELD_SIDE
    labels: np.ndarray  # FIELD_SIDE square


def as_field(view: View) -> View:
    return View(to_float(resized(view.picture, FIELD_SIDE)), view.labels)


def warped(picture: np.ndarray, motion: np.ndarray, sampling: int) -> np.ndarray:
    side = len(picture)
    y, x = np.indices((side, side), np.float32, sparse=True)
    right, down = cv2.split(resized(motion * side, side))
    return cv2.remap(picture, x + right, y + down, sampling, None, cv2.BORDER_REFLECT)


class Window(NamedTuple):
    """A square of the crop."""

    box: Box  # in the fields' pixels
    side: int  # of the whole crop, as the renders have it

    @property
    def zoom(self) -> float:
        return FIELD_SIDE / self.box.size[0]

    @property
    def pixels(self) -> Box:
        return self.box.rescaled(FIELD_SIDE, self.side)

    def frame(self, face: Face) -> Face:
        top, left, bottom, right = self.box
        inner = Face(complex(left + right - 1, top + bottom - 1) / 2, (right - left) / 2)
        return face.lift(inner, FIELD_SIDE)

    def of(self, field: np.ndarray) -> np.ndarray:
        return field[self.box.slices]

    def cut(self, picture: np.ndarray) -> np.ndarray:
        return resized(picture, self.side)[self.pixels.slices]

    def blur(self, picture: np.ndarray, radius: float) -> np.ndarray:
        return blur(picture, radius * self.zoom)

    def warp(self, picture: np.ndarray, motion: np.ndarray) -> np.ndarray:
        return warped(picture, self.of(motion) * self.zoom, cv2.INTER_CUBIC)
