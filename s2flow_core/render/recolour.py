"""A new hair colour: the photo's own locks and strands, in the tones and hues of real hair."""

import math
from itertools import pairwise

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
from ..imageops.morphology import dilate, distance_to
from ..labels import Label
from .hair import Hair
from .layer import Layer
from .roi import ROI
from .strands import SCALP, slope_of, traced
from .texture import Finish, Texture

_WHOLE_DYE = 20  # the CIELAB distance past which little of the old colour shows
_RADII = 1.5, 12  # that part strands, locks and the light on the head
_LIT = 25  # how much more L than the mean the best lit locks have
_TOE = 3  # of CIELAB L: below it, there is more noise than hair
# Real hair, on CelebAMask-HQ: by its mean L, the spread of each of those, as a share of that mean.
_MEANS = 9, 17, 26, 37, 47, 58, 100
_SPREADS = (
    (0.18, 0.15, 0.11, 0.081, 0.071, 0.051, 0.02),
    (0.27, 0.22, 0.17, 0.135, 0.105, 0.075, 0.03),
    (0.46, 0.44, 0.37, 0.31, 0.26, 0.2, 0.05),
)
# There too, hair of any colour has this share of its greatest chroma at each L, and its hue turns
# from red toward yellow by so many radians for each.
_CHROMA = (
    (0, 5, 15, 25, 35, 45, 55, 65, 75, 85, 95, 100),
    (0, 0.33, 0.63, 0.81, 0.94, 1, 0.96, 0.91, 0.81, 0.69, 0.48, 0),
)
_YELLOWING, _MELANIN = 0.0063, 1 + 2j
_LOCK = SCALP._replace(seeds=5000, length=0.16, width=0.002, contrast=0.6)
_TONES = np.linspace(0, 100, 256, dtype=np.float32)


