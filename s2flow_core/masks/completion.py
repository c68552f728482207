"""From the mask that was painted to the one that was meant."""

import cv2
import numpy as np

from ..imageops.morphology import close, connected_to, dilate, distance_to, feather
from ..labels import BROWS, EYES, LIPS, LIPS_AND_MOUTH, MASK_SIDE, Label, among
from .parts import UNDRAWABLE, WORN_REACH

_COVERS = (Label.GLASSES, Label.HAIR, Label.HAT)
# Each pair's distance from the middle and its height, then its radii.
_USUAL_PLACES = ((EYES, (63, 241), (23, 9)), (BROWS, (68, 207), (38, 8)))


def complete(painted: np.ndarray, original: np.ndarray) -> np.ndarray:
    repainted = painted != original
    if not repainted.any():
        return original
    # Nothing could be drawn for teeth and lips away from the mouth, or for a new hat.
    mouth, was_mouth = among(painted, LIPS_AND_MOUTH), among(original, LIPS_AND_MOUTH)
    stray = mouth & ~connected_to(mouth, feather(was_mouth, 0, 40) > 0) & was_mouth.any()
    stray |= among(painted, UNDRAWABLE) & (distance_to(among(original, UNDRAWABLE)) > WORN_REACH)
    repainted &= ~stray
    meant = painted = np.where(repainted, painted, original)
    for label, finish in ((Label.GLASSES, _with_lenses), (Label.MOUTH, _with_lips)):
        if (painted[repainted] == label).any():
            meant = np.where(repainted, painted, finish(meant, original))
    uncovered = repainted & among(original, _COVERS) & (painted == Label.SKIN)
    return _with_hidden_features(meant, uncovered) if uncovered.any() else meant


def _with_hidden_features(mask: np.ndarray, uncovered: np.ndarray) -> np.ndarray:
    """Skin painted over sunglasses or a fringe does not mean a face without eyes or brows."""
    result = mask.copy()
    for pair, (x, y), radii in _USUAL_PLACES:
        for label, other, side in ((*pair, 1), (*pair[::-1], -1)):
            centre, blank = (MASK_SIDE // 2 + side * x, y), np.zeros_like(mask)
            usual = cv2.ellipse(blank, centre, radii, 0, 0, 360, [1], cv2.FILLED) > 0
            mirrored = (mask == other)[:, ::-1]  # the crop is aligned on the eyes
            guess = mirrored if mirrored.sum() > 0.8 * usual.sum() else usual
            own = mask == label
            if pair == BROWS and own.sum() > 0.6 * guess.sum():
                continue
            if pair == EYES and own.sum() > 0.3 * guess.sum():
                # Behind a lens only an eye's middle gets the label, and that alone is a squint.
                guess = dilate(own, 1 if own.sum() > 0.8 * usual.sum() else 2)
            result[guess & uncovered] = label
    return result


def _with_lenses(mask: np.ndarray, original: np.ndarray) -> np.ndarray:
    """People draw glasses as rims, but the label covers the lenses too."""
    rims = close(mask == Label.GLASSES, 4).astype(np.uint8)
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
    upper, lower = (0.8 * max(6, (original == lip).sum(axis=0).max()) * taper for lip in LIPS)

    rows = np.arange(MASK_SIDE)[:, None]
    part = mask[:, columns]
    is_lip = np.isin(part, LIPS)
    free = is_lip | (part == Label.SKIN)
    part[is_lip & (rows >= top) & (rows <= bottom)] = Label.MOUTH
    part[(rows < top) & (is_lip | free & (rows >= top - upper))] = Label.UPPER_LIP
    part[(rows > bottom) & (is_lip | free & (rows <= bottom + lower))] = Label.LOWER_LIP
    result = mask.copy()
    result[:, columns] = part
    return result
