"""Opening, saving and exporting, as the window does them."""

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

from s2flow_core import Edit, Project, S2FlowError
from s2flow_core.document.exports import SUFFIXES, Kind
from s2flow_core.document.mask_owner import find_owner
from s2flow_core.document.project import PROJECT_SUFFIX
from s2flow_core.masks.files import MaskFile, read_mask
from s2flow_core.photo.face import Face
from s2flow_core.photo.photo import Photo, decode_photo, read_photo

from ..session.autosave import Autosave, abandoned_work
from ..session.document import Document, Opened
from ..session.picture import Picture
from ..session.seen_files import SeenFiles
from ..session.state import settings
from ..session.worker import Job
from . import dialogs
from .jobs import Jobs

if TYPE_CHECKING:
    from s2flow_core import Editor
    from s2flow_core.document.portrait import Portrait
    from s2flow_core.models.outside import Progress

_RECENT_FILES = 10


def recent_files() -> list[str]:
    return list(settings().value("recent", [], list))  # type: ignore[call-overload]


def can_open(data: QMimeData) -> bool:
    return data.hasImage() or any(url.isLocalFile() for url in data.urls())


class Files(QObject):
    """Nothing is replaced until its successor has opened, so a failure loses no work."""

    opened = Signal()
    face_ready = Signal()

    def __init__(self, window: QWidget, document: Document, jobs: Jobs) -> None:
        super().__init__(window)
        self._window, self._document, self._jobs = window, document, jobs
        self.autosave = Autosave(document)
        self.keep_location = self.keep_metadata = False

    def after_saving(self, then: Callable[[], None]) -> None:
        """Goes on once changes are saved or given up, and not at all if the user cancels."""
        modified = self._document.is_modified and self._document.has_face
        answer = dialogs.ask_to_save(self._window) if modified else dialogs.Button.Discard
        if answer == dialogs.Button.Discard:
            then()
        elif answer == dialogs.Button.Save:
            # Asking again covers anything painted while the save ran.
            self.save(then=lambda: self.after_saving(then))

    def ask_open(self) -> None:
        if path := dialogs.choose_photo(self._window, "Open a photo or project", (PROJECT_SUFFIX,)):
            self.open(path)

    def open(self, path: Path, face: int | None = None) -> None:
        def work(editor: Editor, progress: Progress) -> Opened:
            if path.suffix.lower() == PROJECT_SUFFIX:
                seen = SeenFiles()
                seen.note(path)  # before reading, so that a change meanwhile is not missed
                return replace(_project(editor, path, progress), path=path, seen=seen)
            return _photo(editor, read_photo(path), path.name, face, progress)

        self._replace(f"Opening {path.name}", work, lambda: _remember(path))

    def open_data(self, data: QMimeData) -> None:
        """What was pasted or dropped."""
        if paths := [url.toLocalFile() for url in data.urls() if url.isLocalFile()]:
            self.open(Path(paths[0]))
        elif data.hasImage():
            image = QImage(data.imageData())

            def work(editor: Editor, progress: Progress) -> Opened:
                image.save(buffer := QBuffer(), "PNG", 90)  # type: ignore[call-overload]
                photo = decode_photo(io.BytesIO(buffer.data().data()), "the pasted picture")
                return _photo(editor, photo, "Pasted picture", None, progress)

            self._replace("Opening the picture", work)
        else:
            dialogs.show_error(self._window, "The clipboard holds no picture.")

    def ask_generate(self) -> None:
        if (seed := dialogs.ask_seed(self._window, random.randrange(100_000))) is not None:
            self.generate(seed)

    def generate(self, seed: int) -> None:
        def work(editor: Editor, progress: Progress) -> Opened:
            return _opened(Project.of((editor.sample(seed), Edit())), [], f"Face {seed}")

        self._replace("Generating a face", work)

    def recover(self) -> bool:
        """Offers back what a crash left. True if that is now opening."""
        if (slot := abandoned_work()) is None:
            return False
        answer = dialogs.ask_to_recover(self._window)
        if answer == dialogs.Button.Open:

            def work(editor: Editor, progress: Progress) -> Opened:
                return replace(
                    _project(editor, slot.file, progress), name="Recovered", unsaved=True
                )

            self._replace("Recovering", work, lambda: self.autosave.adopt(slot))
        elif answer == dialogs.Button.Discard:
            slot.discard()
        else:
            slot.release()
        return answer == dialogs.Button.Open

    def choose_face(self, face: Face) -> None:
        document = self._document
        assert document.opened
        if (index := document.index_of(face)) is not None:
            document.activate(index)
            self.face_ready.emit()
            return
        photo, found = document.opened.project.photo, document.opened.found
        number = found.index(face) + 1
        self._add_face(lambda editor, _: editor.guess(editor.parse(photo, number, found)))

    def place_face(self, points: list[tuple[float, float]]) -> None:
        assert self._document.project
        photo, (eye, other_eye, mouth) = self._document.project.photo, points
        self._add_face(
            lambda editor, progress: editor.open_at(photo, (eye, other_eye), mouth, progress)
        )

    def import_mask(self) -> None:
        document, project = self._document, self._document.project
        assert project
        if not (path := dialogs.choose_photo(self._window, "Import a mask")):
            return

        def work(editor: Editor, progress: Progress) -> tuple[Portrait, MaskFile]:
            owner, mask = find_owner(editor, project, read_mask(path))
            owner.fit_mask(mask)  # a mask that is refused must add no face
            known = (each for each, _ in project.faces if each is owner)
            return next(known, None) or editor.guess(owner), mask

        def show(found: tuple[Portrait, MaskFile]) -> None:
            portrait, mask = found
            if (index := document.index_of(portrait.face)) is None:
                document.take_face(portrait)
            else:
                document.activate(index)
            try:
                document.apply("Import mask", mask=document.portrait.fit_mask(mask, document.edit))
            except S2FlowError as error:
                dialogs.show_error(self._window, str(error))

        self._jobs.start(Job(f"Reading {path.name}", work, show), for_document=True)

    def save(self, then: Callable[[], None] = lambda: None) -> None:
        assert self._document.opened
        if path := self._document.opened.path or self._ask_destination("Save the project", ""):
            self.save_to(path, then)

    def save_as(self, then: Callable[[], None] = lambda: None) -> None:
        if path := self._ask_destination("Save the project", ""):
            self.save_to(path, then)

    def save_to(self, path: Path, then: Callable[[], None] = lambda: None) -> None:
        project, opened, keep_metadata = (
            self._document.project,
            self._document.opened,
            self.keep_metadata,
        )
        assert project and opened

        def work(editor: Editor, progress: Progress) -> bool:
            if opened.seen.has_changed(path):  # asked only now, since a save may wait its turn
                return False
            editor.save_project(project, path, progress, keep_metadata=keep_metadata)
            opened.seen.note(path)
            return True

        def finish(saved: bool) -> None:
            if saved:
                self._document.mark_saved(project, path)
                self._jobs.told.emit(f"Saved {path}")
                _remember(path)
                then()
                return
            answer = dialogs.ask_about_change(self._window, path)
            if answer == dialogs.Button.Discard:
                opened.seen.note(path)
                self.save_to(path, then)
            elif answer == dialogs.Button.Save:
                self.save_as(then)

        self._jobs.start(Job("Saving", work, finish, writes=True))

    def ask_export(self, kind: Kind) -> None:
        ending = "-edited" if kind == "photo" else f"-{kind}"
        if path := self._ask_destination("Export", ending, SUFFIXES[kind]):
            self.export_to(path, kind)

    def export_to(self, path: Path, kind: Kind = "photo") -> None:
        project = self._document.project
        keep = {"keep_location": self.keep_location, "keep_metadata": self.keep_metadata}
        assert project

        def work(editor: Editor, progress: Progress) -> None:
            editor.export_project(project, path, kind, progress, **keep)

        self._jobs.start(
            Job("Exporting", work, lambda _: self._jobs.told.emit(f"Exported {path}"), writes=True)
        )

    def _ask_destination(
        self, title: str, ending: str, suffixes: tuple[str, ...] = (PROJECT_SUFFIX,)
    ) -> Path | None:
        assert self._document.opened
        stem = Path(self._document.opened.name).stem + ending
        return dialogs.choose_destination(self._window, title, stem, suffixes)

    def _replace(
        self,
        title: str,
        work: Callable[[Editor, Progress], Opened],
        then: Callable[[], None] = lambda: None,
    ) -> None:
        def show(opened: Opened) -> None:
            self._document.load(opened)
            then()
            self.opened.emit()

        self.after_saving(lambda: self._jobs.start(Job(title, work, show, replaces=True)))

    def _add_face(self, work: Callable[[Editor, Progress], Portrait]) -> None:
        def show(portrait: Portrait) -> None:
            self._document.take_face(portrait)
            self.face_ready.emit()

        self._jobs.supersede()  # a second click means this face instead
        self._jobs.start(Job("Fitting the face", work, show), for_document=True)


def _opened(project: Project, found: list[Face], name: str) -> Opened:
    photo = project.photo
    return Opened(project, found, Picture(photo.pixels, alpha=photo.alpha), name)


def _photo(editor: Editor, photo: Photo, name: str, face: int | None, progress: Progress) -> Opened:
    progress("Finding the face", 0)
    if not (found := editor.find_faces(photo)):
        return _opened(Project(photo), found, name)
    return _opened(
        Project.of((editor.guess(editor.parse(photo, face, found)), Edit())), found, name
    )


def _project(editor: Editor, path: Path, progress: Progress) -> Opened:
    project = editor.open_project(path, progress)
    several = any(portrait.face_count > 1 for portrait, _ in project.faces)
    return _opened(project, editor.find_faces(project.photo) if several else [], path.name)


def _remember(path: Path) -> None:
    name, stored = str(path.resolve()), settings()
    stored.setValue(
        "recent", [name, *(other for other in recent_files() if other != name)][:_RECENT_FILES]
    )
    stored.setValue("folder", str(path.resolve().parent))
