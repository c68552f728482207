"""The questions and messages that the window puts to the user."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from s2flow_core.photo.photo import READ_SUFFIXES

_EXPORT_KINDS = {
    "PNG (*.png)": "png",
    "JPEG (*.jpg *.jpeg)": "jpg",
    "TIFF (*.tif *.tiff)": "tif",
    "WebP (*.webp)": "webp",
}


def show_error(parent: QWidget, message: str) -> None:
    box = QMessageBox(QMessageBox.Icon.Warning, "S²-Flow", message, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)  # messages quote file names
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def confirm_discard(parent: QWidget) -> bool:
    discard, cancel = QMessageBox.StandardButton.Discard, QMessageBox.StandardButton.Cancel
    question = "This edit has not been exported. Discard it?"
    return QMessageBox.question(parent, "S²-Flow", question, discard | cancel, cancel) == discard


def choose_photo(parent: QWidget, folder: Path) -> Path | None:
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in READ_SUFFIXES)
    kinds = f"Photos ({patterns});;All files (*)"
    name, _ = QFileDialog.getOpenFileName(parent, "Open a photo", str(folder), kinds)
    return Path(name) if name else None


def choose_export(parent: QWidget, suggestion: Path) -> Path | None:
    dialog = QFileDialog(
        parent, "Export the photo", str(suggestion.parent), ";;".join(_EXPORT_KINDS)
    )
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # The dialog adds the suffix itself, so it asks before replacing the file really written.
    dialog.setDefaultSuffix("png")
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(_EXPORT_KINDS[kind]))
    dialog.selectFile(suggestion.name)
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen
