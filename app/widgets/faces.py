"""Turning to another face of the photo on show."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from s2flow_core import S2FlowError
from s2flow_core.document.mask_owner import find_owner
from s2flow_core.masks.files import MaskFile, read_mask
from s2flow_core.photo.face import Face

from ..session.document import Document
from ..session.worker import Job
from . import dialogs
from .jobs import Jobs

if TYPE_CHECKING:
    from s2flow_core import Editor
    from s2flow_core.document.portrait import Portrait
    from s2flow_core.models.outside import Progress


class Faces(QObject):
    ready = Signal()

    def __init__(self, window: QWidget, document: Document, jobs: Jobs) -> None:
        super().__init__(window)
        self._window, self._document, self._jobs = window, document, jobs

    def choose(self, face: Face) -> None:
        document = self._document
        assert document.opened
        if (index := document.index_of(face)) is not None:
            document.activate(index)
            self.ready.emit()
            return
        photo, found = document.opened.project.photo, document.opened.found
        number = found.index(face) + 1
        self._add(lambda editor, _: editor.guess(editor.parse(photo, number, found)))

    def place(self, points: list[tuple[float, float]]) -> None:
        assert self._document.project
        photo, (eye, other_eye, mouth) = self._document.project.photo, points
        self._add(lambda editor, progress: editor.open_at(photo, (eye, other_eye), mouth, progress))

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
                imported = document.portrait.edit_with(mask, document.edit)
                labels = imported.painted_over(document.portrait.wide_mask)
                document.apply("Import mask", document.painted_as(labels))
            except S2FlowError as error:
                dialogs.show_error(self._window, str(error))

        self._jobs.start(Job(f"Reading {path.name}", work, show), for_document=True)

    def _add(self, work: Callable[[Editor, Progress], Portrait]) -> None:
        def show(portrait: Portrait) -> None:
            self._document.take_face(portrait)
            self.ready.emit()

        self._jobs.supersede()  # a second click means this face instead
        self._jobs.start(Job("Fitting the face", work, show), for_document=True)
