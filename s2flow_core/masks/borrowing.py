"""A part of another photo, kept with its pixels, and where it goes on a face."""

from dataclasses import dataclass, field
from functools import lru_cache

import cv2
import numpy as np

from ..box import Box
from ..errors import EditError
from ..imageops.filters import gaussian, resized
from ..imageops.morphology import box_around, connected_to, convex_hull
from ..labels import EARS, FACE, HEADWEAR, SURROUNDINGS, WIDE_SIDE, Label, Mask, among
from ..photo.face import Face
from .checks import checked_mask
from .head_fit import sampled, sources_for
from .outline_change import pixels_to
from .parts import PARTS, check_part
from .shaping import EYE_LINE, NEVER_COVERED, with_part_of, without
from .wide import CROP, frame_of, in_crop, laid_over

_JAW = 330  # the row below which hair hangs behind the face
_COLLAR = 560  # and that below which it hangs in front of the neck
_ROWS = np.arange(WIDE_SIDE)[:, None]
_TEMPLE = 150  # from an ear
_GAP = np.ones((21, 61), np.uint8)
LARGEST = 2048  # of its picture's sides
_MARGIN = 40  # in mask pixels: the skin around a part tells of its light


@dataclass(frozen=True, eq=False)
class BorrowedPart:
    picture: np.ndarray = field(repr=False)  # square RGB bytes
    box: Box  # of the wide mask, that the picture covers
    mask: np.ndarray = field(repr=False)  # the wide labels of the face that it is from

    def __post_init__(self) -> None:
        picture, box = np.array(self.picture), Box(*map(int, self.box))
        side = len(picture) if picture.ndim else 0
        if picture.shape != (side, side, 3) or picture.dtype != np.uint8 or not 0 < side <= LARGEST:
            raise EditError(f"A part's picture must be square RGB bytes, {LARGEST} px at most.")
        if not (0 < box.size[0] == box.size[1] and box == box.padded(0, WIDE_SIDE)):
            raise EditError("A part's box must be a square of the wide mask.")
        picture.flags.writeable = False
        object.__setattr__(self, "picture", picture)
        object.__setattr__(self, "box", box)
        object.__setattr__(self, "mask", checked_mask(self.mask, (WIDE_SIDE,)))

    @classmethod
    def cut(cls, pixels: np.ndarray, face: Face, mask: np.ndarray, part: str) -> "BorrowedPart":
        """From a photo, its face and that face's wide mask."""
        check_shown(mask, part)
        box = box_around(among(mask, PARTS[part]), _MARGIN).squared(WIDE_SIDE)
        frame = frame_of(face, box)
        return cls(frame.crop(pixels, min(LARGEST, max(box.size[0], round(frame.side)))), box, mask)

    def seen_in(self, box: Box, side: int, shift: complex = 0) -> np.ndarray:
        """Its picture in a square of its face's crop, once it is moved by so many mask pixels."""
        y, x = (np.indices((side, side), np.float32) + 0.5) * (box.size[0] / side) - 0.5
        x += CROP.left + box.left - shift.real
        y += CROP.top + box.top - shift.imag
        return self.seen_at(cv2.merge([x, y]), side / box.size[0])

    def seen_at(self, points: np.ndarray, zoom: float) -> np.ndarray:
        """Its picture at points of its wide mask, which lie about `zoom` to a mask pixel."""
        picture = resized(self.picture, min(len(self.picture), round(zoom * self.box.size[0]) + 1))
        corner = np.array([self.box.left, self.box.top], np.float32) - 0.5
        points = (points - corner) * (len(picture) / self.box.size[0]) - 0.5
        return cv2.remap(picture, points, None, cv2.INTER_CUBIC, None, cv2.BORDER_REFLECT)

    def labels_at(self, points: np.ndarray) -> np.ndarray:
        return cv2.remap(self.mask, points, None, cv2.INTER_NEAREST)


def check_shown(mask: np.ndarray, part: str) -> None:
    check_part(part)
    if np.count_nonzero(among(mask, PARTS[part])) < 100:
        raise EditError(f"That face shows no {part}.")


def with_borrowed(wide: np.ndarray, part: str, borrowed: BorrowedPart) -> np.ndarray:
    return checked_mask(_with_borrowed(Mask(wide.tobytes()), part, borrowed), (WIDE_SIDE,))


def bald(wide: np.ndarray) -> np.ndarray:
    return _bald(Mask(wide.tobytes()))


@lru_cache(4)  # every frame of a drag asks again
def _with_borrowed(mask: Mask, part: str, borrowed: BorrowedPart) -> np.ndarray:
    wide = mask.labels
    if part != "hair":
        return laid_over(with_part_of(in_crop(wide), in_crop(borrowed.mask), part), wide)
    under = bald(wide)
    theirs = borrowed.labels_at(
        sampled(sources_for(borrowed.mask, under), Box.square(WIDE_SIDE), WIDE_SIDE)
    )
    hair = theirs == Label.HAIR
    # Where their neck was wider, the hair closes in.
    gaps = among(theirs, (*FACE, Label.NECK)) & among(under, SURROUNDINGS)
    hair |= gaps & (
        cv2.morphologyEx(
            (hair | ~gaps & among(under, (*FACE, Label.NECK))).view(np.uint8), cv2.MORPH_CLOSE, _GAP
        )
        > 0
    )
    # A turned head shows more of its side than theirs did, and hair grows there as it does now.
    skull = convex_hull(among(under, (*FACE, *EARS)) | hair & (CROP.top + EYE_LINE > _ROWS))
    sides = skull & (wide == Label.HAIR) & (pixels_to(among(under, EARS)) < _TEMPLE)
    hair |= (gaussian(hair | sides, 4) > 0.5) & sides & (CROP.top + _JAW > _ROWS)
    kept = among(under, NEVER_COVERED)
    throat = (wide == Label.NECK) & (CROP.top + _COLLAR > _ROWS)
    kept |= (among(under, FACE) | throat) & (CROP.top + _JAW <= _ROWS)
    hair = connected_to(hair & ~kept, theirs == Label.HAIR)
    return np.where(hair, np.uint8(Label.HAIR), under)


@lru_cache(2)
def _bald(mask: Mask) -> np.ndarray:
    crop = in_crop(mask.labels)
    return checked_mask(laid_over(without(crop, among(crop, HEADWEAR)), mask.labels), (WIDE_SIDE,))
