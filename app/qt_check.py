"""What Qt needs of Linux. Without it Qt aborts, so these look first and import none of Qt."""

import ctypes
import os
import sys

from s2flow_core import S2FlowError
from s2flow_core.shipped import RESOURCES


def check_libraries() -> None:
    if sys.platform != "linux":
        return
    missing = []
    for line in (RESOURCES / "qt-libraries.txt").read_text("utf-8").splitlines():
        library, package = line.split()
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    if missing:
        raise S2FlowError(
            "The window needs system libraries. On Debian or Ubuntu: "
            f"sudo apt-get install {' '.join(missing)}"
        )


def check_screen() -> None:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        raise S2FlowError("There is no screen for the window. `s2flow --help` lists the commands.")


def check_window_can_open() -> None:
    check_screen()
    # The list is X11's. Someone on Wayland, or who names a platform, may not need it.
    if (
        os.environ.get("QT_QPA_PLATFORM", "" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
        == "xcb"
    ):
        check_libraries()
