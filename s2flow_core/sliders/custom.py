"""Sliders that users make from example photos, and the folder that keeps them."""

from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..errors import EditError
from ..named_files import Json, NamedFiles
from .table import SLIDERS

FORMAT = 1

_LONGEST_STEP = 100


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

    def to_json(self) -> Json:
        return {"name": self.name, "step": self.step}

    @classmethod
    def from_json(cls, entry: Json, taken: Container[str] = ()) -> "CustomSlider":
        """If its name is now built in, it gets one that is not `taken`."""
        return cls(_FILES.usable_name(entry["name"], taken), entry["step"])

    def save(self) -> Path:
        """Among the user's sliders, in place of one of the same name."""
        return _FILES.save(self.to_json())


_FILES: NamedFiles[CustomSlider] = NamedFiles(
    "slider", FORMAT, CustomSlider.from_json, (*SLIDERS, "strength")
)
check_name, saved_sliders, remove_slider = _FILES.check_name, _FILES.saved, _FILES.remove
