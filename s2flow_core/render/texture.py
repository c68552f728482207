"""Giving generated pixels the photo's sharpness, pores and grain, at the photo's own resolution."""

from typing import NamedTuple

import cv2
import numpy as np

from ..box import Box
from ..document.portrait import ParsedFace
from ..imageops.colour import as_rgb, luminance, to_float
from ..imageops.filters import gaussian, resized
from ..imageops.morphology import dilate, erode
from ..labels import CROP_SIDE, FEATURES, MASK_SIDE, Label, among
from ..photo.face import Face
from .strands import Strands

_FACE_BOX = np.s_[352:864, 256:768]
_SOFTNESSES = (0.0, 0.6, 0.9, 1.3, 1.8, 2.5, 3.5)
_PATCH = 20  # of skin, in mask pixels
_ROUGHEST = 0.045  # more than this is lines, not pores
_PATCHES = 10  # along a side of the tile


class Texture(NamedTuple):
    pores: np.ndarray  # a tile of the skin's relative changes of brightness, in photo pixels
    zoom: float  # photo pixels to one of the 1024 px crop
    softness: float = 0  # the blur that a render needs, in pixels of that crop
    sharpening: float = 0  # or else the steepening

    @classmethod
    def of(cls, parsed: ParsedFace, render: np.ndarray, mask: np.ndarray) -> "Texture":
        """By comparing a crop with its own render."""
        texture = cls(_pores(parsed, mask), parsed.face.side / CROP_SIDE)
        real, drawn = (luminance(to_float(x[_FACE_BOX])) for x in (parsed.crop, render))
        edges = dilate(among(mask, FEATURES), 2).repeat(2, 0).repeat(2, 1)[_FACE_BOX]
        if not edges.any():
            return texture

        def crispness(picture: np.ndarray) -> float:
            fine, broad = (
                np.quantile(np.abs(gaussian(picture, s / 2) - gaussian(picture, s))[edges], 0.95)
                for s in (1, 3)
            )
            return float(fine / (broad + 1e-6))

        wanted = crispness(real)
        softer = (s for s in _SOFTNESSES if crispness(gaussian(drawn, s)) <= 1.1 * wanted)
        sharpening = np.clip(6 * (wanted / (crispness(drawn) + 1e-6) - 1), 0, 1.2)
        return texture._replace(softness=next(softer, _SOFTNESSES[-1]), sharpening=sharpening)

    def grain(self, shape: tuple[int, ...]) -> np.ndarray:
        return self.pores[np.ix_(*(np.arange(size) % len(self.pores) for size in shape))]


class Finish(NamedTuple):
    """How much of each detail a layer's pixels lack, as fields over its frame."""

    texture: Texture
    strands: tuple[Strands, ...]
    pores: np.ndarray = np.zeros((1, 1), np.float32)
    edges: np.ndarray = np.zeros((1, 1), np.float32)

    def faded(self, share: float) -> "Finish":
        strands = tuple(each._replace(inks=share * each.inks) for each in self.strands)
        return self._replace(strands=strands, pores=share * self.pores)

    def applied(self, pixels: np.ndarray, frame: Face, box: Box, scale: float) -> np.ndarray:
        """`pixels` are the box of a picture that has `scale` pixels to each of the photo's."""
        zoom = self.texture.zoom * scale
        softness = np.hypot(0.45, zoom * np.hypot(0.35, 0.7 * self.texture.softness))
        for strands in self.strands:
            strands.onto(pixels, frame, box, softness)
        light = luminance(pixels).astype(np.float32)
        tile = resized(self.texture.pores, max(1, round(scale * len(self.texture.pores))))
        y, x = np.arange(box.top, box.bottom)[:, None], np.arange(box.left, box.right)[None]
        grain = tile[y[:, 0] % len(tile)][:, x[0] % len(tile)]
        relief = frame.place(self.pores, box) * grain
        if self.texture.sharpening and self.edges.any():
            amount = self.texture.sharpening * frame.place(self.edges, box)
            edges = amount * (light - gaussian(light, 1.1 * zoom))
            near = np.ones((2 * round(1.2 * zoom) + 1,) * 2, np.uint8)
            # Held between its neighbours' values, an edge gets steeper and has no halo.
            edges = np.clip(edges, cv2.erode(light, near) - light, cv2.dilate(light, near) - light)
            relief += edges / (light + 4)
        return cv2.multiply(pixels, as_rgb(1 + relief), dtype=cv2.CV_8U)


def _pores(parsed: ParsedFace, mask: np.ndarray) -> np.ndarray:
    """Quilted from the photo's own plain skin. Seeded, so an edit always gives the same pixels."""
    half, random = (
        max(2, round(parsed.face.side * _PATCH / MASK_SIDE / 2)),
        np.random.RandomState(0),
    )
    skin = erode(mask == Label.SKIN, _PATCH * 0.8) & parsed.face.inside(
        parsed.photo.size, MASK_SIDE
    )
    y, x = np.nonzero(skin[:350:8, ::8])  # above a beard
    patches = []
    for centre in np.column_stack([8 * x, 8 * y, x * 0 + 1]) @ parsed.face.matrix(MASK_SIDE).T:
        cut = cv2.getRectSubPix(parsed.photo.pixels, (2 * half,) * 2, np.rint(centre) + 0.5)
        light = luminance(cut).astype(np.float32) + 4
        patches.append((light / gaussian(light, half / 4) - 1, light))
    tile = np.zeros((half * _PATCHES,) * 2, np.float32)
    if not patches:
        return tile
    # Lines and stray hairs show as contrast that is coarser than pores.
    patches.sort(
        key=lambda p: gaussian(p[0], half / 12).std() / (p[0].std() + 1e-4) + 1 / p[1].mean()
    )
    plain = [p.clip(-3 * p.std(), 3 * p.std()) for p, _ in patches[: 1 + len(patches) // 3]]
    usual = min(_ROUGHEST, np.median([patch.std() for patch in plain]))
    edge = np.sin(np.pi * (np.arange(2 * half, dtype=np.float32) + 0.5) / (2 * half))
    window = np.outer(edge, edge)  # the squares of overlapping ones add up to 1
    for row, column in np.ndindex(_PATCHES, _PATCHES):
        patch = np.rot90(plain[random.randint(len(plain))], 2 * random.randint(2))
        rows, columns = ((half * i + np.arange(2 * half)) % len(tile) for i in (row, column))
        tile[np.ix_(rows, columns)] += window * patch * usual / (patch.std() + 1e-6)
    return tile
