"""A new hair colour: the generator's hairline, roots and shading, on the photo's own strands."""

import cv2
import numpy as np

from ..imageops.colour import from_lab, luminance, mean_lab, to_float, to_lab
from ..imageops.filters import blur, mix, normalised_blur, resized, scaled, smoothstep
from ..imageops.morphology import dilate, erode, feather, off_the_border
from ..labels import BROWS, among
from ..sliders.table import HAIR_COLOURS
from .age import greyness
from .hair import WIDER, Hair
from .layer import Layer
from .plan import Plan
from .subject import Subject
from .texture import Finish, Texture, slope_of

_WHOLE_DYE = 25  # the CIELAB distance past which little of the old colour shows
_SHADOW = 0.12  # how much light a strand's contrast is judged against, in the dark
_QUANTILES = np.linspace(0.01, 0.99, 15)
_GREY, _BROWN = (np.array(HAIR_COLOURS[name]) for name in ("hair-gray", "hair-brown"))


def colour_change(subject: Subject, plan: Plan, colour: np.ndarray, years: float) -> np.ndarray:
    """The CIELAB step that the sliders ask of hair of this colour. Several mix, and age greys."""
    shares = np.array([each.value for each in plan.colours])
    shares /= max(1, shares.sum())
    change = shares @ (np.reshape([each.slider.colour for each in plan.colours], (-1, 3)) - colour)
    if years:
        now, then = greyness(subject.years), greyness(subject.years + years)
        if then > now:
            aged = (then - now) / (1 - now) * (np.maximum(_GREY, [colour[0], -99, -99]) - colour)
        else:  # only as far as it is grey: light, and with little colour
            grey = smoothstep(colour[:1], 25, 45) * (1 - smoothstep(np.hypot(*colour[1:]), 10, 20))
            aged = grey * (now - then) / (now + 1e-6) * (_youthful_colour(subject) - colour)
        change = change + (1 - shares.sum()) * aged
    return (plan.strength * change).astype(np.float32)


def _youthful_colour(subject: Subject) -> np.ndarray:
    """Brows keep theirs longest."""
    brows = mean_lab(resized(subject.parsed.crop, len(subject.mask)), among(subject.mask, BROWS))
    return _BROWN * np.clip(0.6 * brows[0] / _BROWN[0], 0.5, 1.3)


def recolour(
    hair: Hair,
    pixels: np.ndarray,
    before: np.ndarray,
    after: np.ndarray,
    change: np.ndarray,
    texture: Texture | None,
) -> Layer:
    """`pixels` are of the hair's wide frame, and the generator's pictures of the crop in it."""
    photo, small_side = to_float(pixels), len(hair.matte) // 2
    side, amount = len(photo), min(1.0, float(np.linalg.norm(change)) / _WHOLE_DYE)
    old, new = (to_float(resized(x, round(side / WIDER))) for x in (before, after))
    matte = resized(hair.matte, small_side)
    core, near = erode(matte > 0.9, 2), matte > 0.2
    margin = (side - len(old)) // 2
    crop = np.s_[margin:-margin, margin:-margin]

    def in_crop(field: np.ndarray) -> np.ndarray:
        edge = round(len(field) * (1 - 1 / WIDER) / 2)
        return field[edge:-edge, edge:-edge]

    # The step also tints the skin and the background a little. They must not glow.
    around = ~dilate(in_crop(near), 6)
    drift = normalised_blur(resized(new - old, len(around)), around + 1e-6, 8)
    step = new - old - resized(scaled(drift, 1 - blur(in_crop(matte), 2)), len(old))
    broad = blur(step, 0.8)
    # Where the photo is too dark to show strands, the generator's stand in.
    light = resized(luminance(photo), 2 * small_side)
    blank = 1 - smoothstep(blur(np.abs(light - blur(light, 1)), 3), 0.002, 0.012)
    step = mix(broad, step, resized(in_crop(blank), len(old)))

    # The generator cannot draw past its square. There the hair follows the same tones.
    inside = resized(in_crop(core).astype(np.float32), 256) > 0.5
    tones = _tone_curve(*(resized(x, 256)[inside] for x in (old, new))) if inside.any() else None
    outer = np.zeros_like(photo)
    if tones is not None:
        shade = luminance(normalised_blur(resized(photo, small_side), core + 1e-6, 3))
        shade = resized(mix(shade, blur(light, 0.5)[::2, ::2].copy(), blur(core, 1)), small_side)
        outer = cv2.merge([np.interp(shade, tones[0], x).astype(np.float32) for x in tones[1].T])
        outer = scaled(resized(outer, side), hair.matte)
    outer[crop] = mix(outer[crop], step, off_the_border(len(old), 60))
    step = outer

    ratio = 1 + resized(luminance(step), len(light)) / (blur(light, 1) + _SHADOW)
    gain = resized(ratio.clip(0.1) ** np.where(ratio > 1, np.float32(0.55), np.float32(0.8)), side)
    dyed = photo + step + scaled(photo - blur(photo, 0.8 / WIDER), gain - 1)
    dyed = _on_target(dyed, to_lab(photo), hair, core, change, amount)

    alpha = resized(feather(near, 2, 7) * off_the_border(small_side, 20), side)
    finish = None
    if texture:
        lacking = resized(blank * resized(ratio - 1, len(blank)).clip(0, 1), small_side) * matte
        slope = resized(slope_of(dyed, 6), small_side)
        finish = Finish(texture, 0 * lacking, 0 * lacking, 0.6 * lacking, slope)
    return Layer.adding(hair.frame, alpha, photo, dyed - photo, 1 - gain, None, finish)


def _tone_curve(old: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Brightnesses of the old hair, and the step of colour at each, pairing them by rank."""
    ranked = (x[np.argsort(x.sum(axis=1), kind="stable")] for x in (old, new))
    first, second = (
        np.array([part.mean(axis=0) for part in np.array_split(x, min(len(x), 12))]) for x in ranked
    )
    return luminance(first[None])[0], second - first


def _on_target(
    dyed: np.ndarray,
    was: np.ndarray,
    hair: Hair,
    core: np.ndarray,
    change: np.ndarray,
    amount: float,
) -> np.ndarray:
    """Sets the mean colour, and evens the hue, which the generator leaves in green and blue patches."""
    lab, share = to_lab(dyed.clip(0, 1)), resized(hair.matte, len(dyed)) ** 2
    under = resized(core.view(np.uint8), len(dyed))
    old, got = (np.array(cv2.mean(x, under)[:3]) for x in (was, lab))
    wanted = (old + change).tolist()
    lightness, *chroma = cv2.split(lab)
    lightness *= 1 + share * float(wanted[0] / max(got[0], 1) - 1)
    # Hair has less colour in its shadows and its shine.
    vivid = np.minimum(((lightness + 2) / (wanted[0] + 2)) ** 0.7, 1.1)
    vivid *= 1 - 0.6 * smoothstep(lightness, 70, 100)
    vivid /= cv2.mean(vivid, under)[0] + 1e-6
    even = 0.75 * amount * share
    chroma = [
        x + share * (1 - even) * float(new - mean) + even * (new * vivid - x)
        for x, mean, new in zip(chroma, got[1:], wanted[1:], strict=True)
    ]
    return from_lab(cv2.merge([lightness, *(cv2.split(was)[1:] if hair.grey else chroma)]))
