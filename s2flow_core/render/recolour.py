"""A new hair colour: the generator's hairline, roots and shading, on the photo's own strands."""

import cv2
import numpy as np

from ..box import Box
from ..imageops.colour import FLARE, from_lab, gradient_map, luminance, to_float, to_lab, tones_of
from ..imageops.filters import FIELD_SIDE, blur, mix, normalised_blur, resized, scaled, smoothstep
from ..imageops.morphology import dilate, erode, feather, off_the_border
from .hair import WIDER, Hair, in_crop
from .layer import Layer
from .roi import ROI
from .strands import SCALP, slope_of, traced
from .texture import Finish, Texture

_WHOLE_DYE = 20  # the CIELAB distance past which little of the old colour shows
_SHADOW = 0.12  # how much light a strand's contrast is judged against, in the dark
_STRANDS = 0.5  # the radius below which detail is the photo's


def recolour(
    hair: Hair,
    skin: np.ndarray,
    before: np.ndarray,
    after: np.ndarray,
    change: np.ndarray,
    whitening: float,
    texture: Texture | None,
) -> Layer:
    """The generator's pictures are of the crop, which lies in the middle of the hair's frame."""
    photo, core = to_float(hair.pixels), erode(hair.matte > 0.9, 1)
    light, blank = luminance(photo), _blankness(photo)
    step = _step(hair, photo, core, before, after)
    step = mix(blur(step, _STRANDS), step, blank)
    ratio = np.maximum(1 + luminance(step) / (blur(light, 1) + _SHADOW), 0.1)
    # Lightened hair scatters light into its own shadows, so its contrast grows less than it does.
    gain = np.minimum(ratio**0.4, ratio**0.8)
    dyed = photo + step + scaled(photo - blur(photo, _STRANDS), gain - 1)
    dyed = _on_target(dyed, photo, hair, core, change, _illumination(photo, skin))
    alpha = feather(hair.matte > 0.2, 1, 6) * off_the_border(len(photo), 20)
    finish = None
    if texture:
        inside, slope = blur(core, 4) ** 4, slope_of(dyed, hair.matte, 4)
        lacking = (0.4 + 0.6 * blank) * (ratio - 1).clip(0, 1)
        kinds = ((lacking, dyed), (whitening, 1.3 * blur(dyed, 3) + 0.16))
        growth, whole = SCALP.wider(WIDER), ROI(Box.square(FIELD_SIDE), len(photo))
        strands = (traced(growth, whole, x * inside, slope, colour) for x, colour in kinds)
        finish = Finish(texture, tuple(strands))
    return Layer.adding(hair.frame, alpha, photo, dyed - photo, 1 - gain, None, finish)


def _blankness(photo: np.ndarray) -> np.ndarray:
    """Where the photo is too dark to show strands, so that the generator's must stand in."""
    light = blur(luminance(photo), 0.6)  # and not its noise
    return 1 - smoothstep(blur(np.abs(light - blur(light, 1.5)), 4), 0.002, 0.009)


def _illumination(photo: np.ndarray, skin: np.ndarray) -> np.ndarray:
    """Dark hair shows no light or shade, but the skin beside it does."""
    weight = np.full(photo.shape[:2], 1e-6, np.float32)
    in_crop(weight)[:] += resized(skin.astype(np.float32), len(in_crop(weight)))
    near, mean = (luminance(normalised_blur(photo, weight, x)) + FLARE for x in (7, 200))
    return blur((near / mean).clip(0.4, 1.2) ** 0.7, 12)


