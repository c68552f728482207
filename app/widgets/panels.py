"""The palette, and the controls that panels share."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QMouseEvent, QPainter, QPixmap
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QButtonGroup,
    QDoubleSpinBox,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QSlider,
    QWidget,
)

from s2flow_core.labels import Label
from s2flow_core.masks.parts import UNDRAWABLE
from s2flow_core.sliders.table import Slider

from ..session.paints import PAINT_OF, PAINTS, Paint


def styled_label(text: str, role: str) -> QLabel:
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText)
    label.setProperty(role, True)
    return label


def swatch(paint: Paint) -> QIcon:
    pixmap = QPixmap(14, 14)
    pixmap.fill(QColor(*paint.colour).darker(135))
    with QPainter(pixmap) as painter:
        painter.fillRect(1, 1, 12, 12, QColor(*paint.colour))
    return QIcon(pixmap)


class _Track(QSlider):
    double_clicked = Signal()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit()


class NumberSlider(QWidget):
    """A slider with a box to type in. A double click resets it."""

    moved = Signal(float)
    released = Signal()

    def __init__(self, slider: Slider, default: float, decimals: int = 2) -> None:
        super().__init__()
        self._unit = slider.years or 1  # what the box shows for 1
        decimals = 0 if slider.years else decimals
        self._ticks = self._unit * 10**decimals
        self.track, self.box = _Track(Qt.Orientation.Horizontal), QDoubleSpinBox(decimals=decimals)
        self.track.setRange(round(slider.low * self._ticks), round(slider.high * self._ticks))
        self.box.setRange(slider.low * self._unit, slider.high * self._unit)
        self.box.setSuffix(" yr" if slider.years else "")
        self.box.setSingleStep(0.05 if decimals else 1)
        self.box.setKeyboardTracking(False)
        self.box.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.box.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.box.setFixedWidth(self.fontMetrics().horizontalAdvance("-30 yr") + 18)
        self.setToolTip(f"{slider.hint}. Double-click to reset.")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for widget in (self.track, self.box):
            widget.setAccessibleName(slider.title)
            row.addWidget(widget)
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


class Palette(QWidget):
    chosen = Signal(object)  # Paint

    def __init__(self) -> None:
        super().__init__()
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(1)
        grid.addWidget(styled_label("Labels", "heading"), 0, 0)
        self.buttons = QButtonGroup(self)
        for index, paint in enumerate(PAINTS):
            button = QPushButton(swatch(paint), f" {paint.name}")
            button.setCheckable(True)
            button.setChecked(index == 0)
            button.setToolTip(paint.hint or f"Paint {paint.name.lower()}")
            button.setProperty("swatch", True)
            self.buttons.addButton(button, index)
            grid.addWidget(button, 1 + index // 2, index % 2)
        self.buttons.idClicked.connect(lambda index: self.chosen.emit(PAINTS[index]))
        self.set_correcting(False)

    def set_correcting(self, correcting: bool) -> None:
        """Labels that cannot be drawn are on offer only for correcting the mask."""
        for button, paint in zip(self.buttons.buttons(), PAINTS, strict=True):
            button.setEnabled(correcting or paint.labels[0] not in UNDRAWABLE)
            if button.isChecked() and not button.isEnabled():
                self.choose(PAINT_OF[Label.SKIN])

    def choose(self, paint: Paint) -> None:
        self.buttons.button(PAINTS.index(paint)).click()
