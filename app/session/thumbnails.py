"""The filmstrip's small pictures, each made when it is first scrolled into sight."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

import cv2
import numpy as np
from PySide6.QtCore import QObject, Signal, Slot
from PySide6.QtGui import QImage

from s2flow_core import FileError
from s2flow_core.document.archive import read_project
from s2flow_core.document.project import PROJECT_SUFFIX
from s2flow_core.photo.decode import decode, open_file, reading

from .picture import to_image
from .shoot import Shot

_SIDE = 160


class Thumbnails(QObject):
    changed = Signal()
    _read = Signal(object, object)  # a Shot, and its QImage or None

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._images: WeakKeyDictionary[Shot, QImage | None] = WeakKeyDictionary()
        self._reader = ThreadPoolExecutor(1)
        self._busy = False
        self._read.connect(self._on_read)

    def of(self, shot: Shot) -> QImage | None:
        """One is read at a time. The repaint that follows asks for the next that is in sight."""
        if shot not in self._images and shot.files and not self._busy:
            self._busy = True
            self._reader.submit(self._read_file, shot, shot.files[-1])
        return self._images.get(shot)

    def show(self, shot: Shot, pixels: np.ndarray) -> None:
        self._images[shot] = _small(pixels)
        self.changed.emit()

    def close(self) -> None:
        self._busy = True
        self._read.disconnect()
        self._reader.shutdown()

    def _read_file(self, shot: Shot, path: Path) -> None:
        image = None
        try:
            with suppress(FileError):  # opening it says why
                image = _small(_pixels_of(path))
        finally:
            self._read.emit(shot, image)

    @Slot(object, object)
    def _on_read(self, shot: Shot, image: QImage | None) -> None:
        self._images.setdefault(shot, image)
        self._busy = False
        self.changed.emit()


def _pixels_of(path: Path) -> np.ndarray:
    if path.suffix.lower() == PROJECT_SUFFIX:
        return read_project(path).photo.pixels
    with reading(path), path.open("rb") as file:
        image = open_file(file)
        if image.format in ("JPEG", "MPO"):  # decoding an eighth of it is far quicker
            image.draft(None, (_SIDE, _SIDE))
        return decode(image, file)[0].to_srgb()


def _small(pixels: np.ndarray) -> QImage:
    step = max(1, max(pixels.shape) // (4 * _SIDE))
    pixels = pixels[::step, ::step]
    size = [max(1, round(x * _SIDE / max(pixels.shape[:2]))) for x in pixels.shape[1::-1]]
    return to_image(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))
