"""The stylegan2 set's one outside file, and whether that set is the one to use.

It imports no torch, so the window and `--help` can ask.
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from .outside import STYLEGAN2, RemoteAsset

MODEL_SETS = ("compact", "stylegan2")


def stylegan2_source(folder: Path | None) -> RemoteAsset:
    """The published file, or the user's own, which is converted again whenever it changes."""
    if not (folder and (own := folder / STYLEGAN2.file).is_file()):
        return STYLEGAN2
    place, status = hashlib.sha256(bytes(own.resolve())).hexdigest()[:16], own.stat()
    family = f"{Path(STYLEGAN2.converted).stem}-{place}"
    stem = f"{family}-{status.st_size}-{status.st_mtime_ns}"
    return replace(
        STYLEGAN2, sha256=None, converted=f"{stem}.safetensors", supersedes=f"{family}-*"
    )


def check_record(folder: Path | None) -> Path:
    """Where the self-check's result is kept."""
    return stylegan2_source(folder).cached.with_suffix(".json")


def default_models(folder: Path | None, device: str) -> str:
    with suppress(OSError, ValueError, KeyError):
        passed = (
            device.startswith("cuda") and json.loads(check_record(folder).read_text())["passed"]
        )
        if passed and stylegan2_source(folder).cached.exists():
            return "stylegan2"
    return "compact"
