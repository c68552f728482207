"""Masks as files: written as palette PNGs, and read as paint programs save them."""

from pathlib import Path

import numpy as np
from PIL import Image

from ..destination import writing
from ..errors import EditError
from ..labels import CROP_SIDE, LABEL_COUNT, MASK_SIDE, PALETTE, Label
from ..photo.colour import samples_of
from ..photo.decode import decode, open_file, reading, upright
from ..photo.face import Face, Size
from ..photo.photo import StrPath
from ..photo.raster import Raster, as_bytes, has_no_colour
from .colours import is_standard_palette, labels_of_colours, labels_of_ids
from .label_order import in_our_order

MASK_SUFFIXES = (".png",)
UNPAINTED = 255  # the label of a layer's transparent pixels


def write_mask(labels: np.ndarray, path: StrPath) -> None:
    image = Image.fromarray(labels)
    image.putpalette(PALETTE.tobytes())
    with writing(Path(path), MASK_SUFFIXES) as file:
        image.save(file, "PNG", bits=8, compress_level=3)


def read_mask(path: StrPath) -> np.ndarray:
    """Label ids, from the standard colours or from grey or palette values."""
    with reading(path), Path(path).open("rb") as file:
        image = open_file(file)
        raster, _, jpeg = decode(image, file)
        indices = None
        if image.mode == "P":
            indices = upright(Raster(samples_of(image)), image).colours[..., 0]
    if jpeg:
        raise EditError(f"{path} is a JPEG, which smears a mask's labels. Save it as PNG.")
    clear = None if raster.alpha is None else raster.alpha <= raster.top // 2
    try:
        labels = _labels(raster, indices, clear)
    except EditError as error:
        raise EditError(f"{path} is not a mask: {error}") from None
    if clear is not None and clear.any():
        present = np.bincount(labels[~clear], minlength=LABEL_COUNT) > 0
        if present[Label.BACKGROUND] or not present[[Label.SKIN, Label.NOSE]].all():
            return np.where(clear, np.uint8(UNPAINTED), labels)
    return in_our_order(labels)


def _labels(raster: Raster, indices: np.ndarray | None, clear: np.ndarray | None) -> np.ndarray:
    """Transparent pixels come out as background."""
    if raster.model == "CMYK":
        raise EditError("it is in CMYK. Save it as an RGB PNG.")
    colours = raster.colours
    if clear is not None:
        colours = colours * ~clear[..., None]
        indices = None if indices is None else indices * ~clear
    if colours.max() >= LABEL_COUNT:  # 16 bits may hold the ids themselves, or bytes scaled up
        colours = as_bytes(colours)
    colours = np.ascontiguousarray(np.broadcast_to(colours, (*colours.shape[:2], 3)), np.uint8)
    is_grey = has_no_colour(colours)
    if is_grey and colours.max() < LABEL_COUNT:
        return labels_of_ids(colours[..., 0].copy())
    # Colours come before indices, since paint programs renumber a palette as they like.
    if indices is not None and indices.max() < LABEL_COUNT and not is_standard_palette(colours):
        return indices
    if is_grey:
        raise EditError(f"its greys go up to {colours.max()}, and ids to {LABEL_COUNT - 1}.")
    return labels_of_colours(colours)


def fit_to_crop(labels: np.ndarray, start: np.ndarray, face: Face, size: Size) -> np.ndarray:
    """The crop's mask, from labels at the size of the photo or of the crop."""
    if labels.shape == size[::-1]:
        # Only what was repainted is resampled, so an untouched file is no edit at all.
        repainted = (labels != face.place_labels(start, size)) & (labels != UNPAINTED)
        inside = face.crop_labels(repainted.view(np.uint8), MASK_SIDE) > 0
        if repainted.any() and not inside.any():
            raise EditError("The mask is repainted only outside the square around this face.")
        return np.where(inside, face.crop_labels(labels, MASK_SIDE), start)
    if labels.shape in [(MASK_SIDE, MASK_SIDE), (CROP_SIDE, CROP_SIDE)]:
        labels = labels[:: len(labels) // MASK_SIDE, :: len(labels) // MASK_SIDE]
        return np.where(labels == UNPAINTED, start, labels)
    raise EditError(
        f"The mask is {labels.shape[1]}×{labels.shape[0]}, which fits neither the photo "
        f"({size[0]}×{size[1]}) nor the aligned crop ({MASK_SIDE} or {CROP_SIDE} px square)."
    )


def align_mask(labels: np.ndarray) -> np.ndarray:
    """A mask with no photo, framed by its own eyes and mouth unless it already is."""
    labels = labels * (labels != UNPAINTED)
    face = Face.from_mask(labels)
    if labels.shape == (MASK_SIDE, MASK_SIDE) and (
        face is None or Face.filling(MASK_SIDE).distance_to(face) < 0.1
    ):
        return labels
    if face is None:
        raise EditError(f"The mask is not {MASK_SIDE}×{MASK_SIDE} and has no face to align by.")
    return face.crop_labels(labels, MASK_SIDE)
