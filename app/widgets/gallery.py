"""Parts and styles to try with one click."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap, QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QWidget,
)

from s2flow_core import Look, S2FlowError, with_part_of
from s2flow_core.masks.wide import in_crop, laid_over, narrowed
from s2flow_core.photo.photo import read_photo

from ..session.document import Document
from ..session.picture import to_image
from ..session.worker import Job
from . import dialogs
from .jobs import Jobs

if TYPE_CHECKING:
    from s2flow_core import Editor
    from s2flow_core.gallery import Sample
    from s2flow_core.models.outside import Progress

STYLE = "style"
# Each kind's title, and the square of a 256 px face that shows it best.
_KINDS = {
    "mouth": ("Mouths", np.s_[128:240, 72:184]),
    "glasses": ("Glasses", np.s_[48:208, 48:208]),
    "hair": ("Hairstyles", np.s_[:, :]),
    "brows": ("Brows", np.s_[48:192, 56:200]),
    "nose": ("Noses", np.s_[92:204, 72:184]),
    STYLE: ("Styles (a new person)", np.s_[:, :]),
}
_COUNT = 12


class Gallery(QWidget):
    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__()
        self._document, self._jobs = document, jobs
        self._samples: dict[str, list[Sample]] = {}
        self._seed = 0
        self._job: Job | None = None
        self._made_for: object = None
        # What the last pick replaced, so that trying one after another leaves no remnants.
        self._tried: tuple[str, np.ndarray, np.ndarray] | None = None
        self.kinds = QComboBox()
        for kind, (title, _) in _KINDS.items():
            self.kinds.addItem(title, kind)
        self.grid = QListWidget()
        self.grid.setViewMode(QListWidget.ViewMode.IconMode)
        self.grid.setMovement(QListWidget.Movement.Static)
        self.grid.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.grid.setIconSize(QSize(78, 78))
        self.grid.setGridSize(QSize(86, 86))
        self.more, self.from_photo = QPushButton("More"), QPushButton("From a photo…")
        self.own_style = QPushButton("Back to the face's own style")
        layout = QGridLayout(self)
        for widget, tip, place in (
            (self.kinds, "What to try", (0, 0, 1, 2)),
            (self.grid, "Click one to try it on this face", (1, 0, 1, 2)),
            (self.more, "Generate others", (2, 0, 1, 1)),
            (self.from_photo, "Take it from the face in another photo", (2, 1, 1, 1)),
            (self.own_style, "Drop the borrowed style", (3, 0, 1, 2)),
        ):
            widget.setToolTip(tip)
            widget.setAccessibleName(tip)
            layout.addWidget(widget, *place)
        self.kinds.currentIndexChanged.connect(self._show_kind)
        self.grid.itemClicked.connect(self._pick)
        self.grid.itemActivated.connect(self._pick)
        self.more.clicked.connect(self._generate)
        self.from_photo.clicked.connect(self._borrow)
        self.own_style.clicked.connect(lambda: document.apply("Own style", look=None))
        document.changed.connect(self._follow_document)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_kind()

    def _follow_document(self) -> None:
        document = self._document
        self.own_style.setVisible(document.has_face and document.edit.look is not None)
        if document.has_face and document.portrait.face is not self._made_for:
            self._made_for, self._tried = document.portrait.face, None
            self._samples.clear()
            self._show_kind()

    def _show_kind(self) -> None:
        kind = self.kinds.currentData()
        self.grid.clear()
        styles = self._samples.get(STYLE)
        if (
            styles
            and self._document.has_face
            and (styles[0].look.mask != in_crop(self._document.painted)).any()
        ):
            del self._samples[STYLE]
        for number, sample in enumerate(self._samples.get(kind, ()), start=1):
            icon = QIcon(thumbnail := QPixmap(to_image(sample.picture[_KINDS[kind][1]])))
            icon.addPixmap(thumbnail, QIcon.Mode.Selected)  # or Qt would tint the chosen face
            item = QListWidgetItem(icon, "", self.grid)
            item.setSizeHint(self.grid.gridSize())
            item.setData(Qt.ItemDataRole.AccessibleTextRole, f"{kind} {number}")
        if kind not in self._samples and self.isVisible():
            self._generate()

    def _generate(self) -> None:
        if not self._document.has_face:
            return
        kind, mask, seed = self.kinds.currentData(), in_crop(self._document.painted), self._seed
        self._seed += 1

        def work(editor: Editor, progress: Progress) -> list[Sample]:
            if kind == STYLE:
                return editor.styles(mask, seed, _COUNT, progress)
            return editor.gallery(kind, mask, seed, _COUNT, progress)

        def show(samples: list[Sample]) -> None:
            self._samples[kind] = samples
            if kind == self.kinds.currentData():
                self._show_kind()

        if self._job:
            self._job.cancelled = True
        self._job = Job("Generating", work, show)
        self._jobs.start(self._job, for_document=True)

    def _pick(self, item: QListWidgetItem) -> None:
        kind = self.kinds.currentData()
        self._wear(kind, self._samples[kind][self.grid.row(item)].look)

    def _borrow(self) -> None:
        kind, path = self.kinds.currentData(), dialogs.choose_photo(self, "Take it from this photo")
        if path is None:
            return

        def work(editor: Editor, progress: Progress) -> Look | np.ndarray:
            parsed = editor.parse(read_photo(path))
            return editor.fit(parsed, progress).look if kind == STYLE else parsed.mask

        self._jobs.start(
            Job(f"Reading {path.name}", work, partial(self._wear, kind)), for_document=True
        )

    def _wear(self, kind: str, source: Look | np.ndarray) -> None:
        document = self._document
        if not document.has_face:
            return
        if kind == STYLE:
            document.apply("Style", look=source)
            return
        under = self._document.painted
        if self._tried and self._tried[0] == kind and self._tried[2] is under:
            under = self._tried[1]
        try:
            mask = with_part_of(
                in_crop(under), source.mask if isinstance(source, Look) else source, kind
            )
        except S2FlowError as error:
            dialogs.show_error(self, str(error))
            return
        document.apply(kind.capitalize(), mask=narrowed(laid_over(mask, under), document.start))
        self._tried = kind, under, self._document.painted
