"""Single hairs, which are too fine for the generator. They are traced along what it drew."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from ..box import Box
from ..imageops.colour import FLARE, as_rgb, luminance
from ..imageops.filters import FIELD_SIDE, gaussian, normalised_blur, scaled, smoothstep
from ..photo.face import Face
from .roi import ROI

_KNOTS = 13  # along a strand
TAPER = np.sin(np.linspace(0, np.pi, _KNOTS, dtype=np.float32)).clip(0) ** 0.6
_TIGHTEST = 0.14  # the bend at a knot, in radians
_BATCH = 500  # strands at a time, so that the work stays in the CPU's cache


class Growth(NamedTuple):
    """A kind of hair. Sizes are shares of the side of the frame that it is sown over."""

    seeds: int
    length: float
    width: float
    stray: float  # the spread of their directions, in radians
    contrast: float  # the spread of their brightness, as a logarithm

    def wider(self, factor: float) -> "Growth":
        """The same hair, over a wider frame."""
        seeds = round(self.seeds * factor**2)
        return self._replace(seeds=seeds, length=self.length / factor, width=self.width / factor)

    def cover(self, density: np.ndarray) -> np.ndarray:
        """The share of each pixel that strands would hide, on average."""
        area = 0.6 * self.length * self.width * _vigour(density) ** 2
        return 1 - np.exp(-self.seeds * density * area)


SCALP = Growth(30_000, 0.1, 0.0007, 0.08, 0.42)
BROW = Growth(135_000, 0.03, 0.0008, 0.18, 0.3)
BEARD = Growth(380_000, 0.019, 0.00048, 0.45, 0.75)


class Strands(NamedTuple):
    paths: np.ndarray  # strands × knots, as x + iy from 0 to 1 across a frame
    inks: np.ndarray  # strands × knots × 4: the colour times the width, and the width

    def onto(self, pixels: np.ndarray, frame: Face, box: Box, softness: float) -> None:
        """In place. `pixels` are the box of a picture in which the frame lies."""
        if not len(self.paths):
            return
        shrink = max(1, softness / 0.9)  # no finer than they are sharp
        size = [max(2, round(side / shrink)) for side in box.size]
        paths = frame.centre + frame.reach * (2 * self.paths - 1 - 1j) - complex(box.left, box.top)
        paths, ink = (paths + 0.5 + 0.5j) / shrink - 0.5 - 0.5j, np.zeros((*size[::-1], 4), "f4")
        lengths = np.abs(np.diff(paths)).sum(axis=1)
        for batch in np.array_split(np.argsort(lengths), 1 + len(paths) // _BATCH):
            count = max(_KNOTS, round(1.2 * lengths[batch].max()))
            weight = lengths[batch, None, None] * (frame.side / shrink / count)
            _splat(ink, paths[batch], self.inks[batch] * weight, count)
        ink = gaussian(ink, softness / shrink)
        depth = ink[..., 3] + np.float32(1e-6)
        passed = np.exp(-depth)
        own = ink[..., :3] * as_rgb(255 * (1 - passed) / depth)
        passed, own = (cv2.resize(x, box.size) for x in (passed, own))
        pixels[:] = cv2.add(pixels * as_rgb(passed), own, dtype=cv2.CV_8U)


def traced(
    growth: Growth, roi: ROI, density: np.ndarray, slope: np.ndarray, colour: np.ndarray
) -> Strands:
    """The fields cover the region of interest. Each hair has its own place, whatever that is."""
    seeds, luck, traits = _sown(growth.seeds)
    seeds = (seeds - complex(roi.box.left, roi.box.top) / FIELD_SIDE) * roi.zoom
    inside = np.maximum(np.abs(seeds.real - 0.5), np.abs(seeds.imag - 0.5)) < 0.5
    # Each fades in as the density passes its luck, so a nudge of a slider stays a nudge.
    presence = np.clip(8 * (_at(density, seeds) - luck), 0, 1) * inside
    seeds, presence, traits = (x[..., presence[:, 0] > 0, :] for x in (seeds, presence, traits))
    size, turn, curl, light, girth = traits
    vigour = _vigour(_at(density, seeds))
    straightness = np.clip(2.5 * np.linalg.norm(_at(slope, seeds), axis=2), 0.2, 1)
    length = growth.length * roi.zoom * straightness * vigour * (0.85 + 0.26 * size)
    turn, curl = growth.stray * turn * np.abs(turn) ** 0.4, growth.stray * curl
    up, down = (_followed(slope, seeds, way * length / _KNOTS, turn, way * curl) for way in (-1, 1))
    paths = np.hstack([*up[:0:-1], *down])

    width = growth.width * roi.zoom * np.exp(0.35 * girth) * presence * vigour * TAPER
    width *= smoothstep(_at(roi.blur(density, 5), paths), -0.05, 0.15)
    colours, gain = _at(colour, paths), np.exp(growth.contrast * (light[..., None] - 0.3))
    grey = colours.mean(axis=2, keepdims=True) + 0.01
    shine = (0.75 * colours + 0.25 * grey) * (1 + FLARE / grey)  # paler than the hair
    # Light from deeper in has met more pigment.
    deep = colours * gain.clip(0, 1) * ((colours + 0.01) / grey) ** (0.9 * (1 - gain).clip(0))
    colours = (deep + shine * (gain - 1).clip(0)).clip(0, 1)
    return Strands(paths, np.dstack([colours * width[..., None], width]).astype(np.float32))


def slope_of(picture: np.ndarray, hair: np.ndarray, radius: float) -> np.ndarray:
    """The structure tensor's direction, as long as the lines there agree on it."""
    light = luminance(picture)
    x, y = (cv2.Scharr(light - gaussian(light, 1.5), -1, *axis) for axis in ((1, 0), (0, 1)))
    tensor = cv2.merge([x * x - y * y, 2 * x * y, energy := x * x + y * y])
    # Weighed by their contrast, the hair's outline would outvote its strands.
    tensor = normalised_blur(scaled(tensor, 1 / (gaussian(energy, 2) + 1e-4)), hair + 1e-6, radius)
    return tensor[..., :2] / (tensor[..., 2:] + np.float32(1e-9))


