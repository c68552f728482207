"""Single hairs, which are too fine for the generator. They are traced along what it drew."""

from typing import NamedTuple

import cv2
import numpy as np

from ..box import Box
from ..imageops.colour import FLARE, as_rgb, luminance
from ..imageops.filters import blur, gaussian, normalised_blur, scaled, smoothstep
from ..photo.face import Face

_KNOTS = 13  # along a strand
_SEEDS = 150_000  # over the aligned crop


class Growth(NamedTuple):
    """A kind of hair. Sizes are shares of the aligned crop's side."""

    length: float
    width: float
    stray: float  # the spread of their directions, in radians
    contrast: float  # the spread of their brightness, as a logarithm
    crowding: float  # times the usual number of seeds


SCALP = Growth(0.1, 0.0007, 0.08, 0.42, 0.2)
BROW = Growth(0.022, 0.0007, 0.2, 0.4, 0.9)
BEARD = Growth(0.022, 0.0006, 0.3, 0.65, 1.6)


class Strands(NamedTuple):
    paths: np.ndarray  # strands × knots, as x + iy from 0 to 1 across a frame
    inks: np.ndarray  # strands × knots × 4: the colour times the width, and the width

    def onto(self, pixels: np.ndarray, frame: Face, box: Box, softness: float) -> np.ndarray:
        """`pixels` are the box of a picture in which the frame lies."""
        if not len(self.paths):
            return pixels
        paths = frame.centre + frame.reach * (2 * self.paths - 1 - 1j) - complex(box.left, box.top)
        length = np.abs(np.diff(paths)).sum(axis=1)
        size = (max(_KNOTS, round(1.2 * length.max())), len(paths))
        x, y = (
            cv2.blur(cv2.resize(axis.astype(np.float32), size), (size[0] // _KNOTS, 1)).ravel()
            for axis in (paths.real, paths.imag)
        )
        inks = cv2.resize(
            self.inks * np.float32(length * frame.side / size[0])[:, None, None], size
        )
        ink = gaussian(_splatted(x, y, inks.reshape(-1, 4), box), softness)
        depth = ink[..., 3] + np.float32(1e-6)
        passed = np.exp(-depth)
        own = ink[..., :3] * as_rgb(255 * (1 - passed) / depth)
        return cv2.add(pixels * as_rgb(passed), own, dtype=cv2.CV_8U)


def traced(
    growth: Growth, zoom: float, density: np.ndarray, slope: np.ndarray, colour: np.ndarray
) -> Strands:
    """The fields cover a frame, of which `zoom` would span the crop. Seeded, and so repeatable."""
    random = np.random.RandomState(0)
    x, y, luck, size = random.rand(4, round(_SEEDS * growth.crowding / zoom**2))
    seeds, traits = x + 1j * y, random.randn(4, len(x))
    # Each fades in as the density passes its luck, so a nudge of a slider stays a nudge.
    presence = np.clip(8 * (_at(density, seeds[:, None])[:, 0] - luck), 0, 1)
    seeds, size, presence, traits = (x[..., presence > 0] for x in (seeds, size, presence, traits))
    if not len(seeds):
        return Strands(np.zeros((0, _KNOTS), complex), np.zeros((0, _KNOTS, 4), np.float32))
    turn, curl, light, girth = traits[:, :, None]
    vigour = 0.4 + 0.6 * _at(density, seeds[:, None])  # where they are sparse, they are small
    straightness = np.clip(2.5 * np.linalg.norm(_at(slope, seeds[:, None]), axis=2), 0.2, 1)
    step = growth.length * zoom * straightness * vigour * (0.4 + 0.9 * size[:, None]) / _KNOTS
    halves = []
    for way in (-1, 1):
        points, heading = [seeds[:, None]], np.full((len(seeds), 1), 1j)
        for knot in range(_KNOTS // 2):
            lines = _at(slope, points[-1]) @ np.array([1, 1j])
            along = 1j * np.exp(0.5j * np.angle(lines))
            bend = np.arctan(np.tan(np.angle(along / heading)))  # whichever way round is nearer
            heading = heading * np.exp(1j * (bend.clip(-0.14, 0.14) if knot else bend))
            stray = growth.stray * (turn * np.abs(turn) ** 0.4 + curl * way * knot / 4)
            points.append(points[-1] + way * step * heading * np.exp(1j * stray))
        halves.append(points)
    paths = np.hstack([*halves[0][:0:-1], *halves[1]])
    taper = np.sin(np.linspace(0, np.pi, _KNOTS)).clip(0) ** 0.6
    taper = taper * smoothstep(_at(blur(density, 5 * zoom), paths), -0.05, 0.15)
    width = growth.width * zoom * np.exp(0.35 * girth) * presence[:, None] * vigour * taper
    colours, gain = (
        _at(colour, paths),
        np.exp(growth.contrast * (light.clip(-2, 2.2) - 0.3))[..., None],
    )
    shine = (0.6 * colours + 0.4 * colours.mean(axis=2, keepdims=True) + FLARE) * (gain - 1).clip(0)
    colours = (colours * gain.clip(0, 1) + shine).clip(0, 1)
    return Strands(paths, (np.dstack([colours, width * 0 + 1]) * width[..., None]).astype("f4"))


def slope_of(picture: np.ndarray, hair: np.ndarray, sigma: float) -> np.ndarray:
    """The structure tensor's direction, as long as the lines there agree on it."""
    light = luminance(picture)
    x, y = (cv2.Scharr(light - gaussian(light, 1.5), -1, *axis) for axis in ((1, 0), (0, 1)))
    tensor = cv2.merge([x * x - y * y, 2 * x * y, x * x + y * y])
    # Weighed by their contrast, the hair's outline would outvote its strands.
    tensor = normalised_blur(
        scaled(tensor, 1 / (gaussian(tensor[..., 2], 2) + 1e-4)), hair + 1e-6, sigma
    )
    return tensor[..., :2] / (tensor[..., 2:] + np.float32(1e-9))


def _at(field: np.ndarray, points: np.ndarray) -> np.ndarray:
    x, y = (
        np.clip(axis * len(field), 0, len(field) - 1).astype(int)
        for axis in (points.real, points.imag)
    )
    return field[y, x]


def _splatted(x: np.ndarray, y: np.ndarray, values: np.ndarray, box: Box) -> np.ndarray:
    """Each value is shared between the four pixels round its point."""
    width, height = box.size
    inside = (x >= 0) & (y >= 0) & (x < width - 1) & (y < height - 1)
    (right, column), (down, row) = np.modf(x[inside]), np.modf(y[inside])
    cell = row.astype(int) * width + column.astype(int)
    cells = np.concatenate([cell, cell + 1, cell + width, cell + width + 1])
    shares = np.stack([a * b for a in (1 - down, down) for b in (1 - right, right)])
    sums = [np.bincount(cells, (shares * v).ravel(), width * height) for v in values[inside].T]
    return cv2.merge([each.astype(np.float32).reshape(height, width) for each in sums])
