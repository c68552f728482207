"""One edit, from slider values and labels to changes of the photo."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from torch import Tensor

from ..labels import MASK_SIDE
from ..models.compact import CompactModels, pixels_of
from ..nets.layers import labels_of
from ..nets.readout import PICTURE_SIDE, Sketch
from ..nets.sliders import TRAITS
from .carry import FIELD_SIDE, View, carry
from .change import Change
from .dye import colour_step, dye
from .edit import Edit
from .fields import resized, to_float
from .interpret import interpret
from .portrait import CROP_SIDE, Portrait
from .refine import refine

PREVIEW_SIDE = 512
_PREVIEW_HAIR_SIDE = 448


class Rendering(NamedTuple):
    crop: np.ndarray
    changes: list[Change]  # in order


def render(
    models: CompactModels,
    portrait: Portrait,
    edit: Edit,
    final: bool,
    on_step: Callable[[float], None],
) -> Rendering:
    mask = portrait.mask if edit.mask is None else interpret(edit.mask, portrait.mask)
    repainted = not np.array_equal(mask, portrait.mask)
    traits = np.array([edit.style.get(name, 0) for name in TRAITS], np.float32)
    hair_step = colour_step(portrait.hair, edit.style)
    draw = models.synthesise if final else models.sketch
    crop = resized(portrait.crop, CROP_SIDE if final else PREVIEW_SIDE)
    side = CROP_SIDE if final else PICTURE_SIDE
    before = portrait.render if final else portrait.sketch
    changes = []

    def latent_for(traits: np.ndarray, mask: np.ndarray) -> Tensor:
        style = portrait.style + models.sliders(models.tensor(traits), models.tensor(hair_step))
        # A fitted latent's rows differ. The flow moves one row, and the rest go with it.
        step = models.flow.decode(style, models.embed(mask)) - portrait.decoded
        return portrait.latent + step[:, None]

    on_step(0)
    if portrait.hair and hair_step.any():
        dyed = draw(latent_for(0 * traits, portrait.mask))
        on_step(0)
        old, new = (_view(sketch, min(side, MASK_SIDE)) for sketch in (before, dyed))
        hair_side = len(portrait.hair.matte) if final else _PREVIEW_HAIR_SIDE
        changes.append(dye(portrait.hair, hair_step, old, new, hair_side))
        crop, before = changes[-1].onto_crop(crop, portrait.face), dyed

    if repainted or traits.any():
        latent = latent_for(traits, mask)
        if final and repainted:
            unedited = models.sketch(latent_for(traits, portrait.mask)).picture
            latent = refine(models, latent, unedited, portrait.mask, mask, on_step)
        photo = View(to_float(resized(crop, side)), _field_labels(portrait.mask))
        on_step(1)  # a last chance to cancel
        views = _view(before, side), _view(draw(latent), side)
        on_step(1)
        changes.append(carry(portrait, photo, *views, _field_labels(mask), traits))
        crop = changes[-1].onto_crop(crop, portrait.face)
    return Rendering(crop, changes)


def _view(sketch: Sketch, side: int) -> View:
    labels = labels_of(sketch.logits, FIELD_SIDE)[0].cpu().numpy()
    return View(to_float(resized(pixels_of(sketch.picture), side)), labels)


def _field_labels(mask: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(mask[:: MASK_SIDE // FIELD_SIDE, :: MASK_SIDE // FIELD_SIDE])
