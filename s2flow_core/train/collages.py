"""The segmenter's examples: people beside others, dyed, and behind things."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from ..imageops.colour import luminance
from ..imageops.filters import gaussian, mix
from ..labels import MASK_SIDE, Region
from ..nets.segmenter import places
from ..photo.face import Face
from .occluders import Occluders
from .partial_labels import PERSON, as_neighbour, bits
from .scenes import Scene

SIDE = 256
_CROP_SIDES = (135, 330)  # that a face is shown at
_HEADWEAR = bits(Region.HEADWEAR)

Example = tuple[np.ndarray, np.ndarray, np.ndarray]


class Collages:
    """Pixels, `places` and allowed regions. Each source is drawn from in its own share."""

    def __init__(self, sources: Sequence[tuple[float, list[Path]]], occluders: Occluders) -> None:
        self._sources, self._occluders = [each for each in sources if each[1]], occluders

    def __call__(self, rng: np.random.Generator) -> Example:
        scene = self._example(rng)
        return scene.pixels, places(scene.face.centre, scene.face.reach, SIDE), scene.allowed

    def _example(self, rng: np.random.Generator) -> Scene:
        own, in_company = self._person(rng), rng.random() < 0.35
        scene = own.seen_through(_window(own, in_company, rng), SIDE)
        if rng.random() < 0.2:
            scene = _wrapped(scene, self._dressed(rng), rng)
        scene = _dyed(scene, rng)
        if in_company:  # sometimes of its own mirror image, whose hair is the hardest to tell
            other = _mirrored(own) if rng.random() < 0.15 else self._person(rng)
            scene = _beside(scene, other, rng)
        if rng.random() < 0.3:
            scene = self._occluders.pasted(scene, rng)
        return scene

    def _person(self, rng: np.random.Generator) -> Scene:
        shares = np.array([share for share, _ in self._sources])
        _, paths = self._sources[rng.choice(len(shares), p=shares / shares.sum())]
        scene = Scene.load(paths[rng.integers(len(paths))])
        return _mirrored(scene) if rng.random() < 0.5 else scene

    def _dressed(self, rng: np.random.Generator) -> Scene:
        people = (self._person(rng) for _ in range(4))
        return max(people, key=lambda scene: np.mean(scene.allowed[::4, ::4] == _HEADWEAR))


def _mirrored(scene: Scene) -> Scene:
    pixels, allowed, face, _ = scene
    return Scene(cv2.flip(pixels, 1), cv2.flip(allowed, 1), face.in_mirrored(pixels.shape[1]))


def _window(scene: Scene, in_company: bool, rng: np.random.Generator) -> Face:
    """Mostly filled by the photo."""
    face, size = scene.face, np.array(scene.pixels.shape[1::-1])
    filling = (0.6 if in_company else 0.8) * SIDE * face.side / np.sqrt(size.prod())
    least = float(np.clip(filling, _CROP_SIDES[0], 0.9 * _CROP_SIDES[1]))
    side = SIDE * face.side / (least * (_CROP_SIDES[1] / least) ** (rng.random() ** 2))
    centre = face.centre + face.side * complex(rng.normal(0, 0.25), rng.normal(0.15, 0.4))
    spare = np.maximum(size - side, 0) / 2 + (0.25 if in_company else 0.08) * side
    x, y = np.clip([centre.real, centre.imag], size / 2 - spare, size / 2 + spare)
    turn = face.reach / abs(face.reach) * np.exp(1j * rng.normal(0, 0.08))
    return Face(complex(x, y), turn * side / 2)


def _beside(scene: Scene, other: Scene, rng: np.random.Generator) -> Scene:
    face = scene.face
    across = rng.choice([-1, 1]) * (0.38 + abs(rng.normal(0, 0.3)))
    at = face.centre + 2 * face.reach * complex(across, rng.normal(0.03, 0.22))
    wanted = Face(at, face.reach * np.exp(complex(rng.normal(0, 0.15), rng.normal(0, 0.2))))
    window = other.face.lift(Face.filling(SIDE).within(wanted, MASK_SIDE), MASK_SIDE)
    other = other.seen_through(window, SIDE)
    other = other._replace(allowed=as_neighbour(other.allowed))
    own_face = scene.allowed == bits(Region.FACE)
    hides = (_figure(other) & own_face).sum() > 0.2 * own_face.sum()
    front, back = (scene, other) if hides or rng.random() < 0.4 else (other, scene)
    solid = _figure(front)
    # Each photo fills in past the other's edge.
    solid |= (back.pixels == 128).all(axis=2) & ~(front.pixels == 128).all(axis=2)
    alpha = gaussian(solid, rng.uniform(0.5, 1.6))
    shade = 1 - rng.uniform(0, 0.5) * gaussian(solid, 5)
    pixels = mix((back.pixels * shade[..., None]).astype(np.uint8), front.pixels, alpha)
    return Scene(pixels, np.where(solid, front.allowed, back.allowed), face)


def _wrapped(scene: Scene, other: Scene, rng: np.random.Generator) -> Scene:
    """The other's cloth in the shape of this hair, so that only its texture tells it apart."""
    cloth = other.allowed & ~bits(Region.HEADWEAR, Region.CLOTHES) == 0
    depth = cv2.distanceTransform(np.pad(cloth, 1).view(np.uint8), cv2.DIST_L2, 3)
    _, room, _, (x, y) = cv2.minMaxLoc(depth)
    if room < 12:
        return scene
    swatch = cv2.getRectSubPix(other.pixels, (int(1.5 * room),) * 2, (x - 1, y - 1))
    side = scene.face.side * max(0.35, 1.5 * room / other.face.side) * rng.uniform(0.8, 1.6)
    frame = Face(scene.face.centre, side / 2 * np.exp(2j * np.pi * rng.random()))
    tiled = cv2.warpAffine(
        swatch, frame.matrix(len(swatch)), (SIDE, SIDE), borderMode=cv2.BORDER_REFLECT
    )
    rows, columns = np.indices((SIDE, SIDE))
    down = ((columns + 1j * rows - scene.face.centre) / scene.face.reach).imag
    worn = (scene.allowed == bits(Region.HAIR)) & (down < rng.choice([-0.35, -0.15, 0.1, 9]))
    worn = gaussian(worn, 3) > 0.3
    shading = gaussian(luminance(scene.pixels).astype(np.float32) + 40, 3)
    tiled = tiled * ((shading / shading.mean()) ** rng.uniform(0, 0.4))[..., None]
    pixels = mix(scene.pixels, tiled.clip(0, 255).astype(np.uint8), gaussian(worn, 0.8))
    return scene._replace(pixels=pixels, allowed=np.where(worn, _HEADWEAR, scene.allowed))


