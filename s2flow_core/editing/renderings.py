"""Rendering with a memory, so that undo, export and other faces do not repeat slow work."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor

from ..document.edit import Edit
from ..document.portrait import Portrait, fit_of, make_portrait
from ..inversion.invert import invert
from ..inversion.optimise import Descent
from ..models.model_set import ModelSet
from ..models.outside import Progress
from .drawing import Drawing
from .render import Renderer, Rendering
from .subject import Subject


@dataclass
class _Known:
    subject: Subject
    fitted: bool
    fitting: Descent | None = None  # it pauses for previews, and goes on afterwards
    corrected: Subject | None = None
    last_final: tuple[Edit, Rendering] | None = None


class Renderings:
    """What it remembers goes when its portrait or edit does."""

    def __init__(self, models: ModelSet) -> None:
        self._models = models
        self._known: WeakKeyDictionary[Portrait, _Known] = WeakKeyDictionary()
        self._refined: WeakKeyDictionary[Edit, tuple[weakref.ref[Portrait], Tensor]] = (
            WeakKeyDictionary()
        )

    @torch.no_grad()
    def get(
        self,
        portrait: Portrait,
        edit: Edit,
        final: bool,
        progress: Progress,
        on_draft: Callable[[np.ndarray], None] | None = None,
    ) -> Rendering:
        if final:
            self.finish_fit(portrait, progress)
        known = self._about(portrait)
        if final and known.last_final and known.last_final[0] is edit:
            return known.last_final[1]
        owner, refined = self._refined.get(edit, (None, None))
        refined = refined if owner and owner() is portrait else None
        rendering = Renderer(_as_corrected(known, edit), edit, final, progress).run(
            refined, on_draft
        )
        if final:
            known.last_final = edit, rendering
            if rendering.refined is not None:
                self.remember(portrait, edit, rendering.refined)
        return rendering

    def remember(self, portrait: Portrait, edit: Edit, refined: Tensor) -> None:
        self._refined[edit] = weakref.ref(portrait), refined

    @torch.no_grad()
    def finish_fit(self, portrait: Portrait, progress: Progress) -> None:
        known, models = self._about(portrait), self._models
        if known.fitted:
            if portrait.fit.generator != models.stack.identity:  # another Editor has had it since
                portrait.take_fit(fit_of(models, known.subject.drawing.latent))
            return
        parsed, guess = known.subject.parsed, known.subject.drawing.latent
        # A descent that failed cannot go on, so only one that `progress` stopped is kept.
        fitting = known.fitting or invert(models, parsed.crop, parsed.mask, guess)
        known.fitting, latent = None, guess
        for done, latent in fitting:  # noqa: B007
            if done < 1:
                known.fitting = fitting
                progress("Fitting the face", done)
                known.fitting = None
        portrait.take_fit(fit_of(models, latent))
        del self._known[portrait]

    @torch.no_grad()
    def prepare(self, portrait: Portrait, progress: Progress) -> None:
        """Does ahead of time what the first stroke or slider would wait for."""
        self.finish_fit(portrait, progress)
        subject = self._about(portrait).subject
        for part in ("decoded", "hair", "texture"):
            progress("Fitting the face", 1)
            getattr(subject, part)

    def _about(self, portrait: Portrait) -> _Known:
        if portrait not in self._known:
            models, fit = self._models, portrait.fit
            parsed = portrait.alone()  # a reference to the portrait would keep it alive
            fitted = fit.generator == models.stack.identity
            if not fitted:  # even a guess may be another generator's
                fit = make_portrait(models, parsed).fit
            drawing = Drawing(models, models.tensor(fit.latent))
            self._known[portrait] = _Known(Subject(models, parsed, drawing, parsed.mask), fitted)
        return self._known[portrait]


def _as_corrected(known: _Known, edit: Edit) -> Subject:
    if edit.corrected is None:
        return known.subject
    if known.corrected is None or not np.array_equal(known.corrected.mask, edit.corrected):
        known.corrected = known.subject.corrected(edit.corrected)
    return known.corrected
