"""Tools that put labels on the mask, or pick them from it."""

import cv2
import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QPainter, QPainterPath, QPolygonF

from s2flow_core.labels import MIRRORED, WIDE_SIDE, among
from s2flow_core.masks.shaping import patch_at

from ..session.paints import PAINT_OF
from .base import Pointer, RoundTool, Tool, blank, point, trace


class Painter(Tool):
    paints = True

    def cover(self, region: np.ndarray) -> None:
        mask, labels = self.document.mask, self.options.paint.labels
        if self.options.only_over:
            region = region & among(mask, self.options.only_over.labels)
        # A paired part's label is its side's, so a mirrored stroke swaps left and right.
        by_side = np.full_like(mask, labels[-1])
        by_side[:, int(self.midline) + 1 :] = labels[0]
        self.document.repaint(cv2.copyTo(by_side, region.view(np.uint8), mask.copy()))


class Brush(Painter, RoundTool):
    title, icon, key = "Brush", "brush", "B"
    hint = "Paint the chosen label on either pane."

    def drag(self, start: Pointer, end: Pointer) -> None:
        self.cover(self.segment(start, end))


class Eraser(RoundTool):
    title, icon, key = "Eraser", "eraser", "E"
    hint = "Bring the original labels back."

    def drag(self, start: Pointer, end: Pointer) -> None:
        document = self.document
        document.repaint(
            cv2.copyTo(document.unpainted, self.segment(start, end), document.mask.copy())
        )


class Fill(Painter):
    title, icon, key = "Fill", "format-color-fill", "G"
    hint = "Click a region to give it the chosen label."

    def press(self, pointer: Pointer) -> None:
        if not pointer.on_mask:
            return
        mask, (x, y) = self.document.mask, pointer.cell
        region = patch_at(mask, x, y)
        twin = int(np.clip(round(2 * self.midline) - x, 0, WIDE_SIDE - 1))
        if self.options.mirror and MIRRORED[mask[y, x]] == mask[y, twin]:
            region |= patch_at(mask, twin, y)
        self.cover(region)


class Lasso(Painter):
    title, icon, key = "Lasso", "lasso", "L"
    hint = "Draw round an area to fill it with the chosen label."
    _path: tuple[Pointer, ...] = ()

    def press(self, pointer: Pointer) -> None:
        self._path = (pointer,)

    def drag(self, start: Pointer, end: Pointer) -> None:
        self._path += (end,)

    def release(self) -> None:
        path, self._path = self._path, ()
        if len(path) > 2:
            region = cv2.fillPoly(blank(), [np.array([p.cell for p in path], np.int32)], [1])
            self.cover(self.mirrored(region))

    def reset(self) -> None:
        self._path = ()

    def draw(self, painter: QPainter, pointer: Pointer | None) -> None:
        path = QPainterPath()
        path.addPolygon(QPolygonF([point(p.at) for p in self._path]))
        trace(painter, path)


class Picker(Tool):
    title, icon, key = "Picker", "eyedropper", "I"
    hint = "Click to choose the label under the pointer. Alt-click does it with any painting tool."
    picked = Signal(object)  # Paint

    def press(self, pointer: Pointer) -> None:
        if pointer.on_mask:
            label = self.document.mask[pointer.cell[::-1]]
            self.picked.emit(PAINT_OF[label])
