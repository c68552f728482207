"""Keeping the photo's own light and colours in what the generator draws."""

from typing import NamedTuple

import numpy as np

from ..imageops.colour import FLARE, luminance
from ..imageops.filters import blur, inpaint, mix, normalised_blur, scaled
from ..imageops.morphology import dilate, erode
from ..labels import BARE, SURROUNDINGS, Label, among

_CLOSE = 11  # the radius at which the generator's colours are compared with the photo's
_SKIN = (*BARE, Label.GLASSES)  # which shows through them


class Lighting(NamedTuple):
    start: np.ndarray  # the photo's labels
    painted: np.ndarray
    drawn: np.ndarray  # the new picture's
    steady: np.ndarray  # how far each pixel should keep its tone, if it is skin
    keeps_light: bool = True
    form: float = _CLOSE  # the radius past which new shading is a change of light, and undone

    def gains(
        self, photo: np.ndarray, before: np.ndarray, after: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each of the generator's pictures, from its colours to the photo's."""
        gains = []
        for labels in (_SKIN, SURROUNDINGS):
            same = erode(among(self.start, labels) & among(self.drawn, labels), 2)
            weight = same * (self.steady if labels == _SKIN else 1) + 1e-6
            real, old, new = (
                normalised_blur(x + FLARE, weight, _CLOSE) for x in (photo, before, after)
            )
            if labels == _SKIN and not self.keeps_light:
                new = old
            elif labels == _SKIN and self.form > _CLOSE:
                shading = new / old
                broad = normalised_blur(shading, weight, self.form)
                new = scaled(new, luminance(broad) / luminance(shading))
            gains.append((real / old, real / new))
        behind = blur(among(self.drawn, SURROUNDINGS), 1.5)
        return mix(gains[0][0], gains[1][0], behind), mix(gains[0][1], gains[1][1], behind)

    def backdrop(self, photo: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
        """The photo's own background, continued behind the person, and where it should show."""
        was, wanted, drawn = (x == Label.BACKGROUND for x in (self.start, self.painted, self.drawn))
        if not (cleared := wanted & ~was).any():
            return None
        if (known := erode(was, 6) & ~dilate(cleared, 16)).sum() < 200:
            return None
        # The generator's outline of the head stands, but not what it drew far from the painted one.
        behind = (erode(drawn, 2) | erode(wanted, 10)) & dilate(cleared, 48)
        return inpaint(photo, known), blur(behind, 2.5)
