"""Finding the hair in a photo, strand by strand as far as its colour allows."""

from typing import NamedTuple

import numpy as np

from ..imageops.colour import to_float, to_lab
from ..imageops.filters import blur, mix, normalised_blur, resized, smoothstep
from ..imageops.morphology import connected_to, dilate, erode, feather, off_the_border
from ..labels import MASK_SIDE, Label
from ..models.model_set import ModelSet
from ..nets.layers import resize
from ..photo.face import Face
from ..photo.photo import Photo

WIDER = 1.75  # long hair and buns reach past the aligned crop
_SIDE = round(WIDER * MASK_SIDE)
_CROP = (slice((_SIDE - MASK_SIDE) // 2, (_SIDE + MASK_SIDE) // 2),) * 2
_MIN_PIXELS = 200


class Hair(NamedTuple):
    """The hair in a frame wider than the crop."""

    frame: Face
    pixels: np.ndarray
    grey: bool  # the photo is black and white
    matte: np.ndarray  # how much of each pixel is hair


def in_crop(field: np.ndarray) -> np.ndarray:
    """The aligned crop's part of a field over the hair's frame."""
    margin = round(len(field) * (1 - 1 / WIDER) / 2)
    return field[margin:-margin, margin:-margin]


def find_hair(
    models: ModelSet, photo: Photo, face: Face, mask: np.ndarray, corrected: np.ndarray
) -> Hair:
    """Where `corrected` is true, the mask has the say."""
    frame = face.scaled(WIDER)
    wide = frame.crop(photo.pixels, _SIDE)
    probability = _probability_of_hair(models, resized(wide, 640), _SIDE)
    probability[_CROP] = mix(
        probability[_CROP],
        _probability_of_hair(models, wide[_CROP], MASK_SIDE),
        off_the_border(MASK_SIDE, 40),
    )
    if corrected.any():
        said = blur((mask == Label.HAIR).astype(np.float32), 1.5)
        probability[_CROP] = mix(probability[_CROP], said, feather(corrected, 6, 12))
    probability *= dilate(
        connected_to(probability > 0.3, np.pad(np.ones_like(mask, bool), _CROP[0].start)), 8
    )  # and not a neighbour's hair
    picture = to_float(wide)
    if (probability > 0.6).sum() >= _MIN_PIXELS:  # the parser counts ribbons and flowers in with it
        chroma = to_lab(blur(picture, 1))[..., 1:]
        probability *= 1 - smoothstep(
            np.linalg.norm(chroma - np.median(chroma[probability > 0.6], axis=0), axis=2), 26, 38
        )
    inside, outside = erode(probability > 0.6, 2.5), erode(probability < 0.15, 3)
    if inside.sum() < _MIN_PIXELS:
        return Hair(frame, wide, photo.grey, np.zeros_like(probability))

    hair, backdrop = normalised_blur(picture, inside, 4), normalised_blur(picture, outside, 3)
    # An edge pixel is hair as far as it lies from the backdrop's colour to the hair's.
    contrast = np.square(hair - backdrop).sum(axis=2)
    along = ((picture - backdrop) * (hair - backdrop)).sum(axis=2) / (contrast + 1e-4)
    by_colour = np.clip(along, 0, 1) * smoothstep(blur(dilate(probability, 2), 2), 0.02, 0.5)
    matte = mix(
        smoothstep(blur(probability, 1.5), 0.15, 0.95), by_colour, smoothstep(contrast, 0.02, 0.12)
    )
    core = smoothstep(blur(inside, 3), 0.55, 1)
    matte = np.maximum(matte, core) * off_the_border(_SIDE, 40)
    return Hair(frame, wide, photo.grey, matte)


def _probability_of_hair(models: ModelSet, pixels: np.ndarray, side: int) -> np.ndarray:
    probability = models.parser(models.picture(pixels)).softmax(dim=1)[:, Label.HAIR, None]
    return resize(probability, side)[0, 0].cpu().numpy()
