"""A new hair colour: the photo's own locks and strands, in the tones and hues of real hair."""

import cv2
import numpy as np

from ..box import Box
from ..imageops.colour import FLARE, from_lab, luminance, to_lab
from ..imageops.filters import (
    FIELD_SIDE,
    gaussian,
    mix,
    normalised_blur,
    resized,
    scaled,
    smoothstep,
)
from ..imageops.morphology import dilate
from .hair import Hair
from .hair_tones import retoned, with_hue
from .layer import Layer
from .roi import ROI
from .strands import SCALP, slope_of, traced
from .texture import Finish, Texture

_WHOLE_DYE = 20  # the CIELAB distance past which little of the old colour shows
_WISP = SCALP._replace(seeds=150_000, length=0.045, width=0.0005, stray=0.16, contrast=0.45)
_LOCK = SCALP._replace(seeds=5000, length=0.16, width=0.002, contrast=0.6)


def recolour(
    hair: Hair, change: np.ndarray, dye: float, whitening: float, texture: Texture | None
) -> Layer:
    """`dye` is how far the old colour is covered."""
    roi, photo, matte, own = hair.roi, hair.photo, hair.matte, hair.own
    amount = min(1.0, max(dye, float(np.linalg.norm(change)) / _WHOLE_DYE))
    # Thin hair says little of its own colour, and is taken to be like the hair nearby.
    nearby = normalised_blur(own, matte**3, 4 * roi.unit, roi.side // 4)
    lab = to_lab(mix(nearby, own, 0.6 + 0.4 * smoothstep(matte, 0.2, 0.8)))
    colour = hair.colour + change
    lightness, gain, blank = retoned(hair, lab[..., 0], float(colour[0]))
    new = from_lab(with_hue(hair, lab, lightness, colour))
    dyed = photo + amount * (_despilled(hair, photo + scaled(new - own, matte), new) - photo)
    new = own + amount * (new - own)
    finish = None
    if texture:
        inside, cover = roi.blur(hair.core, 3) ** 4, roi.blur(matte, 3)
        # A lighter edge has lost the contrast that showed its hairs.
        rim = (
            0.8 * float(smoothstep(change[0], 8, 30)) * smoothstep(cover, 0.15, 0.6) * (1 - inside)
        )
        half = roi.side // 2
        slope = slope_of(np.sqrt(resized(photo, half)), resized(matte, half), 8 * roi.unit)
        kinds = (
            (_LOCK, blank * inside, dyed),
            (SCALP, blank * inside, dyed),
            (_WISP, rim, new),
            (SCALP, whitening * inside, 1.3 * roi.blur(dyed, 5) + 0.16),
        )
        whole = ROI(Box.square(FIELD_SIDE), len(photo))
        strands = (
            traced(growth.wider(1 / roi.unit), whole, density, slope, tone)
            for growth, density, tone in kinds
        )
        finish = Finish(texture, tuple(strands))
    kept = _detail_kept(hair, own, new, 1 + amount * (gain - 1))
    return Layer(
        roi.frame, dilate(matte > 0, 4 * roi.unit), 1 - kept, dyed - kept * photo, None, finish
    )


def _detail_kept(hair: Hair, old: np.ndarray, new: np.ndarray, gain: np.ndarray) -> np.ndarray:
    """The gain in each channel for what is finer than the matte.

    In thick hair that is strands against strands, and in thin hair strands against the background.
    """
    side = hair.roi.side // 2
    old, new, apart, matte, gain = (
        gaussian(resized(x, side), 1) for x in (old, new, hair.contrast, hair.matte, gain)
    )
    hue = scaled((new + FLARE) / (old + FLARE), (luminance(old) + FLARE) / (luminance(new) + FLARE))
    thin = 1 + scaled(new - old, luminance(apart) / (luminance(apart) ** 2 + 0.02))
    kept = mix(thin.clip(0.1, 1.8), scaled(hue, gain).clip(0, 2.5), smoothstep(matte, 0.6, 0.95))
    return resized(1 + scaled(kept - 1, smoothstep(matte, 0.01, 0.15)), hair.roi.side)


def _despilled(hair: Hair, dyed: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Where hair is thin, a pixel's hue lies between the new hair's and the background's.

    The matte is never quite right, and what it left of the old colour would be a fringe.
    """
    roi, matte = hair.roi, hair.matte
    clear = smoothstep(roi.blur(matte, 1), 0.12, 0) + np.float32(1e-3) * (1 - matte)
    behind = normalised_blur(hair.photo, clear, 3 * roi.unit, roi.side // 4)
    dyed = np.minimum(dyed, np.maximum.reduce([behind, new, hair.photo]))
    expected = mix(behind, new, matte) + 0.02
    # What is darker than expected lies in shade, where colours deepen.
    level = (luminance(dyed) + 0.02) / luminance(expected)
    expected = cv2.exp(scaled(cv2.log(expected), level.clip(0.4, 1) ** -0.45))
    expected = scaled(expected, (luminance(dyed) + 0.02) / luminance(expected)) - 0.02
    return mix(dyed, expected, 0.85 * smoothstep(matte, 0.02, 0.4))
