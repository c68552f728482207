"""Filling a hole with patches from the rest of a picture (Efros and Freeman 2001)."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .filters import gaussian, inpaint, resized, scaled

_PATCH, _STRIDE = 18, 10
_BROAD = 3.9
_CANDIDATES = 3000
_FEWEST = 300  # with fewer, a texture would repeat like wallpaper
_GUESSED = 0.1  # the weight of a pixel that is still the smooth fill's
_REUSE = 3e-4  # the cost of a patch for each time that it has been taken
_FARNESS = 2e-3  # the cost of a patch from across the picture, whose focus and light differ


def quilted(picture: np.ndarray, hole: np.ndarray, source: np.ndarray) -> np.ndarray:
    """What would lie in the hole. The regions may be a whole number of times coarser."""
    small, zoom = resized(picture, len(hole)), len(picture) // len(hole)
    smooth = inpaint(small, source)
    whole = cv2.erode(source.view(np.uint8), np.ones((_PATCH,) * 2), None, (0, 0), 1, 0, [0])
    if len(corners := np.argwhere(whole)) < _FEWEST:
        return resized(smooth, len(picture))
    corners = corners[np.random.RandomState(0).permutation(len(corners))[:_CANDIDATES]]
    edge = np.minimum(*(x := np.arange(_PATCH * zoom, dtype=np.float32) + 0.5, x[::-1])) / zoom
    window = np.outer(edge**3, edge**3)  # steep, since an average of textures is a blur
    # The patches' broad colours are blended more widely than their detail, or they would show.
    canvas = np.where(source[..., None], small, smooth)
    detail = picture - resized(gaussian(canvas, _BROAD), len(picture))
    total, weight = np.zeros_like(picture), np.zeros(picture.shape[:2], np.float32)
    for to, taken in _matches(small, canvas, hole, source, corners):
        total[_patch(to, zoom)] += detail[_patch(taken, zoom)] * window[..., None]
        weight[_patch(to, zoom)] += window
    broad = resized(gaussian(canvas, _BROAD), len(picture))
    return broad + scaled(total, 1 / (weight + np.float32(1e-9)))


def _patch(corner: np.ndarray, zoom: int = 1) -> tuple[slice, ...]:
    return tuple(slice(zoom * start, zoom * (start + _PATCH)) for start in corner)


def _matches(
    small: np.ndarray, canvas: np.ndarray, hole: np.ndarray, source: np.ndarray, corners: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    """From the rim inward, each the best match for what is around it. Paints them on the canvas."""
    patches = sliding_window_view(small, (_PATCH, _PATCH, 3))[corners[:, 0], corners[:, 1], 0]
    patches = patches.reshape(len(corners), -1)
    terms = np.hstack([(patches**2).reshape(len(corners), -1, 3).sum(axis=2), -2 * patches])
    starts = np.unique(np.arange(0, len(hole), _STRIDE).clip(0, len(hole) - _PATCH))
    places = [np.array((y, x)) for y in starts for x in starts]
    depth = cv2.distanceTransform((~source).view(np.uint8), cv2.DIST_L2, 3)
    known, matches, uses = np.where(source, 1, _GUESSED).astype("f4"), [], np.zeros(len(corners))
    for to in sorted(
        (x for x in places if hole[_patch(x)].any()), key=lambda x: depth[_patch(x)].mean()
    ):
        at, weight = _patch(to), known[_patch(to)] / known[_patch(to)].sum()
        costs = terms @ np.concatenate([weight, canvas[at] * weight[..., None]], axis=None)
        costs = costs + _REUSE * uses + _FARNESS * np.hypot(*(corners - to).T) / len(hole)
        taken = corners[np.argmin(costs)]
        uses += np.abs(corners - taken).max(axis=1) < _STRIDE / 2
        unknown = known[at] < 0.5
        canvas[at][unknown], known[at][unknown] = small[_patch(taken)][unknown], 0.6
        matches.append((to, taken))
    return matches
