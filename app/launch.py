"""Starting the window."""

import signal
import sys
from argparse import Namespace

from .qt_check import check_window_can_open


def run_window(options: Namespace) -> int:
    check_window_can_open()
    from PySide6.QtWidgets import QApplication

    from .widgets.window import Window

    application = QApplication(sys.argv[:1])
    application.setApplicationName("S²-Flow")
    application.setDesktopFileName("s2flow")
    application.setStyle("Fusion")
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would swallow Ctrl+C
    window = Window(options.weights, options.device, options.models)
    window.show()
    window.work.files.recover()
    if options.photos:
        window.work.files.open_all(options.photos, options.face)
    return application.exec()
