"""The hair that the mask shows, strand by strand as far as its colour allows."""

from typing import NamedTuple

import numpy as np

from ..imageops.colour import to_float
from ..imageops.filters import blur, smoothstep
from ..imageops.matting import Matte, matted
from ..imageops.morphology import distance_to
from ..labels import BARE, SURROUNDINGS, Label, among
from .roi import WideROI

FLYAWAYS = 18  # how far from the label they are dyed, in mask pixels
_LEAST = 200  # of those pixels


class Hair(NamedTuple):
    roi: WideROI
    photo: np.ndarray
    labels: np.ndarray
    matte: Matte
    colours: np.ndarray  # the hair's own, without what shows through it
    core: np.ndarray  # where it is all hair


def find_hair(roi: WideROI, pixels: np.ndarray, labels: np.ndarray) -> Hair | None:
    """The pixels and labels cover the region of interest."""
    photo, hair, unit = to_float(pixels), labels == Label.HAIR, roi.unit
    behind = among(labels, SURROUNDINGS)
    away, depth, from_behind = (distance_to(x) / unit for x in (hair, ~hair, behind))
    if (depth > 2).mean() * roi.box.size[0] ** 2 < _LEAST:
        return None
    # Its outline is ragged against the background, and its hairline nearly where it is drawn.
    least = smoothstep(depth, 1, 9) * smoothstep(from_behind, 4, 26)
    most = np.maximum.reduce(
        [
            smoothstep(away, 2.5, 0.5),
            smoothstep(away, 10, 2) * blur(among(labels, BARE), 1.5 * unit),
            smoothstep(away, FLYAWAYS, FLYAWAYS / 3) * blur(behind, 1.5 * unit),
        ]
    )
    open_edge = blur(behind, 8 * unit) / (blur(~hair, 8 * unit) + np.float32(1e-4))
    guess = smoothstep((depth - away - 2) / (1 + 1.4 * open_edge), -4.5, 4.5)
    inside, outside = smoothstep(depth, 2, 16) ** 2, smoothstep(away / (1 + open_edge), 2, 11) ** 2
    bounds = guess, least, np.maximum(least, most)
    matte, colours = matted(photo, inside, outside, bounds, 7 * unit)
    core = (matte.of(photo) > 0.8) & (depth > 2)
    return Hair(roi, photo, labels, matte, colours, core if core.any() else depth > 2)
