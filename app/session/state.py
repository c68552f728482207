"""What the window keeps between runs."""

import os
from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings


def state_folder() -> Path:
    return Path(os.environ.get("S2FLOW_STATE") or platformdirs.user_state_path("s2flow"))


def settings() -> QSettings:
    return QSettings(str(state_folder() / "settings.ini"), QSettings.Format.IniFormat)
