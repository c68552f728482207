"""Every action, with its menu, toolbar and shortcut."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QComboBox, QLabel, QMenu, QToolBar

from s2flow_core.document.exports import Kind
from s2flow_core.sliders.table import Slider

from ..session.paints import PAINTS
from ..session.state import settings
from . import dialogs
from .files import recent_files
from .model_choice import TITLES
from .panels import NumberSlider, swatch
from .theme import THEMES, apply_theme, chosen_theme, icon

if TYPE_CHECKING:
    from .window import Window

_EXPORTS: dict[Kind, str] = {
    "crop": "Aligned crop",
    "mask": "Mask",
    "layer": "Edit as a layer",
    "pair": "Before and after",
}
_GESTURES = (
    ("Pan", "Space+drag, middle drag, arrows"),
    ("Zoom", "Wheel"),
    ("Show the original", "Hold O or \\"),
    ("Pick a label", "Alt+click"),
    ("Reset a slider", "Double-click"),
)


class Menus:
    """Actions are looked up by their plain text: `menus["Undo"]`."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._actions: dict[str, QAction] = {}
        self._icons: dict[QAction, str] = {}
        self._needing_face: list[QAction] = []
        self.size = NumberSlider(
            Slider("Brush size", 1, 128, "Brush size ([ and ])"), window.tools.options.size, 0
        )
        self.opacity = NumberSlider(
            Slider("Overlay opacity", 0, 1, "Overlay opacity"), window.scene.overlay_opacity
        )
        self.only_over = QComboBox()
        self._file_menu(self._menu("&File"))
        self._edit_menu(self._menu("&Edit"))
        self._tools_menu(self._menu("&Tools"))
        self._view_menu(self._menu("&View"))
        self._models_menu(self._menu("&Models"))
        self._add(
            self._menu("&Help"),
            "&Shortcuts",
            lambda: dialogs.show_shortcuts(window, self._shortcuts()),
            "F1",
        )
        self._options_bar()
        self.restyle()

    def __getitem__(self, text: str) -> QAction:
        return self._actions[text]

    def refresh(self, editable: bool) -> None:
        document, tools = self._window.document, self._window.tools
        for action in self._needing_face:
            action.setEnabled(editable and document.has_face)
        self["Undo"].setEnabled(editable and document.history.canUndo())
        self["Redo"].setEnabled(editable and document.history.canRedo())
        self[tools.tool.title].setChecked(True)
        self["Whole photo"].setChecked(self._window.scene.whole)
        if models := self._window.models.setup.models:
            self[TITLES[models]].setChecked(True)

    def restyle(self) -> None:
        apply_theme()
        for action, name in self._icons.items():
            action.setIcon(icon(name))

    def _menu(self, title: str) -> QMenu:
        return self._window.menuBar().addMenu(title)

    def _add(
        self,
        menu: QMenu,
        text: str,
        slot: Callable[..., object],
        keys: str = "",
        symbol: str = "",
        *,
        face: bool = False,
        switch: bool = False,
    ) -> QAction:
        """A switch's slot is told its new state. `face` actions need a face to be open."""
        action, name = menu.addAction(text), text.replace("&", "").rstrip("…")
        action.setShortcuts([QKeySequence(key) for key in keys.split()])
        action.setToolTip(f"{name} ({keys.split()[0]})" if keys else name)
        action.setCheckable(switch)
        action.triggered.connect(lambda: slot(action.isChecked()) if switch else slot())
        self._actions[name] = action
        if symbol:
            self._icons[action] = symbol
            action.setIconVisibleInMenu(not switch)
        if face:
            self._needing_face.append(action)
        return action

    def _file_menu(self, menu: QMenu) -> None:
        window, files, add = self._window, self._window.files, partial(self._add, menu)
        add("&New face…", files.ask_generate, "Ctrl+N", "dice-5-outline")
        add("&Open…", files.ask_open, "Ctrl+O", "folder-open-outline")
        self.recent = menu.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        add(
            "&Paste a picture",
            lambda: files.open_data(QApplication.clipboard().mimeData()),
            "Ctrl+V",
        )
        menu.addSeparator()
        add("&Save project", files.save, "Ctrl+S", "content-save-outline", face=True)
        add("Save project &as…", files.save_as, "Ctrl+Shift+S", face=True)
        menu.addSeparator()
        add("&Import mask…", files.import_mask, face=True)
        add("&Export…", partial(files.ask_export, "photo"), "Ctrl+E", "export-variant", face=True)
        others = menu.addMenu("E&xport as")
        for kind, title in _EXPORTS.items():
            self._add(others, f"{title}…", partial(files.ask_export, kind), face=True)
        add("Keep the &location in exports", partial(setattr, files, "keep_location"), switch=True)
        add("Keep all &metadata", partial(setattr, files, "keep_metadata"), switch=True)
        menu.addSeparator()
        add("&Quit", window.close, "Ctrl+Q")

    def _edit_menu(self, menu: QMenu) -> None:
        window, document, add = self._window, self._window.document, partial(self._add, menu)
        add("&Undo", document.undo, "Ctrl+Z", "undo")
        add("&Redo", document.redo, "Ctrl+Shift+Z Ctrl+Y", "redo")
        menu.addSeparator()
        add("Reset this &face", document.reset, "Ctrl+R", face=True)
        add("Un&lock everything", lambda: document.apply("Unlock", locked=None), face=True)
        add("&Cancel", window.cancel, "Esc")

    def _tools_menu(self, menu: QMenu) -> None:
        window, tools, add = self._window, self._window.tools, partial(self._add, menu)
        bar, group = self._toolbar("Tools", Qt.ToolBarArea.LeftToolBarArea), QActionGroup(menu)
        for members in tools.groups:
            if bar.actions():
                bar.addSeparator()
            for tool in members:
                action = add(
                    tool.title,
                    lambda _, tool=tool: tools.choose(tool),
                    tool.key,
                    tool.icon,
                    switch=True,
                )
                action.setToolTip(f"{action.toolTip()}\n{tool.hint}")
                bar.addAction(group.addAction(action))
            menu.addSeparator()
        add("Smaller brush", partial(self._resize, 1 / 1.25, -1), "[")
        add("Larger brush", partial(self._resize, 1.25, 1), "]")
        add(
            "Mirror",
            partial(setattr, tools.options, "mirror"),
            "M",
            "reflect-horizontal",
            switch=True,
        )
        add("Correct the mask", window.set_correcting, "C", "auto-fix", switch=True)

    def _view_menu(self, menu: QMenu) -> None:
        window, scene, add = self._window, self._window.scene, partial(self._add, menu)
        add("Zoom &in", partial(window.zoom_by, 1.4), "Ctrl+= Ctrl++")
        add("Zoom &out", partial(window.zoom_by, 1 / 1.4), "Ctrl+-")
        add("&Fit", partial(window.zoom_to, None), "Ctrl+0", "fit-to-screen-outline")
        add("&Actual pixels", partial(window.zoom_to, 1), "Ctrl+1")
        menu.addSeparator()
        add("&Whole photo", window.show_whole, "H", "image-outline", switch=True)
        add(
            "Before/after &split",
            lambda on: scene.set(split=0.5 if on else None),
            "Y",
            "compare",
            switch=True,
        )
        overlays = QActionGroup(
            menu, exclusionPolicy=QActionGroup.ExclusionPolicy.ExclusiveOptional
        )
        for kind, key, symbol in (
            ("colour", "Q", "layers-outline"),
            ("outline", "Shift+Q", "vector-polyline"),
        ):
            slot = partial(lambda kind, on: scene.set(overlay=kind if on else "none"), kind)
            overlays.addAction(add(f"Mask {kind} on the photo", slot, key, symbol, switch=True))
        menu.addSeparator()
        themes = QActionGroup(menu)
        for theme in THEMES:
            action = add(
                f"{theme.capitalize()} theme", partial(self._choose_theme, theme), switch=True
            )
            themes.addAction(action).setChecked(theme == chosen_theme())
        QApplication.styleHints().colorSchemeChanged.connect(self.restyle)

    def _models_menu(self, menu: QMenu) -> None:
        models, group = self._window.models, QActionGroup(menu)
        for name, title in TITLES.items():
            slot = partial(lambda name, _: models.choose(name), name)
            group.addAction(self._add(menu, title, slot, switch=True))
        menu.addSeparator()
        self._add(menu, "&Check the models", models.check)

    def _toolbar(self, name: str, area: Qt.ToolBarArea) -> QToolBar:
        bar = QToolBar(name, movable=False, iconSize=QSize(20, 20))
        bar.setObjectName(name)
        bar.toggleViewAction().setVisible(False)
        self._window.addToolBar(area, bar)
        return bar

    def _options_bar(self) -> None:
        window, options = self._window, self._window.tools.options
        bar = self._toolbar("Options", Qt.ToolBarArea.TopToolBarArea)
        self.size.moved.connect(self._set_size)
        self.opacity.moved.connect(lambda value: window.scene.set(overlay_opacity=value))
        self.only_over.addItem("Anything")
        for paint in PAINTS:
            self.only_over.addItem(swatch(paint), paint.name)
        self.only_over.setAccessibleName("Paint only over")
        self.only_over.setToolTip("Protect every other label from the brush, fill and lasso")
        self.only_over.currentIndexChanged.connect(
            lambda index: setattr(options, "only_over", PAINTS[index - 1] if index else None)
        )
        for slider in (self.size, self.opacity):
            slider.setFixedWidth(150)
        for item in (
            *("Open", "Save project", "Export", None, "Undo", "Redo", None),
            *(QLabel("Size"), self.size, QLabel("Only over"), self.only_over),
            *(
                "Mirror",
                "Correct the mask",
                None,
                "Whole photo",
                "Before/after split",
                QLabel("Overlay"),
            ),
            *("Mask colour on the photo", "Mask outline on the photo", self.opacity),
        ):
            if item is None:
                bar.addSeparator()
            elif isinstance(item, str):
                bar.addAction(self[item])
            else:
                bar.addWidget(item)
        for name in ("Open", "Export"):
            bar.widgetForAction(self[name]).setProperty(
                "toolButtonStyle", Qt.ToolButtonStyle.ToolButtonTextBesideIcon
            )
            self[name].setIconText(name)

    def _set_size(self, size: float) -> None:
        self._window.tools.options.size = round(size)
        self._window.tools.changed.emit()

    def _resize(self, factor: float, least: int) -> None:
        size = self._window.tools.options.size
        self.size.set_value(round(size * factor) if size > 4 else size + least)

    def _choose_theme(self, theme: str, _: bool) -> None:
        settings().setValue("theme", theme)
        self.restyle()

    def _list_recent(self) -> None:
        self.recent.clear()
        for name in recent_files():
            action = self.recent.addAction(name.replace("&", "&&"))
            action.triggered.connect(lambda _=False, name=name: self._window.files.open(Path(name)))
        self.recent.addSeparator()
        self.recent.addAction("Clear the list").triggered.connect(
            lambda: settings().remove("recent")
        )

    def _shortcuts(self) -> Iterator[tuple[str, str]]:
        for name, action in self._actions.items():
            if action.shortcuts():
                yield name, action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        yield from _GESTURES
