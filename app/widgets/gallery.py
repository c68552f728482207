"""Parts and styles, each shown on this face, to try with one click."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QListWidgetItem,
    QPushButton,
    QWidget,
)

from s2flow_core import Edit, EditError, Look, S2FlowError
from s2flow_core.photo.face import Face
from s2flow_core.photo.photo import Photo, read_photo

from ..session.document import Document
from ..session.trying_on import (
    KINDS,
    STYLE,
    Choice,
    choice_of,
    samples_of,
    tile_of,
    wearing,
    without,
)
from ..session.worker import Job
from . import dialogs
from .face_picker import pick_face
from .jobs import Jobs
from .panels import icon_of, tile_list

if TYPE_CHECKING:
    from s2flow_core import Editor
    from s2flow_core.document.portrait import Portrait
    from s2flow_core.gallery import Sample
    from s2flow_core.models.outside import Progress

_ICON = QSize(86, 86)


class Gallery(QWidget):
    """Its pictures are of the unedited face, so that editing never has to wait for them."""

    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__()
        self._document, self._jobs = document, jobs
        self._pages: dict[str, list[list[Look]]] = {}
        self._subject: tuple[Portrait, int] | None = None
        self.tiles: dict[Look, np.ndarray | None] = {}  # None where it does not go on this face
        self._drawing: list[Job] = []
        self._generating: Job | None = None
        self._fetching: Job | None = None
        self.kinds = QComboBox()
        for name, kind in KINDS.items():
            self.kinds.addItem(kind.title, name)
        self.grid = tile_list(_ICON)
        self.more, self.from_photo = QPushButton("More"), QPushButton("From a photo…")
        self.own = QPushButton("Their own")
        layout = QGridLayout(self)
        for widget, tip, place in (
            (self.kinds, "What to try", (0, 0, 1, 3)),
            (self.grid, "Click one to put it on this face", (1, 0, 1, 3)),
            (self.more, "Generate others", (2, 0, 1, 1)),
            (self.from_photo, "Take it from a face in another photo", (2, 1, 1, 1)),
            (self.own, "Back to how it is in this photo", (2, 2, 1, 1)),
        ):
            widget.setToolTip(tip)
            widget.setAccessibleName(tip)
            layout.addWidget(widget, *place)
        self.kinds.currentIndexChanged.connect(self._show_kind)
        self.grid.itemClicked.connect(self._pick)
        self.grid.itemActivated.connect(self._pick)
        self.more.clicked.connect(self._generate)
        self.from_photo.clicked.connect(self._ask_for_photo)
        self.own.clicked.connect(self._take_off)
        document.settled.connect(self._follow_document)

    @property
    def kind(self) -> str:
        return self.kinds.currentData()

    @property
    def looks(self) -> list[Look]:
        return [look for page in self._pages.get(self.kind, ()) for look in page]

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Hide):
            self._show_kind()
        return super().event(event)

    def forget(self) -> None:
        """Other models draw other faces."""
        self._pages.clear()
        self.tiles.clear()
        self._show_kind()

    def _follow_document(self) -> None:
        document = self._document
        subject = (document.portrait, id(document.edit.corrected)) if document.has_face else None
        if subject != self._subject:
            self._subject = subject
            self._pages.pop(STYLE, None)  # the same styles, but made for another mask
            self.tiles.clear()
            self._show_kind()

    def _show_kind(self) -> None:
        for job in self._drawing:
            job.cancelled = True
        self._drawing.clear()
        self.grid.clear()
        if not (self.isVisible() and self._document.has_face):
            return
        portrait, bare = self._document.portrait, Edit(corrected=self._document.edit.corrected)
        for row, look in enumerate(self.looks):
            item = QListWidgetItem(self.grid)
            item.setSizeHint(self.grid.gridSize())
            item.setData(Qt.ItemDataRole.AccessibleTextRole, f"{self.kind} {row + 1}")
            if look in self.tiles:
                self._show_tile(row, look, self.tiles[look])
                continue
            item.setText("…")
            work = partial(_tile_or_none, portrait, bare, self.kind, look)
            job = Job("Trying on", work, partial(self._show_tile, row, look), quiet=True)
            self._drawing.append(job)
            self._jobs.start(job)
        if self.kind not in self._pages:
            self._generate()

    def _show_tile(self, row: int, look: Look, tile: np.ndarray | None) -> None:
        self.tiles[look], item = tile, self.grid.item(row)
        item.setText("Does not\nfit" if tile is None else "")
        if tile is not None:
            item.setIcon(icon_of(tile))

    def _generate(self) -> None:
        kind, portrait = self.kind, self._document.portrait
        pages = self._pages.get(kind, [])

        def work(editor: Editor, progress: Progress) -> list[Sample]:
            return samples_of(editor, kind, portrait, len(pages), progress)

        def show(samples: list[Sample]) -> None:
            self._pages[kind] = [*pages, [sample.look for sample in samples]]
            if kind == self.kind:
                self._show_kind()
                if pages:
                    self.grid.scrollToBottom()

        if self._generating:
            self._generating.cancelled = True
        self._generating = Job("Generating", work, show)
        self._jobs.start(self._generating, for_document=True)

    def _pick(self, item: QListWidgetItem) -> None:
        kind, look = self.kind, self.looks[self.grid.row(item)]
        self._fetch("Putting it on", kind, lambda editor, _: choice_of(editor, kind, look))

    def _ask_for_photo(self) -> None:
        if path := dialogs.choose_photo(self, "Take it from this photo"):
            self._borrow(self.kind, path)

    def _borrow(self, kind: str, path: Path) -> None:
        def find(editor: Editor, progress: Progress) -> tuple[Photo, list[Face]]:
            return (photo := read_photo(path)), editor.find_faces(photo)

        def choose(found: tuple[Photo, list[Face]]) -> None:
            photo, faces = found
            several = len(faces) > 1
            number = pick_face(self, photo, faces, self._document.portrait) if several else None
            if several and number is None:
                return

            def work(editor: Editor, progress: Progress) -> Choice:
                parsed = editor.parse(photo, number, faces)
                return editor.fit(parsed, progress).look if kind == STYLE else parsed.part(kind)

            self._fetch(f"Reading {path.name}", kind, work)

        self._jobs.start(Job(f"Reading {path.name}", find, choose), for_document=True)

    def _fetch(self, title: str, kind: str, work: Callable[[Editor, Progress], Choice]) -> None:
        def wear(choice: Choice) -> None:
            document = self._document
            try:
                edit = wearing(document.edit, document.portrait.wide_mask, kind, choice)
                document.apply(kind.capitalize(), edit)
            except S2FlowError as error:
                dialogs.show_error(self, str(error))

        if self._fetching:
            self._fetching.cancelled = True
        self._fetching = Job(title, work, wear)
        self._jobs.start(self._fetching, for_document=True)

    def _take_off(self) -> None:
        document = self._document
        self.grid.clearSelection()
        document.apply("Their own", without(document.edit, document.portrait.wide_mask, self.kind))


def _tile_or_none(
    portrait: Portrait, edit: Edit, kind: str, look: Look, editor: Editor, progress: Progress
) -> np.ndarray | None:
    with suppress(EditError):  # a click on it says why
        return tile_of(editor, portrait, edit, kind, look, progress)
    return None
