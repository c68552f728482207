"""A photo's light. It is coloured as far as the skin has a colour that no skin has."""

import numpy as np

from ..imageops.colour import from_lab, luminance, to_float, to_lab
from ..imageops.filters import resized
from ..labels import MASK_SIDE, Label

# Of log(red / green) and log(blue / green), on the skin of CelebAMask-HQ's photos.
_USUAL_SKIN = np.array([0.30, -0.19])
_SPREAD = np.array([[0.011, -0.010], [-0.010, 0.022]])
_WHITE = 160  # a photo with nothing this bright was dimly lit


def illuminant_of(crop: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """A gain for each channel: all 1 in good white light."""
    skin = to_float(resized(crop, MASK_SIDE)[mask == Label.SKIN])
    if not len(skin):
        return np.ones(3, np.float32)
    red, green, blue = np.log(skin.mean(axis=0) + 0.02)
    cast = np.array([red - green, blue - green]) - _USUAL_SKIN
    cast *= np.interp(np.sqrt(cast @ np.linalg.solve(_SPREAD, cast)), (1.5, 4), (0, 0.75))
    gains = np.exp([cast[0], 0, cast[1]])
    exposure = np.clip(np.quantile(luminance(crop[::8, ::8]), 0.995) / _WHITE, 0.5, 1)
    return (exposure * gains / np.sqrt(gains.mean() * gains.max())).astype(np.float32)


def under_light(lab: np.ndarray, illuminant: np.ndarray) -> np.ndarray:
    """How N×3 CIELAB colours look in that light."""
    return to_lab((from_lab(lab[None].astype(np.float32)) * illuminant).clip(0, 1))[0]
