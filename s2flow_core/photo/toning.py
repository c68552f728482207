"""Black-and-white, sepia and other toned photos, in which a pixel's brightness fixes its colour."""

import cv2
import numpy as np

from ..imageops.colour import as_rgb, gradient_map, luminance, to_float, tones_of

_SAMPLES = 192
_STRAY = 10 / 255  # how far compression takes a pixel from its tone


def toning_of(pixels: np.ndarray) -> np.ndarray | None:
    """The colour of each of 256 brightnesses, or None for a photo in colour."""
    step = 1 + max(pixels.shape) // (3 * _SAMPLES)
    picture = to_float(
        cv2.resize(pixels[::step, ::step], (_SAMPLES,) * 2, interpolation=cv2.INTER_AREA)
    )
    tones = tones_of(picture.reshape(-1, 3), 48)
    # Black and white have no tint, whether or not the photo has them.
    tones = np.vstack([np.zeros(3), tones, np.ones(3)]).astype(np.float32)
    tints = tones - luminance(tones[None])[0, :, None]
    light = luminance(picture)
    stray = np.abs(picture - as_rgb(light) - gradient_map(light, tones, tints)).max(axis=2)
    if np.quantile(stray, 0.998) > _STRAY:
        return None
    levels = np.linspace(0, 1, 256, dtype=np.float32)[None]
    return np.rint(255 * (as_rgb(levels) + gradient_map(levels, tones, tints))).astype(np.int16)


def toned(edited: np.ndarray, original: np.ndarray, toning: np.ndarray | None) -> np.ndarray:
    """The edit's changes of brightness alone, in the photo's own tones."""
    if toning is None:
        return edited
    old, new = (cv2.LUT(as_rgb(luminance(x)), toning) for x in (original, edited))
    return cv2.add(original, new - old, dtype=cv2.CV_8U)
