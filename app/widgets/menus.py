"""Every action, with its menu and shortcut."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu

from s2flow_core.document.exports import Kind

from ..session.state import recent_files, settings
from . import dialogs
from .actions import Actions
from .model_choice import TITLES
from .theme import THEMES, apply_theme, chosen_theme
from .workspace import Workspace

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
    ("Select several photos", "Ctrl+click, Shift+click"),
)
_FOR_SEVERAL = ("next", "previous", "select-all", "save-all", "export-all")


class Menus(Actions):
    def __init__(self, window: QMainWindow, work: Workspace) -> None:
        super().__init__()
        self._window, self._work = window, work
        for title, fill in (
            ("&File", self._file_menu),
            ("&Edit", self._edit_menu),
            ("&Photo", self._photo_menu),
            ("&Tools", self._tools_menu),
            ("&View", self._view_menu),
            ("&Models", self._models_menu),
            ("&Help", self._help_menu),
        ):
            fill(window.menuBar().addMenu(title))

    def refresh(self, editable: bool) -> None:
        work = self._work
        document, several = work.document, len(work.shoot.shots) > 1
        has_face = editable and document.has_face
        for action in self.needing_face:
            action.setEnabled(has_face)
        can_paste = work.copying.copied is not None and not work.jobs.replacing
        enabled = dict.fromkeys(_FOR_SEVERAL, several) | {
            "undo": editable and document.history.canUndo(),
            "redo": editable and document.history.canRedo(),
            "paste-edit": can_paste,
            "paste-faces": can_paste and has_face,
            "paste-all": can_paste and several,
            "take-back": work.copying.can_take_back and not work.jobs.replacing,
            "remove": bool(work.shoot.shots),
        }
        for id, state in enabled.items():
            self[id].setEnabled(state)
        for tool in (tool for group in work.tools.groups for tool in group):
            self[tool.id].setChecked(tool is work.tools.tool)
        self["whole"].setChecked(work.scene.whole and document.project is not None)
        self["compare"].setChecked(work.canvas.comparing)
        if models := work.models.setup.models:
            self[f"models:{models}"].setChecked(True)

    def _file_menu(self, menu: QMenu) -> None:
        work, add = self._work, partial(self.add, menu)
        files, saving, exporting = work.files, work.saving, work.exporting
        add("open", "&Open…", files.ask_open, "Ctrl+O", "folder-open-outline")
        add("open-folder", "Open a &folder…", files.ask_folder, "Ctrl+Shift+O")
        self.recent = menu.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        add(
            "paste-picture",
            "&Paste a picture",
            lambda: files.open_data(QApplication.clipboard().mimeData()),
            "Ctrl+V",
        )
        add("new", "&New face…", files.ask_generate, "Ctrl+N", "dice-5-outline")
        menu.addSeparator()
        add("save", "&Save project", saving.save, "Ctrl+S", "content-save-outline", face=True)
        add("save-as", "Save project &as…", saving.save_as, "Ctrl+Shift+S", face=True)
        add("save-all", "Sa&ve all…", saving.save_all)
        menu.addSeparator()
        add("import-mask", "&Import mask…", work.faces.import_mask, face=True)
        add("export", "&Export…", exporting.ask, "Ctrl+E", "export-variant", face=True)
        add("export-all", "Expor&t all…", exporting.ask_for_all, "Ctrl+Shift+E")
        others = menu.addMenu("E&xport as")
        for kind, title in _EXPORTS.items():
            slot = partial(exporting.ask_for_kind, kind)
            self.add(others, f"export:{kind}", f"{title}…", slot, face=True)
        for id, text, owner, name in (
            ("keep-location", "Keep the &location in exports", exporting, "keep_location"),
            ("keep-metadata", "Keep all &metadata", saving, "keep_metadata"),
        ):
            add(id, text, partial(setattr, owner, name), switch=True)
        menu.addSeparator()
        add("quit", "&Quit", self._window.close, "Ctrl+Q")

    def _edit_menu(self, menu: QMenu) -> None:
        work, add = self._work, partial(self.add, menu)
        document, copying = work.document, work.copying
        add("undo", "&Undo", document.undo, "Ctrl+Z", "undo")
        add("redo", "&Redo", document.redo, "Ctrl+Shift+Z Ctrl+Y", "redo")
        menu.addSeparator()
        add("copy-edit", "C&opy the edit", copying.copy, "Ctrl+Shift+C", "content-copy", face=True)
        add("paste-edit", "&Paste the edit", copying.paste, "Ctrl+Shift+V", "content-paste")
        add("paste-faces", "Paste it on &every face in this photo", copying.paste_on_faces)
        add("paste-all", "Paste it on &all photos", copying.paste_on_all)
        add("take-back", "&Take it back from the other photos", copying.take_back)
        menu.addSeparator()
        add("snapshot", "Take a &snapshot", work.snapshots.take, "S", face=True)
        add("reset", "Reset this &face", document.reset, "Ctrl+R", face=True)
        unlock = partial(document.apply, "Unlock", locked=None)
        add("unlock", "Un&lock everything", unlock, face=True)
        add("cancel", "&Cancel", work.cancel, "Esc")

    def _photo_menu(self, menu: QMenu) -> None:
        work, add = self._work, partial(self.add, menu)
        add("next", "&Next photo", partial(work.files.step, 1), "PgDown Ctrl+Right")
        add("previous", "&Previous photo", partial(work.files.step, -1), "PgUp Ctrl+Left")
        add("select-all", "Select &all", work.filmstrip.selectAll, "Ctrl+A")
        menu.addSeparator()
        add(
            "remove",
            "&Close the selected photos",
            lambda: work.files.remove(work.filmstrip.selected),
            "Ctrl+W",
        )
        work.filmstrip.addActions([self[x] for x in ("paste-edit", "select-all", "remove")])

    def _tools_menu(self, menu: QMenu) -> None:
        tools, add, group = self._work.tools, partial(self.add, menu), QActionGroup(menu)
        group.setExclusionPolicy(QActionGroup.ExclusionPolicy.ExclusiveOptional)
        for members in tools.groups:
            for tool in members:
                slot = partial(lambda tool, _: tools.choose(tool), tool)
                action = add(tool.id, tool.title, slot, tool.key, tool.icon, switch=True)
                action.setToolTip(f"{action.toolTip()}\n{tool.hint}")
                group.addAction(action)
            menu.addSeparator()
        add("smaller", "Smaller brush", partial(tools.step_size, -1), "[")
        add("larger", "Larger brush", partial(tools.step_size, 1), "]")
        mirror = partial(setattr, tools.options, "mirror")
        add("mirror", "Mirror", mirror, "M", "reflect-horizontal", switch=True)
        add("correct", "Correct the mask", tools.set_correcting, "C", "auto-fix", switch=True)

    def _view_menu(self, menu: QMenu) -> None:
        canvas, scene, add = self._work.canvas, self._work.scene, partial(self.add, menu)
        switch = partial(add, switch=True)
        add("zoom-in", "Zoom &in", partial(canvas.zoom_by, 1.4), "Ctrl+= Ctrl++")
        add("zoom-out", "Zoom &out", partial(canvas.zoom_by, 1 / 1.4), "Ctrl+-")
        add("fit", "&Fit", partial(canvas.zoom_to, None), "Ctrl+0", "fit-to-screen-outline")
        add("actual", "&Actual pixels", partial(canvas.zoom_to, 1), "Ctrl+1")
        menu.addSeparator()
        switch("whole", "&Whole photo", canvas.show_whole, "H", "image-outline")
        switch("alone", "&Picture alone", canvas.show_alone, "A", "arrow-expand-horizontal")
        switch(
            "split",
            "Before/after &split",
            lambda on: scene.set(split=0.5 if on else None),
            "Y",
            "compare",
        )
        switch("compare", "S&napshots side by side", canvas.compare, "N", face=True)
        overlays = QActionGroup(menu)
        overlays.setExclusionPolicy(QActionGroup.ExclusionPolicy.ExclusiveOptional)
        for kind, key, symbol in (
            ("colour", "Q", "layers-outline"),
            ("outline", "Shift+Q", "vector-polyline"),
        ):
            slot = partial(lambda kind, on: scene.set(overlay=kind if on else "none"), kind)
            text = f"Mask {kind} on the photo"
            overlays.addAction(switch(f"overlay:{kind}", text, slot, key, symbol))
        menu.addSeparator()
        themes = QActionGroup(menu)
        for theme in THEMES:
            text, slot = f"{theme.capitalize()} theme", partial(self._choose_theme, theme)
            action = themes.addAction(switch(f"theme:{theme}", text, slot))
            action.setChecked(theme == chosen_theme())

    def _models_menu(self, menu: QMenu) -> None:
        models, group = self._work.models, QActionGroup(menu)
        for name, title in TITLES.items():
            slot = partial(lambda name, _: models.choose(name), name)
            group.addAction(self.add(menu, f"models:{name}", title, slot, switch=True))
        menu.addSeparator()
        self.add(menu, "check", "&Check the models", models.check)

    def _help_menu(self, menu: QMenu) -> None:
        def show() -> None:
            dialogs.show_shortcuts(self._window, [*self.shortcuts(), *_GESTURES])

        self.add(menu, "shortcuts", "&Shortcuts", show, "F1")

    def _choose_theme(self, theme: str, _: bool) -> None:
        settings().setValue("theme", theme)
        apply_theme(self._window)

    def _list_recent(self) -> None:
        self.recent.clear()
        for name in recent_files():
            action = self.recent.addAction(dialogs.as_label(name))
            action.triggered.connect(lambda _=False, name=name: self._work.files.open(Path(name)))
        self.recent.addSeparator()
        self.recent.addAction("Clear the list").triggered.connect(
            lambda: settings().remove("recent")
        )
