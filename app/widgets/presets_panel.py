"""The user's presets: sliders and colours under a name."""

from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPushButton, QVBoxLayout, QWidget

from s2flow_core import Edit, S2FlowError
from s2flow_core.document.presets import Preset, remove_preset, saved_presets

from ..session.document import Document
from . import dialogs
from .panels import row_of, styled_label

_ABOUT = (
    "Click one to apply it. A preset holds sliders and colours, and nothing of a face: "
    "copy the edit to carry strokes and parts as well."
)


class PresetsPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._presets: dict[str, Preset] = {}
        # What the last click changed, so that trying one after another does not add them up.
        self._tried: tuple[Edit, Edit] | None = None
        self.list = QListWidget()
        self.list.setAccessibleName("Presets")
        self.save, self.remove = QPushButton("Save this edit…"), QPushButton("Remove")
        about = styled_label(_ABOUT, "hint")
        about.setWordWrap(True)
        column = QVBoxLayout(self)
        column.addWidget(about)
        column.addWidget(self.list)
        column.addLayout(row_of(self.save, self.remove))
        self.list.itemClicked.connect(self._apply)
        self.list.itemActivated.connect(self._apply)
        self.list.currentRowChanged.connect(lambda row: self.remove.setEnabled(row >= 0))
        self.save.clicked.connect(self._save)
        self.remove.clicked.connect(self._remove)

    def showEvent(self, event: QShowEvent) -> None:
        self._reload()

    def _reload(self) -> None:
        self._presets = saved_presets()
        self.list.clear()
        self.list.addItems(list(self._presets))
        self.remove.setEnabled(False)

    def _apply(self, item: QListWidgetItem) -> None:
        document, preset = self._document, self._presets[item.text()]
        under = self._tried[0] if self._tried and self._tried[1] is document.edit else document.edit
        document.apply(preset.name, preset.applied_to(under))
        self._tried = under, document.edit

    def _save(self) -> None:
        kept = Preset.of("Preset", self._document.edit)
        if not (kept.style or kept.custom or kept.colours):
            dialogs.show_error(
                self, "Move a slider or choose a colour first: a preset holds those."
            )
            return
        name = dialogs.ask_for_name(self, "New preset")
        if name and (
            name not in saved_presets() or dialogs.ask(self, f"Replace your preset {name}?")
        ):
            self._store(lambda: Preset.of(name, self._document.edit).save())

    def _remove(self) -> None:
        name = self.list.currentItem().text()
        if dialogs.ask(self, f"Remove your preset {name}?"):
            self._store(lambda: remove_preset(name))

    def _store(self, change: Callable[[], object]) -> None:
        try:
            change()
        except S2FlowError as error:
            dialogs.show_error(self, str(error))
        self._reload()
