"""From the pixels of a mask file to labels."""

import cv2
import numpy as np

from ..errors import EditError
from ..labels import LABEL_COUNT, PALETTE, Label
from .soft_edges import spread_of, unblend

# CelebAMask-HQ's own colouring script differs from its other tools in this one.
_OTHER_RIGHT_BROW = (255, 204, 204)
_TOLERANCE = 12  # a channel, for the rounding of a palette or a colour conversion
_FLAT = 4
_MISFIT = 48
_SOFT_IDS = 5  # this many different ids strewn along edges are a blur, not thin parts


def is_standard_palette(colours: np.ndarray) -> bool:
    """Whether more pixels have the colour of a label, background apart, than have none."""
    labels = _matching(colours, PALETTE, _TOLERANCE)
    unknown = labels == LABEL_COUNT
    return bool(np.count_nonzero(labels[~unknown]) > unknown.sum())


def labels_of_colours(colours: np.ndarray) -> np.ndarray:
    palette = PALETTE.copy()
    if cv2.inRange(colours, _OTHER_RIGHT_BROW, _OTHER_RIGHT_BROW).any():
        palette[Label.RIGHT_BROW] = _OTHER_RIGHT_BROW
    exact = _matching(colours, palette, 0)
    inexact = exact == LABEL_COUNT
    if not inexact.any():
        return exact
    labels = _matching(colours, palette, _TOLERANCE)
    unknown = labels == LABEL_COUNT
    _refuse_any(colours, unknown & ((spread_of(colours, 5) == 0) | (unknown.mean() > 0.5)))
    solid = ~unknown & (spread_of(colours) <= _FLAT)
    if not labels[solid].any():  # a dark photo, say
        _refuse_any(colours, inexact)
    blended = ~solid & (spread_of(inexact.view(np.uint8)) | inexact).view(bool)
    if blended.any():
        labels[blended], misfit = unblend(colours, palette, labels, solid, blended)
        stray = np.zeros_like(blended)
        stray[blended] = misfit > _MISFIT
        # Where three labels meet, a few pixels fit no blend of two.
        if stray.sum() > 0.25 * unknown.sum():
            _refuse_any(colours, stray & unknown)
    return labels


def labels_of_ids(ids: np.ndarray) -> np.ndarray:
    """A soft edge between two ids passes through all those between them."""
    kernel = np.ones((3, 3), np.uint8)
    low, high = cv2.erode(ids, kernel), cv2.dilate(ids, kernel)
    solid, between = low == high, (low < ids) & (ids < high)
    strewn = [
        label
        for label in np.unique(ids[between])
        if (between & (ids == label)).sum() > 8 + 4 * _near_own_core(ids == label, solid, between)
    ]
    if len(strewn) < _SOFT_IDS or solid.mean() < 0.5:
        return ids
    labels, ramp = ids.copy(), np.arange(LABEL_COUNT)[:, None] * _MISFIT
    blended = ~solid & (spread_of(between.view(np.uint8)) | between).view(bool)
    labels[blended], _ = unblend(ids[..., None] * np.int16(_MISFIT), ramp, ids, solid, blended)
    return labels


def _near_own_core(region: np.ndarray, solid: np.ndarray, among: np.ndarray) -> int:
    near = cv2.dilate((region & solid).view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)
    return int((near & region & among).sum())


def _matching(colours: np.ndarray, palette: np.ndarray, tolerance: int) -> np.ndarray:
    """Each pixel's label, or LABEL_COUNT where it has no label's colour."""
    labels = np.full(colours.shape[:2], LABEL_COUNT, np.uint8)
    for label, colour in enumerate(palette.astype(int)):
        labels[cv2.inRange(colours, colour - tolerance, colour + tolerance) > 0] = label
    return labels


def _refuse_any(colours: np.ndarray, stray: np.ndarray) -> None:
    if stray.any():
        y, x = np.unravel_index(stray.argmax(), stray.shape)
        raise EditError(
            f"the colour {tuple(colours[y, x].tolist())} at x={x}, y={y} is no label's. "
            "Paint in the mask's own colours at full opacity, and save as PNG."
        )
