"""Giving the generator's pictures the photo's colours."""

import cv2
import numpy as np

from ..labels import BROWS, EYES, Label
from .fields import (
    FIELD_SIDE,
    around,
    blur,
    filled_in,
    grown,
    resized,
    spread,
)
from .regions import (
    BARE,
    MATERIALS,
    among,
)
from .views import View

FLARE = 0.08  # keeps ratios of near-black colours sane

_ABOVE_A_BEARD = np.arange(FIELD_SIDE)[:, None] < 0.64 * FIELD_SIDE
_LIT_LIKE_SKIN = (Label.GLASSES, *EYES, *BROWS)
_UNTINTED = (Label.MOUTH, Label.EARRING, Label.GLASSES, *EYES)
_OWN_COLOUR = (Label.HAIR, Label.UPPER_LIP, *BROWS)  # more of these matches what there was


def gradings(photo: View, before: View, after: View, reshaped: np.ndarray) -> list[np.ndarray]:
    """Each render gets the photo's skin colour, so that no edit lightens or darkens the person."""
    skin = photo.labels == Label.SKIN
    bare = skin & (before.labels == Label.SKIN) & (after.labels == Label.SKIN)
    bare &= (around(reshaped, 12, 13) == 0) & _ABOVE_A_BEARD
    return [_grading(view, photo, bare if bare.sum() > 100 else skin) for view in (before, after)]


def tinted(picture: np.ndarray, tint: np.ndarray) -> np.ndarray:
    return (picture + FLARE) * resized(tint, len(picture)) - FLARE


def _grading(render: View, photo: View, bare: np.ndarray) -> np.ndarray:
    """The colour matrix that gives a render the photo's skin, and makes it grey if the photo is."""
    skin = bare.view(np.uint8)
    real, rendered = (np.array(cv2.mean(view.picture, skin)[:3]) + 0.02 for view in (photo, render))
    saturation = min(
        1, (np.ptp(real) / real.max() + 1e-6) / (0.6 * np.ptp(rendered) / rendered.max() + 1e-6)
    )
    matrix = (1 - saturation) / 3 + saturation * np.eye(3)
    return (real / (matrix @ rendered))[:, None] * matrix


def tint_for(photo: View, before: View, after: View) -> np.ndarray:
    """The gain from the render's colour to the photo's, taken from the same material nearby."""

    def colour(view: View, region: np.ndarray, reach: float) -> np.ndarray:
        return spread(view.picture + FLARE, grown(region, -2), reach) + 1e-3

    tint = np.ones((FIELD_SIDE, FIELD_SIDE, 3), np.float32)
    for material in MATERIALS:
        real, wanted = among(photo.labels, material), among(after.labels, material)
        if material[0] == Label.MOUTH and wanted.any():  # beside pale skin, teeth would burn out
            tint[wanted] = min(1, 0.93 / (np.quantile(after.picture[wanted], 0.9) + 1e-3))
        if material[0] in _UNTINTED or not wanted.any() or grown(real, -2).sum() < 8:
            continue
        if material[0] in _OWN_COLOUR:
            gain = colour(photo, real, 40) / colour(after, wanted, 24)
            if Label.HAIR in material:  # its edge is partly backdrop, which must not be tinted
                gain, wanted = gain.clip(0.5, 1.8), grown(wanted, -4) > 0
        else:  # its light and shade line up with the unedited render's, pixel by pixel
            real &= among(before.labels, material)
            gain = colour(photo, real, 10) / colour(before, real, 10)
        if material == BROWS:  # more of a faint brow would not show
            gain = 0.92 * np.minimum(gain, 1)
        if material == BARE:
            wanted |= among(after.labels, _LIT_LIKE_SKIN)
        cv2.copyTo(gain, wanted.view(np.uint8), tint)
    return blur(tint, 2)


def backdrop_for(
    photo: View, after: View, painted: np.ndarray, reshaped: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """The photo's own background, continued behind the person, and where it should show."""
    cleared = reshaped & (painted == Label.BACKGROUND) & (photo.labels != Label.BACKGROUND)
    known = grown(photo.labels == Label.BACKGROUND, -6) * (1 - around(cleared, 16, 17)) > 0.5
    if not cleared.any() or known.sum() < 200:
        return None
    # The generator's outline of the head stands, but not what it drew far from the painted one.
    behind = grown(after.labels == Label.BACKGROUND, -2) + grown(painted == Label.BACKGROUND, -10)
    return filled_in(photo.picture, known), blur(np.minimum(behind, 1), 2.5)
