"""Carrying an edit from the generator's lookalike into the photo.

The photo is moved the way the render moved, and takes on the render's changes of shade. Where
the render shows something that the photo never had, such as teeth, the render itself is used,
in the photo's colours.
"""

from typing import NamedTuple

import cv2
import numpy as np

from ..labels import BROWS, EYES, Label
from ..nets.sliders import TRAITS
from ..photo.face import Face
from .change import Change
from .fields import around, blur, grown, luminance, mix, ramp, resized, scaled, spread
from .portrait import ParsedFace
from .regions import (
    BARE,
    MATERIALS,
    WORN,
    among,
    fresh_share,
    reshape_opacity,
    reshaped_region,
    restyle_opacity,
    seam_opacity,
)

FIELD_SIDE = 256  # motion and opacity are smooth, whatever the picture's resolution

_FLARE = 0.08  # keeps ratios of near-black colours sane
_LINE_BOOST = 0.3  # the generator draws wrinkles fainter than a camera does
_LIT_LIKE_SKIN = (Label.GLASSES, *EYES, *BROWS)
_UNTINTED = (Label.MOUTH, Label.EARRING, Label.GLASSES, *EYES)
_OWN_COLOUR = (Label.HAIR, Label.UPPER_LIP, *BROWS)  # more of these matches what there was


class View(NamedTuple):
    picture: np.ndarray  # float RGB in [0, 1], at any one side
    labels: np.ndarray  # FIELD_SIDE square


def carry(
    parsed: ParsedFace,
    photo: View,
    before: View,
    after: View,
    painted: np.ndarray,
    traits: np.ndarray,
) -> Change:
    """`before` is the render of `photo`, and `after` follows the labels in `painted`."""
    face, side = parsed.face, len(photo.picture)
    restyled, youth = traits.any(), max(0.0, -float(traits[TRAITS.index("age")]))
    reshaped = reshaped_region(photo.labels, painted, before.labels, after.labels)
    opacity = reshape_opacity(reshaped, photo.labels, after.labels)
    if restyled:
        opacity = np.maximum(opacity, restyle_opacity(photo.labels, before.labels, after.labels))
    opacity *= seam_opacity(face, parsed.photo.size, FIELD_SIDE)
    before, after = _graded(before, photo, face), _graded(after, photo, face)

    motion = _motion(photo, before, after, reshaped)
    moved_before = _moved(before, motion)
    motion = scaled(motion, opacity)
    moved_photo, moved_labels = _moved(photo, motion)
    step = after.picture - moved_before.picture
    fresh = fresh_share(
        reshaped, moved_labels, moved_before.labels, after.labels, resized(step, FIELD_SIDE)
    )

    # The generator's grain stays put as the face moves, so its finest changes are only noise.
    shading = blur(step, 0.7 if restyled else 1.5)
    fade = np.zeros_like(opacity)
    if restyled:
        own = around(among(moved_labels, (Label.MOUTH, *EYES)), 0, 4)  # no second iris or teeth
        fade = _smoothing(before, after, photo.labels, youth)
        shading += _LINE_BOOST * np.minimum(_detail(shading), 0)
        shading = scaled(shading, 1 - own) - scaled(
            _detail(moved_photo - moved_before.picture), fade
        )
    generated = _tinted(after.picture, _tint(photo, before, after))
    difference = mix(shading, generated - moved_photo, resized(fresh, side))
    fade = opacity * (fade + fresh * (1 - fade))
    offset = scaled(difference, opacity) + scaled(moved_photo, fade)
    return Change(face, opacity > 0, fade, offset, motion)


def replace_head(parsed: ParsedFace, photo: View, after: View) -> Change:
    """The render's own head, for a borrowed style, in the photo's surroundings."""
    surroundings = (Label.BACKGROUND, Label.CLOTHES)
    behind = among(after.labels, surroundings)
    opacity = around(~(behind & among(photo.labels, surroundings)), 2, 14)
    opacity *= seam_opacity(parsed.face, parsed.photo.size, FIELD_SIDE)
    tint = 1 + scaled(_tint(photo, after, after) - 1, blur(behind.astype(np.float32), 2))
    picture = _tinted(after.picture, tint)
    if parsed.photo.grey:
        picture = cv2.merge([luminance(picture)] * 3)
    return Change(parsed.face, opacity > 0, opacity, scaled(picture, opacity))


