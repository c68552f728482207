"""Any colour for the brows, irises, lips, teeth and the frames of glasses that the photo has."""

from collections.abc import Callable

import cv2
import numpy as np

from ..imageops.colour import as_rgb, from_hex, from_lab, luminance, to_float, to_lab
from ..imageops.filters import normalised_blur, resized, scaled, smoothstep
from ..imageops.matting import matte_of
from ..imageops.morphology import dilate, distance_to, erode
from ..labels import BROWS, EYES, LIPS, MASK_SIDE, Label, Mask, among
from .brows import dyed_brows
from .frames import rims_in
from .irises import dyed_irises
from .layer import Layer
from .plan import Tint
from .roi import ROI
from .state import Rendering
from .subject import Subject, stage

Matte = Callable[[ROI, np.ndarray, np.ndarray], np.ndarray]
Dye = Callable[[ROI, np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""From a picture, its labels and the colour as it is lit at each pixel, to the new picture."""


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


def _evenly(matte_of: Matte, depth: float, hue: float) -> Dye:
    """A colour that goes so far toward its own lightness and hue, and keeps the shine."""

    def dye(roi: ROI, photo: np.ndarray, labels: np.ndarray, colour: np.ndarray) -> np.ndarray:
        if (matte := matte_of(roi, photo, labels)).sum() < 4:
            return photo
        lab, core = to_lab(photo), matte**3
        mean, wanted = (np.tensordot(core, x, 2) / core.sum() for x in (lab, to_lab(colour)))
        lightness, goal = lab[..., 0], mean[0] + depth * (wanted[0] - mean[0])
        shine = smoothstep(lightness, mean[0] + 8, max(mean[0] + 30, 85))
        ratio = min((goal + 6) / (mean[0] + 6), 1.5)
        new = (lightness + 6) * ratio - 6
        new += (goal + 6 - (mean[0] + 6) * ratio) * smoothstep(
            lightness, -0.6 * mean[0] - 2, mean[0]
        )
        lightness = (new + shine * (lightness + max(0, goal - mean[0]) * 0.3 - new)).clip(0, 100)
        vivid = ((lightness + 4) / (wanted[0] + 4)).clip(0, 1.1) ** 0.7 * (1 - 0.7 * shine)
        chroma = [
            lab[..., i] + hue * (vivid * wanted[i] + 0.3 * (lab[..., i] - mean[i]) - lab[..., i])
            for i in (1, 2)
        ]
        change = from_lab(np.dstack([lightness, *chroma]).astype(np.float32)) - from_lab(lab)
        return photo + scaled(change, matte)

    return dye


def _frame(roi: ROI, photo: np.ndarray, labels: np.ndarray, colour: np.ndarray) -> np.ndarray:
    """Its pigment is swapped by adding, which leaves its reflections and its edges as they are."""
    if (matte := roi.blur(rims_in(roi, photo, labels), 0.3)).sum() < 4:
        return photo
    light, solid = luminance(photo), matte**4
    usual = np.average(light, weights=solid)
    pigment = normalised_blur(
        photo, solid * smoothstep(light, usual + 0.2, usual), 6 * roi.zoom, roi.size // 2
    )
    # It is rounded, and so darker toward its edges.
    body = 0.35 + 0.45 * roi.blur(matte, 1.2) ** 2 + 1.5 * (light - luminance(pigment)).clip(0, 0.2)
    shine = smoothstep(light - luminance(pigment), 0.1, 0.7)
    return photo + scaled(scaled(colour, body) - pigment, matte * (1 - shine))


_TABLE: dict[str, tuple[tuple[Label, ...], Dye]] = {
    "brows": (BROWS, dyed_brows),
    "eyes": (EYES, dyed_irises),
    "lips": (LIPS, _evenly(_lips, 0.7, 0.85)),
    "teeth": ((Label.MOUTH,), _evenly(_enamel, 0.5, 0.7)),
    "glasses": ((Label.GLASSES,), _frame),
}


@stage(6)
def tinted(
    subject: Subject, rendering: Rendering, mask: Mask, tint: Tint, final: bool
) -> Rendering:
    labels, dye = _TABLE[tint.name]
    if np.count_nonzero(region := among(mask.labels, labels)) < 60:
        return rendering
    roi = ROI.around(region, 12, min(subject.working_side(final), 4 * MASK_SIDE))
    frame = roi.frame(subject.parsed.face)
    photo = to_float(rendering.pixels_in(subject, frame, roi.size))
    # The colour is what it would be in full light; this part may lie in the shade.
    colour = as_rgb(_lit(subject, roi)) * (from_hex(tint.colour) * subject.illuminant).clip(0, 1)
    change = tint.share * (dye(roi, photo, mask.labels, colour) - photo)
    return rendering.under(
        subject, Layer(frame, luminance(np.abs(change)) > 0, 0 * photo[..., 0], change)
    )


def _lit(subject: Subject, roi: ROI) -> np.ndarray:
    """How bright the skin beside each pixel is, against the face's lit side."""
    light, skin = luminance(resized(subject.parsed.crop, MASK_SIDE)), subject.mask == Label.SKIN
    if not skin.any():
        return np.ones((roi.size, roi.size), np.float32)
    # A beard is labelled as skin, and is no shade.
    near = roi.mean_under(as_rgb(roi.cut(light)), roi.cut(skin) * roi.cut(light) ** 3, 16)[..., 0]
    return (255 * near / np.float32(np.quantile(light[skin], 0.6) + 1)).clip(0.2, 1) ** 0.7
