"""The photos in the filmstrip. Only the one on show is in memory."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from s2flow_core import FileError
from s2flow_core.document.project import PROJECT_SUFFIX
from s2flow_core.photo import folders
from s2flow_core.photo.decode import READ_SUFFIXES
from s2flow_core.photo.face import Face

from .seen_files import SeenFiles


def new_id() -> str:
    return uuid.uuid4().hex


@dataclass(eq=False)
class Shot:
    """Where one photo's work is. It is opened from the first of `parked`, `saved_as`, `source`."""

    name: str
    source: Path | None = None  # the photo's own file
    saved_as: Path | None = None
    parked: bool = False  # the autosave holds work that is in no other file
    pasted: tuple[str, ...] = ()  # ids of copied edits, of which it gets the last when opened
    id: str = field(default_factory=new_id)
    seen: SeenFiles = field(default_factory=SeenFiles)
    found: list[Face] | None = None  # every face in it, once they have been looked for
    problem: str = ""  # why it did not open

    @classmethod
    def at(cls, path: Path) -> "Shot":
        if path.suffix.lower() == PROJECT_SUFFIX:
            return cls(path.name, saved_as=path.absolute())
        return cls(path.name, source=path.absolute())

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.saved_as, self.source) if path]

    @property
    def stem(self) -> str:
        return Path(self.name).stem

    @property
    def is_unsaved(self) -> bool:
        return self.parked or bool(self.pasted)

    def is_saved_as(self, path: Path) -> bool:
        return self.saved_as is not None and self.saved_as.resolve() == path.resolve()


class Shoot(QObject):
    changed = Signal()  # which shots there are
    marked = Signal()  # how they stand

    def __init__(self) -> None:
        super().__init__()
        self.shots: list[Shot] = []

    def add(self, shots: Iterable[Shot]) -> None:
        if new := [shot for shot in shots if shot not in self.shots]:
            self.shots += new
            self.changed.emit()

    def remove(self, shots: list[Shot]) -> None:
        self.shots = [shot for shot in self.shots if shot not in shots]
        self.changed.emit()

    def shots_at(self, paths: Iterable[Path]) -> list[Shot]:
        """For each file, the shot that it already is, or a new one."""
        known = {path.resolve(): shot for shot in self.shots for path in shot.files}
        return list(dict.fromkeys(known.setdefault(x.resolve(), Shot.at(x)) for x in paths))

    def holds(self, path: Path) -> bool:
        """Whether that is one of its photos or projects, under any name."""
        files = (file for shot in self.shots for file in shot.files if file.exists())
        return path.exists() and any(map(path.samefile, files))

    def take_back(self, copy: str) -> None:
        for shot in self.shots:
            shot.pasted = tuple(each for each in shot.pasted if each != copy)
        self.marked.emit()


def photos_in(folder: Path) -> list[Path]:
    """With its projects."""
    if not (found := folders.photos_in(folder, (*READ_SUFFIXES, PROJECT_SUFFIX))):
        raise FileError(f"There is no photo in {folder}.")
    return found
