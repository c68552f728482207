"""The questions and messages that the window puts to the user."""

import html
from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QInputDialog,
    QMessageBox,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from s2flow_core.document.project import PROJECT_SUFFIX
from s2flow_core.photo.decode import READ_SUFFIXES

from ..session.state import last_folder

Button = QMessageBox.StandardButton

FORMATS = {
    "PNG": (".png",),
    "JPEG": (".jpg", ".jpeg"),
    "TIFF": (".tif", ".tiff"),
    "WebP": (".webp",),
    "Photoshop, with layers": (".psd",),
    "OpenRaster, with layers": (".ora",),
    "S²-Flow project": (".s2flow",),
}


def as_label(text: str) -> str:
    """The user's text for a button or a menu, where & would mark a key."""
    return text.replace("&", "&&")


def as_tip(text: str) -> str:
    """The user's text for a tooltip, which Qt would read as HTML if it looked like it."""
    return f"<p style='white-space: pre'>{html.escape(text)}</p>"


def show_error(parent: QWidget, message: str) -> None:
    tell(parent, message, QMessageBox.Icon.Warning)


def tell(
    parent: QWidget, message: str, icon: QMessageBox.Icon = QMessageBox.Icon.Information
) -> None:
    box = QMessageBox(icon, "S²-Flow", message, parent=parent.window())
    box.setTextFormat(Qt.TextFormat.PlainText)  # messages quote file names
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def ask(parent: QWidget, question: str) -> bool:
    buttons = Button.Yes | Button.No
    box = QMessageBox(QMessageBox.Icon.Question, "S²-Flow", question, buttons, parent.window())
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box.exec() == Button.Yes


def ask_for_name(parent: QWidget, title: str, suggestion: str = "") -> str | None:
    name, accepted = QInputDialog.getText(parent.window(), title, "Name:", text=suggestion)
    return name.strip() if accepted else None


def ask_for_examples(parent: QWidget) -> tuple[str, Path] | None:
    """A new slider's name and its folder."""
    if not (folder := choose_folder(parent, "A folder of example photos")):
        return None
    name = ask_for_name(parent, "New slider", folder.name)
    return None if name is None else (name, folder)


def ask_to_save(parent: QWidget, photos: int | None = None) -> Button:
    """About the photo on show, or about a number of them."""
    question = {
        None: "Save your changes as a project?",
        1: "Another photo has changes. Save them as a project?",
    }.get(photos, f"{photos} photos have changes. Save them as projects?")
    buttons = Button.Save | Button.Discard | Button.Cancel
    return QMessageBox.question(parent, "S²-Flow", question, buttons, Button.Save)


def ask_about_change(parent: QWidget, path: Path) -> Button:
    """Save is for another name, and Discard gives up what is on disk."""
    question = f"{path.name} has been changed by another window or program. Replace those changes?"
    buttons = Button.Save | Button.Discard | Button.Cancel
    box = QMessageBox(QMessageBox.Icon.Warning, "S²-Flow", question, buttons, parent.window())
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.button(Button.Save).setText("Save as…")
    box.button(Button.Discard).setText("Replace")
    box.setDefaultButton(Button.Save)
    return Button(box.exec())


def ask_to_recover(parent: QWidget) -> Button:
    question = "S²-Flow did not close properly. Open the work that was not saved?"
    buttons = Button.Open | Button.Discard | Button.Cancel
    return QMessageBox.question(parent, "S²-Flow", question, buttons, Button.Open)


def ask_seed(parent: QWidget, suggestion: int) -> int | None:
    seed, accepted = QInputDialog.getInt(parent, "New face", "Seed:", suggestion, 0)
    return seed if accepted else None


def _pictures(*also: str) -> str:
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in READ_SUFFIXES + also)
    return f"Pictures ({patterns});;All files (*)"


def choose_photo(parent: QWidget, title: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(last_folder()), _pictures())
    return Path(name) if name else None


def choose_photos(parent: QWidget) -> list[Path]:
    title, kinds = "Open photos or projects", _pictures(PROJECT_SUFFIX)
    names, _ = QFileDialog.getOpenFileNames(parent, title, str(last_folder()), kinds)
    return [Path(name) for name in names]


def choose_folder(parent: QWidget, title: str, start: Path | None = None) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, str(start or last_folder()))
    return Path(name) if name else None


def choose_destination(
    parent: QWidget, title: str, stem: str, suffixes: tuple[str, ...], start: Path | None = None
) -> Path | None:
    kinds = {
        f"{name} ({' '.join(f'*{suffix}' for suffix in endings)})": endings[0]
        for name, endings in FORMATS.items()
        if endings[0] in suffixes
    }
    dialog = QFileDialog(parent, title, str(start or last_folder()), ";;".join(kinds))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # The dialog adds the suffix itself, so it asks before replacing the file really written.
    dialog.setDefaultSuffix(suffixes[0])
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kinds[kind]))
    dialog.selectFile(stem + suffixes[0])
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen


def show_shortcuts(parent: QWidget, shortcuts: Iterable[tuple[str, str]]) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle("Shortcuts")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    table = QTreeWidget()
    table.setRootIsDecorated(False)
    table.setHeaderLabels(["Action", "Keys"])
    table.setAccessibleName("Shortcuts")
    table.addTopLevelItems([QTreeWidgetItem(list(row)) for row in shortcuts])
    table.resizeColumnToContents(0)
    QVBoxLayout(dialog).addWidget(table)
    dialog.resize(460, 600)
    dialog.show()
