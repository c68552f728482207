"""The frame of glasses in a photo: where it lies within their label, and what it is made of."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from ..imageops.colour import as_rgb, from_hex, to_float, to_lab, tones_of
from ..imageops.filters import FIELD_SIDE, inpaint, mix, normalised_blur, resized, smoothstep
from ..imageops.morphology import close, connected_to, convex_hull, dilate, distance_to, erode
from ..labels import BROWS, EYES, MASK_SIDE, Label, among
from ..masks.borrowing import BorrowedPart
from ..masks.wide import in_crop
from .roi import ROI

_WIRE, _THICKEST = 3, 13  # in mask pixels
_LEAST_LENS = 1000  # of them
_WEIGHTS = np.array([1, 1.5, 1.5], np.float32)  # of CIELAB: shadows differ in lightness too
_SUM = np.ones((1, 3), np.float32)
Colour = tuple[float, ...]


class Rim(NamedTuple):
    width: float  # in mask pixels
    dark: Colour = (0, 0, 0)  # as shares of the light
    light: Colour = (0, 0, 0)

    def coloured(self, colour: np.ndarray, share: float) -> "Rim":
        own = np.array([self.dark, self.light])
        dark, light = (own + share * (np.outer([0.7, 0.95], colour) - own)).tolist()
        return Rim(self.width, tuple(dark), tuple(light))


@dataclass(frozen=True, eq=False)
class Cutout:
    """A solid frame as it was photographed. Its fields cover the region of interest."""

    roi: ROI
    frame: np.ndarray
    lenses: np.ndarray
    colour: np.ndarray  # as shares of the light


class Material(NamedTuple):
    brow: Rim = Rim(7)
    cheek: Rim = Rim(4.6)
    clear: float = 1  # how much of it is tortoiseshell, which the skin shows through
    tint: Colour | None = None  # what its lenses let through, if they are dark
    cutout: Cutout | None = None
    dyed: float = 0  # how far the rims' colours stand in for the cutout's

    def coloured(self, colour: str, share: float) -> "Material":
        brow, cheek = (rim.coloured(from_hex(colour), share) for rim in (self.brow, self.cheek))
        return Material(brow, cheek, self.clear * (1 - share), self.tint, self.cutout, share)


def rims_in(roi: ROI, photo: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A matte. Near the label's outline, the frame is what differs most from the face behind it."""
    depth, eyes = _depth(labels), among(labels, EYES)
    band = roi.cut((depth > -5) & (depth < _THICKEST + 2) | among(labels, (*EYES, *BROWS)))
    small = resized(photo, roi._replace(side=MASK_SIDE).size)
    # A median sees past thin things, and keeps the edge between the face and what is beside it.
    median = to_float(cv2.medianBlur(cv2.convertScaleAbs(small, alpha=255), 15))
    broad = to_float(cv2.medianBlur(cv2.convertScaleAbs(small, alpha=255), 61))
    filled = inpaint(
        small, (resized(band, len(small)) < 0.1) & (_length(to_lab(small) - to_lab(broad)) < 40)
    )
    lab, thin, behind = (
        to_lab(resized(x, len(photo)).clip(0, 1)) * _WEIGHTS
        for x in (roi.blur(photo, 0.2), median, filled)
    )
    apart = lab - behind
    size, detail = _length(apart), _length(lab - thin)
    rim = roi.cut(smoothstep(depth, -4, -1) * smoothstep(depth, 9, 6))
    rim *= 1 - roi.blur(roi.cut(dilate(eyes, 4)), 1)
    # The lower rims lie over plain skin, so they tell what it is like.
    lower = (rim > 0.9) & (roi.grid[0] > np.quantile(np.nonzero(depth > 0)[0], 0.7))
    if lower.sum() < 50:
        return 0 * rim
    sure = lower & (size >= np.quantile(size[lower], 0.8))
    colour, spread = np.median(lab[sure], axis=0), np.median(size[sure])
    way = colour - behind
    # A colour that no face has can be trusted further from the outline, and in fainter traces.
    vivid = float(smoothstep(np.linalg.norm(np.median(way[sure], axis=0)[1:]), 30, 55))
    apart, way = (x * np.array([1 - vivid, 1, 1], np.float32) for x in (apart, way))
    along = cv2.transform(apart * way, _SUM) / (cv2.transform(way**2, _SUM) + 30)
    stray = _length(apart - way * as_rgb(along.clip(0, 1.3))) / spread
    solid = smoothstep(along, 0.3 - 0.1 * vivid, 0.75 - 0.3 * vivid) * smoothstep(
        stray - 0.3 * vivid, 0.6, 0.3
    )
    # A dark brow behind the rim leaves no difference to go by.
    same = smoothstep(_length(lab - colour) / spread, 0.4, 0.15)
    solid = np.maximum(solid, same * roi.cut(smoothstep(depth, -1.5, 1)))
    solid *= roi.cut(smoothstep(depth + 8 * vivid, -5, -2) * smoothstep(distance_to(eyes), 2, 5))
    cores = dilate(erode(solid > 0.5, 0.8 * roi.zoom), 0.8 * roi.zoom)
    width = np.count_nonzero(cores & lower) / np.count_nonzero(lower) * 9  # about the rim's depth
    # Plastic is one piece, of one colour. Wire mirrors things, and is known by being thin.
    reach = roi.cut(smoothstep(depth - 20 * vivid, 3 * width + 4, 3 * width + 1))
    piece = roi.blur(dilate(connected_to(cores & (reach > 0), lower), 1.2 * roi.zoom), 0.4)
    plastic = solid * piece * reach * smoothstep(width, 1.6, 2.8)
    fullest = np.quantile(detail[lower], 0.92)
    wire = rim * smoothstep(detail, 0.3 * fullest, 0.7 * fullest) * smoothstep(width, 4, 2.5)
    return np.maximum(plastic, wire)


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(cv2.transform(vectors**2, _SUM))


