"""An edit as a plain value: what each part does, where, and how far."""

from typing import NamedTuple

import cv2
import numpy as np

from ..document.edit import Edit, Look
from ..document.portrait import ParsedFace
from ..errors import EditError
from ..imageops.morphology import box_around, distance_to
from ..labels import HEADWEAR, LIPS_AND_MOUTH, MASK_SIDE, SURROUNDINGS, Label, Mask, among
from ..masks.borrowing import BorrowedPart
from ..masks.completion import complete
from ..masks.mouth import Mouth
from ..masks.parts import CHEEKS, HEAD, TABLE, Part, moved_outline, split_by_part
from ..masks.posing import GAZE_REACH
from ..masks.shaping import without
from ..masks.spectacles import Spectacles, spectacles_in
from ..masks.wide import CROP, in_crop
from ..sliders.table import OWN, SLIDERS, Slider, dye_of, values_of
from .frames import Material, material_of
from .gaze import glance_in, with_eyes_put_back
from .intent import intent_of

_WHOLE_HEAD = 0.08  # of the mask below the cheeks: past this, the parts must move together
_REMNANT = 0.2  # of the glasses: with less left, they were meant to go
_SPECK = 80  # pixels


class Stroke(NamedTuple):
    """One part's share of the painting, so that no other part's can disturb it."""

    part: Part
    painted: Mask


class Restyle(NamedTuple):
    name: str
    slider: Slider
    value: float
    step: tuple[float, ...] = ()  # of a user's own slider


class Tint(NamedTuple):
    name: str
    colour: str
    share: float


class Expression(NamedTuple):
    """What becomes of the mouth that some labels show."""

    painted: Mouth | None
    share: float  # of the way to that one
    smile: float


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
    glasses: tuple[Spectacles, Mask, Material] | None  # new ones, which are in no other mask here
    look: Look | None
    parts: dict[str, tuple[BorrowedPart, float]]  # each with its share
    wig: Mask | None  # the wide labels under borrowed hair
    finished: Mask  # `painted` with the borrowed parts, which the stages below act on
    tints: dict[str, Tint]
    smooth: float
    makeup: float  # that is added; the generator takes it off
    mouth: Expression | None
    shapes: dict[str, float]
    shares: dict[str, float]  # of each part's strokes, where that is not all
    strength: float

    @property
    def is_retouching(self) -> bool:
        """It changes the photo, and the generator has no part in that."""
        drawn = self.uncovered, self.shave, self.strokes, self.restyles, self.look
        own = self.colours, self.glance, self.glasses, self.parts, self.tints, self.mouth
        return not any(drawn) and any((*own, self.smooth, self.makeup, *self.shapes.values()))

    def strength_of(self, part: str) -> float:
        return self.strength * self.shares.get(part, 1)


