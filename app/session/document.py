"""The open project and its history. It knows no widget."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from s2flow_core import CustomSlider, Edit, Project
from s2flow_core.masks.wide import laid_over, narrowed
from s2flow_core.photo.face import Face

from .packed import PackedProject
from .seen_files import SeenFiles

if TYPE_CHECKING:
    from s2flow_core.document.portrait import Portrait

    from .picture import Picture

_HISTORY_STEPS = 300
_SAME_FACE = 0.3  # framings closer than this, in crop sides, are of one face


@dataclass(frozen=True)
class Opened:
    project: Project
    found: list[Face]  # every face that was detected
    original: Picture
    name: str
    path: Path | None = None  # of its project file
    unsaved: bool = False
    seen: SeenFiles = field(default_factory=SeenFiles)


class Document(QObject):
    """A gesture changes the project as it goes, and `commit` makes all of that one undo step."""

    changed = Signal(bool)  # whether the gesture is over
    saved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.history = QUndoStack(self, undoLimit=_HISTORY_STEPS)
        self.opened: Opened | None = None
        self.project: Project | None = None
        self.correcting = False  # painting then fixes the starting mask and leaves the picture
        self._committed: Project | None = None
        self._on_disk: Project | None = None
        self._labelled: tuple[Project | None, tuple[np.ndarray, ...]] = None, ()

    @property
    def has_face(self) -> bool:
        return bool(self.project and self.project.faces)

    @property
    def portrait(self) -> Portrait:
        assert self.project
        return self.project.current.portrait

    @property
    def edit(self) -> Edit:
        assert self.project
        return self.project.current.edit

    @property
    def start(self) -> np.ndarray:
        """The labels of the unedited photo. Like all of these, they are wide."""
        return self._labels()[0]

    @property
    def painted(self) -> np.ndarray:
        """The labels that the result should have."""
        return self._labels()[1]

    @property
    def mask(self) -> np.ndarray:
        """The labels that tools work on."""
        return self.start if self.correcting else self.painted

    @property
    def unpainted(self) -> np.ndarray:
        """The labels that the eraser brings back."""
        return self.portrait.wide_mask if self.correcting else self.start

    @property
    def is_modified(self) -> bool:
        return bool(self.project and not (self._on_disk and self.project.is_like(self._on_disk)))

    def load(self, opened: Opened) -> None:
        self.opened, self._on_disk = opened, None if opened.unsaved else opened.project
        self.history.clear()
        self.settle_on(opened.project)

    def mark_saved(self, project: Project, path: Path) -> None:
        if self.opened and self.opened.project.photo is project.photo:
            self.opened, self._on_disk = replace(self.opened, path=path, name=path.name), project
            self.saved.emit()

    def change(self, **fields: Any) -> None:
        assert self.project
        self.project = self.project.with_edit(replace(self.edit, **fields))
        self.changed.emit(False)

    def repaint(self, mask: np.ndarray) -> None:
        """With labels of either size. Most strokes are kept at the crop's, so history is small."""
        mask = laid_over(mask, self.mask)
        if not self.correcting:
            self.change(mask=narrowed(mask, self.start))
            return
        # Where nothing was painted the wanted labels follow the correction, so nothing is edited.
        painted = cv2.copyTo(mask, (self.painted == self.start).view(np.uint8), self.painted.copy())
        self.change(corrected=narrowed(mask, self.portrait.wide_mask), mask=narrowed(painted, mask))

    def set_slider(self, name: str | CustomSlider, value: float) -> None:
        if isinstance(name, CustomSlider):
            self.change(custom={**self.edit.custom, name: value})
        elif name == "strength":
            self.change(strength=value)
        else:
            self.change(style={**self.edit.style, name: value})

    def apply(self, name: str, **fields: Any) -> None:
        """A change that is a whole step by itself."""
        self.commit()
        self.change(**fields)
        self.commit(name)

    def reset(self) -> None:
        """Corrections are facts about the photo, so they stay."""
        self.apply("Reset", mask=None, style={}, custom={}, locked=None, strength=1, look=None)

    def index_of(self, face: Face) -> int | None:
        faces = self.project.faces if self.project else ()
        near = (i for i, (p, _) in enumerate(faces) if p.face.distance_to(face) < _SAME_FACE)
        return next(near, None)

    def activate(self, index: int) -> None:
        assert self.project
        self.commit()
        self.settle_on(replace(self.project, active=index))

    def take_face(self, portrait: Portrait) -> None:
        """Adds a face, or frames one again and keeps its edit."""
        if self.project is None or self.project.photo is not portrait.photo:
            return
        self.commit()
        index, edit = self.index_of(portrait.face), Edit()
        if index is None:
            index = len(self.project.faces)
        else:
            old, edit = self.project.faces[index]
            edit = edit.realigned(old.face, old.wide_mask, portrait.face, portrait.wide_mask)
        self.project = self.project.with_face(index, portrait, edit)
        self.commit("Add face")

    def commit(self, name: str = "Edit") -> None:
        if self.project is self._committed or not (self.project and self._committed):
            return
        if self.project.is_like(self._committed):
            self.settle_on(self._committed)
        else:
            before = self._committed
            self.history.push(_Step(name, self, before, self.project))

    def undo(self) -> None:
        self.commit()
        self.history.undo()

    def redo(self) -> None:
        self.commit()
        self.history.redo()

    def settle_on(self, project: Project) -> None:
        self.project = self._committed = project
        self.changed.emit(True)

    def _labels(self) -> tuple[np.ndarray, ...]:
        if self._labelled[0] is not self.project:
            parsed, edit = self.portrait.wide_mask, self.edit
            self._labelled = self.project, (edit.start_from(parsed), edit.painted_over(parsed))
        return self._labelled[1]


class _Step(QUndoCommand):
    def __init__(self, name: str, document: Document, before: Project, after: Project) -> None:
        super().__init__(name)
        self._document, self._before, self._after = (
            document,
            PackedProject(before),
            PackedProject(after),
        )

    def redo(self) -> None:
        self._document.settle_on(self._after.project)

    def undo(self) -> None:
        self._document.settle_on(self._before.project)
