"""A mask as the shape sliders leave it."""

from collections.abc import Mapping

import cv2
import numpy as np

from ..imageops.warps import warped
from ..labels import EYES, Label, among
from .eyes import with_eyes_opened, with_lids_lowered
from .liquify import motion_of
from .mouth import Mouth

GAZE_REACH = 6.5  # in mask pixels


def closure_of(values: Mapping[str, float]) -> float:
    """How far the lids close. A real smile narrows the eyes."""
    eyes, smile = values.get("eyes", 0), max(0, values.get("smile", 0))
    return max(0, -eyes) + 0.3 * smile**2 * (1 - abs(eyes))


def posed(mask: np.ndarray, values: Mapping[str, float]) -> np.ndarray:
    """Of the crop. It has no label for the iris, so a glance shows as both eyes moved."""
    if (smile := values.get("smile")) and (mouth := Mouth.of(mask)):
        mask = mouth.smiling(smile).onto(mask)
    if values.get("eyes", 0) > 0:
        mask = with_eyes_opened(mask)
    if closed := closure_of(values):
        mask = with_lids_lowered(mask, closed)
    if shift := round(GAZE_REACH * values.get("gaze", 0)):
        moved = np.roll(mask, shift, axis=1)
        mask = np.where(among(mask, EYES), np.uint8(Label.SKIN), mask)
        mask = np.where(among(moved, EYES), moved, mask)
    motion = motion_of(mask, values)
    return mask if motion is None else warped(mask, motion, cv2.INTER_NEAREST)
