"""The sliders that only move a face's parts. Each gives a step in mask pixels, at a value of 1."""

from collections.abc import Callable, Mapping

import numpy as np

from ..imageops.filters import FIELD_X, FIELD_Y, blur, field_labels, smoothstep
from ..imageops.morphology import convex_hull, dilate, distance_to, feather
from ..labels import BROWS, EYES, FACE, LIPS_AND_MOUTH, MASK_SIDE, Label, among

_Y, _X = MASK_SIDE * FIELD_Y, MASK_SIDE * FIELD_X
_STILL = np.zeros_like(_X)


def _jaw(labels: np.ndarray) -> np.ndarray:
    face = convex_hull(among(labels, FACE) & (labels != Label.GLASSES))
    if not (lower := face & (_Y > 340)).any():
        return _STILL
    near = np.exp(-np.square(distance_to(face) / 42) - np.square(distance_to(~face) / 52))
    side = np.tanh((_X - _X[lower].mean()) / 70)
    height = smoothstep(_Y, 240, 390) * smoothstep(_Y, MASK_SIDE, 440)
    return 13 * blur(near * (1 - feather(among(labels, LIPS_AND_MOUTH), 0, 40)), 6) * side * height


def _nose(labels: np.ndarray) -> np.ndarray:
    nose = labels == Label.NOSE
    if not (wings := nose & (_Y > 285)).any():
        return _STILL
    spared = feather(among(labels, (*EYES, Label.GLASSES, *LIPS_AND_MOUTH)), 0, 20)
    near = blur(feather(nose, 2, 40) * (1 - spared), 4)
    return 0.16 * (_X - _X[wings].mean()).clip(-45, 45) * near * smoothstep(_Y, 200, 300)


def _brows(labels: np.ndarray) -> np.ndarray:
    brows, still = among(labels, BROWS), among(labels, (*EYES, Label.GLASSES)) | (_Y > 246)
    still |= dilate(among(labels, EYES), 6) & ~dilate(brows, 6)  # the lashes
    to_brows, to_still = distance_to(brows), distance_to(still)
    share = blur(to_still / (to_brows + to_still + 1e-3), 3)
    return -12j * share * feather(brows, 6, 75) * feather(among(labels, FACE), 0, 20)


def _eyes(labels: np.ndarray) -> np.ndarray:
    step = _STILL + 0j
    for eye in (labels == x for x in EYES if (labels == x).any()):
        across, down = _X - _X[eye].mean(), _Y - _Y[eye].mean()
        near = np.exp(-(np.square(across / 34) ** 2) - np.square(down / 21) ** 1.5)
        growth = np.clip(6.5 / (np.ptp(_Y[eye]) + 2), 0.26, 0.45)  # a narrow eye opens most
        step += near * (0.13 * across + 1j * growth * (down - 3))  # the upper lid does most of it
    return step


STEPS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "jaw": _jaw,
    "nose": _nose,
    "brows": _brows,
    "eyes": _eyes,
}


def motion_of(mask: np.ndarray, values: Mapping[str, float]) -> np.ndarray | None:
    """Lids close by sliding over the eyes, which no such motion can do."""
    values = {k: v for k, v in values.items() if k in STEPS and (v > 0 or k != "eyes") and v}
    if not values:
        return None
    labels = field_labels(mask)
    step = -sum((value * STEPS[name](labels) for name, value in values.items()), _STILL + 0j)
    step *= np.abs(step) > 0.02
    return np.dstack([step.real, step.imag]).astype(np.float32) / MASK_SIDE
