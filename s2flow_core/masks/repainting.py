"""What the user repainted in a mask file, as against what another run of the parser gave."""

import cv2
import numpy as np

from ..errors import EditError
from ..labels import BROWS, CROP_SIDE, FACE, FEATURES, MASK_SIDE, WIDE_SIDE, Label, among
from ..photo.face import Face, Size
from .files import UNPAINTED, MaskFile
from .soft_edges import spread_of
from .wide import CROP, frame_of, in_crop, laid_over, padded, placed

SAME_FACE = 0.3  # the most that a mask's face lies from its own, in crop sides

# How far an edge moves from one framing to another, in crop pixels.
_DRIFT, _FEATURE_DRIFT = 6, 2
_SPECK, _BROAD_SPECK = 24, 150  # areas that the parser may label either way
_BROAD = (Label.BACKGROUND, Label.SKIN, Label.HAIR, Label.HAT, Label.NECK, Label.CLOTHES)
_TILE = 16  # pixels of the crop or of the photo, whichever are larger
_DRIFTING = 0.3  # of the tiles with an edge. Strokes touch few, and another framing nearly all.
_INTACT = 0.2  # of those tiles, the least that shows where a mask came from
_ALIKE = 0.9
_IN_CROP = padded(np.ones((MASK_SIDE, MASK_SIDE), bool))


