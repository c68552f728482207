"""Carrying a hair colour into the photo: the generator's shading on the photo's own strands."""

from collections.abc import Mapping

import cv2
import numpy as np

from ..labels import Label
from ..sliders.table import HAIR_COLOURS
from .change import Change
from .fields import blur, from_lab, grown, ramp, resized, scaled, spread, to_float, to_lab
from .hair import WIDER, Hair
from .views import View

_GREYING = 0.7  # how grey the oldest age turns hair that has no colour chosen
_WHOLE_DYE = 25  # the CIELAB distance past which little of the old colour shows


def wants_dye(style: Mapping[str, float]) -> bool:
    return bool(_shares(style).any())


def _shares(style: Mapping[str, float]) -> np.ndarray:
    """Several colours mix, and age greys."""
    shares = np.array([style.get(name, 0.0) for name in HAIR_COLOURS])
    greying = _GREYING * max(0, style.get("age", 0)) ** 1.5 * max(0, 1 - shares.sum())
    shares[list(HAIR_COLOURS).index("hair-gray")] += greying
    return shares / max(1, shares.sum())


def colour_step(colour: np.ndarray | None, style: Mapping[str, float]) -> np.ndarray:
    """The CIELAB step that the sliders ask of hair that has this colour, if there is any hair."""
    if colour is None:
        return np.zeros(3, np.float32)
    return (_shares(style) @ (np.array(list(HAIR_COLOURS.values())) - colour)).astype(np.float32)


def dye(hair: Hair, step: np.ndarray, before: View, after: View, side: int) -> Change:
    """`before` and `after` are the generator's pictures in the old colour and the new."""
    lab, matte, depth = (resized(field, side) for field in (hair.lab, hair.matte, hair.depth))
    amount = min(1.0, float(np.linalg.norm(step)) / _WHOLE_DYE)
    old_mean, new_mean = hair.mean.tolist(), (hair.mean + step).tolist()

    def mean_of(field: np.ndarray) -> float:
        return float((field * matte).sum() / matte.sum())

    def centred(field: np.ndarray) -> np.ndarray:
        return field - mean_of(field)

    # The generator says where the new colour runs lighter or darker; the slider sets its mean.
    shading = _widened(_broad_colour(after) - _broad_colour(before), side)
    shading_l, *shading_ab = (0.4 * centred(channel) for channel in cv2.split(shading))
    old_l, *old_ab = cv2.split(lab)

    # The photo's light and strands, at the contrast that hair of the new lightness has.
    strands = centred(np.sqrt(old_l + 3))
    strands += 0.5 * (strands - blur(strands, 4))
    strands = 2 * np.tanh(strands / (2 * max(0.35, mean_of(strands**2) ** 0.5)))
    contrast = 5 + 0.42 * new_mean[0] - 0.0032 * new_mean[0] ** 2
    relief = (1 - amount) * centred(old_l) + amount * contrast * centred(strands)
    lightness = new_mean[0] + relief + shading_l
    if (lift := float(step[0])) > 0:
        # Roots and deep shadows stay dark. Where the photo is too dark to show strands at all,
        # the generator's stand in.
        lightness -= 0.4 * lift * centred(1 - depth)
        shadow = 1 - ramp(blur(old_l, 2), 0, 0.8 * old_mean[0] + 1)
        lightness -= 0.4 * shadow * np.maximum(lightness - old_l, 0)
        blank = 1 - ramp(blur(np.abs(old_l - blur(old_l, 2)), 4), 0.2, 1.6)
        lightness += (
            min(1.3, lift / 30) * blank * _widened(_strands(after), side, cv2.BORDER_REFLECT)
        )
    lightness = lightness.clip(0, 100)

    # Hair has less colour in its shadows.
    was_vivid, vivid = (
        np.minimum((field + 2) / (mean[0] + 2), 1.1) ** 0.8
        for field, mean in ((old_l, old_mean), (lightness, new_mean))
    )
    chroma = [
        (new + shade) * vivid + (1 - 0.75 * amount) * (channel - old * was_vivid)
        for channel, shade, old, new in zip(
            old_ab, shading_ab, old_mean[1:], new_mean[1:], strict=True
        )
    ]
    dyed = from_lab(cv2.merge([lightness, *(old_ab if hair.grey else chroma)]))
    # Detail finer than these fields darkens with the hair.
    fade = matte * min(0.7, max(0.0, -lift / (old_mean[0] + 1)))
    offset = scaled(dyed - from_lab(lab), matte) + scaled(
        to_float(resized(hair.pixels, side)), fade
    )
    return Change(hair.frame, matte > 0, fade, offset)


def _broad_colour(render: View) -> np.ndarray:
    """The CIELAB colour of a render's hair, extended over the whole crop."""
    hair = resized(grown(render.labels == Label.HAIR, -4), 128)
    return spread(to_lab(to_float(resized(render.picture, 128))), hair, 24)


def _strands(render: View) -> np.ndarray:
    lightness = to_lab(to_float(resized(render.picture, min(512, len(render.picture)))))[..., 0]
    hair = resized(blur(grown(render.labels == Label.HAIR, -4), 2), len(lightness))
    return (lightness - blur(lightness, 8)) * hair


def _widened(field: np.ndarray, side: int, border: int = cv2.BORDER_REPLICATE) -> np.ndarray:
    margin = round(len(field) * (WIDER - 1) / 2)
    return resized(cv2.copyMakeBorder(field, margin, margin, margin, margin, border), side)
