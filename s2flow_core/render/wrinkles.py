"""A lookalike's ageing, laid over all of the photo's own detail."""

import numpy as np

from ..imageops.colour import FLARE, SKIN_SHADOW, as_rgb, luminance
from ..imageops.filters import mix, scaled, smoothstep
from .roi import ROI

_LINES = 0.35  # how much wrinkles are deepened
_GREY = 0.11  # the most that a beard is lightened


def with_lines(change: np.ndarray, photo: np.ndarray, roi: ROI, bare: np.ndarray) -> np.ndarray:
    """The generator's wrinkles are fainter than a camera's."""
    shade = roi.blur(luminance(change) / (luminance(photo) + FLARE), 1.2)
    lines = np.clip(shade - roi.blur(shade, 5) + 0.01, -0.25, 0)
    lines -= roi.blur(lines, 10)
    # A beard keeps its own hairs, and only greys as far as the generator's grew lighter.
    light, lift = luminance(photo) + FLARE, roi.blur(luminance(change), 10).clip(0, _GREY)
    lift *= smoothstep(light, 0.8, 0.4)  # and not the skin between its hairs
    greyed = mix(photo + FLARE, as_rgb(light), 0.65 / _GREY * lift)
    hairs = luminance(change - roi.blur(change, 2)) * lift / _GREY  # for one too dark to show any
    greyed = scaled(greyed, 1 + lift / roi.blur(light, 4)) - FLARE + as_rgb(1.4 * hairs)
    # Its colours are a lookalike's, so the photo takes little but its shading.
    shading = 0.5 * luminance(change) / (luminance(photo) + FLARE) + _LINES * lines
    return mix(greyed - photo, 0.2 * change + scaled((photo + FLARE) * SKIN_SHADOW, shading), bare)
