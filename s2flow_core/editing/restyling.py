"""What the sliders ask of the face itself, and where on it they may act."""

from typing import NamedTuple

import numpy as np

from ..labels import BROWS, EYES, FACE, LIPS_AND_MOUTH, Label
from ..style import HAIR_COLOURS
from .edit import Edit
from .fields import around, blur, ramp
from .regions import among

_LOCAL = {"beard", "makeup"}


class Restyling(NamedTuple):
    names: frozenset[str]  # of the built-in sliders that are set
    custom: bool  # a user's own slider may mean anything, a tan included
    youth: float

    @classmethod
    def of(cls, edit: Edit) -> "Restyling | None":
        names = frozenset(name for name, value in edit.style.items() if value) - set(HAIR_COLOURS)
        custom, youth = any(edit.custom.values()), max(0, -edit.style.get("age", 0))
        return cls(names, custom, edit.strength * youth) if names or custom else None

    @property
    def is_local(self) -> bool:
        """It changes the surface of some parts, and the shape of none."""
        return self.names <= _LOCAL and not self.custom

    def opacity(self, photo: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """The face and neck, where the labels of the photo and both renders agree that it is."""
        person = (*FACE, Label.NECK)
        agreed = among(photo, person) & among(before, person) & among(after, person)
        agreed &= (after != Label.GLASSES) | (photo == Label.GLASSES)
        # The renders' hair casts strands and shadows well onto their skin.
        hair = (before == Label.HAIR) | (after == Label.HAIR)
        opacity = blur((1 - around(~agreed, 2, 18)) * (1 - around(hair, 2, 30)), 3) * agreed
        return opacity * self._zones(photo) if self.is_local else opacity

    def _zones(self, labels: np.ndarray) -> np.ndarray:
        zones = np.zeros(labels.shape, np.float32)
        if "beard" in self.names:
            y, x = np.indices(labels.shape) / len(labels)
            lower_face = ramp(y + 0.35 * np.abs(x - 0.5), 0.6, 0.68)
            zones = lower_face * (1 - around(among(labels, (Label.NOSE, *LIPS_AND_MOUTH)), 0, 7))
        if "makeup" in self.names:
            eyes, lips = among(labels, (*EYES, *BROWS)), among(labels, LIPS_AND_MOUTH)
            zones = np.maximum.reduce([zones, around(eyes, 10, 28), around(lips, 2, 9)]).clip(0.25)
        return zones
