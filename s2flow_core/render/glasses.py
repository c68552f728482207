"""New glasses. The generator's are soft and half clear, so they are cut out for the photo."""

import numpy as np

from ..imageops.colour import FLARE, as_rgb, luminance
from ..imageops.filters import blur, mix, resized, scaled, smoothstep
from ..imageops.morphology import close, connected_to, dilate, erode
from ..labels import EYES, Label, among
from .lighting import Lighting
from .roi import ROI


def are_put_on(lighting: Lighting) -> bool:
    old, new = (np.mean(x == Label.GLASSES) for x in (lighting.start, lighting.painted))
    return bool(new > 10 * old)


def cut_out(
    lighting: Lighting, roi: ROI, photo: np.ndarray, old: np.ndarray, new: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The change to the photo, and how much of each pixel is still the photo's."""
    glasses, eyes = lighting.drawn == Label.GLASSES, among(lighting.painted, EYES)
    # Sunglasses hide the eyes, and so have no clear part.
    lenses = erode(close(glasses | eyes, 8), 12) | dilate(eyes | among(lighting.drawn, EYES), 5)
    lenses &= dilate(eyes, 50)
    ground = roi.blur(luminance(old), 8) + FLARE
    rims = roi.cut(blur(dilate(glasses, 4) & ~lenses, 1.5))
    # Against the darkest nearby, since one stretch of a rim can be far fainter than the next.
    darkness = rims * (1 - roi.blur(luminance(new) + FLARE, 1) / ground)
    darkest = roi.blur(resized(dilate(resized(darkness, 128), 12 * roi.zoom), len(ground)), 4)
    opaque = close(smoothstep(darkness / darkest.clip(0.36, 0.55), 0.48, 0.7), 2 * roi.zoom)
    solid = erode(opaque > 0.5, 2 * roi.zoom)
    opaque *= dilate(connected_to(opaque > 0.3, solid), 2 * roi.zoom)  # no specks
    shade = 0.5 * roi.blur(np.minimum(luminance(new - old), 0), 5) / ground
    upward = np.gradient(roi.blur(opaque, 1.4), axis=0) * roi.side / 512
    gloss = 0.3 * ground * smoothstep(upward, 0.08, 0.24) * erode(opaque, 0.8 * roi.zoom)
    frame = np.minimum(0.7 * roi.blur(new, 0.4), as_rgb(0.3 * ground)) + as_rgb(gloss)
    tinted = 0.14 * roi.blur(erode(solid, 6 * roi.zoom), 1.5)  # dark lenses are not opaque
    frame += scaled(photo, tinted)
    return mix(scaled(photo, shade), frame - photo, opaque), 1 - opaque + tinted
