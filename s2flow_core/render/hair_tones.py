"""The lightness and hue that hair would have in another colour, by what real hair is like."""

import math
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from ..imageops.colour import luminance
from ..imageops.filters import normalised_blur, resized, smoothstep
from ..imageops.morphology import dilate, distance_to
from ..labels import Label
from .hair import Hair
from .illuminant import light_on_head

_RADII = 1.5, 12  # that part strands, locks and the light on the head
_TOE = 3  # of CIELAB L: below it, there is more noise than hair
_LIT = 25  # how much more L than the mean the best lit locks have
_FAR = 30  # a change of L past which hair is of another kind
# Real hair, on CelebAMask-HQ: by its mean L, the relative spread of strands, locks and light.
_MEANS = 9, 17, 26, 37, 47, 58, 100
_SPREADS = (
    (0.18, 0.15, 0.11, 0.081, 0.071, 0.051, 0.02),
    (0.27, 0.22, 0.17, 0.135, 0.105, 0.075, 0.03),
    (0.46, 0.44, 0.37, 0.31, 0.26, 0.2, 0.05),
)
# There too, hair of any natural colour has this share of its greatest chroma at each L, and its hue
# turns from red toward yellow by so many radians for each.
_CHROMA = (
    (0, 5, 15, 25, 35, 45, 55, 65, 75, 85, 95, 100),
    (0, 0.33, 0.63, 0.81, 0.94, 1, 0.96, 0.91, 0.81, 0.69, 0.48, 0),
)
_YELLOWING, _MELANIN = 0.0063, 1 + 2j
_TONES = np.linspace(0, 100, 256, dtype=np.float32)


class Tones(NamedTuple):
    lightness: np.ndarray  # CIELAB's
    gain: np.ndarray  # in the strands' contrast
    blank: np.ndarray  # where the photo was too dark to show the strands that should now show


def retoned(hair: Hair, old: np.ndarray, mean: float) -> Tones:
    """Light hair scatters light into its own shadows, so its contrast is less at every size."""
    under = hair.core.view(np.uint8)
    was = cv2.mean(old, under)[0]
    lighter, darker = (min(1, max(0, way * (mean - was) / _FAR)) for way in (1, -1))
    bands, gains = _bands(hair, np.log((old + _TOE) / (was + _TOE)), lighter), []
    for band, spreads in zip(bands, _SPREADS, strict=True):
        usual, wanted = np.interp((was, mean), _MEANS, spreads)
        spread = float(cv2.meanStdDev(band, mask=under)[1][0, 0])
        # Hair that is flatter or harsher than most goes part of the way to the usual.
        gains.append(float(wanted / usual * np.clip(usual / (spread + 1e-3), 0.6, 2) ** 0.5))
    # Dark hair is streaked by its shine, and light hair by the gaps between its locks.
    strands, locks = (
        gain * ((1 + 0.8 * darker) * x + (0.7 * lighter - 0.8 * darker) * x.clip(None, 0))
        for x, gain in zip(bands[:2], gains, strict=False)
    )
    # Fair hair's ends are lighter than its roots, which a dark dye evens out.
    room = math.log(100 / (mean + _TOE)) + 0.1
    broad = _rolled_off(bands[2] * (gains[2] * (1 - 0.3 * darker)), 0.6 * room)
    new = _rolled_off(broad + locks + strands / 2, room) + _rolled_off(strands / 2, room / 3)

    blank = smoothstep(hair.roi.blur(np.abs(old * bands[0]), 5), 1.2, 0.15)
    unlit = 0.4 * blank * smoothstep(bands[2], 0.2, -0.5)
    new = np.exp(new) * (1 + lighter * ((1 - unlit) * _illumination(hair) - 1))
    # The colour is that of hair in the light, so hair that is mostly in shade ends darker.
    lit = float(np.quantile(new[hair.core][::7], 0.92))
    new *= min((mean + _TOE) / cv2.mean(new, under)[0], (mean + _LIT) / lit)
    new = np.minimum(new, 78) + _rolled_off((new - 78).clip(0), 24)
    gain, new = np.minimum(gains[0] * new / (old + _TOE), 2.2), (new - _TOE).clip(0, 98)
    return Tones(new + lighter * (old - new).clip(0), gain, lighter * blank)


