"""Reshaping a mask without drawing: moving parts, pushing, and taking parts from other faces."""

import cv2
import numpy as np

from ..box import Box
from ..errors import EditError
from ..imageops.morphology import close
from ..labels import EARS, EYES, FACE, FEATURES, HEADWEAR, LIPS_AND_MOUTH, MASK_SIDE, Label, among
from .checks import checked_mask
from .parts import PARTS, check_part
from .wide import ground_behind

NEVER_COVERED = (Label.NOSE, Label.GLASSES, *EYES, *LIPS_AND_MOUTH)
EYE_LINE = 250
_FOREHEAD = 150  # its height above that line
_SIZE = (MASK_SIDE, MASK_SIDE)


def without(mask: np.ndarray, region: np.ndarray) -> np.ndarray:
    """The region filled with what would lie behind it: face, neck, or the nearest surroundings."""
    behind = ground_behind(mask, region)
    worn = region & (mask == Label.GLASSES)  # they stand out past the face
    left, right = cheeks_of(mask)
    forehead = ((left + right) // 2, EYE_LINE), ((right - left) // 2, _FOREHEAD)
    face = cv2.ellipse(
        (among(mask, FACE) & ~worn).view(np.uint8), *forehead, 0, 180, 360, [1], cv2.FILLED
    )
    for label, part in ((Label.NECK, (mask == Label.NECK).view(np.uint8)), (Label.SKIN, face)):
        if part.any():
            cv2.fillConvexPoly(behind, cv2.convexHull(cv2.findNonZero(part)), [int(label)])
    return np.where(region, behind, mask)


def moved_onto(
    under: np.ndarray, mask: np.ndarray, region: np.ndarray, matrix: np.ndarray
) -> np.ndarray:
    """`under` with a region of `mask` laid on it through a 2×3 transform."""
    # Hair runs off the crop's edge, so what moves in from there is more of the same.
    labels, covered = (
        cv2.warpAffine(layer, matrix, _SIZE, None, cv2.INTER_NEAREST, cv2.BORDER_REPLICATE)
        for layer in (mask, region.view(np.uint8))
    )
    headwear, glasses = among(labels, HEADWEAR), labels == Label.GLASSES
    blocked = headwear & among(under, NEVER_COVERED) | glasses & among(under, EYES)
    blocked |= among(labels, FEATURES) & ~among(under, FACE)
    placed = np.where((covered > 0) & ~blocked, labels, under)
    # Lenses have holes where the eyes were, which must not travel with them.
    return _lenses_closed(placed, under) if (glasses & (covered > 0)).any() else placed


def with_part_of(mask: np.ndarray, donor: np.ndarray, part: str) -> np.ndarray:
    """The mask with one of its PARTS taken from another aligned face's, and fitted to this one."""
    check_part(part)
    mask, donor = checked_mask(mask), checked_mask(donor)
    own, theirs = among(mask, PARTS[part]), among(donor, PARTS[part])
    if not theirs.any():
        raise EditError(f"That face shows no {part}.")
    if part == "hair":
        return _with_hairstyle(mask, donor)
    if part in ("brows", "eyes") and all(
        (m == s).any() for m in (mask, donor) for s in PARTS[part]
    ):
        placed = without(mask, own)
        for side in PARTS[part]:  # one by one, since a turned head spaces them differently
            placed = moved_onto(placed, donor, donor == side, _shift(donor == side, mask == side))
        return placed
    anchors = (own, theirs)
    if part == "glasses" or not own.any():
        # One eye alone would pull the part to its side. Crops are aligned on the eyes in any case.
        both = all((labels == eye).any() for labels in (mask, donor) for eye in EYES)
        anchors = (among(mask, EYES) & both, among(donor, EYES))
    matrix = _shift(*anchors[::-1])
    if part == "nose" and own.any():  # it hangs from between the eyes, however long it is
        matrix[1, 2] = own.any(axis=1).argmax() - theirs.any(axis=1).argmax()
    return moved_onto(without(mask, own), donor, theirs, matrix)


def _shift(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The 2×3 transform from one region's centre to another's, if both are there."""
    matrix = np.eye(2, 3)
    if start.any() and end.any():
        matrix[:, 2] = (np.argwhere(end).mean(axis=0) - np.argwhere(start).mean(axis=0))[::-1]
    return matrix


def _with_hairstyle(mask: np.ndarray, donor: np.ndarray) -> np.ndarray:
    """The donor's hair, stretched to this face's width. Jaw, cheeks and ears stay its own."""
    here, there = cheeks_of(mask), cheeks_of(donor)
    columns = there[0] + (np.arange(MASK_SIDE) - here[0]) * np.ptp(there) / np.ptp(here)
    donor = donor[:, np.rint(columns).astype(int).clip(0, MASK_SIDE - 1)]
    donor = np.where(among(donor, (*FEATURES, Label.GLASSES)), np.uint8(Label.SKIN), donor)
    kept = among(mask, NEVER_COVERED)
    kept[EYE_LINE:] |= among(mask, (*FACE, Label.NECK))[EYE_LINE:]
    for ear in EARS:
        if (mask == ear).sum() > 300 and (donor == ear).any():
            donor = without(donor, donor == ear)
            kept |= mask == ear
    own = among(mask, (Label.HAIR, Label.HAT, Label.EARRING, *EARS))
    taken = among(donor, (*HEADWEAR, *EARS))
    taken[:EYE_LINE] |= among(donor, (Label.SKIN, Label.BACKGROUND))[:EYE_LINE] & own[:EYE_LINE]
    behind = np.where(taken, donor, without(mask, own))
    return np.where((own | among(donor, HEADWEAR)) & ~kept, behind, mask)


def cheeks_of(mask: np.ndarray) -> tuple[int, int]:
    """The face's left and right edges, just under the eyes."""
    bare = among(mask, FACE) & (mask != Label.GLASSES)
    (columns,) = np.nonzero(bare[EYE_LINE : EYE_LINE + 60].mean(axis=0) > 0.3)
    return (int(columns[0]), int(columns[-1])) if len(columns) > 100 else (130, 382)


def _lenses_closed(mask: np.ndarray, under: np.ndarray) -> np.ndarray:
    lenses = close(mask == Label.GLASSES, 12)
    return np.where(lenses & (under == Label.SKIN), np.uint8(Label.GLASSES), mask)


class Push:
    """Warps a mask under a moving brush. The whole warp is kept, so small moves add up."""

    def __init__(self, mask: np.ndarray) -> None:
        self._mask, self._pushed = mask, mask
        self._shift = np.zeros((*mask.shape, 2), np.float32)

    def drag(self, start: complex, end: complex, radius: float) -> np.ndarray:
        self._pushed = self._pushed.copy()
        steps = min(8, 1 + int(abs(end - start) / (0.4 * radius)))  # longer steps would tear it
        step = complex(end - start) / steps
        for index in range(1, steps + 1):
            self._step(complex(start) + index * step, step, radius)
        return self._pushed

    def _step(self, centre: complex, step: complex, radius: float) -> None:
        column, row = round(centre.real), round(centre.imag)
        box = Box(row, column, row, column).padded(round(radius) + 1, len(self._mask))
        if min(box.size) <= 0:
            return
        y, x = np.mgrid[box.slices].astype(np.float32)
        reach = (np.square(x - centre.real) + np.square(y - centre.imag)) / np.float32(radius**2)
        pull = np.square(np.maximum(1 - reach, 0))
        back, grid = cv2.merge([-pull * step.real, -pull * step.imag]), cv2.merge([x, y])
        shift = back + _sampled(self._shift, grid + back, cv2.INTER_LINEAR)
        self._shift[box.slices] = shift
        self._pushed[box.slices] = _sampled(self._mask, grid + shift, cv2.INTER_NEAREST)


def _sampled(layer: np.ndarray, points: np.ndarray, sampling: int) -> np.ndarray:
    return cv2.remap(layer, points, None, sampling, None, cv2.BORDER_REPLICATE)


def patch_at(mask: np.ndarray, x: int, y: int) -> np.ndarray:
    """The connected pixels that have this one's label."""
    _, patches = cv2.connectedComponents((mask == mask[y, x]).view(np.uint8), connectivity=4)
    return patches == patches[y, x]
