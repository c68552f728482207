"""The hair that the mask shows, strand by strand as far as its colour allows."""

from typing import NamedTuple

import cv2
import numpy as np

from ..imageops.colour import FLARE, luminance, to_float, to_lab, tones_of
from ..imageops.filters import blur, normalised_blur, smoothstep
from ..imageops.matting import matte_of
from ..imageops.morphology import distance_to, erode
from ..labels import BARE, SURROUNDINGS, Label, among
from .roi import WideROI

FLYAWAYS = 24  # how far from the label they are dyed, in mask pixels
_SUM = np.ones((1, 3), np.float32)
_HUE_FIRST = np.array([[0.3, 2, 2]], np.float32)  # of CIELAB: a highlight is light too
_LEAST = 200  # of those pixels


class Hair(NamedTuple):
    roi: WideROI
    photo: np.ndarray
    labels: np.ndarray
    matte: np.ndarray  # how much of each pixel is hair
    core: np.ndarray  # where it is all hair

    @property
    def colour(self) -> np.ndarray:
        """In CIELAB."""
        return to_lab(self.photo[::2, ::2][self.core[::2, ::2]][None])[0].mean(axis=0)


def find_hair(roi: WideROI, pixels: np.ndarray, labels: np.ndarray) -> Hair | None:
    """The pixels and labels cover the region of interest."""
    photo, hair, unit = to_float(pixels), labels == Label.HAIR, roi.unit
    behind = among(labels, (*SURROUNDINGS, Label.HAT))
    away, depth, from_behind = (distance_to(x) / unit for x in (hair, ~hair, behind))
    if (depth > 2)[::3, ::3].mean() * roi.box.size[0] ** 2 < _LEAST:
        return None
    # Skin shows through its hairline, and the background through its outline.
    least = smoothstep(depth, 2, 16) * smoothstep(from_behind, 4, 26)
    most = np.maximum.reduce(
        [
            smoothstep(away, 2.5, 0.5),
            smoothstep(away, 10, 2) * blur(among(labels, BARE), 1.5 * unit),
            smoothstep(away, FLYAWAYS, FLYAWAYS / 3) * blur(behind, 1.5 * unit),
        ]
    )
    open_edge = blur(behind, 8 * unit) / (blur(~hair, 8 * unit) + np.float32(1e-4))
    guess = smoothstep(depth - away, -5, 11)
    inside, outside = smoothstep(depth, 3, 20) ** 2, smoothstep(away / (1 + open_edge), 2, 11) ** 2
    first = matte_of(photo, inside, outside, guess, 7 * unit)
    # Loose locks tint the first estimate of the background, and gaps that of the hair.
    first = roi.blur(first, 0.7)
    inside, outside = inside * first**2, smoothstep(away, 0, 8) * (1 - first) ** 6
    matte = least + (most - least).clip(0) * matte_of(photo, inside, outside, guess, 7 * unit)
    matte *= 1 - _gaps(roi, photo, inside, outside * behind) * smoothstep(from_behind, 60, 35)
    matte *= 1 - _skin_showing(roi, photo, labels, depth > 2)
    core = erode(matte > 0.9, 2 * unit)
    return Hair(roi, photo, labels, matte, core if core[::2, ::2].any() else depth > 2)


def _gaps(roi: WideROI, photo: np.ndarray, inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """The label covers whatever shows between curls: what has the background's very colour."""
    lab = to_lab(photo)
    front, back = (
        normalised_blur(lab, x + np.float32(1e-6), 14 * roi.unit) for x in (inside, outside)
    )
    apart, off = (np.sqrt(cv2.transform(x**2, _HUE_FIRST)) for x in (front - back, lab - back))
    return smoothstep(off / (apart + 1), 0.7, 0.15) * smoothstep(apart, 18, 32)


def _skin_showing(
    roi: WideROI, photo: np.ndarray, labels: np.ndarray, hair: np.ndarray
) -> np.ndarray:
    """A wispy fringe is labelled as hair, with all the skin between its strands."""
    bare = among(labels, BARE)
    skin = normalised_blur(photo, erode(bare, 3 * roi.unit), 10 * roi.unit) + FLARE
    tones = tones_of(photo[::3, ::3][hair[::3, ::3]], 5) + FLARE
    log, own = np.log(photo + FLARE), np.log(tones[len(tones) // 2])
    apart = np.log(skin) - own
    contrast = cv2.transform(apart**2, _SUM) + np.float32(1e-6)
    along = (luminance(photo + FLARE) - np.exp(own).mean()) / (
        (luminance(skin) - np.exp(own).mean()).clip(0.05)
    )
    # A highlight is as light as skin, but has not its hue.
    hue = log - np.log(skin)
    hue = np.abs(hue[..., 0] - hue[..., 2]) / (np.abs(apart[..., 0] - apart[..., 2]) + 0.1)
    near = smoothstep(distance_to(bare) / roi.unit, 42, 14) * smoothstep(contrast, 0.25, 0.9)
    return near * smoothstep(along, 0.1, 0.95) * smoothstep(roi.blur(hue, 1.5), 1, 0.55)
