"""The wide mask: the crop's labels, and as much again all round as hair can reach."""

import numpy as np

from ..box import Box
from ..imageops.morphology import connected_to, distance_to
from ..labels import MASK_SIDE, WIDE_SIDE, Label
from ..photo.face import Face, Size
from .body import body_behind

CROP = Box(MASK_SIDE // 2, MASK_SIDE, 3 * MASK_SIDE // 2, 2 * MASK_SIDE)
_MARGINS = (CROP.top, WIDE_SIDE - CROP.bottom), (CROP.left, WIDE_SIDE - CROP.right)
_RIM = np.pad(np.zeros((MASK_SIDE - 16,) * 2, bool), 8, constant_values=True)


def frame_of(face: Face, box: Box = Box.square(WIDE_SIDE)) -> Face:  # noqa: B008
    """Of a square box of the wide mask."""
    return face.part(box.within(CROP), MASK_SIDE)


def in_crop(layer: np.ndarray) -> np.ndarray:
    return layer if len(layer) == MASK_SIDE else np.ascontiguousarray(layer[CROP.slices])


def padded(layer: np.ndarray, on_and_on: bool = False) -> np.ndarray:
    """A crop's layer in the wide frame, with zeros round it or with its edges going on."""
    if len(layer) == WIDE_SIDE:
        return layer
    return np.pad(layer, _MARGINS, "edge" if on_and_on else "constant")


def placed(labels: np.ndarray, face: Face, size: Size) -> np.ndarray:
    """A wide mask or a crop's, at the photo's size."""
    return (face if len(labels) == MASK_SIDE else frame_of(face)).place_labels(labels, size)


def laid_over(layer: np.ndarray, under: np.ndarray) -> np.ndarray:
    """Labels of either size, at the size of those that they replace."""
    if len(layer) >= len(under):
        return layer if len(layer) == len(under) else in_crop(layer)
    result = under.copy()
    result[CROP.slices] = layer
    if (cut := _cut_at_the_rim(layer, under)).any():
        # A crop's mask cannot say what becomes of the hair beyond it: that goes with the nearest.
        hair = under == Label.HAIR
        to_cut, to_kept = (distance_to(padded(x)) for x in (cut, in_crop(hair) & _RIM & ~cut))
        gone = (to_cut < 3 * to_kept) & connected_to(hair, padded(cut))
        gone[CROP.slices] = False
        result[gone] = ground_behind(result, gone)[gone]
    return result


def narrowed(layer: np.ndarray, under: np.ndarray) -> np.ndarray:
    """The crop's part of a wide mask, if that says the same."""
    small, differing = in_crop(layer), layer != under
    differing[CROP.slices] = False
    return layer if differing.any() or _cut_at_the_rim(small, under).any() else small


def _cut_at_the_rim(layer: np.ndarray, under: np.ndarray) -> np.ndarray:
    """The hair that a crop's mask removes at its edge, if there is any hair past that."""
    hair = under[CROP.slices] == Label.HAIR
    goes_on = np.count_nonzero(under[CROP.padded(1, WIDE_SIDE).slices] == Label.HAIR) > hair.sum()
    return hair & _RIM & (layer != Label.HAIR) & goes_on


def ground_behind(mask: np.ndarray, region: np.ndarray) -> np.ndarray:
    """The background and body that would show without a region, in a mask of either size."""
    top, left, *_ = CROP if len(mask) == WIDE_SIDE else Box.square(0)
    return body_behind(mask, region, top, left + MASK_SIDE // 2)
