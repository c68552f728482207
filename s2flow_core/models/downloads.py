"""The only code that uses the network. Each function fills a folder and reports bytes received.

Both run another process, which can be stopped at once however the connection has stalled.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

Received = Callable[[int], None]

_HUB_PROGRAM = Path(__file__).with_name("hub_download.py")
_PIP_LINES = 3  # its last retry has the cause, and two more lines say what it did not find


def from_hub(repo: str, revision: str, file: str, folder: Path, received: Received) -> None:
    """By huggingface_hub, with the user's settings for it. It goes on from a part in the folder."""
    command = ["-P", str(_HUB_PROGRAM), repo, revision, file, str(folder / Path(file).name)]
    quiet = {"HF_HUB_DISABLE_PROGRESS_BARS": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    if errors := _run(command, quiet, folder, received):
        raise ConnectionError(errors[-1])


def from_index(requirement: str, folder: Path, received: Received) -> None:
    """Through pip, which honours the user's index settings. The wheel is never installed."""
    command = ["-I", "-m", "pip", "download", "--quiet", "--no-input", "--no-deps"]
    command += ["--no-cache-dir", "--only-binary=:all:", "--dest", str(folder), requirement]
    # pip downloads into its temporary folder, so that is put where progress is measured.
    with tempfile.TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as temporary:
        settings = {"TMPDIR": temporary, "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
        if errors := _run(command, settings, Path(temporary), received):
            raise ConnectionError(f"pip said: {' '.join(errors[-_PIP_LINES:])}")


def _run(
    arguments: list[str], settings: dict[str, str], watched: Path, received: Received
) -> list[str]:
    """Python with these arguments. If it fails, the lines that it wrote."""
    with (
        tempfile.TemporaryFile("w+", errors="replace") as output,
        subprocess.Popen(
            [sys.executable, *arguments],
            env=os.environ | settings,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
        ) as process,
    ):
        try:
            while process.poll() is None:
                size = 0
                with suppress(FileNotFoundError):  # it was moved meanwhile
                    size = max((path.stat().st_size for path in watched.rglob("*")), default=0)
                received(size)
                time.sleep(0.1)
        finally:
            process.kill()
        output.seek(0)
        lines = [line.strip() for line in output if line.strip()]
    return (lines or [f"it ended with status {process.returncode}"]) if process.returncode else []
