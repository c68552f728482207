"""Pixels as a file holds them, and their way to and from the sRGB bytes that editing works on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from ..imageops.filters import shrunk
from .colour import Model, converter, is_srgb
from .hdr import Hdr

_BAND_PIXELS = 2**20
_MODELS: dict[int, Model] = {1: "L", 3: "RGB", 4: "CMYK"}
_REPLACED = 32  # a pixel that changes by this many levels keeps nothing of what it was


@dataclass(frozen=True, eq=False)
class Raster:
    colours: np.ndarray = field(repr=False)  # H×W×1, 3 or 4, of 8 or 16 bits, upright
    alpha: np.ndarray | None = field(default=None, repr=False)  # H×W, of the same depth
    profile: bytes | None = field(default=None, repr=False)
    hdr: Hdr | None = None  # in place of a profile, for 16-bit RGB

    @property
    def model(self) -> Model:
        return _MODELS[self.colours.shape[2]]

    @property
    def is_deep(self) -> bool:
        return self.colours.dtype == np.uint16

    @property
    def top(self) -> int:
        return np.iinfo(self.colours.dtype).max

    def bands(self) -> Iterator[slice]:
        """Rows to work on at a time, so that a large photo is never copied in a wider type."""
        height, width = self.colours.shape[:2]
        rows = max(1, _BAND_PIXELS // width)
        return (slice(top, top + rows) for top in range(0, height, rows))

    def samples(self, band: slice = slice(None)) -> np.ndarray:
        """Colours and alpha together."""
        colours = self.colours[band]
        return colours if self.alpha is None else np.dstack([colours, self.alpha[band]])

    def mapped(self, change: Callable[[np.ndarray], np.ndarray]) -> "Raster":
        alpha = None if self.alpha is None else change(self.alpha)
        return replace(self, colours=np.atleast_3d(change(self.colours)), alpha=alpha)

    def within(self, longest_side: int | None) -> "Raster":
        """Made smaller, if it is larger."""
        scale = (longest_side or np.inf) / max(self.colours.shape[:2])
        if scale >= 1:
            return self
        small = self.mapped(lambda samples: shrunk(samples, scale))
        if self.alpha is not None:  # what lies under clear pixels must not bleed into the rest
            weight = self.alpha + np.float32(1e-3)
            total = shrunk(weight, scale)
            for index, channel in enumerate(cv2.split(self.colours)):
                mean = shrunk(channel * weight, scale) / total
                small.colours[..., index] = np.rint(mean).clip(0, self.top)
        return small

    def to_srgb(self) -> np.ndarray:
        """H×W×3 bytes. For an ordinary photo that is the same array."""
        if self.model == "RGB" and not self.hdr and is_srgb(self.profile):
            return as_bytes(self.colours)
        convert = converter(self.model, self.profile, to_srgb=True)
        pixels = np.empty((*self.colours.shape[:2], 3), np.uint8)
        for band in self.bands():
            colours = self.colours[band]
            pixels[band] = self.hdr.to_srgb(colours) if self.hdr else convert(as_bytes(colours))
        return pixels

    def edited(self, before: np.ndarray, after: np.ndarray) -> "Raster":
        """With the change between two sRGB pictures of it. Unchanged pixels stay exact."""
        if before is self.colours:
            return replace(self, colours=after)
        colours = self.colours.copy()
        for band in self.bands():
            changed = differing(before[band], after[band])
            if not changed.any():
                continue
            old, new = before[band][changed], after[band][changed]
            # What sRGB bytes miss, fine bits and wide colours, fades as the pixel is replaced.
            missed = colours[band][changed] - self._from_srgb(old)
            distance = np.abs(new.astype(np.float32) - old).max(axis=1, keepdims=True)
            values = self._from_srgb(new) + missed * (1 - distance / _REPLACED).clip(0)
            colours[band][changed] = np.rint(values).clip(0, self.top)
        return replace(self, colours=colours)

    def _from_srgb(self, pixels: np.ndarray) -> np.ndarray:
        """N×3 bytes as its own samples, not yet rounded."""
        if self.hdr:
            return self.hdr.from_srgb(pixels)
        convert = converter(self.model, self.profile, to_srgb=False)
        return np.float32(self.top // 255) * convert(pixels[None])[0]


def differing(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Which pixels differ in any channel."""
    return np.logical_or.reduce([first[..., i] != second[..., i] for i in range(first.shape[2])])


def has_no_colour(pixels: np.ndarray) -> bool:
    return all((row[:, 1:] == row[:, :2]).all() for row in pixels)


def as_bytes(samples: np.ndarray) -> np.ndarray:
    return samples if samples.dtype == np.uint8 else rescaled(samples, 16, np.uint8)


def rescaled(samples: np.ndarray, bits: int, kind: type[np.unsignedinteger]) -> np.ndarray:
    """From that many bits to the type's whole range."""
    levels = np.rint(np.linspace(0, np.iinfo(kind).max, 2**bits)).astype(kind)
    return levels[samples]
