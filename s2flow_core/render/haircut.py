"""Hair that is cut away or let down, from the photo's own textures: the generator has a square."""

from dataclasses import replace

import numpy as np

from ..box import Box
from ..imageops.colour import to_float
from ..imageops.filters import (
    FIELD_SIDE,
    field_labels,
    gaussian,
    inpaint,
    mix,
    normalised_blur,
    resized,
    scaled,
    smoothstep,
)
from ..imageops.morphology import distance_to
from ..imageops.quilting import quilted
from ..labels import HEADWEAR, Label, Mask, among
from ..masks.wide import in_crop
from .layer import Layer
from .roi import ROI, WideROI
from .state import State
from .strands import SCALP, slope_at, slope_of, traced
from .subject import Subject, stage
from .texture import Finish

_FILLED = (Label.BACKGROUND, Label.CLOTHES, Label.NECK, Label.HAIR)  # from the back to the front
_SOURCES = 140  # how far round the cut textures are taken from, in mask pixels
_TIPS = SCALP._replace(seeds=70_000, length=0.07, width=0.0005, stray=0.14)
_FINEST = 1792
_STRAYS = 32  # how far strands stray from the label
_LEAST = 150  # pixels to take a colour from
_RAGGED = 10  # how much longer or shorter a lock may be than it was painted
_LOCKS = gaussian(np.random.RandomState(0).randn(1, 512), 2)[0] * 2.6


@stage(2)
def haircut(subject: Subject, state: State, cut: Mask, strength: float) -> State:
    """`cut` has the wide labels."""
    parsed = subject.parsed
    roi = WideROI.around(parsed.face, cut.labels != subject.wide_mask, _SOURCES, 0.5)
    start, wanted, foreign = map(roi.labels, (subject.wide_mask, cut.labels, parsed.foreign))
    fineness = min(parsed.face.side / 512 / 0.5, _FINEST / roi.side) if state.final else 1
    fine = roi._replace(side=roi.side * max(1, round(fineness)))
    photo = to_float(fine.frame.crop(parsed.photo.pixels, fine.side))

    def distance(region: np.ndarray) -> np.ndarray:
        return distance_to(region) / roi.unit

    wanted = _ragged(wanted, start, distance(start != wanted) < _RAGGED)
    changed, was_hair = start != wanted, among(start, HEADWEAR)
    from_cut, from_hair = distance(changed & was_hair), distance(was_hair)
    # Stray strands go with the hair that they stray from.
    gone = smoothstep(from_cut, 1.5 * _STRAYS, _STRAYS) * smoothstep(from_cut - from_hair, 16, 6)
    clean = (foreign == 0) & roi.frame.inside(parsed.photo.size, roi.side) & ~changed
    from_ends = distance(wanted == Label.HAIR)
    result, fade = photo, np.zeros(photo.shape[:2], np.float32)
    for label in _FILLED:
        is_hair, own = label == Label.HAIR, wanted == label
        share = smoothstep(distance(changed & own), 24, 2) if is_hair else gone
        if is_skin := label == Label.NECK:  # its folds and shading cannot be quilted
            share = share * smoothstep(from_cut, 14, 4)
        kinds = [start == label, among(start, (Label.NECK, Label.CLOTHES)), ~was_hair]
        kinds, margins = (kinds[:1], [0]) if is_hair else (kinds, [4] if is_skin else [_STRAYS, 4])
        sources = (clean & (distance(~x) > 4) & (from_hair >= y) for x in kinds for y in margins)
        source = next((x for x in sources if x.sum() > _LEAST), None)
        if source is None or not (own & (share > 0.5)).any():
            continue
        hole = (share > 0) & (distance(own) < 10)
        if state.final and not is_skin:
            fill = quilted(photo, hole, source)
        else:
            fill = resized(inpaint(resized(photo, roi.side), source), fine.side)
            if state.final:
                fill = scaled(fill, 1 + subject.texture.grain(fill.shape[:2]))
        soft = mix(roi.blur(own, 4), roi.blur(own, 9), smoothstep(from_ends, 24, 8))
        edge = smoothstep(resized(soft, fine.side), *_edge_of(label))
        share = resized(share * (foreign == 0), fine.side) * edge
        result, fade = mix(result, fill, share), fade + (1 - fade) * share
    finish = _ends(subject, fine, result, wanted, strength * changed) if state.final else None
    offset = strength * (result - scaled(photo, 1 - fade))
    layer = Layer(roi.frame, distance(changed) < 2 * _STRAYS, strength * fade, offset, None, finish)
    return replace(state, rendering=state.rendering.under(subject, layer))


@stage(2)
def relabelled(subject: Subject, state: State, cut: Mask) -> State:
    """For the sliders, once the generator has drawn its part of the haircut."""
    start, wanted = field_labels(subject.mask), field_labels(in_crop(cut.labels))
    return replace(state, labels=np.where(start != wanted, wanted, state.labels))


def _ragged(wanted: np.ndarray, start: np.ndarray, near: np.ndarray) -> np.ndarray:
    """Hair ends in locks, and not along a line."""
    rows, columns = np.indices(wanted.shape)
    rows = rows + np.rint(_RAGGED / 2 * _LOCKS[: len(wanted)]).astype(int)
    shifted = wanted[rows.clip(0, len(wanted) - 1), columns]
    edge = near & ((shifted == Label.HAIR) != (wanted == Label.HAIR))
    return np.where(edge & among(shifted, _FILLED) & among(start, _FILLED), shifted, wanted)


def _edge_of(label: Label) -> tuple[float, float]:
    """The background goes on under what is in front of it, and hair thins out."""
    return {Label.BACKGROUND: (0.1, 0.65), Label.HAIR: (0.2, 0.95)}.get(label, (0.25, 0.65))


def _ends(
    subject: Subject, roi: WideROI, picture: np.ndarray, wanted: np.ndarray, changed: np.ndarray
) -> Finish:
    """Single hairs across each new edge."""
    hair, picture = roi.blur(wanted == Label.HAIR, 8), resized(picture, 2 * len(wanted))
    solid = resized(smoothstep(hair, 0.9, 1), len(picture))
    density = smoothstep(hair, 0.25, 0.7) * smoothstep(hair, 1, 0.8)
    density *= smoothstep(roi.blur(changed, 8), 0.05, 0.3) * changed.max()
    slope = slope_of(picture, solid, 20 * roi.unit) + 0.3 * slope_at(0 * solid)
    colour, whole = normalised_blur(picture, solid, 4 * roi.unit), ROI(Box.square(FIELD_SIDE), 0)
    return Finish(
        subject.texture, (traced(_TIPS.wider(1 / roi.unit), whole, density, slope, colour),)
    )
