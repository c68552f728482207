"""The tools down the side, and their options along the top."""

from collections.abc import Iterable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QComboBox, QLabel, QMainWindow, QToolBar, QWidget

from s2flow_core.sliders.table import Slider

from ..session.paints import PAINTS
from ..session.scene import Scene
from ..tools import BRUSH_SIZES, Toolbox
from .actions import Actions
from .panels import NumberSlider, swatch

_LABELLED = {"open": "Open", "export": "Export", "correct": "Correct the mask"}


class Toolbars:
    def __init__(self, window: QMainWindow, actions: Actions, tools: Toolbox, scene: Scene) -> None:
        self._window, self._actions = window, actions
        size = Slider("Brush size", *BRUSH_SIZES, "Brush size ([ and ])")
        self.size = NumberSlider(size, tools.options.size, 0)
        self.size.moved.connect(tools.set_size)
        tools.resized.connect(self.size.show_value)
        self.opacity = NumberSlider(
            Slider("Overlay opacity", 0, 1, "Overlay opacity"), scene.overlay_opacity
        )
        self.opacity.moved.connect(lambda value: scene.set(overlay_opacity=value))
        for slider in (self.size, self.opacity):
            slider.setFixedWidth(124)
        self.only_over = QComboBox()
        self.only_over.setAccessibleName("Paint only over")
        self.only_over.addItem("Anything")
        for paint in PAINTS:
            self.only_over.addItem(swatch(paint.colour), paint.name)
        self.only_over.setToolTip("Protect every other label from the brush, fill and lasso")
        self.only_over.currentIndexChanged.connect(
            lambda index: setattr(tools.options, "only_over", PAINTS[index - 1] if index else None)
        )
        groups = ([tool.id for tool in group] for group in tools.groups)
        self._add("Tools", Qt.ToolBarArea.LeftToolBarArea, groups)
        options: list[list[str | QWidget]] = [
            ["open", "save", "export"],
            ["undo", "redo", "copy-edit", "paste-edit"],
            [QLabel("Size"), self.size, QLabel("Only over"), self.only_over, "mirror", "correct"],
            ["whole", "alone", "split", "overlay:colour", "overlay:outline", self.opacity],
        ]
        bar = self._add("Options", Qt.ToolBarArea.TopToolBarArea, options)
        for id, label in _LABELLED.items():
            actions[id].setIconText(label)
            bar.widgetForAction(actions[id]).setProperty(
                "toolButtonStyle", Qt.ToolButtonStyle.ToolButtonTextBesideIcon
            )

    def _add(
        self, name: str, area: Qt.ToolBarArea, groups: Iterable[Iterable[str | QWidget]]
    ) -> QToolBar:
        bar = QToolBar(name, movable=False, iconSize=QSize(20, 20))
        bar.setObjectName(name)
        bar.toggleViewAction().setVisible(False)
        self._window.addToolBar(area, bar)
        for group in groups:
            if bar.actions():
                bar.addSeparator()
            for item in group:
                if isinstance(item, str):
                    bar.addAction(self._actions[item])
                else:
                    bar.addWidget(item)
        return bar
