"""A new hair colour: the generator's roots and shading, on the photo's own strands."""

from statistics import NormalDist

import cv2
import numpy as np

from ..box import Box
from ..imageops.colour import FLARE, from_lab, luminance, to_float, to_lab
from ..imageops.filters import FIELD_SIDE, normalised_blur, scaled, smoothstep
from ..imageops.morphology import distance_to, off_the_border
from ..labels import BARE, MASK_SIDE, Label, among
from .hair import Hair
from .layer import Layer
from .roi import ROI
from .strands import SCALP, slope_of, traced
from .texture import Finish, Texture

_WHOLE_DYE = 20  # the CIELAB distance past which little of the old colour shows
_STRANDS = 0.9  # the radius below which detail is the photo's
_BLACK = 5  # added to lightness, so that the noise in a shadow is no contrast
# Real hair's lightness is about logit-normal: dark hair has a shine, and pale hair has hollows.
_SPREAD = 0.95
_SCORES = np.linspace(-2.6, 2.6, 14)
_RANKS = [NormalDist().cdf(score) for score in _SCORES]


def recolour(
    hair: Hair, drawn: np.ndarray, change: np.ndarray, whitening: float, texture: Texture | None
) -> Layer:
    """`drawn` is the generator's picture of the crop, with the new colour."""
    roi, blur, was = hair.roi, hair.roi.blur, to_lab(hair.colours)
    wanted = (cv2.mean(was, hair.core.view(np.uint8))[:3] + change).tolist()
    blank, solid = _blankness(hair), hair.matte.bounds[..., 1]
    lightness = _lightness(hair, was[..., 0].copy(), drawn, wanted[0], blank)
    chroma = _chroma(hair, was, lightness, wanted, float(np.linalg.norm(change)))
    dyed = hair.colours + from_lab(cv2.merge([lightness, *chroma])) - from_lab(was)
    ratio = (blur(lightness, 2) + _BLACK) / (blur(was[..., 0], 2) + _BLACK)
    # Detail that is finer than these fields follows too, but a shadow's noise must not.
    new, old = (blur(np.abs(x - blur(x, 2)), 6) + 0.3 for x in (lightness, was[..., 0]))
    gain = 1 + solid * ((new / old).clip(0.2, 1.6) - 1)
    finish = None
    if texture:
        inside, slope = blur(hair.core, 7) ** 4, slope_of(dyed, solid, 7 * roi.unit)
        lacking = (0.25 + 0.6 * blank) * (ratio / 2 - 0.6).clip(0, 1)
        kinds = ((lacking, dyed), (whitening, 1.3 * blur(dyed, 5) + 0.16))
        growth, whole = SCALP.wider(1 / roi.unit), ROI(Box.square(FIELD_SIDE), roi.side)
        strands = (traced(growth, whole, x * inside, slope, colour) for x, colour in kinds)
        finish = Finish(texture, tuple(strands))
    offset = dyed - hair.colours + scaled(hair.photo, 1 - gain)
    support = hair.matte.bounds[..., 2] > 0
    return Layer(roi.frame, support, 1 - gain, offset, None, finish, hair.matte)


def _blankness(hair: Hair) -> np.ndarray:
    """Where the photo is too dark to show strands, so that the generator's must stand in."""
    blur = hair.roi.blur
    light = blur(luminance(hair.photo), 1)  # and not its noise
    return 1 - smoothstep(blur(np.abs(light - blur(light, 2.6)), 7), 0.002, 0.009)


def _illumination(hair: Hair) -> np.ndarray:
    """Dark hair shows little light or shade, but the skin beside it does."""
    skin, unit = among(hair.labels, BARE) + np.float32(1e-6), hair.roi.unit
    near, mean = (luminance(normalised_blur(hair.photo, skin, x * unit)) + FLARE for x in (12, 350))
    # Roots are darker, and so is what hangs beside the neck.
    roots, nape = (distance_to(hair.labels == x) / unit for x in (Label.SKIN, Label.NECK))
    hollows = (0.78 + 0.22 * smoothstep(roots, 0, 18)) * (0.6 + 0.4 * smoothstep(nape, 0, 70))
    return hair.roi.blur((near / mean).clip(0.3, 1.2) ** 0.6, 20) * hollows