def fit_to_face(
    mask: MaskFile, start: np.ndarray, painted: np.ndarray, face: Face, size: Size
) -> np.ndarray:
    """The wide mask. `start` has the unedited labels, and `painted` those so far wanted."""
    labels = mask.labels
    if labels.shape == size[::-1]:
        return _fit_from_photo(mask, start, painted, face, size)
    if labels.shape in [(MASK_SIDE, MASK_SIDE), (CROP_SIDE, CROP_SIDE)]:
        labels = labels[:: len(labels) // MASK_SIDE, :: len(labels) // MASK_SIDE]
        return laid_over(np.where(labels == UNPAINTED, in_crop(painted), labels), painted)
    raise EditError(
        f"The mask is {labels.shape[1]}×{labels.shape[0]}, which fits neither the photo "
        f"({size[0]}×{size[1]}) nor the aligned crop ({MASK_SIDE} or {CROP_SIDE} px square)."
    )


def centre_of(mask: MaskFile) -> complex | None:
    """Where in the photo its face is, or else its paint."""
    if face := _face_in(mask):
        return face.centre
    regions = (np.isin(mask.labels, FACE), mask.labels != UNPAINTED)
    for region in regions[mask.is_layer :]:
        if (moments := cv2.moments(region.view(np.uint8)))["m00"]:
            return complex(moments["m10"], moments["m01"]) / moments["m00"]
    return None


def _fit_from_photo(
    mask: MaskFile, start: np.ndarray, painted: np.ndarray, face: Face, size: Size
) -> np.ndarray:
    """Only what was repainted is resampled, so an untouched file is no edit at all."""
    origin = mask.origin
    written = placed(origin.labels, origin.face, size) if origin else placed(start, face, size)
    old = _wide(written, face)
    new = _crop_over(mask, face, old)
    repainted, skin = new != old, among(old, FACE)
    if origin or mask.is_layer or np.sum(skin & ~repainted) < _ALIKE * skin.sum():
        _check_is_for(mask, face)
    if 2 * np.sum(new[skin] == Label.BACKGROUND) > skin.sum():
        raise EditError(
            "The mask has background where this face is. It may be for another photo, "
            "or be strokes that were saved without their transparency."
        )
    if not repainted.any() and ((mask.labels != written) & (mask.labels != UNPAINTED)).any():
        raise EditError("The mask is repainted only far from this face.")
    if _has_drifted(new, old, face):
        repainted = _strokes(new, old, face)
        # Round the crop only hair can be edited, and the other labels are far less sure.
        repainted &= _IN_CROP | (new == Label.HAIR) | (old == Label.HAIR)
    # The two brows' colours are too close to tell apart under soft paint.
    repainted &= ~(among(new, BROWS) & among(old, BROWS))
    cropped = _wide(mask.labels, face)
    stays = (cropped == UNPAINTED) | (cropped == _through_photo(painted, face, size))
    return np.where(stays, painted, np.where(repainted, new, start))


def _check_is_for(mask: MaskFile, face: Face) -> None:
    own = _face_in(mask)
    if own and abs(own.centre - face.centre) > SAME_FACE * face.side:
        x, y = round(own.centre.real), round(own.centre.imag)
        raise EditError(f"The mask was made for another face, at x={x}, y={y}.")


def _face_in(mask: MaskFile) -> Face | None:
    if mask.origin:
        return mask.origin.face
    x, y, width, height = cv2.boundingRect((mask.labels % UNPAINTED > 0).view(np.uint8))
    step = 1 + max(width, height) // (2 * CROP_SIDE)
    small = mask.labels[y : y + height : step, x : x + width : step]
    face = Face.from_mask(small) if small.size else None
    return face and Face(complex(x, y) + step * face.centre, step * face.reach)


def _through_photo(labels: np.ndarray, face: Face, size: Size) -> np.ndarray:
    return _wide(placed(labels, face, size), face)


def _wide(labels: np.ndarray, face: Face) -> np.ndarray:
    return frame_of(face).crop_labels(labels, WIDE_SIDE)


def _crop_over(mask: MaskFile, face: Face, under: np.ndarray) -> np.ndarray:
    labels = _wide(mask.labels, face)
    silent = labels == UNPAINTED
    square = CROP.padded(MASK_SIDE // 10, WIDE_SIDE).slices  # however it was framed
    if not mask.is_layer and np.count_nonzero(labels) == np.count_nonzero(labels[square]):
        # Other parsers label the aligned square alone.
        silent = (labels == Label.BACKGROUND) & ~_IN_CROP
    return np.where(silent, under, labels)


def _has_drifted(new: np.ndarray, old: np.ndarray, face: Face) -> bool:
    def tiles(region: np.ndarray) -> np.ndarray:
        starts = np.arange(0, WIDE_SIDE, round(_TILE * max(1, MASK_SIDE / face.side)))
        return np.maximum.reduceat(np.maximum.reduceat(region, starts), starts, axis=1)

    edges, differing = tiles(spread_of(old) > 0), tiles(new != old)
    unpainted = edges & ~tiles(_strokes(new, old, face))
    intact = (edges & ~differing).sum()
    return bool(intact < max((1 - _DRIFTING) * unpainted.sum(), _INTACT * edges.sum()))


def _strokes(new: np.ndarray, old: np.ndarray, face: Face) -> np.ndarray:
    """The differences that are more than an edge drawn a little elsewhere."""
    photo_pixel = MASK_SIDE / face.side
    fine = among(new, FEATURES) | among(old, FEATURES)
    drift = np.where(fine, _FEATURE_DRIFT, _DRIFT) + photo_pixel
    speck = np.where(among(new, _BROAD) & among(old, _BROAD), _BROAD_SPECK, _SPECK)
    moved = np.maximum(_distance_to_same(new, old), _distance_to_same(old, new)) > drift
    strokes = np.zeros_like(moved)
    for label in np.unique(new[moved]):
        core = (moved & (new == label)).view(np.uint8)
        _, blobs, stats, _ = cv2.connectedComponentsWithStats(core)
        core = core & (stats[blobs, cv2.CC_STAT_AREA] >= speck)
        strokes |= (_distance_to(core > 0) <= drift + 1) & (new == label) & (new != old)
    return strokes


def _distance_to_same(labels: np.ndarray, others: np.ndarray) -> np.ndarray:
    """From each pixel to its label among the others, which have background all round."""
    distances, others = np.zeros(labels.shape, np.float32), np.pad(others, 1)
    for label in np.unique(labels[labels != others[1:-1, 1:-1]]):
        distances[labels == label] = _distance_to(others == label)[1:-1, 1:-1][labels == label]
    return distances


def _distance_to(region: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform((~region).view(np.uint8), cv2.DIST_L2, 3)
