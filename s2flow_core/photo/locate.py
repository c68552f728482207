"""Finding faces: the detector proposes them, and the parser settles each one's framing."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import cv2
import numpy as np

from ..imageops.filters import shrunk
from ..labels import FACE, LIPS_AND_MOUTH, MASK_SIDE, Label
from ..nets.detector import SIDES, STRIDE, UNIT
from .face import Face

Parse = Callable[[np.ndarray], np.ndarray]
"""A 512 px crop to its labels."""
Detect = Callable[[np.ndarray], np.ndarray]
"""N pictures to the detector's maps of them."""
Scored = TypeVar("Scored", bound=tuple[float, Face, *tuple[Any, ...]])

_LARGEST = 1400  # the longer side that a photo is searched at
_LOOK = 96  # the side of a second look
_WORTH_A_LOOK, _CERTAIN = 0.3, 0.97
_SURE = (24, 64), (0.9, 0.7)  # by size: a photo has far more small things that look like faces
_MOST = 400
_SETTLING_STEPS = 4
_SETTLED, _AGREED = 0.04, 0.15


def find_faces(pixels: np.ndarray, detect: Detect, parse: Parse) -> list[Face]:
    """From left to right. With no certain face, a photo is also tried on its sides and its head."""
    scale = min(1, _LARGEST / max(pixels.shape))
    pyramid = [shrunk(pixels, scale)]
    while max(pyramid[-1].shape[:2]) > SIDES[1]:
        pyramid.append(shrunk(pyramid[-1], 0.5))

    def seen_with(*turns: int) -> list[tuple[float, Face]]:
        proposed = [each for turn in turns for each in _proposals(pyramid, detect, turn)]
        proposed = distinct(proposed, lambda a, b: a.distance_to(b) < 0.2)[:_MOST]
        return _second_looks(pyramid, proposed, detect)

    seen = [(score, face) for score, face in seen_with(0) if score > np.interp(face.side, *_SURE)]
    if all(score < _CERTAIN for score, _ in seen):
        turned = distinct([x for x in seen_with(1, 2, 3) if x[0] > _CERTAIN], Face.overlaps)
        # An open mouth can pass for the eyes of a face on its head, but not with the parser.
        seen += [(score, face) for score, face in turned if _settle(pyramid[0], face, parse)]
    faces = (face.in_resized(1 / scale) for _, face in distinct(seen, Face.overlaps))
    return sorted(faces, key=lambda face: face.centre.real)


def _proposals(
    pyramid: list[np.ndarray], detect: Detect, turns: int
) -> Iterator[tuple[float, Face]]:
    for level in pyramid:
        margins = [(2 * STRIDE,) * 2] * 2 + [(0, 0)]
        picture = np.pad(np.rot90(level, turns), margins, constant_values=128)
        scores, centres, reaches = _decoded(detect(picture[None])[0])
        peaks = (scores > _WORTH_A_LOOK) & (scores == cv2.dilate(scores, np.ones((3, 3))))
        zoom = max(pyramid[0].shape[:2]) / max(level.shape[:2])
        for score, centre, reach in zip(scores[peaks], centres[peaks], reaches[peaks], strict=True):
            centre = (centre - _middle(picture)) * 1j**turns * zoom + _middle(pyramid[0])
            yield float(score), Face(complex(centre), complex(reach * 1j**turns * zoom))


def _second_looks(
    pyramid: list[np.ndarray], proposed: list[tuple[float, Face]], detect: Detect
) -> list[tuple[float, Face]]:
    """Upright and at its best size, a face scores higher and all else lower."""
    seen = []
    for _, face in proposed:
        level = pyramid[int(np.clip(np.log2(face.side / 56), 0, len(pyramid) - 1))]
        scale = max(level.shape[:2]) / max(pyramid[0].shape[:2])
        windows = [face.scaled(_LOOK / side) for side in (44, 56)]
        crops = np.stack([x.in_resized(scale).crop_on_grey(level, _LOOK) for x in windows])
        found = []
        for window, maps in zip(windows, detect(crops), strict=True):
            scores, centres, reaches = (x[5:8, 5:8].ravel() for x in _decoded(maps))
            best = Face(complex(centres[scores.argmax()]), complex(reaches[scores.argmax()]))
            best = window.lift(best, _LOOK)
            found.append((scores.max(), best.centre, best.reach))
        score, centre, reach = np.mean(found, axis=0).tolist()
        seen.append((score.real, Face(centre, reach)))
    return seen


def _decoded(maps: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    logits, right, down, size, tilt = maps
    y, x = STRIDE * np.indices(logits.shape)
    centres = x + 1j * y + UNIT * (right + 1j * down)
    return (1 + np.tanh(logits / 2)) / 2, centres, UNIT * np.exp(size + 1j * tilt)


def _middle(picture: np.ndarray) -> complex:
    return complex(picture.shape[1] - 1, picture.shape[0] - 1) / 2


def distinct(scored: list[Scored], same: Callable[[Face, Face], bool]) -> list[Scored]:
    """Non-maximum suppression."""
    kept: list[Scored] = []
    for each in sorted(scored, key=lambda each: -each[0]):
        if not any(same(each[1], other[1]) for other in kept):
            kept.append(each)
    return kept


def align(pixels: np.ndarray, face: Face, parse: Parse) -> Face:
    """The detector's framing is rough; the parser's eyes and lips are finer."""
    found = Face.from_mask(parse(face.crop(pixels, MASK_SIDE)))
    finer = face.lift(found, MASK_SIDE) if found else face
    if not found or face.distance_to(finer) > _AGREED:
        # A face on its side or upside down can pass for an upright one.
        for start in (finer, *_turned(face)):
            settled = _settle(pixels, start, parse)
            if settled and abs(settled.centre - face.centre) < 0.25 * max(face.side, settled.side):
                return settled  # and it is not a neighbour
    return finer if face.distance_to(finer) < 0.2 else face


def _turned(face: Face) -> list[Face]:
    return [Face(face.centre, face.reach * turn) for turn in (1j, -1j, -1)]


def _settle(pixels: np.ndarray, face: Face, parse: Parse) -> Face | None:
    """Re-frame on what the parser sees until it stays put. Only a real face does."""
    for _ in range(_SETTLING_STEPS):
        mask = parse(face.crop(pixels, MASK_SIDE))
        found = Face.from_mask(mask)
        if found and Face.filling(MASK_SIDE).distance_to(found) < _SETTLED and _is_whole_face(mask):
            return face
        found = found or _around_nose(mask)
        if found is None:
            return None
        face = face.lift(found, MASK_SIDE)
        if not 24 < face.side < 4 * max(pixels.shape):
            return None
    return None


def _around_nose(mask: np.ndarray) -> Face | None:
    """A face too small for its eyes to show still has a nose, and skin around that."""
    y, x = np.nonzero(mask == Label.NOSE)
    if not len(x):
        return None
    return Face(complex(np.median(x), np.median(y)), float(np.isin(mask, FACE).sum() ** 0.5))


def _is_whole_face(mask: np.ndarray) -> bool:
    def share(labels: tuple[Label, ...], rows: slice, columns: slice) -> float:
        return float(np.isin(mask[rows, columns], labels).mean())

    return (
        share(FACE, slice(220, 400), slice(180, 332)) > 0.75
        and share((Label.NOSE,), slice(250, 340), slice(196, 316)) > 0.15
        and share(LIPS_AND_MOUTH, slice(345, 410), slice(196, 316)) > 0.05
    )
