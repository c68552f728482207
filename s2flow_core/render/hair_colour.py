"""The stage that follows the hair's sliders, and greys it with age."""

import numpy as np

from ..imageops.colour import mean_lab, to_float
from ..imageops.filters import resized, smoothstep
from ..imageops.morphology import distance_to, erode, nearest_of
from ..labels import BROWS, MASK_SIDE, Label, Mask, among
from ..masks.wide import CROP
from ..nets.matting import STRIDE
from ..sliders.table import HAIR_COLOURS
from .hair import FLYAWAYS, Hair, find_hair
from .illuminant import under_light
from .plan import Restyle
from .recolour import recolour
from .roi import WideROI
from .state import Rendering, State
from .subject import Subject, stage

_GREY, _BROWN = (np.array(HAIR_COLOURS[name]) for name in ("hair-gray", "hair-brown"))
_FINER, _LARGEST = 1.75, 1408  # than the mask; and in pixels
_GREYING = (30, 78)  # the years between which hair loses its colour


@stage(2)
def recoloured(
    subject: Subject,
    state: State,
    outlined: State,
    cut: Mask | None,
    colours: tuple[Restyle, ...],
    years: float,
    strength: float,
) -> Rendering:
    """`outlined` is the last state that reshaped the hair, and `cut` its wide labels, if cut."""
    if not (hair := _hair_in(subject, outlined, cut)):
        return state.rendering
    if state is not outlined:
        pixels = state.rendering.pixels_in(subject, hair.roi.frame, hair.roi.side)
        hair = hair._replace(photo=to_float(pixels))
    change = _change_of(subject, hair.colour, colours, years) * np.float32(strength)
    if not change.any():
        return state.rendering
    # Hair greys one strand at a time.
    dye = min(1, sum(x.value for x in colours))
    whitening = min(0.6, change[0] / 30) * (1 - dye) * (years > 0)
    texture = subject.texture if state.final else None
    layer = recolour(hair, change, dye * strength, max(0, whitening), texture)
    return state.rendering.under(subject, layer)


@stage(2)
def _hair_in(subject: Subject, state: State, cut: Mask | None) -> Hair | None:
    """The photo's hair, as the stages so far have left it."""
    labels, face = (cut.labels if cut else subject.wide_mask).copy(), subject.parsed.face
    redrawn = (state.labels != subject.mask[::2, ::2]).repeat(2, 0).repeat(2, 1)
    np.copyto(labels[CROP.slices], state.labels.repeat(2, 0).repeat(2, 1), where=redrawn)
    if not (hair := labels == Label.HAIR).any():
        return None
    roi = WideROI.around(face, hair, FLYAWAYS, 0.5)
    if state.final:
        finest = min(roi.frame.side, _FINER * roi.box.size[0], _LARGEST)
        roi = roi._replace(side=max(roi.side, STRIDE * round(finest / STRIDE)))
    pixels = state.rendering.pixels_in(subject, roi.frame, roi.side)
    # The photo's edge is none of the hair's.
    labels = roi.labels(labels)
    inside = erode(roi.frame.inside(subject.parsed.photo.size, roi.side), 4 * roi.unit)
    labels = labels if inside.all() or not inside.any() else nearest_of(labels, inside)
    # The network would undo a correction of the very thing that fooled it.
    was, now = (roi.labels(x) == Label.HAIR for x in (subject.parsed.wide_mask, subject.wide_mask))
    stated = now & ~was | ~now & (distance_to(was & ~now) < FLYAWAYS * roi.unit)
    found = find_hair(subject.models, roi, pixels, labels, stated)
    if found and (core := found.core & inside)[::2, ::2].any():
        return found._replace(core=core)
    return found


def _change_of(
    subject: Subject, colour: np.ndarray, colours: tuple[Restyle, ...], years: float
) -> np.ndarray:
    """The CIELAB step that the sliders ask of hair of this colour. Several mix, and age greys."""
    shares = np.array([each.value for each in colours], float)
    shares /= max(1, shares.sum())
    targets = np.array([_GREY, *(each.slider.colour for each in colours)])
    white, *dyes = under_light(targets, subject.illuminant)
    change = shares @ (np.reshape(dyes, (-1, 3)) - colour)
    if years:
        now, then = 0.9 * smoothstep(subject.years + np.array([0, years]), *_GREYING)
        if years > 0:
            lightest = np.array([max(white[0], colour[0]), *white[1:]])
            aged = (then - now) / (1 - now) * (lightest - colour)
        else:  # only as far as it is grey: light, and with little colour
            grey = smoothstep(colour[0], 25, 45) * (1 - smoothstep(np.hypot(*colour[1:]), 10, 20))
            grey *= smoothstep(subject.years, 30, 52)  # or else it is ash blond
            aged = (
                grey * max(now - then, -years / 60) / max(now, 0.5) * (_youthful(subject) - colour)
            )
        change += (1 - shares.sum()) * aged
    return change.astype(np.float32)


def _youthful(subject: Subject) -> np.ndarray:
    """Brows keep their colour longest."""
    brows = mean_lab(resized(subject.parsed.crop, MASK_SIDE), among(subject.mask, BROWS))
    return _BROWN * np.clip(0.6 * brows[0] / _BROWN[0], 0.5, 1.3)
