"""Carrying an edit from the generator's lookalike into the photo.

The photo is moved the way the render moved, and takes on the render's changes of shade. Where
the render shows something that the photo never had, such as teeth, the render itself is used,
in the photo's colours.
"""

from typing import NamedTuple

import cv2
import numpy as np

from ..labels import BROWS, EARS, EYES, FACE, LIPS_AND_MOUTH, Label
from ..photo.face import Face
from .change import Change
from .colour import blur, grown, luminance, mix, ramp, resized, spread

FIELD_SIDE = 256  # motion and opacity are smooth, whatever the picture's resolution

_WORN = (Label.GLASSES, Label.HAIR, Label.HAT, Label.EARRING, Label.NECKLACE)
_BARE = (Label.SKIN, Label.NOSE, Label.NECK, *EARS)
# Labels that pass for each other, and how far the colour of each varies in one place.
_MATERIALS = (
    _BARE,
    (Label.UPPER_LIP, Label.LOWER_LIP),
    (Label.HAIR,),
    (Label.BACKGROUND,),
    (Label.CLOTHES,),
    (Label.HAT,),
    BROWS,
    EYES,
    (Label.MOUTH,),
    (Label.GLASSES,),
    (Label.EARRING, Label.NECKLACE),
)
_TINTED = 6  # the first six materials take the photo's local colour
_MATERIAL_OF = np.array(
    [next(i for i, labels in enumerate(_MATERIALS) if label in labels) for label in Label], np.uint8
)


class View(NamedTuple):
    picture: np.ndarray  # float RGB in [0, 1], at any one side
    labels: np.ndarray  # FIELD_SIDE square


def carry(
    face: Face, photo: View, before: View, after: View, painted: np.ndarray, restyled: bool
) -> Change:
    """`before` is the render of `photo`, and `after` follows the labels in `painted`."""
    side = len(photo.picture)
    strokes = painted != photo.labels
    reshaped = _reshaped(strokes, painted, photo, before, after)
    alpha = _opacity(reshaped, photo.labels, after.labels)
    skin = ramp(blur(np.isin(photo.labels, (*FACE, *_BARE)).astype(np.float32), 4), 0.55, 0.98)
    if restyled:
        alpha = np.maximum(alpha, skin)

    before, after = _graded(photo, before, after, face)
    motion = _motion(photo, before, after, reshaped, alpha)
    moved_photo, moved_before = (_warp(view.picture, motion) for view in (photo, before))
    moved_labels = _warp(photo.labels, motion, cv2.INTER_NEAREST)
    step = after.picture - moved_before

    fresh = _fresh(reshaped, moved_labels, after.labels, resized(step, FIELD_SIDE))
    generated = after.picture + resized(_tint(photo, before, after.labels), side)
    # The generator's grain stays put as the face moves, so its finest changes are only noise.
    kept = moved_photo + blur(step, 0.8 if restyled else 1.5)
    gain = np.ones_like(alpha)
    if restyled:
        gain = _smoothing(before, after, photo.labels)
        kept += (resized(gain, side)[..., None] - 1) * _detail(moved_photo - moved_before)
    result = mix(kept, generated, resized(fresh, side))
    gain *= 1 - fresh
    offset = result - resized(gain, side)[..., None] * moved_photo
    return Change(face, alpha, gain, offset, motion)


def _reshaped(
    strokes: np.ndarray, painted: np.ndarray, photo: View, before: View, after: View
) -> np.ndarray:
    """The strokes, and what the generator changed to finish them: lips, or the arms of glasses."""
    involved = np.union1d(painted[strokes], photo.labels[strokes])
    if np.isin(involved, LIPS_AND_MOUTH).any():
        involved = np.union1d(involved, LIPS_AND_MOUTH)
    involved = np.setdiff1d(involved, (Label.SKIN, Label.BACKGROUND))
    changed = (after.labels != before.labels) & (after.labels != photo.labels)
    changed &= np.isin(after.labels, involved) | np.isin(before.labels, involved)
    near = grown(strokes, 20) > 0
    if Label.GLASSES in involved:
        near |= (after.labels == Label.GLASSES) != (photo.labels == Label.GLASSES)
    return strokes | (changed & near)


