"""A new hair colour: the generator's hairline, roots and shading, on the photo's own strands."""

import cv2
import numpy as np

from ..box import Box
from ..imageops.colour import FLARE, from_lab, gradient_map, luminance, to_float, to_lab, tones_of
from ..imageops.filters import FIELD_SIDE, mix, normalised_blur, scaled, smoothstep
from ..imageops.morphology import dilate, distance_to, feather, off_the_border
from ..labels import MASK_SIDE, Label
from .hair import Hair
from .layer import Layer
from .roi import ROI
from .strands import SCALP, slope_of, traced
from .texture import Finish, Texture

_WHOLE_DYE = 20  # the CIELAB distance past which little of the old colour shows
_SHADOW = 0.12  # how much light a strand's contrast is judged against, in the dark
_STRANDS = 0.9  # the radius below which detail is the photo's
# Real hair's CIELAB L, roughly: its mean, and its spread between locks and within them.
_REAL_LIGHTNESS, *_REAL_SPREADS = (10, 25, 34, 55), (8, 13.5, 14, 18), (3.4, 5.2, 4.9, 4.8)


def recolour(
    hair: Hair,
    before: np.ndarray,
    after: np.ndarray,
    change: np.ndarray,
    dye: float,
    whitening: float,
    texture: Texture | None,
) -> Layer:
    """The generator's pictures are of the crop. `dye` is how far the old colour is covered."""
    roi, photo, core, blur = hair.roi, hair.photo, hair.core, hair.roi.blur
    light, blank = luminance(photo), _blankness(hair)
    step = _step(hair, before, after)
    vivid = hair.colour[1:].clip(None, 0)
    # The generator has seen little green or blue hair, and leaves it in blotches.
    natural = float(smoothstep(np.hypot(*vivid), 40, 22))
    step = mix(blur(step, _STRANDS), step, blank) * natural
    ratio = np.maximum(1 + luminance(step) / (blur(light, 1.75) + _SHADOW), 0.1)
    # Lightened hair scatters light into its own shadows, so its contrast grows less than it does.
    gain = np.minimum(ratio**0.4, ratio**0.8)
    dyed = photo + step + scaled(photo - blur(photo, _STRANDS), gain - 1)
    dyed = _on_target(dyed, photo, hair, change, dye, _illumination(hair))
    if natural < 1:
        dyed += (1 - natural) * (_despilled(dyed, vivid, change[1:]) - dyed)
    alpha = feather(hair.matte > 0.1, roi.unit, 7 * roi.unit)
    finish = None
    if texture:
        inside, slope = blur(core, 7) ** 4, slope_of(dyed, hair.matte, 7 * roi.unit)
        lacking = (0.4 + 0.6 * blank) * (ratio - 1).clip(0, 1)
        kinds = ((lacking, dyed), (whitening, 1.3 * blur(dyed, 5) + 0.16))
        growth, whole = SCALP.wider(1 / roi.unit), ROI(Box.square(FIELD_SIDE), len(photo))
        strands = (traced(growth, whole, x * inside, slope, colour) for x, colour in kinds)
        finish = Finish(texture, tuple(strands))
    return Layer.adding(roi.frame, alpha, photo, dyed - photo, 1 - gain, None, finish)


def _blankness(hair: Hair) -> np.ndarray:
    """Where the photo is too dark to show strands, so that the generator's must stand in."""
    blur = hair.roi.blur
    light = blur(luminance(hair.photo), 1)  # and not its noise
    return 1 - smoothstep(blur(np.abs(light - blur(light, 2.6)), 7), 0.002, 0.009)


def _despilled(picture: np.ndarray, vivid: np.ndarray, change: np.ndarray) -> np.ndarray:
    """A vivid colour shows in hair too thin for the matte. The colours are CIELAB's a and b."""
    lab, way = to_lab(picture), vivid / np.linalg.norm(vivid)
    spill = (lab[..., 1:] @ way - max((vivid + change) @ way, 2)).clip(0) / np.linalg.norm(vivid)
    moved = lab + spill[..., None] * np.append(np.float32(0), change)
    return picture + from_lab(moved) - from_lab(lab)


def _illumination(hair: Hair) -> np.ndarray:
    """Dark hair shows no light or shade, but the skin beside it does."""
    skin, unit = (hair.labels == Label.SKIN) + np.float32(1e-6), hair.roi.unit
    near, mean = (luminance(normalised_blur(hair.photo, skin, x * unit)) + FLARE for x in (12, 350))
    # Real hair is also darker where it lies behind the neck.
    nape = np.exp(-distance_to(hair.labels == Label.NECK) / (30 * unit))
    return hair.roi.blur((near / mean).clip(0.4, 1.2) ** 0.7, 20) * np.exp(-0.7 * nape)


