"""Hair that the photo never had: a fringe, or a longer cut."""

import cv2
import numpy as np

from ..imageops.colour import SKIN_SHADOW, as_rgb, luminance
from ..imageops.filters import FIELD_X, FIELD_Y, blur, gaussian, mix, scaled, smoothstep
from ..imageops.morphology import dilate, erode, feather
from ..labels import BARE, BROWS, Label, among
from .lighting import Lighting
from .regions import Regions
from .roi import ROI
from .strands import SCALP, Strands, slope_at, slope_of, traced

_FALL = -0.7 * np.arctan2(FIELD_X - 0.5, FIELD_Y + 0.15)  # from the crown
# Hair falls in locks, which differ in length and in shade.
_NOISE = gaussian(np.random.RandomState(0).randn(16, 512), 1.2)
_LOCKS = cv2.remap(_NOISE, 256 - 300 * _FALL, 2 + 12 * FIELD_Y, cv2.INTER_LINEAR) / _NOISE.std()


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


def scalp(
    labels: np.ndarray, roi: ROI, regions: Regions, lost: np.ndarray, picture: np.ndarray
) -> Strands | None:
    """`lost` is how much of the photo's own detail has gone."""
    hair = labels == Label.HAIR
    hair &= dilate(erode(hair & (regions.fresh > 0.5), 10), 24)  # and no mere sliver
    if not (lacking := roi.cut(regions.alpha * blur(hair, 2)) * lost).any():
        return None
    core = roi.cut(erode(labels == Label.HAIR, 8))
    solid = smoothstep(luminance(picture) - luminance(roi.mean_under(picture, core, 16)), 0.2, 0)
    colour = mix(
        roi.mean_under(picture, core * solid, 6), roi.blur(picture, 1), roi.blur(core, 3) * solid
    )
    colour = scaled(colour, 0.94 + 0.16 * roi.cut(_LOCKS))
    slope = slope_of(picture, roi.cut(erode(labels == Label.HAIR, 16)), 8 * roi.zoom)
    return traced(SCALP, roi, lacking, slope + 0.25 * roi.cut(slope_at(_FALL)), colour)
