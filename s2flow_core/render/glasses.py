"""New clear glasses. The generator's rims are soft, so they are cut out for the photo."""

import numpy as np

from ..imageops.colour import FLARE, luminance
from ..imageops.filters import blur, mix, scaled, smoothstep
from ..imageops.morphology import close, connected_to, dilate, erode
from ..labels import EYES, Label, among
from .lighting import Lighting
from .roi import ROI


def are_put_on(lighting: Lighting) -> bool:
    """Clear ones. Sunglasses hide the face, and are drawn as any other part is."""
    old, new = (np.mean(x == Label.GLASSES) for x in (lighting.start, lighting.painted))
    had, has = (np.mean(among(x, EYES)) for x in (lighting.start, lighting.painted))
    return bool(new > 10 * old and has > 0.4 * had)


def cut_out(
    lighting: Lighting, roi: ROI, photo: np.ndarray, old: np.ndarray, new: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The change to the photo, and how much of each pixel is still the photo's."""
    glasses = lighting.drawn == Label.GLASSES
    eyes = among(lighting.painted, EYES) | among(lighting.drawn, EYES)
    lenses = erode(close(glasses | eyes, 8), 15) | dilate(eyes, 7)
    ground = roi.blur(luminance(old), 8) + FLARE
    dark = 1 - smoothstep(roi.blur(luminance(new) + FLARE, 1) / ground, 0.55, 0.8)
    dark *= (rims := roi.cut(blur(dilate(glasses, 6) & ~lenses, 2)))
    opaque = smoothstep(roi.blur(dark, 1.8), 0.3, 0.62)  # a frame has a smooth outline
    solid = erode(opaque > 0.5, 2 * roi.zoom)
    opaque *= dilate(connected_to(opaque > 0.1, solid), 2 * roi.zoom)  # no specks
    # Its shadow, and the light in the lenses' edges, stay as soft as they were drawn.
    shade = 0.5 * roi.blur(luminance(new - old), 4) / ground
    faint = np.minimum(roi.blur(luminance(new - old), 0.7) / ground, shade).clip(-0.7)
    shade += rims * (faint - shade)  # so that a faint stretch of rim leaves no gap
    shine = roi.blur(luminance(new), 0.5) - roi.blur(luminance(new), 2.5)
    shade += 0.6 * np.maximum(shine, 0) / ground * roi.cut(blur(glasses & ~lenses, 2))
    return mix(scaled(photo, shade), 0.8 * roi.blur(new, 0.3) - photo, opaque), 1 - opaque
