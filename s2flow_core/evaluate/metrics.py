"""The measures of an edit that need no network."""

import numpy as np

from ..imageops.colour import mean_lab
from ..imageops.morphology import erode
from ..labels import LABEL_COUNT, Label


def confusion_of(truth: np.ndarray, seen: np.ndarray) -> np.ndarray:
    pairs = truth.ravel().astype(np.intp) * LABEL_COUNT + seen.ravel()
    return np.bincount(pairs, minlength=LABEL_COUNT**2).reshape(LABEL_COUNT, LABEL_COUNT)


def overlaps(confusion: np.ndarray) -> dict[Label, float]:
    """The IoU of each label that occurs."""
    agreed = confusion.diagonal()
    union = confusion.sum(axis=0) + confusion.sum(axis=1) - agreed
    return {label: float(agreed[label] / union[label]) for label in Label if union[label]}


def mean_iou(confusion: np.ndarray) -> float:
    return float(np.mean([*overlaps(confusion).values()]))


def accuracy(confusion: np.ndarray) -> float:
    return float(confusion.trace() / confusion.sum())


def frechet(first: np.ndarray, second: np.ndarray) -> float:
    """Between Gaussians fitted to two sets of N×D features."""
    a, b = (
        (x - x.mean(axis=0)).astype(np.float64) / np.sqrt(max(1, len(x) - 1))
        for x in (first, second)
    )
    # The trace of the covariances' product's root is the sum of these singular values.
    shared = np.linalg.svd(a @ b.T, compute_uv=False).sum()
    apart = np.square(first.mean(axis=0) - second.mean(axis=0)).sum()
    return max(0.0, float(apart + np.square(a).sum() + np.square(b).sum() - 2 * shared))


def skin_lab(pixels: np.ndarray, *masks: np.ndarray) -> np.ndarray:
    """The colour of what all the masks call skin."""
    return mean_lab(pixels, erode(np.all(np.array(masks) == Label.SKIN, axis=0), 3))


def skin_tone(lab: np.ndarray) -> str:
    """By the individual typology angle, which light and make-up sway too."""
    angle = np.degrees(np.arctan2(lab[0] - 50, max(lab[2], 1)))
    return "light" if angle > 41 else "medium" if angle > 10 else "dark"
