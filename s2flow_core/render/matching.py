"""New hair, eyes, teeth and skin take the colours of the person's own."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..imageops.colour import FLARE, as_rgb, gradient_map, luminance, tones_of
from ..imageops.filters import blur, smoothstep
from ..imageops.morphology import dilate, distance_to, erode
from ..labels import BARE, BROWS, EYES, Label, among
from .lighting import Lighting

_LEAST = 20  # pixels to take a colour from
_IVORY, _GUM = np.array([(1.02, 1, 0.96), (1.1, 0.95, 0.95)], np.float32)


class Match(NamedTuple):
    """Where the weight says, pixels of these tones take the wanted ones."""

    weight: np.ndarray
    tones: np.ndarray
    wanted: np.ndarray

    def applied(self, picture: np.ndarray) -> np.ndarray:
        light = luminance(picture)
        if self.wanted is self.tones:  # then it is the hue that goes with each brightness
            hues = (self.tones + FLARE) / (luminance(self.tones[None]).T + FLARE)
            return gradient_map(light, self.tones, hues) * as_rgb(light + FLARE) - FLARE
        gains = (self.wanted + FLARE) / (self.tones.clip(0) + FLARE)
        return gradient_map(light, self.tones, gains) * (picture + FLARE) - FLARE


def matches(
    lighting: Lighting, photo: np.ndarray, after: np.ndarray, fresh: np.ndarray
) -> Iterator[Match]:
    if not (lighting.keeps_light and fresh.max() > 0.5):
        return
    for labels, share, wanted_of in _OWN_COLOURS:
        new = among(lighting.drawn, labels) & (fresh > 0.1)
        new = dilate(new, 4) if wanted_of is _as_dark_as_the_lashes else erode(new, 2)
        if (core := new & (fresh > 0.5)).sum() <= _LEAST:
            continue
        if pair := wanted_of(lighting, photo, tones_of(after[core]), core):
            yield Match(share * blur(new, 2) * smoothstep(fresh, 0.5, 1), *pair)


Pair = tuple[np.ndarray, np.ndarray] | None  # tones, and what they should become


def _as_the_old_hair(
    lighting: Lighting, photo: np.ndarray, tones: np.ndarray, core: np.ndarray
) -> Pair:
    """Tone for tone as the nearest hair. A bald head has its brows to go by."""
    if (old := erode(lighting.start == Label.HAIR, 2)).sum() > _LEAST:
        old &= (distance := distance_to(core)) < np.median(distance[old]) + 30
    elif (old := among(lighting.start, BROWS)).any():
        old &= luminance(photo) <= np.median(luminance(photo)[old])
    if old.sum() <= _LEAST:
        return None
    # Matching contrast too would bring out the generator's grain.
    own = tones_of(photo[old])
    gain = (own + FLARE).mean(axis=0) / (tones + FLARE).mean(axis=0)
    return tones, 0.3 * own + 0.7 * ((tones + FLARE) * gain - FLARE)


def _as_the_skin(
    lighting: Lighting, photo: np.ndarray, tones: np.ndarray, core: np.ndarray
) -> Pair:
    """Its shading is the face's form, so only its hue is matched."""
    old = erode(lighting.start == Label.SKIN, 4) & (lighting.steady > 0.9)
    return (own := tones_of(photo[old]), own) if old.sum() > _LEAST else None


def _as_the_hairs_hue(
    lighting: Lighting, photo: np.ndarray, tones: np.ndarray, core: np.ndarray
) -> Pair:
    old = erode(lighting.start == Label.HAIR, 6) & (distance_to(core) < 60)
    return (own := tones_of(photo[old]), own) if old.sum() > _LEAST else None


def _as_dark_as_the_lashes(
    lighting: Lighting, photo: np.ndarray, tones: np.ndarray, core: np.ndarray
) -> Pair:
    """The darkest tones are lashes and iris. The white of a narrow eye was in shadow."""
    lashes = tones_of(photo[dilate(core, 14)], 40)[0].mean()
    depth = np.clip((lashes + FLARE) / (tones[1].mean() + FLARE), 0.45, 1)
    shade = min(1, 1.45 * (photo[core].mean() + FLARE) / (tones.mean() + FLARE))  # a deep socket
    gain = np.interp(np.arange(len(tones)), (1, 6), (depth, shade)).astype(np.float32)[:, None]
    return tones, (tones + FLARE) * gain - FLARE


def _as_bright_as_the_light(
    lighting: Lighting, photo: np.ndarray, tones: np.ndarray, core: np.ndarray
) -> Pair:
    """Teeth are a little lighter than fair skin, and share the cast of its highlights."""
    if (old := among(lighting.start, (Label.SKIN, *EYES))).sum() <= _LEAST:
        return None
    light = tones_of(photo[old], 40)[-1]
    white = 0.4 * light + 0.68 * light.max()
    cast = (white / white.mean()) / (tones[-1] / tones[-1].mean())
    return tones, tones * np.minimum(1.2, white.mean() / tones[-1].mean()) * (0.5 + 0.5 * cast)


def _as_ivory(lighting: Lighting, photo: np.ndarray, tones: np.ndarray, core: np.ndarray) -> Pair:
    """The gain that suits the skin leaves teeth green or yellow. Their gaps and gums stay red."""
    if (old := among(lighting.start, (Label.SKIN, *EYES))).sum() <= _LEAST:
        return None
    light, lips = (tones_of(photo[old] + FLARE, 20)[i] for i in (-1, 1))
    ivory = (light / light.mean()) ** 0.45 * _IVORY
    hues = np.array([lips / lips.mean() * _GUM, ivory, ivory])
    levels = np.array([[0.5], [0.85], [1]], np.float32) * tones[len(tones) * 2 // 3].mean()
    return (own := hues * levels), own


def _as_the_whites(
    lighting: Lighting, photo: np.ndarray, tones: np.ndarray, core: np.ndarray
) -> Pair:
    """The same gain leaves them green. The darker tones are the iris, and keep their hue."""
    if not (ivory := _as_ivory(lighting, photo, tones, core)):
        return None
    whiteness = smoothstep(np.linspace(0, 1, len(tones)), 0.35, 0.65)[:, None]
    white = ivory[0][-1] / ivory[0][-1].mean() * tones.mean(axis=1, keepdims=True)
    return (own := tones + whiteness * (white - tones)), own


_OWN_COLOURS = (
    (BARE, 0.75, _as_the_skin),
    ((Label.HAIR,), 0.9, _as_the_old_hair),
    ((Label.HAIR,), 0.75, _as_the_hairs_hue),
    (EYES, 0.9, _as_dark_as_the_lashes),
    (EYES, 0.5, _as_the_whites),
    ((Label.MOUTH,), 0.9, _as_bright_as_the_light),
    ((Label.MOUTH,), 0.75, _as_ivory),
)
