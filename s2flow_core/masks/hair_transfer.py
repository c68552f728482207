"""One person's fringe, haircut or new volume on another. Masks are wide."""

import cv2
import numpy as np

from ..imageops.filters import gaussian
from ..imageops.morphology import connected_to, convex_hull
from ..labels import BROWS, EARS, FACE, HEADWEAR, SURROUNDINGS, Label, among
from .head_fit import head_to_head
from .outline_change import mapped, offset_alike, pixels_to
from .shaping import EYE_LINE, without
from .wide import CROP, ground_behind, in_crop

# In mask pixels.
_NUDGE = 16  # a shallower stroke moves the hair's edge; a deeper one says where it should be
_BRIDGE = 36  # the widest gap that new hair crosses to reach the person's own
_THINNEST = 12  # half the width of a new lock
_SPECK = 80
_HEAD = (*FACE, *EARS, *HEADWEAR)
_COVERABLE = (*SURROUNDINGS, Label.NECK, Label.NECKLACE, Label.SKIN, Label.EARRING, *EARS, *BROWS)


def with_hair_change(start: np.ndarray, painted: np.ndarray, target: np.ndarray) -> np.ndarray:
    matrix = head_to_head(start, target)
    start, painted = mapped(start, matrix), mapped(painted, matrix)
    if 5 * np.count_nonzero(painted == Label.HAT) < np.count_nonzero(start == Label.HAT):
        target = _without_hat(painted, target)
    before, own = start == Label.HAIR, target == Label.HAIR
    after = np.where(start == Label.HAT, before, painted == Label.HAIR)
    (trimmed, cut), (fuller, grown) = (
        _strokes(before & ~after, ~before),
        _strokes(after & ~before, before),
    )
    wanted = _nudged(start, nudged, target) if (nudged := trimmed | fuller).any() else own
    if cut.any():  # what lies past the other's hair goes with the nearest of that
        wanted = wanted & (pixels_to(before & ~cut) < pixels_to(cut))
    if grown.any():
        wanted = wanted | _grown(grown, start, target)
    wanted = _tidied(wanted & (own | among(target, _COVERABLE)), own, bool(cut.any()))
    result = np.where(wanted, np.uint8(Label.HAIR), target)
    return _uncovered(result, own & ~wanted, painted)


def _strokes(region: np.ndarray, old_side: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The shallow ones and the deep, by how far they reach from the other side of the old edge."""
    pieces = np.asarray(cv2.connectedComponents(region.view(np.uint8))[1], int)
    region = region & (np.bincount(pieces.ravel()) >= _SPECK)[pieces]
    deep = connected_to(region, region & (pixels_to(old_side) > _NUDGE))
    return region & ~deep, deep


def _nudged(start: np.ndarray, nudged: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The target's hair. Its outline and its hairline each follow their like."""
    wanted = own = target == Label.HAIR
    inward = nudged & (pixels_to(among(start, FACE)) < pixels_to(~among(start, _HEAD)))
    if (outward := nudged & ~inward).any():
        head, theirs = among(target, _HEAD), among(start, _HEAD)
        moved = offset_alike(theirs, theirs ^ outward, head)
        wanted = moved & (own | ~head & (pixels_to(own) <= pixels_to(head)))
    if inward.any():
        face, theirs = among(target, FACE), among(start, FACE)
        moved = offset_alike(theirs, theirs ^ inward, face)
        wanted = ~moved & (wanted | face & (pixels_to(own) <= pixels_to(~face)))
    return wanted


def _grown(grown: np.ndarray, start: np.ndarray, target: np.ndarray) -> np.ndarray:
    """New hair hangs from the person's own. A fringe may also come from under their hat."""
    before, own, face = start == Label.HAIR, target == Label.HAIR, among(target, FACE)
    on_face = grown & among(start, FACE)
    # It reaches this person's hairline and temples, however far out those are.
    fringe = face & (pixels_to(on_face) < pixels_to(among(start, FACE) & ~on_face))
    fringe[CROP.top + EYE_LINE + 30 :] = False
    fringe = connected_to(fringe, pixels_to(among(target, HEADWEAR)) < 2)
    # Any other piece needs hair near most of where it grew from.
    count, pieces = cv2.connectedComponents((grown & ~on_face).view(np.uint8))
    roots = pixels_to(before) < 2
    held, every = (
        np.bincount(pieces[x], minlength=count) for x in (roots & (pixels_to(own) < _BRIDGE), roots)
    )
    loose = (2 * held > every)[pieces] & (pieces > 0)
    if not loose.any():
        return fringe
    head = among(target, _HEAD)
    between = convex_hull(loose | own) & among(start, _HEAD) & among(target, SURROUNDINGS)
    loose = connected_to(loose | between, loose)
    blunt = pixels_to(pixels_to(~(loose | head)) > _THINNEST) <= _THINNEST
    return fringe | loose & blunt & ~face


def _tidied(wanted: np.ndarray, own: np.ndarray, is_cut: bool) -> np.ndarray:
    """With smooth new edges, and no lock left hanging in the air."""
    wanted = np.where(pixels_to(wanted != own) < 4, gaussian(wanted, 1.9) > 0.5, own)
    if not is_cut:
        return wanted
    high = wanted.copy()
    high[CROP.top + EYE_LINE :] = False
    return connected_to(wanted, high) | wanted & ~connected_to(own, own & ~wanted)


def _uncovered(mask: np.ndarray, region: np.ndarray, painted: np.ndarray) -> np.ndarray:
    """With what lies behind a region. A forehead is as broad as it was painted."""
    if not region.any():
        return mask
    behind, inside = ground_behind(mask, region), without(in_crop(mask), in_crop(region))
    np.copyto(behind[CROP.slices], inside, where=among(inside, (Label.SKIN, Label.NECK)))
    forehead = np.s_[: CROP.top + EYE_LINE]
    behind[forehead][painted[forehead] == Label.SKIN] = Label.SKIN
    return np.where(region, behind, mask)


def _without_hat(painted: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The head under it is taken to be the one that was painted."""
    hat = target == Label.HAT
    return np.where(hat & (painted == Label.HAIR), painted, _uncovered(target, hat, painted))
