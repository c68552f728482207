"""The eyedropper, which takes a colour from the picture."""

import numpy as np
from PySide6.QtCore import Signal

from .base import Pointer, Tool

_REACH = 2  # in screen pixels: a single pixel of hair or skin is mostly noise


class Dropper(Tool):
    title, icon, key = "Eyedropper", "eyedropper-variant", ""
    hint = "Click a colour in the picture. Esc cancels."
    on_photo = True
    picked = Signal(object)  # Pointer

    def press(self, pointer: Pointer) -> None:
        self.picked.emit(pointer)


def colour_at(pixels: np.ndarray, pointer: Pointer) -> str | None:
    """As #rrggbb, or None off the picture."""
    (x, y), reach = pointer.cell, round(_REACH * pointer.pixel)
    if not (0 <= x < pixels.shape[1] and 0 <= y < pixels.shape[0]):
        return None
    patch = pixels[max(0, y - reach) : y + reach + 1, max(0, x - reach) : x + reach + 1]
    return "#" + np.rint(patch.mean(axis=(0, 1))).astype(np.uint8).tobytes().hex()
