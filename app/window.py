"""The main window: it connects the controls, the document and the worker."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QAction, QCloseEvent, QKeySequence
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QLabel,
    QMainWindow,
    QProgressBar,
    QVBoxLayout,
    QWidget,
)

from s2flow_core import Edit

from . import dialogs
from .brush import Point, midline_of, stroke
from .document import Document
from .panels import BrushPanel, StylePanel, styled_label
from .theme import icon
from .views import MaskCanvas, PictureView
from .worker import Frame, Request, Worker

if TYPE_CHECKING:
    from s2flow_core.editing.portrait import Portrait

_FIRST_SEED = 0
_Key = QKeySequence.StandardKey


class Window(QMainWindow):
    def __init__(self, weights: Path | None = None, device: str | None = None) -> None:
        super().__init__()
        self.setWindowTitle("S²-Flow")
        self.document = Document()
        self.worker = Worker(weights, device)
        self.picture, self.canvas = PictureView("Photo"), MaskCanvas()
        self.brush, self.style_panel = BrushPanel(), StylePanel()
        self.faces = QComboBox()
        self.faces.setToolTip("Faces are numbered from the left")
        self.frame: Frame | None = None  # on screen
        self._hint, self._status = styled_label("", "hint"), styled_label("", "hint")
        self._device = QLabel()
        self._progress = QProgressBar(textVisible=False)
        self._midline = 0.0
        self._jobs = 0
        self._lay_out()
        self._add_actions()
        self._connect()
        self._set_editable(False)
        self.worker.start()

    @property
    def is_up_to_date(self) -> bool:
        """Nothing is queued, and the final picture of the current edit is on screen."""
        frame = self.frame
        return bool(
            not self._jobs and frame and frame.final and frame.request.edit is self.document.edit
        )

    def open_photo(self, path: Path, face: int | None = None) -> None:
        self._begin_job(f"Opening {path.name}", replaces_portrait=True)
        self.worker.open(path, face)

    def open_generated(self) -> None:
        self._begin_job("Generating a face", replaces_portrait=True)
        self.worker.sample(_FIRST_SEED)

    def export_to(self, path: Path) -> None:
        assert self.document.portrait
        self._begin_job("Exporting", replaces_portrait=False)
        self.worker.export(self.document.portrait, self.document.edit, path)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._may_discard():
            self.worker.stop()
            self.document.history.blockSignals(True)  # it signals from its own destructor
        else:
            event.ignore()

    def _lay_out(self) -> None:
        side = QVBoxLayout()
        for panel in (self.brush, self.style_panel):
            panel.setFixedWidth(264)
            side.addWidget(panel)
        side.addStretch()
        self.setCentralWidget(body := QWidget())
        grid = QGridLayout(body)
        grid.setContentsMargins(16, 6, 16, 4)
        grid.setHorizontalSpacing(16)
        for column, view in enumerate((self.picture, self.canvas)):
            grid.addWidget(styled_label(view.accessibleName(), "heading"), 0, column)
            grid.addWidget(view, 1, column)
            grid.setColumnStretch(column, 1)
        grid.addWidget(self._hint, 2, 0, 1, 2, Qt.AlignmentFlag.AlignRight)
        grid.addLayout(side, 0, 2, 3, 1)
        self._status.setContentsMargins(14, 0, 0, 0)
        self._status.setMinimumWidth(1)  # a long file name must not widen the window
        self.statusBar().addWidget(self._status, 1)
        self.statusBar().addPermanentWidget(self._progress)
        self.statusBar().addPermanentWidget(self._device)
        self._progress.setMaximumWidth(160)
        self._progress.hide()
        self.resize(1360, 660)

    def _add_actions(self) -> None:
        bar = self.addToolBar("Main")
        bar.setMovable(False)
        bar.toggleViewAction().setVisible(False)
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

        def add(text: str, symbol: str, keys: _Key | str, slot: Callable[[], object]) -> QAction:
            action = bar.addAction(icon(symbol), text)
            action.setShortcuts([QKeySequence(keys)] if isinstance(keys, str) else keys)
            action.setToolTip(f"{text} ({action.shortcut().toString()})")
            action.triggered.connect(slot)
            return action

        history = self.document.history
        self.open_action = add("Open", "folder-open-outline", _Key.Open, self._ask_open)
        self.export_action = add("Export", "export-variant", "Ctrl+E", self._ask_export)
        bar.addSeparator()
        self.undo_action = add("Undo", "undo", _Key.Undo, history.undo)
        self.redo_action = add("Redo", "redo", _Key.Redo, history.redo)
        self.reset_action = add("Reset", "restore", "Ctrl+R", self.document.reset)
        self._faces_action = bar.addWidget(self.faces)
        self._faces_action.setVisible(False)
        history.indexChanged.connect(self._update_actions)
        size = self.brush.size_slider
        for key, change in (
            ("[", size.SliderAction.SliderPageStepSub),
            ("]", size.SliderAction.SliderPageStepAdd),
        ):
            self.addAction(action := QAction(self, shortcut=QKeySequence(key)))
            action.triggered.connect(lambda _=False, change=change: size.triggerAction(change))

    def _connect(self) -> None:
        self.canvas.brushed.connect(self._on_brushed)
        self.canvas.lifted.connect(partial(self.document.commit, "Paint"))
        self.canvas.set_brush_width(self.brush.size_slider.value())
        self.brush.size_slider.valueChanged.connect(self.canvas.set_brush_width)
        self.brush.buttons.idToggled.connect(self._show_hint)
        self.style_panel.moved.connect(self.document.set_slider)
        self.style_panel.released.connect(self.document.commit)
        self.faces.activated.connect(self._choose_face)
        self.document.changed.connect(self._on_changed)
        self.worker.loaded.connect(self._on_loaded)
        self.worker.opened.connect(self._on_opened)
        self.worker.rendered.connect(self._on_rendered)
        self.worker.exported.connect(self._on_exported)
        self.worker.progressed.connect(self._on_progress)
        self.worker.job_ended.connect(self._on_job_ended)
        self.worker.failed.connect(self._on_failed)
        self._show_hint()

    def _set_editable(self, editable: bool) -> None:
        for widget in (self.canvas, self.style_panel, self.faces):
            widget.setEnabled(editable)
        self._update_actions()

    def _update_actions(self) -> None:
        editable, history = self.canvas.isEnabled(), self.document.history
        self.export_action.setEnabled(editable)
        self.reset_action.setEnabled(editable)
        self.undo_action.setEnabled(editable and history.canUndo())
        self.redo_action.setEnabled(editable and history.canRedo())

    def _begin_job(self, message: str, replaces_portrait: bool) -> None:
        self._jobs += 1
        self._on_progress(message, 0)
        if replaces_portrait:  # strokes made now would be lost when it arrives
            self._set_editable(False)

    def _may_discard(self) -> bool:
        return not self.document.has_unexported_work or dialogs.confirm_discard(self)

    def _photo_path(self) -> Path:
        portrait = self.document.portrait
        return (portrait and portrait.photo.path) or Path.home() / "face"

    def _ask_open(self) -> None:
        path = dialogs.choose_photo(self, self._photo_path().parent)
        if path and self._may_discard():
            self.open_photo(path)

    def _ask_export(self) -> None:
        source = self._photo_path()
        if path := dialogs.choose_export(self, source.with_name(f"{source.stem}-edited.png")):
            self.export_to(path)

    def _choose_face(self, index: int) -> None:
        assert self.document.portrait
        current = self.document.portrait.face_number - 1
        self.faces.setCurrentIndex(current)
        if index != current and self._may_discard():
            self.open_photo(self._photo_path(), index + 1)

    def _show_hint(self) -> None:
        self._hint.setText(self.brush.paint.hint)

    def _on_brushed(self, start: Point, end: Point) -> None:
        paint, width = self.brush.paint, self.brush.size_slider.value()
        self.document.repaint(stroke(self.document.mask, start, end, paint, width, self._midline))

    def _on_changed(self, settled: bool) -> None:
        assert self.document.portrait
        self.canvas.show_mask(self.document.mask)
        self.style_panel.show_style(self.document.edit.style)
        self.worker.show(Request(self.document.portrait, self.document.edit, settled))

    @Slot(str)
    def _on_loaded(self, device: str) -> None:
        self._device.setText(f"Running on {device.upper()}")

    @Slot(object)
    def _on_opened(self, portrait: Portrait) -> None:
        name = portrait.photo.path.name if portrait.photo.path else "Generated face"
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')} – S²-Flow")
        self._midline = midline_of(portrait.mask)
        self.faces.clear()
        self.faces.addItems(
            [f"Face {n + 1} of {portrait.face_count}" for n in range(portrait.face_count)]
        )
        self.faces.setCurrentIndex(portrait.face_number - 1)
        self._faces_action.setVisible(portrait.face_count > 1)
        self.picture.show_pixels(portrait.crop, portrait.photo.profile)
        self.canvas.set_underlay(portrait.crop)
        self.document.load(portrait)
        self._status.setText("Paint on the mask or drag a slider.")

    @Slot(object)
    def _on_rendered(self, frame: Frame) -> None:
        portrait = frame.request.portrait
        if portrait is self.document.portrait:
            self.frame = frame
            self.picture.show_pixels(frame.pixels, portrait.photo.profile)
            if not self._jobs and self.document.history.count():
                self._status.setText("Ready" if self.is_up_to_date else "Preview")

    @Slot(object, object)
    def _on_exported(self, path: Path, edit: Edit) -> None:
        self.document.mark_exported(edit)
        self._status.setText(f"Exported {path}")

    @Slot(str, float)
    def _on_progress(self, message: str, fraction: float) -> None:
        self._status.setText(f"{message}…")
        self._progress.setMaximum(100 if fraction else 0)
        self._progress.setValue(round(100 * fraction))
        self._progress.show()

    @Slot()
    def _on_job_ended(self) -> None:
        self._jobs -= 1
        if not self._jobs:
            self._progress.hide()
            self._set_editable(self.document.portrait is not None)

    @Slot(str)
    def _on_failed(self, message: str) -> None:
        self._status.setText(message)
        dialogs.show_error(self, message)
