"""The open project and its history. It knows no widget."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from s2flow_core import CustomSlider, Edit, Project
from s2flow_core.document.project import Snapshot
from s2flow_core.masks.parts import split_by_part
from s2flow_core.masks.wide import laid_over, narrowed
from s2flow_core.photo.face import Face

from .labelling import Labelling
from .packed import PackedProject
from .shoot import Shot

if TYPE_CHECKING:
    from s2flow_core.document.portrait import Portrait

    from .picture import Picture

_HISTORY_STEPS = 300
_SAME_FACE = 0.3  # framings closer than this, in crop sides, are of one face


@dataclass(frozen=True)
class Opened:
    project: Project
    shot: Shot
    original: Picture
    found: list[Face]  # every face that was detected
    pasted: Project | None = None  # with the edits that were pasted while it was not on show


class Document(QObject):
    """A gesture changes the project as it goes, and `commit` makes all of that one undo step."""

    changed = Signal(bool)  # whether the gesture is over
    settled = Signal()  # after `changed`, when it is
    saved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.history = QUndoStack(self, undoLimit=_HISTORY_STEPS)
        self.opened: Opened | None = None
        self.project: Project | None = None
        self.correcting = False  # painting then fixes the starting mask and leaves the picture
        self._committed: Project | None = None
        self._on_disk: Project | None = None
        self._labelling: Labelling | None = None
        self._modified: tuple[Project | None, Project | None, bool] = None, None, False

    @property
    def shot(self) -> Shot | None:
        return self.opened.shot if self.opened else None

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
        return self._labels().start

    @property
    def painted(self) -> np.ndarray:
        """The labels that the result should have."""
        return self._labels().painted

    @property
    def mask(self) -> np.ndarray:
        """The labels that tools work on."""
        return self.start if self.correcting else self.painted

    @property
    def unpainted(self) -> np.ndarray:
        """The labels that the eraser brings back."""
        return self.portrait.wide_mask if self.correcting else self._labels().unpainted

    @property
    def is_modified(self) -> bool:
        project, saved = self.project, self._on_disk
        if self._modified[:2] != (project, saved):  # it is asked at each repaint
            same = project is None or project is saved or (saved and project.is_like(saved))
            self._modified = project, saved, not same
        return self._modified[2]

    @property
    def has_unsaved_work(self) -> bool:
        return self.has_face and self.is_modified

    def is_unsaved(self, shot: Shot) -> bool:
        return self.has_unsaved_work if shot is self.shot else shot.is_unsaved

    def load(self, opened: Opened | None) -> None:
        self.opened = opened and replace(opened, pasted=None)
        self._on_disk = opened.project if opened and not opened.shot.parked else None
        self._labelling = None
        self.history.clear()
        self.settle_on(opened.project if opened else None)
        if opened and opened.pasted:
            self.apply_project("Paste the edit", opened.pasted)

    def mark_saved(self, project: Project | None, shot: Shot, path: Path) -> None:
        shot.saved_as = path.absolute()
        shot.name = shot.name if shot.source else path.name
        if shot is self.shot:
            self._on_disk = project
        self.saved.emit()

    def change_to(self, edit: Edit) -> None:
        assert self.project
        self.project = self.project.with_edit(edit)
        self.changed.emit(False)

    def change(self, **fields: Any) -> None:
        self.change_to(replace(self.edit, **fields))

    def adjust(self, key: str, gone: bool = False, **fields: Any) -> None:
        """Changes one entry, which switches it on. One that is `gone` starts afresh next time."""
        amounts = {k: v for k, v in self.edit.amounts.items() if not (gone and k == key)}
        self.change(**{"amounts": amounts, "off": self.edit.off - {key}} | fields)

    def repaint(self, mask: np.ndarray) -> None:
        """What the tools do. The labels may be of either size."""
        if not self.correcting:
            self.change_to(self.painted_as(mask))
            return
        mask, wide = laid_over(mask, self.start), self.portrait.wide_mask
        # Where nothing was painted the wanted labels follow the correction, so nothing is edited.
        under = self.edit.under_shapes(wide)
        under = cv2.copyTo(mask, (under == self.start).view(np.uint8), under.copy())
        self.change(corrected=narrowed(mask, wide), mask=narrowed(under, mask))

    def painted_as(self, mask: np.ndarray) -> Edit:
        """The edit with these labels, and with the parts that they change switched on."""
        edit = self.edit.repainted(mask, self.portrait.wide_mask)
        if not any(key.startswith("paint:") for key in edit.off):
            return edit
        changed = split_by_part(self.painted, laid_over(mask, self.painted))
        return replace(edit, off=edit.off - {f"paint:{name}" for name in changed})

    def set_slider(self, name: str | CustomSlider, value: float) -> None:
        if isinstance(name, CustomSlider):
            self.adjust(f"custom:{name.name}", not value, custom={**self.edit.custom, name: value})
        else:
            self.adjust(f"slider:{name}", not value, style={**self.edit.style, name: value})

    def set_colour(self, name: str, colour: str | None) -> None:
        colours = {k: v for k, v in {**self.edit.colours, name: colour}.items() if v}
        self.adjust(f"colour:{name}", not colour, colours=colours)

    def apply(self, name: str, edit: Edit | None = None, **fields: Any) -> None:
        """A change that is a whole step by itself."""
        assert self.project
        self.apply_project(name, self.project.with_edit(replace(edit or self.edit, **fields)))

    def apply_project(self, name: str, project: Project) -> None:
        self.commit()
        self.project = project
        self.commit(name)

    def set_snapshots(self, name: str, snapshots: list[Snapshot]) -> None:
        assert self.project
        self.apply_project(name, replace(self.project, snapshots=tuple(snapshots)))

    def reset(self) -> None:
        """Corrections are facts about the photo, so they stay."""
        self.apply("Reset", Edit(corrected=self.edit.corrected))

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
        project, index = self.project, self.index_of(portrait.face)
        if index is None:
            self.apply_project("Add face", project.with_face(len(project.faces), portrait, Edit()))
            return
        old, edit = project.faces[index]

        def moved(edit: Edit) -> Edit:
            return edit.realigned(old.face, old.wide_mask, portrait.face, portrait.wide_mask)

        kept = (x._replace(edit=moved(x.edit)) if x.face == index else x for x in project.snapshots)
        project = replace(project, snapshots=tuple(kept))
        self.apply_project("Place face", project.with_face(index, portrait, moved(edit)))

    def commit(self, name: str = "Edit") -> None:
        if self.project is self._committed or not (self.project and self._committed):
            return
        if self.project.is_like(self._committed):
            self.settle_on(self._committed)
        else:
            before = self._committed
            self.history.push(_Step(name, self, before, self.project))

    def abandon(self) -> None:
        """Takes back the gesture under way."""
        self.settle_on(self._committed)

    def undo(self) -> None:
        self.commit()
        self.history.undo()

    def redo(self) -> None:
        self.commit()
        self.history.redo()

    def settle_on(self, project: Project | None) -> None:
        self.project = self._committed = project
        self.changed.emit(True)
        self.settled.emit()

    def _labels(self) -> Labelling:
        if not (self._labelling and self._labelling.is_of(self.portrait, self.edit)):
            self._labelling = Labelling(self.portrait, self.edit, self._labelling)
        return self._labelling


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
