"""Carrying a hair colour into the photo: the generator's colour on the photo's own strands."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from ..labels import MASK_SIDE, Label
from ..models.compact import CompactModels
from ..nets.layers import resize
from ..photo.face import Face
from ..style import HAIR_COLOURS
from .change import Change
from .colour import blur, from_lab, grown, mix, ramp, resized, spread, to_float, to_lab

_WIDER = 1.75  # long hair and buns reach past the aligned crop
_SIDE = 896
_MIN_PIXELS = 200


@dataclass(frozen=True)
class Hair:
    """The hair in a frame wider than the crop."""

    frame: Face
    matte: np.ndarray  # how much of each pixel is hair
    lab: np.ndarray  # the hair's own CIELAB colour at each pixel, with the backdrop taken out
    mean: np.ndarray | None  # None for a head with no hair in sight

    @classmethod
    def find(
        cls, models: CompactModels, pixels: np.ndarray, face: Face, crop: np.ndarray
    ) -> "Hair":
        frame = face.scaled(_WIDER)
        wide = frame.crop(pixels, _SIDE)
        odds = _odds(models, resized(wide, 640), _SIDE)
        inner = (slice((_SIDE - MASK_SIDE) // 2, (_SIDE + MASK_SIDE) // 2),) * 2
        edge = np.minimum(np.arange(MASK_SIDE), np.arange(MASK_SIDE)[::-1])
        trust = ramp(np.minimum.outer(edge, edge), 0, 40)
        odds[inner] = mix(odds[inner], _odds(models, resized(crop, MASK_SIDE), MASK_SIDE), trust)
        odds *= grown(_touching(odds > 0.3, inner), 8)  # and not a neighbour's hair

        picture = to_float(wide)
        inside, outside = grown(odds > 0.6, -2.5), grown(odds < 0.15, -3)
        hair, backdrop = spread(picture, inside, 4), spread(picture, outside, 3)
        # An edge pixel is hair as far as it lies from the backdrop's colour to the hair's.
        contrast = np.square(hair - backdrop).sum(axis=2)
        along = ((picture - backdrop) * (hair - backdrop)).sum(axis=2) / (contrast + 1e-4)
        by_colour = np.clip(1.15 * along - 0.05, 0, 1) * ramp(blur(grown(odds, 2), 2), 0.02, 0.4)
        matte = mix(ramp(odds, 0.3, 0.9), by_colour, ramp(contrast, 0.01, 0.08))
        core = ramp(blur(inside, 1.5), 0.5, 1)
        matte = np.maximum(matte, core)
        lab = to_lab(mix(hair, picture, np.maximum(core, matte**4)))
        mean = lab[inside > 0].mean(axis=0) if inside.sum() >= _MIN_PIXELS else None
        return cls(frame, matte, lab, mean)

    def colour_change(self, style: Mapping[str, float]) -> np.ndarray:
        """The CIELAB step that the hair sliders ask for. Several colours mix."""
        shares = np.array([style.get(name, 0) for name in HAIR_COLOURS])
        if self.mean is None:
            return np.zeros(3, np.float32)
        steps = np.array(list(HAIR_COLOURS.values())) - self.mean
        return (shares @ steps / max(1, shares.sum())).astype(np.float32)

    def recolour(
        self, step: np.ndarray, before: np.ndarray, after: np.ndarray, side: int
    ) -> Change:
        """`before` and `after` are the generator's hair, as CIELAB over the crop."""
        assert self.mean is not None
        lab, matte = resized(self.lab, side), resized(self.matte, side)
        # The generator says where the new colour runs lighter or darker; the slider sets its mean.
        inner = round(side / _WIDER / 2) * 2
        margin = (side - inner) // 2
        shading = np.pad(resized(after - before, inner), [(margin, margin)] * 2 + [(0, 0)], "edge")
        shading = 0.5 * (shading - np.average(shading, axis=(0, 1), weights=matte))

        old, new = self.mean + (4, 0, 0), self.mean + step + (4, 0, 0)
        light = (lab[..., 0] + 4) / float(old[0])
        # Light hair has less contrast for its brightness than dark hair.
        softening = float(np.clip(old[0] / new[0], 0.1, 2) ** 0.55)
        shade = light**softening
        shade /= np.average(shade, weights=matte)
        result = np.empty_like(lab)
        result[..., 0] = _soft_ceiling(shade * (float(new[0]) + shading[..., 0]) - 4, lab[..., 0])
        amount = min(1.0, float(np.linalg.norm(step)) / 25)
        vivid = (np.minimum(shade, 1.15) ** 0.7)[..., None]
        tint = mix(
            lab[..., 1:] - self.mean[1:], 0 * lab[..., 1:], np.full_like(shade, 0.75 * amount)
        )
        result[..., 1:] = tint + self.mean[1:] + (step[1:] + shading[..., 1:]) * vivid
        offset = (from_lab(result) - from_lab(lab)) * matte[..., None]
        alpha = (matte > 0.01) * _fade_at_border(side)
        return Change(self.frame, alpha, np.ones_like(matte), offset)


def hair_field(picture: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The broad CIELAB colour of a render's hair, extended over the whole crop."""
    hair = grown(resized((labels == Label.HAIR).astype(np.float32), 128) > 0.9, -4)
    return spread(to_lab(resized(picture, 128)), hair, 24)


def _soft_ceiling(lightness: np.ndarray, original: np.ndarray) -> np.ndarray:
    knee = np.maximum(original, 75)
    room = 100.5 - knee
    return np.minimum(lightness, knee) + room * np.tanh(np.maximum(lightness - knee, 0) / room)


def _fade_at_border(side: int) -> np.ndarray:
    edge = ramp(np.minimum(np.arange(side), np.arange(side)[::-1]), 0, side / 12)
    return np.outer(edge, edge)


def _odds(models: CompactModels, pixels: np.ndarray, side: int) -> np.ndarray:
    odds = models.parser(models.picture(pixels)).softmax(dim=1)[:, Label.HAIR, None]
    return resize(odds, side)[0, 0].cpu().numpy()


def _touching(region: np.ndarray, box: tuple[slice, ...]) -> np.ndarray:
    _, blobs = cv2.connectedComponents(region.astype(np.uint8))
    return region & np.isin(blobs, np.unique(blobs[box]))