def _figure(scene: Scene) -> np.ndarray:
    may_be_one = scene.allowed & (PERSON | bits(Region.NEIGHBOUR)) > 0
    return may_be_one & (scene.allowed & bits(Region.BACKGROUND) == 0)


def _dyed(scene: Scene, rng: np.random.Generator) -> Scene:
    """Hair of any colour, and cloth or background in the colours of hair."""
    if (choice := rng.random()) > 0.35:
        return scene
    picture = scene.pixels.astype(np.float32)
    if choice < 0.1:
        region = scene.allowed == bits(Region.HAIR)
        colour = rng.uniform(0.1, 1, 3) * rng.uniform(120, 260)
    else:
        cloth = bits(Region.HEADWEAR, Region.CLOTHES)
        region = scene.allowed & ~(cloth if choice < 0.3 else bits(Region.BACKGROUND)) == 0
        colour = np.array([1, rng.uniform(0.7, 1), rng.uniform(0.5, 1)]) * 12 * 14 ** rng.random()
    if not region.any():
        return scene
    light = luminance(picture) + 8
    shading = (light / light[region].mean())[..., None] ** rng.uniform(0.6, 1)
    dyed = (shading * 0.8 * colour).astype(np.float32)
    pixels = mix(picture, dyed, gaussian(region, 1) * rng.uniform(0.7, 1))
    return scene._replace(pixels=pixels.clip(0, 255).astype(np.uint8))
