"""The labels to paint with."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QPushButton, QWidget

from s2flow_core.labels import Label
from s2flow_core.masks.parts import UNDRAWABLE

from ..session.paints import PAINT_OF, PAINTS, Paint
from .panels import swatch


class Palette(QWidget):
    chosen = Signal(object)  # Paint

    def __init__(self) -> None:
        super().__init__()
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(1)
        self.buttons = QButtonGroup(self)
        for index, paint in enumerate(PAINTS):
            button = QPushButton(swatch(paint.colour), f" {paint.name}")
            button.setCheckable(True)
            button.setChecked(index == 0)
            button.setToolTip(paint.hint or f"Paint {paint.name.lower()}")
            button.setProperty("swatch", True)
            self.buttons.addButton(button, index)
            grid.addWidget(button, *divmod(index, 3))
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
