"""A mask as the shape sliders leave it."""

from collections.abc import Mapping
from functools import lru_cache

import cv2
import numpy as np

from ..imageops.warps import warped
from ..labels import EYES, Label, Mask, among
from .eyes import with_eyes_opened, with_lids_lowered
from .liquify import motion_of
from .mouth import Mouth

GAZE_REACH = 9  # in mask pixels


def posed(mask: np.ndarray, values: Mapping[str, float]) -> np.ndarray:
    """Of the crop. It has no label for the iris, so a glance shows as both eyes moved."""
    return _posed(Mask(mask.tobytes()), tuple(values.items())).labels.copy()


@lru_cache(8)  # the panes, the history and the renderer all ask for the same
def _posed(labels: Mask, settings: tuple[tuple[str, float], ...]) -> Mask:
    mask, values = labels.labels, dict(settings)
    if (smile := values.get("smile")) and (mouth := Mouth.of(mask)):
        mask = mouth.smiling(smile).onto(mask)
    if eyes := values.get("eyes"):
        mask = with_eyes_opened(mask) if eyes > 0 else with_lids_lowered(mask, -eyes)
    if shift := round(GAZE_REACH * values.get("gaze", 0)):
        moved = np.roll(mask, shift, axis=1)
        mask = np.where(among(mask, EYES), np.uint8(Label.SKIN), mask)
        mask = np.where(among(moved, EYES), moved, mask)
    motion = motion_of(mask, values)
    return Mask((mask if motion is None else warped(mask, motion, cv2.INTER_NEAREST)).tobytes())
