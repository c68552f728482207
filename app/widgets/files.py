"""Opening photos, and moving from one to another."""

from __future__ import annotations

import io
import random
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QMimeData, QObject, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from s2flow_core import Edit, FileError, Project
from s2flow_core.photo.photo import decode_photo

from ..session import loading
from ..session.autosave import Autosave
from ..session.document import Document, Opened
from ..session.shoot import Shoot, Shot, photos_in
from ..session.slot import abandoned_work
from ..session.state import remember_file
from ..session.worker import Job
from . import dialogs
from .jobs import Jobs

if TYPE_CHECKING:
    from s2flow_core import Editor
    from s2flow_core.models.outside import Progress


def can_open(data: QMimeData) -> bool:
    return data.hasImage() or any(url.isLocalFile() for url in data.urls())


class Files(QObject):
    """A photo leaves the screen only once its work is parked and its successor has opened."""

    wanted = Signal(object)  # the Shot that is on show, or will be
    opened = Signal(bool)  # whether it is a photo with no work in it yet

    def __init__(
        self, window: QWidget, document: Document, shoot: Shoot, autosave: Autosave, jobs: Jobs
    ) -> None:
        super().__init__(window)
        self._window, self._document, self._shoot = window, document, shoot
        self._autosave, self._jobs = autosave, jobs
        self._wanted: Shot | None = None

    def ask_open(self) -> None:
        self.open_all(dialogs.choose_photos(self._window))

    def ask_folder(self) -> None:
        if folder := dialogs.choose_folder(self._window, "Open a folder of photos"):
            self.open(folder)

    def open(self, path: Path, face: int | None = None) -> None:
        self.open_all([path], face)

    def open_all(self, paths: list[Path], face: int | None = None) -> None:
        """Photos, projects and folders. A single file joins the filmstrip only if it opens."""
        files = []
        for path in paths:
            try:
                files += photos_in(path) if path.is_dir() else [path]
            except FileError as error:
                dialogs.show_error(self._window, str(error))
        if shots := self._shoot.shots_at(files):
            if len(shots) > 1:
                self._shoot.add(shots)
            self.show(shots[0], face, lambda: remember_file(paths[0]), again=True)

    def open_data(self, data: QMimeData) -> None:
        """What was pasted or dropped."""
        if paths := [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]:
            self.open_all(paths)
        elif data.hasImage():
            image, shot = QImage(data.imageData()), Shot("Pasted picture")

            def work(editor: Editor, progress: Progress) -> Project:
                image.save(buffer := QBuffer(), "PNG", 90)  # type: ignore[call-overload]
                photo = decode_photo(io.BytesIO(buffer.data().data()), "the pasted picture")
                return loading.project_from(editor, photo, shot, progress)

            self._turn_to(shot, "Opening the picture", work)
        else:
            dialogs.show_error(self._window, "The clipboard holds no picture.")

    def ask_generate(self) -> None:
        if (seed := dialogs.ask_seed(self._window, random.randrange(100_000))) is not None:
            self.generate(seed)

    def generate(self, seed: int) -> None:
        def work(editor: Editor, progress: Progress) -> Project:
            return Project.of((editor.sample(seed), Edit()))

        self._turn_to(Shot(f"Face {seed}"), "Generating a face", work)

    def recover(self) -> bool:
        """Offers back what a crash left, to a new window. True if that is now opening."""
        if (slot := abandoned_work()) is None:
            return False
        answer = dialogs.ask_to_recover(self._window)
        if answer == dialogs.Button.Open:
            shots, current = slot.read()
            self._autosave.adopt(slot)
            self._shoot.add(shots)
            self.show(current or shots[0])
        elif answer == dialogs.Button.Discard:
            slot.discard()
        else:
            slot.release()
        return answer == dialogs.Button.Open

    def show(
        self,
        shot: Shot,
        face: int | None = None,
        then: Callable[[], None] = lambda: None,
        again: bool = False,
    ) -> None:
        """`again` reads the one on show afresh, unless that would lose work."""

        def work(editor: Editor, progress: Progress) -> Project:
            try:
                return loading.project_of(editor, shot, self._autosave.slot, progress, face)
            except FileError as error:
                shot.problem = str(error)
                raise

        if shot is not self._document.shot or (again and not self._document.is_modified):
            self._turn_to(shot, f"Opening {shot.name}", work, then)
        elif self._jobs.replacing:
            self._jobs.supersede()
            self._want(shot)

    def step(self, by: int) -> None:
        """From the photo last asked for, so that one that does not open can be passed."""
        shots = self._shoot.shots
        start = next((x for x in (self._wanted, self._document.shot) if x in shots), None)
        index = shots.index(start) + by if start else 0
        if 0 <= index < len(shots):
            self._want(shots[index])
            self.show(shots[index])

    def remove(self, shots: list[Shot]) -> None:
        """From the filmstrip. Their files stay."""
        document, everything = self._document, self._shoot.shots
        if not shots:
            return
        if unsaved := [shot for shot in shots if document.is_unsaved(shot)]:
            which = unsaved[0].name if len(unsaved) == 1 else f"{len(unsaved)} photos"
            if not dialogs.ask(self._window, f"Close, and lose the unsaved changes to {which}?"):
                return
        first = everything.index(shots[0])
        if self._wanted in shots or document.shot in shots:
            self._jobs.supersede()
        if document.shot in shots:
            document.load(None)
        self._shoot.remove(shots)
        if document.shot is None and (left := self._shoot.shots):
            self.show(left[min(first, len(left) - 1)])

    def _want(self, shot: Shot) -> None:
        self._wanted = shot
        self.wanted.emit(shot)

    def _turn_to(
        self,
        shot: Shot,
        title: str,
        load: Callable[[Editor, Progress], Project],
        then: Callable[[], None] = lambda: None,
    ) -> None:
        document, slot = self._document, self._autosave.slot
        document.commit()
        parking, is_new = self._autosave.keep(), not (shot.is_unsaved or shot.saved_as)

        def work(editor: Editor, progress: Progress) -> Opened:
            parking.result()
            project = load(editor, progress)
            pasted = loading.with_paste(editor, project, shot, slot, progress)
            return replace(loading.opened(editor, project, shot), pasted=pasted)

        def show(opened: Opened) -> None:
            if last := document.shot:
                last.parked = document.has_unsaved_work  # a save may have ended meanwhile
            document.load(opened)
            shot.pasted, shot.problem = (), ""
            if last and not (last.parked or last.files):  # generated or pasted, and left as it was
                self._shoot.remove([last])
            self._shoot.add([shot])
            then()
            self.opened.emit(is_new)

        def afterwards() -> None:
            if document.shot is not shot and not self._jobs.replacing:
                self.wanted.emit(document.shot)

        self._want(shot)
        self._jobs.start(Job(title, work, show, replaces=True, afterwards=afterwards))
