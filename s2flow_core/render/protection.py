"""Putting the original pixels back where they are locked, or are not this person."""

from dataclasses import replace

import cv2
import numpy as np

from ..document.edit import Edit
from ..document.portrait import ParsedFace
from ..imageops.filters import gaussian
from ..imageops.morphology import box_around
from ..labels import WIDE_SIDE, Label, Region
from ..masks.wide import frame_of
from ..photo.face import Face

_DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


def protected(
    edited: np.ndarray,
    original: np.ndarray,
    parsed: ParsedFace,
    edit: Edit,
    shown: Face | None = None,
) -> np.ndarray:
    """In place. The pixels are the photo's, or a crop of it that is framed as `shown`."""
    weight = _not_theirs(parsed, edit)
    if edit.locked is not None:
        weight = np.maximum(weight, edit.locks)
    if not weight.any():
        return edited
    # Feathered outward only, so that every locked pixel is exact and there is still no seam.
    box = box_around(weight > 0, 10).squared(WIDE_SIDE)
    weight = cv2.dilate(weight[box.slices], _DISC)
    weight = np.maximum(weight, np.rint(gaussian(cv2.dilate(weight, _DISC), 2)).astype(np.uint8))
    frame = frame_of(parsed.face, box)
    frame = frame if shown is None else frame.within(shown, len(edited))
    placed = cv2.warpAffine(weight, frame.matrix(len(weight)), edited.shape[1::-1])
    if min((box := box_around(placed > 0, 0)).size):
        share = placed[box.slices] / np.float32(255)
        edited[box.slices] = cv2.blendLinear(
            edited[box.slices], original[box.slices], 1 - share, share
        )
    return edited


def _not_theirs(parsed: ParsedFace, edit: Edit) -> np.ndarray:
    """A correction can claim a pixel, and paint can cover a hand or a hat, but not a neighbour."""
    start, weight = edit.start_from(parsed.wide_mask), np.zeros_like(parsed.foreign)
    if not min(
        (box := box_around(cv2.max(parsed.foreign, (start == Label.HAT).view(np.uint8)), 6)).size
    ):
        return weight
    painted = replace(edit, style={}).painted_over(parsed.wide_mask)  # no slider uncovers a hand
    if edit.parts:  # nor does a borrowed part, though it can replace a hat
        stroked = replace(edit, style={}, parts={}).painted_over(parsed.wide_mask)
        painted = np.where(parsed.foreign > 0, stroked, painted)
    start, painted, owner = (x[box.slices] for x in (start, painted, parsed.foreign))
    foreign, same = (owner > 0) & (start == Label.BACKGROUND), start == painted
    kept = foreign & (same | (owner == Region.NEIGHBOUR))
    # Hair strays under a hat's edge, so that is left free.
    kept |= cv2.erode(((start == Label.HAT) & same).view(np.uint8), _DISC) > 0
    kept = cv2.erode(kept.view(np.uint8), _DISC) > 0  # as a lock will be dilated
    weight[box.slices] = (kept | foreign & same & (owner == Region.OCCLUDER)) * np.uint8(255)
    return weight
