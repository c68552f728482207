"""What the user asks for."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from types import MappingProxyType

import numpy as np

from ..errors import EditError
from ..labels import LABEL_COUNT, MASK_SIDE, WIDE_SIDE
from ..masks.wide import frame_of, laid_over, narrowed, padded
from ..photo.face import Face
from ..sliders.custom import CustomSlider
from ..sliders.table import SLIDERS

_SIDES = MASK_SIDE, WIDE_SIDE

LAYERS = ("mask", "corrected", "locked")  # the fields of an Edit that are pictures


@dataclass(frozen=True, eq=False)
class Look:
    """Another face's style. It is kept as a latent and its mask, which any flow can encode."""

    w: np.ndarray = field(repr=False)
    mask: np.ndarray = field(repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "w", np.array(self.w, np.float32))
        object.__setattr__(self, "mask", checked_mask(self.mask))
        if self.w.shape != (512,) or not np.isfinite(self.w).all():
            raise EditError("A look's latent must be 512 numbers.")


@dataclass(frozen=True, eq=False)
class Edit:
    """It never changes, and keeps its own copies of arrays. Each is the crop's size, or wide."""

    mask: np.ndarray | None = field(default=None, repr=False)  # None keeps the starting mask
    style: Mapping[str, float] = field(default_factory=dict)
    corrected: np.ndarray | None = field(default=None, repr=False)  # in place of the parser's mask
    locked: np.ndarray | None = field(default=None, repr=False)  # 255 keeps the original pixel
    strength: float = 1.0
    look: Look | None = None
    custom: Mapping[CustomSlider, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        checked = {
            "mask": None if self.mask is None else checked_mask(self.mask, _SIDES),
            "corrected": None if self.corrected is None else checked_mask(self.corrected, _SIDES),
            "locked": None if self.locked is None else _checked_locks(self.locked),
            "style": MappingProxyType({k: _checked_slider(k, v) for k, v in self.style.items()}),
            "custom": MappingProxyType({k: _checked_custom(k, v) for k, v in self.custom.items()}),
            "strength": _checked_number("Strength", self.strength, 0, 1),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    @property
    def locks(self) -> np.ndarray:
        """Wide. A crop's lock that reaches its edge goes on past it, as hair does."""
        if self.locked is None:
            return np.zeros((WIDE_SIDE, WIDE_SIDE), np.uint8)
        return padded(self.locked, on_and_on=True)

    def start_from(self, parsed: np.ndarray) -> np.ndarray:
        """The labels of the unedited photo, given the parser's and at their size."""
        return parsed if self.corrected is None else laid_over(self.corrected, parsed)

    def painted_over(self, parsed: np.ndarray) -> np.ndarray:
        """The labels that the result should have."""
        start = self.start_from(parsed)
        return start if self.mask is None else laid_over(self.mask, start)

    def is_like(self, other: "Edit", parsed: np.ndarray) -> bool:
        def settings(edit: Edit) -> object:
            values = {key: v for key, v in (*edit.style.items(), *edit.custom.items()) if v}
            return values, edit.strength, edit.look

        def layers(edit: Edit) -> tuple[np.ndarray, ...]:
            return edit.start_from(parsed), edit.painted_over(parsed), edit.locks

        return settings(self) == settings(other) and all(
            map(np.array_equal, layers(self), layers(other))
        )

    def realigned(
        self, old: Face, old_parsed: np.ndarray, new: Face, new_parsed: np.ndarray
    ) -> "Edit":
        """The same strokes and locks, on a face that has been framed again. The masks are wide."""

        def moved(layer: np.ndarray) -> np.ndarray:
            return frame_of(old).within(frame_of(new), WIDE_SIDE).place_labels(layer, layer.shape)

        def carried(layer: np.ndarray, under: np.ndarray, onto: np.ndarray) -> np.ndarray:
            return np.where(moved((layer != under).astype(np.uint8)), moved(layer), onto)

        start = carried(self.start_from(old_parsed), old_parsed, new_parsed)
        painted = carried(self.painted_over(old_parsed), self.start_from(old_parsed), start)
        return replace(
            self,
            corrected=None if self.corrected is None else start,
            mask=narrowed(painted, start),
            locked=None if self.locked is None else moved(self.locks),
        )


def checked_mask(mask: np.ndarray, sides: tuple[int, ...] = (MASK_SIDE,)) -> np.ndarray:
    return _checked_layer(mask, sides, LABEL_COUNT - 1, "A mask", "label ids")


def _checked_locks(locked: np.ndarray) -> np.ndarray:
    locked = np.asarray(locked)
    return _checked_layer(
        locked * 255 if locked.dtype == bool else locked, _SIDES, 255, "A lock", "numbers"
    )


def _checked_layer(
    layer: np.ndarray, sides: tuple[int, ...], top: int, name: str, values: str
) -> np.ndarray:
    """Read-only bytes. Such an array is shared as it is, so a long history stays small."""
    layer = np.asarray(layer)
    if layer.shape not in [(side, side) for side in sides]:
        sizes = " or ".join(f"{side}×{side}" for side in sides)
        raise EditError(f"{name} must be {sizes}, not of shape {layer.shape}.")
    if layer.dtype.kind not in "iu" or layer.min() < 0 or layer.max() > top:
        raise EditError(f"{name} must hold whole {values} from 0 to {top}.")
    shared = not layer.flags.writeable and layer.flags.owndata
    layer = layer.astype(np.uint8, order="C", copy=not shared)
    layer.flags.writeable = False
    return layer


def _checked_slider(name: str, value: float) -> float:
    if name not in SLIDERS:
        close = difflib.get_close_matches(str(name), SLIDERS, 1, 0.8)
        advice = f"Did you mean {close[0]}?" if close else f"The sliders are {', '.join(SLIDERS)}."
        raise EditError(f"Unknown slider {name!r}. {advice}")
    return _checked_number(f"The slider {name}", value, SLIDERS[name].low, SLIDERS[name].high)


def _checked_custom(slider: CustomSlider, value: float) -> float:
    if not isinstance(slider, CustomSlider):
        raise EditError(f"{slider!r} is not a CustomSlider. Built-in sliders go in `style`.")
    return _checked_number(f"The slider {slider.name}", value, -1, 1)


def _checked_number(name: str, value: float, low: float, high: float) -> float:
    if not (isinstance(value, Real) and low <= value <= high):
        raise EditError(f"{name} takes a number from {low} to {high}, not {value!r}.")
    return float(value)
