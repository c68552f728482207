"""Saving projects, and asking before unsaved work is given up."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from s2flow_core import FileError, Project
from s2flow_core.document.project import PROJECT_SUFFIX

from ..session.document import Document
from ..session.shoot import Shoot, Shot
from ..session.state import remember_file
from ..session.worker import Job
from . import dialogs
from .batch import Batch, Outcome, free_path
from .jobs import Jobs

if TYPE_CHECKING:
    from s2flow_core import Editor
    from s2flow_core.models.outside import Progress

Then = Callable[[], None]


class Saving:
    def __init__(
        self, window: QWidget, document: Document, shoot: Shoot, jobs: Jobs, batch: Batch
    ) -> None:
        self._window, self._document, self._shoot = window, document, shoot
        self._jobs, self._batch = jobs, batch
        self.keep_metadata = False

    @property
    def unsaved(self) -> list[Shot]:
        return [shot for shot in self._shoot.shots if self._document.is_unsaved(shot)]

    def after_saving(self, then: Then) -> None:
        """Goes on once changes are saved or given up, and not at all if the user cancels."""
        unsaved, button = self.unsaved, dialogs.Button
        only_this = unsaved == [self._document.shot]
        answer = button.Discard
        if unsaved:
            answer = dialogs.ask_to_save(self._window, None if only_this else len(unsaved))
        if answer == button.Discard:
            then()
        elif answer == button.Save:
            # Asking again covers anything painted while the save ran.
            (self.save if only_this else self.save_all)(lambda: self.after_saving(then))

    def save(self, then: Then = lambda: None) -> None:
        assert self._document.shot
        if path := self._document.shot.saved_as:
            self.save_to(path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Then = lambda: None) -> None:
        shot, title = self._document.shot, "Save the project"
        assert shot
        if path := dialogs.choose_destination(self._window, title, shot.stem, (PROJECT_SUFFIX,)):
            self.save_to(path, then)

    def save_to(self, path: Path, then: Then = lambda: None) -> None:
        project, shot = self._document.project, self._document.shot
        keep_metadata = self.keep_metadata
        assert project and shot
        if any(x is not shot and x.is_saved_as(path) for x in self._shoot.shots):
            message = f"{path} is another photo's project in the filmstrip. Choose another name."
            dialogs.show_error(self._window, message)
            return

        def work(editor: Editor, progress: Progress) -> bool:
            if shot.seen.has_changed(path):  # asked only now, since a save may wait its turn
                return False
            editor.save_project(project, path, progress, keep_metadata=keep_metadata)
            shot.seen.note(path)
            return True

        def finish(saved: bool) -> None:
            if saved:
                self._document.mark_saved(project, shot, path)
                self._jobs.told.emit(f"Saved {path}")
                remember_file(path)
                then()
                return
            answer = dialogs.ask_about_change(self._window, path)
            if shot is not self._document.shot:  # it is parked, and still unsaved
                return
            if answer == dialogs.Button.Discard:
                shot.seen.note(path)
                self.save_to(path, then)
            elif answer == dialogs.Button.Save:
                self.save_as(then)

        self._jobs.start(Job("Saving", work, finish, writes=True))

    def save_all(self, then: Then = lambda: None) -> None:
        """Each to its own project. Those that have none yet get one, in a folder to be chosen."""
        shots, folder, keep_metadata = self.unsaved, None, self.keep_metadata
        if not shots:
            self._jobs.told.emit("There is nothing to save")
            return
        if not all(shot.saved_as for shot in shots):
            folder = dialogs.choose_folder(self._window, "A folder for the projects")
            if folder is None:
                return

        def save(editor: Editor, shot: Shot, project: Project, progress: Progress) -> Path:
            if (path := shot.saved_as) is None:
                assert folder
                path = free_path(folder, shot.stem, PROJECT_SUFFIX, Path.exists)
            elif shot.seen.has_changed(path):
                raise FileError(f"{path} has been changed by another window or program.")
            editor.save_project(project, path, progress, keep_metadata=keep_metadata)
            shot.seen.note(path)
            return path

        def finish(outcome: Outcome) -> None:
            for shot, path in outcome.written.items():
                self._document.mark_saved(project, shot, path)
                shot.parked, shot.pasted = False, ()
            if len(outcome.written) == len(shots):
                then()

        project = self._document.project
        self._batch.run(("Saving", "Saved"), shots, save, finish)
