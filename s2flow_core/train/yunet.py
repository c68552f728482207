"""YuNet (Wu et al. 2023), which labels the detector's photos and is its yardstick."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ..imageops.filters import shrunk
from ..photo.face import Face
from ..photo.locate import distinct

SURE = 0.8
_SIDES = (160, 320, 1280)  # it knows faces of 10 to 300 px


class Sighting(NamedTuple):
    score: float
    face: Face
    size: float  # the longer side of its box
    turned: bool


def sightings(pixels: np.ndarray, model: Path, least: float = SURE) -> list[Sighting]:
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)  # it warns of its own defaults
    weights, seen = np.frombuffer(model.read_bytes(), np.uint8), []
    for scale in {min(1, side / max(pixels.shape)) for side in _SIDES}:
        small = shrunk(pixels, scale)
        small = np.pad(small[..., ::-1], [(0, -n % 32) for n in small.shape[:2]] + [(0, 0)])
        yunet = cv2.FaceDetectorYN.create("onnx", weights, weights[:0], small.shape[1::-1], least)
        rows = yunet.detect(small)[1]
        for row in () if rows is None else rows:
            left, right, _, *corners = (complex(x, y) for x, y in row[4:14].reshape(5, 2))
            face = Face.from_landmarks(left, right, sum(corners) / 2).in_resized(1 / scale)
            turned = abs(right - left) < 0.62 * abs(sum(corners) - left - right) / 2
            seen.append(Sighting(float(row[14]), face, float(row[2:4].max() / scale), turned))
    return distinct(seen, Face.overlaps)
