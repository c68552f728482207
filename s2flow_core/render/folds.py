"""The light and shade of a smile: the fold beside the nose, the cheek above it, and the corners."""

import numpy as np

from ..imageops.colour import FLARE, as_rgb, luminance
from ..imageops.filters import (
    FIELD_X,
    FIELD_Y,
    blur,
    field_labels,
    resized,
    scaled,
    smoothstep,
)
from ..imageops.morphology import box_around, feather
from ..labels import LIPS_AND_MOUTH, MASK_SIDE, Label, among
from ..masks.mouth import Mouth
from .layer import Layer
from .roi import ROI
from .subject import Subject

_Y, _X = MASK_SIDE * FIELD_Y + 0.5, MASK_SIDE * FIELD_X + 0.5
_BROAD = 30  # the change of `Mouth.smile` from none to a broad one
_IN_A_FOLD = np.array([0.62, 1.05, 1.22], np.float32)  # what each channel loses: skin lights skin


def folds(
    subject: Subject, crop: np.ndarray, labels: np.ndarray, old: Mouth, new: Mouth
) -> Layer | None:
    """`crop` already has the new mouth."""
    amount = (new.smile - old.smile) / _BROAD
    if not (amount and (labels == Label.NOSE).any()):
        return None
    labels = new.onto(labels)
    if amount < 0:
        return _relaxed(subject, crop, labels, new, min(1, -1.3 * amount))
    shade = np.zeros_like(_X)
    for way, corner, along, out in _lines(labels, new):
        length = smoothstep(along, -0.15, 0.2) * smoothstep(along, 1.55, 0.6)
        # The cheek overhangs the lip, so the valley's outer wall is the dark one.
        valley = 0.11 * _bell(out / (2.6 + 2 * along.clip(0))) + 0.11 * _bell((out - 5) / 10)
        shade += length * (valley - 0.035 * _bell((out + 9) / 6) - 0.035 * _bell((out - 28) / 14))
        past = (_X - corner.real) * way - 2
        shade += 0.17 * _bell(past / 6) * _bell((_Y - corner.imag + 0.3 * past) / 6.5)
    fields = field_labels(labels)
    shade *= np.interp(subject.years, (10, 25, 60), (0.7, 1, 1.25)) * min(amount, 1.2)
    shade *= blur(among(fields, (Label.SKIN, *LIPS_AND_MOUTH)), 2) ** 2
    shade *= (1 - feather(fields == Label.GLASSES, 0, 10)) * (np.abs(shade) > 1e-3)
    fade = as_rgb(shade) * _IN_A_FOLD
    return Layer(subject.parsed.face, shade != 0, fade, np.zeros_like(fade))


def _relaxed(
    subject: Subject, crop: np.ndarray, labels: np.ndarray, mouth: Mouth, amount: float
) -> Layer | None:
    """The old folds are levelled, and the pores and whiskers on them stay."""
    near = np.zeros_like(_X)
    for _, _, along, out in _lines(labels, mouth):
        near += smoothstep(along, -0.1, 0.35) * smoothstep(along, 2.3, 1.5) * _bell((out / 30) ** 2)
    skin = 1 - feather(labels != Label.SKIN, 1, 8)
    roi = ROI.around(resized(near, MASK_SIDE) > 0.02, 10, len(crop))
    log, skin = np.log(roi.cut(crop) + FLARE), roi.cut(skin)
    light = luminance(log)
    rough = roi.blur(np.abs(light - roi.blur(light, 0.8)), 5)
    whiskers = smoothstep(rough / (np.quantile(rough, 0.3) + 0.004), 1.8, 3.2)
    plain = skin * (1 - whiskers)
    level = roi.mean_under(log, plain, 11) - roi.blur(log, 0.5)
    gain = np.exp(scaled(level.clip(-0.35, 0.6), 0.75 * amount * plain * roi.cut(near.clip(0, 1))))
    offset = FLARE * (gain - 1)
    return Layer(roi.frame(subject.parsed.face), luminance(np.abs(offset)) > 1e-5, 1 - gain, offset)


def _lines(labels: np.ndarray, mouth: Mouth) -> list[tuple[int, complex, np.ndarray, np.ndarray]]:
    """For each side and its corner: how far along the fold a pixel is, and how far outside it."""
    _, left, bottom, right = box_around(labels == Label.NOSE, 0)
    lines = []
    for way, wing, corner in ((-1, left, mouth.edges[1][0]), (1, right, mouth.edges[1][-1])):
        top = bottom - 26
        along = (_Y - top) / max(corner.imag + 8 - top, 20)
        spread = max(way * (corner.real - wing) + 13, 14)
        line = 1 + spread * np.sin(np.pi / 2 * along.clip(0, 1.45) ** 1.15)
        out = (way * (_X - wing) - line) / np.hypot(1, np.gradient(line, 2, axis=0))
        lines.append((way, corner, along, out))
    return lines


def _bell(x: np.ndarray) -> np.ndarray:
    return np.exp(-np.square(x))
