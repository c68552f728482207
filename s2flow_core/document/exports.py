"""The forms that a project's result can be written in."""

from collections.abc import Callable
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from ..destination import check_destination, writing
from ..errors import EditError, FileError
from ..labels import CROP_SIDE
from ..masks.files import MASK_SUFFIXES, write_mask
from ..masks.origin import Origin
from ..masks.wide import placed
from ..photo.colour import srgb_profile
from ..photo.decode import MAX_SIDE
from ..photo.encode import LAYERED_FORMATS, WRITE_SUFFIXES
from ..photo.layered import WRITERS
from ..photo.metadata import Metadata
from ..photo.photo import write_photo
from ..photo.raster import Raster, differing
from .layering import Paint, layers_of
from .project import Project

Kind = Literal["photo", "crop", "mask", "layer", "pair"]

LAYERED_SUFFIXES = tuple(LAYERED_FORMATS)
SUFFIXES: dict[Kind, tuple[str, ...]] = dict.fromkeys(get_args(Kind), WRITE_SUFFIXES)
SUFFIXES |= {"photo": WRITE_SUFFIXES + LAYERED_SUFFIXES, "mask": MASK_SUFFIXES}
SUFFIXES |= {"layer": (".png", ".tif", ".tiff", ".webp")}
LAYERED_NOTE = "A layered file holds the unedited photo too, as its bottom layer."
_LONGEST_PSD = 30_000


def check_options(quality: int | None, longest_side: int | None) -> None:
    def is_whole(number: object) -> bool:
        return isinstance(number, Integral) and not isinstance(number, bool)

    if quality is not None and not (is_whole(quality) and 1 <= quality <= 100):
        raise EditError(f"The quality takes a whole number from 1 to 100, not {quality!r}.")
    if longest_side is not None and not (is_whole(longest_side) and longest_side >= 1):
        raise EditError(f"The size takes a whole number of pixels from 1, not {longest_side!r}.")


def export(
    project: Project,
    path: Path,
    kind: Kind,
    compose: Callable[[], np.ndarray],
    keep_location: bool = False,
    keep_metadata: bool = False,
    quality: int | None = None,
    longest_side: int | None = None,
    paint: Paint | None = None,
) -> None:
    """`compose` gives the whole result. Layers are made with `paint` instead."""
    if kind not in SUFFIXES:
        raise EditError(f"Unknown export {kind!r}. The kinds are {', '.join(SUFFIXES)}.")
    check_options(quality, longest_side)
    check_destination(path, SUFFIXES[kind])
    for source in {portrait.photo for portrait, _ in project.faces}:
        source.check_not_own_file(path)
    photo, (portrait, edit) = project.photo, project.current
    if kind == "mask":
        labels = placed(edit.painted_over(portrait.wide_mask), portrait.face, photo.size)
        write_mask(
            labels, path, Origin.of(photo, portrait.face, edit.start_from(portrait.wide_mask))
        )
        return
    side = min(int(longest_side or 2 * MAX_SIDE), 2 * MAX_SIDE)  # a pair is two photos wide
    width, height = photo.size
    is_resampled = kind == "crop" or side < max(width * (1 + (kind == "pair")), height)
    metadata = photo.metadata.shared(keep_location, keep_metadata).as_composite()
    metadata = metadata.resized() if is_resampled else metadata
    if path.suffix.lower() in LAYERED_SUFFIXES:
        assert paint
        _write_layers(project, path, paint, metadata, side)
        return
    own_tables = None if is_resampled else photo.quality
    picture = _picture(project, path, kind, compose(), side)
    write_photo(picture, metadata, path, int(quality) if quality else own_tables)


def _picture(project: Project, path: Path, kind: Kind, pixels: np.ndarray, side: int) -> Raster:
    photo, face = project.photo, project.current.portrait.face
    before = photo.raster_for(path)
    if kind == "layer" and before.model == "CMYK":  # which has no transparency
        before = Raster(photo.pixels)
    after = before.edited(photo.pixels, pixels)
    if kind == "crop":
        after = after.mapped(lambda samples: face.crop(samples, CROP_SIDE))
    elif kind == "pair":
        alpha = None if before.alpha is None else np.tile(before.alpha, 2)
        after = replace(after, colours=np.hstack([before.colours, after.colours]), alpha=alpha)
    elif kind == "layer":
        before, after = before.within(side), after.within(side)
        # Opaque wherever anything changed, so that over the photo it gives the export exactly.
        changed = differing(before.colours, after.colours)
        opacity = after.colours.dtype.type(after.top) if after.alpha is None else after.alpha
        after = replace(after, colours=after.colours * changed[..., None], alpha=changed * opacity)
    return after.within(side)


def _write_layers(
    project: Project, path: Path, paint: Paint, metadata: Metadata, side: int
) -> None:
    photo, format = project.photo, LAYERED_FORMATS[path.suffix.lower()]
    if format == "PSD" and min(side, max(photo.size)) > _LONGEST_PSD:
        raise FileError(f"Cannot write {path}: a PSD holds {_LONGEST_PSD:,} px a side at most.")
    raster = photo.raster_for(path)
    if raster.model == "RGB" and not raster.profile:  # Krita would take 16 bits as linear light
        raster = replace(raster, profile=srgb_profile())
    layers, merged = layers_of(
        project, paint, lambda x: raster.edited(photo.pixels, x).within(side)
    )
    with writing(path, LAYERED_SUFFIXES) as file:
        WRITERS[format](file, layers, merged, metadata)
