"""A faint brow, on dark skin or in fair hair, would not look thicker for being stretched."""

import numpy as np

from ..labels import BROWS, MASK_SIDE, Label
from ..photo.face import Face
from .change import Change
from .fields import blur, grown, luminance, resized, to_float

_CLEAR = 0.72  # a brow this much darker than the skin around it shows well
_MOST = 0.2


def deepen_brows(
    face: Face, crop: np.ndarray, start: np.ndarray, painted: np.ndarray
) -> Change | None:
    """Darkens those painted larger, as far as they need it. `crop` has their new shape."""
    fade = np.zeros(painted.shape, np.float32)
    for brow in BROWS:
        region = painted == brow
        growth = region.sum() / max(1, (start == brow).sum()) - 1
        if growth < 0.1 or not (skin := (grown(region, 10) > 0) & (painted == Label.SKIN)).any():
            continue
        light = luminance(to_float(resized(crop, MASK_SIDE)))
        lack = 1 - _CLEAR * light[skin].mean() / (light[region].mean() + 1e-3)
        # Its own hairs take more of it than the skin between them.
        hairs = np.clip(1 + 3 * (blur(light, 2.5) / (light + 0.02) - 1), 0.5, 1.8)
        fade += np.clip(lack, 0, _MOST) * min(1, 2.5 * growth) * hairs * blur(grown(region, -1), 2)
    return Change(face, fade > 0, fade, np.zeros((1, 1, 3), np.float32)) if fade.any() else None
