"""Colour spaces, for float32 pictures in [0, 1]."""

import cv2
import numpy as np

FLARE = 0.06  # keeps ratios of near-black colours sane
SKIN_SHADOW = np.array([0.8, 1.05, 1.12], np.float32)  # what each channel loses: skin stays red
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def to_float(pixels: np.ndarray) -> np.ndarray:
    return pixels.astype(np.float32) * np.float32(1 / 255)


def from_hex(colour: str) -> np.ndarray:
    return to_float(np.frombuffer(bytes.fromhex(colour[1:]), np.uint8))


def to_lab(picture: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2Lab)


def from_lab(lab: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(lab, cv2.COLOR_Lab2RGB)


def mean_lab(pixels: np.ndarray, region: np.ndarray) -> np.ndarray:
    """The mean CIELAB colour of bytes under a region; mid-grey when that is empty."""
    chosen = pixels[region]
    if not len(chosen):
        return np.array([50, 0, 0], np.float32)
    return to_lab(to_float(chosen[None]))[0].mean(axis=0)


def luminance(picture: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def as_rgb(grey: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)


def tones_of(colours: np.ndarray, count: int = 12) -> np.ndarray:
    """The mean of N×3 colours in each of some equal shares, from darkest to lightest."""
    ranked = colours[np.argsort(colours @ _LUMA, kind="stable")]
    return np.array([part.mean(axis=0) for part in np.array_split(ranked, min(len(ranked), count))])


def gradient_map(light: np.ndarray, tones: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each brightness, what `values` has beside the tone of that brightness."""
    levels = np.linspace(0, 1, 256)
    table = np.stack([np.interp(levels, tones @ _LUMA, x) for x in values.T], axis=-1)
    return cv2.LUT(as_rgb(cv2.convertScaleAbs(light.clip(0), alpha=255)), table[None].astype("f4"))