def _lightness(
    hair: Hair, was: np.ndarray, drawn: np.ndarray, wanted: float, blank: np.ndarray
) -> np.ndarray:
    """The photo's shading, with the histogram that real hair of the wanted lightness has."""
    roi, solid = hair.roi, hair.matte.bounds[..., 1]
    step = wanted - (old := _mean(was, hair.core))
    whole, bleached = min(1, abs(step) / _WHOLE_DYE), min(1, max(0, step) / _WHOLE_DYE)
    scores = _normal_scores(was, hair.core)
    # A glint stands out less from pale hair, and a hollow more.
    scores -= bleached * 0.16 * scores.clip(-1.5) ** 2
    # At its outline hair seems as bright as what shows through it.
    within = roi.blur(scores * (solid + 1e-3), 8) / roi.blur(solid + 1e-3, 8)
    scores -= bleached * (1 - solid) * (0.8 * np.maximum(scores - within, 0) + 0.4)
    # Light that hardly showed in dark hair would be a glare in pale hair.
    scores -= 0.3 * roi.blur(scores * hair.core, 24) / (roi.blur(hair.core, 24) + 1e-3)
    share = roi.from_crop(off_the_border(MASK_SIDE, 110)) * solid
    if bleached and (seen := share > 0.5).any():
        theirs = _normal_scores(to_lab(to_float(roi.from_crop(drawn)))[..., 0], seen)
        scores += bleached * share * (0.4 + 0.45 * blank) * roi.blur(theirs - scores, _STRANDS)
    logits = _SPREAD / (scores[hair.core].std() + 0.2) * scores
    logits += 2.2 * bleached * np.log(_illumination(hair))
    goal, sample = np.clip(wanted, 1, 99), logits[hair.core][::7]
    shifts = np.linspace(-6, 6, 49, dtype=np.float32)
    shift = np.interp(goal, (100 / (1 + np.exp(-sample - shifts[:, None]))).mean(axis=1), shifts)
    lightness = 100 / (1 + np.exp(-logits - float(shift)))
    plain = (was + _BLACK) * ((wanted + _BLACK) / (old + _BLACK)) - _BLACK
    return (plain + whole * (lightness - plain)).clip(0, 100).astype(np.float32)


def _normal_scores(lightness: np.ndarray, region: np.ndarray) -> np.ndarray:
    """Each pixel's rank, in standard deviations. A flat black is not stretched into noise."""
    levels = np.quantile(lightness[region][::3], _RANKS) + 0.7 * _SCORES
    return np.interp(lightness, levels, _SCORES).astype(np.float32)


def _mean(field: np.ndarray, region: np.ndarray) -> float:
    return cv2.mean(field, region.view(np.uint8))[0]


def _chroma(
    hair: Hair, was: np.ndarray, lightness: np.ndarray, wanted: list[float], distance: float
) -> list[np.ndarray]:
    """Hair has less colour in its shine and its shadows, and those are redder."""
    chroma = []
    shade = np.minimum((lightness + 2) / (wanted[0] + 2), 1.15)
    for index, falloff in ((1, 0.1), (2, 0.65)):
        vivid = shade**falloff * smoothstep(lightness, 115, 60) * smoothstep(lightness, -4, 14)
        own = was[..., index] * (1 - 0.85 * min(1, distance / _WHOLE_DYE))
        lacking = wanted[index] - _mean(own, hair.core)
        chroma.append(own + vivid * (lacking / (_mean(vivid, hair.core) + 1e-3)))
    return chroma
