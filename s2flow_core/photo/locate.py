"""Finding faces: YuNet proposes them, or a coarse search does, and the parser settles them."""

from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from ..labels import FACE, LIPS_AND_MOUTH, MASK_SIDE, Label
from .face import Face

Parse = Callable[[np.ndarray], np.ndarray]
"""A 512 px crop to its labels."""

_DETECTION_SIDES = (320, 1280)  # YuNet knows faces of 10 to 300 px
_MIN_SCORE = 0.8
_SEARCH_SIDE = 1536
_SETTLING_STEPS = 4
_SETTLED, _AGREED = 0.04, 0.15


def find_faces(pixels: np.ndarray, parse: Parse, detector: Path | None) -> list[Face]:
    """From left to right. Without a detector, one face at most."""
    if detector is not None and (faces := detect(pixels, detector)):
        return faces
    face = _search(pixels, parse)  # which also finds a face that is too tilted for YuNet
    return [face] if face else []


def align(pixels: np.ndarray, face: Face, parse: Parse) -> Face:
    """A detector's five points are rough; the parser's eyes and lips are finer."""
    found = Face.from_mask(parse(face.crop(pixels, MASK_SIDE)))
    finer = face.lift(found, MASK_SIDE) if found else face
    if not found or face.distance_to(finer) > _AGREED:
        # YuNet puts upright points on a face that lies on its side or upside down.
        for start in (finer, *_turned(face)):
            settled = _settle(pixels, start, parse)
            if settled and abs(settled.centre - face.centre) < 0.25 * max(face.side, settled.side):
                return settled  # and it is not a neighbour
    return finer if face.distance_to(finer) < 0.2 else face


def _shrunk(pixels: np.ndarray, side: int) -> tuple[np.ndarray, float]:
    scale = min(1.0, side / max(pixels.shape))
    size = [max(1, round(length * scale)) for length in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), scale


def detect(pixels: np.ndarray, detector: Path) -> list[Face]:
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)  # it warns of its own defaults
    model = np.frombuffer(detector.read_bytes(), np.uint8)
    scored: list[tuple[float, Face]] = []
    largest, first_scale = _shrunk(pixels, max(_DETECTION_SIDES))
    for side in _DETECTION_SIDES:
        small, scale = _shrunk(largest, side)
        # Padded to its stride, which also keeps a sliver of a photo legal.
        small = np.pad(small[..., ::-1], [(0, -n % 32) for n in small.shape[:2]] + [(0, 0)])
        yunet = cv2.FaceDetectorYN.create("onnx", model, model[:0], small.shape[1::-1], _MIN_SCORE)
        rows = yunet.detect(small)[1]
        for row in () if rows is None else rows:
            left, right, _, *corners = (complex(x, y) for x, y in row[4:14].reshape(5, 2))
            face = Face.from_landmarks(left, right, sum(corners) / 2)
            scored.append((row[14], face.in_resized(1 / (first_scale * scale))))
    faces: list[Face] = []
    for _, face in sorted(scored, key=lambda pair: -pair[0]):
        if all(abs(face.centre - kept.centre) > 0.2 * kept.side for kept in faces):
            faces.append(face)
    return sorted(faces, key=lambda face: face.centre.real)


def _search(pixels: np.ndarray, parse: Parse) -> Face | None:
    small, scale = _shrunk(pixels, _SEARCH_SIDE)
    for window in _windows(small.shape[1], small.shape[0]):
        if face := _settle(small, window, parse):
            return face.in_resized(1 / scale)
    return None


def _windows(width: int, height: int) -> Iterator[Face]:
    """The whole photo, overlapping parts of it, and then the whole of it turned."""
    for share, places in ((1, [0.5]), (0.5, [0.5, 0.25, 0.75])):
        for y in places:
            for x in places:
                yield Face(complex(x * width, y * height), share * max(width, height) / 2)
    yield from _turned(Face(complex(width, height) / 2, max(width, height) / 2))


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
