"""What a mask file was when it was written, which tells its face and what was repainted."""

import base64
import hashlib
import json
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from math import isqrt

import numpy as np

from ..labels import LABEL_COUNT, MASK_SIDE, WIDE_SIDE
from ..photo.face import Face
from ..photo.photo import Photo

ORIGIN_KEY = "s2flow-mask"  # of its text in a PNG
_SAMPLES = 256
_SHAPES = (MASK_SIDE, MASK_SIDE), (WIDE_SIDE, WIDE_SIDE)


@dataclass(frozen=True, eq=False)
class Origin:
    photo: str  # a digest
    face: Face
    labels: np.ndarray = field(repr=False)  # unedited: wide, or of the crop alone

    @classmethod
    def of(cls, photo: Photo, face: Face, labels: np.ndarray) -> "Origin":
        return cls(_digest(photo), face, labels)

    def is_of(self, photo: Photo) -> bool:
        return self.photo == _digest(photo)

    def to_text(self) -> str:
        centre, reach = complex(self.face.centre), complex(self.face.reach)
        return json.dumps(
            {
                "photo": self.photo,
                "centre": [centre.real, centre.imag],
                "reach": [reach.real, reach.imag],
                "labels": base64.b64encode(zlib.compress(self.labels.tobytes())).decode(),
            }
        )

    @classmethod
    def from_text(cls, text: str, size: tuple[int, int]) -> "Origin | None":
        """None if it is damaged, since a mask can be read without."""
        with suppress(ValueError, TypeError, KeyError, OverflowError, RecursionError, zlib.error):
            entry = json.loads(text)
            face = Face(complex(*entry["centre"]), complex(*entry["reach"]))
            face.check_fits(size)
            data = zlib.decompressobj().decompress(base64.b64decode(entry["labels"]), WIDE_SIDE**2)
            labels = np.frombuffer(data, np.uint8).reshape(isqrt(len(data)), -1)
            if labels.shape in _SHAPES and labels.max() < LABEL_COUNT:
                return cls(str(entry["photo"]), face, labels)
        return None


def _digest(photo: Photo) -> str:
    step = 1 + max(photo.size) // _SAMPLES
    return hashlib.sha256(photo.raster.colours[::step, ::step].tobytes()).hexdigest()[:16]