def slope_at(lean: np.ndarray) -> np.ndarray:
    """Of hair that leans so many radians clockwise from upright."""
    return np.dstack([np.cos(2 * lean), np.sin(2 * lean)]).astype(np.float32)


def _vigour(density: np.ndarray) -> np.ndarray:
    """Where hairs are sparse, they are small."""
    return 0.4 + 0.6 * density


@cache
def _sown(count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    random = np.random.RandomState(0)
    x, y, luck = random.rand(3, count, 1).astype(np.float32)
    return x + 1j * y, luck, random.randn(5, count, 1).clip(-2.2, 2.2).astype(np.float32)


def _followed(
    slope: np.ndarray, seeds: np.ndarray, step: np.ndarray, turn: np.ndarray, curl: np.ndarray
) -> list[np.ndarray]:
    points, heading = [seeds], np.full_like(turn, np.pi / 2)
    for knot in range(_KNOTS // 2):
        lines = _at(slope, points[-1])
        # A line runs both ways, so the bend is to whichever is nearer.
        bend = (np.arctan2(lines[..., 1], lines[..., 0]) / 2 - heading) % np.pi - np.pi / 2
        heading = heading + (bend.clip(-_TIGHTEST, _TIGHTEST) if knot else bend)
        points.append(points[-1] + step * np.exp(1j * (heading + turn + curl * knot / 4)))
    return points


def _at(field: np.ndarray, points: np.ndarray) -> np.ndarray:
    side = len(field)
    x, y = ((axis * side).clip(0, side - 1).astype(int) for axis in (points.real, points.imag))
    return field[y, x]


def _splat(ink: np.ndarray, paths: np.ndarray, inks: np.ndarray, count: int) -> None:
    """Each of so many points along a path shares its ink between the four pixels round it."""
    size, (height, width, _) = (count, len(paths)), ink.shape
    points = cv2.resize(np.dstack([paths.real, paths.imag]).astype(np.float32), size)
    x, y = cv2.blur(points, (count // _KNOTS, 1)).reshape(-1, 2).T
    inside = (x >= 0) & (y >= 0) & (x < width - 1) & (y < height - 1)
    (right, column), (down, row) = np.modf(x[inside]), np.modf(y[inside])
    # As complex numbers, two channels are added at once.
    values = cv2.resize(inks.astype(np.float32), size).reshape(-1, 4)[inside].view(np.complex64)
    cell, pairs = 2 * (row.astype(int) * width + column.astype(int)), ink.view(np.complex64).ravel()
    for dy, dx, pair in np.ndindex(2, 2, 2):
        share = (down if dy else 1 - down) * (right if dx else 1 - right)
        np.add.at(pairs, cell + 2 * (dy * width + dx) + pair, share * values[:, pair])
