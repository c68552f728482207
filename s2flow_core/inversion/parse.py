"""Labelling one person: the segmenter says what is theirs, and the parser which part it is."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor

from ..imageops.colour import to_float
from ..imageops.filters import gaussian, resized, shrunk
from ..imageops.morphology import (
    box_around,
    connected_to,
    dilate,
    erode,
    nearest_of,
    off_the_border,
)
from ..labels import EARS, FACE, MASK_SIDE, REGION_OF, SURROUNDINGS, WIDE_SIDE, Label, Region, among
from ..masks.wide import CROP, frame_of
from ..models.model_set import ModelSet
from ..models.synthesis import mask_of
from ..nets.layers import as_array, resize
from ..nets.matting import STRIDE
from ..nets.segmenter import by_region, places
from ..photo.face import Face
from ..photo.photo import Photo

_FAR_SIDE, _NEAR_SIDE, _NEAR = 480, 336, 1.25  # the segmenter's two looks
_SIDE = WIDE_SIDE // 2  # that regions are worked out at
_OWN = slice(Region.FACE, Region.OCCLUDER)
_NEIGHBOURS, _NEIGHBOURHOOD = 4, 2  # the most that are asked, and from how many crop sides away
_PARSERS_SAY, _PARSERS_DOUBT = 0.8, 0.03
_SURE = 0.9
_LOOSE, _SPECK = 40, 7  # how far locks are looked for; the radius of a speck
_BENEFIT = 2  # of the doubt, in logits
_USUAL_LABEL = np.array(
    [0, Label.SKIN, Label.NECK, Label.HAIR, Label.HAT, Label.CLOTHES, 0, 0], np.uint8
)


@torch.no_grad()
def parse_person(
    models: ModelSet, photo: Photo, face: Face, crop: np.ndarray, others: Sequence[Face] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """The wide mask, and which of its background is an occluder or a neighbour."""
    frame = frame_of(face)
    scale = min(1, _NEAR_SIDE / (_NEAR * face.side))
    pixels = shrunk(photo.pixels, scale)

    def look(at: Face, through: Face, side: int) -> np.ndarray:
        seen = through.in_resized(scale).crop_on_grey(pixels, side)
        within = at.within(through, side)
        where = models.tensor(places(within.centre, within.reach, side))
        return as_array(models.segmenter(models.picture(seen), where).log_softmax(dim=1))

    scores = resized(look(face, frame, _FAR_SIDE), _SIDE)
    near, width = look(face, face.scaled(_NEAR), _NEAR_SIDE), round(_NEAR * MASK_SIDE / 2)
    box = CROP.rescaled(WIDE_SIDE, _SIDE).padded((width - MASK_SIDE // 2) // 2, _SIDE).slices
    scores[box] += 0.6 * off_the_border(width, 60)[..., None] * (resized(near, width) - scores[box])
    for other in _nearest(face, others):
        claim = np.exp(look(other, frame_of(other), _FAR_SIDE)[..., _OWN]).sum(axis=2)
        matrix = frame_of(other).within(frame, _SIDE).matrix(len(claim))
        _share_with(scores, cv2.warpAffine(claim, matrix, (_SIDE, _SIDE)))

    _complete_occluders(scores)
    regions = cv2.medianBlur(scores.argmax(axis=2).astype(np.uint8).repeat(2, 0).repeat(2, 1), 3)
    logits = models.parser(models.picture(resized(crop, MASK_SIDE)))
    inner = resized(scores[CROP.rescaled(WIDE_SIDE, _SIDE).slices], MASK_SIDE)
    regions *= frame.inside(photo.size, WIDE_SIDE)
    regions[CROP.slices] = inner_regions = (inner + _second_opinion(logits)).argmax(axis=2)
    mask, parsed = _USUAL_LABEL[regions], mask_of(logits, MASK_SIDE)
    agreed = REGION_OF[parsed] == inner_regions
    agreed |= among(parsed, (Label.EARRING, Label.NECKLACE)) & (inner_regions < Region.OCCLUDER)
    # The segmenter takes the corners of glasses for whatever is behind them.
    agreed |= connected_to(parsed == Label.GLASSES, agreed) & (inner_regions != Region.NEIGHBOUR)
    regions[CROP.slices][agreed] = 0
    mask[CROP.slices][agreed] = parsed[agreed]
    mask = _without_stray_hair(mask, np.exp(scores[..., Region.HAIR]))
    foreign = regions * (regions >= Region.OCCLUDER)
    if (mask == Label.HAIR).any():
        _add_loose_locks(models, frame.in_resized(scale).crop_on_grey(pixels, _SIDE), mask, foreign)
    return mask, foreign


def _add_loose_locks(
    models: ModelSet, pixels: np.ndarray, mask: np.ndarray, foreign: np.ndarray
) -> None:
    """In place. The segmenter draws a smooth outline, and the matte finds what hangs out of it."""
    half, owner = (np.ascontiguousarray(x[::2, ::2]) for x in (mask, foreign))
    hair = half == Label.HAIR
    box = box_around(hair, _LOOSE).rescaled(_SIDE, _SIDE // STRIDE).rescaled(_SIDE // STRIDE, _SIDE)
    matte = np.zeros(half.shape, np.float32)
    matte[box.slices], _ = models.matte(to_float(pixels[box.slices]), hair[box.slices])
    # A speck of hat, or of somebody else, in the hair is a bun or a shadow.
    things = (half == Label.HAT) | (owner > 0)
    specks = things & ~connected_to(things, erode(things, _SPECK))
    free = among(half, (*SURROUNDINGS, Label.NECK)) & (owner == 0) | specks
    found = connected_to(hair | free & (gaussian(matte, 1) > 0.45), hair) & ~hair
    found = resized(gaussian(found | hair, 0.7), WIDE_SIDE) > 0.5
    found &= free.repeat(2, 0).repeat(2, 1)
    mask[found], foreign[found] = Label.HAIR, 0


def _without_stray_hair(mask: np.ndarray, likelihood: np.ndarray) -> np.ndarray:
    """Hair grows from the head, though an ear, a neck or a hand may hide some of the way.

    A piece that is nowhere sure is a shadow or a hat's fur, unless it is most of what is there.
    """
    half = np.ascontiguousarray(mask[::2, ::2])
    hair, head = half == Label.HAIR, dilate(among(half, (Label.HAIR, *FACE, *EARS, Label.NECK)), 4)
    own = hair & connected_to(head, among(half, FACE))
    sure = connected_to(dilate(own, 1), own & erode(likelihood > _SURE, 1))
    if (own & ~sure).sum() < (sure | (half == Label.HAT)).sum():
        own &= sure
    if not (stray := hair & ~own).any() or not among(half, FACE).any():
        return mask
    around, stray = (
        x.repeat(2, 0).repeat(2, 1)
        for x in (nearest_of(half, half != Label.HAIR), dilate(stray, 1))
    )
    return np.where(stray & (mask == Label.HAIR), around, mask)


def _complete_occluders(scores: np.ndarray) -> None:
    """A hand's fingers look like the face behind them, but are joined to what does not."""
    odds = scores[..., Region.OCCLUDER] - scores[..., : Region.OCCLUDER].max(axis=2)
    whole = connected_to(odds > -_BENEFIT, erode(odds > 1, 1))
    scores[whole, Region.OCCLUDER] += _BENEFIT


