"""Hair at the crop's edge, past which the generator cannot draw."""

import cv2
import numpy as np

from ..document.portrait import ParsedFace
from ..imageops.colour import to_float
from ..imageops.filters import inpaint, resized, scaled
from ..imageops.morphology import dilate, feather
from ..labels import MASK_SIDE, Label, among
from .hair import WIDER
from .layer import Layer
from .subject import Subject

_SIDE = round(WIDER * 128)
_EDGE = 24  # in mask pixels: the strip in which an edit fades out
_LEAST = 150


def kept_off_the_edge(parsed: ParsedFace, start: np.ndarray, painted: np.ndarray) -> np.ndarray:
    """New hair ends in a curve short of any edge where the photo goes on, so none cuts it."""
    added = (painted == Label.HAIR) & among(start, (Label.BACKGROUND, Label.CLOTHES))
    if not added.any():
        return painted
    beyond = parsed.face.scaled(1.5).inside(parsed.photo.size, 96)
    beyond[16:-16, 16:-16] = False
    nearness = cv2.GaussianBlur(beyond.astype(np.float32), (0, 0), 6)[16:-16, 16:-16]
    return np.where(added & (resized(nearness, MASK_SIDE) > 0.3), start, painted)


def haircut(subject: Subject, painted: np.ndarray, share: float) -> Layer | None:
    """Fills in the outside hair that is nearer to what was cut than to what is left."""
    parsed, start = subject.parsed, subject.mask
    if (_removed(start, painted) & _strip()).sum() <= _LEAST:
        return None
    hair, margin = subject.hair, (_SIDE - 128) // 2

    def widened(region: np.ndarray, outside: bool = False) -> np.ndarray:
        return np.pad(
            resized(region.astype(np.float32), 128) > 0.5, margin, constant_values=outside
        )

    cut, left = (
        cv2.distanceTransform((~widened(region & _strip())).view(np.uint8), cv2.DIST_L2, 3)
        for region in (_removed(start, painted), painted == Label.HAIR)
    )
    all_hair = dilate(resized(hair.matte, _SIDE) > 0.15, 5)
    gone = all_hair & (cut < left) & widened(_strip(), outside=True)
    if not gone.any():
        return None
    # The head is no source of colour for what lay behind it.
    unknown = all_hair | widened(~among(start, (Label.BACKGROUND, Label.CLOTHES)))
    filled = inpaint(
        to_float(resized(hair.pixels, _SIDE)),
        ~unknown & hair.frame.inside(parsed.photo.size, _SIDE),
    )
    fade = (
        share
        * feather(gone, 0, 7)
        * ~widened(~_removed(start, painted) & (start != Label.BACKGROUND))
    )
    return Layer(hair.frame, fade > 0, fade, scaled(filled, fade))


def _removed(start: np.ndarray, painted: np.ndarray) -> np.ndarray:
    return (start == Label.HAIR) & (painted != Label.HAIR) & (painted != Label.HAT)


def _strip() -> np.ndarray:
    return np.pad(np.zeros((MASK_SIDE - 2 * _EDGE,) * 2, bool), _EDGE, constant_values=True)
