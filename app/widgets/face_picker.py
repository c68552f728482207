"""Asking which of a photo's faces to borrow from."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QListWidgetItem, QVBoxLayout, QWidget

from s2flow_core.photo.face import Face
from s2flow_core.photo.photo import Photo

from .panels import icon_of, tile_list

if TYPE_CHECKING:
    from s2flow_core.document.portrait import Portrait

_SIDE = 112
_Button = QDialogButtonBox.StandardButton


def pick_face(parent: QWidget, photo: Photo, faces: list[Face], beside: Portrait) -> int | None:
    """Its number, from 1. It starts on the one that stands where this face does in its photo."""
    dialog = QDialog(parent.window())
    dialog.setWindowTitle("Which face?")
    grid, buttons = tile_list(QSize(_SIDE, _SIDE)), QDialogButtonBox(_Button.Ok | _Button.Cancel)
    grid.setAccessibleName("Faces, from left to right")
    for face in faces:
        QListWidgetItem(icon_of(face.scaled(0.8).crop(photo.pixels, 2 * _SIDE)), "", grid)
    place = beside.face.centre * photo.size[0] / beside.photo.size[0]
    grid.setCurrentRow(min(range(len(faces)), key=lambda row: abs(faces[row].centre - place)))
    column = QVBoxLayout(dialog)
    column.addWidget(grid)
    column.addWidget(buttons)
    for signal in (grid.itemActivated, buttons.accepted):
        signal.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    rows = min(3, (len(faces) + 4) // 5)
    dialog.resize(min(5, len(faces)) * (_SIDE + 8) + 56, rows * (_SIDE + 8) + 70)
    grid.setFocus()
    number = grid.currentRow() + 1 if dialog.exec() else None
    dialog.deleteLater()
    return number
