"""Rendering with a memory, so that undo, export and other faces do not repeat slow work."""

import weakref
from collections.abc import Callable
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor

from ..models.compact import CompactModels
from .dye import wants_dye
from .edit import Edit
from .hair import find_hair
from .portrait import Portrait, encoded
from .render import Renderer, Rendering


class Renderings:
    """What it remembers goes when its portrait or edit does."""

    def __init__(self, models: CompactModels) -> None:
        self._models = models
        self._finals: WeakKeyDictionary[Portrait, tuple[Edit, Rendering]] = WeakKeyDictionary()
        self._corrected: WeakKeyDictionary[Portrait, Portrait] = WeakKeyDictionary()
        self._refined: WeakKeyDictionary[Edit, tuple[weakref.ref[Portrait], Tensor]] = (
            WeakKeyDictionary()
        )

    @torch.no_grad()
    def get(
        self, portrait: Portrait, edit: Edit, final: bool, on_step: Callable[[float], None]
    ) -> Rendering:
        last_edit, last = self._finals.get(portrait, (None, None))
        if final and last and last_edit is edit:
            return last
        owner, refined = self._refined.get(edit, (None, None))
        refined = refined if owner and owner() is portrait else None
        start = self._as_corrected(portrait, edit)
        rendering = Renderer(self._models, start, edit, final, refined, on_step).run()
        if final:
            self._finals[portrait] = edit, rendering
            if rendering.refined is not None:
                self.remember(portrait, edit, rendering.refined)
        return rendering

    def remember(self, portrait: Portrait, edit: Edit, refined: Tensor) -> None:
        self._refined[edit] = weakref.ref(portrait), refined

    def _as_corrected(self, portrait: Portrait, edit: Edit) -> Portrait:
        mask = edit.corrected
        if mask is None:
            return portrait
        known = self._corrected.get(portrait)
        if known is None or not np.array_equal(known.mask, mask):
            style, decoded = encoded(self._models, portrait.latent, mask)
            known = replace(portrait, mask=mask, style=style, decoded=decoded, hair=None)
        if known.hair is None and wants_dye(edit.style):  # too slow to do for every stroke
            hair = find_hair(
                self._models, portrait.photo.pixels, portrait.face, mask, mask != portrait.mask
            )
            known = replace(known, hair=hair)
        self._corrected[portrait] = known
        return known
