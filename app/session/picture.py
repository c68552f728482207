"""Pixels made ready to draw. Any thread may make them."""

import cv2
import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter

_SMALLEST_LEVEL = 400


def to_image(pixels: np.ndarray) -> QImage:
    """From RGB or RGBA bytes."""
    return _borrowing(np.ascontiguousarray(pixels)).copy()


def _borrowing(pixels: np.ndarray) -> QImage:
    height, width, channels = pixels.shape
    layout = QImage.Format.Format_RGB888 if channels == 3 else QImage.Format.Format_RGBA8888
    return QImage(pixels.data, width, height, channels * width, layout)


class Picture:
    """An image with its halvings, since drawing it far smaller in one step would alias."""

    def __init__(self, pixels: np.ndarray, alpha: np.ndarray | None = None) -> None:
        self.pixels = pixels
        # Qt would hold every other thread up while it copied them, so the arrays are kept.
        self._arrays = [
            np.ascontiguousarray(pixels) if alpha is None else cv2.merge([pixels, alpha])
        ]
        while min((last := self._arrays[-1]).shape[:2]) >= 2 * _SMALLEST_LEVEL:
            self._arrays.append(
                cv2.resize(last, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            )
        self._levels = [_borrowing(array) for array in self._arrays]

    def draw(self, painter: QPainter, target: QRectF) -> None:
        shown = target.width() * abs(painter.deviceTransform().determinant()) ** 0.5
        level = next((i for i in reversed(self._levels) if i.width() >= shown), self._levels[0])
        painter.setRenderHint(
            QPainter.RenderHint.SmoothPixmapTransform, round(shown) != level.width()
        )
        painter.drawImage(target, level, QRectF(level.rect()), Qt.ImageConversionFlag.AutoColor)
