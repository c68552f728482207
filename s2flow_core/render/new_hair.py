"""Hair that the photo never had: a fringe, a longer cut, a beard."""

import cv2
import numpy as np

from ..imageops.colour import FLARE, SKIN_SHADOW, as_rgb, luminance, tones_of
from ..imageops.filters import (
    FIELD_SIDE,
    blur,
    gaussian,
    mix,
    resized,
    scaled,
    smoothstep,
)
from ..imageops.morphology import erode, feather
from ..labels import BARE, BROWS, EYES, LIPS_AND_MOUTH, Label, among
from .lighting import Lighting
from .regions import Regions
from .roi import ROI
from .strands import BEARD, SCALP, Strands, slope_of, traced

_Y, _X = np.indices((FIELD_SIDE, FIELD_SIDE), np.float32) / FIELD_SIDE - 0.5
# A moustache sweeps outward, and the jaw's hair toward the chin.
_LEAN = _X * np.interp(_Y, (0.16, 0.22, 0.32), (-9, -3, 3)) * np.exp(-np.square(_X / 0.16))
_FALL = -0.7 * np.arctan2(_X, _Y + 0.65)  # from the crown, for hair that shows no direction
_WHISKERS, _COMBED = (np.dstack([np.cos(2 * x), np.sin(2 * x)]) for x in (_LEAN, _FALL))
# Hair falls in locks, which differ in length and in shade.
_NOISE = gaussian(np.random.RandomState(0).randn(16, 512), 1.2)
_LOCKS = cv2.remap(_NOISE, 256 - 300 * _FALL, 8 + 12 * _Y, cv2.INTER_LINEAR) / _NOISE.std()


def over_own_skin(
    lighting: Lighting,
    roi: ROI,
    fresh: np.ndarray,
    photo: np.ndarray,
    drawn: np.ndarray,
    matched: np.ndarray,
) -> np.ndarray:
    """Hair is thin at its ends, where the photo's skin must show, and not the donor's."""
    was_skin, labelled = among(lighting.start, (*BARE, *BROWS)), lighting.drawn == Label.HAIR
    hair, skin = erode(labelled, 10), erode(among(lighting.drawn, BARE), 4)
    if (covered := was_skin & hair & (fresh > 0.5)).sum() < 20 or not skin.any():
        return matched
    hairs, skins = (roi.mean_under(drawn, roi.cut(part), 8) for part in (hair, skin))
    total = np.ones((1, 3), np.float32)
    contrast = cv2.transform(np.square(skins - hairs), total)
    bare = (cv2.transform((drawn - hairs) * (skins - hairs), total) / (contrast + 1e-4)).clip(0, 1)
    own = roi.mean_under(matched, roi.cut(hair) * (1 - bare) ** 4, 8)
    broad = roi.blur(bare, 5)
    bare = (0.6 * bare + 0.4 * broad + 0.8 * broad * (1 - broad) * roi.cut(_LOCKS)).clip(0, 1)
    shaded = photo * (1 - as_rgb(roi.blur((1 - bare) * roi.cut(labelled), 5)) * 0.42 * SKIN_SHADOW)
    near = roi.cut(feather(covered, 30, 44) * blur(was_skin, 2) * feather(~hair, 14, 32))
    ends = mix(own, shaded, smoothstep(bare, 0, 0.85))
    return mix(matched, ends, near * smoothstep(contrast, 0.01, 0.06) * smoothstep(bare, 0, 0.2))


def scalp(labels: np.ndarray, roi: ROI, lacking: np.ndarray, picture: np.ndarray) -> Strands:
    core = roi.cut(erode(labels == Label.HAIR, 8))
    solid = smoothstep(luminance(picture) - luminance(roi.mean_under(picture, core, 16)), 0.2, 0)
    colour = mix(
        roi.mean_under(picture, core * solid, 6), roi.blur(picture, 1), roi.blur(core, 3) * solid
    )
    colour = scaled(colour, 0.94 + 0.16 * roi.cut(_LOCKS))
    slope = slope_of(picture, roi.cut(erode(labels == Label.HAIR, 16)), 8 * roi.zoom)
    return traced(SCALP, roi.zoom, lacking, slope + 0.25 * roi.cut(_COMBED), colour)


def beard(
    lighting: Lighting,
    roi: ROI,
    regions: Regions,
    crop: np.ndarray,
    old: np.ndarray,
    new: np.ndarray,
) -> Strands:
    """It grows where the generator darkened the jaw, in the colour of the brows and the hair."""
    was, now = (resized(roi.blur(luminance(x) + FLARE, 4), FIELD_SIDE) for x in (old, new))
    zone = resized(roi.cut(regions.whiskers * regions.alpha), FIELD_SIDE)
    darkening = (1 - now / was).clip(0) * (zone > 0)
    fullest = np.quantile(darkening[zone >= zone.max() / 2], 0.75)
    density = (darkening / (fullest + 0.04)).clip(0, 1)
    density = np.maximum(density, resized(roi.cut(_round_the_mouth(lighting.start)), FIELD_SIDE))
    density = zone * (0.65 * density + 0.35 * roi.blur(density, 12)) ** 1.6
    dark = among(lighting.start, (*BROWS, *EYES, Label.HAIR)) & (_Y > -0.3) & (_Y < 0.05)
    skin = lighting.start == Label.SKIN
    if not (dark.any() and skin.any()):
        dark = skin = np.ones_like(dark)
    colour = tones_of(crop[dark], 3)[:2].mean(axis=0) + FLARE
    light = roi.blur(luminance(old) + FLARE, 6) / (np.median(luminance(crop)[skin]) + FLARE)
    return traced(
        BEARD, roi.zoom, density, roi.cut(_WHISKERS), as_rgb(light.clip(0, 1.3)) * colour - FLARE
    )


def _round_the_mouth(labels: np.ndarray) -> np.ndarray:
    """A moustache and a tuft under the lip, which the generator often leaves out."""
    lips = among(labels, LIPS_AND_MOUTH).astype(np.float32)
    moustache = np.roll(blur(lips, 5), -6, axis=0) * (1 - feather(labels == Label.NOSE, 0, 8))
    tuft = np.roll(blur(erode(lips, 8), 9), 12, axis=0)
    return (1.6 * moustache * (np.cumsum(lips, axis=0) == 0) + 1.2 * tuft).clip(0, 0.9)