def _step(
    hair: Hair, photo: np.ndarray, core: np.ndarray, before: np.ndarray, after: np.ndarray
) -> np.ndarray:
    matte, step = in_crop(hair.matte), np.zeros_like(photo)
    old, new = (to_float(resized(picture, len(matte))) for picture in (before, after))
    # The generator cannot draw past its square. There the hair follows the same tones.
    if (sample := in_crop(core)[::2, ::2]).any():
        tones, dyed = (tones_of(picture[::2, ::2][sample]) for picture in (old, new))
        shade = luminance(mix(normalised_blur(photo, core, 3), photo, blur(core, 1)))
        step = scaled(gradient_map(shade, tones, dyed - tones), hair.matte)
    # Its step also tints the skin and the background a little, and they must not glow.
    drift = normalised_blur(new - old, ~dilate(matte > 0.2, 5), 6)
    drawn = new - old - scaled(drift, 1 - blur(matte, 2))
    drawn = scaled(drawn, smoothstep(blur(matte, 3), 0, 0.35))
    in_crop(step)[:] = mix(in_crop(step).copy(), drawn, off_the_border(len(matte), 60))
    return step


def _on_target(
    dyed: np.ndarray,
    photo: np.ndarray,
    hair: Hair,
    core: np.ndarray,
    change: np.ndarray,
    lit: np.ndarray,
) -> np.ndarray:
    """Sets the mean colour, and evens the hue, which the generator leaves patchy."""
    lab, was, under = to_lab(dyed), to_lab(photo), core.view(np.uint8)
    old, got = (np.array(cv2.mean(x, under)[:3]) for x in (was, lab))
    wanted, share = (old + change).tolist(), hair.matte * blur(core, 1.5)
    lightness, *chroma = cv2.split(lab)
    shine = np.maximum(lightness - np.maximum(was[..., 0], 72), 0)
    lightness -= shine * shine / (shine + 24)  # rolled off, so that it does not burn out
    # The generator leaves bleached hair flat in one photo, and with black holes in the next.
    broad = blur(lightness, 2) - float(got[0])
    spread = float(cv2.meanStdDev(broad, mask=under)[1][0, 0]) + 1
    limit = 0.85 * wanted[0]
    evened = limit * np.tanh(broad * (min(1.6, 0.33 * wanted[0] / spread) / limit))
    lightness += min(1, max(0, float(change[0]) / _WHOLE_DYE)) * share * (evened - broad)
    lightness *= 1 + min(1, max(0, float(change[0]) / _WHOLE_DYE)) * share * (lit - 1)
    if wanted[0] < old[0]:  # the generator leaves a bright lock as it was
        darkened = was[..., 0] * float(wanted[0] / old[0]) ** 0.5
        lightness -= hair.matte * np.maximum(lightness - darkened, 0)
    room = lightness * (100 - lightness)  # neither black nor white moves
    lift = (wanted[0] - cv2.mean(lightness, under)[0]) / (cv2.mean(room * share, under)[0] + 1)
    lightness += share * room * float(np.clip(lift, -0.01, 0.01))
    # Hair has less colour in its shine and its shadows, and those are redder.
    shade = np.minimum((lightness.clip(0) + 2) / (wanted[0] + 2), 1.15)
    even = min(1.0, float(np.linalg.norm(change)) / _WHOLE_DYE) * (0.7 + 0.15 * share)
    cover = smoothstep(hair.matte * (0.75 + 0.25 * share), 0, 0.95)  # thin hair is see-through
    for index, (x, falloff) in enumerate(zip(chroma, (0.45, 0.65), strict=True), start=1):
        vivid = shade**falloff * (1 - 0.6 * smoothstep(lightness, 70, 100))
        vivid *= wanted[index] / (cv2.mean(vivid, under)[0] + 1e-6)
        x += share * float(wanted[index] - got[index]) * shade**falloff
        x += even * (was[..., index] + cover * (vivid - was[..., index]) - x)
        ends = was[..., index], vivid  # and no colour that is neither the old nor the new
        np.clip(x, np.minimum(*ends) - 3, np.maximum(*ends) + 3, out=x)
    lab = cv2.merge([lightness, *(cv2.split(was)[1:] if hair.grey else chroma)])
    return photo + from_lab(lab) - from_lab(was)
