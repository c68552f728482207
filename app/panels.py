"""The controls beside the pictures."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import (
    QButtonGroup,
    QGridLayout,
    QLabel,
    QPushButton,
    QSlider,
    QWidget,
)

from s2flow_core import SLIDERS

from .brush import PAINTS, Paint

_TICKS = 100  # slider positions to a whole step


def styled_label(text: str, role: str) -> QLabel:
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText)
    label.setProperty(role, True)
    return label


def _add_slider(grid: QGridLayout, title: str, low: int, high: int) -> tuple[QSlider, QLabel]:
    slider = QSlider(Qt.Orientation.Horizontal)
    slider.setRange(low, high)
    slider.setAccessibleName(title)
    readout = QLabel(alignment=Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    readout.setFixedWidth(readout.fontMetrics().horizontalAdvance("+0.000"))
    row = grid.rowCount()
    for column, widget in enumerate((QLabel(title), slider, readout)):
        grid.addWidget(widget, row, column)
    return slider, readout


def _grid(panel: QWidget) -> QGridLayout:
    grid = QGridLayout(panel)
    grid.setContentsMargins(0, 0, 0, 0)
    return grid


class BrushPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        grid, swatches = _grid(self), QGridLayout()
        swatches.setSpacing(1)
        grid.addWidget(styled_label("Paint", "heading"), 0, 0, 1, 3)
        grid.addLayout(swatches, 1, 0, 1, 3)
        self.buttons = QButtonGroup(self)
        for index, paint in enumerate(PAINTS):
            swatch = QPixmap(14, 14)
            swatch.fill(QColor(*paint.colour))
            button = QPushButton(QIcon(swatch), f" {paint.name}")
            button.setCheckable(True)
            button.setToolTip(paint.hint)
            button.setProperty("swatch", True)
            self.buttons.addButton(button, index)
            swatches.addWidget(button, index // 2, index % 2)
        self.buttons.button(0).setChecked(True)
        self.size_slider, readout = _add_slider(grid, "Brush size", 2, 96)
        self.size_slider.valueChanged.connect(readout.setNum)
        self.size_slider.setValue(14)

    @property
    def paint(self) -> Paint:
        return PAINTS[self.buttons.checkedId()]


class StylePanel(QWidget):
    moved = Signal(str, float)
    released = Signal(str)  # the slider's title

    def __init__(self) -> None:
        super().__init__()
        grid = _grid(self)
        grid.addWidget(styled_label("Style", "heading"), 0, 0, 1, 3)
        self.sliders: dict[str, QSlider] = {}
        self._readouts: dict[str, QLabel] = {}
        for name, (title, low, high, hint) in SLIDERS.items():
            slider, readout = _add_slider(grid, title, round(low * _TICKS), round(high * _TICKS))
            slider.setToolTip(hint)
            slider.valueChanged.connect(partial(self._on_value, name))
            slider.sliderReleased.connect(partial(self.released.emit, title))
            self.sliders[name], self._readouts[name] = slider, readout
        self.show_style({})

    def show_style(self, style: Mapping[str, float]) -> None:
        for name, slider in self.sliders.items():
            value = style.get(name, 0)
            slider.blockSignals(True)
            slider.setValue(round(value * _TICKS))
            slider.blockSignals(False)
            self._readouts[name].setText(f"{value:.2f}" if value else "0")

    def _on_value(self, name: str, ticks: int) -> None:
        self.moved.emit(name, ticks / _TICKS)
        if not self.sliders[name].isSliderDown():  # a key, the wheel or a click on the groove
            self.released.emit(SLIDERS[name].title)
