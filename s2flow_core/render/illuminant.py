"""A photo's light. It is coloured the more, the less usual the skin's colour is."""

import numpy as np

from ..imageops.colour import from_lab, luminance, to_float, to_lab
from ..imageops.filters import normalised_blur, resized
from ..labels import FACE, MASK_SIDE, Label, among
from .roi import WideROI

# Of log(red / green) and log(blue / green), on the skin of CelebAMask-HQ's photos.
_USUAL_SKIN = np.array([0.30, -0.19])
_SPREAD = np.array([[0.011, -0.010], [-0.010, 0.022]])
_WHITE = 215  # a face with no highlight, eye or tooth this bright was dimly lit


def illuminant_of(crop: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """A gain for each channel: all 1 in good white light."""
    photo = resized(crop, MASK_SIDE)
    skin = to_float(photo[mask == Label.SKIN])
    if not len(skin):
        return np.ones(3, np.float32)
    red, green, blue = np.log(skin.mean(axis=0) + 0.02)
    cast = np.array([red - green, blue - green]) - _USUAL_SKIN
    cast *= np.interp(np.sqrt(cast @ np.linalg.solve(_SPREAD, cast)), (1.5, 4), (0.2, 0.75))
    gains = np.exp([cast[0], 0, cast[1]])
    brightest = np.quantile(luminance(photo)[among(mask, FACE)], 0.995)
    exposure = np.clip(brightest / _WHITE, 0.45, 1) ** 0.8
    return (exposure * gains / np.sqrt(gains.mean() * gains.max())).astype(np.float32)


def under_light(lab: np.ndarray, illuminant: np.ndarray) -> np.ndarray:
    """How N×3 CIELAB colours look in that light."""
    return to_lab((from_lab(lab[None].astype(np.float32)) * illuminant).clip(0, 1))[0]


def light_on_head(roi: WideROI, photo: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """How much brighter or darker it is on each side of a head, by the skin there."""
    skin = (labels == Label.SKIN) + np.float32(1e-6)
    near, mean = (luminance(normalised_blur(photo, skin, x * roi.unit)) + 0.03 for x in (16, 350))
    return roi.blur(near / mean, 20)
