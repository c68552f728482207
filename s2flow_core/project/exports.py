"""The forms that a project's result can be written in."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from ..errors import EditError
from ..labels import CROP_SIDE
from ..photo.mask_files import MASK_SUFFIXES, write_mask
from ..photo.photo import WRITE_SUFFIXES, check_destination, write_photo
from .project import Project

Kind = Literal["photo", "crop", "mask", "layer", "pair"]

SUFFIXES: dict[Kind, tuple[str, ...]] = dict.fromkeys(get_args(Kind), WRITE_SUFFIXES)
SUFFIXES |= {"mask": MASK_SUFFIXES, "layer": (".png", ".tif", ".tiff", ".webp")}


def export(project: Project, path: Path, kind: Kind, compose: Callable[[], np.ndarray]) -> None:
    if kind not in SUFFIXES:
        raise EditError(f"Unknown export {kind!r}. The kinds are {', '.join(SUFFIXES)}.")
    check_destination(path, SUFFIXES[kind])
    for portrait, _ in project.faces:
        portrait.photo.check_not_own_file(path)
    photo, (portrait, edit) = project.photo, project.current
    if kind == "mask":
        write_mask(portrait.face.place_labels(edit.painted_over(portrait.mask), photo.size), path)
        return
    pixels, alpha = compose(), photo.alpha
    if kind == "crop":
        pixels = portrait.face.crop(pixels, CROP_SIDE)
        alpha = None if alpha is None else portrait.face.crop(alpha, CROP_SIDE)
    elif kind == "pair":
        pixels = np.hstack([photo.pixels, pixels])
        alpha = None if alpha is None else np.hstack([alpha, alpha])
    elif kind == "layer":
        # Opaque wherever anything changed, so that over the photo it gives the export exactly.
        changed = (pixels != photo.pixels).any(axis=2)
        pixels = pixels * changed[..., None]
        alpha = changed * (np.uint8(255) if alpha is None else alpha)
    write_photo(replace(photo, pixels=pixels, alpha=alpha), path)
