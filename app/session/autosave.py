"""A private copy of unsaved work, which outlives only a crash."""

import logging
import shutil
import uuid
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QThread, QTimer

from s2flow_core import Project, S2FlowError
from s2flow_core.document.archive import write_project

from .document import Document
from .state import state_folder

_DELAY_MS = 1500
_FILE = "unsaved.s2flow"

log = logging.getLogger(__name__)


class Slot:
    """One window's folder. Its lock is stale exactly when that window's process has died."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.file = folder, folder / _FILE
        self._lock = QLockFile(str(folder / "lock"))
        self._lock.setStaleLockTime(0)

    def take(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        self.release()
        shutil.rmtree(self.folder, ignore_errors=True)


def abandoned_work() -> Slot | None:
    """The newest autosave that no running window holds."""
    ages = {}
    for folder in state_folder().glob("autosave/*"):
        with suppress(FileNotFoundError):  # another window may be clearing it
            ages[folder] = -folder.stat().st_mtime
    for folder in sorted(ages, key=ages.__getitem__):
        if (slot := Slot(folder)).take():
            if slot.file.exists():
                return slot
            slot.discard()
    return None


class Autosave(QObject):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._slot = Slot(state_folder() / "autosave" / uuid.uuid4().hex)
        self._writer = ThreadPoolExecutor(1, initializer=_give_way)
        self._writing: Future[None] | None = None
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self._save)
        document.changed.connect(self._schedule)
        document.saved.connect(self._schedule)

    def adopt(self, slot: Slot) -> None:
        """Go on in a recovered slot, so that the work is on disk at every moment."""
        self._writer.submit(self._slot.discard)
        self._slot = slot

    def close(self) -> None:
        self._timer.stop()
        self._writer.shutdown()
        self._slot.discard()

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _save(self) -> None:
        if self._writing and not self._writing.done():
            self._timer.start()
            return
        project = self._document.project if self._document.is_modified else None
        self._writing = self._writer.submit(_write, project, self._slot)


def _give_way() -> None:
    """A large photo takes seconds to encode, which previews must not wait for."""
    QThread.currentThread().setPriority(QThread.Priority.IdlePriority)


def _write(project: Project | None, slot: Slot) -> None:
    try:
        if project is None or not project.faces:
            slot.file.unlink(missing_ok=True)
            return
        slot.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        slot.take()
        write_project(project, slot.file)
    except (OSError, S2FlowError) as error:
        log.warning("Autosave failed: %s", error)
