"""Keeping the photo's own light and colours in what the generator draws."""

from typing import NamedTuple

import numpy as np

from ..imageops.colour import FLARE, luminance
from ..imageops.filters import blur, inpaint, mix, normalised_blur
from ..imageops.morphology import dilate, erode
from ..labels import BARE, BROWS, Label, among

_LIGHT = 14  # shading broader than this radius is the photo's light, and not the face's form


class Lighting(NamedTuple):
    start: np.ndarray  # the photo's labels
    painted: np.ndarray
    drawn: np.ndarray  # the new picture's
    steady: np.ndarray  # how far each pixel should keep its tone, if it is skin
    keeps_light: bool = True

    def gains(
        self, photo: np.ndarray, before: np.ndarray, after: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each of the generator's pictures, from its colours to the photo's."""
        skin = erode(among(self.start, BARE) & among(self.drawn, BARE), 2) * self.steady + 1e-6
        real, old, new = (normalised_blur(x + FLARE, skin, _LIGHT) for x in (photo, before, after))
        gain = real / (new if self.keeps_light else old)
        added = (
            (self.painted == Label.HAIR) & (self.start != Label.HAIR) & (self.drawn == Label.HAIR)
        )
        if added.any() and (colour := self._hair_colour(photo)) is not None:
            new_hair = (self.drawn == Label.HAIR) & dilate(added, 24)
            own = colour / normalised_blur(after + FLARE, erode(new_hair, 4) + 1e-6, 30)
            gain = mix(gain, own.clip(0.3, 2), blur(erode(new_hair, 3), 3))
        return real / old, gain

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

    def _hair_colour(self, photo: np.ndarray) -> np.ndarray | None:
        """That of the nearest old hair, or on a bald head of the brows' own hairs."""
        if (hair := erode(self.start == Label.HAIR, 4)).sum() < 100:
            if not (brows := among(self.start, BROWS)).any():
                return None
            hair = brows & (luminance(photo) <= np.quantile(luminance(photo)[brows], 0.3))
        return normalised_blur(photo + FLARE, hair, 40)
