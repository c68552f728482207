"""What the sliders ask of the face itself, and where on it they may act."""

from typing import NamedTuple

import cv2
import numpy as np

from ..document.edit import Edit
from ..labels import BROWS, EYES, FACE, LIPS_AND_MOUTH, Label
from ..sliders.table import HAIR_COLOURS
from .colours import FLARE
from .fields import around, blur, grown, luminance, ramp, scaled, spread
from .regions import BARE, among
from .views import View, Window

_LOCAL = {"beard", "makeup"}
_DETAIL = 7  # the radius that parts lines from shading
_LIGHT_DROPPED = 0.5
_LINE_BOOST = 0.3  # the generator draws wrinkles fainter than a camera does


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

    def smoothing(self, before: View, after: View, labels: np.ndarray) -> np.ndarray:
        """Where the render's skin grew smoother, the photo's own lines fade as much.

        Fitting misses many of those lines, so a younger face loses a share of them in any case.
        """
        skin = grown(among(labels, BARE), -6)
        lights = (luminance(view.picture) for view in (before, after))
        energies = [np.square(light - blur(light, _DETAIL)) for light in lights]
        old, new = cv2.split(spread(np.dstack(energies), skin, 16))
        share = np.clip(1 - (new + 2e-5) / (old + 2e-5), 0.7 * self.youth**0.6, 0.75)
        return share * ramp(blur(skin, 3), 0.2, 0.9)

    def shade(
        self,
        step: np.ndarray,
        photo: np.ndarray,
        render: np.ndarray,
        labels: np.ndarray,
        smoothing: np.ndarray,
        window: Window,
    ) -> np.ndarray:
        """What to add to the photo, given the step that its render took."""

        def detail(picture: np.ndarray) -> np.ndarray:
            return picture - window.blur(picture, _DETAIL)

        if not (self.custom or self.is_local):  # a new age brings a new light with it
            step = step - _LIGHT_DROPPED * window.blur(step, 12)
        # Light multiplies: where the photo is darker than its render, so is the step.
        lit, drawn_lit = (window.blur(picture, 3) + FLARE for picture in (photo, render))
        step = step * (lit / np.maximum(drawn_lit, FLARE)).clip(0.3, 1.1)
        step = np.maximum(step + _LINE_BOOST * np.minimum(detail(step), 0), -0.72 * photo)
        if self.names == {"beard"}:  # on warm skin, grey stubble would come out blue
            step = np.minimum(step, 1.3 * np.maximum(luminance(step), 0)[..., None])
        own = around(among(labels, (Label.MOUTH, *EYES)), 0, 4)  # no second iris or teeth
        return scaled(step, window.of(1 - own)) - scaled(
            detail(photo - render), window.of(smoothing)
        )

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