def recolour(
    hair: Hair, change: np.ndarray, dye: float, whitening: float, texture: Texture | None
) -> Layer:
    """`dye` is how far the old colour is covered."""
    roi, photo, matte, own = hair.roi, hair.photo, hair.matte, hair.own
    amount = min(1.0, max(dye, float(np.linalg.norm(change)) / _WHOLE_DYE))
    # Thin hair says little of its own colour, and is taken to be like the hair nearby.
    nearby = normalised_blur(own, matte**3, 4 * roi.unit, roi.side // 4)
    lab = to_lab(mix(nearby, own, 0.4 + 0.6 * smoothstep(matte, 0.2, 0.9)))
    colour = hair.colour + change
    lightness, gain, blank = _lightness(hair, lab[..., 0], float(colour[0]))
    new = from_lab(_with_hue(hair, lab, lightness, colour))
    dyed = photo + amount * (_despilled(hair, photo + scaled(new - own, matte), new) - photo)
    new = own + amount * (new - own)
    finish = None
    if texture:
        inside, slope = roi.blur(hair.core, 3) ** 4, slope_of(np.sqrt(photo), matte, 8 * roi.unit)
        kinds = (
            (_LOCK, amount * blank, dyed),
            (SCALP, amount * blank, dyed),
            (SCALP, whitening, 1.3 * roi.blur(dyed, 5) + 0.16),
        )
        whole = ROI(Box.square(FIELD_SIDE), len(photo))
        strands = (
            traced(growth.wider(1 / roi.unit), whole, density * inside, slope, tone)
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


def _lightness(hair: Hair, old: np.ndarray, mean: float) -> tuple[np.ndarray, ...]:
    """The new CIELAB L; what that did to the strands' contrast; and where they do not show.

    Light hair scatters light into its own shadows, so its contrast is less at every size.
    """
    roi, weight = hair.roi, hair.matte**2 + np.float32(1e-4)
    under = hair.core.view(np.uint8)
    was, log = cv2.mean(old, under)[0], np.log(old + _TOE)
    lightening = float(np.clip((mean - was) / _WHOLE_DYE / 1.5, 0, 1))
    # Toward its edge, what is lighter than the hair further in is partly skin or background.
    deep = roi.blur(hair.core, 3) ** 4 + np.float32(1e-4)
    usual = roi.blur(log * deep, 8) / roi.blur(deep, 8)
    log -= 0.8 * lightening * smoothstep(roi.blur(hair.matte, 4), 1, 0.85) * (log - usual).clip(0)
    smooth = [log, *(roi.blur(log * weight, x) / roi.blur(weight, x) for x in _RADII)]
    bands = [*(fine - broad for fine, broad in pairwise(smooth)), smooth[-1] - math.log(was + _TOE)]
    gains = []
    for band, spreads in zip(bands, _SPREADS, strict=True):
        usual, wanted = np.interp((was, mean), _MEANS, spreads)
        spread = float(cv2.meanStdDev(band, mask=under)[1][0, 0])
        # Hair that is flatter or harsher than most goes part of the way to the usual.
        gains.append(float(wanted / usual * np.clip(usual / (spread + 1e-3), 0.6, 2) ** 0.5))
    strands, locks, broad = (x * y for x, y in zip(bands, gains, strict=True))
    # Dark hair is streaked by its shine, and light hair by the gaps between its locks.
    darkening = float(np.clip((was - mean) / _WHOLE_DYE / 1.5, 0, 1))
    strands, locks = (
        x + 0.7 * lightening * x.clip(None, 0) + darkening * (0.4 * x - 0.6 * x.clip(None, 0))
        for x in (strands, locks)
    )
    # Light hair's ends are lighter than its roots, which a dark dye evens out.
    room, broad = math.log(100 / (mean + _TOE)) + 0.1, broad * (1 - 0.5 * darkening)
    new = _rolled_off(_rolled_off(broad, 0.6 * room) + locks + strands / 2, room) + _rolled_off(
        strands / 2, room / 3
    )
    blank = smoothstep(roi.blur(np.abs(old * bands[0]), 5), 1.2, 0.15)
    # What shows no strands, and is darker than the rest, was in the shade.
    unlit = 1 - 0.4 * blank * smoothstep(bands[2], 0.2, -0.5)
    shade = 1 + lightening * (unlit * _illumination(hair) - 1)
    new = np.exp(new) * shade
    # The colour is that of hair in the light, so hair that is mostly in shade ends darker.
    lit = np.quantile(new[hair.core][::7], 0.92)
    new *= min((mean + _TOE) / cv2.mean(new, under)[0], (mean + _LIT) / lit)
    new = np.minimum(new, 78) + _rolled_off((new - 78).clip(0), 24)
    gain = gains[0] * new / (old + _TOE)
    new = (new - _TOE).clip(0, 98)
    return new + lightening * (old - new).clip(0), np.minimum(gain, 2.2), lightening * blank


def _rolled_off(x: np.ndarray, most: float) -> np.ndarray:
    return np.minimum(x, np.float32(most) * np.tanh(x.clip(0) / np.float32(most)))


def _despilled(hair: Hair, dyed: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Where hair is thin, a pixel's hue lies between the new hair's and the background's.

    The matte is never quite right, and what it left of the old colour would be a fringe.
    """
    roi, matte = hair.roi, hair.matte
    clear = smoothstep(roi.blur(matte, 1), 0.12, 0) + np.float32(1e-3) * (1 - matte)
    behind = normalised_blur(hair.photo, clear, 3 * roi.unit, roi.side // 4)
    expected = mix(behind, new, matte) + 0.02
    # What is darker than expected lies in shade, where colours deepen.
    level = (luminance(dyed) + 0.02) / luminance(expected)
    expected = cv2.exp(scaled(cv2.log(expected), level.clip(0.4, 1) ** -0.45))
    expected = scaled(expected, (luminance(dyed) + 0.02) / luminance(expected)) - 0.02
    return mix(dyed, expected, 0.85 * smoothstep(matte, 0.02, 0.4))


def _illumination(hair: Hair) -> np.ndarray:
    """Dark hair shows little light or shade, so the skin beside it has a say too."""
    roi = hair.roi._replace(side=hair.roi.box.size[0] // 4)
    labels, photo = roi.shrunk(hair.labels, roi.side), resized(hair.photo, roi.side)
    skin = (labels == Label.SKIN) + np.float32(1e-6)
    beside, mean = (luminance(normalised_blur(photo, skin, x * roi.unit)) for x in (12, 350))
    beside = roi.blur(((beside + 0.02) / (0.85 * mean + 0.02)).clip(0.1, 1.1) ** 0.7, 16)
    # Real hair is darker where it lies behind the neck, and at its roots.
    nape, roots = (distance_to(labels == x) / roi.unit for x in (Label.NECK, Label.SKIN))
    shade = np.exp(-0.5 * np.exp(-nape / 26) - 0.7 * np.exp(-roots / 14))
    # Where it cannot be told from what is behind it, it goes into shadow rather than show a guess.
    matte, apart = (resized(x, roi.side) for x in (hair.matte, hair.contrast))
    alike = smoothstep(np.linalg.norm(apart, axis=2), 0.2, 0.04) * smoothstep(
        luminance(photo), 0.3, 0.1
    )
    lost = roi.blur(alike * (4 * matte * (1 - matte)).clip(0.0), 9) + roi.blur(
        alike * (1 - matte) * dilate(matte > 0.1, 6 * roi.unit), 9
    )
    return resized(beside * roi.blur(shade, 2) * np.exp(-2 * lost), hair.roi.side)


def _with_hue(hair: Hair, old: np.ndarray, lightness: np.ndarray, colour: np.ndarray) -> np.ndarray:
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
