"""A new beard, hair by hair. The generator's own is a smear that is often grey or patchy."""

import numpy as np

from ..imageops.colour import FLARE, SKIN_SHADOW, as_rgb, luminance, to_float, tones_of
from ..imageops.filters import (
    FIELD_SIDE,
    FIELD_X,
    FIELD_Y,
    blur,
    gaussian,
    normalised_blur,
    resized,
    scaled,
    smoothstep,
)
from ..imageops.morphology import box_around, dilate, distance_to, erode, feather
from ..labels import BROWS, EARS, FACE, LIPS_AND_MOUTH, Label, among
from .layer import Layer
from .roi import ROI
from .state import Rendering
from .strands import BEARD, slope_at, traced
from .subject import Subject
from .texture import Finish

_SHADOW = 0.6  # of the hairs on the skin, as a logarithm
_PATCHES, _TUFTS = (gaussian(x, 1.5) * 5.3 for x in np.random.RandomState(0).randn(2, 256, 256))


def bearded(
    subject: Subject, rendering: Rendering, labels: np.ndarray, fullness: float, final: bool
) -> Rendering:
    if not (lips := among(labels, LIPS_AND_MOUTH)).any() or not (labels == Label.SKIN).any():
        return rendering
    top, left, bottom, right = np.array(box_around(lips, 0)) / FIELD_SIDE
    out, down = FIELD_X - (left + right) / 2, FIELD_Y - (top + bottom) / 2
    density = _density(labels, out, down, (right - left) / 2) * (0.9 + 0.07 * _PATCHES)
    if not (density := density.clip(0, 1).astype(np.float32)).any():
        return rendering
    roi, finish = ROI(box_around(density > 0, 8).squared(FIELD_SIDE), FIELD_SIDE), None
    colour = _colour(to_float(resized(rendering.crop, FIELD_SIDE)), labels)
    # Stubble has as many hairs as a beard, and they are shorter.
    growth = BEARD._replace(length=BEARD.length * fullness**1.3, width=BEARD.width * fullness**0.15)
    shadow = roi.cut(_SHADOW * fullness * blur(density, 3) ** 1.5)
    passed, hidden = np.exp(-as_rgb(shadow) * SKIN_SHADOW**1.5), 0 * density
    if final:
        # A moustache sweeps outward, and the jaw's hair toward the chin.
        lean = out * np.interp(down, (-0.06, 0, 0.1), (-9, -3, 3)) * np.exp(-np.square(out / 0.16))
        fields = density, slope_at(lean + 0.22 * _TUFTS), scaled(colour, 1 + 0.15 * _TUFTS)
        strands = traced(growth, roi, *map(roi.cut, fields))
        finish = Finish(subject.texture, (strands,), pores=roi.cut(0.6 * fullness * density))
    else:
        hidden = growth.cover(density)
    support, hidden = roi.cut(feather(density > 0, 0, 10)) > 0, roi.cut(hidden)
    fade, offset = 1 - scaled(passed, 1 - hidden), scaled(roi.cut(colour), hidden)
    frame = roi.frame(subject.parsed.face)
    return rendering.under(subject, Layer(frame, support, fade, offset, None, finish))


def _density(labels: np.ndarray, out: np.ndarray, down: np.ndarray, half: float) -> np.ndarray:
    """`out` and `down` are from the middle of a mouth that is `half` wide on either side."""
    face, lips, past = among(labels, FACE), among(labels, LIPS_AND_MOUTH), np.abs(out) - half
    # The cheek's line runs from beside the moustache up to the ear.
    line = np.interp(past, (-half, -0.01, 0.05, 0.12, 0.2), (-0.1, -0.055, -0.02, -0.05, -0.15))
    density = smoothstep(down - line, -0.05, 0.08)
    sideburns = feather(among(labels, EARS), 4, 28) * smoothstep(down, -0.26, -0.17)
    moustache = np.roll(blur(dilate(lips, 10), 7), -6, axis=0) * smoothstep(down, 0.03, -0.005)
    # It is thin below the lip, but for a tuft, and thickest along the jaw.
    under = feather(lips, 10, 40) * smoothstep(down, 0, 0.025) * smoothstep(past, 0.01, -0.02)
    density *= 1 - 0.8 * under * smoothstep(np.abs(out), -0.01, 0.05)
    density *= 1 - 0.25 * smoothstep(distance_to(~face), 10, 40)
    density = np.maximum.reduce([density, 0.65 * sideburns, (1.1 * moustache).clip(0, 0.85)])
    neck = 0.75 * feather(face, 4, 34) * blur(labels == Label.NECK, 3)
    spared = among(labels, (Label.NOSE, Label.GLASSES, Label.HAIR, *EARS)) | erode(lips, 2)
    return density * np.maximum(feather(face, 0, 6), neck) * (1 - feather(spared, 0, 7))


def _colour(photo: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """That of the brows and the hair beside them, warmed by the skin and in its light."""
    dark = among(labels, (*BROWS, Label.HAIR)) & (np.abs(FIELD_Y - 0.375) < 0.175)
    own = tones_of(photo[dark | ~dark.any()], 5)[:3].mean(axis=0)
    skin = normalised_blur(photo, among(labels, (Label.SKIN, Label.NECK)), 5)
    light = (luminance(skin) + FLARE) / (np.median(luminance(photo)[labels == Label.SKIN]) + FLARE)
    own = (own + own.mean() * (skin / (as_rgb(luminance(skin)) + 0.02)) ** 2.5) / 2
    return (0.75 * as_rgb(light.clip(0, 1.3)) * own + 0.08 * skin).astype(np.float32)
