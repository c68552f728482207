"""Finding an iris, which has no label, and giving it another colour."""

import cv2
import numpy as np

from ..imageops.colour import as_rgb, luminance
from ..imageops.filters import gaussian, mix, scaled, smoothstep
from ..imageops.morphology import box_around
from ..labels import EYES, MASK_SIDE
from ..masks.eyes import IRIS_RADIUS
from .roi import ROI

_SIDES = np.exp(1j * np.r_[-0.5:1.1:9j, np.pi - 1.1 : np.pi + 0.5 : 9j])  # the lids hide the rest
_AMBER = np.array([1.25, 0.95, 0.55], np.float32)  # light eyes have it round the pupil


def iris_in(photo: np.ndarray, eye: np.ndarray) -> tuple[complex, float]:
    """In mask pixels: the circle whose sides step most from dark to light (Daugman 1993)."""
    top, left, bottom, right = box = box_around(eye, 20)
    light = np.sqrt(gaussian(luminance(photo[box.slices]), 0.5))
    shown = smoothstep(gaussian(eye[box.slices], 0.9), 0.45, 0.9)
    rows, columns = np.mgrid[
        18 : max(19, bottom - top - 21) : 0.5, 25 : max(26, right - left - 25) : 0.5
    ]
    centres, radii = (columns + 1j * rows).ravel(), IRIS_RADIUS * np.linspace(0.85, 1.15, 7)
    centres = centres[:: 1 + len(centres) // 8000]  # a scribble may be of any size

    def at(field: np.ndarray, radius: float) -> np.ndarray:
        points = (centres[:, None] + radius * _SIDES).astype(np.complex64)
        return cv2.remap(field, points.real.copy(), points.imag.copy(), cv2.INTER_LINEAR)

    steps = [((at(light, r + 1.3) - at(light, r - 1.3)) * at(shown, r)).mean(axis=1) for r in radii]
    scores = steps - 0.03 * at(light, 2).mean(axis=1)
    size, place = np.unravel_index(np.argmax(scores), scores.shape)
    return complex(centres[place]) + complex(left, top), float(radii[size])


def dyed_irises(roi: ROI, photo: np.ndarray, labels: np.ndarray, colour: np.ndarray) -> np.ndarray:
    for eye in (labels == label for label in EYES if (labels == label).sum() > 60):
        photo = _dyed(roi, photo, eye, colour)
    return photo


def _dyed(roi: ROI, photo: np.ndarray, eye: np.ndarray, colour: np.ndarray) -> np.ndarray:
    """The iris's own light is replaced. What the cornea reflects lies over it, and stays."""
    (y, x), (centre, radius) = roi.grid, iris_in(roi.in_place(photo), eye)
    place = ((x - centre.real + 1j * (y - centre.imag)) / radius).astype(np.complex64)
    out, light = np.abs(place), luminance(photo)
    shown = smoothstep(roi.blur(roi.cut(eye), 0.9), 0.5, 0.92)
    if not (ring := (out > 0.55) & (out < 0.85) & (shown > 0.5)).any():
        return photo
    usual, soft = float(np.quantile(light[ring], 0.4)), max(0.05, MASK_SIDE / roi.side / radius)
    # A dark iris shows neither its pupil nor its fibres, so those are drawn.
    hidden = float(smoothstep(usual, 0.24, 0.08))
    seen = (light + 0.02) / (usual + 0.02)
    pupil = np.count_nonzero((out < 0.65) & (seen < 0.6) & (shown > 0.5))
    pupil = np.sqrt(pupil / (1 + np.count_nonzero((out < 0.65) & (shown > 0.5)))) * 0.65
    pupil = np.clip(pupil, 0.3 + 0.08 * hidden, 0.55)
    lid = smoothstep(roi.cut(np.cumsum(eye, axis=0).astype(np.float32)), 0.5, 8)
    # The lid shades it, and the cornea gathers light low on it.
    drawn = (0.3 + 0.7 * lid) * (1 + 0.25 * place.imag.clip(-1, 1))
    shading = seen.clip(0, 1.5) ** (0.9 - 0.55 * hidden) * drawn ** (0.25 + 0.75 * hidden)
    fibres, collar = _pattern(place, roi.side / MASK_SIDE * radius)
    shading *= (1 + (0.1 + 0.16 * hidden) * fibres) * (1 - 0.45 * smoothstep(out, 0.74, 1))
    amber = smoothstep(out - pupil + 0.06 * collar, 0.24, 0)
    level = luminance(colour)
    # An iris is never as pure as a swatch, nor much lighter for being in a dark eye.
    hue = (0.7 * colour + 0.3 * as_rgb(level)) / as_rgb(level + 1e-3)
    hue = mix(hue, np.zeros_like(hue) + _AMBER, 0.6 * amber)
    new = scaled(hue, shading * (0.7 * level + 0.3 * usual) * (1 - 0.15 * hidden))
    reflected = smoothstep(light, usual + 0.1, usual + 0.4)
    matte = (
        shown * smoothstep(out - pupil, -soft, 2 * soft) * smoothstep(out, 1 + soft / 2, 0.9 - soft)
    )
    return mix(photo, new.astype(np.float32), (matte * (1 - reflected)).astype(np.float32))


def _pattern(place: np.ndarray, radius: float) -> list[np.ndarray]:
    """Fibres that run outward, and the waves of the collarette. Both have a spread of about 1."""
    turn, out = np.angle(place) / (2 * np.pi) + 0.5, np.abs(place).clip(0, 1)
    noises = (np.random.RandomState(0).randn(*size).astype("f4") for size in ((7, 130), (3, 22)))
    fine, broad = (
        cv2.remap(x, turn * x.shape[1], out * len(x), cv2.INTER_CUBIC, None, cv2.BORDER_WRAP)
        for x in noises
    )
    return [gaussian(fine + 0.5 * broad, 0.4 + radius / 90), broad]
