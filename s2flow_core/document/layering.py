"""A project's result as layers: the photo, and a face layer and a hair layer for each person."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import reduce

import cv2
import numpy as np

from ..box import Box
from ..imageops.filters import gaussian, smoothstep
from ..imageops.morphology import box_around, feather
from ..labels import FACE, MASK_SIDE, Label, among
from ..masks.wide import frame_of
from ..photo.layered import ImageLayer
from ..photo.raster import Raster, differing
from ..photo.toning import toned
from .edit import Edit
from .entries import entries_of, without_entry
from .portrait import Portrait
from .presets import HAIR_COLOUR_KEYS
from .project import Project

Paint = Callable[[np.ndarray, Portrait, Edit], np.ndarray]
"""Gives a copy of a picture of the photo, with one face's edit laid on it."""

ORIGINAL = "Original (the unedited photo)"
_HAIR_KEYS = {*HAIR_COLOUR_KEYS, "paint:hair", "paint:hat", "part:hair"}
_SOLID = 8 / 255  # a layer is opaque round any change of this much
_SOFTNESS = 1.5  # in mask pixels
_BAND_PIXELS = 2**20


def layers_of(
    project: Project, paint: Paint, as_raster: Callable[[np.ndarray], Raster]
) -> tuple[list[ImageLayer], Raster]:
    """From the bottom up, and the picture that they make. `as_raster` takes sRGB bytes."""
    photo = project.photo
    layers = [ImageLayer(ORIGINAL, below := as_raster(photo.pixels))]
    for name, portrait, pixels in _steps(project, paint):
        above = as_raster(toned(pixels, photo.pixels, photo.toning))
        side = portrait.face.side * len(above.colours) / len(pixels)
        layers.append(layer_between(name, below, above, max(1, _SOFTNESS * side / MASK_SIDE)))
        below = above
    return layers, below


def _steps(project: Project, paint: Paint) -> Iterator[tuple[str, Portrait, np.ndarray]]:
    """A face layer is the edit without its hair entries, so it leaves no dyed rim."""
    pixels = project.photo.pixels
    for number, (portrait, edit) in enumerate(project.in_order, start=1):
        keys = {entry.key for entry in entries_of(edit, portrait.wide_mask)}
        bare = edit
        for key in sorted(keys & _HAIR_KEYS):
            bare = without_entry(bare, portrait.wide_mask, key)
        face = paint(pixels, portrait, bare) if keys - _HAIR_KEYS else pixels
        whole = paint(pixels, portrait, edit) if keys & _HAIR_KEYS else face
        if bare.look or bare.values.get("age"):  # which change the hair too
            face = _with_hair_of(pixels, face, portrait, bare)
        yield f"Face {number}", portrait, face
        yield f"Hair {number}", portrait, whole
        pixels = whole


def _with_hair_of(
    before: np.ndarray, after: np.ndarray, portrait: Portrait, edit: Edit
) -> np.ndarray:
    start, painted = edit.start_from(portrait.wide_mask), edit.painted_over(portrait.wide_mask)
    # On a wide mask, these distances are in threes of its pixels.
    moved = (start != painted) & (among(start, FACE) | among(painted, FACE))
    hair = feather(start == Label.HAIR, 1, 5) * (1 - feather(moved, 1, 10))
    result, box = after.copy(), box_around(differing(before, after), 0)
    for band in box.bands(_BAND_PIXELS) if min(box.size) else ():
        share = frame_of(portrait.face).place(hair, band)
        result[band.slices] = cv2.blendLinear(
            after[band.slices], before[band.slices], 1 - share, share
        )
    return result


def layer_between(name: str, below: Raster, above: Raster, softness: float) -> ImageLayer:
    """The layer that makes one picture the other. It fades out over `softness` pixels or more."""
    changed = differing(below.colours, above.colours)
    box = box_around(changed, round(6 * softness)) if changed.any() else Box.square(1)
    old, new, top = below.colours[box.slices], above.colours[box.slices], below.top
    change = smoothstep(reduce(cv2.max, cv2.split(cv2.absdiff(old, new))), 0, _SOLID * top)
    reach = np.ones((2 * round(2 * softness) + 1,) * 2, np.uint8)
    soft = np.minimum(1.05 * gaussian(cv2.dilate(change, reach), softness), 1)
    if below.alpha is not None:  # for readers that do not clip a layer to the one below
        soft *= below.alpha[box.slices] / np.float32(top)
    colours, alpha = new.copy(), np.rint(soft * top).astype(new.dtype)
    # Where it is not opaque, its colour overshoots, and its opacity rises if that cannot.
    thin = changed[box.slices] & (alpha < top)
    start = old[thin].astype(np.float32)
    step = new[thin] - start
    least = (np.abs(step) / np.where(step > 0, top - start, start).clip(1)).max(axis=1, initial=0)
    alpha[thin] = np.maximum(alpha[thin], np.ceil(least * top))
    colours[thin] = np.rint(start + step * top / alpha[thin][:, None]).clip(0, top)
    if below.alpha is not None:
        alpha[below.alpha[box.slices] == 0] = 0
    colours = np.atleast_3d(cv2.copyTo(colours, (alpha > 0).view(np.uint8)))  # for a smaller file
    return ImageLayer(name, replace(above, colours=colours, alpha=alpha), box.top, box.left)
