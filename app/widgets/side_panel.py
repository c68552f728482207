"""The tabs beside the picture."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QTabWidget

from .adjust_panel import AdjustPanel
from .colour_panel import ColourPanel
from .edits_panel import EditsPanel
from .gallery import Gallery
from .palette import Palette
from .presets_panel import PresetsPanel
from .workspace import Workspace


class SidePanel(QTabWidget):
    def __init__(self, work: Workspace) -> None:
        super().__init__()
        document, jobs = work.document, work.jobs
        self.labels, self.colours = Palette(), ColourPanel(work.scene, work.tools)
        self.adjust = AdjustPanel(document, jobs, self.labels, self.colours)
        self.gallery, self.presets = Gallery(document, jobs), PresetsPanel(document)
        self.edits = EditsPanel(document, work.snapshots)
        self.edits.compare.connect(lambda: work.canvas.compare(not work.canvas.comparing))
        self._pages = {
            "Adjust": self.adjust,
            "Gallery": self.gallery,
            "Edits": self.edits,
            "Presets": self.presets,
        }
        for title, page in self._pages.items():
            scroller = QScrollArea(widgetResizable=True)
            scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            scroller.setWidget(page)
            self.addTab(scroller, title)
        self.setMinimumWidth(max(328, self.adjust.minimumSizeHint().width() + 12))

    def set_editable(self, editable: bool) -> None:
        for page in self._pages.values():
            page.setEnabled(editable)
