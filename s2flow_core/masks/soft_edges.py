"""Labels for a mask's blended pixels.

The nearest colour would be wrong: between hair and background lies exactly the lower lip's.
So each is read as a blend of the closest solid region's label and one other.
"""

import cv2
import numpy as np

_FARNESS_COST = 60  # in colour distance, for a label that is solid nowhere near
_HALF_FAR = 6  # pixels
_MARGIN = 32
_SPECK = 16  # pixels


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
    """For each blended pixel in turn, its label and how far its colour is from such a blend."""
    x, y, width, height = cv2.boundingRect(blended.view(np.uint8))
    box = np.s_[
        max(0, y - _MARGIN) : y + height + _MARGIN, max(0, x - _MARGIN) : x + width + _MARGIN
    ]
    labels, solid, blended = labels[box], solid[box], blended[box]
    colours, palette = values[box][blended].astype(np.float32), palette.astype(np.float32)

    spots = np.nonzero(blended)
    farness = np.ones((len(palette), len(colours)), np.float32)
    for label in np.unique(labels[solid]):
        elsewhere = ((labels != label) | ~solid).view(np.uint8)
        distance = cv2.distanceTransform(elsewhere, cv2.DIST_L2, 3)[spots]
        farness[label] = distance / (distance + _HALF_FAR)

    closest = farness.argmin(axis=0)
    start = palette[closest]
    offset = colours - start
    chosen, (misfit, least) = closest.copy(), np.full((2, len(colours)), np.inf, np.float32)
    for label, colour in enumerate(palette):
        step = colour - start
        share = (_dot(offset, step) / _dot(step, step).clip(1)).clip(0, 1)
        error = np.linalg.norm(offset - share[:, None] * step, axis=1)
        better = (cost := error + _FARNESS_COST * farness[label]) < least
        least[better], misfit[better] = cost[better], error[better]
        chosen[better] = np.where(share > 0.5, label, closest)[better]
    return np.where(_are_specks(labels, spots, chosen), closest, chosen), misfit


def _are_specks(
    labels: np.ndarray, spots: tuple[np.ndarray, ...], chosen: np.ndarray
) -> np.ndarray:
    """Where three labels meet, their mix can pass for a few pixels of a fourth."""
    labels, specks = labels.copy(), np.zeros(len(chosen), bool)
    labels[spots] = chosen
    for label in np.unique(chosen):
        _, blobs, stats, _ = cv2.connectedComponentsWithStats((labels == label).view(np.uint8))
        specks |= (chosen == label) & (stats[blobs[spots], cv2.CC_STAT_AREA] < _SPECK)
    return specks


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", first, second)
