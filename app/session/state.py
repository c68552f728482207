"""What the window keeps between runs."""

import os
from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings

_RECENT_FILES = 10


def state_folder() -> Path:
    return Path(os.environ.get("S2FLOW_STATE") or platformdirs.user_state_path("s2flow"))


def settings() -> QSettings:
    return QSettings(str(state_folder() / "settings.ini"), QSettings.Format.IniFormat)


def last_folder() -> Path:
    return Path(str(settings().value("folder", str(Path.home()))))


def recent_files() -> list[str]:
    return list(settings().value("recent", [], list))  # type: ignore[call-overload]


def remember_file(path: Path) -> None:
    """Or a folder."""
    path, stored = path.resolve(), settings()
    others = [name for name in recent_files() if name != str(path)]
    stored.setValue("recent", [str(path), *others][:_RECENT_FILES])
    stored.setValue("folder", str(path if path.is_dir() else path.parent))
