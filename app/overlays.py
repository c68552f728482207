"""The mask and the locks in forms that can be drawn, remade only when their source changes."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage, QPainterPath, QPolygonF

from .document import Document
from .paints import COLOURS
from .picture import to_image


def outline_of(region: np.ndarray) -> QPainterPath:
    path = QPainterPath()
    for contour in cv2.findContours(region.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        points = cv2.approxPolyDP(contour, 0.8, True)[:, 0] + 0.5
        path.addPolygon(QPolygonF([QPointF(x, y) for x, y in points.tolist()]))
        path.closeSubpath()
    return path


def _outlines(mask: np.ndarray) -> QPainterPath:
    path = QPainterPath()
    for label in np.flatnonzero(np.bincount(mask.ravel())[1:]) + 1:
        path.addPath(outline_of(mask == label))
    return path


def _hatching(locked: np.ndarray) -> QImage:
    steps = np.arange(len(locked))
    stripes = (np.add.outer(steps, steps) % 10 < 3).astype(np.uint8)
    shade = stripes * np.uint8(255)
    return to_image(cv2.merge([shade, shade, shade, locked // (4 - 2 * stripes)]))


class Overlays:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._made: dict[str, tuple[np.ndarray, Any]] = {}

    def colours(self) -> QImage:
        return self._of("colours", self._document.mask, lambda m: to_image(COLOURS.take(m, axis=0)))

    def outlines(self) -> QPainterPath:
        return self._of("outlines", self._document.mask, _outlines)

    def locks(self) -> QImage | None:
        locked = self._document.edit.locked
        return None if locked is None else self._of("locks", locked, _hatching)

    def _of(self, name: str, source: np.ndarray, make: Callable[[np.ndarray], Any]) -> Any:
        if name not in self._made or self._made[name][0] is not source:
            self._made[name] = source, make(source)
        return self._made[name][1]
