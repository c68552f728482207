"""Which pixels an edit may touch, and which of those the generator must supply."""

from functools import cache

import cv2
import numpy as np

from ..labels import BROWS, EARS, EYES, FACE, LIPS_AND_MOUTH, Label
from ..photo.face import Face, Size
from .fields import around, blur, grown, ramp

BARE = (Label.SKIN, Label.NOSE, Label.NECK, *EARS)
WORN = (Label.GLASSES, Label.HAIR, Label.HAT, Label.EARRING, Label.NECKLACE)
# Labels of one material pass for each other.
MATERIALS = (
    BARE,
    (Label.UPPER_LIP, Label.LOWER_LIP),
    BROWS,
    EYES,
    (Label.EARRING, Label.NECKLACE),
    *((label,) for label in (Label.HAIR, Label.HAT, Label.CLOTHES, Label.BACKGROUND)),
    (Label.MOUTH,),
    (Label.GLASSES,),
)
_MATERIAL_OF = np.array(
    [next(i for i, labels in enumerate(MATERIALS) if label in labels) for label in Label]
)


@cache
def _table_of(part: tuple[Label, ...]) -> np.ndarray:
    return np.isin(np.arange(256), part).astype(np.uint8)


def among(labels: np.ndarray, part: tuple[Label, ...]) -> np.ndarray:
    return cv2.LUT(labels, _table_of(part)).view(bool)


def reshaped_region(
    photo: np.ndarray, painted: np.ndarray, before: np.ndarray, after: np.ndarray
) -> np.ndarray:
    """The strokes, and what the generator changed to finish them, such as the arms of glasses."""
    strokes = painted != photo
    involved = {*np.unique(painted[strokes]), *np.unique(photo[strokes])}
    if involved & set(LIPS_AND_MOUTH):
        involved |= set(LIPS_AND_MOUTH)
    parts = tuple(involved - {Label.SKIN, Label.BACKGROUND})
    changed = (after != before) & (among(after, parts) | among(before, parts))
    near = around(strokes, 20, 21) > 0
    if Label.GLASSES in involved:
        near |= (after == Label.GLASSES) != (photo == Label.GLASSES)
    # A thin bridge or rim often goes without a label, and must come off with the lenses.
    strokes |= _closed(strokes & (photo == Label.GLASSES))
    # Old and new hair do not mix well, so a whole new style is drawn afresh.
    old, new = photo == Label.HAIR, painted == Label.HAIR
    if min((old & ~new).sum(), (new & ~old).sum()) > 0.05 * old.sum() > 0:
        strokes |= old | (after == Label.HAIR)
    return strokes | (changed & near)


def _closed(region: np.ndarray) -> np.ndarray:
    return grown(grown(region, 24), -22) > 0 if region.any() else region


def reshape_opacity(reshaped: np.ndarray, photo: np.ndarray, after: np.ndarray) -> np.ndarray:
    # A mouth pulls the cheeks with it.
    mouth = reshaped & (among(photo, LIPS_AND_MOUTH) | among(after, LIPS_AND_MOUTH))
    on_face = ramp(blur(among(photo, FACE).astype(np.float32), 5), 0.5, 1)
    opacity = np.maximum(around(reshaped, 7, 24), around(mouth, 12, 52) * on_face)
    opacity = np.maximum(opacity, _where_hair_was(reshaped, photo, after))
    # The likeness lies in the features, so those that were not repainted stay the photo's own.
    spared = around(among(photo, (Label.NOSE, *EYES, *BROWS)) & ~reshaped, 0, 16)
    return opacity * (1 - spared * (1 - around(reshaped, 2, 9)))


def _where_hair_was(reshaped: np.ndarray, photo: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Stray strands reach well past the label, and hair shades the skin beside it."""
    gone = reshaped & (photo == Label.HAIR) & (after != Label.HAIR)
    if not gone.any():
        return np.zeros(gone.shape, np.float32)
    behind, skin = after == Label.BACKGROUND, after == Label.SKIN
    strays = around(grown(gone & behind, -2) > 0, 22, 44) * behind
    return blur(np.maximum(strays, around(grown(gone & skin, -2) > 0, 10, 26) * skin), 2)


def eyes_behind_new_lenses(photo: np.ndarray, painted: np.ndarray) -> np.ndarray | None:
    """They take the lenses' shade alone: the generator's own eyes would show as a second pair."""
    lenses = (painted == Label.GLASSES) & (photo != Label.GLASSES)
    eyes = among(photo, EYES) & among(painted, EYES)
    return around(eyes, 4, 10) if lenses.sum() > 100 and eyes.any() else None


def seam_opacity(face: Face, size: Size, side: int) -> np.ndarray:
    """Fades out at those of the crop's edges where the photo goes on."""
    seam = face.scaled(1 + 2 / side).inside(size, side)
    seam[1:-1, 1:-1] = False
    return 1 - around(seam, 2, 20)


def fresh_share(
    reshaped: np.ndarray, photo: np.ndarray, before: np.ndarray, after: np.ndarray, step: np.ndarray
) -> np.ndarray:
    """How far each pixel must come from the generator, because the photo has nothing like it.

    The labels of `photo` and `before` have already been moved to meet `after`.
    """
    if not reshaped.any():
        return np.zeros(reshaped.shape, np.float32)
    near = around(reshaped, 6, 12)
    lenses = (after == Label.GLASSES) & (photo != Label.GLASSES)  # the photo shows through them
    wanted = _MATERIAL_OF[after]
    other = (_MATERIAL_OF[photo] != wanted) | (_MATERIAL_OF[before] != wanted) & reshaped
    other &= ~lenses & (near > 0.5)
    mouth = after == Label.MOUTH  # old and new teeth never line up
    other |= mouth & (around(reshaped & mouth, 40, 41) > 0)
    unlike = ramp(blur(np.abs(step).max(axis=2), 1.5), 0.08, 0.22) * near
    # New hair grows out of the old, so it is blended well into it.
    hair = after == Label.HAIR
    other |= hair & reshaped
    other |= _closed(reshaped & (photo == Label.GLASSES) & (after != Label.GLASSES)) & among(
        photo, BARE
    )
    roots = around(other & hair, 4, 26) * blur((hair & (photo == Label.HAIR)).astype(np.float32), 2)
    return np.maximum.reduce(
        [
            ramp(blur(grown(other, 3), 2.5), 0.1, 0.8),
            unlike,
            roots,
            _where_hair_was(reshaped, photo, after),
        ]
    )
