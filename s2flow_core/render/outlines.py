"""Warping the photo's own pixels to a mask's outlines."""

import cv2
import numpy as np

from ..box import Box
from ..imageops.filters import FIELD_SIDE, field_labels, resized, scaled
from ..imageops.morphology import box_around, feather
from ..imageops.warps import register
from ..labels import BROWS, EARS, EYES, FACE, LIPS_AND_MOUTH, Label, among
from ..photo.face import Face
from .layer import Layer

# Parts that never touch share a channel.
_CHANNELS = (
    (Label.NOSE, Label.HAT, Label.EARRING, *LIPS_AND_MOUTH, *BROWS),
    (Label.MOUTH, Label.NECK, *EYES, *EARS),
    FACE,
    (Label.HAIR, Label.CLOTHES),
)
_WHOLE = Box.square(FIELD_SIDE)


def warp_to(face: Face, shown: np.ndarray, wanted: np.ndarray, share: np.ndarray) -> Layer | None:
    """Moves a picture whose labels are `shown` a share of the way to `wanted`."""
    if not (wrong := resized((shown != wanted).astype(np.float32), FIELD_SIDE) > 0).any():
        return None
    near = feather(wrong, 16, 48)
    motion = motion_between(shown, wanted, box_around(near > 0, 0))
    for eye in EYES:
        _keep_round(field_labels(wanted) == eye, motion)
    return Layer(face, near > 0, motion=scaled(motion, share * near))


def motion_between(
    shown: np.ndarray, wanted: np.ndarray, near: Box = _WHOLE, finest: int = FIELD_SIDE
) -> np.ndarray:
    source, target = (
        cv2.merge([among(labels, part).astype(np.float32) for part in _CHANNELS])
        for labels in (shown, wanted)
    )
    return register(source, target, near, finest)


def _keep_round(eye: np.ndarray, motion: np.ndarray) -> None:
    """An iris widens only as it grows taller, and less, since the lids hid some of its height."""
    _, left, _, right = box_around(eye, 0)
    across = np.arange(len(eye), dtype=np.float32) + (1 - left - right) / 2
    iris = eye & (np.abs(across) < 0.27 * (right - left))
    if len(rows := np.nonzero(iris)[0]) and np.ptp(rows):
        stretch = np.polyfit(rows, motion[iris, 1], 1)[0]
        wanted = motion[iris, 0].mean() + 0.6 * stretch * across
        motion[..., 0] += feather(iris, 0, 10) * (wanted - motion[..., 0])
