"""One edit, from slider values and labels to changes of the photo."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from torch import Tensor

from ..document.edit import Edit, Look
from ..inversion.optimise import Descent
from ..labels import CROP_SIDE, FEATURES, MASK_SIDE, Label
from ..masks.completion import interpret
from ..models.outside import Progress
from ..nets.flow import EDITING_SOLVER_STEPS
from ..nets.latent import as_rows
from ..nets.sliders import TRAITS
from ..nets.steps import FIRST_ROWS
from .bend import bend, outlined_strokes, unbendable
from .brows import deepen_brows
from .carry import carry, replace_head
from .change import Change
from .drawing import Drawing
from .dye import colour_step, dye, wants_dye
from .fields import field_labels, grown, mean_lab, resized
from .gaze import glance, glance_in, with_eyes_put_back
from .locks import restore_locked
from .refine import refine, refine_layout
from .regions import among
from .restyling import Restyling
from .subject import Subject
from .texture import Texture
from .trim import cuts_hair_at_the_edge, kept_off_the_edge, trim
from .views import View

PREVIEW_SIDE = 512
_PREVIEW_HAIR_SIDE = 320
_SECOND_BEND = 0.7  # of what the parser then sees amiss; all of it would make a caricature


@dataclass
class Rendering:
    crop: np.ndarray
    changes: list[Change] = field(default_factory=list)  # in order
    refined: Tensor | None = None


class Renderer:
    """Renders one edit once."""

    def __init__(self, subject: Subject, edit: Edit, final: bool, progress: Progress) -> None:
        self._subject, self._models, self._edit = subject, subject.models, edit
        self._final, self._progress = final, progress
        meant = interpret(edit.painted_over(subject.mask), subject.mask)
        self._glance = glance_in(subject.mask, meant)
        meant = with_eyes_put_back(subject.mask, meant) if self._glance else meant
        self._mask = kept_off_the_edge(subject.parsed, subject.mask, meant)
        self._traits = np.array([edit.style.get(name, 0) for name in TRAITS], np.float32)
        self._original = resized(subject.parsed.crop, CROP_SIDE if final else PREVIEW_SIDE)
        self._result = Rendering(self._original)
        self._on_draft: Callable[[np.ndarray], None] | None = None

    def run(
        self, refined: Tensor | None = None, on_draft: Callable[[np.ndarray], None] | None = None
    ) -> Rendering:
        """`refined` is an earlier render's latent. `on_draft` gets a preview from half way."""
        self._progress("Rendering", 0)
        edit, result = self._edit, self._result
        result.refined, self._on_draft = refined, on_draft
        if edit.strength and edit.look:
            self._as_another(edit.look)
        elif edit.strength:
            self._as_themselves()
        if edit.strength and self._glance:
            self._add(glance(self._subject.parsed.face, self._mask, edit.strength * self._glance))
        result.crop = restore_locked(result.crop, self._original, edit.locked)
        return result

    def _as_themselves(self) -> None:
        subject, edit = self._subject, self._edit
        drawn, restyling = unbendable(subject.mask, self._mask), Restyling.of(edit)
        repainted = not np.array_equal(drawn, subject.mask)
        # A preview has time for one drawing. New hair needs its colour, but a restyled face not.
        before, hair_step = self._dye(drawing=self._final or repainted or not restyling)
        cut = cuts_hair_at_the_edge(subject.mask, self._mask) and subject.hair
        if cut and (change := trim(subject.parsed, cut, subject.mask, self._mask)):
            self._add(self._eased(change))

        def polish() -> Descent:
            unedited = Drawing(self._models, self._moved(hair_step)) if restyling else before
            return refine(self._models, rough, unedited.sketch.picture, subject.mask, drawn)

        if repainted or restyling:
            rough = self._moved(hair_step, self._models.embed(drawn) if repainted else None)
            after = self._after(before.latent, self._refined(rough, polish if repainted else None))
            texture = subject.texture if self._final else Texture()
            views = self._photo(), self._view(before), after
            self._add(self._eased(carry(subject.parsed, *views, drawn, restyling, texture)))
        self._bend(drawn, reshaped_by_sliders=bool(restyling and not restyling.is_local))

    def _dye(self, drawing: bool) -> tuple[Drawing, np.ndarray]:
        """Colours the hair. Returns the render of the result, and the step that it has taken."""
        subject, edit, before = self._subject, self._edit, self._subject.drawing
        hair = subject.hair if wants_dye(edit.style) else None
        step = edit.strength * colour_step(hair.mean if hair else None, edit.style)
        if not (hair and step.any()):
            return before, step
        dyed = Drawing(self._models, self._moved(step, restyled=False)) if drawing else before
        side = len(hair.matte) if self._final else _PREVIEW_HAIR_SIDE
        self._add(dye(hair, step, self._view(before), self._view(dyed), side))
        return dyed, step * drawing

    def _bend(self, shown: np.ndarray, reshaped_by_sliders: bool) -> None:
        face, mask = self._subject.parsed.face, self._mask
        strokes = outlined_strokes(self._subject.mask, mask)
        if change := bend(face, shown, mask, strokes):
            self._add(change.times(self._edit.strength))
        if change := deepen_brows(face, self._result.crop, self._subject.mask, mask):
            self._add(change.times(self._edit.strength))
        if reshaped_by_sliders:  # a style must keep the mask
            subject, features = self._subject, grown(among(mask, FEATURES), 8) > 0
            strokes = strokes | features & (subject.mask == subject.parsed.mask)
        if self._final and self._edit.strength == 1 and strokes.any():
            seen = self._models.parse(resized(self._result.crop, MASK_SIDE))
            if change := bend(face, np.where(grown(strokes, 8), seen, mask), mask, strokes):
                self._add(change.times(_SECOND_BEND))

    def _moved(
        self, hair_step: np.ndarray, code: Tensor | None = None, restyled: bool = True
    ) -> Tensor:
        """A fitted latent's rows differ. The flow moves one row, and the rest go with it."""
        subject = self._subject
        code = subject.code if code is None else code
        step = self._decode(subject.style, hair_step, code, restyled) - subject.decoded
        return subject.drawing.latent + step

    def _as_another(self, look: Look) -> None:
        models, mask = self._models, self._mask
        w = models.tensor(look.w)
        style = models.flow.encode(w, models.embed(look.mask))
        hair, colour = field_labels(look.mask) == Label.HAIR, None
        if hair.any() and wants_dye(self._edit.style):
            colour = mean_lab(Drawing(models, as_rows(w)).small, hair)
        hair_step = colour_step(colour, self._edit.style)
        rough = self._decode(style, hair_step, models.embed(mask))
        latent = self._refined(rough, lambda: refine_layout(models, rough, mask))
        after = self._after(self._subject.drawing.latent, latent)
        self._add(self._eased(replace_head(self._subject.parsed, self._photo(), after)))

    def _decode(
        self, style: Tensor, hair_step: np.ndarray, code: Tensor, restyled: bool = True
    ) -> Tensor:
        """A latent, 1×18×512."""
        models, edit = self._models, self._edit
        shift = models.sliders(models.tensor(restyled * self._traits), models.tensor(hair_step))
        latent = as_rows(models.flow.decode(style + shift, code, EDITING_SOLVER_STEPS))
        if restyled:
            latent = latent + models.steps([edit.style.get(name, 0) for name in FIRST_ROWS])
            for slider, value in edit.custom.items():
                latent += value * latent.new_tensor(slider.step)
        return latent

    def _refined(self, latent: Tensor, polish: Callable[[], Descent] | None) -> Tensor:
        if self._result.refined is None and self._final and polish:
            on_draft = self._on_draft
            for done, latent in polish():
                self._progress("Rendering", done)
                if on_draft and done >= 0.5:
                    draft = Renderer(self._subject, self._edit, False, lambda *_: None)
                    on_draft(draft.run(latent).crop)
                    on_draft = None
            self._result.refined = latent
        return latent if self._result.refined is None else self._result.refined

    def _view(self, drawing: Drawing) -> View:
        return View(drawing.full if self._final else drawing.small, drawing.labels)

    def _photo(self) -> View:
        return View(self._result.crop, field_labels(self._subject.mask))

    def _after(self, start: Tensor, latent: Tensor) -> View:
        """Strength is part of the way there in the latent: half a smile, not a smile half seen."""
        view = self._view(Drawing(self._models, start.lerp(latent, self._edit.strength)))
        self._progress("Rendering", 1)
        return view

    def _eased(self, change: Change) -> Change:
        """Even an unmoved latent's pixels differ from the photo's, so the last third fades them."""
        return change.times(min(1, 3 * self._edit.strength))

    def _add(self, change: Change) -> None:
        self._result.changes.append(change)
        self._result.crop = change.onto_crop(self._result.crop, self._subject.parsed.face)
