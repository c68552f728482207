"""A new beard. It grows where the generator darkened the jaw, in the colour of brows and hair."""

import numpy as np

from ..imageops.colour import FLARE, as_rgb, luminance, tones_of
from ..imageops.filters import FIELD_X, FIELD_Y, blur
from ..imageops.morphology import erode, feather
from ..labels import BROWS, EYES, LIPS_AND_MOUTH, Label, among
from .strands import slope_at

_OUT = FIELD_X - 0.5
# A moustache sweeps outward, and the jaw's hair toward the chin.
WHISKERS = slope_at(
    _OUT * np.interp(FIELD_Y, (0.66, 0.72, 0.82), (-9, -3, 3)) * np.exp(-np.square(_OUT / 0.16))
)


def beard(
    labels: np.ndarray, zone: np.ndarray, photo: np.ndarray, after: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Its density and its colour, as fields."""
    was, now = (blur(luminance(picture) + FLARE, 4) for picture in (photo, after))
    darkening = (1 - now / was).clip(0) * (zone > 0)
    fullest = np.quantile(darkening[zone >= zone.max() / 2], 0.75)
    density = np.maximum((darkening / (fullest + 0.04)).clip(0, 1), _round_the_mouth(labels))
    density = zone * (0.65 * density + 0.35 * blur(density, 12)).clip(0) ** 1.6
    dark = among(labels, (*BROWS, *EYES, Label.HAIR)) & (np.abs(FIELD_Y - 0.375) < 0.175)
    colour = tones_of(photo[dark | ~dark.any()], 3)[:2].mean(axis=0) + FLARE
    light = blur(was, 4) / np.median(was[(skin := labels == Label.SKIN) | ~skin.any()])
    return density, as_rgb(light.clip(0, 1.3)) * colour + 0.1 * blur(photo, 8) - FLARE


def _round_the_mouth(labels: np.ndarray) -> np.ndarray:
    """A moustache and a tuft under the lip, which the generator often leaves out."""
    lips = among(labels, LIPS_AND_MOUTH).astype(np.float32)
    moustache = np.roll(blur(lips, 5), -6, axis=0) * (1 - feather(labels == Label.NOSE, 0, 8))
    tuft = np.roll(blur(erode(lips, 8), 9), 12, axis=0)
    return (1.6 * moustache * (np.cumsum(lips, axis=0) == 0) + 1.2 * tuft).clip(0, 0.9)