def plan_of(parsed: ParsedFace, edit: Edit) -> Plan:
    edit = edit if edit.strength else Edit(corrected=edit.corrected)
    start, intent = edit.start_from(parsed.mask), intent_of(edit, parsed.wide_mask)
    look = edit.look if edit.share("look") else None
    painted, shapes = complete(in_crop(intent.stroked), start), intent.shapes
    if glance := glance_in(start, painted):
        painted = with_eyes_put_back(start, painted)
    glance = glance * intent.shares.get("eyes", 1) + GAZE_REACH * shapes.get("gaze", 0)
    glasses, mouth = None, None
    if not look:
        if pair := spectacles_in(start, painted, "glasses" in edit.worn):
            glasses = pair, Mask(painted.tobytes()), _material_of(edit)
            bare = complete(without(start, start == Label.GLASSES), start)
            painted = np.where(painted == Label.GLASSES, bare, painted)
        lips = (among(start, LIPS_AND_MOUTH) | among(painted, LIPS_AND_MOUTH)) & (start != painted)
        if lips.any() and Mouth.of(start) and (mouth := Mouth.of(painted)):
            painted = np.where(lips, start, painted)
    strokes, drawn = _strokes_in(start, painted)
    settings, values = _settings_of(edit), values_of(edit.values)
    shapes = shapes | {name: values[name] for name in ("jaw", "nose", "brows")}
    tints = {
        k: Tint(k, v, edit.share(f"colour:{k}") * edit.strength)
        for k, v in edit.colours.items()
        if k != "hair" and edit.share(f"colour:{k}")
    }
    parts = {name: (part, edit.share(f"part:{name}")) for name, part in edit.worn.items()}
    draws = glasses or look or strokes or mouth or parts or any(shapes.values()) or values["makeup"]
    if (draws or any(x.slider.zone != "hair" for x in settings)) and (
        obstacle := parsed.obstacle(start)
    ):
        raise EditError(f"{obstacle} Its hair can be dyed. If the mask is wrong, correct it.")
    uncovered, shave = None, 0.0
    if not look:
        was, now = (np.count_nonzero(x == Label.GLASSES) for x in (start, painted))
        if strokes and strokes[0].part.name == "glasses" and now < _REMNANT * was:
            uncovered = strokes.pop(0)
        shave = -sum(min(0, x.value) for x in settings if x.slider.zone == "beard")
        settings = [x for x in settings if not (shave and x.slider.zone == "beard")]
    shown, smile = in_crop(intent.shown), shapes.get("smile", 0)
    return Plan(
        Mask(painted.tobytes()),
        Mask(drawn.tobytes()),
        uncovered,
        shave,
        tuple(strokes[::-1]),
        tuple(each for each in settings if each.slider.zone != "hair"),
        tuple(each for each in settings if each.slider.zone == "hair"),
        None if look else _haircut_in(edit.start_from(parsed.wide_mask), intent.stroked, drawn),
        glance,
        glasses,
        look,
        parts,
        Mask(intent.shown.tobytes()) if "hair" in parts else None,
        Mask(np.where(shown != in_crop(intent.stroked), shown, painted).tobytes()),
        tints,
        values.get("smooth", 0),
        max(0, values["makeup"]),
        Expression(mouth, intent.shares.get("mouth", 1), smile) if mouth or smile else None,
        shapes,
        intent.shares | {"look": edit.share("look")},
        edit.strength,
    )


def _material_of(edit: Edit) -> Material:
    material = material_of(edit.worn["glasses"]) if "glasses" in edit.worn else Material()
    if colour := edit.colours.get("glasses"):
        return material.coloured(colour, edit.share("colour:glasses"))
    return material


def _strokes_in(start: np.ndarray, painted: np.ndarray) -> tuple[list[Stroke], np.ndarray]:
    """Those for the generator, and the labels without the ones that a warp can make."""
    strokes, drawn = [], start
    for part, repainted in _by_part(start, painted):
        if not _can_be_warped(part, start, own := np.where(repainted, painted, start)):
            drawn = np.where(repainted, painted, drawn)
            if not _is_only_cut(start, own):
                strokes.append(Stroke(part, Mask(own.tobytes())))
    return strokes, drawn


def _settings_of(edit: Edit) -> list[Restyle]:
    """The sliders that the generator draws. Age is last, so that it ages what the others add."""
    settings = [
        Restyle(own.name, OWN, value * edit.share(f"custom:{own.name}"), own.step)
        for own, value in edit.custom.items()
    ]
    settings += [Restyle(name, SLIDERS[name], x) for name, x in values_of(edit.values).items()][
        ::-1
    ]
    if colour := edit.colours.get("hair"):
        dye = dye_of(colour)
        settings.append(Restyle("hair", dye, edit.share("colour:hair")))
    drawn = (x for x in settings if x.slider.source not in ("shape", "retouch"))
    return [x for x in drawn if x.value and (x.value < 0 or x.slider.zone != "cosmetics")]


def _haircut_in(start: np.ndarray, painted: np.ndarray, drawn: np.ndarray) -> Mask | None:
    """The first two are wide."""
    if painted is start:
        return None
    painted = painted.copy()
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
