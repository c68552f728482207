"""The matting network's examples: drawn hair over real skin, clothes and backgrounds."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ..imageops.colour import SKIN_SHADOW, as_rgb, luminance, to_float
from ..imageops.filters import gaussian, mix, scaled, smoothstep
from .hairpieces import noise

SIDE = 160
_MARGIN = 9  # of a label's error, in pixels
_REAL_SHARE = 0.22


class Patch(NamedTuple):
    picture: np.ndarray
    opacity: np.ndarray
    contrast: np.ndarray  # the hair's colour less what is behind it
    labelled: np.ndarray  # how likely an annotator is to call it hair
    trust: np.ndarray  # in the opacity


def prepare(pixels: np.ndarray, hair: np.ndarray, skin: np.ndarray, path: Path) -> None:
    """Stores eight layers: the photo, its depth in hair, the photo without hair, and its skin."""
    sides = (cv2.distanceTransform(x.view(np.uint8), cv2.DIST_L2, 5) for x in (hair, ~hair))
    depth = np.subtract(*(x.clip(0, 127) for x in sides))
    clear = smoothstep(depth, -_MARGIN, -2 * _MARGIN)
    weight = gaussian(np.dstack([pixels, 0 * clear + 1]) * clear[..., None], 14)
    weight += 1e-3 * gaussian(weight, 60) + 1e-7
    bald = mix(weight[..., :3] / weight[..., 3:], pixels.astype(np.float32), clear)
    layers = np.dstack([pixels, depth + 128, bald.clip(0, 255), 255 * skin]).astype(np.uint8)
    np.save(path, layers)


@dataclass
class Composites:
    """Pixels, a rough label, and the true opacity, contrast and trust."""

    photos: list[Path]
    hairpieces: list[Path]

    def __call__(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        patch = self._real(rng) if rng.random() < _REAL_SHARE else self._drawn(rng)
        truth = np.dstack([patch.opacity, patch.contrast, patch.trust])
        return _photographed(patch.picture, rng), _rough(patch.labelled, rng), truth

    def _photo(self, rng: np.random.Generator) -> np.ndarray:
        return np.load(self.photos[rng.integers(len(self.photos))], mmap_mode="r")

    def _real(self, rng: np.random.Generator) -> Patch:
        """Its label is sure only away from the outline, and leaves out the flyaways."""
        photo = self._photo(rng)
        seen = _seen(photo, _place(np.abs(photo[::8, ::8, 3] - 134.0) < 20, rng), rng)
        picture, depth = to_float(seen[..., :3]), seen[..., 3] - np.float32(128)
        light = luminance(picture)
        plain = smoothstep(gaussian(np.abs(light - gaussian(light, 2)), 2), 0.02, 0.006)
        outside = smoothstep(depth, -4, -14) * np.maximum(plain, smoothstep(depth, -25, -70))
        trust = 0.4 * (smoothstep(depth, 4, 24) + outside)
        inside = smoothstep(depth, -1, 1)
        return Patch(picture, inside, np.nan * picture, smoothstep(depth, -10, 10), trust)

    def _drawn(self, rng: np.random.Generator) -> Patch:
        piece = np.load(self.hairpieces[rng.integers(len(self.hairpieces))], mmap_mode="r")
        edge = np.abs(piece[::8, ::8, 2] - 110.0) < 100
        drawn = to_float(_seen(piece, _place(edge, rng, 64), rng, 0.5, 1.35))
        shade, opacity, labelled = cv2.split(drawn)
        ground = self._ground(rng)
        colour = self._hair(2 * (shade + 0.005) / (opacity + 0.01), opacity, ground, rng)
        ground = _mottled(ground, colour, rng) if rng.random() < 0.16 else ground
        opacity = opacity ** (1.5 ** rng.uniform(-1.5, 0.8))  # light mixes before the tone curve
        if rng.random() < 0.4:  # out of focus
            blurred = gaussian(np.dstack([scaled(colour, opacity + 1e-3), opacity]), _blur(rng))
            opacity = blurred[..., 3]
            colour = blurred[..., :3] / (opacity[..., None] + 1e-3)
        if rng.random() < 0.6:
            shadow = gaussian(opacity, 2.5 * 8 ** rng.random()) * rng.uniform(0, 1)
            shadow = cv2.getRectSubPix(shadow, (SIDE, SIDE), rng.normal(SIDE / 2, 4, 2).tolist())
            ground = ground * np.exp(-as_rgb(shadow) * SKIN_SHADOW ** rng.uniform(0, 2.5)).astype(
                "f4"
            )
        if rng.random() < 0.22:  # it goes behind an ear, a shoulder or a hand
            field = noise(rng, rng.integers(2, 5), SIDE)
            front = gaussian(field > np.quantile(field, rng.uniform(0.5, 0.85)), _blur(rng))
            ground = mix(ground, self._ground(rng), front)
            opacity, labelled = opacity * (1 - front), labelled * (1 - gaussian(front, 4))
        opacity = np.ascontiguousarray(opacity.clip(0, 1))
        return Patch(
            mix(ground, colour, opacity), opacity, colour - ground, labelled, 0 * shade + 1
        )

    def _ground(self, rng: np.random.Generator) -> np.ndarray:
        on_skin = rng.random() < 0.4
        while True:
            photo = self._photo(rng)
            small = photo[::8, ::8]
            if not on_skin or small[..., 7].any() or rng.random() < 0.1:
                break
        wanted = (small[..., 3] < 128 - 3 * _MARGIN) & ((small[..., 7] > 0) == on_skin)
        ground = to_float(_seen(photo, _place(wanted, rng), rng)[..., 4:7])
        if on_skin:  # pores, and darker skin than most of these photos have
            pores = noise(rng, rng.integers(50, SIDE), SIDE) * rng.uniform(0, 0.035)
            return scaled(ground, 1 + pores) ** np.float32(2 ** rng.uniform(-0.3, 0.9))
        if rng.random() < 0.3:  # a studio's backdrop, or plain clothes
            plain = rng.choice([1.03, 0.04, rng.random()], p=[0.3, 0.25, 0.45])
            return np.float32(plain) + np.float32(rng.uniform(0, 0.25)) * (ground - 0.5)
        return gaussian(ground, 3 * _blur(rng) * (rng.random() < 0.25))

    def _hair(
        self, shade: np.ndarray, opacity: np.ndarray, ground: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """A swatch of real hair where it is thick, and its colours on the drawn strands."""
        photos = [self._photo(rng) for _ in range(2)]
        photo = max(photos, key=lambda each: each[::8, ::8, 3].max() * rng.uniform(0.8, 1))
        depth = photo[::8, ::8, 3] - 128.0
        x, y = _place(depth >= 0.8 * depth.max(), rng)
        half = max(4, int(0.65 * depth[y // 8, x // 8]))
        swatch = photo[max(0, y - half) : y + half, max(0, x - half) : x + half, :3]
        real = to_float(_seen(swatch, (half, half), rng, 0.8, 1.5))
        thick = smoothstep(gaussian(opacity, 3), rng.uniform(0.3, 0.95), 1) * (rng.random() < 0.8)
        colour = mix(gaussian(real, 1.5 * 10 ** rng.random()), real, thick)
        exponent = rng.uniform(0.3, 1.3) * (1 - rng.uniform(0.3, 1) * thick)
        # Loose strands catch more light.
        lit = (1 - gaussian(opacity, 4)) * rng.normal(0.3, 0.4) * (1.5 + noise(rng, 3, SIDE)) / 1.5
        colour = scaled(colour + 0.02, shade.clip(0.2, 2) ** exponent * np.exp(lit)) - 0.02
        mean = colour.mean(axis=(0, 1)) + 0.03
        if (choice := rng.random()) < 0.1:  # dyed
            colour *= (rng.uniform(0.15, 0.8, 3) / mean).astype(np.float32)
        elif choice < 0.3:  # much like what is behind it
            like = (ground.mean(axis=(0, 1)) + 0.03) * rng.uniform(0.55, 1.05) / mean
            colour *= like ** np.float32(rng.uniform(0.6, 1))
        elif choice < 0.5:  # fair
            colour = colour.clip(0) ** np.float32(rng.uniform(0.45, 0.8))
        return colour.clip(0, 1).astype(np.float32)


def _mottled(ground: np.ndarray, hair: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Stains, leaves or folds of about the hair's colour, which only their texture tells apart."""
    roughness = rng.uniform(0.45, 0.95)
    field = sum(roughness**octave * noise(rng, 4 << octave, SIDE) for octave in range(6))
    field = field / np.std(field) - rng.uniform(0, 1)
    share = smoothstep(field, -(soft := 0.15 * 10 ** rng.random()), soft) * rng.uniform(0.5, 1)
    colour = hair.mean(axis=(0, 1)) * rng.uniform(0.8, 1.4) + rng.normal(0.02, 0.025, 3)
    return mix(ground, np.zeros_like(ground) + colour.astype(np.float32), share.astype(np.float32))


