"""The forms that a project's result can be written in."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from ..destination import check_destination
from ..errors import EditError
from ..labels import CROP_SIDE
from ..masks.files import MASK_SUFFIXES, write_mask
from ..masks.origin import Origin
from ..masks.wide import placed
from ..photo.encode import WRITE_SUFFIXES
from ..photo.photo import write_photo
from ..photo.raster import Raster, differing
from .project import Project

Kind = Literal["photo", "crop", "mask", "layer", "pair"]

SUFFIXES: dict[Kind, tuple[str, ...]] = dict.fromkeys(get_args(Kind), WRITE_SUFFIXES)
SUFFIXES |= {"mask": MASK_SUFFIXES, "layer": (".png", ".tif", ".tiff", ".webp")}


def export(
    project: Project,
    path: Path,
    kind: Kind,
    compose: Callable[[], np.ndarray],
    keep_location: bool = False,
    keep_metadata: bool = False,
) -> None:
    if kind not in SUFFIXES:
        raise EditError(f"Unknown export {kind!r}. The kinds are {', '.join(SUFFIXES)}.")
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
    before = photo.raster_for(path)
    if kind == "layer" and before.model == "CMYK":  # which has no transparency
        before = Raster(photo.pixels)
    after = before.edited(photo.pixels, compose())
    if kind == "crop":
        after = after.mapped(lambda samples: portrait.face.crop(samples, CROP_SIDE))
    elif kind == "pair":
        alpha = None if before.alpha is None else np.tile(before.alpha, 2)
        after = replace(after, colours=np.hstack([before.colours, after.colours]), alpha=alpha)
    elif kind == "layer":
        # Opaque wherever anything changed, so that over the photo it gives the export exactly.
        changed = differing(before.colours, after.colours)
        opacity = after.colours.dtype.type(after.top) if after.alpha is None else after.alpha
        after = replace(after, colours=after.colours * changed[..., None], alpha=changed * opacity)
    metadata = photo.metadata.shared(keep_location, keep_metadata)
    write_photo(after, metadata.as_composite(), path, None if kind == "crop" else photo.quality)
