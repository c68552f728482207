"""The mask and the locks in forms that can be drawn, remade only when their source changes."""

from collections.abc import Callable
from functools import cache
from typing import Any

import cv2
import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage, QPainterPath, QPolygonF, qRgba

from s2flow_core.labels import WIDE_SIDE

from .document import Document
from .paints import COLOURS

_OPAQUE = np.pad(COLOURS, ((0, 0), (0, 1)), constant_values=255)


def outline_of(region: np.ndarray) -> QPainterPath:
    path = QPainterPath()
    for contour in cv2.findContours(region.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        points = cv2.approxPolyDP(contour, 0.8, True)[:, 0] + 0.5
        path.addPolygon(QPolygonF([QPointF(x, y) for x, y in points.tolist()]))
        path.closeSubpath()
    return path


def _outlines(mask: np.ndarray) -> QPainterPath:
    path, (x, y, width, height) = QPainterPath(), cv2.boundingRect(mask)
    part = mask[y : y + height + 1, x : x + width + 1]
    for label in range(1, len(COLOURS)):
        path.addPath(outline_of(part == label).translated(x, y))
    return path


def _indexed(indices: np.ndarray, colours: np.ndarray) -> QImage:
    """A wide mask is too large to colour in at each move of the brush."""
    side = len(indices)
    image = QImage(indices.data, side, side, side, QImage.Format.Format_Indexed8).copy()
    image.setColorTable([qRgba(*colour) for colour in colours.tolist()])
    return image


def _hatching(locks: np.ndarray) -> QImage:
    """The top bit of an index is the stripe, and the rest how locked it is."""
    stripe, share = np.divmod(np.arange(256), 128)
    colours = np.column_stack([*[255 * stripe] * 3, share // (2 - stripe)])
    return _indexed(locks >> 1 | _stripes(), colours)


@cache
def _stripes() -> np.ndarray:
    steps = (np.arange(WIDE_SIDE) % 10).astype(np.uint8)
    return (np.add.outer(steps, steps) % 10 < 3) * np.uint8(128)


class Overlays:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._made: dict[str, tuple[np.ndarray, Any]] = {}

    def colours(self) -> QImage:
        return self._of("colours", self._document.mask, lambda mask: _indexed(mask, _OPAQUE))

    def outlines(self) -> QPainterPath:
        return self._of("outlines", self._document.mask, _outlines)

    def locks(self) -> QImage | None:
        if (edit := self._document.edit).locked is None:
            return None
        return self._of("locks", edit.locked, lambda _: _hatching(edit.locks))

    def _of(self, name: str, source: np.ndarray, make: Callable[[np.ndarray], Any]) -> Any:
        if name not in self._made or self._made[name][0] is not source:
            self._made[name] = source, make(source)
        return self._made[name][1]
