"""The stage that follows the hair's sliders, and greys it with age."""

import numpy as np

from ..imageops.colour import mean_lab
from ..imageops.filters import blur, mix, resized, smoothstep
from ..imageops.morphology import erode, feather
from ..labels import BROWS, MASK_SIDE, Label, among
from ..models.synthesis import Synthesis
from ..sliders.table import HAIR_COLOURS, HAIR_ROWS
from .hair import Hair, in_crop
from .latent import on_rows, style_step
from .layer import Layer
from .plan import Restyle
from .recolour import recolour
from .restyle import moved_to
from .state import Rendering, State
from .subject import Subject, stage

_GREY, _BROWN = (np.array(HAIR_COLOURS[name]) for name in ("hair-gray", "hair-brown"))
_GREYING = (30, 78)  # the years between which hair loses its colour
_LEAST_HAIR = 200  # pixels
_TRIES = 2


@stage(2)
def recoloured(
    subject: Subject, state: State, colours: tuple[Restyle, ...], years: float, strength: float
) -> Rendering:
    hair = _hair_in(subject, state)
    if (core := erode(hair.matte > 0.9, 1)).sum() < _LEAST_HAIR:
        return state.rendering
    change = _change_of(subject, mean_lab(hair.pixels, core), colours, years) * np.float32(strength)
    if not change.any():
        return state.rendering
    dyed = _dyed(subject, state, change)
    old, new = (x.picture(state.final) for x in (state.synthesis, dyed))
    # Hair greys one strand at a time.
    whitening = min(0.6, change[0] / 30) * max(0, 1 - sum(x.value for x in colours)) * (years > 0)
    skin, texture = state.labels == Label.SKIN, subject.texture if state.final else None
    layer = recolour(hair, skin, old, new, change, max(0, whitening), texture)
    return state.rendering.under(subject, layer)


@stage(2)
def _hair_in(subject: Subject, state: State) -> Hair:
    """The photo's hair, as the stages so far have left it."""
    hair, side = subject.hair, len(subject.hair.matte) // (1 if state.final else 2)
    pixels, matte = (resized(x, side).copy() for x in (hair.pixels, hair.matte))
    for layer in state.rendering.layers:
        layer.onto(pixels, hair.frame)
        if layer.motion is not None:
            Layer(layer.frame, layer.support, motion=layer.motion).onto(matte, hair.frame)
    inner = in_crop(matte)
    redrawn = (state.labels == Label.HAIR) != (subject.mask[::2, ::2] == Label.HAIR)
    said, share = blur(state.labels == Label.HAIR, 2), feather(redrawn, 8, 16)
    inner[:] = mix(inner.copy(), resized(said, len(inner)), resized(share, len(inner)))
    return hair._replace(pixels=pixels, matte=matte.clip(0, 1))


def _change_of(
    subject: Subject, colour: np.ndarray, colours: tuple[Restyle, ...], years: float
) -> np.ndarray:
    """The CIELAB step that the sliders ask of hair of this colour. Several mix, and age greys."""
    shares = np.array([each.value for each in colours], float)
    shares /= max(1, shares.sum())
    change = shares @ (np.reshape([each.slider.colour for each in colours], (-1, 3)) - colour)
    if years:
        now, then = 0.9 * smoothstep(subject.years + np.array([0, years]), *_GREYING)
        if years > 0:
            lightest = np.array([max(_GREY[0], colour[0]), *_GREY[1:]])
            aged = (then - now) / (1 - now) * (lightest - colour)
        else:  # only as far as it is grey: light, and with little colour
            grey = smoothstep(colour[0], 25, 45) * (1 - smoothstep(np.hypot(*colour[1:]), 10, 20))
            aged = (
                grey * max(now - then, -years / 60) / max(now, 0.5) * (_youthful(subject) - colour)
            )
        change += (1 - shares.sum()) * aged
    return change.astype(np.float32)


def _youthful(subject: Subject) -> np.ndarray:
    """Brows keep their colour longest."""
    brows = mean_lab(resized(subject.parsed.crop, MASK_SIDE), among(subject.mask, BROWS))
    return _BROWN * np.clip(0.6 * brows[0] / _BROWN[0], 0.5, 1.3)


def _dyed(subject: Subject, state: State, change: np.ndarray) -> Synthesis:
    """The flow's step misses its colour, so a final picture asks again for what it missed."""
    models, labelled, asked = subject.models, state.labels == Label.HAIR, change
    core, region = erode(labelled, 4), feather(labelled, 8, 20)
    scene = state.scene
    for _ in range(1 + _TRIES * state.final):
        step = on_rows(style_step(subject, models.tensor(asked) @ models.sliders.hair), *HAIR_ROWS)
        dyed, _ = moved_to(subject, state, scene._replace(step=scene.step + step), region)
        missed = change - (mean_lab(dyed.small, core) - mean_lab(state.synthesis.small, core))
        asked = asked + np.clip(0.7 * missed, -15, 15)
    return dyed
