"""Hair drawn strand by strand, so that its opacity is known. No public photos have a true one."""

from typing import NamedTuple

import cv2
import numpy as np

from ..imageops.filters import gaussian, resized, smoothstep

SIDE = 384
_FINER = 4  # it is drawn this much larger, so that a strand is thinner than a pixel

_FRACTION_BITS = 3


class _Style(NamedTuple):
    """Lengths are in pixels."""

    length: float
    width: float  # of a lock
    strands: int  # in a lock
    stray: float  # the spread of the locks' directions, in radians
    curl: float  # its radius
    pitch: float  # the length of one turn
    frizz: float


def noise(rng: np.random.Generator, cells: int | np.integer, side: int = SIDE) -> np.ndarray:
    values = rng.standard_normal((cells, cells), np.float32)
    return cv2.resize(values, (side, side), interpolation=cv2.INTER_CUBIC)


def hairpiece(rng: np.random.Generator) -> np.ndarray:
    """Bytes: the shade times the opacity; the opacity; and what an annotator would call hair."""
    depth = _depth(rng)
    dy, dx = np.gradient(gaussian(depth, 10))
    inward = (dx + 1j * dy) / (np.hypot(dx, dy) + 1e-6)
    canvas = np.zeros((_FINER * SIDE, _FINER * SIDE, 3), np.uint8)
    grown = rng.choice([_outline, _hairline, _stubble], p=[0.62, 0.26, 0.12])  # type: ignore[arg-type]
    core = grown(canvas, depth, inward, rng)
    shade, _, opacity = cv2.split(resized(canvas, SIDE).astype(np.float32))
    shade, opacity = (x + (1 - opacity / 255) * core * y for x, y in ((shade, 110), (opacity, 255)))
    labelled = np.maximum(gaussian(opacity, 5), 255 * smoothstep(depth, 0, 20))
    return np.dstack([shade, opacity, labelled]).round().clip(0, 255).astype(np.uint8)


def _depth(rng: np.random.Generator) -> np.ndarray:
    """How far each pixel is inside a random mass of hair. It is negative outside."""
    field = noise(rng, rng.integers(2, 5)) + rng.uniform(0, 0.25) * noise(rng, 8)
    inside = (field > np.quantile(field, rng.uniform(0.45, 0.7))).view(np.uint8)
    within, without = (cv2.distanceTransform(x, cv2.DIST_L2, 5) for x in (inside, 1 - inside))
    return within - without


