"""Things to paste in front of a face: cut-outs, and drawn face masks and microphones."""

from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ..errors import FileError
from ..imageops.filters import gaussian, mix, resized
from ..labels import Region
from ..photo.face import Face
from .data import opened
from .partial_labels import bits
from .scenes import Scene

_LARGEST = 256
_DRAWN = 192  # the side of the crop that shapes are drawn in


class Occluders:
    """PNG cut-outs with transparency, and hands in `Images/` that are black in `Masks-Ideal/`."""

    def __init__(self, folder: Path | None) -> None:
        self._hands: list[Path] = []
        self._things: list[Path] = []
        if folder is None:
            return
        self._hands = sorted(folder.rglob("Masks-Ideal/[!.]*.bmp"))
        self._things = sorted(filter(_has_alpha, folder.rglob("[!.]*.png")))
        if not self._hands + self._things:
            raise FileError(f"{folder} has no cut-outs.")

    def pasted(self, scene: Scene, rng: np.random.Generator) -> Scene:
        """One of any kind."""
        if rng.random() < 0.7 and self._hands + self._things:
            return self.cut_out_pasted(scene, rng)
        shape = _face_mask(rng) if rng.random() < 0.65 else _microphone(rng)
        return _laid_on(scene, np.dstack([self._cloth(rng), shape]), scene.face, rng)

    def cut_out_pasted(self, scene: Scene, rng: np.random.Generator) -> Scene:
        is_hand = bool(self._hands) and (not self._things or rng.random() < 0.68)
        pool, face = self._hands if is_hand else self._things, scene.face
        thing = _cut_out(pool[rng.integers(len(pool))])[:, :: rng.choice([-1, 1])].astype(
            np.float32
        )
        skin = scene.pixels[scene.allowed == bits(Region.FACE)]
        if is_hand and len(skin):  # it is the person's own
            ratio = np.median(skin[::7], axis=0) / np.median(thing[thing[..., 3] > 127, :3], axis=0)
            thing[..., :3] *= ratio * rng.uniform(0.8, 1.15)
        elif rng.random() < 0.5:
            thing[..., :3] = thing[..., rng.permutation(3)] * rng.uniform(0.3, 1.1)
        at = face.centre + face.reach * complex(rng.normal(0, 0.5), rng.normal(0.45, 0.5))
        reach = face.reach * (rng.uniform(0.55, 1) if is_hand else rng.uniform(0.25, 0.7))
        return _laid_on(scene, thing, Face(at, reach * np.exp(2j * np.pi * rng.random())), rng)

    def _cloth(self, rng: np.random.Generator) -> np.ndarray:
        plain = [(235, 235, 235), (150, 195, 225), (30, 30, 34), rng.uniform(0, 255, 3)]
        cloth = np.full((_DRAWN, _DRAWN, 3), plain[rng.integers(4)], np.float32)
        if self._things and rng.random() < 0.3:
            thing = resized(_cut_out(self._things[rng.integers(len(self._things))]), _DRAWN).astype(
                "f4"
            )
            cloth = mix(cloth, thing[..., :3].copy(), thing[..., 3] / 255)
        elif rng.random() < 0.25:  # a print
            spots = gaussian(rng.normal(size=cloth.shape[:2]), rng.uniform(1, 4))
            cloth[spots > spots.std()] = rng.uniform(0, 255, 3)
        folds = cv2.resize(rng.normal(size=(rng.integers(6, 40), 4)).astype("f4"), cloth.shape[:2])
        return cloth * (0.9 + rng.uniform(0, 0.12) * folds[..., None])


def _has_alpha(path: Path) -> bool:
    with opened(path) as image:
        return image.mode == "RGBA"


@lru_cache(256)
def _cut_out(path: Path) -> np.ndarray:
    """From a PNG, or from a hand's mask."""
    with opened(path) as image:
        if path.suffix == ".png":
            return _trimmed(image)
        with opened(path.parents[1] / "Images" / f"{path.stem}.jpg") as hand:
            hand.putalpha(image.convert("L").resize(hand.size).point(lambda x: 255 - x))
            return _trimmed(hand)


def _trimmed(image: Image.Image) -> np.ndarray:
    """Square, so that it can be placed as a crop is."""
    image = image.crop(image.getbbox())
    image.thumbnail((_LARGEST, _LARGEST))
    pixels = np.asarray(image)
    spare = [max(image.size) - length for length in pixels.shape[:2]]
    return np.pad(pixels, [*((x // 2, x - x // 2) for x in spare), (0, 0)])


def _face_mask(rng: np.random.Generator) -> np.ndarray:
    top = rng.uniform(0.5, 0.64)
    half = [(0, top), (0.1, top + 0.035), (0.25, top + 0.04), (0.24, 0.75), (0.13, 0.9), (0, 0.93)]
    outline = np.add([*half, *[(-x, y) for x, y in half[-2:0:-1]]], (0.5, 0))
    outline = np.rint(_DRAWN * (outline + rng.normal(0, 0.015, outline.shape))).astype(np.int32)
    shape = cv2.fillPoly(np.zeros((_DRAWN, _DRAWN), np.uint8), [outline], [255])
    shape = (gaussian(shape, 3) > 127) * np.uint8(255)
    for corner, way in ((2, 1), (3, 1), (-2, -1), (-3, -1)):
        cv2.line(shape, outline[corner], outline[corner] + (7 * way, -14), [255], 2)
    return shape


def _microphone(rng: np.random.Generator) -> np.ndarray:
    shape = np.zeros((_DRAWN, _DRAWN), np.uint8)
    head, radius = (_DRAWN * rng.uniform((0.3, 0.65), (0.7, 0.9))).astype(int), rng.integers(7, 22)
    cv2.line(
        shape, head.tolist(), (int(rng.uniform(-1, 2) * _DRAWN), 2 * _DRAWN), [255], int(radius)
    )
    return cv2.circle(shape, head.tolist(), int(radius), [255], cv2.FILLED)


def _laid_on(scene: Scene, thing: np.ndarray, frame: Face, rng: np.random.Generator) -> Scene:
    """With a soft edge and a shadow, so that a cut is not what gives it away."""
    size, thing = scene.pixels.shape[1::-1], thing.astype(np.float32)
    thing[..., :3] *= thing[..., 3:] / 255
    placed = cv2.warpAffine(thing, frame.matrix(len(thing)), size)
    placed = gaussian(placed, rng.uniform(0.3, 1.1))
    alpha = placed[..., 3] / 255
    shadow = rng.uniform(0, 0.6) * np.roll(gaussian(alpha, 4), rng.integers(-4, 5, 2), (0, 1))
    pixels = scene.pixels * ((1 - shadow) * (1 - alpha))[..., None] + placed[..., :3]
    allowed = np.where(alpha > 0.5, bits(Region.OCCLUDER), scene.allowed)
    return scene._replace(pixels=pixels.clip(0, 255).astype(np.uint8), allowed=allowed)
