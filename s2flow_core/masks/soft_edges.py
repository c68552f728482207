"""Labels for a mask's blended pixels.

The nearest colour would be wrong: between hair and background lies exactly the lower lip's.
So each soft area is read as blends of two labels, from as few labels as explain it.
"""

from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

_FARNESS_COST = 4  # in colour distance, for a label that is nowhere near
_HALF_FAR = 6  # pixels
_REACH = 3  # pixels, from a soft area to the labels that meet in it
_SPECK = 16  # pixels
_EXPLAINED = 5  # the colour distance that rounding accounts for
_NEEDED = 0.15  # of what is unexplained, that a label which is solid nowhere must account for
_WORST = 48


class _Space(NamedTuple):
    """Colours as a paint program mixes them."""

    colours: np.ndarray  # N×C
    palette: np.ndarray
    weights: np.ndarray  # N×C, from a small difference here to one in the file's values

    def blend(self, first: int, second: int) -> tuple[np.ndarray, np.ndarray]:
        """For each colour, which of two labels it has more of, and its distance from their mix."""
        offset = (self.colours - self.palette[first]) * self.weights
        step = (self.palette[second] - self.palette[first]) * self.weights
        share = (_dot(offset, step) / _dot(step, step).clip(1e-6)).clip(0, 1)
        miss = offset - share[:, None] * step
        return np.where(share > 0.5, np.uint8(second), np.uint8(first)), np.sqrt(_dot(miss, miss))


def spread_of(values: np.ndarray, side: int = 3) -> np.ndarray:
    """How far the values round each pixel differ, in the channel where they differ most."""
    spread = cv2.morphologyEx(values, cv2.MORPH_GRADIENT, np.ones((side, side), np.uint8))
    return np.maximum.reduce(cv2.split(spread))


def unblend(
    values: np.ndarray,
    palette: np.ndarray,
    labels: np.ndarray,
    solid: np.ndarray,
    blended: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The labels with the blended pixels' filled in, and how far each is from such a blend."""
    labels, misfit = labels.copy(), np.zeros(labels.shape, np.uint8)
    reach = cv2.dilate(blended.view(np.uint8), np.ones((2 * _REACH + 1,) * 2, np.uint8))
    _, areas, stats, _ = cv2.connectedComponentsWithStats(reach)
    for index, (x, y, width, height, _) in enumerate(stats[1:], start=1):
        box = np.s_[y : y + height, x : x + width]
        area = areas[box] == index
        soft, rim = blended[box] & area, solid[box] & area
        anchors = {
            int(label): rim & (labels[box] == label) for label in np.unique(labels[box][rim])
        }
        colours, which = np.unique(values[box][soft], axis=0, return_inverse=True)
        readings = [
            _read(space, which.ravel(), soft, anchors) for space in _spaces(colours, palette)
        ]
        chosen, error = min(readings, key=lambda reading: reading[1].clip(0, _WORST).sum())
        labels[box][soft], misfit[box][soft] = chosen, error.clip(0, 255)
        _remove_specks(labels[box], soft)
    return labels, misfit


def _spaces(colours: np.ndarray, palette: np.ndarray) -> list[_Space]:
    """Some programs mix the stored values, and others light."""
    colours, palette = colours.astype(np.float32), palette.astype(np.float32)
    stored = _Space(colours, palette, np.ones_like(colours))
    if colours.shape[1] == 1:
        return [stored]
    slopes = 1 / (_light(colours + 0.5) - _light(colours - 0.5))
    return [stored, _Space(_light(colours), _light(palette), slopes)]


def _light(values: np.ndarray) -> np.ndarray:
    coded = values / 255
    return np.where(coded < 0.04045, coded / 12.92, ((coded + 0.055) / 1.055) ** 2.4)


def _read(
    space: _Space, which: np.ndarray, soft: np.ndarray, anchors: dict[int, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """`which` is each soft pixel's colour, and `anchors` are where each label surely is."""
    farness = {}
    for label, region in _with_hidden_labels(space, which, soft, anchors).items():
        distance = cv2.distanceTransform((~region).view(np.uint8), cv2.DIST_L2, 3)[soft]
        farness[label] = _FARNESS_COST * distance / (distance + _HALF_FAR)
    chosen = np.zeros(len(which), np.uint8)
    misfit, least = np.full((2, len(which)), np.inf, np.float32)
    for first, second in _pairs(list(farness)):
        label, error = (each[which] for each in space.blend(first, second))
        better = (cost := error + farness[first] + farness[second]) < least
        least[better], misfit[better], chosen[better] = cost[better], error[better], label[better]
    return chosen, misfit


def _with_hidden_labels(
    space: _Space, which: np.ndarray, soft: np.ndarray, anchors: dict[int, np.ndarray]
) -> dict[int, np.ndarray]:
    """A soft stroke's own label, or a thin part's, may be pure nowhere."""
    anchors, counts = dict(anchors), np.bincount(which)
    unexplained = np.ones(len(counts), bool)
    for pair in _pairs(list(anchors)):
        unexplained &= space.blend(*pair)[1] > _EXPLAINED
    while (left := counts[unexplained].sum()) >= _SPECK:
        gains = {
            label: _explained_by(space, label, list(anchors)) & unexplained
            for label in range(len(space.palette))
            if label not in anchors
        }
        label = max(gains, key=lambda each: counts[gains[each][0]].sum(), default=None)
        if label is None or counts[gains[label][0]].sum() < max(_SPECK, _NEEDED * left):
            break
        explained, mostly = gains[label]
        anchors[label] = np.zeros_like(soft)
        anchors[label][soft] = (mostly if mostly.any() else explained)[which]
        unexplained &= ~explained
    return anchors


def _explained_by(space: _Space, label: int, others: list[int]) -> np.ndarray:
    """Which colours are a mix of this label and another, and which are mostly this one."""
    found = np.zeros((2, len(space.colours)), bool)
    for other in others or [label]:
        chosen, error = space.blend(other, label)
        found |= [error <= _EXPLAINED, (error <= _EXPLAINED) & (chosen == label)]
    return found


def _pairs(labels: list[int]) -> list[tuple[int, int]]:
    return list(combinations(labels, 2)) or [(label, label) for label in labels]


def _remove_specks(labels: np.ndarray, soft: np.ndarray) -> None:
    """Where three labels meet, their mix can pass for a few pixels of a fourth."""
    specks = np.zeros_like(soft)
    for label in np.unique(labels[soft]):
        _, blobs, stats, _ = cv2.connectedComponentsWithStats((labels == label).view(np.uint8))
        specks |= soft & (labels == label) & (stats[:, cv2.CC_STAT_AREA] < _SPECK)[blobs]
    if specks.any() and not specks.all():
        _, nearest = cv2.distanceTransformWithLabels(
            specks.view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
        )
        labels[specks] = labels[~specks][nearest[specks] - 1]


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", first, second)
