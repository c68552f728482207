"""Growing, shrinking and feathering regions."""

import cv2
import numpy as np

from ..box import Box
from .filters import smoothstep


def dilate(region: np.ndarray, radius: float) -> np.ndarray:
    return _by_a_disc(cv2.MORPH_DILATE, region, radius)


def erode(region: np.ndarray, radius: float) -> np.ndarray:
    return _by_a_disc(cv2.MORPH_ERODE, region, radius)


def close(region: np.ndarray, radius: float) -> np.ndarray:
    return _by_a_disc(cv2.MORPH_CLOSE, region, radius)


def _by_a_disc(operation: int, region: np.ndarray, radius: float) -> np.ndarray:
    if region.dtype == bool:
        return _by_a_disc(operation, region.view(np.uint8), radius).view(bool)
    reach = round(radius * len(region) / 512)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1, 2 * reach + 1))
    return cv2.morphologyEx(region, operation, disc)


def distance_to(region: np.ndarray) -> np.ndarray:
    distance = cv2.distanceTransform((~region).view(np.uint8), cv2.DIST_L2, 5)
    return np.minimum(distance, 2 * len(region)) * np.float32(512 / len(region))


def nearest_of(labels: np.ndarray, region: np.ndarray) -> np.ndarray:
    """Each pixel's nearest label in a region, which must not be empty."""
    _, nearest = cv2.distanceTransformWithLabels(
        (~region).view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    return labels[region][nearest - 1]


def feather(region: np.ndarray, solid: float, clear: float) -> np.ndarray:
    """1 as far as `solid` from a region, fading to 0 at `clear`."""
    return 1 - smoothstep(distance_to(region), solid, clear)


def connected_to(region: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """The pieces of a region that hold a seed."""
    _, pieces = cv2.connectedComponents(region.view(np.uint8))
    return region & np.isin(pieces, np.unique(pieces[seeds]))


def convex_hull(region: np.ndarray) -> np.ndarray:
    if not region.any():
        return region
    corners = cv2.convexHull(cv2.findNonZero(region.view(np.uint8)))
    return cv2.fillConvexPoly(np.zeros(region.shape, np.uint8), corners, [1]).view(bool)


def box_around(region: np.ndarray, margin: int) -> Box:
    x, y, width, height = cv2.boundingRect(region.view(np.uint8))
    return Box(y, x, y + height, x + width).padded(margin, max(region.shape))


def off_the_border(side: int, width: float) -> np.ndarray:
    """0 at a square's border, rising to 1 inside it."""
    edge = smoothstep(np.minimum(np.arange(side), np.arange(side)[::-1]) * (512 / side), 0, width)
    return np.outer(edge, edge)
