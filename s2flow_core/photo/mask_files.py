"""Masks as palette PNGs of label ids."""

from pathlib import Path

import numpy as np
from PIL import Image

from ..errors import EditError
from ..labels import LABEL_COUNT, MASK_SIDE, PALETTE
from .face import Face, Size
from .photo import StrPath, check_destination, open_image, save_image

MASK_SUFFIXES = (".png",)


def write_mask(labels: np.ndarray, path: StrPath) -> None:
    check_destination(Path(path), MASK_SUFFIXES)
    image = Image.fromarray(labels)
    image.putpalette(PALETTE.tobytes())
    save_image(image, Path(path), bits=8)


def read_mask(path: StrPath) -> np.ndarray:
    """Label ids, from the standard colours or from grey or palette values."""
    with open_image(Path(path)) as image:
        ids = np.asarray(image) if image.mode in {"P", "L"} else None
        colours = np.asarray(image.convert("RGB"))
    # Colours come first, since paint programs renumber a palette as they like.
    labels = np.full(colours.shape[:2], LABEL_COUNT, np.uint8)
    packed = _packed(colours)
    for label, colour in enumerate(_packed(PALETTE)):
        labels[packed == colour] = label
    if labels.max() < LABEL_COUNT:
        return labels
    standard = np.mean((labels > 0) & (labels < LABEL_COUNT)) > np.mean(labels == LABEL_COUNT)
    if ids is None and (colours == colours[..., :1]).all():
        ids = colours[..., 0]
    if ids is not None and ids.max() < LABEL_COUNT and not standard:
        return ids
    y, x = np.argwhere(labels == LABEL_COUNT)[0]
    raise EditError(
        f"{path} is not a mask: the colour {tuple(colours[y, x].tolist())} at x={x}, y={y} "
        "is no label's. Paint with hard edges in the mask's own colours, and save as PNG."
    )


def fit_to_crop(labels: np.ndarray, start: np.ndarray, face: Face, size: Size) -> np.ndarray:
    """The crop's mask, from labels at the size of the photo or of the crop."""
    if labels.shape == size[::-1]:
        # Only what was repainted is resampled, so an untouched file is no edit at all.
        repainted = (labels != face.place_labels(start, size)).astype(np.uint8)
        inside = face.crop_labels(repainted, MASK_SIDE) > 0
        if repainted.any() and not inside.any():
            raise EditError("The mask is repainted only outside the square around this face.")
        return np.where(inside, face.crop_labels(labels, MASK_SIDE), start)
    if labels.shape == (MASK_SIDE, MASK_SIDE):
        return labels
    raise EditError(
        f"The mask is {labels.shape[1]}×{labels.shape[0]}, which fits neither the photo "
        f"({size[0]}×{size[1]}) nor the aligned crop ({MASK_SIDE}×{MASK_SIDE})."
    )


def align_mask(labels: np.ndarray) -> np.ndarray:
    """A mask with no photo, framed by its own eyes and mouth unless it already is."""
    face = Face.from_mask(labels)
    if labels.shape == (MASK_SIDE, MASK_SIDE) and (
        face is None or Face.filling(MASK_SIDE).distance_to(face) < 0.1
    ):
        return labels
    if face is None:
        raise EditError(f"The mask is not {MASK_SIDE}×{MASK_SIDE} and has no face to align by.")
    return face.crop_labels(labels, MASK_SIDE)


def _packed(colours: np.ndarray) -> np.ndarray:
    return (
        colours[..., 0].astype(np.int32) << 16
        | colours[..., 1].astype(np.int32) << 8
        | colours[..., 2]
    )
