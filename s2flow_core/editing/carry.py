"""Carrying an edit from the generator's lookalike into the photo.

The photo is moved the way the render moved, and takes on the render's changes of shade. Where
the render shows something that the photo never had, such as teeth, the render itself is used,
in the photo's colours.
"""

from typing import NamedTuple

import cv2
import numpy as np

from ..box import Box
from ..labels import BROWS, EYES, Label
from ..photo.face import Face
from .change import Change
from .fields import (
    FIELD_SIDE,
    around,
    blur,
    box_around,
    field_labels,
    filled_in,
    grown,
    luminance,
    mix,
    ramp,
    resized,
    scaled,
    spread,
    to_float,
)
from .portrait import ParsedFace
from .regions import (
    BARE,
    MATERIALS,
    WORN,
    among,
    eyes_behind_new_lenses,
    fresh_share,
    reshape_opacity,
    reshaped_region,
    seam_opacity,
)
from .restyling import Restyling
from .texture import Texture

_WINDOW_MARGIN = 16  # in the fields' pixels: what moves in comes from here
_DETAIL = 7  # the radius that parts lines from shading
_ABOVE_A_BEARD = np.arange(FIELD_SIDE)[:, None] < 0.64 * FIELD_SIDE
_FLARE = 0.08  # keeps ratios of near-black colours sane
_LINE_BOOST = 0.3  # the generator draws wrinkles fainter than a camera does
_LIT_LIKE_SKIN = (Label.GLASSES, *EYES, *BROWS)
_UNTINTED = (Label.MOUTH, Label.EARRING, Label.GLASSES, *EYES)
_OWN_COLOUR = (Label.HAIR, Label.UPPER_LIP, *BROWS)  # more of these matches what there was


class View(NamedTuple):
    picture: np.ndarray  # RGB bytes of any side; while it is worked on, floats at FIELD_SIDE
    labels: np.ndarray  # FIELD_SIDE square


def carry(
    parsed: ParsedFace,
    photo: View,
    before: View,
    after: View,
    painted: np.ndarray,
    restyling: Restyling | None,
    texture: Texture,
) -> Change:
    """`before` is the render of `photo`, and `after` follows the labels in `painted`."""
    # What to do is worked out on small pictures. Only the touched square is done at full size.
    painted = field_labels(painted)
    real, old, new = (_small(view) for view in (photo, before, after))
    reshaped = reshaped_region(real.labels, painted, old.labels, new.labels)
    opacity = reshape_opacity(reshaped, real.labels, new.labels)
    if restyling:
        opacity = np.maximum(opacity, restyling.opacity(real.labels, old.labels, new.labels))
    opacity *= seam_opacity(parsed.face, parsed.photo.size, FIELD_SIDE)
    # Each render gets the photo's skin colour, so that no edit lightens or darkens the person.
    bare = (real.labels == Label.SKIN) & (old.labels == Label.SKIN) & (new.labels == Label.SKIN)
    bare &= (around(reshaped, 12, 13) == 0) & _ABOVE_A_BEARD
    if bare.sum() < 100:
        bare = real.labels == Label.SKIN
    old_grading = _grading(old, real, bare)
    new_grading = old_grading if restyling and restyling.custom else _grading(new, real, bare)
    old, new = (
        View(cv2.transform(view.picture, grading), view.labels)
        for view, grading in ((old, old_grading), (new, new_grading))
    )

    window = _Window(
        box_around(opacity > 0, _WINDOW_MARGIN).squared(FIELD_SIDE), len(after.picture)
    )
    motion = _motion(real, old, new, reshaped, window)
    moved = _moved(old, motion)
    own_motion = scaled(motion, opacity)
    moved_labels = _warp(real.labels, own_motion, cv2.INTER_NEAREST)
    fresh = fresh_share(
        reshaped, moved_labels, moved.labels, new.labels, new.picture - moved.picture
    )

    def graded(render: View, grading: np.ndarray) -> np.ndarray:
        return texture.soften(
            cv2.transform(window.cut(render.picture).astype(np.float32), grading / 255)
        )

    drawn, moved_before = (
        graded(after, new_grading),
        window.warp(graded(before, old_grading), motion),
    )
    moved_photo = window.warp(to_float(window.cut(photo.picture)), own_motion)
    # The generator's grain stays put as the face moves, so its finest changes are only noise.
    shading = window.blur(drawn - moved_before, 0.7 if restyling else 1.5)
    fade = np.zeros_like(opacity)
    if (own_eyes := eyes_behind_new_lenses(real.labels, painted)) is not None:
        shading = mix(shading, window.blur(shading, 9), resized(window.of(own_eyes), len(drawn)))
        fresh *= 1 - own_eyes
    if restyling:
        own = around(among(moved_labels, (Label.MOUTH, *EYES)), 0, 4)  # no second iris or teeth
        fade = _smoothing(old, new, real.labels, restyling.youth)
        residual = moved_photo - moved_before
        shading += _LINE_BOOST * np.minimum(shading - window.blur(shading, _DETAIL), 0)
        shading = scaled(shading, window.of(1 - own))
        shading -= scaled(residual - window.blur(residual, _DETAIL), window.of(fade))
    difference = shading
    if fresh.any():
        generated = _tinted(drawn, window.of(_tint(real, old, new)))
        if backdrop := _backdrop(real, new, painted, reshaped):
            colour, share = (resized(window.of(field), len(drawn)) for field in backdrop)
            generated = mix(generated, colour, share)
        if any(texture.grain):
            generated += cv2.cvtColor(texture.noise(window.pixels.slices), cv2.COLOR_GRAY2RGB)
        difference = mix(shading, generated - moved_photo, resized(window.of(fresh), len(drawn)))
    fade = window.of(opacity * (fade + fresh * (1 - fade)))
    offset = scaled(difference, window.of(opacity)) + scaled(moved_photo, fade)
    shift = window.of(own_motion) * window.zoom
    return Change(window.frame(parsed.face), window.of(opacity > 0), fade, offset, shift)


