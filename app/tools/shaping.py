"""Tools that reshape what is already on the mask."""

import cv2
import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPainterPath, QTransform

from s2flow_core import PARTS
from s2flow_core.labels import Label, among
from s2flow_core.masks import shaping
from s2flow_core.masks.wide import CROP, in_crop, laid_over

from ..session.overlays import outline_of
from .base import Pointer, RoundTool, Tool, point, trace

_GRIP = 9  # in screen pixels
_STALK = 26
_SCALE_LIMITS = (0.3, 3.0)


class Move(Tool):
    title, icon, key = "Move", "cursor-move", "V"
    hint = (
        "Drag a part to move it, a corner to scale, the knob to rotate. Alt takes one brow or eye."
    )
    _part: tuple[Label, ...] = ()
    _pixel = 1.0
    _matrix: np.ndarray | None = None  # during a drag

    def press(self, pointer: Pointer) -> None:
        mask, self._pixel = self.document.mask, pointer.pixel
        self._mode = self._grip_at(pointer.at)
        if self._mode == "move":
            self._select(pointer)
        self._region = among(mask, self._part)
        if in_crop(self._region).any():
            self._mask, self._under = mask, shaping.without(in_crop(mask), in_crop(self._region))
            self._from, self._box, self._matrix = pointer.at, _box_of(self._region), np.eye(2, 3)

    def drag(self, start: Pointer, end: Pointer) -> None:
        if self._matrix is None:
            return
        centre = complex(self._box.center().x(), self._box.center().y())
        before, after = self._from - centre, end.at - centre
        linear, shift = np.eye(2), end.at - self._from if self._mode == "move" else 0j
        if self._mode == "scale":
            ratios = [after.real / (before.real or 1), after.imag / (before.imag or 1)]
            linear = np.diag(np.clip(ratios, *_SCALE_LIMITS))
        elif self._mode == "rotate":
            angle = np.angle(after * before.conjugate())
            linear = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        pivot = np.array([centre.real, centre.imag]) - 0.5
        self._matrix = np.c_[linear, pivot - linear @ pivot + (shift.real, shift.imag)]
        corner = np.array([CROP.left, CROP.top])
        within = np.c_[linear, self._matrix[:, 2] + linear @ corner - corner]
        moved = shaping.moved_onto(self._under, in_crop(self._mask), in_crop(self._region), within)
        self.document.repaint(laid_over(moved, self._mask))

    def release(self) -> None:
        self._matrix = None

    def reset(self) -> None:
        self._part, self._matrix = (), None

    def draw(self, painter: QPainter, pointer: Pointer | None) -> None:
        self._pixel = abs(painter.transform().determinant()) ** -0.5
        region = among(self.document.mask, self._part)
        if not region.any():
            return
        trace(painter, outline_of(region))
        box, path = _box_of(region) if self._matrix is None else self._box, QPainterPath()
        path.addRect(box)
        path.moveTo(box.center().x(), box.top())
        path.lineTo(point(self.grips(box)[-1]))
        for grip in self.grips(box):
            path.addEllipse(point(grip), 4 * self._pixel, 4 * self._pixel)
        if self._matrix is not None:
            path = QTransform(*self._matrix.T.ravel().tolist()).map(path)
        trace(painter, path, "#7fb0ff")

    def grips(self, box: QRectF | None = None) -> list[complex]:
        """The four corners, then the knob."""
        box = box or _box_of(among(self.document.mask, self._part))
        corners = [
            complex(x, y) for x in (box.left(), box.right()) for y in (box.top(), box.bottom())
        ]
        return [*corners, complex(box.center().x(), box.top() - _STALK * self._pixel)]

    def _grip_at(self, at: complex) -> str:
        if not among(self.document.mask, self._part).any():
            return "move"
        *corners, knob = (abs(at - grip) < _GRIP * self._pixel for grip in self.grips())
        return "rotate" if knob else "scale" if any(corners) else "move"

    def _select(self, pointer: Pointer) -> None:
        mask = self.document.mask
        label = mask[pointer.cell[::-1]] if pointer.on_mask else Label.BACKGROUND
        part = next((labels for labels in PARTS.values() if label in labels), ())
        # Thin parts are hard to hit, so anywhere in the selection's box holds on to it.
        if part or not _box_of(among(mask, self._part)).contains(point(pointer.at)):
            self._part = (Label(label),) if part and pointer.alt else part


def _box_of(region: np.ndarray) -> QRectF:
    return QRectF(*cv2.boundingRect(region.view(np.uint8)))


class Push(RoundTool):
    title, icon, key = "Push", "gesture-swipe", "W"
    hint = "Drag to push the mask about: lift the corners of a mouth, or slim a jaw."

    def width(self, pointer: Pointer) -> int:
        return 30 + 3 * super().width(pointer)  # a warp needs more room than a stroke

    def press(self, pointer: Pointer) -> None:
        self._push = shaping.Push(self.document.mask)

    def drag(self, start: Pointer, end: Pointer) -> None:
        radius = self.width(end) / 2
        mask = self._push.drag(start.at, end.at, radius)
        if self.options.mirror:
            first, second = (2 * self.midline - p.at.conjugate() for p in (start, end))
            mask = self._push.drag(first, second, radius)
        self.document.repaint(mask)