def _blur(rng: np.random.Generator) -> float:
    return 0.5 * 6 ** rng.random() ** 1.5


def _place(wanted: np.ndarray, rng: np.random.Generator, inset: int = 0) -> tuple[int, int]:
    """A random one of some 8 px cells, or of all if there are none."""
    cells = np.flatnonzero(wanted)
    y, x = divmod(int(rng.choice(cells if len(cells) else wanted.size)), wanted.shape[1])
    height, width = wanted.shape
    return min(max(8 * x, inset), 8 * width - inset), min(max(8 * y, inset), 8 * height - inset)


def _seen(
    layers: np.ndarray,
    centre: tuple[int, int],
    rng: np.random.Generator,
    least: float = 0.55,
    most: float = 1.6,
) -> np.ndarray:
    """A patch, turned and zoomed at random."""
    zoom = least * (most / least) ** rng.random()
    reach = int(0.72 * SIDE / zoom) + 2
    left, top = (max(0, axis - reach) for axis in centre)
    part = np.array(layers[top : centre[1] + reach, left : centre[0] + reach])
    part = cv2.GaussianBlur(part, (3, 3), 0.4 / zoom) if zoom < 0.8 else part
    at = np.subtract(centre, (left, top)).astype(float)
    matrix = cv2.getRotationMatrix2D(at.tolist(), rng.uniform(0, 360), zoom)
    matrix[:, 2] += SIDE / 2 + rng.normal(0, 12, 2) - at
    return cv2.warpAffine(part, matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REFLECT)


