"""The middle of the window: the welcome, the picture beside its mask, or the snapshots."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget

from ..session.scene import Scene
from ..session.snapshots import Snapshots
from ..tools import Toolbox
from .comparison import Comparison
from .jobs import Jobs
from .panes import MaskPane, PhotoPane
from .welcome import Welcome


class Canvas(QStackedWidget):
    changed = Signal()

    def __init__(self, scene: Scene, tools: Toolbox, snapshots: Snapshots, jobs: Jobs) -> None:
        super().__init__()
        self._scene, self._tools, self._jobs = scene, tools, jobs
        self.comparing = False
        self.welcome, self.comparison = Welcome(), Comparison(scene, snapshots, jobs)
        self.photo_pane = PhotoPane("Photo", scene, tools)
        self.mask_pane = MaskPane("Mask", scene, tools)
        self.panes = QSplitter(childrenCollapsible=False)
        for pane in (self.photo_pane, self.mask_pane):
            self.panes.addWidget(pane)
        self.panes.setSizes([500, 500])
        for page in (self.welcome, self.panes, self.comparison):
            self.addWidget(page)
        self.comparison.closed.connect(lambda: self.compare(False))
        scene.document.changed.connect(self._choose_page)
        jobs.changed.connect(self._choose_page)

    @property
    def zoom(self) -> float:
        return self.photo_pane.from_scene().m11() * self.devicePixelRatioF()

    def zoom_to(self, zoom: float | None) -> None:
        """1 shows each pixel of the photo on one of the screen. None fits the pane."""
        self._scene.zoom_to(zoom and zoom / self.devicePixelRatioF(), self.photo_pane.extent)

    def zoom_by(self, factor: float) -> None:
        self.zoom_to(self.zoom * factor)

    def show_whole(self, whole: bool) -> None:
        scene, tools = self._scene, self._tools
        if not whole and tools.tool.finds_faces and scene.document.has_face:
            tools.choose(tools.brush)
        if whole != scene.wants_whole:
            tools.stop()
            scene.set(wants_whole=whole)
        self.changed.emit()

    def show_alone(self, alone: bool) -> None:
        self._tools.stop()
        self.mask_pane.setVisible(not alone)

    def compare(self, comparing: bool) -> None:
        self._tools.stop()
        self.comparing = comparing
        self._choose_page()
        self.changed.emit()

    def _choose_page(self) -> None:
        document = self._scene.document
        self.comparing &= document.has_face
        if self.comparing:
            self.setCurrentWidget(self.comparison)
        else:
            busy = document.project or self._jobs.replacing
            self.setCurrentWidget(self.panes if busy else self.welcome)
