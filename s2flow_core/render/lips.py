"""Moving the photo's own lips to a new mouth. Optical flow loses them as a mouth opens or shuts."""

import numpy as np

from ..imageops.filters import FIELD_SIDE, blur, field_labels, gaussian, smoothstep
from ..imageops.morphology import box_around, connected_to, erode, feather
from ..labels import LIPS, LIPS_AND_MOUTH, MASK_SIDE, among
from .regions import Regions

_ACROSS = np.linspace(-1, 1, 33)
_ABOVE, _BELOW = 30, 60  # in mask pixels: how far the skin goes with the lips


def with_own_lips(regions: Regions, start: np.ndarray, drawn: np.ndarray) -> Regions:
    """The generator is left with the teeth, the line between the lips, and their corners."""
    if not ((old := _outline(start)) and (new := _outline(drawn))):
        return regions
    (old_middle, old_half, old_edges), (middle, half, edges) = old, new
    places = np.arange(FIELD_SIDE) * (MASK_SIDE / FIELD_SIDE) + 0.5
    across = (places - middle) / half
    motion, own = np.zeros((FIELD_SIDE, FIELD_SIDE, 2), np.float32), np.zeros_like(regions.alpha)
    motion[..., 0] = old_middle - middle + across.clip(-1, 1) * (old_half - half)
    for x in np.flatnonzero(np.abs(across) < 1.5):
        was, now = (
            np.array([np.interp(across[x], _ACROSS, y) for y in e]) for e in (old_edges, edges)
        )
        shut = np.clip(was[2] - was[1] - (now[2] - now[1]), 0, 2)  # no glimpse of the old teeth
        was = np.add(was, (0, -shut, shut, 0))
        knots = [now[0] - _ABOVE, *now, now[3] + _BELOW]
        motion[:, x, 1] = np.interp(places, knots, [0, *(was - now), 0])
        outside = np.maximum(now[1] - places, places - now[2])
        near = np.interp(places, knots, [0, 1, 1, 1, 1, 0])
        own[:, x] = smoothstep(outside, 0.5, 4) * near**0.5
    own *= 1 - smoothstep(np.abs(across), 0.65, 1)
    guided = feather(field_labels(among(drawn, LIPS_AND_MOUTH)), 10, 36)
    # The line between the old lips runs on past their label, and must not be dragged along.
    corners = smoothstep(np.abs(across), 0.7, 1) * guided
    fresh, alpha = np.maximum(regions.fresh, corners), regions.alpha * (1 - blur(own, 0.7))
    return regions._replace(alpha=alpha, fresh=fresh, guided=guided, guide=motion / MASK_SIDE)


def mouth_shadow(mouth: np.ndarray) -> np.ndarray:
    """The upper lip shades the teeth, and those at the back curve away into the dark."""
    _, left, _, right = box_around(mouth, 0)
    across = np.abs(2 * np.arange(len(mouth)) + 1 - left - right) / (right - left)
    depth = np.cumsum(mouth, axis=0) * (MASK_SIDE / len(mouth))
    shadow = 1 - (1 - 0.55 * np.exp(-depth / 4)) * (1 - 0.7 * smoothstep(across, 0.4, 1.05))
    return blur(shadow * mouth, 1)


def _outline(mask: np.ndarray) -> tuple[float, float, np.ndarray] | None:
    """The mouth's middle and half width, and across it the top and bottom of each lip."""
    mouth = among(mask, LIPS_AND_MOUTH)
    mouth = connected_to(mouth, erode(mouth, 4))  # and no speck beside it
    upper, lower = (mouth & (mask == lip) for lip in LIPS)
    if min(upper.sum(), lower.sum()) < 150:
        return None
    (columns,) = np.nonzero(mouth.any(axis=0))
    top = mouth.argmax(axis=0) - 0.5
    bottom = top + mouth.sum(axis=0)
    edges = (top, top + upper.sum(axis=0), bottom - lower.sum(axis=0), bottom)
    middle, half = (columns[0] + columns[-1]) / 2, np.ptp(columns) / 2 + 1
    sampled = [np.interp(middle + half * _ACROSS, columns, edge[columns]) for edge in edges]
    return middle, half, np.vstack([gaussian(edge[None], 1.2) for edge in sampled])
