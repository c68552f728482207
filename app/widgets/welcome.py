"""What the window shows until a photo is opened."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QToolButton, QVBoxLayout

from s2flow_core.shipped import RESOURCES

from .panels import styled_label

SAMPLE_SEED = 0
_CENTRE = Qt.AlignmentFlag.AlignHCenter


class Welcome(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("welcome")
        self.open, self.open_folder = QPushButton("Open photos…"), QPushButton("Open a folder…")
        self.open.setProperty("primary", True)
        self.sample = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        self.sample.setText("Or try it on a generated face")
        self.sample.setIcon(QIcon(str(RESOURCES / "sample.jpg")))
        self.sample.setIconSize(QSize(128, 128))
        buttons = QHBoxLayout()
        buttons.addStretch()
        for button in (self.open, self.open_folder):
            button.setMinimumSize(150, 36)
            buttons.addWidget(button)
        buttons.addStretch()
        column = QVBoxLayout(self)
        column.setSpacing(12)
        column.addStretch()
        column.addWidget(styled_label("Drop a photo here", "banner"), 0, _CENTRE)
        hint = "Or several, or a folder. Your files stay as they are, and on this computer."
        column.addWidget(styled_label(hint, "hint"), 0, _CENTRE)
        column.addLayout(buttons)
        column.addSpacing(24)
        column.addWidget(self.sample, 0, _CENTRE)
        column.addStretch()
