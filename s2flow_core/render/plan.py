"""An edit as a plain value: what each part does, where, and how far."""

from math import isqrt
from typing import NamedTuple

import cv2
import numpy as np

from ..document.edit import Edit, Look
from ..document.portrait import ParsedFace
from ..errors import EditError
from ..imageops.morphology import box_around, distance_to
from ..labels import HEADWEAR, MASK_SIDE, SURROUNDINGS, Label, among
from ..masks.completion import complete
from ..masks.parts import CHEEKS, HEAD, TABLE, Part, moved_outline, split_by_part
from ..masks.shaping import without
from ..masks.spectacles import Spectacles, spectacles_in
from ..masks.wide import CROP
from ..sliders.table import OWN, SLIDERS, Slider, values_of
from .gaze import glance_in, with_eyes_put_back

_WHOLE_HEAD = 0.08  # of the mask below the cheeks: past this, the parts must move together
_REMNANT = 0.2  # of the glasses: with less left, they were meant to go
_SPECK = 80  # pixels


class Mask(bytes):
    """Labels that compare and hash by value."""

    @property
    def labels(self) -> np.ndarray:
        return np.frombuffer(self, np.uint8).reshape(isqrt(len(self)), -1)


class Stroke(NamedTuple):
    """One part's share of the painting, so that no other part's can disturb it."""

    part: Part
    painted: Mask


class Restyle(NamedTuple):
    name: str
    slider: Slider
    value: float
    step: tuple[float, ...] = ()  # of a user's own slider


class Plan(NamedTuple):
    painted: Mask  # as it was meant
    drawn: Mask  # the same, less the strokes that are warped
    uncovered: Stroke | None  # takes the glasses off
    shave: float
    strokes: tuple[Stroke, ...]  # those that are drawn, from the back to the front
    restyles: tuple[Restyle, ...]  # in the order that they act
    colours: tuple[Restyle, ...]
    cut: Mask | None  # the wide labels after a haircut alone
    glance: float
    glasses: tuple[Spectacles, Mask] | None  # new ones, which are in no other mask here
    look: Look | None
    strength: float


def plan_of(parsed: ParsedFace, edit: Edit) -> Plan:
    start = edit.start_from(parsed.mask)
    painted = complete(edit.painted_over(parsed.mask), start) if edit.strength else start
    if glance := glance_in(start, painted):
        painted = with_eyes_put_back(start, painted)
    glasses = None
    if not edit.look and (pair := spectacles_in(start, painted)):
        glasses, bare = (pair, Mask(painted.tobytes())), without(start, start == Label.GLASSES)
        painted = np.where(painted == Label.GLASSES, complete(bare, start), painted)
    strokes, drawn = [], start
    for part, repainted in _by_part(start, painted):
        if not _can_be_warped(part, start, own := np.where(repainted, painted, start)):
            drawn = np.where(repainted, painted, drawn)
            if not _is_only_cut(start, own):
                strokes.append(Stroke(part, Mask(own.tobytes())))
    # Age is last, so that it also ages what the other sliders add.
    settings = [Restyle(own.name, OWN, value, own.step) for own, value in edit.custom.items()]
    settings += [Restyle(name, SLIDERS[name], x) for name, x in values_of(edit.style).items()][::-1]
    settings = [
        each
        for each in settings
        if each.value and edit.strength and each.slider.source not in ("shape", "retouch")
    ]
    draws = glasses or edit.look or strokes or any(x.slider.zone != "hair" for x in settings)
    if draws and edit.strength and (obstacle := parsed.obstacle(start)):
        raise EditError(f"{obstacle} Its hair can be dyed. If the mask is wrong, correct it.")
    uncovered, shave = None, 0.0
    if not edit.look:
        was, now = (np.count_nonzero(x == Label.GLASSES) for x in (start, painted))
        if strokes and strokes[0].part.name == "glasses" and now < _REMNANT * was:
            uncovered = strokes.pop(0)
        shave = -sum(min(0, x.value) for x in settings if x.slider.zone == "beard")
        settings = [x for x in settings if not (shave and x.slider.zone == "beard")]
    return Plan(
        Mask(painted.tobytes()),
        Mask(drawn.tobytes()),
        uncovered,
        shave,
        tuple(strokes[::-1]),
        tuple(each for each in settings if each.slider.zone != "hair"),
        tuple(each for each in settings if each.slider.zone == "hair"),
        _haircut_in(parsed, edit, drawn) if edit.strength and not edit.look else None,
        glance,
        glasses,
        edit.look if edit.strength else None,
        edit.strength,
    )


def _haircut_in(parsed: ParsedFace, edit: Edit, drawn: np.ndarray) -> Mask | None:
    if edit.mask is None:
        return None
    start, painted = edit.start_from(parsed.wide_mask), edit.painted_over(parsed.wide_mask).copy()
    painted[CROP.slices] = drawn
    if not (cut := _is_haircut(start, painted)).any():
        return None
    return Mask(cv2.copyTo(painted, cut.view(np.uint8), start.copy()).tobytes())


def _is_only_cut(start: np.ndarray, painted: np.ndarray) -> bool:
    """The generator has then nothing to draw."""
    cut = (start == Label.HAIR) & _is_haircut(start, painted)
    return bool(cut[start != painted].mean() > 0.97)


def _is_haircut(start: np.ndarray, painted: np.ndarray) -> np.ndarray:
    """Where hair comes or goes with no face under it."""
    body = (*SURROUNDINGS, Label.NECK)
    cut = among(start, HEADWEAR) & among(painted, body)
    return cut | among(start, body) & (painted == Label.HAIR)


def _by_part(start: np.ndarray, painted: np.ndarray) -> list[tuple[Part, np.ndarray]]:
    if moved_outline(start, painted).sum() > _WHOLE_HEAD * MASK_SIDE * (MASK_SIDE - CHEEKS):
        return [(HEAD, start != painted)]
    shares = split_by_part(start, painted)
    return [(part, shares[part.name]) for part in TABLE if part.name in shares]


def _can_be_warped(part: Part, start: np.ndarray, painted: np.ndarray) -> bool:
    if not part.warp_reach:
        return False
    box = box_around(among(start, part.labels) | among(painted, part.labels), 1).slices

    def is_near(labels: tuple[Label, ...]) -> bool:
        old, new = among(start, labels), among(painted, labels)
        fewer, more = sorted((old[box].sum(), new[box].sum()))
        if more > part.warp_stretch * fewer + _SPECK:
            return False
        return fewer < _SPECK or all(
            np.quantile(distance_to(a)[b & ~a], 0.9) <= part.warp_reach
            for a, b in ((old, new), (new, old))
            if (b & ~a).any()
        )

    # A warp can make no teeth, and no second eye or brow.
    pieces = [(label,) for label in part.labels if label == Label.MOUTH or len(part.labels) == 2]
    return all(map(is_near, (part.labels, *pieces)))
