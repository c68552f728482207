"""Evening the skin as a retoucher would: blotches and shine go, and pores and form stay."""

import numpy as np

from ..imageops.colour import FLARE, as_rgb, luminance, to_float
from ..imageops.filters import blur, normalised_blur, resized, scaled, smoothstep
from ..imageops.morphology import close, erode, feather, off_the_border
from ..labels import FACE, MASK_SIDE, Label, Mask, among
from .layer import Layer
from .state import Rendering
from .subject import Subject, stage

_PORES, _BLOTCHES, _FORM = 1.1, 5, 22  # the radii that part them
_BLEMISH = 7  # a rough patch of less than this radius is a spot


@stage(2)
def smoothed(subject: Subject, rendering: Rendering, mask: Mask, amount: float) -> Rendering:
    gain = np.exp(amount * _evening(subject, rendering, mask))
    layer = Layer(subject.parsed.face, luminance(np.abs(gain - 1)) > 0, 1 - gain, 0 * gain)
    return rendering.under(subject, layer)


@stage(2)
def _evening(subject: Subject, rendering: Rendering, mask: Mask) -> np.ndarray:
    """The logarithm of the gain that evens it in full."""
    labels, photo = mask.labels, to_float(rendering.crop)
    skin = among(labels, (Label.SKIN, Label.NOSE, Label.NECK))
    if not (inner := erode(skin, 6)).any():
        return np.zeros_like(photo)
    log = np.log(photo + FLARE)
    fine, light = blur(log, _PORES), luminance(resized(log, MASK_SIDE))
    # Whiskers, nostrils and folds are rougher than this person's plain skin, and are left alone.
    rough = blur(np.abs(light - blur(light, 2.5)), 3.5)
    usual = np.quantile(rough[inner], 0.35) + 0.003
    weight = smoothstep(rough, 4.2 * usual, 2.2 * usual)
    weight = np.maximum(weight, blur(close(weight, _BLEMISH), 2)) * (1 - feather(~skin, 1, 9))
    weight *= feather(among(labels, FACE), 20, 60) * off_the_border(MASK_SIDE, 30)
    trusted = weight + np.float32(1e-4)
    local, broad = (normalised_blur(fine, trusted, x, MASK_SIDE // 2) for x in (_BLOTCHES, _FORM))
    spots = fine - local
    size = blur(np.abs(luminance(spots)), 2)
    change = -scaled(spots, smoothstep(size, 0.3, 0.1))
    # Red patches take the hue around them, and shine falls back toward the skin's own tone.
    uneven = resized(local - broad, MASK_SIDE)
    brighter = luminance(uneven)
    paler = uneven[..., 2] - uneven[..., 0]
    shine = smoothstep(brighter, 0.02, 0.14) * smoothstep(paler, -0.02, 0.04)
    broadly = -0.7 * (uneven - as_rgb(brighter)) - scaled(uneven, 0.25 * shine)
    return scaled(change + resized(broadly, len(change)), weight)
