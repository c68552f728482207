"""The open portrait, its edit and their history. It knows no widget."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from s2flow_core import Edit

if TYPE_CHECKING:
    from s2flow_core.editing.portrait import Portrait

_HISTORY_STEPS = 500


class Document(QObject):
    """A gesture changes the edit as it goes, and `commit` makes all of that one undo step."""

    changed = Signal(bool)  # whether the gesture is over

    def __init__(self) -> None:
        super().__init__()
        self.portrait: Portrait | None = None
        self.history = QUndoStack(self, undoLimit=_HISTORY_STEPS)
        self.edit = self._committed = self._exported = Edit()

    @property
    def mask(self) -> np.ndarray:
        assert self.portrait
        return self.portrait.mask if self.edit.mask is None else self.edit.mask

    @property
    def has_unexported_work(self) -> bool:
        return not (self._is_like(Edit()) or self._is_like(self._exported))

    def load(self, portrait: Portrait) -> None:
        self.portrait, self._exported = portrait, Edit()
        self.history.clear()
        self.settle_on(Edit())

    def repaint(self, mask: np.ndarray) -> None:
        self._try(Edit(mask, self.edit.style))

    def set_slider(self, name: str, value: float) -> None:
        self._try(Edit(self.edit.mask, {**self.edit.style, name: value}))

    def reset(self) -> None:
        self._try(Edit())
        self.commit("Reset")

    def commit(self, name: str) -> None:
        if not self._is_like(self._committed):
            self.history.push(_Step(name, self, self._committed, self.edit))
        elif self.edit is not self._committed:
            self.settle_on(self._committed)

    def mark_exported(self, edit: Edit) -> None:
        self._exported = edit

    def settle_on(self, edit: Edit) -> None:
        self.edit = self._committed = edit
        self.changed.emit(True)

    def _try(self, edit: Edit) -> None:
        self.edit = edit
        self.changed.emit(False)

    def _is_like(self, other: Edit) -> bool:
        if self.portrait is None:
            return True
        mask = self.portrait.mask if other.mask is None else other.mask
        return self.edit.style == other.style and np.array_equal(self.mask, mask)


class _Step(QUndoCommand):
    def __init__(self, name: str, document: Document, before: Edit, after: Edit) -> None:
        super().__init__(name)
        self._document, self._before, self._after = document, before, after

    def redo(self) -> None:
        self._document.settle_on(self._after)

    def undo(self) -> None:
        self._document.settle_on(self._before)
