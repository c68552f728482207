"""Keeps unsaved work in the window's slot, which outlives only a crash."""

import os
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from PySide6.QtCore import QObject, QThread, QTimer, Signal

from s2flow_core import Project

from .document import Document
from .shoot import Shoot, Shot, new_id
from .slot import COPY, Slot, listing_of
from .state import state_folder

_DELAY_MS = 1500


class Autosave(QObject):
    """One thread writes everything, in order."""

    failed = Signal(str)
    copy_failed = Signal(str, str)  # its id, and why

    def __init__(self, document: Document, shoot: Shoot) -> None:
        super().__init__()
        self._document, self._shoot = document, shoot
        self.slot = Slot(state_folder() / "autosave" / new_id())
        self._writer = ThreadPoolExecutor(1, initializer=_give_way)
        self._writing: Future[None] | None = None
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self._on_time)
        for signal in (document.changed, document.saved, shoot.changed, shoot.marked):
            signal.connect(self._schedule)

    def adopt(self, slot: Slot) -> None:
        """Go on in a recovered slot, before anything has been opened."""
        self.slot = slot

    def keep(self, copies: dict[str, Project] | None = None) -> Future[None]:
        """Writes the work on show now. Once that is done, another photo may take its place."""
        document, projects = self._document, dict(copies or {})
        if (shot := document.shot) and document.project:
            shot.parked = document.has_unsaved_work
            projects |= {shot.id: document.project} if shot.parked else {}
        listing = listing_of(self._shoot.shots, shot)
        self._timer.stop()
        self._writing = self._writer.submit(self.slot.write, projects, listing)
        return self._writing

    def paste_on(self, shots: list[Shot], copied: Project) -> str:
        """For photos that are not on show. It returns the copy's id."""
        id = COPY + new_id()
        for shot in shots:
            shot.pasted += (id,)
        self.keep({id: copied}).add_done_callback(partial(self._report, id))
        self._shoot.marked.emit()
        return id

    def close(self) -> None:
        self._timer.timeout.disconnect()
        self._writer.shutdown(cancel_futures=True)
        self.slot.discard()

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _on_time(self) -> None:
        if self._writing and not self._writing.done():
            self._timer.start()
        else:
            self.keep().add_done_callback(partial(self._report, None))

    def _report(self, copy: str | None, writing: Future[None]) -> None:
        if writing.cancelled() or not (error := writing.exception()):
            return
        if copy:
            self.copy_failed.emit(copy, str(error))
        else:
            self.failed.emit(f"Autosave failed. {error}")


def _give_way() -> None:
    """A large photo takes seconds to encode, which previews must not wait for."""
    if sys.platform == "linux":
        os.nice(5)  # of this thread. Qt's low priority does nothing here, and its idle one starves
    else:
        QThread.currentThread().setPriority(QThread.Priority.LowPriority)
