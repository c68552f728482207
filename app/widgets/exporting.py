"""Exporting the photo on show, or many."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QWidget

from s2flow_core import Project
from s2flow_core.document.exports import SUFFIXES, Kind

from ..session.document import Document
from ..session.shoot import Shot
from ..session.state import last_folder, settings
from ..session.worker import Job
from . import dialogs
from .batch import Batch, free_path
from .export_dialog import ExportAllDialog, ExportOneDialog, own_suffix
from .filmstrip import Filmstrip
from .jobs import Jobs
from .saving import Saving

if TYPE_CHECKING:
    from s2flow_core import Editor
    from s2flow_core.models.outside import Progress

_ENDING = "-edited"


class Exporting:
    def __init__(
        self,
        window: QWidget,
        document: Document,
        strip: Filmstrip,
        jobs: Jobs,
        batch: Batch,
        saving: Saving,
    ) -> None:
        self._window, self._document, self._strip = window, document, strip
        self._jobs, self._batch, self._saving = jobs, batch, saving
        self.keep_location = False

    def ask(self) -> None:
        shot, photo = self._document.shot, self._document.portrait.photo
        assert shot
        name, suffix = shot.stem + _ENDING, own_suffix(shot, photo)
        is_source = self._strip.shoot.holds
        dialog = ExportOneDialog(self._window, _folder(), name, suffix, photo, is_source)
        if dialog.exec():
            _remember(dialog.path.parent)
            self.export_to(dialog.path, **dialog.options)
        dialog.deleteLater()

    def ask_for_kind(self, kind: Kind) -> None:
        assert self._document.shot
        stem = f"{self._document.shot.stem}-{kind}"
        path = dialogs.choose_destination(self._window, "Export", stem, SUFFIXES[kind], _folder())
        if path:
            _remember(path.parent)
            self.export_to(path, kind)

    def export_to(self, path: Path, kind: Kind = "photo", **options: Any) -> None:
        project, options = self._document.project, options | self._kept()
        assert project
        if self._strip.shoot.holds(path):
            dialogs.show_error(
                self._window, f"{path} is a photo being edited. Choose another name."
            )
            return

        def work(editor: Editor, progress: Progress) -> None:
            editor.export_project(project, path, kind, progress, **options)

        self._jobs.start(
            Job("Exporting", work, lambda _: self._jobs.told.emit(f"Exported {path}"), writes=True)
        )

    def ask_for_all(self) -> None:
        shots, selected = list(self._strip.shoot.shots), self._strip.selected
        dialog = ExportAllDialog(self._window, _folder(), len(shots), len(selected))
        if dialog.exec():
            _remember(dialog.folder)
            chosen = selected if dialog.only_selected.isChecked() else shots
            replacing = dialog.replacing.isChecked()
            self.export_all(chosen, dialog.folder, dialog.suffix, replacing, **dialog.options)
        dialog.deleteLater()

    def export_all(
        self,
        shots: list[Shot],
        folder: Path,
        suffix: str | None = None,
        replacing: bool = False,
        **options: Any,
    ) -> None:
        """With no suffix each keeps its own format. A name that is taken gets a number."""
        options |= self._kept()
        written: list[Path] = []

        def is_taken(path: Path) -> bool:
            if not (path.exists() and replacing):
                return path.exists()
            return self._strip.shoot.holds(path) or any(map(path.samefile, written))

        def write(editor: Editor, shot: Shot, project: Project, progress: Progress) -> Path:
            ending = suffix or own_suffix(shot, project.photo)
            path = free_path(folder, shot.stem + _ENDING, ending, is_taken)
            editor.export_project(project, path, "photo", progress, **options)
            written.append(path)
            return path

        self._batch.run(("Exporting", "Exported"), shots, write)

    def _kept(self) -> dict[str, bool]:
        return {"keep_location": self.keep_location, "keep_metadata": self._saving.keep_metadata}


def _folder() -> Path:
    folder = Path(str(settings().value("export folder", last_folder())))
    return folder if folder.is_dir() else last_folder()


def _remember(folder: Path) -> None:
    settings().setValue("export folder", str(folder))
