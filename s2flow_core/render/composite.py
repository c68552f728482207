"""From the generator's pictures, before and after, to a layer on the photo.

The tuned generator draws nearly the photo, so the result is its new picture plus the little that
it missed. That residual moves with the face, and is kept as far as the picture kept its detail.
"""

from typing import NamedTuple

import numpy as np

from ..box import Box
from ..document.portrait import ParsedFace
from ..imageops.colour import FLARE, as_rgb, luminance, to_float
from ..imageops.filters import FIELD_SIDE, blur, gaussian, mix, resized, scaled, smoothstep
from ..imageops.morphology import box_around
from ..imageops.warps import optical_flow, warped
from ..labels import BARE, Label, among
from ..photo.face import Face
from .layer import Layer
from .lighting import Lighting
from .regions import Regions
from .texture import Finish, Texture, slope_of

_MARGIN = 12  # in the fields' pixels: what moves in comes from here
_DETAIL = 3  # the radius that parts lines and stubble from shading
_SMOOTH = 2e-5  # the energy of detail that is too faint to judge by


class ROI(NamedTuple):
    """The square of the crop that an edit touches."""

    box: Box  # in the fields' pixels
    side: int  # of the whole crop, as it is worked on

    @property
    def zoom(self) -> float:
        return FIELD_SIDE / self.box.size[0]

    def frame(self, face: Face) -> Face:
        top, left, bottom, right = self.box
        inner = Face(complex(left + right - 1, top + bottom - 1) / 2, (right - left) / 2)
        return face.lift(inner, FIELD_SIDE)

    def cut(self, picture: np.ndarray) -> np.ndarray:
        """Of a picture or a field, at the working resolution."""
        part = picture[self.box.rescaled(FIELD_SIDE, len(picture)).slices]
        part = resized(part, self.box.rescaled(FIELD_SIDE, self.side).size[0])
        return to_float(part) if part.dtype == np.uint8 else part.astype(np.float32, copy=False)

    def blur(self, picture: np.ndarray, radius: float) -> np.ndarray:
        return blur(picture, radius * self.zoom)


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
    motion = np.zeros((FIELD_SIDE, FIELD_SIDE, 2), np.float32)
    if regions.moving.any():
        motion = scaled(blur(optical_flow(old, small), 4), regions.moving)
    old_gain, new_gain = lighting.gains(warped(real, motion), warped(old, motion), small)
    motion = motion[roi.box.slices] * roi.zoom

    def moved(picture: np.ndarray) -> np.ndarray:
        return warped(picture, motion) if regions.moving.any() else picture

    def as_photographed(picture: np.ndarray, gain: np.ndarray) -> np.ndarray:
        picture = (picture + FLARE) * roi.cut(gain) - FLARE
        picture = as_rgb(luminance(picture)) if parsed.photo.grey else picture
        return gaussian(picture, texture.softness) if texture else picture

    source = moved(roi.cut(photo))
    old = as_photographed(moved(roi.cut(before)), old_gain)
    new = as_photographed(roi.cut(after), new_gain)
    lit = (small + FLARE) * new_gain - FLARE
    for match in lighting.matches(real, lit, regions.fresh):
        new = mix(new, match.applied(new), roi.cut(match.weight))
    if backdrop := lighting.backdrop(real):
        new = mix(new, *map(roi.cut, backdrop))

    kept = _detail_kept(old, new, roi) * (1 - roi.cut(regions.fresh))
    # The generator's grain stays put as the face moves, so its finest changes are only noise.
    step = new - old
    change = mix(new - source, roi.blur(step, 0.5), kept)
    finish = None
    if texture:
        lacking = resized(roi.cut(alpha) * np.sqrt(1 - kept**2), side // 4)
        bare, hair = (
            resized(roi.cut(blur(among(lighting.drawn, part), 2)), side // 4)
            for part in (BARE, (Label.HAIR,))
        )
        darkened = 1 - roi.blur(luminance(new) + FLARE, 2) / roi.blur(luminance(old) + FLARE, 2)
        beard = resized(roi.cut(regions.whiskers) * smoothstep(darkened, 0.05, 0.3), side // 4)
        drawn = lacking * resized(1 - kept, side // 4)
        slope = resized(slope_of(new, 6), side // 4)
        finish = Finish(
            texture, drawn * hair + 1.5 * beard, slope, lacking * (0.3 + 0.6 * bare), drawn
        )
    frame, moves = roi.frame(parsed.face), regions.moving.any()
    return Layer.adding(
        frame, roi.cut(alpha), source, change, 1 - kept, motion if moves else None, finish
    )


def _detail_kept(old: np.ndarray, new: np.ndarray, roi: ROI) -> np.ndarray:
    """How much of the old picture's lines and texture each pixel of the new one still has."""
    lights = (np.sqrt(resized(luminance(x), len(x) // 2).clip(0) + FLARE) for x in (old, new))
    first, second = (light - roi.blur(light, _DETAIL) for light in lights)
    shared, had = (roi.blur(x * first, 2 * _DETAIL) + _SMOOTH for x in (second, first))
    return resized(np.clip(shared / had, 0, 1), len(old))
