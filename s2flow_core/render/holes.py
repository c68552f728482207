"""Where glasses and beards lie. Glasses share a label with their lenses, and a beard has none."""

from typing import NamedTuple

import cv2
import numpy as np

from ..imageops.colour import FLARE, luminance, to_float
from ..imageops.filters import blur, resized
from ..imageops.morphology import box_around, close, convex_hull, dilate, distance_to, erode
from ..labels import BROWS, EARS, EYES, FACE, LIPS_AND_MOUTH, MASK_SIDE, Label, among

_Y, _X = np.indices((MASK_SIDE, MASK_SIDE), np.float32) / MASK_SIDE
_USUAL_RIM = 12
_CHIN = 0.14  # from the lower lip down, in crop sides
_SHADOW_FALLS = (6, 14, 22)


class Hole(NamedTuple):
    possible: np.ndarray  # wherever the thing or its shadow may be
    certain: np.ndarray


def glasses_hole(crop: np.ndarray, mask: np.ndarray) -> Hole:
    glasses, eyes = mask == Label.GLASSES, among(mask, EYES)
    outlines, _ = cv2.findContours((glasses | eyes).view(np.uint8), cv2.RETR_EXTERNAL, 2)
    whole = cv2.drawContours(np.zeros_like(mask), outlines, -1, [1], cv2.FILLED) > 0
    # A lens shifts the face's outline, and shows the arm behind it.
    aside = whole & ~erode(convex_hull(among(mask, FACE) & ~whole), 16)
    arms = _arms(mask, glasses)
    light, tinted = _log_light(crop), _tinted(crop, mask) & dilate(whole, 14) & among(mask, FACE)
    eyes &= blur(tinted, 10) < 0.6
    dark = whole & (distance_to(eyes) >= 70)  # such a lens shows no eye
    lenses = dilate(erode(whole & ~dark, _USUAL_RIM + 8), 8) & ~aside
    odd = np.abs(light - blur(light * lenses, 20) / (blur(lenses, 20) + 1e-6)) > 0.35
    lenses &= ~dilate(odd & ~dilate(eyes, 11), 3)  # a thick corner, or a glint
    shadow = np.any([np.roll(dilate(glasses, 8), x, axis=0) for x in _SHADOW_FALLS], axis=0)
    possible = dilate(glasses, 6) | dilate(aside, 14) | dilate(arms, 4)
    possible |= shadow & (mask == Label.SKIN)
    certain = dilate(whole, 2) & ~erode(whole, 4) | dilate(aside, 3) | arms | dark
    spared = dilate(eyes, 3) | among(mask, (*BROWS, *EARS)) & ~dilate(whole, 6)
    coloured = dilate(tinted, 3) & ~dilate(eyes, 1)
    return Hole(possible & ~lenses & ~spared | coloured, certain & ~spared | coloured & ~lenses)


def _tinted(crop: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Of a hue that lies nowhere from grey to a little past the skin's: a coating or a frame."""
    if not (skin := mask == Label.SKIN).any():
        return skin
    log = np.log(blur(to_float(resized(crop, MASK_SIDE)), 0.7) + FLARE)
    hue = log - log.mean(axis=2, keepdims=True)
    own = np.median(hue[skin][::8], axis=0)
    along = (hue @ own / (own @ own + 1e-6)).clip(0.25, 1.7)
    return np.linalg.norm(hue - along[..., None] * own, axis=2) > 0.14


def _arms(mask: np.ndarray, glasses: np.ndarray) -> np.ndarray:
    """The label seldom follows them over the hair, to the top of each ear."""
    arms, (y, x) = np.zeros_like(mask), np.nonzero(glasses)
    for way in (-1, 1):
        ear_y, ear_x = np.nonzero(among(mask, EARS) & (way * (_X - 0.5) > 0))
        if len(ear_y) > 50 and ear_y.min() < np.median(y) + 25:
            end, top = way * x > (way * x).max() - 10, ear_y < ear_y.min() + 22
            hinge = int(x[end].mean()), int(np.quantile(y[end], 0.3))
            rest = int(np.quantile(ear_x[top], 0.5 - 0.3 * way)), int(ear_y.min() + 14)
            cv2.line(arms, hinge, rest, [1], 12)
    return arms > 0


def beard_hole(crop: np.ndarray, mask: np.ndarray) -> Hole:
    jaw = (mask == Label.SKIN) & (low := _Y + 0.5 * np.abs(_X - 0.5) > 0.645)
    away, lips = distance_to(jaw), among(mask, LIPS_AND_MOUTH)
    hanging = (np.abs(_X - _X[lips | ~lips.any()].mean()) < 0.17) & (_Y > 0.8) & (away < 40)
    zone = low & ((away < 7) | (away < 70) & (mask == Label.NECK) | hanging)
    light, cheeks = _log_light(crop), (mask == Label.SKIN) & ~low & (_Y > 0.52)
    rough = blur(np.abs(light - blur(light, 1.5)), 3)
    usual, tone = (np.quantile(x[cheeks], 0.35) if cheeks.any() else 0 for x in (rough, light))
    hairy = (rough > 0.006 + 1.5 * usual) | (blur(light, 2) < tone - 0.55) & jaw
    # Hairs stray further, and can be wiped off where the background is plain.
    behind = mask == Label.BACKGROUND
    ring = behind & (away > 20) & (away < 34)
    zone |= low & behind & (away < 20) & (blur(rough * ring, 14) < 0.008 * blur(ring, 14))
    chin = jaw & (_Y + 0.5 * np.abs(_X - 0.5) > 0.76)
    hairy &= zone & ~dilate(lips | among(mask, (Label.NOSE, Label.GLASSES)), 5)
    possible = zone & close(dilate(hairy | chin, 10), 14)
    # A moustache hangs over the lip's edge.
    spared = erode(lips, 2) & np.roll(lips, 3, axis=0) | among(mask, (Label.NOSE, Label.GLASSES))
    spared |= erode(among(mask, (Label.HAIR, *EARS)), 3) & ~hanging
    return Hole(possible & ~spared, chin & ~spared)


def with_own_chin(mask: np.ndarray) -> np.ndarray:
    """A full beard is labelled as face, but hangs over the neck."""
    if not (lips := among(mask, LIPS_AND_MOUTH)).any():
        return mask
    _, left, bottom, right = np.array(box_around(lips, 0)) / MASK_SIDE
    out = _X - (0.5 + left + right) / 3
    below = (bottom + _CHIN - 3 * out**2 < _Y) & (np.abs(out) < 0.22)
    return np.where(below & (mask == Label.SKIN), np.uint8(Label.NECK), mask)


def _log_light(crop: np.ndarray) -> np.ndarray:
    return np.log(luminance(to_float(resized(crop, MASK_SIDE))) + FLARE)
