"""What has been done to this face, each entry with its switch and strength; and its snapshots."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QListWidget, QPushButton, QVBoxLayout, QWidget

from s2flow_core.document.entries import Entry, entries_of, without_entry
from s2flow_core.document.project import Snapshot
from s2flow_core.sliders.table import Slider

from ..session.document import Document
from ..session.snapshots import Snapshots
from . import dialogs
from .panels import NumberSlider, row_of, styled_label, title_label, tool_button

_STRENGTH = Slider("Strength", 0, 1, "How much of the whole edit to apply")
_TITLE_WIDTH = 128
_LONGEST_NAME = 40


class EntryRow(QWidget):
    def __init__(self, entry: Entry) -> None:
        super().__init__()
        title = self.fontMetrics().elidedText(
            entry.title, Qt.TextElideMode.ElideRight, _TITLE_WIDTH - 22
        )
        self.switch = QCheckBox(dialogs.as_label(title))
        self.switch.setToolTip(dialogs.as_tip(entry.title))
        self.switch.setFixedWidth(_TITLE_WIDTH)
        self.amount = NumberSlider(_STRENGTH._replace(title=entry.title, hint="Its strength"), 1)
        self.remove = tool_button("Remove it", "close")
        row_of(self.switch, self.amount, self.remove, parent=self)


class EditsPanel(QWidget):
    compare = Signal()

    def __init__(self, document: Document, snapshots: Snapshots) -> None:
        super().__init__()
        self._document, self._snapshots = document, snapshots
        self._listed: list[Snapshot] = []
        self.rows: dict[str, EntryRow] = {}
        self.strength = NumberSlider(_STRENGTH, 1)
        self.strength.moved.connect(lambda value: document.change(strength=value))
        self.strength.released.connect(partial(document.commit, "Strength"))
        self._nothing = styled_label("Nothing yet. Each change will be listed here.", "hint")
        self._entries = QVBoxLayout()
        self._entries.setSpacing(2)
        self.snapshots = QListWidget()
        self.snapshots.setAccessibleName("Snapshots")
        self.snapshots.setToolTip("Double-click one to go back to it")
        self.snapshots.setMinimumHeight(80)
        self.take, self.side_by_side = QPushButton("Take one"), QPushButton("Side by side")
        self.rename = tool_button("Rename the snapshot…", "pencil-outline")
        self.remove = tool_button("Remove the snapshot", "delete-outline")
        column = QVBoxLayout(self)
        column.addWidget(styled_label("Done to this face", "heading"))
        column.addWidget(self._nothing)
        column.addLayout(self._entries)
        column.addLayout(row_of(title_label("Strength of all", _TITLE_WIDTH), self.strength))
        column.addWidget(styled_label("Snapshots", "heading"))
        column.addWidget(self.snapshots, 1)
        column.addLayout(row_of(self.take, self.side_by_side, self.rename, self.remove))
        self.take.clicked.connect(snapshots.take)
        self.side_by_side.clicked.connect(self.compare)
        self.rename.clicked.connect(self._ask_for_name)
        self.remove.clicked.connect(lambda: snapshots.remove(self._chosen))
        self.snapshots.itemActivated.connect(lambda: snapshots.go_back_to(self._chosen))
        self.snapshots.currentRowChanged.connect(self._enable_buttons)
        document.settled.connect(self._follow_document)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_document()

    @property
    def _chosen(self) -> Snapshot:
        return self._listed[self.snapshots.currentRow()]

    def _follow_document(self) -> None:
        document, entries = self._document, []
        if not self.isVisible():  # telling which parts are painted takes a while
            return
        if document.has_face:
            entries = entries_of(document.edit, document.portrait.wide_mask)
            self.strength.show_value(document.edit.strength)
        for key in self.rows.keys() - {entry.key for entry in entries}:
            self._entries.removeWidget(row := self.rows.pop(key))
            row.deleteLater()
        for index, entry in enumerate(entries):
            if entry.key not in self.rows:
                self._entries.insertWidget(index, self._new_row(entry))
            self.rows[entry.key].switch.setChecked(entry.on)
            self.rows[entry.key].amount.show_value(entry.amount)
        self._nothing.setVisible(not entries)
        if (snapshots := self._snapshots.of_this_face) != self._listed:
            same_count = len(snapshots) == len(self._listed)
            chosen = self.snapshots.currentRow() if same_count else len(snapshots) - 1
            self._listed = snapshots
            self.snapshots.clear()
            self.snapshots.addItems([snapshot.name for snapshot in snapshots])
            self.snapshots.setCurrentRow(chosen)
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        for button in (self.rename, self.remove):
            button.setEnabled(self.snapshots.currentRow() >= 0)

    def _new_row(self, entry: Entry) -> EntryRow:
        document, key = self._document, entry.key

        def switch(on: bool) -> None:
            off = document.edit.off
            document.apply(entry.title, off=off - {key} if on else off | {key})

        def set_amount(value: float) -> None:
            document.adjust(key, amounts={**document.edit.amounts, key: value})

        def remove() -> None:
            edit = without_entry(document.edit, document.portrait.wide_mask, key)
            document.apply(f"Remove {entry.title}", edit)

        row = self.rows[key] = EntryRow(entry)
        row.switch.clicked.connect(switch)
        row.amount.moved.connect(set_amount)
        row.amount.released.connect(partial(document.commit, entry.title))
        row.remove.clicked.connect(remove)
        return row

    def _ask_for_name(self) -> None:
        snapshot = self._chosen
        if name := dialogs.ask_for_name(self, "Rename the snapshot", snapshot.name):
            self._snapshots.rename(snapshot, name[:_LONGEST_NAME])
