"""Checking the label arrays that callers pass in."""

import numpy as np

from ..errors import EditError
from ..labels import LABEL_COUNT, MASK_SIDE


def checked_mask(mask: np.ndarray, sides: tuple[int, ...] = (MASK_SIDE,)) -> np.ndarray:
    return checked_layer(mask, sides, LABEL_COUNT - 1, "A mask", "label ids")


def checked_layer(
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
