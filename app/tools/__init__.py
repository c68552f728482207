"""The tools, and the box that hands the pointer to the chosen one."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QPainter

from ..session.document import Document
from .base import Options, Pointer, Tool
from .dropper import Dropper
from .faces import ChooseFace, PlaceFace
from .painting import Brush, Eraser, Fill, Lasso, Picker
from .protecting import Lock, Restore
from .shaping import Move, Push

BRUSH_SIZES = 1, 128


class Toolbox(QObject):
    changed = Signal()
    chosen = Signal()
    resized = Signal(float)
    corrects = Signal(bool)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self.options = document, Options()
        shared = document, self.options
        self.brush, self.picker, self.move = Brush(*shared), Picker(*shared), Move(*shared)
        self.choose_face, self.place_face = ChooseFace(*shared), PlaceFace(*shared)
        self.dropper = Dropper(*shared)
        self.groups: list[list[Tool]] = [
            [self.brush, Eraser(*shared), Fill(*shared), Lasso(*shared), self.picker],
            [self.move, Push(*shared)],
            [Lock(*shared), Restore(*shared)],
            [self.choose_face, self.place_face],
        ]
        self.tool: Tool = self.brush
        self._before_dropper: Tool = self.brush
        self.panning = False
        self.enabled = False
        self._pointer: Pointer | None = None
        self._held: Pointer | None = None
        document.changed.connect(self._on_document)

    def choose(self, tool: Tool) -> None:
        self.stop()
        if tool is not self.dropper:
            self._before_dropper = tool
        self.tool, self._pointer = tool, None
        self.chosen.emit()
        self.changed.emit()

    def cancel(self) -> None:
        """Forgets what is half done, and puts the eyedropper away."""
        self.choose(self._before_dropper)

    def set_correcting(self, correcting: bool) -> None:
        self.stop()
        self._document.correcting = correcting
        self.corrects.emit(correcting)

    def stop(self) -> None:
        """Ends any gesture, keeping what it has done so far."""
        self._held = None
        self.tool.reset()
        self._document.commit(self.tool.title)

    def set_size(self, size: float) -> None:
        self.options.size = min(max(BRUSH_SIZES[0], round(size)), BRUSH_SIZES[1])
        self.resized.emit(self.options.size)
        self.changed.emit()

    def step_size(self, steps: int) -> None:
        size = self.options.size
        self.set_size(size * 1.25**steps if size > 4 else size + steps)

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
        return self.enabled and (self.tool.finds_faces or self._document.has_face)

    def _on_document(self, settled: bool) -> None:
        if settled and self._held:  # undo, or a new photo, has pulled the mask from under a drag
            self._held = None
            self.tool.reset()
