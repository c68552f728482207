"""Where strokes and sliders act."""

from typing import NamedTuple

import numpy as np

from ..imageops.filters import FIELD_SIDE, blur, field_labels, smoothstep
from ..imageops.morphology import close, connected_to, dilate, erode, feather
from ..labels import BARE, BROWS, EYES, FACE, LIPS_AND_MOUTH, SURROUNDINGS, WORN, Label, among
from ..photo.face import Face, Size
from ..sliders.table import Zone
from .plan import Stroke

_Y, _X = np.indices((FIELD_SIDE, FIELD_SIDE), np.float32) / FIELD_SIDE
LOWER_FACE = smoothstep(_Y + 0.4 * np.abs(_X - 0.5), 0.6, 0.68)  # where a beard can grow
NOWHERE = np.zeros((FIELD_SIDE, FIELD_SIDE), np.float32)


class Regions(NamedTuple):
    """Fields from 0 to 1."""

    alpha: np.ndarray  # where the photo follows the generator
    fresh: np.ndarray  # where a donor draws, and the photo has nothing to add
    moving: np.ndarray  # where the photo's pixels travel with the generator's

    @classmethod
    def joined(cls, regions: "list[Regions]") -> "Regions":
        return cls(*(np.maximum.reduce(fields) for fields in zip(*regions, strict=True)))

    def times(self, share: np.ndarray | float) -> "Regions":
        return Regions(*(field * np.float32(share) for field in self))


def stroke_regions(stroke: Stroke, start: np.ndarray, donor: np.ndarray) -> Regions:
    """`donor` has the donor's labels, which finish a stroke: the arms of glasses, say."""
    part, start, painted = stroke.part, field_labels(start), field_labels(stroke.painted.labels)
    repainted = start != painted
    old, new, drawn = (among(labels, part.labels) for labels in (start, painted, donor))
    if part.whole:
        redrawn = connected_to(close(old | new | drawn, 12), repainted)
    else:
        redrawn = (old != drawn) & dilate(repainted, part.reach)
    redrawn |= repainted
    fresh = feather(redrawn, part.margin, part.margin + 12)
    alpha = feather(redrawn, part.margin + 6, part.reach)
    if part.pulls:
        alpha = feather(redrawn, part.reach / 2, part.reach) * _inside(
            among(start, part.pulls) | old | new
        )
    # Stray strands reach well past the label.
    gone = erode((start == Label.HAIR) & among(painted, SURROUNDINGS), 2)
    fresh = np.maximum(fresh, feather(gone, 22, 44) * blur(among(painted, SURROUNDINGS), 2))
    # The likeness lies in the features, so those that were not repainted stay the photo's own.
    others = tuple(set((*EYES, *BROWS, *LIPS_AND_MOUTH)) - set(part.labels))
    kept = feather(among(start, others) & ~repainted, 4, 12) * (
        1
        - feather(erode(new, 8) & ~dilate(among(painted, others), 8), 0, 2)
        * (part.name != "glasses")
    )
    alpha = np.maximum(alpha, fresh) * (1 - kept)
    return Regions(alpha, fresh * (1 - kept), NOWHERE if part.worn else alpha)


def zone_regions(zone: Zone, labels: np.ndarray, donor: float) -> Regions:
    if zone == "beard":
        spared = among(labels, (Label.NOSE, Label.GLASSES, *LIPS_AND_MOUTH))
        alpha = feather(among(labels, (Label.SKIN, Label.NECK)), 6, 16) * LOWER_FACE
        alpha *= feather(labels == Label.SKIN, 30, 70) * (1 - feather(erode(spared, 2), 0, 6))
        return Regions(alpha, donor * alpha, NOWHERE)
    if zone == "cosmetics":
        eyes, lips = among(labels, (*EYES, *BROWS)), among(labels, LIPS_AND_MOUTH)
        alpha = np.maximum(feather(eyes, 10, 28), feather(lips, 2, 9)).clip(0.25)
        return Regions(alpha * _inside(among(labels, FACE)), NOWHERE, NOWHERE)
    if zone == "hair":
        return Regions(feather(labels == Label.HAIR, 8, 20), NOWHERE, NOWHERE)
    person = among(labels, (*BARE, *FACE))
    alpha = feather(person, 4, 16) * (1 - feather(erode(among(labels, WORN[1:]), 10), 0, 16))
    return Regions(alpha, NOWHERE, alpha)


def seam_alpha(face: Face, size: Size) -> np.ndarray:
    """Fades out at those of the crop's edges where the photo goes on."""
    seam = face.scaled(1 + 2 / FIELD_SIDE).inside(size, FIELD_SIDE)
    seam[1:-1, 1:-1] = False
    return 1 - feather(seam, 2, 20)


def _inside(region: np.ndarray) -> np.ndarray:
    return 1 - feather(~region, 0, 10)
