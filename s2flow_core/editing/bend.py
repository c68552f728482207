"""Bending the photo's own pixels to a mask's outlines.

A nose, a brow or a lip that only changes shape keeps its likeness best this way. It also takes up
what the generator left between its outlines and the painted ones.
"""

import cv2
import numpy as np

from ..box import Box
from ..labels import BROWS, EYES, FACE, LIPS_AND_MOUTH, MASK_SIDE, Label
from ..photo.face import Face
from .change import Change
from .fields import FIELD_SIDE, around, box_around, field_labels, resized, scaled
from .regions import WORN, among

# How far, in mask pixels, each part's outline may move before the generator has to draw it.
_REACH = {
    EYES[:1]: 10,
    EYES[1:]: 10,
    (Label.NOSE,): 24,
    BROWS[:1]: 22,
    BROWS[1:]: 22,
    LIPS_AND_MOUTH: 18,
}
_TEETH_REACH = 7
# Parts that never touch share a channel.
_CHANNELS = (
    (Label.NOSE, *LIPS_AND_MOUTH, *BROWS),
    (Label.MOUTH, *EYES),
    FACE,
)
_LEVELS = ((64, 8), (128, 10), (256, 8))  # side and rounds
_STIFFNESS = 2.0  # in each level's pixels
_MARGIN = 44
_CHEEKS = np.s_[280:]
_SPECK = 80  # pixels


def unbendable(start: np.ndarray, painted: np.ndarray) -> np.ndarray:
    """The painted mask, less the strokes that bending alone can follow."""
    strokes, result = start != painted, painted
    if (among(start, FACE) != among(painted, FACE))[_CHEEKS].mean() > 0.08:
        return painted  # the whole head is redrawn, and its parts must go with it
    for part, reach in _REACH.items():
        old, new = among(start, part), among(painted, part)
        touched = strokes & (old | new)
        on_skin = among(start, (Label.SKIN, *part)) & among(painted, (Label.SKIN, *part))
        if not touched.any() or on_skin[touched].mean() < 0.8:
            continue
        box = box_around(old | new, 1).slices
        teeth = (old & (start == Label.MOUTH))[box], (new & (painted == Label.MOUTH))[box]
        if _is_near(old[box], new[box], reach, 2.2) and _is_near(*teeth, _TEETH_REACH, 1.5):
            result = np.where(touched, start, result)
    return result


def _is_near(old: np.ndarray, new: np.ndarray, reach: float, stretch: float) -> bool:
    fewer, more = sorted((old.sum(), new.sum()))
    if more > stretch * fewer + _SPECK:
        return False
    return fewer < _SPECK or all(
        np.quantile(cv2.distanceTransform((~a).view(np.uint8), cv2.DIST_L2, 3)[b], 0.97) <= reach
        for a, b in ((old, new), (new, old))
    )


def outlined_strokes(start: np.ndarray, painted: np.ndarray) -> np.ndarray:
    return (start != painted) & ~_hidden(start, painted)


def _hidden(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Hair has no outline to hold, and bending glasses would bend the eyes behind them."""
    return among(first, WORN) | among(second, WORN)


def bend(face: Face, shown: np.ndarray, painted: np.ndarray, strokes: np.ndarray) -> Change | None:
    """Moves a picture whose labels are `shown` toward `painted`, near the strokes."""
    hidden = _hidden(shown, painted)
    wrong = outlined_strokes(shown, painted) & strokes
    if not wrong.any():
        return None
    near = around(resized(wrong.astype(np.float32), FIELD_SIDE) > 0, 20, _MARGIN)
    near *= around(field_labels(among(shown, FACE) | strokes), 4, 14)  # and not the background
    if not near.any():
        return None
    box = box_around(near > 0, 0).rescaled(FIELD_SIDE, _LEVELS[0][0])
    window = box.rescaled(_LEVELS[0][0], MASK_SIDE).slices
    shift = np.zeros((FIELD_SIDE, FIELD_SIDE, 2), np.float32)
    shift[box.rescaled(_LEVELS[0][0], FIELD_SIDE).slices] = _register(
        _layers(shown[window]), _layers(np.where(hidden, shown, painted)[window]), box
    )
    return Change(face, near > 0, shift=scaled(shift, near / FIELD_SIDE))


def _layers(labels: np.ndarray) -> np.ndarray:
    return cv2.merge([among(labels, part).astype(np.float32) for part in _CHANNELS])


def _register(source: np.ndarray, target: np.ndarray, box: Box) -> np.ndarray:
    """Where each pixel of the target lies in the source: Thirion's demons, coarse to fine."""
    shift: np.ndarray = np.zeros((1, 1, 2), np.float32)
    total = np.ones((1, len(_CHANNELS)), np.float32)
    for side, rounds in _LEVELS:
        size = box.rescaled(_LEVELS[0][0], side).size
        moving, fixed = (
            cv2.GaussianBlur(cv2.resize(x, size, interpolation=cv2.INTER_AREA), (0, 0), 1)
            for x in (source, target)
        )
        shift, grid = (
            2 * cv2.resize(shift, size),
            cv2.merge([*np.indices(size[::-1], np.float32)][::-1]),
        )
        for _ in range(rounds):
            moved = cv2.remap(
                moving, grid + shift, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
            )
            error, both = fixed - moved, fixed + moved
            slopes = [cv2.Sobel(both, -1, *axis, scale=1 / 16) for axis in ((1, 0), (0, 1))]
            pull = [cv2.transform(error * slope, total) for slope in slopes]
            trust = cv2.transform(slopes[0] ** 2 + slopes[1] ** 2 + 0.3 * error**2, total)
            spread = cv2.GaussianBlur(cv2.merge([*pull, trust]), (0, 0), _STIFFNESS)
            shift = cv2.GaussianBlur(shift + spread[..., :2] / (spread[..., 2:] + 4e-3), (0, 0), 1)
    return shift
