"""One window's private folder: its parked photos, copied edits, and the list of them."""

import json
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLockFile

from s2flow_core import FileError, Project
from s2flow_core.atomic import replacing
from s2flow_core.document.archive import write_project
from s2flow_core.document.project import PROJECT_SUFFIX
from s2flow_core.errors import reason_for

from .shoot import Shot
from .state import state_folder

COPY = "copy-"  # starts the id of a copied edit
_LIST = "shoot.json"

Listing = list[dict[str, Any]]


def listing_of(shots: list[Shot], current: Shot | None) -> Listing:
    return [
        {
            "id": shot.id,
            "name": shot.name,
            "source": shot.source and str(shot.source),
            "saved_as": shot.saved_as and str(shot.saved_as),
            "parked": shot.parked,
            "pasted": shot.pasted,
            "current": shot is current,
        }
        for shot in shots
    ]


class Slot:
    """Its lock is stale exactly when that window's process has died."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = QLockFile(str(folder / "lock"))
        self._lock.setStaleLockTime(0)

    def take(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        self.release()
        shutil.rmtree(self.folder, ignore_errors=True)

    def file(self, id: str) -> Path:
        return self.folder / f"{id}{PROJECT_SUFFIX}"

    def write(self, projects: dict[str, Project], listing: Listing) -> None:
        """Projects by their ids, and then the list. Whatever that no longer needs is deleted."""
        needed = {x["id"] for x in listing if x["parked"]}.union(*(x["pasted"] for x in listing))
        if not needed:
            self.discard()
            return
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.take()
            for id, project in projects.items():
                write_project(project, self.file(id))
            with replacing(self.folder / _LIST) as scratch:
                scratch.write_text(json.dumps(listing), "utf-8")
            for id in self._ids() - needed:
                self.file(id).unlink()
        except OSError as error:
            raise FileError(f"Cannot write in {self.folder}: {reason_for(error)}.") from error

    def read(self) -> tuple[list[Shot], Shot | None]:
        """Its shots and the one that was on show. No project is left out, whatever the list is."""
        ids, shots, current = self._ids(), [], None
        with suppress(OSError, ValueError, KeyError, TypeError):
            for entry in json.loads((self.folder / _LIST).read_text("utf-8")):
                parked, pasted = entry["id"] in ids, tuple(x for x in entry["pasted"] if x in ids)
                source, saved_as = (entry[x] and Path(entry[x]) for x in ("source", "saved_as"))
                # Its project may have changed since, so saving asks for a name.
                saved_as = None if parked else saved_as
                if parked or source or saved_as:
                    shots.append(Shot(entry["name"], source, saved_as, parked, pasted, entry["id"]))
                    current = shots[-1] if entry["current"] else current
        unlisted = sorted(x for x in ids - {shot.id for shot in shots} if not x.startswith(COPY))
        return shots + [Shot("Recovered", parked=True, id=id) for id in unlisted], current

    def _ids(self) -> set[str]:
        return {path.stem for path in self.folder.glob(f"*{PROJECT_SUFFIX}")}


def abandoned_work() -> Slot | None:
    """The newest autosave that no running window holds."""
    ages = {}
    for folder in state_folder().glob("autosave/*"):
        with suppress(FileNotFoundError):  # another window may be clearing it
            ages[folder] = -folder.stat().st_mtime
    for folder in sorted(ages, key=ages.__getitem__):
        if (slot := Slot(folder)).take():
            if any(shot.is_unsaved for shot in slot.read()[0]):
                return slot
            slot.discard()
    return None
