"""Starting the window."""

import signal
import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication

from .window import Window

_FIRST_SEED = 0


def run_window(
    photo: Path | None, face: int | None, weights: Path | None, device: str | None
) -> int:
    application = QApplication(sys.argv[:1])
    application.setApplicationName("S²-Flow")
    application.setStyle("Fusion")
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would swallow Ctrl+C
    window = Window(weights, device)
    window.show()
    if not window.files.recover():
        if photo:
            window.files.open(photo, face)
        else:
            window.files.generate(_FIRST_SEED)
    return application.exec()
