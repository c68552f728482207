"""Any colour for the brows, irises, lips, teeth and the frames of glasses that the photo has."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from ..imageops.colour import as_rgb, from_hex, from_lab, luminance, to_float, to_lab
from ..imageops.filters import field_labels, resized, smoothstep
from ..imageops.matting import matte_of
from ..imageops.morphology import dilate, distance_to, erode
from ..labels import BROWS, EYES, LIPS, MASK_SIDE, Label, Mask, among
from .brows import hairs_in
from .frames import rims_in
from .illuminant import under_light
from .irises import iris_in
from .layer import Layer
from .plan import Tint
from .regions import NOWHERE
from .roi import ROI
from .state import Rendering
from .subject import Subject, stage

_FAINT = 0.6  # how much darker than the skin a fair brow is at most, as a logarithm
_FIBRES = np.random.RandomState(0).rand(70)


def _lips(roi: ROI, photo: np.ndarray, labels: np.ndarray) -> np.ndarray:
    lips, mouth = among(labels, LIPS), labels == Label.MOUTH
    depth = roi.cut(distance_to(~(lips | mouth)) - distance_to(lips | mouth))
    inside, outside = roi.cut(erode(lips, 2)), smoothstep(depth, -2, -6)
    guess = smoothstep(roi.blur(depth, 1.2), -1.6, 2.2)
    matte = matte_of(photo, inside + 1e-6, outside, guess, 5 * roi.zoom)
    matte = (0.5 * matte + 0.5 * guess) * smoothstep(depth, -3, 0)
    matte = np.maximum(matte, smoothstep(depth, 1.5, 4))
    return matte * (
        1 - np.maximum(_enamel(roi, photo, labels), roi.blur(roi.cut(erode(mouth, 1)), 0.8))
    )


def _enamel(roi: ROI, photo: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Teeth are less red than the lips and gums, and lighter than the throat."""
    mouth, lips = roi.cut(labels == Label.MOUTH) > 0.5, roi.cut(among(labels, LIPS)) > 0.5
    if not (mouth.any() and lips.any()):
        return np.zeros(mouth.shape, np.float32)
    lightness, red, _ = cv2.split(to_lab(roi.blur(photo, 0.3)))
    red = np.divide(red, lightness + 15)
    palest, reddest = np.quantile(red[mouth], 0.15), np.median(red[lips])
    bright = np.quantile(lightness[mouth], 0.9)
    matte = smoothstep((red - palest) / max(reddest - palest, 0.03), 0.75, 0.35)
    matte *= smoothstep(lightness, 0.3 * bright, 0.6 * bright)
    return matte * roi.blur(roi.cut(dilate(labels == Label.MOUTH, 2)), 0.8)


