"""A row for each part that takes a colour: swatches, any other colour, and an eyedropper."""

from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QToolButton, QWidget

from s2flow_core.document.edit import COLOURED

from ..session.scene import Scene
from ..tools import Toolbox
from ..tools.base import Pointer
from ..tools.dropper import colour_at
from .panels import form_in, row_of, swatch, title_label, tool_button
from .theme import give_icon

_HAIR = {"Black": "#1c1816", "Brown": "#4d3323", "Auburn": "#803620", "Blond": "#b9945c"}
SWATCHES = {
    "hair": _HAIR | {"Pink": "#d06a96", "Blue": "#3050b0"},
    "brows": _HAIR | {"Taupe": "#6f5d4f", "Grey": "#8d8a86"},
    "eyes": {
        **{"Brown": "#4a2c18", "Amber": "#96621f", "Hazel": "#6f6334"},
        **{"Green": "#4f7a4a", "Blue": "#4a7bb0", "Grey": "#7b868e"},
    },
    "lips": {
        **{"Nude": "#b87868", "Rose": "#c25f70", "Coral": "#dd6352"},
        **{"Red": "#b01828", "Berry": "#86234a", "Plum": "#54203a"},
    },
    "teeth": {"Ivory": "#e3d6bd", "Natural": "#ebe3d3", "White": "#f6f3ec"},
    "glasses": {
        **{"Black": "#17171a", "Brown": "#5c3519", "Gold": "#c7a14e"},
        **{"Silver": "#bcc0c6", "Red": "#a81e28", "Navy": "#22386b"},
    },
}


class ColourRow(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.swatches = {}
        for title, colour in SWATCHES[name].items():
            button = self.swatches[colour] = tool_button(f"{title} {name}")
            button.setIcon(swatch(colour))
        self.other = tool_button(f"Any colour for the {name}…", "palette-outline")
        self.dropper = tool_button(
            f"Pick it from the picture, for the {name}", "eyedropper-variant"
        )
        self.clear = tool_button(f"Back to the {name} as photographed", "close")
        buttons = *self.swatches.values(), None, self.other, self.dropper, self.clear
        row_of(*buttons, parent=self).setSpacing(0)
        for button in self.findChildren(QToolButton):
            button.setCheckable(button is not self.clear)
            button.setIconSize(QSize(16, 16))
            button.setFixedSize(24, 24)

    def show_colour(self, colour: str | None, picking: bool) -> None:
        for each, button in self.swatches.items():
            button.setChecked(each == colour)
        is_other = colour is not None and colour not in self.swatches
        self.other.setChecked(is_other)
        if colour and is_other:
            self.other.setProperty("symbol", None)
            self.other.setIcon(swatch(colour))
        elif not self.other.property("symbol"):
            give_icon(self.other, "palette-outline")
        self.dropper.setChecked(picking)
        self.clear.setEnabled(colour is not None)


class ColourPanel(QWidget):
    def __init__(self, scene: Scene, tools: Toolbox) -> None:
        super().__init__()
        self._scene, self._document, self._tools = scene, scene.document, tools
        self._picking_for = ""
        self.rows = {name: ColourRow(name) for name in COLOURED}
        form = form_in(self)
        for name, row in self.rows.items():
            form.addRow(title_label(name.capitalize(), 56), row)
            for colour, button in row.swatches.items():
                button.clicked.connect(partial(self._choose, name, colour))
            row.clear.clicked.connect(partial(self._choose, name, None))
            row.other.clicked.connect(partial(self._ask, name))
            row.dropper.clicked.connect(partial(self._start_picking, name))
        tools.dropper.picked.connect(self._pick)
        tools.chosen.connect(self._refresh)
        self._document.changed.connect(self._refresh)
        self._refresh()

    def _choose(self, name: str, colour: str | None) -> None:
        self._document.commit()
        self._document.set_colour(name, colour)
        self._document.commit(f"{COLOURED[name]} colour")

    def _ask(self, name: str) -> None:
        """The picture follows the dialog, and Cancel takes that back."""
        document = self._document
        document.commit()
        start = document.edit.colours.get(name, next(iter(SWATCHES[name].values())))
        dialog = QColorDialog(QColor(start), self.window())
        dialog.setWindowTitle(f"{COLOURED[name]} colour")
        dialog.currentColorChanged.connect(lambda colour: document.set_colour(name, colour.name()))
        if dialog.exec():
            document.set_colour(name, dialog.selectedColor().name())
            document.commit(dialog.windowTitle())
        else:
            document.abandon()
        dialog.deleteLater()

    def _start_picking(self, name: str) -> None:
        if self._picking_for == name and self._tools.tool is self._tools.dropper:
            self._tools.cancel()
        else:
            self._picking_for = name
            self._tools.choose(self._tools.dropper)

    def _pick(self, pointer: Pointer) -> None:
        scene = self._scene
        shown = (not scene.showing_original and scene.composed) or scene.original
        if colour := colour_at(shown.pixels, pointer):
            self._choose(self._picking_for, colour)
            self._tools.cancel()

    def _refresh(self) -> None:
        colours = self._document.edit.colours if self._document.has_face else {}
        picking = self._tools.tool is self._tools.dropper
        for name, row in self.rows.items():
            row.show_colour(colours.get(name), picking and name == self._picking_for)
