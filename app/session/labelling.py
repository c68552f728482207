"""The wide masks of the face on show. Shapes make them dear, so each is made once, when asked."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from s2flow_core import Edit

if TYPE_CHECKING:
    from s2flow_core.document.portrait import Portrait


class Labelling:
    def __init__(self, portrait: Portrait, edit: Edit, last: Labelling | None = None) -> None:
        """It takes over from the last whichever masks have not changed."""
        self._parsed, self._edit = portrait.wide_mask, edit
        if last is None or last._parsed is not self._parsed:
            return
        old = last._edit
        for name, same in (
            ("start", old.corrected is edit.corrected),
            ("unpainted", (old.shapes, old.worn) == (edit.shapes, edit.worn)),
            ("painted", old.mask is edit.mask and old.overpaint is edit.overpaint),
        ):
            if not same:  # each builds on the one before
                break
            if name in vars(last):
                setattr(self, name, getattr(last, name))

    def is_of(self, portrait: Portrait, edit: Edit) -> bool:
        return self._parsed is portrait.wide_mask and self._edit is edit

    @cached_property
    def start(self) -> np.ndarray:
        return self._edit.start_from(self._parsed)

    @cached_property
    def unpainted(self) -> np.ndarray:
        return self._edit.unpainted(self._parsed)

    @cached_property
    def painted(self) -> np.ndarray:
        return self._edit.painted_over(self._parsed)
