"""What both panes show, and the one mapping between widget, picture and mask."""

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QPainter, QPainterPath, QTransform

from s2flow_core.box import Box
from s2flow_core.labels import MASK_SIDE
from s2flow_core.masks.wide import CROP
from s2flow_core.photo.face import Face

from .document import Document
from .overlays import Overlays
from .picture import Picture
from .views import head_box
from .worker import Frame

_ZOOM_LIMITS = (0.01, 32.0)


def mask_to_photo(face: Face) -> QTransform:
    """Qt's coordinates run along pixel edges, and the core's through their centres."""
    (a, b, x), (c, d, y) = face.matrix(MASK_SIDE)
    return QTransform(a, c, b, d, x + (1 - a - b) / 2, y + (1 - c - d) / 2)


def rect_of(box: Box) -> QRectF:
    return QRectF(box.left, box.top, *box.size)


class Scene(QObject):
    """Scene coordinates are the photo's pixels. A pane fits the head, or the whole photo."""

    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.overlays = Overlays(document)
        self.frame: Frame | None = None
        self.composed: Picture | None = None  # the last final picture of the whole photo
        self.wants_whole = False
        self.overlay = "none"  # on the photo: "none", "colour" or "outline"
        self.overlay_opacity = 0.5
        self.showing_original = False
        self.split: float | None = None  # the share of the pane that shows the original
        self._head: tuple[object, QRectF] | None = None  # and the parts that it was framed with
        self._zoom: float | None = None  # None fits the pane
        self._centre = QPointF()
        self._subject: object = None
        self._photo: object = None  # the one that `composed` is of

    @property
    def whole(self) -> bool:
        return self.wants_whole or not self.document.has_face

    @property
    def rect(self) -> QRectF:
        project = self.document.project
        return QRectF(0, 0, *(project.photo.size if project else (1, 1)))

    @property
    def fitted(self) -> QRectF:
        """What fills a pane. Strokes leave it as it is, so that nothing moves under the brush."""
        if self.whole:
            return self.rect
        document = self.document
        if self._head is None or self._head[0] != document.edit.worn:
            box = head_box(document.portrait, document.start, document.painted)
            self._head = document.edit.worn, rect_of(box)
        return self._head[1]

    @property
    def original(self) -> Picture:
        assert self.document.opened
        return self.document.opened.original

    def set(self, **options: object) -> None:
        for name, value in options.items():
            setattr(self, name, value)
        self.follow_document()

    def follow_document(self) -> None:
        """Drops pictures of another face or photo, and fits the view to a new subject."""
        document, project = self.document, self.document.project
        if self.frame and not self._is_current(self.frame):
            self.frame = None
        photo = project.photo if project and project.faces else None
        if photo is not self._photo:
            self._photo, self.composed = photo, None
        subject = project and (project.photo if self.whole else document.portrait)
        if subject is not self._subject:
            self._subject, self._zoom, self._head = subject, None, None
        self.changed.emit()

    def show_frame(self, frame: Frame) -> None:
        if self._is_current(frame):
            self.frame = frame
            if frame.final:
                self.composed = frame.picture
            self.changed.emit()

    def draw_result(self, painter: QPainter) -> None:
        """The last final picture, and any newer preview of the head."""
        preview = self.frame if self.frame and not self.frame.final else None
        painter.save()
        if preview and self.document.portrait.photo.alpha is not None:  # or both would show
            around = QPainterPath()
            around.addRect(self.rect)
            around.addRect(rect_of(preview.box))
            painter.setClipPath(around, Qt.ClipOperation.IntersectClip)
        (self.composed or self.original).draw(painter, self.rect)
        painter.restore()
        if preview:
            preview.picture.draw(painter, rect_of(preview.box))

    def mask_to_scene(self) -> QTransform:
        has_face = self.document.has_face
        return mask_to_photo(self.document.portrait.face) if has_face else QTransform()

    def wide_to_scene(self) -> QTransform:
        return QTransform.fromTranslate(-CROP.left, -CROP.top) * self.mask_to_scene()

    def to_widget(self, size: QSizeF) -> QTransform:
        rect, zoom, centre = self.fitted, self._zoom, self._centre
        if zoom is None:
            zoom, centre = (
                min(size.width() / rect.width(), size.height() / rect.height()),
                rect.center(),
            )
        corner = QPointF(size.width(), size.height()) / 2 - centre * zoom
        return QTransform(zoom, 0, 0, zoom, round(corner.x()), round(corner.y()))

    def zoom_to(self, zoom: float | None, size: QSizeF, about: QPointF | None = None) -> None:
        """`about`, a point of the pane, stays over the same spot of the picture."""
        middle = QPointF(size.width(), size.height()) / 2
        about = middle if about is None else about
        spot = self.to_widget(size).inverted()[0].map(about)
        self._zoom = None if zoom is None else float(np.clip(zoom, *_ZOOM_LIMITS))
        self._head = None
        self._look_at(spot + (middle - about) / (self._zoom or 1))

    def pan(self, step: QPointF, size: QSizeF) -> None:
        if self._zoom is None:
            self._zoom, self._centre = self.to_widget(size).m11(), self.fitted.center()
        self._look_at(self._centre - step / self._zoom)

    def _look_at(self, point: QPointF) -> None:
        x, y = np.clip(point.toTuple(), 0, self.rect.size().toTuple())
        self._centre = QPointF(x, y)
        self.changed.emit()

    def _is_current(self, frame: Frame) -> bool:
        document = self.document
        return document.has_face and frame.request.project.current.portrait is document.portrait
