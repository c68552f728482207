"""Fitting one head's hair round another head."""

import cv2
import numpy as np

from ..box import Box
from ..imageops.filters import smoothstep
from ..labels import EARS, FACE, MASK_SIDE, WIDE_SIDE, Label, among
from .measures import midline_of
from .shaping import EYE_LINE, cheeks_of
from .wide import CROP, in_crop

_CENTRE = complex(CROP.left + MASK_SIDE / 2, CROP.top + 280)
_RAYS, _COARSE = 120, 8
_FARTHEST = 70  # that the hairline moves, in mask pixels


def head_to_head(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The 2×3 transform that gives one wide mask's head the other's width and place."""
    there, here = (np.add(cheeks_of(in_crop(x)), CROP.left) for x in (source, target))
    wider = float(np.clip(np.ptp(here) / np.ptp(there), 0.8, 1.25))
    taller, level = wider**0.5, CROP.top + EYE_LINE
    return np.array(
        [[wider, 0, here.mean() - wider * there.mean()], [0, taller, level * (1 - taller)]]
    )


def sources_for(theirs: np.ndarray, bald: np.ndarray) -> np.ndarray:
    """For each pixel of a bald head's wide mask, coarsely, the x and y of its hair in the other."""
    turns = [midline_of(in_crop(x)) - MASK_SIDE / 2 for x in (theirs, bald)]
    if mirrored := turns[0] * turns[1] < -40:  # they face opposite ways
        theirs = np.ascontiguousarray(theirs[:, ::-1])
    matrix = head_to_head(theirs, bald)
    theirs = cv2.warpAffine(theirs, matrix, theirs.shape, flags=cv2.INTER_NEAREST)
    angles = np.linspace(0, 2 * np.pi, _RAYS, endpoint=False)
    their_rays, our_rays = (_along(labels, angles) for labels in (theirs, bald))
    hairline = _reach(among(their_rays, (*FACE, *EARS, Label.EARRING)))
    outline = _reach(among(their_rays, (*FACE, *EARS, Label.HAIR)))
    tucked = (_reach(among(their_rays, EARS)) > 0)[:, None]  # behind an ear, as ours will be
    head = _reach(among(our_rays, FACE) | among(our_rays, EARS) & tucked)
    # A fringe may lie on the forehead, but the hair must still cover the skull.
    on_top = smoothstep(-np.sin(angles), 0.1, 0.6)
    step = head - hairline - 8.0
    step += on_top * (np.minimum(step, np.maximum(0, head + 8 - outline)) - step)
    weight = (outline > hairline + 8) + 0.02
    spread = np.exp(-np.square(np.angle(np.exp(1j * (angles[:, None] - angles))) / 0.22))
    step = (spread @ (weight * step) / (spread @ weight)).clip(-_FARTHEST, _FARTHEST)

    y, x = (np.indices((WIDE_SIDE // _COARSE,) * 2) + 0.5) * _COARSE - 0.5
    point = x + 1j * y - _CENTRE
    radius, around = np.abs(point), np.angle(point)
    moved = np.interp(around, angles, step, period=2 * np.pi) * smoothstep(radius, 20, 110)
    point = _CENTRE + point * (1 - moved * smoothstep(radius, 520, 190) / radius)
    points = cv2.transform(np.dstack([point.real, point.imag]), cv2.invertAffineTransform(matrix))
    if mirrored:
        points[..., 0] = WIDE_SIDE - 1 - points[..., 0]
    return points.astype(np.float32)


def sampled(sources: np.ndarray, box: Box, side: int) -> np.ndarray:
    """Those points for each pixel of a square of the wide mask."""
    step = box.size[0] / side / _COARSE
    matrix = np.array([[step, 0, box.left / _COARSE], [0, step, box.top / _COARSE]])
    matrix[:, 2] += step / 2 - 0.5
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(sources, matrix, (side, side), None, flags, cv2.BORDER_REPLICATE)


def _along(labels: np.ndarray, angles: np.ndarray) -> np.ndarray:
    points = _CENTRE + np.exp(1j * angles)[:, None] * np.arange(400)
    return labels[np.rint(points.imag).astype(int), np.rint(points.real).astype(int)]


def _reach(rays: np.ndarray) -> np.ndarray:
    return (rays * np.arange(rays.shape[1])).max(axis=1)