def _nearest(face: Face, others: Sequence[Face]) -> list[Face]:
    def distance(other: Face) -> float:
        return abs(other.centre - face.centre) / max(face.side, other.side)

    return sorted((x for x in others if distance(x) < _NEIGHBOURHOOD), key=distance)[:_NEIGHBOURS]


def _share_with(scores: np.ndarray, claim: np.ndarray) -> None:
    """What both claim goes to the surer, so either one's mask has the same border."""
    own = np.exp(scores[..., _OWN]).sum(axis=2)
    theirs = claim > np.maximum(own, 0.5)
    scores[theirs, Region.NEIGHBOUR] = np.maximum(scores[theirs, Region.NEIGHBOUR], 0) + 3


def _second_opinion(logits: Tensor) -> np.ndarray:
    """The parser's. It knows no occluders or neighbours, and takes fur and cloth for hair."""
    known = by_region(resize(logits, MASK_SIDE // 2).softmax(dim=1))
    known[:, Region.HEADWEAR] += known[:, Region.HAIR]
    unknown = known.amax(dim=1, keepdim=True).expand(-1, 2, -1, -1)
    opinion = as_array((torch.cat([known, unknown], dim=1) + _PARSERS_DOUBT).log())
    return resized(opinion * _PARSERS_SAY * off_the_border(len(opinion), 24)[..., None], MASK_SIDE)
