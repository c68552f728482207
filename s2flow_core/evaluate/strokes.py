"""Rough brush strokes for measuring, drawn as a person would and apart from training's."""

from collections.abc import Callable

import cv2
import numpy as np

from ..labels import BROWS, EYES, LIPS_AND_MOUTH, Label

Stroke = Callable[[np.ndarray, np.random.Generator], np.ndarray | None]
"""A repainted copy of a 512 px mask, or None where the edit makes no sense for this face."""


def _brush(
    mask: np.ndarray, points: np.ndarray, label: Label, width: int, rng: np.random.Generator
) -> None:
    shaky = points + rng.normal(0, 1, points.shape)
    cv2.polylines(mask, [np.rint(shaky).astype(np.int32)], False, [int(label)], width)


def smile(mask: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
    """An open smile in three strokes, for a face that has none."""
    y, x = np.nonzero(np.isin(mask, LIPS_AND_MOUTH))
    if len(x) < 200 or (mask == Label.MOUTH).sum() > 900:
        return None
    t = np.linspace(-1, 1, 11)
    xs, sag = (x.min() + x.max()) / 2 + t * (np.ptp(x) / 2 + rng.uniform(0, 6)), 1 - t**2
    corners = y.mean() - rng.uniform(8, 13)
    result = mask.copy()
    _brush(result, np.c_[xs, corners - 3 + 2 * sag], Label.UPPER_LIP, 9, rng)
    _brush(result, np.c_[xs, corners + 31 * sag], Label.LOWER_LIP, 13, rng)
    for depth in (8, 17):
        _brush(result, np.c_[xs, corners + 1 + depth * sag][1:-1], Label.MOUTH, 10, rng)
    return result


def brows(mask: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
    """One stroke along the top of each brow."""
    result, width = mask.copy(), int(rng.integers(9, 14))
    for brow in BROWS:
        y, x = np.nonzero(mask == brow)
        if len(x) < 200:
            return None
        xs = np.quantile(x, np.linspace(0.04, 0.96, 6), method="nearest")
        _brush(result, np.array([(at, y[x == at].min()) for at in xs]), brow, width, rng)
    return result


def glasses(mask: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
    """Two filled lenses and a bridge. Half of the time the eyes are painted over too."""
    if (mask == Label.GLASSES).sum() > 200 or not all((mask == eye).any() for eye in EYES):
        return None
    result = mask.copy()
    centres = np.array([np.argwhere(mask == eye).mean(axis=0)[::-1] for eye in EYES])
    radii = (int(rng.integers(46, 54)), int(rng.integers(32, 40)))
    for x, y in centres:
        cv2.ellipse(result, (round(x), round(y) + 6), radii, 0, 0, 360, [int(Label.GLASSES)], -1)
    _brush(result, centres - (0, 4), Label.GLASSES, 10, rng)
    return np.where(np.isin(mask, EYES), mask, result) if rng.random() < 0.5 else result


def fringe(mask: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
    """Strokes from the hairline down to just above the brows, on a bare forehead."""
    forehead = mask[130:190, 190:322]
    if (forehead == Label.SKIN).mean() < 0.6 or (mask[:130, 190:322] == Label.HAIR).mean() < 0.2:
        return None
    result = mask.copy()
    for x in range(150, 363, 16):
        points = np.array([(256 + 0.7 * (x - 256), 60), (x, 130), (x, rng.uniform(165, 185))])
        _brush(result, points, Label.HAIR, 28, rng)
    return np.where(mask == Label.SKIN, result, mask)


STROKES: dict[str, Stroke] = {"smile": smile, "brows": brows, "glasses": glasses, "fringe": fringe}
