"""What the user asks for."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from types import MappingProxyType

import numpy as np

from ..errors import EditError
from ..labels import LABEL_COUNT, MASK_SIDE
from ..style import SLIDERS


@dataclass(frozen=True, eq=False)
class Edit:
    """A repainted mask (None keeps the portrait's) and slider values. It copies both."""

    mask: np.ndarray | None = field(default=None, repr=False)
    style: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.mask is not None:
            object.__setattr__(self, "mask", checked_mask(self.mask))
        style = {name: _checked_value(name, value) for name, value in self.style.items()}
        object.__setattr__(self, "style", MappingProxyType(style))


def checked_mask(mask: np.ndarray) -> np.ndarray:
    """A read-only copy."""
    mask = np.asarray(mask)
    if mask.shape != (MASK_SIDE, MASK_SIDE):
        raise EditError(f"A mask must be {MASK_SIDE}×{MASK_SIDE}, not of shape {mask.shape}.")
    if mask.dtype.kind not in "iu" or mask.min() < 0 or mask.max() >= LABEL_COUNT:
        raise EditError(f"A mask must hold whole label ids from 0 to {LABEL_COUNT - 1}.")
    mask = mask.astype(np.uint8, order="C")
    mask.flags.writeable = False
    return mask


def _checked_value(name: str, value: float) -> float:
    if name not in SLIDERS:
        close = difflib.get_close_matches(str(name), SLIDERS, 1, 0.8)
        advice = f"Did you mean {close[0]}?" if close else f"The sliders are {', '.join(SLIDERS)}."
        raise EditError(f"Unknown slider {name!r}. {advice}")
    _, low, high, _ = SLIDERS[name]
    if not (isinstance(value, Real) and low <= value <= high):
        raise EditError(f"The slider {name} takes a number from {low} to {high}, not {value!r}.")
    return float(value)