@lru_cache(2)
def material_of(part: BorrowedPart) -> Material:
    labels = in_crop(part.mask)
    if np.count_nonzero(worn := labels == Label.GLASSES) < 100:
        return Material()
    roi = ROI.around(worn, 10, 3 * MASK_SIDE)
    photo = to_float(part.seen_in(roi.box.rescaled(FIELD_SIDE, MASK_SIDE), roi.size))
    matte, depth = rims_in(roi, photo, labels), roi.cut(_depth(labels))
    skin = photo[roi.cut(among(labels, (Label.SKIN, Label.NOSE))) > 0.5]
    if not (len(skin) and (matte > 0.7).sum() > 50):
        return Material()
    skin, (y, x) = tones_of(skin, 20), roi.grid
    white = (skin[-1] + skin[-1].max()) / 2

    # Above and below each pupil the rim runs level, so its width is the matte's sum down a column.
    level = (np.abs(np.abs(x - np.nonzero(worn)[1].mean()) - 66) < 24)[0]
    middle = np.nonzero(worn)[0].mean()
    rims = []
    for half in (y < middle, y > middle):
        width = float(np.clip(np.median((own := matte * half)[:, level].sum(axis=0)) / 3, 1.8, 10))
        tones = tones_of(photo[own >= 0.7 * own.max()], 10) / white
        dark, light = np.resize(tones, (10, 3))[[1, 9] if width < _WIRE else [2, 6]]
        if width < _WIRE and light.mean() > 0.6:  # bright metal, which the skin's colour tinges
            light = (light + light.max()) / 2 / light.max() ** 0.7
        rims.append(Rim(width, tuple(dark.tolist()), tuple(light.tolist())))
    lens = photo[depth > _THICKEST]
    passed = (np.median(lens, axis=0) / skin[10]).clip(0.05, 1) if len(lens) else np.ones(3)
    dark = passed.mean() < 0.5 or passed[2] > 1.5 * passed[0]
    tint = tuple((0.45 * passed).tolist()) if dark else None
    cutout = _cut_out(roi, photo / white, matte, depth, rims[1].width)
    return Material(rims[0], rims[1], 0.25, tint, cutout)


def _cut_out(
    roi: ROI, photo: np.ndarray, matte: np.ndarray, depth: np.ndarray, width: float
) -> Cutout | None:
    """None unless the matte shows nearly all of two rims."""
    solid = roi.blur(close(matte > 0.5, 1.5 * roi.zoom), 0.8) > 0.5
    cores = erode(~solid & (depth > 1), 6 * roi.zoom)
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(cores.view(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA] * (MASK_SIDE / roi.side) ** 2
    if len(found := 1 + np.flatnonzero(areas > _LEAST_LENS)) != 2:
        return None
    # A lens is convex, whatever pads and lashes lie in it.
    lenses = np.any([convex_hull(pieces == each) for each in found], axis=0)
    lenses = roi.blur(distance_to(lenses) < 6 * roi.zoom, 2) > 0.5
    rims = distance_to(lenses) < width * roi.zoom
    if solid[rims & ~lenses].mean() < 0.6:
        return None
    whole = connected_to(close(rims | solid & (depth > -4), 2 * roi.zoom), lenses)
    for each in found:  # the matte has dents where a rim mirrors the light
        whole |= convex_hull(whole & (distance_to(pieces == each) < (_THICKEST + 1) * roi.zoom))
    frame = (roi.blur(whole, 3) > 0.5) & ~lenses
    if _balance(frame) < 0.8:  # a shadow was taken for frame
        return None
    inside = erode(frame & close(solid, 3 * roi.zoom), 0.7 * roi.zoom)
    colour = mix(normalised_blur(photo, inside, roi.zoom, roi.size), photo, roi.blur(inside, 0.3))
    return Cutout(roi, frame, lenses, colour)


def _balance(frame: np.ndarray) -> float:
    """The smaller half's area, as a share of the larger one's."""
    (columns,) = np.nonzero(frame.any(axis=0))
    halves = np.array_split(frame[:, columns[0] : columns[-1] + 1], 2, axis=1)
    smaller, larger = sorted(half.sum() for half in halves)
    return float(smaller / larger)


def _depth(labels: np.ndarray) -> np.ndarray:
    """How far inside the outline of the glasses, lenses and all."""
    whole = close(among(labels, (Label.GLASSES, *EYES)), 4)
    outlines, _ = cv2.findContours(whole.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    whole = cv2.drawContours(np.zeros_like(labels), outlines, -1, [1], cv2.FILLED) > 0
    return distance_to(~whole) - distance_to(whole)
