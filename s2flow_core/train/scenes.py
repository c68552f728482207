"""The segmenter's photos, each with one face and what is known of its pixels."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ..errors import FileError
from ..imageops.filters import shrunk
from ..labels import MASK_SIDE, REGION_OF, Label, Region
from ..photo.face import Face
from .data import LabelledPhotos, list_photos, read_pixels
from .partial_labels import ANY, bits

_LARGEST_CROP = 384
_OF_LABEL = (1 << REGION_OF).astype(np.uint8)
_OF_LABEL[[Label.EARRING, Label.NECKLACE]] = ANY  # left to the parser
_BARE_HEAD = bits(Region.HAIR, Region.FACE, Region.NECK)

Detect = Callable[[np.ndarray], list[Face]]


class Scene(NamedTuple):
    pixels: np.ndarray
    allowed: np.ndarray
    face: Face
    others: tuple[Face, ...] = ()

    def shrunk(self) -> "Scene":
        if (scale := _LARGEST_CROP / self.face.side) >= 1:
            return self
        pixels = shrunk(self.pixels, scale)
        size = pixels.shape[1::-1]
        allowed = cv2.resize(self.allowed, size, interpolation=cv2.INTER_NEAREST_EXACT)
        face, *others = (each.in_resized(scale) for each in (self.face, *self.others))
        return Scene(pixels, allowed, face, tuple(others))

    def seen_through(self, window: Face, side: int) -> "Scene":
        """Past the photo's edge it is grey, and nothing is known."""
        allowed = ~window.crop_labels(~self.allowed, side)
        pixels = window.crop_on_grey(self.pixels, side)
        return Scene(pixels, allowed, self.face.within(window, side))

    def save(self, path: Path) -> None:
        face = [self.face.centre, self.face.reach]
        np.savez(path, pixels=self.pixels, allowed=self.allowed, face=face)

    @classmethod
    def load(cls, path: Path) -> "Scene":
        with np.load(path) as file:
            return cls(file["pixels"], file["allowed"], Face(*file["face"].tolist()))


def labelled_scenes(folder: Path) -> Iterator[Scene]:
    for pixels, mask in LabelledPhotos.in_folder(folder):
        yield Scene(pixels, _OF_LABEL[mask], Face.filling(MASK_SIDE))


def hair_scenes(folder: Path, detect: Detect) -> Iterator[Scene]:
    for pixels, hair in hair_photos(folder):
        allowed = np.where(hair, bits(Region.HAIR), ~bits(Region.HAIR))
        faces = sorted(detect(pixels), key=lambda face: -face.side)
        yield Scene(pixels, allowed, faces[0] if faces else _head_under(hair), tuple(faces[1:]))


def hair_photos(folder: Path) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Figaro1k's photos, NAME-org, each with its mask, NAME-gt, anywhere under the folder."""
    masks = {path.stem.removesuffix("-gt"): path for path in folder.rglob("*-gt.*")}
    photos = sorted(folder.rglob("*-org.*"))
    if not photos or any(path.stem.removesuffix("-org") not in masks for path in photos):
        raise FileError(f"{folder} must hold photos named NAME-org, each with a mask NAME-gt.")
    for path in photos:
        yield read_pixels(path), read_pixels(masks[path.stem.removesuffix("-org")], "L") > 127


def unlabelled_scenes(folder: Path, detect: Detect, covered: bool = False) -> Iterator[Scene]:
    """A `covered` head shows no hair, and has cloth at its crown and its sides."""
    for path in list_photos(folder):
        pixels = read_pixels(path)
        if not (faces := sorted(detect(pixels), key=lambda face: -face.side)):
            continue
        allowed = np.full(pixels.shape[:2], ANY)
        if covered:
            allowed = ~faces[0].place_labels(~_covered_head(), pixels.shape[1::-1]) & ~_BARE_HEAD
            allowed |= faces[0].place_labels(_covered_head() & _BARE_HEAD, pixels.shape[1::-1])
        yield Scene(pixels, allowed, faces[0], tuple(faces[1:]))


def _covered_head() -> np.ndarray:
    """What each pixel of its crop may be."""
    allowed = np.full((128, 128), ~_BARE_HEAD)
    cv2.ellipse(allowed, (64, 66), (38, 48), 0, 190, 350, [int(bits(Region.HEADWEAR))], 5)
    anything = int(~bits(Region.HAIR))
    return cv2.ellipse(allowed, (64, 76), (35, 48), 0, 0, 360, [anything], cv2.FILLED)


def _head_under(hair: np.ndarray) -> Face:
    """For a head that is turned away."""
    x, y, width, height = cv2.boundingRect(hair.view(np.uint8))
    return Face(complex(x + width / 2, y + min(0.6 * width, 0.7 * height)), 0.65 * max(width, 32))
