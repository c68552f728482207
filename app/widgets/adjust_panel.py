"""The labels to paint with, the sliders in their groups, and the colours."""

from functools import partial
from pathlib import Path
from typing import get_args

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from s2flow_core import SLIDERS, CustomSlider, S2FlowError, saved_sliders
from s2flow_core.sliders.custom import remove_slider
from s2flow_core.sliders.table import OWN, Group, Slider

from ..session.document import Document
from ..session.worker import Job
from . import dialogs
from .jobs import Jobs
from .panels import NumberSlider, Section, form_in, title_label


class AdjustPanel(QWidget):
    def __init__(self, document: Document, jobs: Jobs, labels: QWidget, colours: QWidget) -> None:
        super().__init__()
        self._document, self._jobs, self._saved = document, jobs, saved_sliders()
        self.sliders: dict[str | CustomSlider, NumberSlider] = {}
        bodies = {group: QWidget(self) for group in get_args(Group)}
        self._forms = {group: form_in(body) for group, body in bodies.items()}
        *built_in, own = bodies.items()
        column = QVBoxLayout(self)
        column.setSpacing(0)
        column.setContentsMargins(8, 0, 8, 8)
        self.sections = {}
        for title, body in (("Labels", labels), *built_in, ("Colour", colours), own):
            self.sections[title] = Section(title, body)
            column.addWidget(self.sections[title])
        column.addStretch()
        self.new_button = QPushButton("New slider…")
        self.new_button.setToolTip("Make a slider from a folder of example photos")
        self.new_button.clicked.connect(self._ask_for_examples)
        self._forms["Yours"].addRow(self.new_button)
        for name, slider in SLIDERS.items():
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
        control = self.sliders[key] = NumberSlider(slider, 0)
        control.moved.connect(partial(self._document.set_slider, key))
        control.released.connect(partial(self._document.commit, slider.title))
        form, is_own = self._forms[slider.group], isinstance(key, CustomSlider)
        if is_own:
            control.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
            control.addAction("Remove this slider", partial(self._remove, slider.title))
        form.insertRow(form.rowCount() - is_own, title_label(slider.title), control)

    def _follow_document(self) -> None:
        edit = self._document.edit if self._document.has_face else None
        # A project brings the sliders that it uses, which this user may never have made.
        wanted = dict.fromkeys([*self._saved.values(), *(edit.custom if edit else ())])
        for key in [k for k in self.sliders if isinstance(k, CustomSlider) and k not in wanted]:
            row = self._forms["Yours"].takeRow(self.sliders.pop(key))
            for widget in filter(None, (row.labelItem.widget(), row.fieldItem.widget())):
                widget.deleteLater()  # not at once: its own menu may be what removed it
        for key in (key for key in wanted if key not in self.sliders):
            self._add_row(key, OWN._replace(title=key.name))
        values: dict[object, float] = {**edit.style, **edit.custom} if edit else {}  # type: ignore[dict-item]
        for each, control in self.sliders.items():
            control.show_value(values.get(each, 0))