def _opacity(reshaped: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
    def around(region: np.ndarray, solid: float, clear: float) -> np.ndarray:
        distance = cv2.distanceTransform((~region).astype(np.uint8), cv2.DIST_L2, 5)
        return 1 - ramp(np.minimum(distance, FIELD_SIDE) * 512 / FIELD_SIDE, solid, clear)

    # A mouth pulls the cheeks with it.
    mouth = reshaped & (np.isin(old, LIPS_AND_MOUTH) | np.isin(new, LIPS_AND_MOUTH))
    on_face = ramp(blur(np.isin(old, FACE).astype(np.float32), 5), 0.5, 1)
    alpha = np.maximum(around(reshaped, 7, 22), around(mouth, 16, 56) * on_face)
    untouched_eyes = np.isin(old, EYES) & (grown(reshaped & np.isin(new, EYES), 12) == 0)
    untouched_eyes &= (grown(reshaped, 0) == 0) & (grown(new == Label.GLASSES, 8) == 0)
    edge = ramp(np.minimum(np.arange(FIELD_SIDE), np.arange(FIELD_SIDE)[::-1]), 0, 6)
    return alpha * (1 - around(untouched_eyes, 2, 10) * ~reshaped) * np.outer(edge, edge)


def _graded(photo: View, before: View, after: View, face: Face) -> tuple[View, View]:
    """Both renders with the photo's saturation and sharpness."""
    on_face = np.isin(photo.labels, FACE)
    colourfulness = [
        resized(view.picture, FIELD_SIDE)[on_face].std(axis=1).sum() + 1e-3
        for view in (photo, before)
    ]
    saturation = min(1.0, float(colourfulness[0] / colourfulness[1]))
    to_grey = np.tile(np.array([0.299, 0.587, 0.114], np.float32), (3, 1))
    matrix = to_grey + saturation * (np.eye(3, dtype=np.float32) - to_grey)

    def graded(view: View) -> View:
        picture = cv2.transform(view.picture, matrix)
        if face.side < len(picture):
            picture = resized(resized(picture, round(face.side)), len(picture))
        return View(picture, view.labels)

    return graded(before), graded(after)


def _motion(
    photo: View, before: View, after: View, reshaped: np.ndarray, alpha: np.ndarray
) -> np.ndarray:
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
    covering = reshaped & (np.isin(photo.labels, _WORN) | np.isin(after.labels, _WORN))
    still = ramp(blur(grown(covering, 14), 6), 0, 0.8)
    return blur(motion, 2) * (alpha * (1 - still) / FIELD_SIDE)[..., None]


def _warp(picture: np.ndarray, motion: np.ndarray, sampling: int = cv2.INTER_CUBIC) -> np.ndarray:
    side = len(picture)
    shift = resized(motion, side) * side
    y, x = np.indices((side, side), np.float32, sparse=True)
    return cv2.remap(
        picture, x + shift[..., 0], y + shift[..., 1], sampling, None, cv2.BORDER_REFLECT
    )


def _fresh(reshaped: np.ndarray, old: np.ndarray, new: np.ndarray, step: np.ndarray) -> np.ndarray:
    """How far each pixel must come from the generator, because the photo has nothing like it."""
    near = grown(reshaped, 8) > 0
    lenses = (new == Label.GLASSES) & (old != Label.GLASSES)  # the photo shows through them
    other = (_MATERIAL_OF[old] != _MATERIAL_OF[new]) & ~lenses & near
    other |= (new == Label.MOUTH) & (grown(reshaped & (new == Label.MOUTH), 40) > 0)
    unlike = ramp(blur(np.abs(step).max(axis=2), 1.5), 0.08, 0.22) * blur(
        near.astype(np.float32), 3
    )
    return np.maximum(ramp(blur(grown(other, 3), 2.5), 0.1, 0.8), unlike)


def _tint(photo: View, before: View, labels: np.ndarray) -> np.ndarray:
    """What the render's colour lacks of the photo's, taken from the same material nearby."""
    residual = resized(photo.picture - before.picture, FIELD_SIDE)
    real, rendered, wanted = (_MATERIAL_OF[ids] for ids in (photo.labels, before.labels, labels))
    tint = np.zeros_like(residual)
    for material in range(_TINTED):
        if (wanted == material).any():
            known = grown((real == material) & (rendered == material), -2)
            field = spread(residual, known, 10)
            np.copyto(tint, field, where=(wanted == material)[..., None])
            if material == 0:  # lenses, brows and eyes are lit as the skin around them is
                on_skin = np.isin(labels, (Label.GLASSES, *BROWS, *EYES))
                np.copyto(tint, field, where=on_skin[..., None])
    return blur(tint, 2)


def _detail(picture: np.ndarray) -> np.ndarray:
    return picture - blur(picture, 7)


def _smoothing(before: View, after: View, labels: np.ndarray) -> np.ndarray:
    """Where the render's skin grew smoother, the photo's own lines fade as much."""
    skin = grown(np.isin(labels, _BARE), -6)
    energies = [
        np.square(_detail(luminance(resized(view.picture, FIELD_SIDE)))) for view in (before, after)
    ]
    old, new = cv2.split(spread(np.dstack(energies), skin, 16))
    ratio = np.clip((new + 2e-5) / (old + 2e-5), 0.3, 1)
    return 1 - (1 - ratio) * ramp(blur(skin, 3), 0.2, 0.9)
