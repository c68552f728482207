"""A part of another photo, kept with its pixels, and where it goes on a face."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from ..box import Box
from ..errors import EditError
from ..imageops.filters import resized
from ..imageops.morphology import box_around, connected_to
from ..labels import EARS, FACE, HEADWEAR, SURROUNDINGS, WIDE_SIDE, Label, among
from ..photo.face import Face
from .checks import checked_mask
from .parts import PARTS, check_part
from .shaping import EYE_LINE, NEVER_COVERED, cheeks_of, with_part_of, without
from .wide import CROP, frame_of, in_crop, laid_over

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

    def seen_through(self, frame: Face, side: int) -> np.ndarray:
        """Its picture in a frame of the wide mask's coordinates."""
        own = Face.filling(WIDE_SIDE).part(self.box, WIDE_SIDE)
        return frame.within(own, len(self.picture)).crop(self.picture, side)

    def placed(self, matrix: np.ndarray, box: Box, side: int) -> np.ndarray:
        """Its picture in a square of another wide mask, which a 2×3 transform takes it to."""
        whole = Face.filling(WIDE_SIDE)
        picture = resized(
            self.picture, min(len(self.picture), side * self.box.size[0] // box.size[0])
        )
        there, here = whole.part(self.box, WIDE_SIDE), whole.part(box, WIDE_SIDE)
        steps = (cv2.invertAffineTransform(here.matrix(side)), matrix, there.matrix(len(picture)))
        total = np.linalg.multi_dot([np.vstack([step, (0, 0, 1)]) for step in steps])[:2]
        return cv2.warpAffine(
            picture, total, (side, side), None, cv2.INTER_CUBIC, cv2.BORDER_REFLECT
        )


def check_shown(mask: np.ndarray, part: str) -> None:
    check_part(part)
    if np.count_nonzero(among(mask, PARTS[part])) < 100:
        raise EditError(f"That face shows no {part}.")


def with_borrowed(wide: np.ndarray, part: str, borrowed: BorrowedPart) -> np.ndarray:
    if part != "hair":
        return laid_over(with_part_of(in_crop(wide), in_crop(borrowed.mask), part), wide)
    crop, size = in_crop(wide), (WIDE_SIDE, WIDE_SIDE)
    bald = laid_over(without(crop, among(crop, HEADWEAR)), wide)
    theirs = cv2.warpAffine(
        borrowed.mask, head_to_head(borrowed.mask, wide), size, flags=cv2.INTER_NEAREST
    )
    hair = theirs == Label.HAIR
    # Where their head or neck was wider, the hair closes in.
    gaps = among(theirs, (*FACE, *EARS, Label.NECK, Label.EARRING)) & among(bald, SURROUNDINGS)
    hair |= gaps & (cv2.dilate(hair.view(np.uint8), np.ones((1, 61), np.uint8)) > 0)
    kept = among(bald, NEVER_COVERED)
    kept[CROP.top + EYE_LINE :] |= among(bald, (*FACE, Label.NECK))[CROP.top + EYE_LINE :]
    hair = connected_to(hair & ~kept, theirs == Label.HAIR)
    return np.where(hair, np.uint8(Label.HAIR), bald)


def head_to_head(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The 2×3 transform that gives one wide mask's head the other's width and place."""
    there, here = (np.add(cheeks_of(in_crop(x)), CROP.left) for x in (source, target))
    wider = float(np.clip(np.ptp(here) / np.ptp(there), 0.8, 1.25))
    taller, level = wider**0.5, CROP.top + EYE_LINE
    return np.array(
        [[wider, 0, here.mean() - wider * there.mean()], [0, taller, level * (1 - taller)]]
    )
