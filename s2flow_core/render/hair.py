"""The hair that the mask shows, strand by strand, apart from what is behind it."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from ..imageops.colour import luminance, to_float, to_lab
from ..imageops.filters import gaussian, normalised_blur, resized, scaled, smoothstep
from ..imageops.morphology import distance_to, erode
from ..labels import SURROUNDINGS, Label, among
from ..models.model_set import ModelSet
from .roi import WideROI

FLYAWAYS = 40  # how far from the label they are looked for, in mask pixels
_ON_SKIN = 28
_LEAST = 200  # of those pixels
_HUE_FIRST = np.array([[0.3, 2, 2]], np.float32)  # of CIELAB: a highlight is light too
_FINEST = 1280  # side that the network sees


class Hair(NamedTuple):
    roi: WideROI
    photo: np.ndarray
    labels: np.ndarray
    matte: np.ndarray  # how much of each pixel is hair
    core: np.ndarray  # where it is all hair
    contrast: np.ndarray  # the hair's colour less what is behind it

    @property
    def colour(self) -> np.ndarray:
        """In CIELAB."""
        return to_lab(self.photo[::2, ::2][self.core[::2, ::2]][None])[0].mean(axis=0)

    @property
    def own(self) -> np.ndarray:
        """Each pixel's hair, as if it were opaque."""
        return (self.photo + scaled(self.contrast, 1 - self.matte)).clip(0, 1)


def find_hair(
    models: ModelSet,
    roi: WideROI,
    pixels: np.ndarray,
    labels: np.ndarray,
    stated: np.ndarray | None = None,
) -> Hair | None:
    """The pixels and labels cover the region of interest. Where they are `stated`, they stand."""
    photo, far_side = to_float(pixels), roi.box.size[0] // 2
    small = roi.shrunk(labels, far_side)
    hair = small == Label.HAIR
    away, depth = (distance_to(x) / roi.unit for x in (hair, ~hair))
    if 4 * np.count_nonzero(depth > 2) < _LEAST:
        return None
    behind, skin = among(small, SURROUNDINGS), among(small, (Label.SKIN, Label.NECK))
    far = resized(photo, far_side)
    # The label covers whatever shows between curls, and the network takes some shine for a gap.
    like_behind, like_any = _likeness(roi, far, depth, [x & (away > 6) for x in (behind, ~hair)])
    gaps = (
        hair
        * smoothstep(like_behind, 0.6, 0.95)
        * smoothstep(distance_to(behind) / roi.unit, 60, 35)
    )
    least = smoothstep(depth, 6, 22) * smoothstep(like_any, 0.45, 0.2) * (1 - gaps)
    usual = normalised_blur(far, smoothstep(depth, 3, 20) + np.float32(1e-6), 14 * roi.unit)
    least *= smoothstep(luminance(far - usual), 0.28, 0.12)
    most = (1 - smoothstep(gaps, 0.6, 1)) * np.maximum.reduce(
        [
            smoothstep(away, 6, 2),
            smoothstep(away, _ON_SKIN, _ON_SKIN / 3) * gaussian(skin, 1),
            smoothstep(away, FLYAWAYS, 0.7 * FLYAWAYS) * gaussian(behind, 1),
        ]
    )
    # From afar it sees whole locks that the label misses, and from close by their strands.
    matte, contrast = models.matte(far, hair & (gaps < 0.4))
    if roi.side > far_side:
        found = resized(gaussian(np.maximum(matte * most, least), 1), min(roi.side, _FINEST)) > 0.5
        matte, contrast = models.matte(resized(photo, len(found)), found)
    matte, contrast, least, most = (resized(x, roi.side) for x in (matte, contrast, least, most))
    matte = np.maximum(0.97 * least, ((matte * most - 0.04) / 0.94).clip(0, 1))
    if stated is not None and stated.any():
        matte += roi.blur(stated, 1.5) * (roi.blur(labels == Label.HAIR, 1.5) - matte)
    core = erode(matte > 0.9, 2 * roi.unit)
    if not core[::2, ::2].any():
        core = resized(depth, roi.side) > 2
    return Hair(roi, photo, labels, matte, core, contrast)


def _likeness(
    roi: WideROI, photo: np.ndarray, depth: np.ndarray, others: list[np.ndarray]
) -> Iterator[np.ndarray]:
    """For each other region: 1 where a pixel has its colour nearby, if that is not the hair's."""
    lab = to_lab(photo)
    front, *backs = (
        normalised_blur(lab, x + np.float32(1e-6), 14 * roi.unit)
        for x in (smoothstep(depth, 3, 20) ** 2, *others)
    )
    for back in backs:
        apart, off = (np.sqrt(cv2.transform(x**2, _HUE_FIRST)) for x in (front - back, lab - back))
        yield (1 - off / (apart + 1)).clip(0) * smoothstep(apart, 12, 30)
