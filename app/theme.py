"""The window's look."""

from pathlib import Path

import qtawesome
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

RESOURCES = Path(__file__).resolve().parents[1] / "resources"
_TEXT, _DIM_TEXT = "#e4e6eb", "#6b707b"


def apply_theme(application: QApplication) -> None:
    """Dark and neutral, so that the surroundings do not tint the photo."""
    application.setStyle("Fusion")
    palette = QPalette(QColor("#2f323a"), QColor("#23252b"))
    palette.setColor(QPalette.ColorRole.Base, QColor("#17181c"))
    palette.setColor(QPalette.ColorRole.Highlight, QColor("#4c8dff"))
    application.setPalette(palette)
    application.setStyleSheet((RESOURCES / "theme.qss").read_text())
    application.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))


def icon(name: str) -> QIcon:
    return qtawesome.icon(f"mdi6.{name}", color=_TEXT, color_disabled=_DIM_TEXT)
