"""Eyes, a mouth, a nose or brows from another photo, healed into this one."""

import numpy as np

from ..imageops.colour import FLARE, to_float
from ..imageops.filters import FIELD_SIDE, inpaint, normalised_blur, resized
from ..imageops.morphology import close, dilate, erode, feather
from ..imageops.warps import optical_flow, warped
from ..labels import BROWS, FACE, MASK_SIDE, Label, among
from ..masks.borrowing import BorrowedPart
from ..masks.parts import PARTS
from ..masks.wide import in_crop
from .layer import Layer
from .roi import ROI
from .state import Rendering
from .subject import Subject, stage

_MARGINS = {"eyes": 15, "mouth": 16}  # in mask pixels: lids and corners go with the part
_FARTHEST = 9  # that the surroundings can pull it from where the labels put it


@stage(4)
def grafted(
    subject: Subject, rendering: Rendering, name: str, part: BorrowedPart, share: float, final: bool
) -> Rendering:
    ours, theirs, labels = subject.mask, in_crop(part.mask), PARTS[name]
    shift = _shift(ours, theirs, name)
    theirs = np.roll(theirs, (round(shift.imag), round(shift.real)), axis=(0, 1))
    both = close(among(ours, labels) | among(theirs, labels), 6)
    hole = dilate(both, _MARGINS.get(name, 7))
    roi = ROI.around(hole, 22, subject.working_side(final))
    frame, box = roi.frame(subject.parsed.face), roi.box.rescaled(FIELD_SIDE, MASK_SIDE)
    photo = to_float(rendering.pixels_in(subject, frame, roi.size))
    picture = to_float(part.seen_in(box, roi.size, shift))

    # Two frames of one person match closely around the part. Two people only roughly.
    small = roi._replace(side=MASK_SIDE)
    real, other = (resized(x, small.size) for x in (photo, picture))
    face = among(ours, FACE) & among(theirs, FACE)
    around = small.cut(dilate(hole, 20) & ~dilate(both, 6) & face) + np.float32(1e-6)
    lit = other * small.mean_under(real, around, 14) / (small.mean_under(other, around, 14) + 1e-3)
    flow = normalised_blur(optical_flow(lit, real), around, 22 * roi.zoom)
    picture = warped(picture, flow.clip(-_FARTHEST / small.size, _FARTHEST / small.size))

    others = among(ours, (*BROWS, Label.NOSE)) & ~among(ours, labels) & ~both
    alpha = feather(hole, 0, 12) * feather(erode(among(ours, FACE), 8) | both, 0, 8)
    alpha *= 1 - feather(others, 0, 5)
    ratio = np.log((real + FLARE) / (resized(picture, small.size) + FLARE))
    skin = among(ours, (Label.SKIN, Label.NOSE, Label.GLASSES))
    known = small.cut(skin & face & ~erode(hole, 4) & ~among(theirs, BROWS)) > 0.5
    if not known.any():
        return rendering
    ratio = normalised_blur(ratio, known, 12 * roi.zoom)
    gain = np.exp(resized(inpaint(ratio, known), roi.size))
    change = (picture + FLARE) * gain - FLARE - photo
    alpha = share * roi.cut(alpha)
    return rendering.under(subject, Layer.adding(frame, alpha, photo, change, np.ones_like(alpha)))


def _shift(ours: np.ndarray, theirs: np.ndarray, name: str) -> complex:
    """Crops are aligned on the eyes, and a mouth hangs under the nose however it is shaped."""
    noses = [np.argwhere(x == Label.NOSE) for x in (ours, theirs)]
    if name not in ("mouth", "nose") or not all(map(len, noses)):
        return 0j
    here, there = (complex(x[:, 1].mean(), x[:, 0].max()) for x in noses)
    return here - there
