"""Copying one face's edit, and pasting it on other faces and photos."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Signal, Slot
from PySide6.QtWidgets import QWidget

from s2flow_core import Edit, Project
from s2flow_core.document.pasting import pasted
from s2flow_core.document.project import EditedFace

from ..session.autosave import Autosave
from ..session.document import Document
from ..session.shoot import Shot
from ..session.worker import Job
from . import dialogs
from .filmstrip import Filmstrip
from .jobs import Jobs

if TYPE_CHECKING:
    from s2flow_core import Editor
    from s2flow_core.document.portrait import Portrait
    from s2flow_core.models.outside import Progress

_STEP = "Paste the edit"


class Copied(NamedTuple):
    portrait: Portrait
    edit: Edit
    shot: Shot

    def onto(self, target: EditedFace) -> EditedFace:
        edit = pasted(self.edit, self.portrait, target.portrait, over=target.edit)
        return target._replace(edit=edit)


class Copying(QObject):
    changed = Signal()

    def __init__(
        self, window: QWidget, document: Document, strip: Filmstrip, autosave: Autosave, jobs: Jobs
    ) -> None:
        super().__init__(window)
        self._window, self._document, self._strip = window, document, strip
        self._autosave, self._jobs = autosave, jobs
        self.copied: Copied | None = None
        self._last_copy = ""
        autosave.copy_failed.connect(self._on_failure)

    @property
    def can_take_back(self) -> bool:
        return any(self._last_copy in shot.pasted for shot in self._strip.shoot.shots)

    def copy(self) -> None:
        document = self._document
        assert document.shot
        self.copied = Copied(document.portrait, document.edit, document.shot)
        self._jobs.told.emit("Copied. Choose another face, or select photos, and paste.")
        self.changed.emit()

    def paste(self) -> None:
        self._paste_on(self._strip.selected)

    def paste_on_all(self) -> None:
        self._paste_on(self._strip.shoot.shots)

    def paste_on_faces(self) -> None:
        document, copied = self._document, self.copied
        assert document.opened and copied
        photo, found = document.portrait.photo, document.opened.found
        numbers = [n for n, face in enumerate(found, start=1) if document.index_of(face) is None]

        def work(editor: Editor, progress: Progress) -> list[Portrait]:
            portraits = []
            for index, number in enumerate(numbers):
                progress("Finding the faces", index / len(numbers))
                portraits.append(editor.guess(editor.parse(photo, number, found)))
            return portraits

        def show(portraits: list[Portrait]) -> None:
            assert document.project
            new = [x for x in portraits if document.index_of(x.face) is None]
            added = [EditedFace(x, Edit()) for x in new if not x.obstacle()]
            faces = [*document.project.faces, *added]
            takers = [x for x in faces if not x.portrait.obstacle()]
            faces = [copied.onto(x) if x in takers else x for x in faces]
            document.apply_project(_STEP, replace(document.project, faces=tuple(faces)))
            left_out = len(faces) - len(takers) + len(new) - len(added)
            note = f". {left_out} in profile or covered stayed as they were" if left_out else ""
            self._jobs.told.emit(f"Pasted on {_counted(len(takers), 'face')}{note}")

        self._jobs.start(Job("Finding the faces", work, show), for_document=True)

    def take_back(self) -> None:
        """From the photos that have not been opened since. In those it is a step to undo."""
        self._strip.shoot.take_back(self._last_copy)

    def _paste_on(self, shots: list[Shot]) -> None:
        document, copied = self._document, self.copied
        assert copied
        if len(shots) > 1:  # its main face may not be the one that the edit came from
            shots = [shot for shot in shots if shot is not copied.shot]
        if document.shot in shots and document.project and document.has_face:
            document.apply(_STEP, copied.onto(document.project.current).edit)
        if others := [shot for shot in shots if shot is not document.shot]:
            self._last_copy = self._autosave.paste_on(others, Project.of(copied[:2]))
            self._jobs.told.emit(f"Pasted on {_counted(len(shots), 'photo')}")
        self.changed.emit()

    @Slot(str, str)
    def _on_failure(self, copy: str, reason: str) -> None:
        self._strip.shoot.take_back(copy)
        dialogs.show_error(self._window, f"The edit was not pasted on the other photos. {reason}")


def _counted(number: int, thing: str) -> str:
    return f"{number} {thing}{'s' * (number != 1)}"
