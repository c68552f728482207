"""One edit, from slider values and labels to changes of the photo."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from ..labels import EYES, MASK_SIDE, Label
from ..models.compact import CompactModels, pixels_of
from ..nets.layers import labels_of
from ..nets.readout import PICTURE_SIDE, Sketch
from ..nets.sliders import TRAITS
from .carry import FIELD_SIDE, View, carry
from .change import Change
from .colour import grown, resized, to_float
from .edit import Edit
from .hair import hair_field
from .portrait import CROP_SIDE, Portrait
from .refine import refine

PREVIEW_SIDE = 512
_PREVIEW_HAIR_SIDE = 448


class Rendering(NamedTuple):
    crop: np.ndarray
    changes: list[Change]  # in order


def render(
    models: CompactModels, portrait: Portrait, edit: Edit, final: bool, on_step: Callable[[float], None]
) -> Rendering:
    mask = portrait.mask if edit.mask is None else _with_lenses_filled(edit.mask, portrait.mask)
    repainted = not np.array_equal(mask, portrait.mask)
    traits = np.float32([edit.style.get(name, 0) for name in TRAITS])
    hair_step = portrait.hair.colour_change(edit.style)
    draw = models.synthesise if final else models.sketch
    crop = resized(portrait.crop, CROP_SIDE if final else PREVIEW_SIDE)
    before = portrait.render if final else portrait.sketch
    changes = []

    def latent_for(traits: np.ndarray, mask: np.ndarray) -> Tensor:
        style = portrait.style + models.sliders(models.tensor(traits), models.tensor(hair_step))
        # A fitted latent's rows differ. The flow moves one row, and the rest go with it.
        step = models.flow.decode(style, models.embed(mask)) - portrait.decoded
        return portrait.latent + step[:, None]

    if hair_step.any():
        dyed = latent_for(0 * traits, portrait.mask)
        sketch = models.sketch(dyed)
        fields = [hair_field(*_view(s, PICTURE_SIDE)) for s in (portrait.sketch, sketch)]
        side = len(portrait.hair.matte) if final else _PREVIEW_HAIR_SIDE
        changes.append(portrait.hair.recolour(hair_step, fields[0], fields[1], side))
        crop = changes[-1].onto_crop(crop, portrait.face)
        if repainted or traits.any():
            before = models.synthesise(dyed) if final else sketch

    if repainted or traits.any():
        latent = latent_for(traits, mask)
        if final and repainted:
            unedited = models.sketch(latent_for(traits, portrait.mask)).picture
            latent = refine(models, latent, unedited, portrait.mask, mask, on_step)
        side = CROP_SIDE if final else PICTURE_SIDE
        photo = View(to_float(resized(crop, side)), _field_labels(portrait.mask))
        views = _view(before, side), _view(draw(latent), side)
        changes.append(carry(portrait.face, photo, *views, _field_labels(mask), bool(traits.any())))
        crop = changes[-1].onto_crop(crop, portrait.face)
    return Rendering(crop, changes)


def _view(sketch: Sketch, side: int) -> View:
    labels = labels_of(sketch.logits, FIELD_SIDE)[0].cpu().numpy()
    return View(to_float(resized(pixels_of(sketch.picture), side)), labels)


def _field_labels(mask: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(mask[:: MASK_SIDE // FIELD_SIDE, :: MASK_SIDE // FIELD_SIDE])


def _with_lenses_filled(mask: np.ndarray, original: np.ndarray) -> np.ndarray:
    """People draw glasses as rims, but the label covers the lenses too."""
    glasses = mask == Label.GLASSES
    if not (glasses & (original != Label.GLASSES)).any():
        return mask
    rims = grown(grown(glasses, 4), -4).astype(np.uint8)
    outlines, _ = cv2.findContours(rims, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    enclosed = cv2.drawContours(rims, outlines, -1, [1], cv2.FILLED) > 0
    bare = np.isin(original, (Label.SKIN, Label.NOSE)) & (mask == original)
    return np.where(enclosed & bare, np.uint8(Label.GLASSES), mask)
