"""Where strokes and sliders act."""

from typing import NamedTuple

import numpy as np

from ..imageops.filters import FIELD_SIDE, FIELD_X, FIELD_Y, blur, field_labels, smoothstep
from ..imageops.morphology import close, connected_to, dilate, erode, feather
from ..labels import BARE, BROWS, EARS, EYES, FACE, LIPS_AND_MOUTH, SURROUNDINGS, Label, among
from ..photo.face import Face, Size
from ..sliders.table import Zone
from .plan import Stroke

_LOWER_FACE = smoothstep(FIELD_Y + 0.4 * np.abs(FIELD_X - 0.5), 0.6, 0.68)  # where a beard can grow
_BELOW_THE_CROWN = smoothstep(FIELD_Y, 0.2, 0.36)
NOWHERE = np.zeros((FIELD_SIDE, FIELD_SIDE), np.float32)


class Regions(NamedTuple):
    """Fields from 0 to 1."""

    alpha: np.ndarray  # where the photo follows the generator
    fresh: np.ndarray = NOWHERE  # where the photo has nothing to add
    donor: np.ndarray = NOWHERE  # the untuned generator's share of the features
    moving: np.ndarray = NOWHERE  # where the photo's pixels travel with the generator's
    whiskers: np.ndarray = NOWHERE  # where a beard may be
    lined: np.ndarray = NOWHERE  # where the photo keeps all its detail, and only gains lines
    toned: np.ndarray = NOWHERE  # where it keeps all its detail, and takes only broad colour
    pored: np.ndarray = NOWHERE  # where it keeps its pores, whatever becomes of its lines
    guide: np.ndarray | None = None  # the motion, if it is known and need not be found