def _outline(
    canvas: np.ndarray, depth: np.ndarray, inward: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Locks that lie along the edge or end at it, loose ones, and flyaways."""
    curl = _between(rng, 2, 14) * (rng.random() < 0.4)
    style = _Style(
        length=_between(rng, 30, 220),
        width=_between(rng, 3, 16) / (1 + curl / 12),
        strands=int(_between(rng, 8, 40)),
        stray=_between(rng, 0.02, 0.4),
        curl=curl,
        pitch=max(curl, 2) * _between(rng, 3.5, 16),
        frizz=_between(rng, 0.2, 3),
    )
    flow = inward * 1j * np.exp(1j * _between(rng, 0.05, 0.8) * noise(rng, 4))
    if rng.random() < 0.35:  # it falls one way, whatever its outline does
        flow = np.exp(1j * (rng.uniform(0, 7) + 0.35 * noise(rng, 4)))
    sheer = _between(rng, 6, 70)  # how far in the background shows through
    density = smoothstep(depth, -2, sheer) * smoothstep(depth, sheer + 30, sheer + 10)
    count = _between(rng, 1.5, 6) * density.sum() / (style.length * style.strands * 0.3)
    _locks(canvas, _seeds(density, count, rng), flow, style, rng)
    rim = np.exp(-((depth / 12) ** 2))
    loose = style._replace(length=_between(rng, 80, 330), stray=0.45, curl=_between(rng, 2, 14))
    loose = loose._replace(pitch=loose.curl * _between(rng, 5, 20), width=_between(rng, 2, 12))
    loose = loose._replace(strands=int(_between(rng, 10, 90)))
    _locks(canvas, _seeds(rim, _between(rng, 1.5, 18), rng), flow, loose, rng)
    flyaway = _Style(_between(rng, 25, 130), 0.5, 1, 0.6, _between(rng, 2, 9), 70, 3)
    _locks(canvas, _seeds(rim, _between(rng, 15, 900), rng), flow, flyaway, rng)
    gaps = gaussian(noise(rng, rng.integers(10, 40)), 1) * sheer * rng.uniform(0, 0.6)
    return smoothstep(depth + gaps * smoothstep(depth, 0, sheer), 0.6 * sheer, 1.2 * sheer + 2)


def _hairline(
    canvas: np.ndarray, depth: np.ndarray, inward: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Roots that thin out toward the skin, combed back from it or to one side."""
    sheer, turn = _between(rng, 12, 60), rng.uniform(-1.45, 1.45) + 0.25 * noise(rng, 5)
    depth = depth + noise(rng, 30) * sheer * rng.uniform(0, 0.2)
    density = smoothstep(depth, -0.7 * sheer, sheer) ** 2 * (depth < sheer + 15)
    style = _Style(_between(rng, 25, 70), 2.5, 4, _between(rng, 0.04, 0.25), 1, 60, 1)
    count, flow = _between(rng, 0.8, 3) * density.sum() / style.length, inward * np.exp(1j * turn)
    _locks(canvas, _seeds(density, count, rng), flow, style, rng, rooted=True)
    wisp = _Style(_between(rng, 15, 90), 2, int(_between(rng, 1, 8)), 0.7, 4, 60, 3)
    _locks(canvas, _seeds(np.exp(-((depth / 8) ** 2)), _between(rng, 3, 90), rng), flow, wisp, rng)
    return smoothstep(depth, 0.2 * sheer, 1.5 * sheer)


def _stubble(
    canvas: np.ndarray, depth: np.ndarray, inward: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Cropped sides and sideburns, through which the skin shows."""
    sheer = _between(rng, 15, 110)
    density = smoothstep(depth, -8, sheer) * (depth < sheer + 25)
    style = _Style(_between(rng, 5, 22), 3, 6, _between(rng, 0.1, 0.8), 0.5, 15, 0.7)
    flow = np.exp(1j * (rng.uniform(0, 7) + 0.4 * noise(rng, 4)))
    count = _between(rng, 0.6, 2) * density.sum() / style.length
    _locks(canvas, _seeds(density, count, rng), flow, style, rng)
    return smoothstep(depth, 0.4 * sheer, 1.3 * sheer)


def _between(rng: np.random.Generator, least: float, most: float) -> float:
    """As likely to be doubled as halved."""
    return least * (most / least) ** rng.random()


def _seeds(density: np.ndarray, count: float, rng: np.random.Generator) -> np.ndarray:
    totals = np.cumsum(density, dtype=float)
    y, x = np.divmod(np.searchsorted(totals, rng.random(int(count)) * totals[-1]), SIDE)
    return x + 1j * y + rng.random(len(x)) + 1j * rng.random(len(x))


def _locks(
    canvas: np.ndarray,
    seeds: np.ndarray,
    flow: np.ndarray,
    style: _Style,
    rng: np.random.Generator,
    rooted: bool = False,
) -> None:
    """Each follows the flow through its seed, or from it if rooted, and narrows toward its ends."""
    if not len(seeds):
        return
    knots = int(np.clip(style.length * max(1 / 7, 8 * (style.curl > 0) / style.pitch), 4, 90))
    turn = np.exp(1j * style.stray * rng.standard_t(4, len(seeds)))
    step = turn * style.length * rng.uniform(0.5, 1.3, len(seeds)) / knots
    behind = 0 if rooted else knots // 2
    back, on = (_traced(seeds, flow, *x) for x in ((-step, behind), (step, knots - behind - 1)))
    guides, along = np.stack([*back[:0:-1], *on], axis=1), np.linspace(0, 1, knots)
    across = 1j * np.exp(1j * np.angle(np.gradient(guides, axis=1)))

    def normal(*shape: int) -> np.ndarray:
        return rng.standard_normal((len(seeds), *shape, 1), np.float32)

    phase = 2 * np.pi * along * style.length / style.pitch * np.exp(0.25 * normal()) + 9 * normal()
    guides += across * style.curl * np.exp(0.3 * normal()) * (np.sin(phase) + 0.8j * np.cos(phase))
    taper = 1 - rng.random((len(seeds), 1, 1)) * np.abs(2 * along - 1) ** 1.5
    strands = style.strands
    aside = style.width / 2 * (normal(strands) * taper + 0.6 * normal(strands) * (2 * along - 1))
    wander = np.sin(along * style.length / 15 * normal(strands) + 9 * normal(strands))
    aside += 0.5 * style.frizz * normal(strands) ** 2 * wander
    paths = guides[:, None] + across[:, None] * (
        aside + 0.12j * min(style.length, 4 * style.width**2) * normal(strands)
    )
    points = (np.stack([paths.real, paths.imag], -1) * (_FINER << _FRACTION_BITS)).astype(np.int32)
    for lock, light in zip(points, np.exp(0.27 * normal()[:, 0]), strict=True):
        for part in np.array_split(lock, min(strands, 3)):
            shade = min(255, 128 * light * np.exp(0.28 * rng.standard_normal()))
            cv2.polylines(
                canvas, list(part), False, (shade, 0, 255), 1, cv2.LINE_AA, _FRACTION_BITS
            )


def _traced(seeds: np.ndarray, flow: np.ndarray, step: np.ndarray, count: int) -> list[np.ndarray]:
    """Hair is stiff: it turns only part of the way to the flow."""
    points, heading = [seeds], None
    for _ in range(count):
        y, x = (a.clip(0, SIDE - 1).astype(int) for a in (points[-1].imag, points[-1].real))
        heading = flow[y, x] if heading is None else 0.75 * heading + 0.25 * flow[y, x]
        points.append(points[-1] + step * heading)
    return points
