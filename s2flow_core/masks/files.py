"""Masks as files: written as palette PNGs, and read as paint programs save them."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from ..destination import writing
from ..errors import EditError
from ..labels import LABEL_COUNT, MASK_SIDE, PALETTE
from ..photo.colour import samples_of
from ..photo.decode import decode, open_file, reading, upright
from ..photo.face import Face, Size
from ..photo.photo import Photo, StrPath
from ..photo.raster import Raster, as_bytes, has_no_colour
from .colours import is_standard_palette, labels_of_colours, labels_of_ids, palette_of
from .label_order import in_our_order
from .origin import ORIGIN_KEY, Origin

MASK_SUFFIXES = (".png",)
UNPAINTED = 255  # the label of a layer's transparent pixels


@dataclass(frozen=True, eq=False)
class MaskFile:
    labels: np.ndarray = field(repr=False)
    origin: Origin | None = None  # which many paint programs drop

    @property
    def size(self) -> Size:
        return self.labels.shape[1], self.labels.shape[0]

    @property
    def is_layer(self) -> bool:
        return bool(self.labels.max() == UNPAINTED)

    def for_photo(self, photo: Photo) -> "MaskFile":
        """On another photo than its own, every difference is wanted."""
        return self if self.origin and self.origin.is_of(photo) else MaskFile(self.labels)


def write_mask(labels: np.ndarray, path: StrPath, origin: Origin | None = None) -> None:
    image, texts = Image.fromarray(labels), PngImagePlugin.PngInfo()
    image.putpalette(PALETTE.tobytes())
    if origin:
        texts.add_text(ORIGIN_KEY, origin.to_text())
    with writing(Path(path), MASK_SUFFIXES) as file:
        image.save(file, "PNG", bits=8, compress_level=3, pnginfo=texts)


def read_mask(path: StrPath) -> MaskFile:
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
    if clear is None or not clear.any():
        labels = in_our_order(labels)
    else:
        # A few strokes in the labels' own colours could pass for a face in another order.
        coloured = indices is None and not has_no_colour(raster.colours)
        in_order = labels if coloured else in_our_order(labels)
        labels = np.where(clear, np.uint8(UNPAINTED), in_order)
    origin = Origin.from_text(image.info.get(ORIGIN_KEY, ""), (labels.shape[1], labels.shape[0]))
    return MaskFile(labels, origin)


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
    palette = palette_of(colours, raster.profile if raster.model == "RGB" else None)
    # Colours come before indices, since paint programs renumber a palette as they like.
    if (
        indices is not None
        and indices.max() < LABEL_COUNT
        and not is_standard_palette(colours, palette)
    ):
        return indices
    if is_grey:
        raise EditError(f"its greys go up to {colours.max()}, and ids to {LABEL_COUNT - 1}.")
    return labels_of_colours(colours, palette)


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
