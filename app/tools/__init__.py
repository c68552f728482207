"""The tools, and the box that hands the pointer to the chosen one."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QPainter

from ..session.document import Document
from .base import Options, Pointer, Tool
from .faces import ChooseFace, PlaceFace
from .painting import Brush, Eraser, Fill, Lasso, Picker
from .protecting import Lock, Restore
from .shaping import Move, Push


class Toolbox(QObject):
    changed = Signal()
    chosen = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self.options = document, Options()
        shared = document, self.options
        self.brush, self.picker, self.move = Brush(*shared), Picker(*shared), Move(*shared)
        self.choose_face, self.place_face = ChooseFace(*shared), PlaceFace(*shared)
        self.groups: list[list[Tool]] = [
            [self.brush, Eraser(*shared), Fill(*shared), Lasso(*shared), self.picker],
            [self.move, Push(*shared)],
            [Lock(*shared), Restore(*shared)],
            [self.choose_face, self.place_face],
        ]
        self.tool: Tool = self.brush
        self.panning = False
        self.enabled = False
        self._pointer: Pointer | None = None
        self._held: Pointer | None = None
        document.changed.connect(self._on_document)

    def choose(self, tool: Tool) -> None:
        self.stop()
        self.tool, self._pointer = tool, None
        self.chosen.emit()
        self.changed.emit()

    def stop(self) -> None:
        """Ends any gesture, keeping what it has done so far."""
        self._held = None
        self.tool.reset()
        self._document.commit(self.tool.title)

    def set_panning(self, panning: bool) -> None:
        self.panning = panning
        self.changed.emit()

    def press(self, pointer: Pointer) -> None:
        if not self._usable():
            return
        if pointer.alt and self.tool.paints:
            self.picker.press(pointer)
            return
        self._document.commit()
        self._held = self._pointer = pointer
        self.tool.press(pointer)
        self.changed.emit()

    def hover(self, pointer: Pointer | None) -> None:
        self._pointer = pointer
        if pointer and self._held:
            start, self._held = self._held, pointer
            self.tool.drag(start, pointer)
        self.changed.emit()

    def release(self) -> None:
        if self._held:
            self._held = None
            self.tool.release()
            self._document.commit(self.tool.title)
            self.changed.emit()

    def draw(self, painter: QPainter) -> None:
        if self._usable():
            self.tool.draw(painter, None if self.panning else self._pointer)

    def _usable(self) -> bool:
        return self.enabled and (self.tool.on_photo or self._document.has_face)

    def _on_document(self, settled: bool) -> None:
        if settled and self._held:  # undo, or a new photo, has pulled the mask from under a drag
            self._held = None
            self.tool.reset()
