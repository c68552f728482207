"""From the pixels of a mask file to labels."""

import cv2
import numpy as np

from ..errors import EditError
from ..labels import LABEL_COUNT, PALETTE, Label
from ..photo.colour import converter
from .soft_edges import spread_of, unblend

# CelebAMask-HQ's own colouring script differs from its other tools in this one.
_OTHER_RIGHT_BROW = (255, 204, 204)
_TOLERANCE = 12  # a channel, for the rounding of a palette or a colour conversion
_ROUNDING = 2
_FLAT = 4
_MOSTLY_FLAT = 0.25
_MOSTLY_PURE = 0.85
_SLOPING = 5  # a standard deviation. Evenly across the tolerance gives 7.
_SAMPLES = 2048
_MISFIT = 48
_SOFT_IDS = 5  # this many different ids strewn along edges are a blur, not thin parts


def palette_of(colours: np.ndarray, profile: bytes | None) -> np.ndarray:
    """The labels' colours in this file, which a program may have converted or only tagged."""
    palettes = [np.vstack([PALETTE, np.array(_OTHER_RIGHT_BROW, np.uint8)])]
    if profile:
        palettes.append(converter("RGB", profile, to_srgb=False)(palettes[0][None])[0])
        palettes.sort(
            key=lambda each: np.sum(_matching(colours, each[:-1], _ROUNDING) == LABEL_COUNT)
        )
    palette, other_brow = palettes[0][:-1].copy(), palettes[0][-1]
    if cv2.inRange(colours, other_brow, other_brow).any():
        palette[Label.RIGHT_BROW] = other_brow
    return palette


def is_standard_palette(colours: np.ndarray, palette: np.ndarray) -> bool:
    """Whether more pixels have the colour of a label, background apart, than have none."""
    labels = _matching(colours, palette, _TOLERANCE)
    unknown = labels == LABEL_COUNT
    return bool(np.count_nonzero(labels[~unknown]) > unknown.sum())


def labels_of_colours(colours: np.ndarray, palette: np.ndarray) -> np.ndarray:
    exact = _matching(colours, palette, _ROUNDING)
    inexact = exact == LABEL_COUNT
    if not inexact.any():
        return exact
    labels = _matching(colours, palette, _TOLERANCE)
    unknown = labels == LABEL_COUNT
    _refuse_any(colours, unknown if unknown.mean() > 0.5 else _flat_paint(colours, unknown))
    spread = spread_of(colours)
    even = ~unknown & (spread <= _FLAT)
    solid = _plateaus(colours, even)
    inexact |= even & ~solid
    pure = solid & ~inexact & (spread == 0)
    # Where a file has the very colours, one that is only near them is part of a blend.
    is_pure = np.count_nonzero(labels[pure]) > _MOSTLY_PURE * np.count_nonzero(labels[solid])
    solid = pure if is_pure else solid
    if not labels[solid].any():  # a dark photo, say
        _refuse_any(colours, inexact)
    blended = ~solid & (spread_of(inexact.view(np.uint8)) | inexact).view(bool)
    labels, misfit = unblend(colours, palette, labels, solid, blended)
    stray = misfit > _MISFIT
    # Where three labels meet, a few pixels fit no blend of two.
    if stray.sum() > 0.25 * unknown.sum():
        _refuse_any(colours, stray & unknown)
    return labels


def _flat_paint(colours: np.ndarray, unknown: np.ndarray) -> np.ndarray:
    """Areas of one unknown colour. A wide soft stroke is flat only here and there."""
    flat = unknown & (spread_of(colours, 5) == 0)
    count, areas, stats, _ = cv2.connectedComponentsWithStats(unknown.view(np.uint8))
    shares = np.bincount(areas[flat], minlength=count) / stats[:, cv2.CC_STAT_AREA].clip(1)
    return flat & np.isin(areas, np.flatnonzero(shares > _MOSTLY_FLAT))


def _plateaus(colours: np.ndarray, even: np.ndarray) -> np.ndarray:
    """Without the bands in which a slow blend only passes through a label's colour."""
    count, areas = cv2.connectedComponents(even.view(np.uint8), connectivity=4)
    step = 1 + max(even.shape) // _SAMPLES
    area, sample = areas[::step, ::step].ravel(), colours[::step, ::step].reshape(-1, 3)
    sizes, sloping = np.bincount(area, minlength=count).clip(1), np.zeros(count, bool)
    for channel in sample.T:
        mean, square = (
            np.bincount(area, channel.astype(float) ** n, count) / sizes for n in (1, 2)
        )
        sloping |= square - mean**2 > _SLOPING**2
    return even & ~np.isin(areas, np.flatnonzero(sloping))


def labels_of_ids(ids: np.ndarray) -> np.ndarray:
    """A soft edge between two ids passes through all those between them."""
    kernel = np.ones((3, 3), np.uint8)
    low, high = cv2.erode(ids, kernel), cv2.dilate(ids, kernel)
    solid, between = low == high, (low < ids) & (ids < high)
    strewn = [
        label
        for label in np.unique(ids[between])
        if (between & (ids == label)).sum() > 8 + 4 * _near_own_core(ids == label, solid, between)
    ]
    if len(strewn) < _SOFT_IDS or solid.mean() < 0.5:
        return ids
    ramp = np.arange(LABEL_COUNT)[:, None] * _MISFIT
    blended = ~solid & (spread_of(between.view(np.uint8)) | between).view(bool)
    return unblend(ids[..., None] * np.int16(_MISFIT), ramp, ids, solid, blended)[0]


def _near_own_core(region: np.ndarray, solid: np.ndarray, among: np.ndarray) -> int:
    near = cv2.dilate((region & solid).view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)
    return int((near & region & among).sum())


def _matching(colours: np.ndarray, palette: np.ndarray, tolerance: int) -> np.ndarray:
    """Each pixel's label, or LABEL_COUNT where it has no label's colour."""
    labels = np.full(colours.shape[:2], LABEL_COUNT, np.uint8)
    for label, colour in enumerate(palette.astype(int)):
        gap = np.abs(np.delete(palette, label, axis=0) - colour).max(axis=1).min()
        reach = min(tolerance, gap // 2)  # in a wide colour space the two brows are close
        labels[cv2.inRange(colours, colour - reach, colour + reach) > 0] = label
    return labels


def _refuse_any(colours: np.ndarray, stray: np.ndarray) -> None:
    if stray.any():
        y, x = np.unravel_index(stray.argmax(), stray.shape)
        raise EditError(
            f"the colour {tuple(colours[y, x].tolist())} at x={x}, y={y} is no label's. "
            "Paint in the mask's own colours at full opacity, and save as PNG."
        )
