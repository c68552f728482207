"""A smile's lift of the cheeks and lower lids. Skin is too smooth for optical flow to follow it."""

import numpy as np

from ..imageops.filters import FIELD_X, FIELD_Y, field_labels
from ..imageops.morphology import feather
from ..labels import EYES, FACE, MASK_SIDE, Label, among
from ..masks.measures import midline_of, smile_of
from ..photo.face import Face
from .layer import Layer

_Y, _X = MASK_SIDE * FIELD_Y, MASK_SIDE * FIELD_X
_LIFT = 0.24  # of the cheek's apple, for each pixel of `smile_of`
_LEAST, _MOST = 4, 30  # a slighter change is of the lips alone


def cheeks(face: Face, start: np.ndarray, painted: np.ndarray, share: float) -> Layer | None:
    smile = smile_of(painted) - smile_of(start)
    if not (lift := share * _LIFT * np.sign(smile) * np.clip(abs(smile) - _LEAST, 0, _MOST)):
        return None
    labels, out = field_labels(start), _X - (MASK_SIDE + midline_of(start)) / 3
    down = (_Y - 292) / np.where(_Y < 292, 32, 30)
    apple = (np.exp(-np.square((np.abs(out) - 72) / 46) - np.square(down) / 2) - 0.05).clip(0)
    apple *= feather(among(labels, FACE), 0, 24) * (1 - feather(labels == Label.GLASSES, 4, 30))
    if ((eyes := among(painted, EYES)) != among(start, EYES)).any():  # they stay as painted
        apple *= 1 - feather(field_labels(eyes), 8, 40)
    motion = np.dstack([-0.25 * np.sign(out) * apple, apple]) * lift / MASK_SIDE
    return Layer(face, apple > 0, motion=motion.astype(np.float32))
