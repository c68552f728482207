"""Single hairs for brows that were stretched or drawn, which leaves them soft, or are too faint."""

import numpy as np

from ..imageops.colour import to_float, tones_of
from ..imageops.filters import FIELD_SIDE, FIELD_X, blur, field_labels, resized
from ..imageops.morphology import box_around, dilate, feather
from ..labels import BROWS, Label, among
from .layer import Layer
from .roi import ROI
from .strands import BROW, slope_at, traced
from .subject import Subject
from .texture import Finish

# They stand upright by the nose, and lie flatter toward the temple.
_LEAN = np.interp(np.abs(FIELD_X - 0.5), (0.04, 0.08, 0.15, 0.22), (0.2, 0.95, 1.4, 1.9))
_SLOPE = slope_at(np.sign(FIELD_X - 0.5) * _LEAN)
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
    return hairs_in(subject, brows, share * feather(new, 6, 30), colour)


def hairs_in(subject: Subject, brows: np.ndarray, share: np.ndarray, colour: np.ndarray) -> Layer:
    """All three are fields."""
    density = share * _DENSITY * blur(brows, 3) ** 2
    support = dilate(brows & (share > 0), 10)
    roi = ROI(box_around(support, 4).squared(FIELD_SIDE), FIELD_SIDE)
    strands = traced(BROW, roi, *map(roi.cut, (density, _SLOPE, colour)))
    finish = Finish(subject.texture, (strands,))
    return Layer(roi.frame(subject.parsed.face), roi.cut(support) > 0, finish=finish)