def _rough(labelled: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """As the segmenter labels: a little in or out, and sometimes without a whole lock."""
    labelled = gaussian(labelled, 1.5 * 5 ** rng.random())
    error = noise(rng, rng.integers(3, 10), SIDE) * rng.uniform(0.02, 0.17)
    label = labelled > (rng.uniform(0.3, 0.8) + error).clip(0.08, 0.96)
    if (choice := rng.random()) < 0.3:  # only the thick of it
        rough = gaussian(label, rng.uniform(5, 14)) > rng.uniform(0.5, 0.8)
        label = label & rough if rough.mean() > 0.04 else label
    elif choice < 0.5:
        kept = label & (noise(rng, rng.integers(3, 6), SIDE) < rng.uniform(0, 0.8))
        label = kept if kept.sum() > 0.45 * label.sum() else label
    elif choice < 0.62:  # with whatever lies between the locks
        label = label | (gaussian(label, rng.uniform(5, 14)) > rng.uniform(0.25, 0.45))
    if rng.random() < 0.25:
        y, x = np.indices((SIDE, SIDE), np.float32)
        cells, far = rng.integers(3, 7), rng.uniform(3, 13)
        x, y = (axis + far * noise(rng, cells, SIDE) for axis in (x, y))
        label = cv2.remap(label.view(np.uint8), x, y, cv2.INTER_NEAREST, None, cv2.BORDER_REFLECT)
    return gaussian(label, 1.5)


def _photographed(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Bytes, with a camera's sharpening, grain and compression."""
    if rng.random() < 0.3:
        picture = picture + (picture - gaussian(picture, 1)) * np.float32(rng.uniform(0, 0.6))
    grain = rng.standard_normal((SIDE, SIDE), np.float32) * np.float32(0.03 * rng.random() ** 3)
    pixels = cv2.add(255 * picture, as_rgb(255 * grain), dtype=cv2.CV_8U)
    if rng.random() < 0.5:
        _, file = cv2.imencode(
            ".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(70, 98))]
        )
        pixels = np.asarray(cv2.imdecode(file, cv2.IMREAD_COLOR))
    return pixels
