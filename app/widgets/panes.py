"""The two linked panes. Tools work in both."""

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QEnterEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPalette,
    QSinglePointEvent,
    QTabletEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QWidget

from ..session.scene import Scene
from ..tools import Toolbox
from ..tools.base import Pointer, trace_finely

_LEFT, _MIDDLE = Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton
_ARROWS = {
    Qt.Key.Key_Left: (1, 0),
    Qt.Key.Key_Right: (-1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


class Pane(QWidget):
    def __init__(self, name: str, scene: Scene, tools: Toolbox) -> None:
        super().__init__(accessibleName=name)
        self._scene, self._tools = scene, tools
        self._panned_from: QPointF | None = None
        self.setMinimumSize(200, 200)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        scene.changed.connect(self.update)
        tools.changed.connect(self._follow_tools)
        self._follow_tools()

    @property
    def extent(self) -> QSizeF:
        return QSizeF(self.size())

    def from_scene(self) -> QTransform:
        return self._scene.to_widget(self.extent)

    def from_mask(self) -> QTransform:
        return self._scene.wide_to_scene() * self.from_scene()

    def enterEvent(self, event: QEnterEvent) -> None:
        # Held keys, such as Space, must reach the pane under the pointer and not a button.
        if self.isActiveWindow() and not isinstance(QApplication.focusWidget(), QAbstractSpinBox):
            self.setFocus(Qt.FocusReason.MouseFocusReason)

    def leaveEvent(self, event: QEvent) -> None:
        self._tools.hover(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _ARROWS.get(Qt.Key(event.key())):
            self._scene.pan(QPointF(*step) * 40, self.extent)
        else:
            event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        zoom = self.from_scene().m11() * 1.2 ** (event.angleDelta().y() / 120)
        self._scene.zoom_to(zoom, self.extent, event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._press(event, 1)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._move(event, 1)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._release(event)

    def tabletEvent(self, event: QTabletEvent) -> None:
        event.accept()  # or it would come again as a mouse event, and paint twice
        if event.type() == QEvent.Type.TabletPress:
            self._press(event, event.pressure())
        elif event.type() == QEvent.Type.TabletRelease:
            self._release(event)
        else:
            self._move(event, event.pressure() if event.buttons() & _LEFT else 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().color(QPalette.ColorRole.Dark))
            if self._scene.document.project is None:
                return
            painter.setTransform(self.from_scene())
            painter.setClipRect(self._scene.rect)
            self._draw(painter)
            painter.setClipping(False)
            painter.setOpacity(1)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setTransform(
                self.from_scene() if self._tools.tool.on_photo else self.from_mask()
            )
            self._tools.draw(painter)

    def _draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def _draw_labels(self, painter: QPainter, opacity: float) -> None:
        painter.setTransform(self.from_mask())
        painter.setOpacity(opacity)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        painter.drawImage(0, 0, self._scene.overlays.colours())

    def _pointer(self, event: QSinglePointEvent, pressure: float) -> Pointer:
        transform = self.from_scene() if self._tools.tool.on_photo else self.from_mask()
        at = transform.inverted()[0].map(event.position())
        alt = bool(event.modifiers() & Qt.KeyboardModifier.AltModifier)
        return Pointer(complex(at.x(), at.y()), pressure, alt, abs(transform.determinant()) ** -0.5)

    def _press(self, event: QSinglePointEvent, pressure: float) -> None:
        if event.button() == _MIDDLE or (event.button() == _LEFT and self._tools.panning):
            self._panned_from = event.position()
        elif event.button() == _LEFT:
            self._tools.press(self._pointer(event, pressure))

    def _move(self, event: QSinglePointEvent, pressure: float) -> None:
        if self._panned_from is None:
            self._tools.hover(self._pointer(event, pressure))
        else:
            self._scene.pan(event.position() - self._panned_from, self.extent)
            self._panned_from = event.position()

    def _release(self, event: QSinglePointEvent) -> None:
        self._panned_from = None
        if event.button() == _LEFT:
            self._tools.release()

    def _follow_tools(self) -> None:
        self.setCursor(
            Qt.CursorShape.OpenHandCursor if self._tools.panning else Qt.CursorShape.CrossCursor
        )
        self.update()


class MaskPane(Pane):
    def _draw(self, painter: QPainter) -> None:
        scene = self._scene
        scene.original.draw(painter, scene.rect)
        if scene.document.has_face and not scene.showing_original:
            # A correction is made against the photo, which must then show through.
            self._draw_labels(painter, 0.4 if scene.document.correcting else 0.72)
            if locks := scene.overlays.locks():
                painter.setOpacity(1)
                painter.drawImage(0, 0, locks)


class PhotoPane(Pane):
    _splitting = False

    def _draw(self, painter: QPainter) -> None:
        scene = self._scene
        if scene.showing_original or not scene.document.has_face:
            scene.original.draw(painter, scene.rect)
            return
        scene.draw_result(painter)
        if scene.split is not None:
            self._draw_split(painter, scene.split * self.width())
        if scene.overlay == "colour":
            self._draw_labels(painter, scene.overlay_opacity)
        elif scene.overlay == "outline":
            painter.setTransform(self.from_mask())
            painter.setOpacity(scene.overlay_opacity)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            trace_finely(painter, scene.overlays.outlines())

    def _draw_split(self, painter: QPainter, x: float) -> None:
        painter.save()
        painter.resetTransform()
        painter.setClipRect(QRectF(0, 0, x, self.height()), Qt.ClipOperation.IntersectClip)
        painter.setTransform(self.from_scene())
        self._scene.original.draw(painter, self._scene.rect)
        painter.restore()
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.GlobalColor.white)
        painter.setBrush(self.palette().highlight())
        painter.drawLine(QLineF(x, 0, x, self.height()))
        painter.drawEllipse(QPointF(x, self.height() / 2), 7, 7)

    def _press(self, event: QSinglePointEvent, pressure: float) -> None:
        split = self._scene.split
        self._splitting = split is not None and abs(event.position().x() - split * self.width()) < 9
        if not self._splitting:
            super()._press(event, pressure)

    def _move(self, event: QSinglePointEvent, pressure: float) -> None:
        if self._splitting and self._scene.split is not None:
            self._scene.set(split=min(0.98, max(0.02, event.position().x() / self.width())))
        else:
            super()._move(event, pressure)

    def _release(self, event: QSinglePointEvent) -> None:
        self._splitting = False
        super()._release(event)