def _brows(roi: ROI, photo: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The hairs, and not the skin between them."""
    brows = among(labels, BROWS)
    around = roi.cut(~dilate(brows, 3) & (labels == Label.SKIN))
    light, skin = (luminance(x) + 0.03 for x in (photo, roi.mean_under(photo, around, 8)))
    darker = np.log(skin / light)
    full = max(np.quantile(darker[roi.cut(brows) > 0.5], 0.9), _FAINT)
    # A faint brow has too few dark hairs to carry a colour, and is shaded as a pencil would.
    shaded = 0.42 * smoothstep(full, 1.6 * _FAINT, _FAINT) * roi.blur(roi.cut(brows), 3) ** 2
    hairs = 0.85 * np.tanh(1.3 * darker.clip(0) / full)
    hairs *= smoothstep(roi.blur(roi.cut(brows), 3), 0.05, 0.6)
    return (1 - (1 - hairs) * (1 - shaded)) * (1 - roi.blur(roi.cut(labels == Label.HAIR), 2))


def _irises(roi: ROI, photo: np.ndarray, labels: np.ndarray) -> np.ndarray:
    (y, x), unit = roi.grid, roi.side / MASK_SIDE
    light, matte = luminance(photo), np.zeros(photo.shape[:2], np.float32)
    for eye in (labels == label for label in EYES if (labels == label).sum() > 60):
        shown = smoothstep(roi.blur(roi.cut(eye), 0.9), 0.45, 0.9)
        centre, radius = iris_in(roi.in_place(photo), eye)
        out = np.hypot(x - centre.real, y - centre.imag) / radius
        ring = (out > 0.55) & (out < 0.85) & (shown > 0.5)
        if not ring.any():
            continue
        usual, soft = np.median(light[ring]), max(0.07, 1 / unit / radius)
        pupil = smoothstep(out, 0.28, 0.4) * np.maximum(
            smoothstep(out, 0.45, 0.6), smoothstep(light, 0.5 * usual, 0.85 * usual)
        )
        glint = smoothstep(light, usual + 0.14, usual + 0.34)
        limbus = smoothstep(out, 1 + soft / 2, 0.8 - soft)
        lid = smoothstep(roi.cut(np.cumsum(eye, axis=0).astype(np.float32)), 0, 6)
        # A dark iris shows no fibres of its own, and would be an even disc.
        turn = np.angle(x - centre.real + 1j * (y - centre.imag)) * (len(_FIBRES) / (2 * np.pi))
        fibres = np.interp(turn, np.arange(len(_FIBRES)), _FIBRES, period=len(_FIBRES))
        fibres = 1 - 0.3 * fibres * smoothstep(usual, 0.3, 0.1) - 0.25 * smoothstep(out, 0.65, 0.35)
        matte += shown * pupil * limbus * (1 - glint) * (0.25 + 0.75 * lid) * fibres
    return matte


class _Tinted(NamedTuple):
    labels: tuple[Label, ...]
    matte: Callable[[ROI, np.ndarray, np.ndarray], np.ndarray]
    lightness: float  # how far it goes to the colour's own
    hue: float = 1


_TABLE = {
    "brows": _Tinted(BROWS, _brows, 0.8),
    "eyes": _Tinted(EYES, _irises, 0.5, 0.72),
    "lips": _Tinted(LIPS, _lips, 0.7, 0.85),
    "teeth": _Tinted((Label.MOUTH,), _enamel, 0.45, 0.75),
    "glasses": _Tinted((Label.GLASSES,), rims_in, 0.85),
}


@stage(6)
def tinted(
    subject: Subject, rendering: Rendering, mask: Mask, tint: Tint, final: bool
) -> Rendering:
    row = _TABLE[tint.name]
    if np.count_nonzero(region := among(mask.labels, row.labels)) < 60:
        return rendering
    roi = ROI.around(region, 12, min(subject.working_side(final), 4 * MASK_SIDE))
    frame = roi.frame(subject.parsed.face)
    photo = to_float(rendering.pixels_in(subject, frame, roi.size))
    if (matte := row.matte(roi, photo, mask.labels)).sum() < 4:
        return rendering
    lab, core = to_lab(photo), matte**3
    mean = np.tensordot(core, lab, 2) / core.sum()
    wanted = under_light(to_lab(from_hex(tint.colour)[None, None])[0], subject.illuminant)[0]
    # The colour is what it would be in full light; this part may lie in the shade.
    lightness, goal = (
        lab[..., 0],
        mean[0] + row.lightness * (wanted[0] * _lit(subject, roi, core) - mean[0]),
    )
    shine = smoothstep(lightness, mean[0] + 8, max(mean[0] + 30, 85))
    ratio = (goal + 6) / (mean[0] + 6)
    scaled = (lightness + 6) * min(ratio, 1.5) - 6
    scaled += (goal - ((mean[0] + 6) * min(ratio, 1.5) - 6)) * smoothstep(
        lightness, -0.6 * mean[0] - 2, mean[0]
    )
    lightness = (scaled + shine * (lightness + max(0, goal - mean[0]) * 0.3 - scaled)).clip(0, 100)
    vivid = ((lightness + 4) / (wanted[0] + 4)).clip(0, 1.1) ** 0.7 * (1 - 0.7 * shine)
    chroma = [
        lab[..., i] + row.hue * (vivid * wanted[i] + 0.3 * (lab[..., i] - mean[i]) - lab[..., i])
        for i in (1, 2)
    ]
    change = from_lab(np.dstack([lightness, *chroma]).astype(np.float32)) - from_lab(lab)
    layer = Layer.adding(frame, tint.share * matte, photo, change, np.zeros_like(matte))
    rendering = rendering.under(subject, layer)
    if final and row.labels == BROWS and (darkening := min(1, 2 * (1 - ratio))) > 0:
        colour = from_lab((wanted * np.float32(min(1, goal / (wanted[0] + 1))))[None, None])
        share, colour = NOWHERE + tint.share * darkening, as_rgb(NOWHERE) + colour
        rendering = rendering.under(subject, hairs_in(subject, field_labels(region), share, colour))
    return rendering


def _lit(subject: Subject, roi: ROI, core: np.ndarray) -> float:
    """How bright the skin beside a part is, against the face's lit side."""
    light, skin = luminance(resized(subject.parsed.crop, MASK_SIDE)), subject.mask == Label.SKIN
    if not skin.any():
        return 1
    near = roi.mean_under(roi.cut(light)[..., None].repeat(3, 2), roi.cut(skin), 12)[..., 0]
    return (
        float(
            np.clip(
                255 * np.average(near, weights=core) / (np.quantile(light[skin], 0.6) + 1), 0.4, 1
            )
        )
        ** 0.7
    )
