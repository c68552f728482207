"""What the user asks for."""

import difflib
import re
from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from numbers import Real
from types import MappingProxyType

import numpy as np

from ..errors import EditError
from ..labels import LABEL_COUNT, MASK_SIDE, WIDE_SIDE
from ..masks.borrowing import BorrowedPart, check_shown, with_borrowed
from ..masks.checks import checked_layer, checked_mask
from ..masks.posing import posed
from ..masks.wide import CROP, frame_of, in_crop, laid_over, narrowed, padded
from ..photo.face import Face
from ..sliders.custom import CustomSlider
from ..sliders.table import SLIDERS

_SIDES = MASK_SIDE, WIDE_SIDE

LAYERS = ("mask", "corrected", "locked", "overpaint")  # the fields of an Edit that are pictures
COLOURED = {
    "hair": "Hair",
    "brows": "Brow",
    "eyes": "Eye",
    "lips": "Lip",
    "teeth": "Tooth",
    "glasses": "Frame",
}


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
    colours: Mapping[str, str] = field(default_factory=dict)  # as #rrggbb
    parts: Mapping[str, BorrowedPart] = field(default_factory=dict)
    # Strokes on top of what the parts and shape sliders make: each label plus 1, or 0 for none.
    overpaint: np.ndarray | None = field(default=None, repr=False)
    amounts: Mapping[str, float] = field(default_factory=dict)  # each entry's strength, by its key
    off: Set[str] = frozenset()  # the keys of entries that are switched off

    def __post_init__(self) -> None:
        checked = {
            "mask": None if self.mask is None else checked_mask(self.mask, _SIDES),
            "corrected": None if self.corrected is None else checked_mask(self.corrected, _SIDES),
            "locked": None if self.locked is None else _checked_locks(self.locked),
            "style": MappingProxyType({k: _checked_slider(k, v) for k, v in self.style.items()}),
            "custom": MappingProxyType({k: _checked_custom(k, v) for k, v in self.custom.items()}),
            "strength": _checked_number("Strength", self.strength, 0, 1),
            "colours": MappingProxyType(
                {k: _checked_colour(k, v) for k, v in self.colours.items()}
            ),
            "parts": MappingProxyType({k: _checked_part(k, v) for k, v in self.parts.items()}),
            "overpaint": None if self.overpaint is None else _checked_overpaint(self.overpaint),
            "amounts": MappingProxyType(
                {_checked_key(k): _checked_number(k, v, 0, 1) for k, v in self.amounts.items()}
            ),
            "off": frozenset(map(_checked_key, self.off)),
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

    def share(self, key: str) -> float:
        """How much of one entry shows, before `strength`."""
        return 0 if key in self.off else self.amounts.get(key, 1)

    @property
    def values(self) -> dict[str, float]:
        """Of the built-in sliders, each times its share."""
        return {name: value * self.share(f"slider:{name}") for name, value in self.style.items()}

    @property
    def shapes(self) -> dict[str, float]:
        """The values of the sliders that change the mask."""
        return {k: v for k, v in self.values.items() if v and SLIDERS[k].source == "shape"}

    @property
    def worn(self) -> dict[str, BorrowedPart]:
        """The parts that show."""
        return {k: v for k, v in sorted(self.parts.items()) if self.share(f"part:{k}")}

    def under_shapes(self, parsed: np.ndarray) -> np.ndarray:
        """The labels that the parts and shape sliders act on."""
        start = self.start_from(parsed)
        return start if self.mask is None else laid_over(self.mask, start)

    def painted_over(self, parsed: np.ndarray) -> np.ndarray:
        """The labels that the result should have."""
        labels = self._shaped(self.under_shapes(parsed))
        if self.overpaint is None:
            return labels
        strokes = padded(self.overpaint) if len(labels) == WIDE_SIDE else in_crop(self.overpaint)
        return np.where(strokes, strokes - 1, labels)

    def unpainted(self, parsed: np.ndarray) -> np.ndarray:
        """The same without any stroke."""
        return self._shaped(self.start_from(parsed))

    def repainted(self, labels: np.ndarray, parsed: np.ndarray) -> "Edit":
        """The edit whose `painted_over` gives these labels. `parsed` is wide."""
        under = self.unpainted(parsed)
        labels = laid_over(labels, self.painted_over(parsed))
        if not (self.shapes or self.worn):
            return replace(self, mask=narrowed(labels, under), overpaint=None)
        strokes = (labels + 1) * (labels != under)
        if np.count_nonzero(strokes) == np.count_nonzero(in_crop(strokes)):
            strokes = in_crop(strokes)
        return replace(self, mask=None, overpaint=strokes if strokes.any() else None)

    def with_parts(self, wide: np.ndarray) -> np.ndarray:
        for name, part in self.worn.items():
            wide = with_borrowed(wide, name, part)
        return wide

    def _shaped(self, labels: np.ndarray) -> np.ndarray:
        if not (self.shapes or self.worn):
            return labels
        wide = self.with_parts(padded(labels)).copy()
        wide[CROP.slices] = posed(in_crop(wide), self.shapes)
        return wide if len(labels) == WIDE_SIDE else in_crop(wide)

    def is_like(self, other: "Edit", parsed: np.ndarray) -> bool:
        def settings(edit: Edit) -> object:
            values = {key: v for key, v in (*edit.style.items(), *edit.custom.items()) if v}
            tables = map(dict, (edit.colours, edit.parts, edit.amounts))
            return values, edit.strength, edit.look, edit.off, *tables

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
        painted = carried(self.under_shapes(old_parsed), self.start_from(old_parsed), start)
        return replace(
            self,
            corrected=None if self.corrected is None else start,
            mask=narrowed(painted, start),
            locked=None if self.locked is None else moved(self.locks),
            overpaint=None if self.overpaint is None else moved(padded(self.overpaint)),
        )


def _checked_locks(locked: np.ndarray) -> np.ndarray:
    locked = np.asarray(locked)
    return checked_layer(
        locked * 255 if locked.dtype == bool else locked, _SIDES, 255, "A lock", "numbers"
    )


def _checked_overpaint(overpaint: np.ndarray) -> np.ndarray:
    return checked_layer(overpaint, _SIDES, LABEL_COUNT, "An overpaint", "numbers")


def _checked_colour(name: str, colour: str) -> str:
    if name not in COLOURED:
        raise EditError(f"Cannot colour {name!r}. The choices are {', '.join(COLOURED)}.")
    if not (isinstance(colour, str) and re.fullmatch("#[0-9a-fA-F]{6}", colour)):
        raise EditError(f"The colour of {name} must be as in #3050b0, not {colour!r}.")
    return colour.lower()


def _checked_part(name: str, part: BorrowedPart) -> BorrowedPart:
    if not isinstance(part, BorrowedPart):
        raise EditError(f"{name} must be a BorrowedPart, as `Editor.borrow` gives.")
    check_shown(part.mask, name)
    return part


def _checked_key(key: str) -> str:
    if not (
        isinstance(key, str) and re.fullmatch("look|(paint|slider|custom|colour|part):.+", key)
    ):
        raise EditError(f"{key!r} names no entry of an edit, as slider:age would.")
    return key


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
