"""The main window: it lays out the parts and connects them."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, Slot
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QSplitter, QVBoxLayout, QWidget

from s2flow_core.models.stylegan2_files import MODEL_SETS, stylegan2_source

from ..session.paints import Paint
from ..session.state import settings
from ..session.worker import Frame, Request, Setup
from . import dialogs
from .files import can_open
from .jobs import Learning
from .menus import Menus
from .panels import styled_label
from .side_panel import SidePanel
from .theme import apply_theme
from .toolbars import Toolbars
from .welcome import SAMPLE_SEED
from .workspace import Workspace

_FIRST_SIZE = QSize(1440, 860)
_FRAME = QSize(16, 48)  # room for the title bar and borders, whose size is unknown until shown
_CORRECTING = "Correcting: repaint labels that the photo got wrong. The picture does not change."
_COMPARING = "Click a snapshot to go on from it. Esc goes back."


class Window(QMainWindow):
    def __init__(
        self, weights: Path | None = None, device: str | None = None, models: str | None = None
    ) -> None:
        super().__init__()
        # The models last chosen in the menu, unless they have since left the cache.
        chosen = settings().value("models")
        if not models and (chosen == "compact" or stylegan2_source(weights).cached.exists()):
            models = chosen if chosen in MODEL_SETS else None
        apply_theme(self)
        work = self.work = Workspace(self, weights, Setup(device, models))
        self.panel, self.learning = SidePanel(work), Learning(work.worker)
        self.status, self._readout = styled_label("", "hint"), styled_label("", "hint")
        self._splitter = QSplitter(childrenCollapsible=False)
        self._closing = False
        self._setup = Setup()
        self.menus = Menus(self, work)
        self.toolbars = Toolbars(self, self.menus, work.tools, work.scene)
        self._lay_out()
        self._connect()
        self._refresh()
        work.worker.start()

    @property
    def is_up_to_date(self) -> bool:
        """The final picture of the current edit is on screen."""
        document, frame = self.work.document, self.work.scene.frame
        return not document.has_face or bool(
            frame and frame.final and frame.request.project is document.project
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._hold(event, True)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._hold(event, False)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange:  # a held key's release goes elsewhere now
            self.work.tools.set_panning(False)
            self.work.scene.set(showing_original=False)
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if can_open(event.mimeData()):
            self._accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self._accept_as_copy(event)
        self.work.files.open_data(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._closing:
            self.work.saving.after_saving(self._shut_down)
        event.setAccepted(self._closing)

    def _accept_as_copy(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the source deletes its file
        event.accept()

    def _shut_down(self) -> None:
        self._closing = True
        stored = settings()
        stored.setValue("geometry", self.saveGeometry())
        stored.setValue("panel", self._splitter.saveState())
        self.work.close()
        self.close()

    def _lay_out(self) -> None:
        work, middle = self.work, QWidget()
        column = QVBoxLayout(middle)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(work.canvas, 1)
        column.addWidget(work.filmstrip)
        for index, widget in enumerate((middle, self.panel)):
            self._splitter.addWidget(widget)
            self._splitter.setStretchFactor(index, 1 - index)
        self._splitter.setSizes([1000, self.panel.minimumWidth()])
        self.setCentralWidget(self._splitter)
        self.status.setMinimumWidth(1)  # a long file name must not widen the window
        self.statusBar().addWidget(self.status, 1)
        for each in (self.learning, work.jobs, self._readout):
            self.statusBar().addPermanentWidget(each)
        self.statusBar().setSizeGripEnabled(False)
        work.jobs.hide()
        self.setAcceptDrops(True)
        self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize() - _FRAME))
        for restore, key in (
            (self.restoreGeometry, "geometry"),
            (self._splitter.restoreState, "panel"),
        ):
            if isinstance(saved := settings().value(key), QByteArray):
                restore(saved)

    def _connect(self) -> None:
        work = self.work
        document, tools, files, welcome = work.document, work.tools, work.files, work.canvas.welcome
        for signal in (
            *(document.saved, document.history.indexChanged, work.shoot.changed, work.shoot.marked),
            *(work.jobs.changed, work.copying.changed, work.canvas.changed),
        ):
            signal.connect(self._refresh)
        document.changed.connect(self._on_changed)
        work.scene.changed.connect(self._show_readout)
        self.panel.labels.chosen.connect(self._on_paint_chosen)
        tools.chosen.connect(self._on_tool_chosen)
        tools.corrects.connect(self._on_correcting)
        tools.picker.picked.connect(self.panel.labels.choose)
        tools.choose_face.chosen.connect(work.faces.choose)
        tools.place_face.placed.connect(work.faces.place)
        work.faces.ready.connect(lambda: work.canvas.show_whole(False))
        work.canvas.currentChanged.connect(lambda: self._show_hint())
        files.opened.connect(self._on_opened)
        files.wanted.connect(work.filmstrip.select)
        work.filmstrip.chosen.connect(files.show)
        welcome.open.clicked.connect(files.ask_open)
        welcome.open_folder.clicked.connect(files.ask_folder)
        welcome.sample.clicked.connect(lambda: files.generate(SAMPLE_SEED))
        work.jobs.told.connect(self._show_hint)
        work.autosave.failed.connect(self._show_hint)
        work.models.changed.connect(self._on_models_changed)
        work.worker.rendered.connect(self._on_rendered)
        work.worker.failed.connect(self._on_failed)
        QApplication.styleHints().colorSchemeChanged.connect(self._restyle)

    def _restyle(self) -> None:
        apply_theme(self)

    def _hold(self, event: QKeyEvent, down: bool) -> None:
        if event.isAutoRepeat():
            return
        if event.key() == Qt.Key.Key_Space:
            self.work.tools.set_panning(down)
        elif event.key() in (Qt.Key.Key_O, Qt.Key.Key_Backslash):
            self.work.scene.set(showing_original=down)

    def _refresh(self) -> None:
        document, tools, shots = self.work.document, self.work.tools, self.work.shoot.shots
        editable = document.project is not None and not self.work.jobs.replacing
        if tools.enabled and not editable:
            tools.enabled = False
            tools.stop()
        tools.enabled = editable
        self.panel.set_editable(editable and document.has_face)
        self.menus.refresh(editable)
        title = "S²-Flow[*]"
        if shot := document.shot:
            several = shot in shots and len(shots) > 1
            place = f" ({shots.index(shot) + 1} of {len(shots)})" if several else ""
            title = f"{shot.name.replace('[*]', '[*][*]')}[*]{place} – S²-Flow"
        self.setWindowTitle(title)
        self.setWindowModified(document.is_modified)

    @Slot(str)
    def _show_hint(self, message: str = "") -> None:
        document, tools = self.work.document, self.work.tools
        tool, paint = tools.tool, tools.options.paint
        if self.work.canvas.comparing:
            message = message or _COMPARING
        elif document.correcting and not tool.on_photo:
            message = message or _CORRECTING
        elif document.project:
            message = message or (tool.paints and paint.hint) or tool.hint
        self.status.setText(message)

    def _show_readout(self) -> None:
        state = "" if self.is_up_to_date else "Refining…"
        zoom = f"{self.work.canvas.zoom:.0%}" if self.work.document.project else ""
        self._readout.setText("   ".join(filter(None, (state, zoom, str(self.work.models)))))

    def _on_changed(self, settled: bool) -> None:
        project = self.work.document.project
        self.work.scene.follow_document()
        self.work.worker.show(Request(project, settled) if project and project.faces else None)
        if settled:
            self._refresh()

    def _on_paint_chosen(self, paint: Paint) -> None:
        tools = self.work.tools
        tools.options.paint = paint
        if not tools.tool.paints:
            tools.choose(tools.brush)
        self._show_hint()

    def _on_tool_chosen(self) -> None:
        if self.work.tools.tool.finds_faces:
            self.work.canvas.show_whole(True)
        self._show_hint()
        self._refresh()

    def _on_correcting(self, correcting: bool) -> None:
        self.panel.labels.set_correcting(correcting)
        self.work.scene.changed.emit()
        self._show_hint()

    def _on_opened(self, is_new: bool) -> None:
        work, tools, opened = self.work, self.work.tools, self.work.document.opened
        assert opened
        if not work.document.has_face:
            tools.choose(tools.place_face)
            message = f"No face found in {opened.shot.name}. {tools.tool.hint}"
            self._show_hint(message)
            if len(work.shoot.shots) == 1:  # a dialog would hold up leafing through a folder
                dialogs.show_error(self, message)
        elif len(opened.found) > 1 and is_new:
            tools.choose(tools.choose_face)
        else:
            tools.cancel()
            work.canvas.show_whole(False)

    def _on_models_changed(self) -> None:
        setup, last = self.work.models.setup, self._setup
        self._setup, self.work.scene.frame = setup, None
        if setup.models != last.models:
            self.panel.gallery.forget()
        self._on_changed(True)

    @Slot(object)
    def _on_rendered(self, frame: Frame) -> None:
        work = self.work
        work.scene.show_frame(frame)
        if frame.final and work.scene.frame is frame and work.document.shot:
            work.filmstrip.thumbnails.show(work.document.shot, frame.picture.pixels)

    @Slot(str)
    def _on_failed(self, message: str) -> None:
        self._show_hint(message)
        self.work.shoot.marked.emit()  # a photo that did not open is marked
        dialogs.show_error(self, message)
