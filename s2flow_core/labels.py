"""The 19 mask labels, in CelebAMask-HQ's order. Left and right are the subject's."""

from enum import IntEnum
from functools import cache
from math import isqrt

import cv2
import numpy as np

MASK_SIDE = 512
CROP_SIDE = 1024
WIDE_SIDE = 3 * MASK_SIDE


class Label(IntEnum):
    BACKGROUND = 0
    SKIN = 1
    NOSE = 2
    GLASSES = 3
    LEFT_EYE = 4
    RIGHT_EYE = 5
    LEFT_BROW = 6
    RIGHT_BROW = 7
    LEFT_EAR = 8
    RIGHT_EAR = 9
    MOUTH = 10
    UPPER_LIP = 11
    LOWER_LIP = 12
    HAIR = 13
    HAT = 14
    EARRING = 15
    NECKLACE = 16
    NECK = 17
    CLOTHES = 18


LABEL_COUNT = len(Label)

EYES = (Label.LEFT_EYE, Label.RIGHT_EYE)
BROWS = (Label.LEFT_BROW, Label.RIGHT_BROW)
EARS = (Label.LEFT_EAR, Label.RIGHT_EAR)
LIPS_AND_MOUTH = (Label.MOUTH, Label.UPPER_LIP, Label.LOWER_LIP)
FEATURES = (Label.NOSE, *EYES, *BROWS, *LIPS_AND_MOUTH)
FACE = (Label.SKIN, Label.GLASSES, *FEATURES)
LIPS = (Label.UPPER_LIP, Label.LOWER_LIP)
BARE = (Label.SKIN, Label.NOSE, Label.NECK, *EARS)
WORN = (Label.GLASSES, Label.HAIR, Label.HAT, Label.EARRING, Label.NECKLACE)
HEADWEAR = (Label.HAIR, Label.HAT)
SURROUNDINGS = (Label.BACKGROUND, Label.CLOTHES)


class Region(IntEnum):
    """What the segmenter tells apart."""

    BACKGROUND = 0
    FACE = 1
    NECK = 2
    HAIR = 3
    HEADWEAR = 4
    CLOTHES = 5
    OCCLUDER = 6  # a hand, or anything held or worn in front
    NEIGHBOUR = 7


LABELS_OF = {
    Region.BACKGROUND: (Label.BACKGROUND,),
    Region.FACE: (*FACE, *EARS, Label.EARRING),
    Region.NECK: (Label.NECK, Label.NECKLACE),
    Region.HAIR: (Label.HAIR,),
    Region.HEADWEAR: (Label.HAT,),
    Region.CLOTHES: (Label.CLOTHES,),
}
REGION_OF = np.array([next(r for r, x in LABELS_OF.items() if y in x) for y in Label], np.uint8)

_PAIRS = dict((EYES, BROWS, EARS))
_OTHER_SIDE = _PAIRS | {right: left for left, right in _PAIRS.items()}
MIRRORED = np.array([_OTHER_SIDE.get(label, label) for label in Label], np.uint8)

# CelebAMask-HQ's own colours, which other tools for these masks expect.
PALETTE = np.array(
    [
        (0, 0, 0),
        (204, 0, 0),
        (76, 153, 0),
        (204, 204, 0),
        (51, 51, 255),
        (204, 0, 204),
        (0, 255, 255),
        (51, 255, 255),
        (102, 51, 0),
        (255, 0, 0),
        (102, 204, 0),
        (255, 255, 0),
        (0, 0, 153),
        (0, 0, 204),
        (255, 51, 153),
        (0, 204, 204),
        (0, 51, 0),
        (255, 153, 51),
        (0, 204, 0),
    ],
    np.uint8,
)


class Mask(bytes):
    """Labels that compare and hash by value."""

    @property
    def labels(self) -> np.ndarray:
        return np.frombuffer(self, np.uint8).reshape(isqrt(len(self)), -1)


def among(labels: np.ndarray, part: tuple[Label, ...]) -> np.ndarray:
    """As np.isin, in a fraction of its time."""
    return cv2.LUT(labels, _table_of(part)).view(bool).reshape(labels.shape)


@cache
def _table_of(part: tuple[Label, ...]) -> np.ndarray:
    return np.isin(np.arange(256), part).view(np.uint8)
