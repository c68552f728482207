"""The picture as it is now, side by side with its snapshots."""

from __future__ import annotations

from functools import partial
from math import ceil
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPalette, QTransform
from PySide6.QtWidgets import QWidget

from s2flow_core import Edit, EditError
from s2flow_core.box import Box

from ..session.picture import Picture
from ..session.scene import Scene, rect_of
from ..session.snapshots import Snapshots
from ..session.views import edited_view, head_box, reduced
from ..session.worker import Job
from .jobs import Jobs

if TYPE_CHECKING:
    from s2flow_core import Editor
    from s2flow_core.document.portrait import Portrait
    from s2flow_core.editor import Quality
    from s2flow_core.models.outside import Progress

_PIXELS = 1200**2
_GAP, _CAPTION = 6, 26
_NONE_YET = "Press S to take a snapshot, and it will show here."


class Comparison(QWidget):
    closed = Signal()

    def __init__(self, scene: Scene, snapshots: Snapshots, jobs: Jobs) -> None:
        super().__init__(accessibleName="Snapshots side by side")
        self._scene, self._snapshots, self._jobs = scene, snapshots, jobs
        self._box = Box.square(1)
        self._subject: object = None
        self._asked: dict[Edit, list[Job]] = {}
        self.pictures: dict[Edit, tuple[Picture, Quality]] = {}
        self.setToolTip("Click one to go on from it")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        scene.changed.connect(self.update)
        scene.document.settled.connect(self._follow_document)

    def tiles(self) -> list[QRectF]:
        """Now, and then each snapshot, in as many columns as show them largest."""
        count, (width, height) = 1 + len(self._snapshots.of_this_face), self._box.size

        def scale_in(columns: int) -> float:
            across = (self.width() / columns - _GAP) / width
            return min(across, (self.height() / ceil(count / columns) - _CAPTION - _GAP) / height)

        columns = max(range(1, count + 1), key=scale_in)
        wide, tall = width * scale_in(columns), height * scale_in(columns)
        across, down = wide + _GAP, tall + _CAPTION + _GAP
        left = (self.width() - columns * across + _GAP) / 2
        top = (self.height() - ceil(count / columns) * down + _GAP) / 2
        places = (divmod(index, columns) for index in range(count))
        return [QRectF(left + x * across, top + y * down, wide, tall) for y, x in places]

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Hide):
            self._follow_document()
        return super().event(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or self._jobs.replacing:
            return
        for tile, snapshot in zip(self.tiles(), [None, *self._snapshots.of_this_face], strict=True):
            if tile.contains(event.position()):
                if snapshot:
                    self._snapshots.go_back_to(snapshot)
                self.closed.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        snapshots, (now, *tiles) = self._snapshots.of_this_face, self.tiles()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().color(QPalette.ColorRole.Dark))
            self._caption(painter, now, "Now" if snapshots else _NONE_YET)
            for tile, snapshot in zip(tiles, snapshots, strict=True):
                picture, quality = self.pictures.get(snapshot.edit, (None, None))
                self._caption(painter, tile, snapshot.name + ("" if quality == "final" else " …"))
                if picture:
                    picture.draw(painter, tile)
            box = rect_of(self._box)
            scale = now.width() / box.width()
            corner = now.topLeft() - box.topLeft() * scale
            painter.setTransform(QTransform(scale, 0, 0, scale, corner.x(), corner.y()))
            painter.setClipRect(box)
            self._scene.draw_result(painter)

    def _caption(self, painter: QPainter, tile: QRectF, text: str) -> None:
        text = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(tile.width()))
        place = QRectF(tile.left(), tile.bottom(), tile.width(), _CAPTION)
        painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)

    def _follow_document(self) -> None:
        document, subject = self._scene.document, None
        edits = [snapshot.edit for snapshot in self._snapshots.of_this_face]
        if self.isVisible() and document.has_face:
            masks = (edit.painted_over(document.portrait.wide_mask) for edit in edits)
            self._box = head_box(document.portrait, document.start, document.painted, *masks)
            subject = document.portrait, self._box
        for edit in [x for x in self._asked if subject != self._subject or x not in edits]:
            self.pictures.pop(edit, None)
            for job in self._asked.pop(edit):
                job.cancelled = True
        self._subject = subject
        wanted = [x for x in dict.fromkeys(edits) if x not in self._asked] if subject else []
        for quality in ("preview", "final"):
            for edit in wanted:
                work = partial(_picture_of, document.portrait, edit, self._box, quality)
                job = Job("Rendering", work, partial(self._show, edit, quality), quiet=True)
                self._asked.setdefault(edit, []).append(job)
                self._jobs.start(job)

    def _show(self, edit: Edit, quality: Quality, picture: Picture | None) -> None:
        if picture:
            self.pictures[edit] = picture, quality
            self.update()


def _picture_of(
    portrait: Portrait, edit: Edit, box: Box, quality: Quality, editor: Editor, progress: Progress
) -> Picture | None:
    view = reduced(portrait.photo.pixels, box, _PIXELS)
    try:
        return Picture(edited_view(editor, portrait, edit, view, quality, progress).pixels)
    except EditError:  # going back to it says why
        return None
