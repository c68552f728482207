"""One edit, from slider values and labels to changes of the photo."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from torch import Tensor

from ..labels import CROP_SIDE, MASK_SIDE, Label
from ..models.compact import CompactModels, pixels_of
from ..nets.layers import labels_of
from ..nets.mobile_stylegan import as_rows
from ..nets.readout import PICTURE_SIDE, Sketch
from ..nets.sliders import TRAITS
from .carry import FIELD_SIDE, View, carry, replace_head
from .change import Change
from .dye import colour_step, dye
from .edit import Edit, Look
from .fields import mean_lab, resized, to_float
from .interpret import interpret
from .locks import restore_locked
from .portrait import Portrait
from .refine import refine, refine_layout

PREVIEW_SIDE = 512
_PREVIEW_HAIR_SIDE = 448


@dataclass
class Rendering:
    crop: np.ndarray
    changes: list[Change] = field(default_factory=list)  # in order
    refined: Tensor | None = None


class Renderer:
    """Renders one edit once. `refined` is an earlier render's refined latent, to use again."""

    def __init__(
        self,
        models: CompactModels,
        portrait: Portrait,
        edit: Edit,
        final: bool,
        refined: Tensor | None,
        on_step: Callable[[float], None],
    ) -> None:
        self._models, self._portrait, self._edit = models, portrait, edit
        self._final, self._on_step = final, on_step
        self._mask = interpret(edit.painted_over(portrait.mask), portrait.mask)
        self._traits = np.array([edit.style.get(name, 0) for name in TRAITS], np.float32)
        self._draw = models.synthesise if final else models.sketch
        self._side = CROP_SIDE if final else PICTURE_SIDE
        self._original = resized(portrait.crop, CROP_SIDE if final else PREVIEW_SIDE)
        self._result = Rendering(self._original, refined=refined)

    def run(self) -> Rendering:
        self._on_step(0)
        edit, result = self._edit, self._result
        if edit.strength and edit.look:
            self._as_another(edit.look)
        elif edit.strength:
            self._as_themselves()
        result.crop = restore_locked(result.crop, self._original, edit.locked)
        return result

    def _as_themselves(self) -> None:
        models, portrait, traits, mask = self._models, self._portrait, self._traits, self._mask
        strength, hair = self._edit.strength, portrait.hair
        hair_step = strength * colour_step(hair.mean if hair else None, self._edit.style)

        def latent_for(traits: np.ndarray, mask: np.ndarray) -> Tensor:
            # A fitted latent's rows differ. The flow moves one row, and the rest go with it.
            step = self._decode(portrait.style, traits, hair_step, mask) - portrait.decoded
            return portrait.latent + step[:, None]

        start, before = portrait.latent, portrait.render if self._final else portrait.sketch
        if hair and hair_step.any():
            start = latent_for(0 * traits, portrait.mask)
            dyed = self._draw(start)
            self._on_step(0)
            old, new = (_view(sketch, min(self._side, MASK_SIDE)) for sketch in (before, dyed))
            side = len(hair.matte) if self._final else _PREVIEW_HAIR_SIDE
            self._add(dye(hair, hair_step, old, new, side))
            before = dyed

        repainted = not np.array_equal(mask, portrait.mask)
        if repainted or traits.any():
            latent = latent_for(traits, mask)
            if repainted:

                def polish() -> Tensor:
                    unedited = models.sketch(latent_for(traits, portrait.mask)).picture
                    return refine(models, latent, unedited, portrait.mask, mask, self._on_step)

                latent = self._refined(latent, polish)
            views = self._photo(), _view(before, self._side), self._after(start, latent)
            self._add(self._eased(carry(portrait, *views, _field_labels(mask), strength * traits)))

    def _as_another(self, look: Look) -> None:
        models, mask = self._models, self._mask
        w = models.tensor(look.w)
        style = models.flow.encode(w, models.embed(look.mask))
        hair = _field_labels(look.mask) == Label.HAIR
        colour = (
            mean_lab(pixels_of(models.sketch(as_rows(w)).picture), hair) if hair.any() else None
        )
        rough = as_rows(
            self._decode(style, self._traits, colour_step(colour, self._edit.style), mask)
        )
        latent = self._refined(rough, lambda: refine_layout(models, rough, mask, self._on_step))
        after = self._after(self._portrait.latent, latent)
        self._add(self._eased(replace_head(self._portrait, self._photo(), after)))

    def _decode(
        self, style: Tensor, traits: np.ndarray, hair_step: np.ndarray, mask: np.ndarray
    ) -> Tensor:
        models = self._models
        shift = models.sliders(models.tensor(traits), models.tensor(hair_step))
        return models.flow.decode(style + shift, models.embed(mask))

    def _refined(self, rough: Tensor, polish: Callable[[], Tensor]) -> Tensor:
        if not self._final:
            return rough
        if self._result.refined is None:
            self._result.refined = polish()
        return self._result.refined

    def _photo(self) -> View:
        picture = to_float(resized(self._result.crop, self._side))
        return View(picture, _field_labels(self._portrait.mask))

    def _after(self, start: Tensor, latent: Tensor) -> View:
        """Strength is part of the way there in the latent: half a smile, not a smile half seen."""
        self._on_step(1)
        view = _view(self._draw(start.lerp(latent, self._edit.strength)), self._side)
        self._on_step(1)
        return view

    def _eased(self, change: Change) -> Change:
        """Even an unmoved latent's pixels differ from the photo's, so the last third fades them."""
        return change.times(min(1, 3 * self._edit.strength))

    def _add(self, change: Change) -> None:
        self._result.changes.append(change)
        self._result.crop = change.onto_crop(self._result.crop, self._portrait.face)


def _view(sketch: Sketch, side: int) -> View:
    labels = labels_of(sketch.logits, FIELD_SIDE)[0].cpu().numpy()
    return View(to_float(resized(pixels_of(sketch.picture), side)), labels)


def _field_labels(mask: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(mask[:: MASK_SIDE // FIELD_SIDE, :: MASK_SIDE // FIELD_SIDE])
