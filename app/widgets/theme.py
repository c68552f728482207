"""The window's look, in light and dark."""

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from s2flow_core.shipped import RESOURCES

from ..session.state import settings

THEMES = ("system", "light", "dark")

_Role = QPalette.ColorRole
# Dark, then light. Both are neutral, so that the surroundings do not tint the photo.
_COLOURS = {
    (_Role.Window,): ("#26282e", "#f3f4f6"),
    (_Role.Button,): ("#34373f", "#ffffff"),
    (_Role.Base, _Role.ToolTipBase): ("#1b1c20", "#ffffff"),
    (_Role.Dark,): ("#151619", "#d5d7dc"),  # behind the pictures
    (_Role.Mid,): ("#474b56", "#c2c6ce"),
    (_Role.Midlight,): ("#383c45", "#e3e5ea"),
    (_Role.AlternateBase,): ("#2d4570", "#d6e4ff"),  # behind what is switched on
    (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText): ("#e4e6eb", "#1d2026"),
    (_Role.PlaceholderText,): ("#9aa0ac", "#5f6571"),
    (_Role.Highlight,): ("#4c8dff", "#2f6fe4"),
    (_Role.HighlightedText,): ("#ffffff", "#ffffff"),
}


def chosen_theme() -> str:
    return str(settings().value("theme", "system"))


def apply_theme(window: QWidget) -> None:
    application, theme = QApplication.instance(), chosen_theme()
    assert isinstance(application, QApplication)
    system_is_light = application.styleHints().colorScheme() == Qt.ColorScheme.Light
    light = theme == "light" or (theme == "system" and system_is_light)
    palette = QPalette(QColor(_COLOURS[_Role.Window,][light]))
    for roles, colours in _COLOURS.items():
        for role in roles:
            palette.setColor(role, QColor(colours[light]))
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(
            QPalette.ColorGroup.Disabled, role, QColor("#a3a8b1" if light else "#6b707b")
        )
    style = (RESOURCES / "theme.qss").read_text("utf-8")
    if palette != application.palette() or style != application.styleSheet():
        application.setPalette(palette)
        application.setStyleSheet(style)
        application.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    owners: list[QAction | QAbstractButton] = [*window.findChildren(QAction)]
    for owner in (*owners, *window.findChildren(QAbstractButton)):
        if symbol := owner.property("symbol"):
            give_icon(owner, symbol)


def give_icon(owner: QAction | QAbstractButton, symbol: str) -> None:
    """It follows the theme."""
    palette = QApplication.palette()
    dim = palette.color(QPalette.ColorGroup.Disabled, _Role.Text)
    owner.setProperty("symbol", symbol)
    owner.setIcon(
        qtawesome.icon(f"mdi6.{symbol}", color=palette.color(_Role.Text), color_disabled=dim)
    )
