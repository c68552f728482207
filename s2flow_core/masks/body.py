"""The neck and shoulders that hair hides: the likeliest outline that fits what shows of them."""

from functools import cache

import cv2
import numpy as np

from ..imageops.filters import gaussian
from ..imageops.morphology import distance_to
from ..labels import FACE, Label, among

_BODY = (Label.NECK, Label.NECKLACE, Label.CLOTHES)
_CELL = 12  # in mask pixels, as are all sizes here. Heights are down from the crop's top.
_NECK, _NAPE = 88, 390  # its half width, and its top
# Each shoulder's height at the neck, slope and width.
_SHOULDERS = np.stack(
    np.meshgrid(np.linspace(410, 630, 14), np.linspace(-0.1, 0.9, 8), np.linspace(220, 500, 6))
).reshape(3, -1, 1)
_USUAL, _SPREAD, _UNEVENNESS = np.array([(535, 0.38, 370), (55, 0.2, 70), (30, 0.3, 90)])
_CLOTH_FIRST = 6
_TRUST = 0.25  # in a cell's label


def body_behind(mask: np.ndarray, region: np.ndarray, top: int, middle: int) -> np.ndarray:
    """Background, neck and clothes. `top` and `middle` say where the crop lies in the mask."""
    cells = np.s_[_CELL // 2 :: _CELL, _CELL // 2 :: _CELL]
    places = np.arange(len(mask), dtype=np.float32)
    labels, shown, y = mask[cells], ~region[cells], places[cells[0], None] - top
    seen = among(labels, _BODY) & shown & (y > _NAPE)
    if not seen.any():
        return np.zeros_like(mask)
    chin = (labels == Label.NECK) & shown & (y < 520) | among(labels, FACE) & (y > 420)
    middle = round(_CELL * (np.nonzero(chin)[1].mean() + 0.5)) if chin.any() else middle
    # Bare arms, and all that is past the photo's edge, are labelled as background too.
    clear = (labels == Label.BACKGROUND) & shown & (y < y[seen.any(axis=1)].max())
    clear &= ~np.maximum.accumulate(seen)
    x = places[cells[1]] - middle
    left, right = (_misfit(seen[:, s], clear[:, s], x[s], y) for s in (x < 0, x >= 0))
    best = np.unravel_index(np.argmin(left[:, None] + right + _priors()), _priors().shape)
    x = places - middle
    outline = np.where(x < 0, *(_outline(_SHOULDERS[:, i], x) for i in best))
    down = places[:, None] - top
    neck = (np.abs(x) < _NECK) & (down > _NAPE)
    clothed = seen & (labels == Label.CLOTHES)
    bare = seen & ~clothed | neck[cells] & (y < outline[cells[1]])
    # A neckline is small, so what is hidden is far likelier to be cloth.
    is_bare = (_CLOTH_FIRST * distance_to(bare) <= distance_to(clothed)) | ~clothed.any()
    is_bare = cv2.resize(gaussian(is_bare, 1.2), mask.shape) > 0.5
    body = gaussian(neck | (down > outline) | among(mask, _BODY) & ~region, 9) > 0.5
    return (body * np.where(is_bare, Label.NECK, Label.CLOTHES)).astype(np.uint8)


def _outline(shoulders: np.ndarray, x: np.ndarray) -> np.ndarray:
    (height, slope, width), out = shoulders, np.abs(x)
    flare = 30 * np.exp((_NECK - out).clip(None, 0) / 25)
    return height + slope * (out - _NECK) - flare + 60 * (out / width) ** 9


def _misfit(seen: np.ndarray, clear: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each shoulder, the body that it leaves out and the background that it takes in."""
    above = np.pad(np.cumsum(seen.astype(int) - clear, axis=0), ((1, 0), (0, 0)))
    rows = np.searchsorted(y[:, 0], _outline(_SHOULDERS, x))
    return _TRUST * (above[rows, np.arange(len(x))] * (np.abs(x) > _NECK)).sum(axis=1)


@cache
def _priors() -> np.ndarray:
    """How unlikely each pair of shoulders is."""
    left, right = _SHOULDERS.T[0, :, None], _SHOULDERS.T[0]
    odd, uneven = ((left + right) / 2 - _USUAL) / _SPREAD, (left - right) / _UNEVENNESS
    return (odd**2 + uneven**2).sum(axis=2).astype(np.float32)
