"""From the mask that was painted to the one that was meant. Painted pixels always stand."""

import cv2
import numpy as np

from ..labels import MASK_SIDE, Label
from .fields import grown

_LIPS = (Label.UPPER_LIP, Label.LOWER_LIP)


def interpret(painted: np.ndarray, original: np.ndarray) -> np.ndarray:
    meant, repainted = painted, painted != original
    for label, complete in ((Label.GLASSES, _with_lenses), (Label.MOUTH, _with_lips)):
        if (painted[repainted] == label).any():
            meant = np.where(repainted, painted, complete(meant, original))
    return meant


def _with_lenses(mask: np.ndarray, original: np.ndarray) -> np.ndarray:
    """People draw glasses as rims, but the label covers the lenses too."""
    rims = grown(grown(mask == Label.GLASSES, 4), -4).astype(np.uint8)
    outlines, _ = cv2.findContours(rims, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    enclosed = cv2.drawContours(rims, outlines, -1, [1], cv2.FILLED) > 0
    bare = np.isin(original, (Label.SKIN, Label.NOSE))
    return np.where(enclosed & bare, np.uint8(Label.GLASSES), mask)


def _with_lips(mask: np.ndarray, original: np.ndarray) -> np.ndarray:
    """People draw a smile as one white stroke. The person's own lips go round it."""
    mouth = mask == Label.MOUTH
    (columns,) = np.nonzero(mouth.any(axis=0))
    top = mouth.argmax(axis=0)[columns]
    bottom = MASK_SIDE - 1 - mouth[::-1].argmax(axis=0)[columns]
    across = np.linspace(-1, 1, len(columns) + 2)[1:-1]
    taper = (1 - across**2) ** 0.5
    # Lips thin as they stretch.
    upper, lower = (0.8 * max(6, (original == lip).sum(axis=0).max()) * taper for lip in _LIPS)

    rows = np.arange(MASK_SIDE)[:, None]
    part = mask[:, columns]
    is_lip = np.isin(part, _LIPS)
    free = is_lip | (part == Label.SKIN)
    part[is_lip & (rows >= top) & (rows <= bottom)] = Label.MOUTH
    part[(rows < top) & (is_lip | free & (rows >= top - upper))] = Label.UPPER_LIP
    part[(rows > bottom) & (is_lip | free & (rows <= bottom + lower))] = Label.LOWER_LIP
    result = mask.copy()
    result[:, columns] = part
    return result
