"""What `s2flow desktop` does."""

import re
import shutil
import sys
import sysconfig
from argparse import Namespace
from pathlib import Path

import platformdirs

from s2flow_core import FileError, S2FlowError
from s2flow_core.errors import reason_for
from s2flow_core.shipped import RESOURCES


def run_desktop(_: Namespace) -> int:
    if sys.platform != "linux":
        raise S2FlowError("Desktop entries are for Linux.")
    data = platformdirs.user_data_path()
    entry, icon = (
        data / "applications/s2flow.desktop",
        data / "icons/hicolor/scalable/apps/s2flow.svg",
    )
    text = (RESOURCES / entry.name).read_text("utf-8")
    # A virtual environment's commands are not on the desktop's PATH.
    if (program := Path(sysconfig.get_path("scripts"), "s2flow")).exists():
        text = text.replace("Exec=s2flow", f"Exec={_quoted(str(program))}")
    try:
        for path in (entry, icon):
            path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(RESOURCES / "icon.svg", icon)
        entry.write_text(text, "utf-8")
    except OSError as error:
        raise FileError(f"Cannot write in {data}: {reason_for(error)}.") from error
    print(f"Wrote {entry} and {icon}. Delete them to undo this.")
    return 0


def _quoted(word: str) -> str:
    """By the Desktop Entry Specification, which escapes once for the command and once more."""
    escaped = re.sub(r'["`$\\]', r"\\\g<0>", word)
    return '"' + escaped.replace("\\", "\\\\").replace("%", "%%") + '"'
