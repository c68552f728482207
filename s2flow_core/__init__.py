"""S²-Flow: edit a portrait by repainting its mask and moving sliders."""

from typing import TYPE_CHECKING

from .document.edit import Edit, Look
from .document.entries import entries_of, without_entry
from .document.pasting import pasted
from .document.presets import Preset, remove_preset, saved_presets
from .document.project import Project, Snapshot
from .errors import EditError, FileError, ModelError, NoFaceError, S2FlowError
from .labels import Label
from .masks.borrowing import BorrowedPart
from .masks.parts import PARTS
from .masks.shaping import with_part_of
from .sliders.custom import CustomSlider, saved_sliders
from .sliders.table import SLIDERS

if TYPE_CHECKING:
    from .editor import Editor

__all__ = [
    "PARTS",
    "SLIDERS",
    "BorrowedPart",
    "CustomSlider",
    "Edit",
    "EditError",
    "Editor",
    "FileError",
    "Label",
    "Look",
    "ModelError",
    "NoFaceError",
    "Preset",
    "Project",
    "S2FlowError",
    "Snapshot",
    "entries_of",
    "pasted",
    "remove_preset",
    "saved_presets",
    "saved_sliders",
    "with_part_of",
    "without_entry",
]


def __getattr__(name: str) -> type:
    """Torch takes seconds to import, which the window and `--help` should not wait for."""
    if name == "Editor":
        from .editor import Editor

        return Editor
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
