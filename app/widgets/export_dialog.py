"""The dialogs that ask where to export, and in what format, quality and size."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from s2flow_core import FileError
from s2flow_core.destination import check_destination
from s2flow_core.document.exports import SUFFIXES
from s2flow_core.errors import reason_for
from s2flow_core.photo.decode import MAX_SIDE
from s2flow_core.photo.encode import WRITE_SUFFIXES
from s2flow_core.photo.photo import Photo
from s2flow_core.sliders.table import Slider

from ..session.shoot import Shot
from . import dialogs
from .panels import NumberSlider, row_of, styled_label

_Button = QDialogButtonBox.StandardButton
_QUALITY = Slider("Quality", 1, 100, "Smaller files to finer ones")
_LAYERED = "Layers hold the unedited photo, as a project does. Share a flat export instead."


def own_suffix(shot: Shot, photo: Photo) -> str:
    if shot.source and shot.source.suffix.lower() in WRITE_SUFFIXES:
        return shot.source.suffix.lower()
    return ".jpg" if photo.quality else ".png"


class _ExportDialog(QDialog):
    def __init__(self, window: QWidget, title: str, folder: Path) -> None:
        super().__init__(window)
        self.setWindowTitle(title)
        self.setMinimumWidth(520)
        self.folder_box, browse = QLineEdit(str(folder)), QPushButton("Choose…", autoDefault=False)
        self.formats = QComboBox()
        for name, endings in dialogs.FORMATS.items():
            if endings[0] in SUFFIXES["photo"]:
                self.formats.addItem(name, endings[0])
        self.own_quality, self.quality = QCheckBox(), NumberSlider(_QUALITY, 90, 0)
        self.own_quality.setChecked(True)
        self.full_size = QCheckBox("Full size")
        self.full_size.setChecked(True)
        self.longest_side = QSpinBox(minimum=16, maximum=MAX_SIDE, value=2048)
        self.longest_side.setSuffix(" px on the longer side")
        self.note = styled_label("", "hint")
        self.note.setWordWrap(True)
        self.buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel)
        self.buttons.button(_Button.Ok).setText("Export")
        self._form = QFormLayout()
        self._form.addRow("Folder", row_of(self.folder_box, browse))
        self._form.addRow("Format", self.formats)
        self._form.addRow("Quality", row_of(self.own_quality, self.quality))
        self._form.addRow("Size", row_of(self.full_size, self.longest_side))
        for widget, name in ((self.folder_box, "Folder"), (self.longest_side, "Longer side")):
            widget.setAccessibleName(name)
        column = QVBoxLayout(self)
        column.addLayout(self._form)
        column.addWidget(self.note)
        column.addWidget(self.buttons)
        browse.clicked.connect(self._browse)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.formats.currentIndexChanged.connect(self._refresh)
        for box in (self.own_quality, self.full_size):
            box.toggled.connect(self._refresh)
        self._refresh()

    @property
    def folder(self) -> Path:
        return Path(os.path.expanduser(self.folder_box.text())).absolute()  # noqa: PTH111, as it never raises

    @property
    def suffix(self) -> str | None:
        return self.formats.currentData()

    @property
    def options(self) -> dict[str, Any]:
        """For `Editor.export_project`."""
        return {
            "quality": round(self.quality.box.value()) if self.quality.isEnabled() else None,
            "longest_side": self.longest_side.value() if self.longest_side.isEnabled() else None,
        }

    def accept(self) -> None:
        """A choice that cannot work leaves the dialog open, with the reason in it."""
        try:
            if self._is_confirmed():
                super().accept()
        except FileError as error:
            self.note.setText(str(error))

    def _is_confirmed(self) -> bool:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except (OSError, ValueError) as error:
            raise FileError(
                f"Cannot make the folder {self.folder}: {reason_for(error)}."
            ) from error
        return True

    def _browse(self) -> None:
        if folder := dialogs.choose_folder(self, "Export to", self.folder):
            self.folder_box.setText(str(folder))

    def _own_quality(self) -> str:
        return "As each photo"

    def _refresh(self) -> None:
        suffix = self.suffix
        lossy = suffix in (None, ".jpg", ".webp")
        self.own_quality.setText(self._own_quality() if suffix in (None, ".jpg") else "Lossless")
        self.own_quality.setEnabled(lossy)
        self.own_quality.setChecked(self.own_quality.isChecked() or not lossy)
        self.quality.setEnabled(not self.own_quality.isChecked())
        self.longest_side.setEnabled(not self.full_size.isChecked())
        self.note.setText(_LAYERED if suffix and suffix not in WRITE_SUFFIXES else "")


class ExportOneDialog(_ExportDialog):
    def __init__(
        self,
        window: QWidget,
        folder: Path,
        name: str,
        suffix: str,
        photo: Photo,
        is_source: Callable[[Path], bool],
    ) -> None:
        self._has_quality, self._is_source = photo.quality is not None, is_source
        super().__init__(window, "Export", folder)
        self.name = QLineEdit(name)
        self._form.insertRow(0, "Name", self.name)
        self.full_size.setText("Full size, {} × {}".format(*photo.size))
        self.longest_side.setMaximum(max(16, *photo.size))
        self._choose_format(suffix)
        self.name.textEdited.connect(lambda text: self._choose_format(Path(text).suffix))
        self.name.setFocus()
        self.name.selectAll()

    @property
    def path(self) -> Path:
        """A suffix in the name stays only if it is one of the chosen format's."""
        path = self.folder / self.name.text()
        if (typed := _usual_suffix(path.suffix)) == self.suffix:
            return path
        return path.parent / f"{path.stem if typed else path.name}{self.suffix}"

    def _choose_format(self, suffix: str) -> None:
        if usual := _usual_suffix(suffix):
            self.formats.setCurrentIndex(self.formats.findData(usual))

    def _own_quality(self) -> str:
        return "As the photo" if self._has_quality else "High (95)"

    def _is_confirmed(self) -> bool:
        if not self.name.text().strip():
            raise FileError("Give the file a name.")
        super()._is_confirmed()
        check_destination(path := self.path, SUFFIXES["photo"])
        if self._is_source(path):
            raise FileError(f"{path} is a photo being edited. Choose another name.")
        return not path.exists() or dialogs.ask(self, f"{path.name} exists. Replace it?")


class ExportAllDialog(_ExportDialog):
    def __init__(self, window: QWidget, folder: Path, total: int, selected: int) -> None:
        super().__init__(window, f"Export {total} photos", folder)
        self.formats.insertItem(0, "As each photo", None)
        self.formats.setCurrentIndex(0)
        self.only_selected = QCheckBox(f"Only the {selected} selected")
        self.only_selected.setChecked(1 < selected < total)
        self.replacing = QCheckBox("Replace earlier exports of the same name")
        self._form.addRow("", self.replacing)
        self._form.addRow("", self.only_selected)
        self._form.setRowVisible(self.only_selected, 1 < selected < total)
        self.folder_box.setFocus()


def _usual_suffix(suffix: str) -> str | None:
    usual = (x[0] for x in dialogs.FORMATS.values() if suffix.lower() in x)
    return next((x for x in usual if x in SUFFIXES["photo"]), None)
