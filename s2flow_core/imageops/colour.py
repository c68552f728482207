"""Colour spaces, for float32 pictures in [0, 1]."""

import cv2
import numpy as np

FLARE = 0.06  # keeps ratios of near-black colours sane


def to_float(pixels: np.ndarray) -> np.ndarray:
    return pixels.astype(np.float32) * np.float32(1 / 255)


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