def _bands(hair: Hair, log: np.ndarray, lighter: float) -> list[np.ndarray]:
    """Strands, locks and light, which add up to the logarithm of the lightness."""
    blur = hair.roi.blur
    # Toward its edge, what is lighter than the hair further in is partly skin or background.
    deep, weight = (x + np.float32(1e-4) for x in (blur(hair.core, 3) ** 4, hair.matte**2))
    above = (blur(log * weight, 2) / blur(weight, 2) - blur(log * deep, 8) / blur(deep, 8)).clip(0)
    log = log - 0.7 * lighter * smoothstep(blur(hair.matte, 4), 1, 0.85) * above
    smooth = [log, *(blur(log * weight, x) / blur(weight, x) for x in _RADII)]
    return [*(fine - broad for fine, broad in pairwise(smooth)), smooth[-1]]


def _rolled_off(x: np.ndarray, most: float) -> np.ndarray:
    return np.minimum(x, most * np.tanh(x.clip(0) / most))


def _illumination(hair: Hair) -> np.ndarray:
    """The light and shade that dark hair hides."""
    roi = hair.roi._replace(side=hair.roi.box.size[0] // 4)
    photo, matte, apart = (resized(x, roi.side) for x in (hair.photo, hair.matte, hair.contrast))
    labels = roi.shrunk(hair.labels, roi.side)
    beside = (light_on_head(roi, photo, labels) / 0.85).clip(0.1, 1.1) ** 0.7
    # Real hair is darker where it lies behind the neck, and at its roots.
    nape, roots = (distance_to(labels == x) / roi.unit for x in (Label.NECK, Label.SKIN))
    depth = roi.blur(0.5 * np.exp(-nape / 26) + 0.7 * np.exp(-roots / 14), 2)
    # Where it cannot be told from what is behind it, it goes into shadow rather than show a guess.
    alike = smoothstep(np.linalg.norm(apart, axis=2), 0.2, 0.04)
    alike *= smoothstep(luminance(photo), 0.3, 0.1)
    edge = (1 - matte) * (4 * matte + dilate(matte > 0.1, 6 * roi.unit))
    return resized(beside * np.exp(-depth - 2 * roi.blur(alike * edge, 9)), hair.roi.side)


def with_hue(hair: Hair, old: np.ndarray, lightness: np.ndarray, colour: np.ndarray) -> np.ndarray:
    """In CIELAB, with this mean colour. Hues are complex numbers, a + bi."""
    levels, mean = cv2.convertScaleAbs(lightness, alpha=2.55), complex(*colour[1:])
    natural = smoothstep(abs(np.angle(mean / _MELANIN)), 1.2, 0.6)
    shades = np.interp(_TONES, *_CHROMA) * np.exp(1j * natural * _YELLOWING * _TONES)
    shades *= mean / (shades[levels[hair.core]].mean() + 1e-3)
    shades *= np.minimum(1, (6 + (1.8 - 0.8 * natural) * _TONES) / (np.abs(shades) + 1e-3))
    # No two locks take a dye alike.
    kept = hair.roi.blur(old, 1) - normalised_blur(old, hair.core, 40 * hair.roi.unit)
    share = cv2.LUT(levels, (np.abs(shades) / 80).clip(0, 0.3).astype(np.float32))
    a, b = (
        cv2.LUT(levels, table.astype(np.float32)) + share * kept[..., axis].clip(-12, 12)
        for axis, table in ((1, shades.real), (2, shades.imag))
    )
    return cv2.merge([lightness, a, b])