class _Window(NamedTuple):
    """A square of the crop."""

    box: Box  # in the fields' pixels
    side: int  # of the whole crop, as the renders have it

    @property
    def zoom(self) -> float:
        return FIELD_SIDE / self.box.size[0]

    @property
    def pixels(self) -> Box:
        return self.box.rescaled(FIELD_SIDE, self.side)

    def frame(self, face: Face) -> Face:
        top, left, bottom, right = self.box
        inner = Face(complex(left + right - 1, top + bottom - 1) / 2, (right - left) / 2)
        return face.lift(inner, FIELD_SIDE)

    def of(self, field: np.ndarray) -> np.ndarray:
        return field[self.box.slices]

    def cut(self, picture: np.ndarray) -> np.ndarray:
        return resized(picture, self.side)[self.pixels.slices]

    def blur(self, picture: np.ndarray, radius: float) -> np.ndarray:
        return blur(picture, radius * self.zoom)

    def warp(self, picture: np.ndarray, motion: np.ndarray) -> np.ndarray:
        return _warp(picture, self.of(motion) * self.zoom, cv2.INTER_CUBIC)


def _small(view: View) -> View:
    return View(to_float(resized(view.picture, FIELD_SIDE)), view.labels)


def replace_head(parsed: ParsedFace, photo: View, after: View) -> Change:
    """The render's own head, for a borrowed style, in the photo's surroundings."""
    picture, photo, after = to_float(after.picture), _small(photo), _small(after)
    surroundings = (Label.BACKGROUND, Label.CLOTHES)
    behind = among(after.labels, surroundings)
    opacity = around(~(behind & among(photo.labels, surroundings)), 2, 14)
    opacity *= seam_opacity(parsed.face, parsed.photo.size, FIELD_SIDE)
    tint = 1 + scaled(_tint(photo, after, after) - 1, blur(behind.astype(np.float32), 2))
    picture = _tinted(picture, tint)
    if parsed.photo.grey:
        picture = cv2.merge([luminance(picture)] * 3)
    return Change(parsed.face, opacity > 0, opacity, scaled(picture, opacity))


def _tinted(picture: np.ndarray, tint: np.ndarray) -> np.ndarray:
    return (picture + _FLARE) * resized(tint, len(picture)) - _FLARE


def _grading(render: View, photo: View, bare: np.ndarray) -> np.ndarray:
    """The colour matrix that gives a render the photo's skin, and makes it grey if the photo is."""
    skin = bare.view(np.uint8)
    real, rendered = (np.array(cv2.mean(view.picture, skin)[:3]) + 0.02 for view in (photo, render))
    saturation = min(
        1, (np.ptp(real) / real.max() + 1e-6) / (0.6 * np.ptp(rendered) / rendered.max() + 1e-6)
    )
    matrix = (1 - saturation) / 3 + saturation * np.eye(3)
    return (real / (matrix @ rendered))[:, None] * matrix


def _motion(
    photo: View, before: View, after: View, reshaped: np.ndarray, window: _Window
) -> np.ndarray:
    """Where each pixel of `after` was in `before`, in sides of the crop."""
    first, second = (
        cv2.convertScaleAbs(luminance(window.of(view.picture)), alpha=255)
        for view in (after, before)
    )
    tracker = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    tracker.setFinestScale(0)
    tracker.setPatchStride(4)
    motion = np.zeros((FIELD_SIDE, FIELD_SIDE, 2), np.float32)
    window.of(motion)[:] = tracker.calc(first, second, np.zeros((*first.shape, 2), np.float32))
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
        return spread(view.picture + _FLARE, grown(region, -2), reach) + 1e-3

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


def _backdrop(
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


def _detail(picture: np.ndarray) -> np.ndarray:
    return picture - blur(picture, _DETAIL)


def _smoothing(before: View, after: View, labels: np.ndarray, youth: float) -> np.ndarray:
    """Where the render's skin grew smoother, the photo's own lines fade as much.

    Fitting misses many of those lines, so a younger face loses a share of them in any case.
    """
    skin = grown(among(labels, BARE), -6)
    energies = [np.square(_detail(luminance(view.picture))) for view in (before, after)]
    old, new = cv2.split(spread(np.dstack(energies), skin, 16))
    return np.clip(1 - (new + 2e-5) / (old + 2e-5), 0.7 * youth**0.6, 0.75) * ramp(
        blur(skin, 3), 0.2, 0.9
    )
