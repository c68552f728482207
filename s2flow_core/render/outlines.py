"""Warping the photo's own pixels to a mask's outlines."""

import cv2
import numpy as np

from ..imageops.filters import FIELD_SIDE, resized, scaled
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


def warp_to(face: Face, shown: np.ndarray, wanted: np.ndarray, share: float) -> Layer | None:
    """Moves a picture whose labels are `shown` a share of the way to `wanted`."""
    if not (wrong := resized((shown != wanted).astype(np.float32), FIELD_SIDE) > 0).any():
        return None
    near = feather(wrong, 16, 48)
    source, target = (
        cv2.merge([among(labels, part).astype(np.float32) for part in _CHANNELS])
        for labels in (shown, wanted)
    )
    motion = register(source, target, box_around(near > 0, 0))
    return Layer(face, near > 0, motion=scaled(motion, share * near))
