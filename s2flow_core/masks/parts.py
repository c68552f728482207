"""The table of parts: all that differs between repainting one part of a head and another."""

from typing import NamedTuple

import numpy as np

from ..errors import EditError
from ..imageops.morphology import dilate
from ..labels import BROWS, EARS, EYES, FACE, LIPS_AND_MOUTH, MASK_SIDE, Label, among


class Part(NamedTuple):
    """Distances are in mask pixels."""

    name: str
    labels: tuple[Label, ...]
    # A small change of outline is a warp of the photo, which keeps the person's own texture.
    warp_reach: float = 0
    warp_stretch: float = 1  # the most that a warp may change its area by
    # Anything more is drawn: by a donor up to `margin` away, and by the person's own generator
    # as far as `reach`.
    margin: float = 6
    reach: float = 24
    hangs: int = 0  # how far below its label it may show, as the lashes of a shut eye do
    whole: bool = True  # a stroke redraws all of the part, since old and new do not line up
    worn: bool = False  # it covers the face without moving it, and has no outline to hold


WORN_REACH = 16
CHEEKS = 280  # the row of the crop where they start

# Where a stroke turns one part into another, it belongs to the earlier.
TABLE = (
    Part("glasses", (Label.GLASSES,), margin=8, reach=22, worn=True),
    Part("hat", (Label.HAT,), WORN_REACH, 1.3, margin=8, worn=True),
    Part("jewellery", (Label.EARRING, Label.NECKLACE), WORN_REACH, 1.5, whole=False, worn=True),
    Part("hair", (Label.HAIR,), 8, 1.2, margin=12, reach=40, whole=False, worn=True),
    Part("eyes", EYES, warp_reach=10, warp_stretch=2.1, margin=14, reach=34, hangs=12),
    Part("mouth", LIPS_AND_MOUTH, margin=8),
    Part("brows", BROWS, warp_reach=22, warp_stretch=2.2),
    Part("nose", (Label.NOSE,), warp_reach=24, warp_stretch=2.2),
    Part("ears", EARS, warp_reach=14, warp_stretch=1.6),
    Part("outline", FACE, warp_reach=28, warp_stretch=2, whole=False),
    Part("body", (Label.NECK, Label.CLOTHES), 20, 1.5, whole=False, worn=True),
)
HEAD = Part("head", (*FACE, Label.HAIR, Label.NECK), margin=12, reach=36)

# The generator cannot draw these where it is asked to. They can be corrected, nudged and erased.
UNDRAWABLE = (Label.HAT, Label.EARRING, Label.NECKLACE)

_LENT = ("mouth", "nose", "brows", "eyes", "glasses", "hair")  # by one face to another
PARTS = {part.name: part.labels for part in TABLE if part.name in _LENT}


def check_part(part: str) -> None:
    if part not in PARTS:
        raise EditError(f"Unknown part {part!r}. The parts are {', '.join(PARTS)}.")


def split_by_part(start: np.ndarray, painted: np.ndarray) -> dict[str, np.ndarray]:
    """Each part's share of the repainted pixels, in masks of either size."""
    left, shares = start != painted, {}
    for part in TABLE:
        if not left.any():
            break
        region = left & (among(start, part.labels) | among(painted, part.labels))
        if part.labels == (Label.HAIR,) and region.any():
            # Where the jaw gives way to it, that is the jaw's doing.
            jaw = moved_outline(start, painted) & among(start, FACE)
            region &= ~dilate(jaw, part.margin * MASK_SIDE / len(start))
        if region.any():
            shares[part.name] = region
            left = left & ~region
    return shares


def moved_outline(start: np.ndarray, painted: np.ndarray) -> np.ndarray:
    """Where the face's edge has moved, from the cheeks down."""
    moved = (among(start, FACE) != among(painted, FACE)) & (start != Label.GLASSES)
    moved[: (len(start) - MASK_SIDE) // 4 + CHEEKS] = False
    return moved
