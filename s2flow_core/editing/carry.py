"""Carrying an edit from the generator's lookalike into the photo.

The photo is moved the way the render moved, and takes on the render's changes of shade. Where
the render shows something that the photo never had, such as teeth, the render itself is used,
in the photo's colours.
"""

import cv2
import numpy as np

from ..document.portrait import ParsedFace
from ..labels import Label
from .change import Change
from .colours import backdrop_for, gradings, tint_for, tinted
from .fields import (
    FIELD_SIDE,
    around,
    blur,
    box_around,
    field_labels,
    luminance,
    mix,
    resized,
    scaled,
    to_float,
)
from .regions import (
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
from .views import View, Window, as_field, warped

_WINDOW_MARGIN = 16  # in the fields' pixels: what moves in comes from here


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
    real, old, new = (as_field(view) for view in (photo, before, after))
    reshaped = reshaped_region(real.labels, painted, old.labels, new.labels)
    opacity = reshape_opacity(reshaped, real.labels, new.labels)
    if restyling:
        opacity = np.maximum(opacity, restyling.opacity(real.labels, old.labels, new.labels))
    opacity *= seam_opacity(parsed.face, parsed.photo.size, FIELD_SIDE)
    old_grading, new_grading = gradings(real, old, new, reshaped)
    if restyling and restyling.custom:
        new_grading = old_grading
    old, new = (
        View(cv2.transform(view.picture, grading), view.labels)
        for view, grading in ((old, old_grading), (new, new_grading))
    )

    window = Window(box_around(opacity > 0, _WINDOW_MARGIN).squared(FIELD_SIDE), len(after.picture))
    motion = _motion(real, old, new, reshaped, window)
    moved = _moved(old, motion)
    own_motion = scaled(motion, opacity)
    moved_labels = warped(real.labels, own_motion, cv2.INTER_NEAREST)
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
        fade = restyling.smoothing(old, new, real.labels)
        shading = restyling.shade(shading, moved_photo, moved_before, moved_labels, fade, window)
    difference = shading
    if fresh.any():
        generated = tinted(drawn, window.of(tint_for(real, old, new)))
        if backdrop := backdrop_for(real, new, painted, reshaped):
            colour, share = (resized(window.of(field), len(drawn)) for field in backdrop)
            generated = mix(generated, colour, share)
        if any(texture.grain):
            generated += cv2.cvtColor(texture.noise(window.pixels.slices), cv2.COLOR_GRAY2RGB)
        difference = mix(shading, generated - moved_photo, resized(window.of(fresh), len(drawn)))
    fade = window.of(opacity * (fade + fresh * (1 - fade)))
    offset = scaled(difference, window.of(opacity)) + scaled(moved_photo, fade)
    shift = window.of(own_motion) * window.zoom
    return Change(window.frame(parsed.face), window.of(opacity > 0), fade, offset, shift)


def replace_head(parsed: ParsedFace, photo: View, after: View) -> Change:
    """The render's own head, for a borrowed style, in the photo's surroundings."""
    picture, photo, after = to_float(after.picture), as_field(photo), as_field(after)
    surroundings = (Label.BACKGROUND, Label.CLOTHES)
    behind = among(after.labels, surroundings)
    opacity = around(~(behind & among(photo.labels, surroundings)), 2, 14)
    opacity *= seam_opacity(parsed.face, parsed.photo.size, FIELD_SIDE)
    tint = 1 + scaled(tint_for(photo, after, after) - 1, blur(behind.astype(np.float32), 2))
    picture = tinted(picture, tint)
    if parsed.photo.grey:
        picture = cv2.merge([luminance(picture)] * 3)
    return Change(parsed.face, opacity > 0, opacity, scaled(picture, opacity))


def _motion(
    photo: View, before: View, after: View, reshaped: np.ndarray, window: Window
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
        warped(view.picture, motion, cv2.INTER_CUBIC),
        warped(view.labels, motion, cv2.INTER_NEAREST),
    )
