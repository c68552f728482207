"""New glasses. The generator's are soft and half clear, so they are cut out for the photo."""

import numpy as np

from ..imageops.colour import FLARE, as_rgb, luminance
from ..imageops.filters import blur, mix, scaled, smoothstep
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
    lenses = erode(close(glasses | eyes, 8), 16) & dilate(eyes, 50) | dilate(eyes, 12)
    ground = roi.blur(luminance(old), 8) + FLARE
    opaque = 1 - smoothstep(roi.blur(luminance(new) + FLARE, 1) / ground, 0.62, 0.76)
    opaque = close(opaque, 2 * roi.zoom) * roi.cut(blur(dilate(glasses, 4) & ~lenses, 1.5))
    solid = erode(opaque > 0.5, 2 * roi.zoom)
    opaque *= dilate(connected_to(opaque > 0.3, solid), 2 * roi.zoom)  # no specks
    shade = 0.5 * roi.blur(np.minimum(luminance(new - old), 0), 5) / ground
    upward = np.gradient(roi.blur(opaque, 1.4), axis=0) * roi.side / 512
    gloss = 0.3 * ground * smoothstep(upward, 0.08, 0.24) * erode(opaque, 0.8 * roi.zoom)
    frame = 0.7 * roi.blur(new, 0.4) + as_rgb(gloss)
    return mix(scaled(photo, shade), frame - photo, opaque), 1 - opaque
