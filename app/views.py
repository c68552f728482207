"""The two square panes: the picture, and the mask that is painted."""

import cv2
import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QColorSpace, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from s2flow_core.labels import MASK_SIDE

from .brush import COLOURS, Point

_MASK_OPACITY = 0.72


class PictureView(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__(accessibleName=name)
        self.image = QImage()
        self.setMinimumSize(240, 240)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_pixels(self, pixels: np.ndarray, profile: bytes | None = None) -> None:
        pixels = np.ascontiguousarray(pixels)
        height, width = pixels.shape[:2]
        borrowed = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
        self.image = borrowed.convertToFormat(QImage.Format.Format_RGB32)
        space = QColorSpace.fromIccProfile(profile) if profile else QColorSpace()
        if space.isValid() and space.colorModel() == QColorSpace.ColorModel.Rgb:
            self.image.setColorSpace(space)
            self.image.convertToColorSpace(QColorSpace(QColorSpace.NamedColorSpace.SRgb))
        self.update()

    def square(self) -> QRectF:
        """Where the picture lies in the widget."""
        side = min(self.width(), self.height())
        return QRectF((self.width() - side) // 2, 0, side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillRect(self.square(), self.palette().base())
            painter.drawImage(self.square(), self.image)


class MaskCanvas(PictureView):
    """Shows labels over the photo, and reports brush movement in mask pixels."""

    brushed = Signal(object, object)  # from one Point to another
    lifted = Signal()

    def __init__(self) -> None:
        super().__init__("Mask")
        self._brush_width = 1
        self._underlay: np.ndarray = np.zeros((MASK_SIDE, MASK_SIDE, 3), np.uint8)
        self._last: Point | None = None
        self._pointer: QPointF | None = None
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def set_brush_width(self, width: int) -> None:
        self._brush_width = width
        self.update()

    def set_underlay(self, crop: np.ndarray) -> None:
        self._underlay = cv2.resize(crop, (MASK_SIDE, MASK_SIDE), interpolation=cv2.INTER_AREA)
        self._last = None

    def show_mask(self, mask: np.ndarray) -> None:
        colours = COLOURS.take(mask, axis=0)
        self.show_pixels(
            cv2.addWeighted(colours, _MASK_OPACITY, self._underlay, 1 - _MASK_OPACITY, 0)
        )

    def to_mask(self, position: QPointF) -> Point:
        square = self.square()
        point = (position - square.topLeft()) * (MASK_SIDE / square.width())
        return point.x() - 0.5, point.y() - 0.5

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._last = self.to_mask(event.position())
            self.brushed.emit(self._last, self._last)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        if self._last is not None:
            start, self._last = self._last, self.to_mask(event.position())
            self.brushed.emit(start, self._last)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._last is not None:
            self._last = None
            self.lifted.emit()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._pointer is None:
            return
        radius = self._brush_width / 2 * self.square().width() / MASK_SIDE
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for colour, width in (("black", 3), ("white", 1)):
                painter.setPen(QPen(QColor(colour), width))
                painter.drawEllipse(self._pointer, radius, radius)