def _tinted(picture: np.ndarray, tint: np.ndarray) -> np.ndarray:
    return (picture + _FLARE) * resized(tint, len(picture)) - _FLARE


def _graded(render: View, photo: View, face: Face) -> View:
    """The render with the photo's skin colour and sharpness, and grey if the photo is."""
    skin = (among(photo.labels, (Label.SKIN,)) & among(render.labels, (Label.SKIN,))).view(np.uint8)
    real, rendered = (
        np.array(cv2.mean(resized(view.picture, FIELD_SIDE), skin)[:3]) + 0.02
        for view in (photo, render)
    )
    saturation = min(
        1, (np.ptp(real) / real.max() + 1e-6) / (0.6 * np.ptp(rendered) / rendered.max() + 1e-6)
    )
    matrix = (1 - saturation) / 3 + saturation * np.eye(3)
    picture = cv2.transform(render.picture, (real / (matrix @ rendered))[:, None] * matrix)
    if (sharpness := round(1.8 * face.side)) < len(picture):
        picture = resized(resized(picture, sharpness), len(picture))
    return View(picture, render.labels)


def _motion(photo: View, before: View, after: View, reshaped: np.ndarray) -> np.ndarray:
    """Where each pixel of `after` was in `before`, in sides of the crop."""
    first, second = (
        cv2.convertScaleAbs(luminance(resized(view.picture, FIELD_SIDE)), alpha=255)
        for view in (after, before)
    )
    tracker = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    tracker.setFinestScale(0)
    tracker.setPatchStride(4)
    motion = tracker.calc(first, second, np.zeros((FIELD_SIDE, FIELD_SIDE, 2), np.float32))
    # Things put on or taken off cover the face without moving it.
    covering = reshaped & (among(photo.labels, WORN) | among(after.labels, WORN))
    return scaled(blur(motion, 2), (1 - around(covering, 10, 30)) / FIELD_SIDE)


def _moved(view: View, motion: np.ndarray) -> View:
    return View(
        _warp(view.picture, motion, cv2.INTER_CUBIC), _warp(view.labels, motion, cv2.INTER_NEAREST)
    )


def _warp(picture: np.ndarray, motion: np.ndarray, sampling: int) -> np.ndarray:
    side = len(picture)
    y, x = np.indices((side, side), np.float32, sparse=True)
    right, down = cv2.split(resized(motion * side, side))
    return cv2.remap(picture, x + right, y + down, sampling, None, cv2.BORDER_REFLECT)


def _tint(photo: View, before: View, after: View) -> np.ndarray:
    """The gain from the render's colour to the photo's, taken from the same material nearby."""

    def colour(view: View, region: np.ndarray, reach: float) -> np.ndarray:
        return spread(resized(view.picture, FIELD_SIDE) + _FLARE, grown(region, -2), reach) + 1e-3

    tint = np.ones((FIELD_SIDE, FIELD_SIDE, 3), np.float32)
    for material in MATERIALS:
        real, wanted = among(photo.labels, material), among(after.labels, material)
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


def _detail(picture: np.ndarray) -> np.ndarray:
    return picture - blur(picture, 7)


def _smoothing(before: View, after: View, labels: np.ndarray, youth: float) -> np.ndarray:
    """Where the render's skin grew smoother, the photo's own lines fade as much.

    Fitting misses many of those lines, so a younger face loses a share of them in any case.
    """
    skin = grown(among(labels, BARE), -6)
    energies = [
        np.square(_detail(luminance(resized(view.picture, FIELD_SIDE)))) for view in (before, after)
    ]
    old, new = cv2.split(spread(np.dstack(energies), skin, 16))
    return np.clip(1 - (new + 2e-5) / (old + 2e-5), 0.7 * youth**0.6, 0.75) * ramp(
        blur(skin, 3), 0.2, 0.9
    )
