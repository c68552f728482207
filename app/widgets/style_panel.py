"""The sliders: the built-in ones, the user's own, and strength."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from s2flow_core import SLIDERS, CustomSlider, S2FlowError, saved_sliders
from s2flow_core.sliders.custom import remove_slider
from s2flow_core.sliders.table import OWN, Slider

from ..session.document import Document
from ..session.worker import Job
from . import dialogs
from .jobs import Jobs
from .panels import NumberSlider, styled_label

_STRENGTH = Slider("Strength", 0, 1, "How much of the whole edit to apply")
_TITLE_WIDTH = 90


class StylePanel(QWidget):
    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__()
        self._document, self._jobs, self._saved = document, jobs, saved_sliders()
        self.sliders: dict[str | CustomSlider, NumberSlider] = {}
        self._titles: dict[str | CustomSlider, QWidget] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(4)
        self._grid.addWidget(styled_label("Style", "heading"), 0, 0)
        self.new_button = QPushButton("New slider…", flat=True)
        self.new_button.setToolTip("Make a slider from a folder of example photos")
        self.new_button.clicked.connect(self._ask_for_examples)
        self._grid.addWidget(self.new_button, 0, 1, Qt.AlignmentFlag.AlignRight)
        for name, slider in {**SLIDERS, "strength": _STRENGTH}.items():
            self._add_row(name, slider)
        self._follow_document()
        document.changed.connect(self._follow_document)

    def make_slider(self, name: str, folder: Path) -> None:
        if name in self._saved and not dialogs.ask(self, f"Replace your slider {name}?"):
            return
        self._jobs.start(
            Job(
                "Studying the examples",
                lambda editor, progress: editor.make_slider(name, folder, progress).save(),
                lambda _: self._reload(),
            )
        )

    def _ask_for_examples(self) -> None:
        if answer := dialogs.ask_for_examples(self):
            self.make_slider(*answer)

    def _remove(self, name: str) -> None:
        if dialogs.ask(self, f"Remove your slider {name}? Projects that use it keep their copy."):
            try:
                remove_slider(name)
            except S2FlowError as error:
                dialogs.show_error(self, str(error))
            self._reload()

    def _reload(self) -> None:
        self._saved = saved_sliders()
        self._follow_document()

    def _add_row(self, key: str | CustomSlider, slider: Slider) -> None:
        control = self.sliders[key] = NumberSlider(slider, float(slider is _STRENGTH))
        control.moved.connect(partial(self._document.set_slider, key))
        control.released.connect(partial(self._document.commit, slider.title))
        text = self.fontMetrics().elidedText(
            slider.title, Qt.TextElideMode.ElideRight, _TITLE_WIDTH
        )
        self._titles[key] = styled_label(text, "title")
        if isinstance(key, CustomSlider):
            control.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
            control.addAction("Remove this slider", partial(self._remove, key.name))
        row = self._grid.rowCount()
        self._grid.addWidget(self._titles[key], row, 0)
        self._grid.addWidget(control, row, 1)

    def _follow_document(self) -> None:
        edit = self._document.edit if self._document.has_face else None
        # A project brings the sliders that it uses, which this user may never have made.
        wanted = dict.fromkeys([*self._saved.values(), *(edit.custom if edit else ())])
        for key in [k for k in self.sliders if isinstance(k, CustomSlider) and k not in wanted]:
            self.sliders.pop(key).deleteLater()
            self._titles.pop(key).deleteLater()
        for key in (key for key in wanted if key not in self.sliders):
            self._add_row(key, OWN._replace(title=key.name))
        if edit:
            values: dict[object, float] = {**edit.style, **edit.custom, "strength": edit.strength}  # type: ignore[dict-item]
            for each, control in self.sliders.items():
                control.show_value(values.get(each, 0))
