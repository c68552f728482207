"""What every tool shares."""

from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np
from PySide6.QtCore import QObject, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QTransform

from s2flow_core.labels import WIDE_SIDE
from s2flow_core.masks.measures import midline_of
from s2flow_core.masks.wide import CROP, in_crop

from ..session.document import Document
from ..session.paints import PAINTS, Paint


@dataclass(frozen=True)
class Pointer:
    at: complex  # in the wide mask, or the photo's for a tool that is `on_photo`
    pressure: float = 1
    alt: bool = False
    pixel: float = 1  # the size of a screen pixel there

    @property
    def cell(self) -> tuple[int, int]:
        """The x and y of the pixel under it. They stay within OpenCV's range at any zoom."""
        x, y = np.clip(np.floor([self.at.real, self.at.imag]), -30_000, 30_000).astype(int).tolist()
        return x, y

    @property
    def on_mask(self) -> bool:
        return all(0 <= value < WIDE_SIDE for value in self.cell)


@dataclass
class Options:
    paint: Paint = PAINTS[0]
    size: int = 14  # in mask pixels
    mirror: bool = False
    only_over: Paint | None = None


class Tool(QObject):
    title: ClassVar[str]
    icon: ClassVar[str]
    key: ClassVar[str]
    hint: ClassVar[str]
    on_photo: ClassVar[bool] = False  # it works in the photo's pixels
    finds_faces: ClassVar[bool] = False  # it needs no face, and shows the whole photo
    paints: ClassVar[bool] = False  # it uses the palette

    def __init__(self, document: Document, options: Options) -> None:
        super().__init__()
        self.document, self.options = document, options

    @property
    def id(self) -> str:
        return f"tool:{type(self).__name__}"

    def press(self, pointer: Pointer) -> None: ...

    def drag(self, start: Pointer, end: Pointer) -> None: ...

    def release(self) -> None: ...

    def reset(self) -> None:
        """Forget anything half done."""

    def draw(self, painter: QPainter, pointer: Pointer | None) -> None: ...

    @property
    def midline(self) -> float:
        return CROP.left + midline_of(in_crop(self.document.unpainted))

    def mirrored(self, layer: np.ndarray) -> np.ndarray:
        """With its reflection, when mirror painting is on."""
        if not self.options.mirror:
            return layer
        shift = round(2 * self.midline) + 1 - WIDE_SIDE
        reflection = np.roll(cv2.flip(layer, 1), shift, axis=1)
        reflection[:, slice(shift) if shift >= 0 else slice(shift, None)] = 0
        return np.maximum(layer, reflection)


class RoundTool(Tool):
    """A tool with a size, which pen pressure scales."""

    def width(self, pointer: Pointer) -> int:
        return max(1, round(self.options.size * pointer.pressure))

    def press(self, pointer: Pointer) -> None:
        self.drag(pointer, pointer)

    def segment(self, start: Pointer, end: Pointer) -> np.ndarray:
        covered = blank()
        cv2.line(covered, start.cell, end.cell, [1], self.width(end))
        return self.mirrored(covered)

    def draw(self, painter: QPainter, pointer: Pointer | None) -> None:
        if pointer is None:
            return
        path, radius = QPainterPath(), self.width(pointer) / 2
        path.addEllipse(point(pointer.at), radius, radius)
        if self.options.mirror:
            path.addEllipse(point(2 * self.midline + 1 - pointer.at.conjugate()), radius, radius)
        trace(painter, path)


def blank() -> np.ndarray:
    return np.zeros((WIDE_SIDE, WIDE_SIDE), np.uint8)


def point(at: complex) -> QPointF:
    return QPointF(at.real, at.imag)


def trace_finely(painter: QPainter, path: QPainterPath) -> None:
    """For long paths, since Qt draws lines of one pixel many times as fast as wider ones."""
    transform = painter.transform()
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for shade, shift in ((QColor(0, 0, 0, 160), 1), (QColor("white"), 0)):
        painter.setTransform(transform * QTransform.fromTranslate(shift, shift))
        painter.setPen(QPen(shade, 0))
        painter.drawPath(path)


def trace(painter: QPainter, path: QPainterPath, colour: str = "white") -> None:
    """A thin line that shows on any ground, at any zoom."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for shade, width in ((QColor(0, 0, 0, 130), 3), (QColor(colour), 1.2)):
        pen = QPen(shade, width)
        pen.setCosmetic(True)
        painter.setPen(pen)
        painter.drawPath(path)
