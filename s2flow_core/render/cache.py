"""Keeps each portrait's subject, so that undo, export and other faces repeat no slow work."""

import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
import torch

from ..document.edit import Edit
from ..document.portrait import LEARNING, Fit, Portrait
from ..inversion.encode import finishing, guess
from ..inversion.tune import tuned
from ..models.model_set import ModelSet
from ..models.outside import Progress
from .age import ageing_curve
from .pipeline import render
from .plan import plan_of
from .state import Rendering
from .subject import Subject


@dataclass
class _Known:
    fit: Fit
    subject: Subject
    unfinished: Iterator[tuple[float, Fit]] | None = None  # it pauses for previews
    corrected: Subject | None = None
    last_final: tuple[Edit, Rendering] | None = None


class RenderCache:
    """What it remembers goes when its portrait does."""

    def __init__(self, models: ModelSet) -> None:
        self._models = models
        self._known: WeakKeyDictionary[Portrait, _Known] = WeakKeyDictionary()
        self._at_hand: Callable[[], Subject | None] = lambda: None

    @torch.no_grad()
    def get(
        self,
        portrait: Portrait,
        edit: Edit,
        final: bool,
        progress: Progress,
        on_draft: Callable[[np.ndarray], None] | None = None,
    ) -> Rendering:
        plan = plan_of(portrait, edit)
        if final and not plan.is_retouching:
            self.finish_fit(portrait, progress)
        known = self._about(portrait)
        if final and known.last_final and known.last_final[0] is edit:
            return known.last_final[1]
        subject = _as_corrected(known, edit)
        if (last := self._at_hand()) and last is not subject:
            last.forget()  # only one face keeps its stages
        self._at_hand = weakref.ref(subject)
        rendering = render(subject, plan, final, progress, on_draft)
        if final:
            known.last_final = edit, rendering
        return rendering

    @torch.no_grad()
    def finish_fit(self, portrait: Portrait, progress: Progress) -> None:
        known = self._about(portrait)
        if known.fit.tuning is None:
            steps = known.unfinished or finishing(self._models, known.subject.parsed, known.fit)
            known.unfinished = None  # one that failed cannot go on; one that `progress` stopped can
            for done, fit in steps:
                portrait.take_fit(fit)
                if done < 1:
                    known.unfinished = steps
                    progress(LEARNING, done)
                    known.unfinished = None
            del self._known[portrait]
        else:  # another Editor may have had it since
            portrait.take_fit(known.fit)

    @torch.no_grad()
    def prepare(self, portrait: Portrait, progress: Progress) -> None:
        """Does ahead of time what the first stroke or slider would wait for."""
        self.finish_fit(portrait, progress)
        subject = self._about(portrait).subject
        for piece in ("decoded", "texture", "years"):
            progress("Rendering", 1)
            getattr(subject, piece)
        for older in (True, False):
            ageing_curve(subject, older, progress=progress)

    def _about(self, portrait: Portrait) -> _Known:
        if portrait not in self._known:
            models, fit = self._models, portrait.fit
            parsed = portrait.alone()  # a reference to the portrait would keep it alive
            if fit.generator != models.stack.identity:  # even a guess may be another generator's
                fit = guess(models, parsed)
            latent, generator = models.tensor(fit.latent), tuned(models.generator, fit.tuning)
            self._known[portrait] = _Known(
                fit, Subject(models, parsed, latent, generator, parsed.wide_mask)
            )
        return self._known[portrait]


def _as_corrected(known: _Known, edit: Edit) -> Subject:
    if edit.corrected is None:
        return known.subject
    start = edit.start_from(known.subject.wide_mask)
    if known.corrected is None or not np.array_equal(known.corrected.wide_mask, start):
        known.corrected = replace(known.subject, wide_mask=start)
    return known.corrected
