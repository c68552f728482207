"""Brows: a new colour, and single hairs where they were stretched or drawn and so are soft."""

import numpy as np

from ..imageops.colour import FLARE, luminance, to_float, tones_of
from ..imageops.filters import (
    FIELD_SIDE,
    FIELD_X,
    blur,
    field_labels,
    mix,
    resized,
    scaled,
    smoothstep,
)
from ..imageops.morphology import box_around, dilate, feather
from ..labels import BROWS, EYES, Label, among
from .layer import Layer
from .roi import ROI
from .strands import BROW, slope_at, traced
from .subject import Subject
from .texture import Finish

# They stand upright by the nose, and lie flatter toward the temple.
_LEAN = np.interp(np.abs(FIELD_X - 0.5), (0.04, 0.08, 0.15, 0.22), (0.2, 0.95, 1.4, 1.9))
_SLOPE = slope_at(np.sign(FIELD_X - 0.5) * _LEAN)
_FAINT = 0.55  # how much darker than the skin a fair brow is at most, as a logarithm
_DENSITY = 0.5  # they go over hairs that are there already


def brow_hairs(
    subject: Subject, crop: np.ndarray, painted: np.ndarray, share: float
) -> Layer | None:
    start, painted = field_labels(subject.mask), field_labels(painted)
    brows = among(painted, BROWS)
    if not ((new := brows & ~among(start, (*BROWS, Label.GLASSES))).any() and share):
        return None
    photo = to_float(resized(crop, FIELD_SIDE))
    darkest, usual, _ = np.resize(tones_of(photo[brows], 3), (3, 3))
    colour = blur(photo, 4) * 0.8 * darkest.mean() / (usual.mean() + 0.01)
    near = feather(new, 6, 30)
    density, support = share * near * _DENSITY * blur(brows, 3) ** 2, dilate(brows & (near > 0), 10)
    roi = ROI(box_around(support, 4).squared(FIELD_SIDE), FIELD_SIDE)
    strands = traced(BROW, roi, *map(roi.cut, (density, _SLOPE, colour)))
    finish = Finish(subject.texture, (strands,))
    return Layer(roi.frame(subject.parsed.face), roi.cut(support) > 0, finish=finish)


def dyed_brows(roi: ROI, photo: np.ndarray, labels: np.ndarray, colour: np.ndarray) -> np.ndarray:
    """Each pixel is as much hair as it is darker than the skin, so the brow keeps its own hairs."""
    brows = among(labels, BROWS)
    around = roi.cut(~dilate(brows, 3) & (labels == Label.SKIN))
    light, skin, level = (
        luminance(x) + FLARE for x in (photo, roi.mean_under(photo, around, 8), colour)
    )
    darker, inside = np.log(skin / light), roi.blur(roi.cut(brows), 2.5)
    # The shade of the eye's socket is broad, and hairs are fine.
    broad, old = roi.blur(darker, 1.2), float(np.quantile(darker[roi.cut(brows) > 0.5], 0.95))
    more, full = np.log(skin / level) - old, max(old, _FAINT)
    thick = broad.clip(0) / full * (0.45 + 0.5 * inside)
    # Darker hairs stand out more. Lighter ones must still show, and a faint brow needs filling in.
    darkening = smoothstep(more, -0.5, 0.3)
    pencil = 0.3 * darkening * inside**2 * (1 - thick).clip(0)
    hairs = (thick + pencil + (0.2 + 0.6 * darkening) * (darker - broad) / full).clip(0, 1.15)
    hairs *= smoothstep(roi.blur(inside, 3), 0.03, 0.45)
    hairs *= 1 - roi.blur(roi.cut(among(labels, (Label.HAIR, *EYES))), 2)
    gain = np.exp(-more * hairs * (0.6 + 0.25 * darkening))
    dyed = scaled(photo + FLARE, gain) - FLARE
    pure = scaled(colour + 0.004, luminance(dyed) / (luminance(colour) + 0.004))
    return mix(dyed, pure, 0.8 * hairs.clip(0, 1))
