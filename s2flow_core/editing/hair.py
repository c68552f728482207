"""Finding the hair in a photo, strand by strand as far as its colour allows."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..labels import EARS, MASK_SIDE, Label
from ..models.model_set import ModelSet
from ..nets.layers import resize
from ..photo.face import Face
from ..photo.photo import Photo
from .fields import (
    around,
    blur,
    grown,
    mix,
    off_the_border,
    ramp,
    resized,
    spread,
    to_float,
    to_lab,
)

WIDER = 1.75  # long hair and buns reach past the aligned crop
_SIDE = round(WIDER * MASK_SIDE)
_CROP = (slice((_SIDE - MASK_SIDE) // 2, (_SIDE + MASK_SIDE) // 2),) * 2
_MIN_PIXELS = 200


@dataclass(frozen=True)
class Hair:
    """The hair in a frame wider than the crop."""

    frame: Face
    pixels: np.ndarray
    grey: bool  # the photo is black and white
    matte: np.ndarray  # how much of each pixel is hair
    lab: np.ndarray  # the hair's own CIELAB colour at each pixel, with the backdrop taken out
    depth: np.ndarray  # 0 where hair meets skin, 1 well away from there
    mean: np.ndarray


def find_hair(
    models: ModelSet,
    photo: Photo,
    face: Face,
    mask: np.ndarray,
    corrected: np.ndarray,
) -> Hair | None:
    """None for a head with no hair in sight. Where `corrected` is true, the mask has the say."""
    frame = face.scaled(WIDER)
    wide = frame.crop(photo.pixels, _SIDE)
    odds = _odds(models, resized(wide, 640), _SIDE)
    odds[_CROP] = mix(
        odds[_CROP], _odds(models, wide[_CROP], MASK_SIDE), off_the_border(MASK_SIDE, 40)
    )
    if corrected.any():
        said = blur((mask == Label.HAIR).astype(np.float32), 1.5)
        odds[_CROP] = mix(odds[_CROP], said, around(corrected, 6, 12))
    odds *= grown(_reaching_the_crop(odds > 0.3), 8)  # and not a neighbour's hair
    picture = to_float(wide)
    if (odds > 0.6).sum() >= _MIN_PIXELS:  # the parser counts ribbons and flowers in with it
        chroma = to_lab(blur(picture, 1))[..., 1:]
        odds *= 1 - ramp(
            np.linalg.norm(chroma - np.median(chroma[odds > 0.6], axis=0), axis=2), 26, 38
        )
    inside, outside = grown(odds > 0.6, -2.5), grown(odds < 0.15, -3)
    if inside.sum() < _MIN_PIXELS:
        return None

    hair, backdrop = spread(picture, inside, 4), spread(picture, outside, 3)
    # An edge pixel is hair as far as it lies from the backdrop's colour to the hair's.
    contrast = np.square(hair - backdrop).sum(axis=2)
    along = ((picture - backdrop) * (hair - backdrop)).sum(axis=2) / (contrast + 1e-4)
    by_colour = np.clip(along, 0, 1) * ramp(blur(grown(odds, 2), 2), 0.02, 0.5)
    matte = mix(ramp(blur(odds, 1.5), 0.15, 0.95), by_colour, ramp(contrast, 0.02, 0.12))
    core = ramp(blur(inside, 3), 0.55, 1)
    matte = np.maximum(matte, core) * off_the_border(_SIDE, 40)
    # Short of the core, a pixel that leans to the backdrop is thin hair, not a highlight.
    lab = to_lab(mix(hair, picture, np.maximum(core, 0.8 * ramp(along, 0.85, 1.05) * matte)))
    skin = np.zeros_like(matte)
    skin[_CROP] = np.isin(mask, (Label.SKIN, Label.NECK, *EARS))
    depth = 1 - ramp(blur(skin, 7), 0, 0.5)
    return Hair(frame, wide, photo.grey, matte, lab, depth, lab[inside > 0].mean(axis=0))


def _odds(models: ModelSet, pixels: np.ndarray, side: int) -> np.ndarray:
    odds = models.parser(models.picture(pixels)).softmax(dim=1)[:, Label.HAIR, None]
    return resize(odds, side)[0, 0].cpu().numpy()


def _reaching_the_crop(region: np.ndarray) -> np.ndarray:
    _, blobs = cv2.connectedComponents(region.astype(np.uint8))
    return region & np.isin(blobs, np.unique(blobs[_CROP]))
