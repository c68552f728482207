"""From the generator's pictures, before and after, to a layer on the photo.

The tuned generator draws nearly the photo, so the result is its new picture plus the little that
it missed. That residual moves with the face, and is kept as far as the picture kept its detail.
"""

import cv2
import numpy as np

from ..document.portrait import ParsedFace
from ..imageops.colour import FLARE, luminance, to_float
from ..imageops.filters import FIELD_SIDE, blur, gaussian, mix, resized, scaled
from ..imageops.morphology import box_around, distance_to
from ..imageops.warps import optical_flow, warped
from ..labels import BARE, MASK_SIDE, Label, among
from .layer import Layer
from .lighting import Lighting
from .matching import matches
from .new_hair import over_own_skin, scalp
from .regions import NOWHERE, Regions
from .roi import ROI
from .texture import Finish, Texture
from .wrinkles import with_lines

_MARGIN = 12  # in the fields' pixels: what moves in comes from here
_DETAIL = 3  # the radius that parts lines and stubble from shading
_PORES = 0.9  # and the one that parts pores from lines
_SMOOTH = 2e-5  # the energy of detail that is too faint to judge by


def composite(
    parsed: ParsedFace,
    photo: np.ndarray,
    before: np.ndarray,
    after: np.ndarray,
    regions: Regions,
    lighting: Lighting,
    texture: Texture | None,
) -> Layer:
    """`before` is the generator's picture of `photo`."""
    side, alpha = len(photo), regions.alpha
    roi = ROI(box_around(alpha + regions.moving > 0, _MARGIN).squared(FIELD_SIDE), side)
    real, old, small = (to_float(resized(x, FIELD_SIDE)) for x in (photo, before, after))
    motion = _motion(old, small, regions)
    old_gain, new_gain = lighting.gains(warped(real, motion), warped(old, motion), small)
    motion = motion[roi.box.slices] * roi.zoom

    def moved(picture: np.ndarray) -> np.ndarray:
        return warped(picture, motion) if regions.moving.any() else picture

    def as_photographed(picture: np.ndarray, gain: np.ndarray) -> np.ndarray:
        picture = (picture + FLARE) * roi.cut(gain) - FLARE
        return gaussian(picture, texture.softness) if texture else picture

    source = moved(roi.cut(photo))
    old = as_photographed(moved(roi.cut(before)), old_gain)
    new = drawn = as_photographed(roi.cut(after), new_gain)
    lit = (small + FLARE) * new_gain - FLARE
    for match in matches(lighting, real, lit, regions.fresh):
        new = mix(new, match.applied(new), roi.cut(match.weight))
    new = over_own_skin(lighting, roi, regions.fresh, source, drawn, new)
    if backdrop := lighting.backdrop(real):
        new = mix(new, *map(roi.cut, backdrop))

    kept = _detail_kept(old, new, roi) * (1 - roi.cut(regions.fresh))
    kept = np.maximum(kept, lined := roi.cut(regions.lined))
    # The generator's grain stays put as the face moves, so its finest changes are only noise.
    change = mix(new - source, roi.blur(new - old, 0.5), kept)
    if regions.pored.any():
        pored = roi.cut(regions.pored)
        change, kept = mix(change, roi.blur(change, _PORES), pored), np.maximum(kept, pored)
    if (toned := roi.cut(regions.toned)).any():
        wanted, had = (roi.blur(scaled(x + FLARE, toned), 9) + 1e-4 for x in (new, old))
        darkest = 0.55 if lined.any() else 0.95  # make-up darkens; taking off lenses cannot
        tint = source * ((wanted / had).clip(darkest, 1.35) - 1)
        change, kept = mix(change, tint, toned), np.maximum(kept, toned)
    if lined.any():
        change = mix(change, with_lines(change, source, roi, roi.cut(lighting.steady)), lined)
    finish = texture and _finish(texture, roi, regions, lighting.drawn, (1 - kept).clip(0), new)
    frame, moves = roi.frame(parsed.face), regions.moving.any()
    return Layer.adding(
        frame, roi.cut(alpha), source, change, 1 - kept, motion if moves else None, finish
    )


def _motion(before: np.ndarray, after: np.ndarray, regions: Regions) -> np.ndarray:
    if not regions.moving.any() or regions.guide is not None:
        return scaled(
            np.dstack([NOWHERE] * 2) if regions.guide is None else regions.guide, regions.moving
        )
    # Outside the edit the flow follows hair and clothes that the photo will not.
    weight = regions.alpha + np.float32(1e-3)
    flow = scaled(blur(scaled(optical_flow(before, after), weight), 6), 1 / blur(weight, 6))
    # A pixel that moved further than the still ones are from it would fold the picture.
    room = 0.6 / MASK_SIDE * distance_to(regions.moving < 0.05) + 1e-6
    flow = scaled(flow, 1 / np.maximum(1, cv2.magnitude(*cv2.split(flow)) / room))
    return scaled(flow, regions.moving)


def _finish(
    texture: Texture,
    roi: ROI,
    regions: Regions,
    labels: np.ndarray,
    lost: np.ndarray,
    new: np.ndarray,
) -> Finish:
    alpha, strands = roi.cut(regions.alpha), scalp(labels, roi, regions, lost, new)
    bare, hair = (roi.cut(blur(among(labels, part), 2)) for part in (BARE, (Label.HAIR,)))
    fields = (alpha * lost**0.7 * (0.45 + 0.35 * bare), alpha * lost * (1 - np.maximum(bare, hair)))
    return Finish(
        texture, (strands,) if strands else (), *(resized(x, len(lost) // 2) for x in fields)
    )


def _detail_kept(old: np.ndarray, new: np.ndarray, roi: ROI) -> np.ndarray:
    """How much of the old picture's lines and texture each pixel of the new one still has."""
    lights = (np.sqrt(resized(luminance(x), len(x) // 2).clip(0) + FLARE) for x in (old, new))
    first, second = (light - roi.blur(light, _DETAIL) for light in lights)
    shared, had = (roi.blur(x * first, 2 * _DETAIL) + _SMOOTH for x in (second, first))
    return resized(np.clip(shared / had, 0, 1), len(old))
