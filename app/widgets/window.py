"""The main window: it lays out the parts and connects them."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, Slot
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QMainWindow, QScrollArea, QSplitter, QTabWidget, QVBoxLayout, QWidget

from s2flow_core.models.stylegan2_files import MODEL_SETS, stylegan2_source

from ..session.document import Document
from ..session.paints import Paint
from ..session.scene import Scene
from ..session.state import settings
from ..session.worker import Frame, Request, Setup, Worker
from ..tools import Toolbox
from . import dialogs
from .files import Files, can_open
from .gallery import Gallery
from .jobs import Jobs, Learning
from .menus import Menus
from .model_choice import ModelChoice
from .panels import Palette, styled_label
from .panes import MaskPane, PhotoPane
from .style_panel import StylePanel

_FIRST_SIZE = QSize(1360, 700)
_FRAME = QSize(16, 48)  # room for the title bar and borders, whose size is unknown until shown
_CORRECTING = "Correcting: repaint labels that the photo got wrong. The picture does not change."


class Window(QMainWindow):
    def __init__(
        self, weights: Path | None = None, device: str | None = None, models: str | None = None
    ) -> None:
        super().__init__()
        # The models last chosen in the menu, unless they have since left the cache.
        chosen = settings().value("models")
        if not models and (chosen == "compact" or stylegan2_source(weights).cached.exists()):
            models = chosen if chosen in MODEL_SETS else None
        self.document, self.worker = Document(), Worker(weights, Setup(device, models))
        self.scene, self.tools = Scene(self.document), Toolbox(self.document)
        self.jobs = Jobs(self.worker)
        self.models = ModelChoice(self, self.worker, self.jobs, weights)
        self.files = Files(self, self.document, self.jobs)
        self.photo_pane = PhotoPane("Photo", self.scene, self.tools)
        self.mask_pane = MaskPane("Mask", self.scene, self.tools)
        self.learning = Learning(self.worker)
        self.labels, self.style_panel = Palette(), StylePanel(self.document, self.jobs)
        self.gallery, self.tabs = Gallery(self.document, self.jobs), QTabWidget()
        self.status, self._readout = styled_label("", "hint"), styled_label("", "hint")
        self._splitter = QSplitter(childrenCollapsible=False)
        self._closing = False
        self.menus = Menus(self)
        self._lay_out()
        self._connect()
        self._refresh()
        self.worker.start()

    @property
    def is_up_to_date(self) -> bool:
        """The final picture of the current edit is on screen."""
        frame = self.scene.frame
        return not self.document.has_face or bool(
            frame
            and frame.final
            and frame.request.project is self.document.project
            and (frame.whole or not self.scene.whole)
        )

    def show_whole(self, whole: bool) -> None:
        if not whole and self.tools.tool.on_photo and self.document.has_face:
            self.tools.choose(self.tools.brush)
        if whole != self.scene.wants_whole:
            self.tools.stop()
            self.scene.set(wants_whole=whole)
            self._on_changed(True)
        self._refresh()

    def zoom_to(self, zoom: float | None) -> None:
        """1 shows each pixel of the picture on one of the screen. None fits the pane."""
        self.scene.zoom_to(zoom and zoom / self.devicePixelRatioF(), self.photo_pane.extent)

    def zoom_by(self, factor: float) -> None:
        self.zoom_to(self._zoom() * factor)

    def set_correcting(self, correcting: bool) -> None:
        self.tools.stop()
        self.document.correcting = correcting
        self.labels.set_correcting(correcting)
        self.scene.changed.emit()
        self._show_hint()

    def cancel(self) -> None:
        self.jobs.cancel()
        self.tools.choose(self.tools.tool)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._hold(event, True)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._hold(event, False)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange:  # a held key's release goes elsewhere now
            self.tools.set_panning(False)
            self.scene.set(showing_original=False)
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if can_open(event.mimeData()):
            event.setDropAction(
                Qt.DropAction.CopyAction
            )  # after a move, the source deletes its file
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.files.open_data(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._closing:
            self.files.after_saving(self._shut_down)
        event.setAccepted(self._closing)

    def _shut_down(self) -> None:
        self._closing = True
        stored = settings()
        stored.setValue("geometry", self.saveGeometry())
        stored.setValue("panes", self._splitter.saveState())
        self.jobs.cancel()
        self.worker.stop()
        self.files.autosave.close()
        self.document.blockSignals(True)
        self.document.history.blockSignals(True)  # it signals from its own destructor
        self.close()

    def _lay_out(self) -> None:
        page = QWidget()
        column = QVBoxLayout(page)
        column.addWidget(self.labels)
        column.addWidget(self.style_panel)
        column.addStretch()
        scroller = QScrollArea(widgetResizable=True)
        scroller.setWidget(page)
        self.tabs.addTab(scroller, "Edit")
        self.tabs.addTab(self.gallery, "Gallery")
        self.tabs.setMinimumWidth(296)
        for widget, stretch in ((self.photo_pane, 1), (self.mask_pane, 1), (self.tabs, 0)):
            self._splitter.addWidget(widget)
            self._splitter.setStretchFactor(self._splitter.count() - 1, stretch)
        self._splitter.setSizes([504, 504, 296])
        self.setCentralWidget(self._splitter)
        self.status.setMinimumWidth(1)  # a long file name must not widen the window
        self.statusBar().addWidget(self.status, 1)
        self.statusBar().addPermanentWidget(self.learning)
        self.statusBar().addPermanentWidget(self.jobs)
        self.statusBar().addPermanentWidget(self._readout)
        self.statusBar().setSizeGripEnabled(False)
        self.jobs.hide()
        self.setAcceptDrops(True)
        self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize() - _FRAME))
        for restore, key in (
            (self.restoreGeometry, "geometry"),
            (self._splitter.restoreState, "panes"),
        ):
            if isinstance(saved := settings().value(key), QByteArray):
                restore(saved)

    def _connect(self) -> None:
        self.document.changed.connect(self._on_changed)
        self.document.saved.connect(self._refresh)
        self.document.history.indexChanged.connect(self._refresh)
        self.scene.changed.connect(self._show_readout)
        self.labels.chosen.connect(self._on_paint_chosen)
        self.tools.chosen.connect(self._on_tool_chosen)
        self.tools.picker.picked.connect(self.labels.choose)
        self.tools.choose_face.chosen.connect(self.files.choose_face)
        self.tools.place_face.placed.connect(self.files.place_face)
        self.files.opened.connect(self._on_opened)
        self.files.face_ready.connect(lambda: self.show_whole(False))
        self.jobs.told.connect(self._show_hint)
        self.jobs.changed.connect(self._refresh)
        self.models.changed.connect(self._on_models_changed)
        self.worker.rendered.connect(self._on_rendered)
        self.worker.failed.connect(self._on_failed)

    def _hold(self, event: QKeyEvent, down: bool) -> None:
        if event.isAutoRepeat():
            return
        if event.key() == Qt.Key.Key_Space:
            self.tools.set_panning(down)
        elif event.key() in (Qt.Key.Key_O, Qt.Key.Key_Backslash):
            self.scene.set(showing_original=down)

    def _zoom(self) -> float:
        return self.photo_pane.from_scene().m11() * self.devicePixelRatioF()

    def _refresh(self) -> None:
        document = self.document
        editable = document.project is not None and not self.jobs.replacing
        if self.tools.enabled and not editable:
            self.tools.enabled = False
            self.tools.stop()
        self.tools.enabled = editable
        for panel in (self.style_panel, self.gallery):
            panel.setEnabled(editable and document.has_face)
        self.menus.refresh(editable)
        name = document.opened.name.replace("[*]", "[*][*]") if document.opened else None
        self.setWindowTitle(f"{name}[*] – S²-Flow" if name else "S²-Flow[*]")
        self.setWindowModified(document.is_modified)

    def _show_hint(self, message: str = "") -> None:
        tool, paint = self.tools.tool, self.tools.options.paint
        if self.document.correcting and not tool.on_photo:
            message = message or _CORRECTING
        self.status.setText(message or (tool.paints and paint.hint) or tool.hint)

    def _show_readout(self) -> None:
        state = "" if self.is_up_to_date else "Refining…"
        self._readout.setText(
            "   ".join(filter(None, (state, f"{self._zoom():.0%}", str(self.models))))
        )

    def _on_changed(self, settled: bool) -> None:
        self.scene.follow_document()
        if self.document.project and self.document.has_face:
            self.worker.show(Request(self.document.project, settled, self.scene.whole))
        if settled:
            self._refresh()

    def _on_paint_chosen(self, paint: Paint) -> None:
        self.tools.options.paint = paint
        if not self.tools.tool.paints:
            self.tools.choose(self.tools.brush)
        self._show_hint()

    def _on_tool_chosen(self) -> None:
        if self.tools.tool.on_photo:
            self.show_whole(True)
        self._show_hint()
        self._refresh()

    def _on_opened(self) -> None:
        opened = self.document.opened
        assert opened
        if not self.document.has_face:
            self.tools.choose(self.tools.place_face)
            dialogs.show_error(self, f"No face found in {opened.name}. {self.tools.tool.hint}")
        elif len(opened.found) > 1 and opened.path is None:
            self.tools.choose(self.tools.choose_face)
        else:
            self.tools.choose(self.tools.brush)
            self.show_whole(False)

    def _on_models_changed(self) -> None:
        self.scene.frame = None
        self._on_changed(True)

    @Slot(object)
    def _on_rendered(self, frame: Frame) -> None:
        self.scene.show_frame(frame)

    @Slot(str)
    def _on_failed(self, message: str) -> None:
        self._show_hint(message)
        dialogs.show_error(self, message)