def stroke_regions(stroke: Stroke, start: np.ndarray, donor: np.ndarray) -> Regions:
    """`donor` has the donor's labels, which finish a stroke: the arms of glasses, say."""
    part = stroke.part
    start, painted, donor = map(field_labels, (start, stroke.painted.labels, donor))
    repainted = start != painted
    old, new, drawn = (among(labels, part.labels) for labels in (start, painted, donor))
    if part.whole:
        redrawn = connected_to(close(old | new | drawn, 12), repainted)
    else:
        redrawn = (old != drawn) & dilate(repainted, part.reach)
    redrawn |= repainted
    redrawn |= np.roll(redrawn, part.hangs // 2, axis=0)
    fresh = feather(redrawn, part.margin, part.margin + 12)
    alpha = feather(redrawn, part.margin + 6, part.reach)
    moving = NOWHERE if part.worn else alpha
    # Stray strands reach well past the label.
    gone = erode((start == Label.HAIR) & among(painted, SURROUNDINGS), 2)
    strays = feather(gone, 22, 44) * blur(among(painted, SURROUNDINGS), 2)
    # New hair grows out of the old, so it is blended well into it.
    roots = feather(repainted & (painted == Label.HAIR), 16, 56) * blur(start == Label.HAIR, 3)
    # Hair that has gone takes its shadow with it.
    bared = erode((start == Label.HAIR) & (painted == Label.SKIN), 2)
    shadow = feather(bared, 20, 50) * blur(painted == Label.SKIN, 2)
    fresh = np.maximum.reduce([fresh, strays, roots, shadow])
    # The donor's own surroundings would show as a halo.
    behind = among(start, SURROUNDINGS) & among(donor, SURROUNDINGS) & ~dilate(repainted, 4)
    halo = blur(erode(behind, 4), 3) * (1 - strays)
    # The likeness lies in the features, so those that were not repainted stay the photo's own.
    kept = among(start, (*EYES, *BROWS, *LIPS_AND_MOUTH)) & (start == painted) & ~old
    eyes = kept & among(start, EYES)
    shown = 1 - feather(kept, 3, 12) * (1 - feather(repainted | drawn | old, 3, 7))
    alpha = np.maximum(alpha, fresh) * shown * (1 - halo)
    spliced = np.maximum(fresh, feather(redrawn, 12, 24) * part.worn)
    hidden = 1 - feather(eyes, 3, 10)
    return Regions(alpha * hidden, fresh * hidden, spliced * hidden, moving * shown * hidden)


def zone_regions(zone: Zone, labels: np.ndarray) -> Regions:
    """Its `fresh` is the skin whose detail a slider may replace."""
    jaw = _LOWER_FACE * feather(among(labels, (Label.SKIN, Label.NECK)), 3, 12)
    jaw *= feather(labels == Label.SKIN, 30, 70) * _inside(dilate(labels != Label.CLOTHES, 4))
    if zone == "beard":
        spared = erode(among(labels, (Label.NOSE, Label.GLASSES, *LIPS_AND_MOUTH)), 2)
        alpha = jaw * (1 - feather(spared, 0, 6))
        return Regions(alpha, alpha, whiskers=alpha)
    irises_and_teeth = erode(among(labels, (*EYES, Label.MOUTH)), 2)
    if zone == "cosmetics":
        eyes, lips = among(labels, (*EYES, *BROWS)), among(labels, LIPS_AND_MOUTH)
        alpha = np.maximum(feather(eyes, 10, 28), feather(lips, 0, 4)).clip(0.25)
        alpha *= _inside(among(labels, FACE)) * (1 - blur(irises_and_teeth, 1))
        toned = np.maximum(feather(lips, 0, 8), 0.4 * feather(eyes, 10, 28))  # laid on evenly
        return Regions(alpha, 0.05 * alpha, toned=toned)
    # Irises, teeth, rims, ears and the outline only move: drawn again, they would lose by it.
    skin, glasses = among(labels, (*FACE, Label.NECK)), labels == Label.GLASSES
    rims = glasses & ~erode(glasses | among(labels, EYES), 10)
    own = feather(irises_and_teeth | rims, 0, 5)
    still = feather(glasses, 4, 40)
    if zone == "skin":
        lips = erode(among(labels, LIPS_AND_MOUTH), 2)
        own = np.maximum.reduce([own, feather(lips, 3, 14), 0.7 * blur(labels == Label.NOSE, 3)])
        own = np.maximum(own, feather(among(labels, EYES), 4, 13))
        still = np.maximum(still, 0.7 * feather(lips, 8, 30))
        still = np.maximum(still, feather(among(labels, EYES), 2, 26))  # irises stay round
    if zone == "head":  # its proportions change, so all of it is drawn
        alpha = feather(skin | among(labels, EARS), 10, 30)
        return Regions(alpha, feather(skin, 0, 12), NOWHERE, feather(skin, 20, 70))
    alpha = np.maximum(_inside(dilate(skin, 2)), jaw) * (1 - own) * smoothstep(FIELD_Y, 0.1, 0.2)
    bare, moving = (
        _inside(among(labels, BARE)),
        feather(skin, 4, 18) * (1 - still) * _BELOW_THE_CROWN,
    )
    return Regions(alpha, bare, NOWHERE, moving, _LOWER_FACE * feather(labels == Label.SKIN, 0, 20))


def within_the_outline(regions: Regions, labels: np.ndarray) -> Regions:
    """A jaw that is drawn again melts into the neck, so it stays the photo's, as the pores do."""
    face = close(among(labels, FACE), 6)
    outline = dilate(face, 2) & ~erode(face, 2)
    alpha, moving = regions.alpha * (1 - feather(outline, 4, 20)), 1 - feather(outline, 0, 40)
    return regions._replace(alpha=alpha, moving=regions.moving * moving, pored=NOWHERE + 0.85)


def seam_alpha(face: Face, size: Size) -> np.ndarray:
    """Fades out at those of the crop's edges where the photo goes on."""
    seam = face.scaled(1 + 2 / FIELD_SIDE).inside(size, FIELD_SIDE)
    seam[1:-1, 1:-1] = False
    return 1 - feather(seam, 2, 20)


def _inside(region: np.ndarray) -> np.ndarray:
    return 1 - feather(~region, 0, 10)
