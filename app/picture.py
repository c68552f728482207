"""Pixels made ready to draw. Any thread may make them."""

import cv2
import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColorSpace, QImage, QPainter

_SMALLEST_LEVEL = 400


def to_image(pixels: np.ndarray, profile: bytes | None = None) -> QImage:
    """From RGB or RGBA bytes, in sRGB."""
    pixels = np.ascontiguousarray(pixels)
    height, width, channels = pixels.shape
    layout = QImage.Format.Format_RGB888 if channels == 3 else QImage.Format.Format_RGBA8888
    borrowed = QImage(pixels.data, width, height, channels * width, layout)
    image = borrowed.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
    space = QColorSpace.fromIccProfile(profile) if profile else QColorSpace()
    if space.isValid() and space.colorModel() == QColorSpace.ColorModel.Rgb:
        image.setColorSpace(space)
        image.convertToColorSpace(QColorSpace(QColorSpace.NamedColorSpace.SRgb))
    return image


class Picture:
    """An image with its halvings, since drawing it far smaller in one step would alias."""

    def __init__(
        self, pixels: np.ndarray, profile: bytes | None = None, alpha: np.ndarray | None = None
    ) -> None:
        self.pixels = pixels
        level = pixels if alpha is None else np.dstack([pixels, alpha])
        self._levels = [to_image(level, profile)]
        while min(level.shape[:2]) >= 2 * _SMALLEST_LEVEL:
            level = cv2.resize(level, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            self._levels.append(to_image(level, profile))

    def draw(self, painter: QPainter, target: QRectF) -> None:
        shown = target.width() * abs(painter.deviceTransform().determinant()) ** 0.5
        level = next((i for i in reversed(self._levels) if i.width() >= shown), self._levels[0])
        painter.setRenderHint(
            QPainter.RenderHint.SmoothPixmapTransform, round(shown) != level.width()
        )
        painter.drawImage(target, level, QRectF(level.rect()), Qt.ImageConversionFlag.AutoColor)