def _step(hair: Hair, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    roi, photo, matte, core = hair.roi, hair.photo, hair.matte, hair.core
    old, new = (to_float(roi.from_crop(picture)) for picture in (before, after))
    square, step = roi.from_crop(off_the_border(MASK_SIDE, 60)), np.zeros_like(photo)
    # The generator cannot draw past its square. There the hair follows the same tones.
    if (sample := (core & (square > 0.1))[::2, ::2]).any():
        tones, dyed = (tones_of(picture[::2, ::2][sample]) for picture in (old, new))
        shade = luminance(mix(normalised_blur(photo, core, 5 * roi.unit), photo, roi.blur(core, 2)))
        step = scaled(gradient_map(shade, tones, dyed - tones), matte)
    # Its step also tints the skin and the background a little, and they must not glow.
    drift = normalised_blur(new - old, square * ~dilate(matte > 0.2, 5 * roi.unit), 6 * roi.unit)
    drawn = new - old - scaled(drift, 1 - roi.blur(matte, 2))
    return mix(step, scaled(drawn, smoothstep(roi.blur(matte, 3), 0, 0.35)), square)


def _with_real_contrast(hair: Hair, lightness: np.ndarray, mean: float) -> np.ndarray:
    """The generator leaves dyed hair flat in one photo, and with black holes in the next."""
    under = hair.core.view(np.uint8)
    locks = hair.roi.blur(lightness * hair.matte, 3.5) / (hair.roi.blur(hair.matte, 3.5) + 1e-4)
    bands = []
    for band, real, least in zip((locks, lightness - locks), _REAL_SPREADS, (0.7, 1), strict=True):
        middle, spread = (float(x[0, 0]) for x in cv2.meanStdDev(band, mask=under))
        gain = np.interp(mean, _REAL_LIGHTNESS, real) / (spread + 1e-3)
        bands.append((band - middle) * float(np.clip(gain, least, 1.7)))
    room = np.where(bands[0] < 0, np.float32(0.85 * mean + 1), np.float32(100 - mean))
    result = mean + room * np.tanh(bands[0] / room)
    return result + bands[1] * np.minimum(1, (result + 5) / (locks.clip(0) + 5))


def _on_target(
    dyed: np.ndarray,
    photo: np.ndarray,
    hair: Hair,
    change: np.ndarray,
    dye: float,
    lit: np.ndarray,
) -> np.ndarray:
    """Sets the mean colour, and evens the hue, which the generator leaves patchy."""
    core, amount = hair.core, min(1.0, max(dye, float(np.linalg.norm(change)) / _WHOLE_DYE))
    lab, was, under = to_lab(dyed), to_lab(photo), core.view(np.uint8)
    old, got = (np.array(cv2.mean(x, under)[:3]) for x in (was, lab))
    wanted, share = (old + change).tolist(), hair.matte * hair.roi.blur(core, 2.6)
    lightness, *chroma = cv2.split(lab)
    lightness *= 1 + min(1, max(0, float(change[0]) / _WHOLE_DYE)) * share * (lit - 1)
    if wanted[0] < old[0]:  # the generator leaves a bright lock as it was
        darkened = was[..., 0] * float(wanted[0] / old[0]) ** 0.5
        lightness -= hair.matte * np.maximum(lightness - darkened, 0)
    lightness += amount * share * (_with_real_contrast(hair, lightness, wanted[0]) - lightness)
    shine = np.maximum(lightness - np.maximum(was[..., 0], 70), 0)
    lightness -= shine * shine / (shine + 24)  # rolled off, so that it does not burn out
    # Where the sun shines through it, hair of any colour burns out.
    lightness += 0.7 * smoothstep(was[..., 0], 86, 100) * (was[..., 0] - lightness).clip(0)
    room = lightness * (100 - lightness)  # neither black nor white moves
    lift = (wanted[0] - cv2.mean(lightness, under)[0]) / (cv2.mean(room * share, under)[0] + 1)
    lightness += share * room * float(np.clip(lift, -0.01, 0.01))
    # Hair has less colour in its shine and its shadows, and those are redder.
    shade = np.minimum((lightness.clip(0) + 2) / (wanted[0] + 2), 1.15)
    even = amount * (0.7 + 0.15 * share)
    cover = smoothstep(hair.matte * (0.75 + 0.25 * share), 0, 0.95)  # thin hair is see-through
    for index, (x, falloff) in enumerate(zip(chroma, (0.45, 0.65), strict=True), start=1):
        vivid = shade**falloff * (1 - 0.6 * smoothstep(lightness, 70, 100))
        vivid *= wanted[index] / (cv2.mean(vivid, under)[0] + 1e-6)
        x += share * float(wanted[index] - got[index]) * shade**falloff
        x += even * (was[..., index] + cover * (vivid - was[..., index]) - x)
        ends = was[..., index], vivid  # and no colour that is neither the old nor the new
        np.clip(x, np.minimum(*ends) - 3, np.maximum(*ends) + 3, out=x)
    lab = cv2.merge([lightness, *chroma])
    return photo + from_lab(lab) - from_lab(was)
