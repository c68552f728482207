"""Sliders that users make from example photos, and the folder that keeps them."""

import hashlib
import json
import logging
import os
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from ..atomic import replacing
from ..errors import EditError, FileError
from .table import SLIDERS

FORMAT = 1

_LONGEST_NAME, _LARGEST_FILE, _LONGEST_STEP = 40, 1 << 16, 100
# Invisible, and part of ordinary spelling: joiners, word breaks, marks of direction, flags' tags.
_JOINERS = dict.fromkeys(
    [0xAD, 0x61C, 0x180E, *range(0x200B, 0x2010), 0x2060, *range(0xE0020, 0xE0080)]
)
_CONTROLS = ("Cc", "Cf", "Cs", "Zl", "Zp")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CustomSlider:
    """From −1 to 1. Its step is in W, so it suits any weights and both model sets."""

    name: str
    step: tuple[float, ...] = field(repr=False)

    def __post_init__(self) -> None:
        check_name(self.name)
        step = np.array(self.step, np.float32)
        if step.shape != (512,) or not np.abs(step).max() < _LONGEST_STEP:
            raise EditError(f"The slider {self.name} needs a step of 512 small numbers.")
        object.__setattr__(self, "step", tuple(step.tolist()))

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "step": self.step}

    @classmethod
    def from_json(cls, entry: dict[str, Any]) -> "CustomSlider":
        return cls(entry["name"], entry["step"])

    def save(self) -> Path:
        """Among the user's sliders, in place of one of the same name."""
        path = _file_of(self.name)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as scratch:
                scratch.write_text(json.dumps({"format": FORMAT} | self.to_json()))
        except OSError as error:
            raise FileError(f"Cannot write {path}: {error.strerror}.") from error
        return path


def check_name(name: str) -> None:
    shown = name.translate(_JOINERS) if isinstance(name, str) else None
    if shown is None or shown != shown.strip() or not _is_one_line(shown):
        raise EditError("A slider's name must be one line of text, with no spaces around it.")
    if not shown or len(name) > _LONGEST_NAME or "=" in name:
        raise EditError(f"A slider's name has 1 to {_LONGEST_NAME} characters, and no '='.")
    if shown.lower() in (*SLIDERS, "strength"):
        raise EditError(f"There is already a built-in slider named {name}.")


def _is_one_line(text: str) -> bool:
    """Unlike `isprintable`, it allows every script's spaces, and letters newer than Python."""
    return not any(unicodedata.category(each) in _CONTROLS for each in text)


def saved_sliders() -> dict[str, CustomSlider]:
    """By name. A file that cannot be read is logged and left alone."""
    sliders = {}
    for path in sliders_folder().glob("*.json"):
        try:
            with path.open("rb") as file:
                entry = json.loads(file.read(_LARGEST_FILE))
            if entry["format"] != FORMAT:
                raise ValueError("it was saved by a newer S²-Flow")
            sliders[entry["name"]] = CustomSlider.from_json(entry)
        except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
            log.warning("Skipped the slider in %s: %s", path, error)
    return dict(sorted(sliders.items()))


def remove_slider(name: str) -> None:
    try:
        _file_of(name).unlink()
    except OSError as error:
        raise FileError(f"Cannot remove the slider {name}: {error.strerror}.") from error


def sliders_folder() -> Path:
    return Path(os.environ.get("S2FLOW_STATE") or platformdirs.user_data_path("s2flow")) / "sliders"


def _file_of(name: str) -> Path:
    """A name may hold anything that a file's name cannot."""
    return sliders_folder() / f"{hashlib.sha256(name.encode()).hexdigest()[:16]}.json"
