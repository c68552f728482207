"""Starting the window."""

import signal
import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication

from .theme import apply_theme
from .window import Window


def run_window(
    photo: Path | None, face: int | None, weights: Path | None, device: str | None
) -> int:
    application = QApplication(sys.argv[:1])
    application.setApplicationName("S²-Flow")
    apply_theme(application)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would swallow Ctrl+C
    window = Window(weights, device)
    window.show()
    if photo:
        window.open_photo(photo, face)
    else:
        window.open_generated()
    return application.exec()
