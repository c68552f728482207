"""Tools that say which face to edit, and where it is."""

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QPainter, QPainterPath

from s2flow_core.photo.face import Face

from ..session.scene import mask_to_photo
from .base import Pointer, Tool, point, trace

_HEAD = QRectF(106, 100, 300, 370)  # in an aligned mask


class ChooseFace(Tool):
    title, icon, key = "Choose face", "account-multiple-outline", "F"
    hint = "Click a face to edit it. Every face that you edit goes into the export."
    on_photo = finds_faces = True
    chosen = Signal(object)  # Face

    def press(self, pointer: Pointer) -> None:
        hit = [face for face in self._faces() if _frame(face).contains(point(pointer.at))]
        if hit:
            self.chosen.emit(min(hit, key=lambda face: abs(face.centre - pointer.at)))

    def draw(self, painter: QPainter, pointer: Pointer | None) -> None:
        for face in self._faces():
            active = self.document.has_face and face is self.document.portrait.face
            trace(painter, _frame(face), "#7fb0ff" if active else "white")

    def _faces(self) -> list[Face]:
        document = self.document
        assert document.project and document.opened
        others = [face for face in document.opened.found if document.index_of(face) is None]
        return [portrait.face for portrait, _ in document.project.faces] + others


def _frame(face: Face) -> QPainterPath:
    path = QPainterPath()
    path.addRoundedRect(_HEAD, 70, 70)
    return mask_to_photo(face).map(path)


class PlaceFace(Tool):
    title, icon, key = "Place face", "face-recognition", "P"
    hint = "Click the middle of one eye, then of the other, then of the mouth."
    on_photo = finds_faces = True
    placed = Signal(object)  # three (x, y) points
    _points: tuple[complex, ...] = ()

    def press(self, pointer: Pointer) -> None:
        self._points += (pointer.at,)
        if len(self._points) == 3:
            points, self._points = self._points, ()
            self.placed.emit([(at.real - 0.5, at.imag - 0.5) for at in points])

    def reset(self) -> None:
        self._points = ()

    def draw(self, painter: QPainter, pointer: Pointer | None) -> None:
        path, radius = QPainterPath(), 5 * abs(painter.transform().determinant()) ** -0.5
        for at in self._points:
            path.addEllipse(point(at), radius, radius)
        trace(painter, path, "#7fb0ff")
