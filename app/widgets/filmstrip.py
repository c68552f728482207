"""The strip of photos along the bottom."""

from typing import Any

from PySide6.QtCore import (
    QAbstractListModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from ..session.document import Document
from ..session.shoot import Shoot, Shot
from ..session.thumbnails import Thumbnails
from .dialogs import as_tip

Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_CELL = QSize(96, 82)
_SELECTING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


class Filmstrip(QListView):
    chosen = Signal(object)  # Shot

    def __init__(self, document: Document, shoot: Shoot) -> None:
        super().__init__(flow=QListView.Flow.LeftToRight, uniformItemSizes=True)
        self.document, self.shoot, self.thumbnails = document, shoot, Thumbnails(self)
        self._shots = _Shots(self)
        self.setModel(self._shots)
        self.setItemDelegate(_Frames(self))
        self.setObjectName("filmstrip")
        self.setAccessibleName("Photos")
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setFixedHeight(_CELL.height() + 10)
        self.hide()
        self.clicked.connect(self._on_click)
        shoot.changed.connect(self._follow_shoot)
        document.settled.connect(self._show_if_needed)
        for signal in (shoot.marked, self.thumbnails.changed, document.saved, document.settled):
            signal.connect(self.viewport().update)

    @property
    def selected(self) -> list[Shot]:
        """In order. With none selected, the one on show."""
        rows = sorted(index.row() for index in self.selectedIndexes())
        shown = [self.document.shot] if self.document.shot else []
        return [self._shots.shots[row] for row in rows] or shown

    def select(self, shot: Shot | None) -> None:
        if shot in self._shots.shots:
            index = self._shots.index(self._shots.shots.index(shot))
            only = QItemSelectionModel.SelectionFlag.ClearAndSelect
            self.selectionModel().setCurrentIndex(index, only)
            self.scrollTo(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Home, Qt.Key.Key_End):
            event.ignore()  # held keys are the window's
            return
        super().keyPressEvent(event)
        if not event.modifiers() & _SELECTING:
            self.chosen.emit(self._shots.shots[self.currentIndex().row()])

    def wheelEvent(self, event: QWheelEvent) -> None:
        bar, turn = self.horizontalScrollBar(), event.angleDelta()
        bar.setValue(bar.value() - turn.x() - turn.y())

    def _on_click(self, index: QModelIndex) -> None:
        if not QApplication.keyboardModifiers() & _SELECTING:
            self.chosen.emit(self._shots.shots[index.row()])

    def _follow_shoot(self) -> None:
        self._shots.beginResetModel()
        self._shots.shots = list(self.shoot.shots)
        self._shots.endResetModel()
        self._show_if_needed()
        self.select(self.document.shot)

    def _show_if_needed(self) -> None:
        self.setVisible(any(shot is not self.document.shot for shot in self.shoot.shots))


class _Shots(QAbstractListModel):
    def __init__(self, strip: Filmstrip) -> None:
        super().__init__(strip)
        self._strip = strip
        self.shots: list[Shot] = []

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.shots)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        shot = self.shots[index.row()]
        if role == _Role.ToolTipRole:
            state = (
                "Has changes that are not saved" if self._strip.document.is_unsaved(shot) else ""
            )
            waiting = "Gets the pasted edit when it is opened or exported" if shot.pasted else ""
            return as_tip("\n".join(filter(None, (shot.name, shot.problem, waiting or state))))
        return {_Role.DisplayRole: shot.name, _Role.UserRole: shot}.get(_Role(role))


class _Frames(QStyledItemDelegate):
    def __init__(self, strip: Filmstrip) -> None:
        super().__init__(strip)
        self._strip = strip

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return _CELL

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        strip, shot, palette = self._strip, index.data(_Role.UserRole), self._strip.palette()
        cell = option.rect.adjusted(2, 2, -2, -1)
        painter.save()
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        on_show, selected = (
            shot is strip.document.shot,
            option.state & QStyle.StateFlag.State_Selected,
        )
        painter.setPen(QPen(palette.highlight(), 2) if on_show else Qt.PenStyle.NoPen)
        painter.setBrush(palette.alternateBase() if selected else palette.base())
        painter.drawRoundedRect(cell, 4, 4)
        frame = cell.adjusted(4, 4, -4, -18)
        if image := strip.thumbnails.of(shot):
            place = QRect(frame)
            place.setSize(image.size().scaled(frame.size(), Qt.AspectRatioMode.KeepAspectRatio))
            place.moveCenter(frame.center())
            painter.drawImage(place, image)
        font = painter.font()
        font.setPixelSize(11)
        painter.setFont(font)
        painter.setPen(palette.text().color())
        name = painter.fontMetrics().elidedText(
            shot.name, Qt.TextElideMode.ElideMiddle, frame.width()
        )
        caption = QRect(frame.left(), frame.bottom() + 1, frame.width(), 16)
        painter.drawText(caption, Qt.AlignmentFlag.AlignCenter, name)
        if shot.problem or strip.document.is_unsaved(shot):
            badge = QRect(cell.right() - 16, cell.top() + 4, 12, 12)
            painter.setPen(Qt.GlobalColor.white)
            painter.setBrush(QColor("#d9483b") if shot.problem else palette.highlight())
            painter.drawEllipse(badge)
            painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, "!" if shot.problem else "")
        painter.restore()
