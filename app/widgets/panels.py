"""The controls that panels share."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QMouseEvent, QPainter, QPixmap, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QPushButton,
    QSlider,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from s2flow_core.sliders.table import Slider

from ..session.picture import to_image
from ..session.state import settings
from .dialogs import as_tip
from .theme import give_icon


def styled_label(text: str, role: str) -> QLabel:
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText)
    label.setProperty(role, True)
    return label


def title_label(text: str, width: int = 76) -> QLabel:
    label = styled_label("", "title")
    label.setText(label.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, width))
    label.setToolTip("" if label.text() == text else as_tip(text))
    label.setFixedWidth(width)
    return label


def tool_button(tip: str, symbol: str = "") -> QToolButton:
    button = QToolButton()
    button.setToolTip(tip)
    button.setAccessibleName(tip)
    if symbol:
        give_icon(button, symbol)
    return button


def row_of(*widgets: QWidget | None, parent: QWidget | None = None) -> QHBoxLayout:
    """None is a stretch."""
    row = QHBoxLayout(parent) if parent else QHBoxLayout()
    row.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        if widget:
            row.addWidget(widget)
        else:
            row.addStretch()
    return row


def form_in(parent: QWidget) -> QFormLayout:
    form = QFormLayout(parent)
    form.setContentsMargins(4, 0, 0, 0)
    form.setVerticalSpacing(2)
    return form


def swatch(colour: str | tuple[int, int, int]) -> QIcon:
    fill, pixmap = QColor(colour) if isinstance(colour, str) else QColor(*colour), QPixmap(16, 16)
    pixmap.fill(QColor("gray") if fill.value() < 70 else fill.darker(135))
    with QPainter(pixmap) as painter:
        painter.fillRect(1, 1, 14, 14, fill)
    return QIcon(pixmap)


def icon_of(pixels: np.ndarray) -> QIcon:
    icon = QIcon(pixmap := QPixmap(to_image(pixels)))
    icon.addPixmap(pixmap, QIcon.Mode.Selected)  # or Qt would tint the chosen face
    return icon


def tile_list(size: QSize) -> QListWidget:
    tiles = QListWidget()
    tiles.setObjectName("tiles")
    tiles.setViewMode(QListWidget.ViewMode.IconMode)
    tiles.setMovement(QListWidget.Movement.Static)
    tiles.setResizeMode(QListWidget.ResizeMode.Adjust)
    tiles.setIconSize(size)
    tiles.setGridSize(size + QSize(8, 8))
    return tiles


class _Track(QSlider):
    double_clicked = Signal()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # it scrolls the panel, which must not change the picture


class _Box(QDoubleSpinBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class NumberSlider(QWidget):
    """A slider with a box to type in. A double click resets it."""

    moved = Signal(float)
    released = Signal()

    def __init__(self, slider: Slider, default: float, decimals: int = 2) -> None:
        super().__init__()
        self._unit = slider.years or 1  # what the box shows for 1
        decimals = 0 if slider.years else decimals
        self._ticks = self._unit * 10**decimals
        self.track, self.box = _Track(Qt.Orientation.Horizontal), _Box(decimals=decimals)
        self.track.setRange(round(slider.low * self._ticks), round(slider.high * self._ticks))
        self.box.setRange(slider.low * self._unit, slider.high * self._unit)
        self.box.setSuffix(" yr" if slider.years else "")
        self.box.setSingleStep(0.05 if decimals else 1)
        self.box.setKeyboardTracking(False)
        self.box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # and not by the wheel
        self.box.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.box.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.box.setFixedWidth(self.fontMetrics().horizontalAdvance("-30 yr") + 18)
        self.setToolTip(f"{slider.hint}. Double-click to reset.")
        row_of(self.track, self.box, parent=self)
        for widget in (self.track, self.box):
            widget.setAccessibleName(slider.title)
        self.show_value(default)
        self.track.valueChanged.connect(lambda ticks: self.set_value(ticks / self._ticks))
        self.track.sliderReleased.connect(self.released)
        self.track.double_clicked.connect(partial(self.set_value, default))
        self.box.valueChanged.connect(lambda shown: self.set_value(shown / self._unit))
        self.box.editingFinished.connect(self._leave_box)

    def _leave_box(self) -> None:
        if self.box.hasFocus():  # it would go on swallowing the tool keys
            self.track.setFocus()

    def show_value(self, value: float) -> None:
        with QSignalBlocker(self.track), QSignalBlocker(self.box):
            self.track.setValue(round(value * self._ticks))
            if value * self._unit != self.box.value():
                self.box.setValue(value * self._unit)

    def set_value(self, value: float) -> None:
        self.show_value(value)
        self.moved.emit(self.box.value() / self._unit)
        if not self.track.isSliderDown():
            self.released.emit()


class Section(QWidget):
    """A heading that folds its body away, and remembers that."""

    def __init__(self, title: str, body: QWidget) -> None:
        super().__init__()
        self._key, self._body = f"folded/{title}", body
        self.heading = QPushButton(title)
        self.heading.setProperty("heading", True)
        self.heading.clicked.connect(self._toggle)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 2)
        column.setSpacing(0)
        column.addWidget(self.heading)
        column.addWidget(body)
        self._fold(bool(settings().value(self._key, False, bool)))

    def _toggle(self) -> None:
        self._fold(not self._body.isHidden())
        settings().setValue(self._key, self._body.isHidden())

    def _fold(self, folded: bool) -> None:
        self._body.setHidden(folded)
        give_icon(self.heading, "chevron-right" if folded else "chevron-down")
