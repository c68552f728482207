"""Hair from another photo, with its own strands, laid where the mask has put it."""

from dataclasses import replace

import cv2
import numpy as np

from ..imageops.filters import field_labels, inpaint, mix, resized, scaled, smoothstep
from ..imageops.morphology import dilate, distance_to
from ..labels import FACE, WIDE_SIDE, Label, among
from ..masks.borrowing import BorrowedPart, head_to_head
from ..masks.wide import in_crop
from .hair import FLYAWAYS, find_hair
from .layer import Layer
from .plan import Mask
from .roi import WideROI
from .state import State
from .subject import Subject, stage


@stage(2)
def with_wig(subject: Subject, state: State, part: BorrowedPart, mask: Mask, share: float) -> State:
    """`mask` has the wide labels that the result should have."""
    if not (wanted := mask.labels == Label.HAIR).any():
        return state
    layer = _wig(subject, part, mask, state.final)
    if layer is None:
        return state
    labels = np.where(field_labels(in_crop(wanted)), np.uint8(Label.HAIR), state.labels)
    return replace(
        state, rendering=state.rendering.under(subject, layer.faded(share)), labels=labels
    )


@stage(2)
def _wig(subject: Subject, part: BorrowedPart, mask: Mask, final: bool) -> Layer | None:
    face = subject.parsed.face
    roi = WideROI.around(face, mask.labels == Label.HAIR, 3 * FLYAWAYS, 1 if final else 0.5)
    fine = roi._replace(side=roi.side * (2 if final and roi.frame.side > 1.3 * roi.side else 1))
    matrix = head_to_head(part.mask, subject.wide_mask)
    size = (WIDE_SIDE, WIDE_SIDE)
    theirs = roi.labels(cv2.warpAffine(part.mask, matrix, size, flags=cv2.INTER_NEAREST))
    pixels = part.placed(matrix, fine.box, fine.side)
    if not (
        hair := find_hair(
            fine,
            pixels,
            fine.labels(cv2.warpAffine(part.mask, matrix, size, flags=cv2.INTER_NEAREST)),
        )
    ):
        return None
    ours, unit = roi.labels(mask.labels), roi.unit
    wanted = ours == Label.HAIR
    from_wanted = distance_to(wanted) / unit
    on_face = roi.blur(among(ours, (*FACE, Label.NECK)), 2)
    reach = FLYAWAYS - (FLYAWAYS - 5) * on_face
    allowed = resized(smoothstep(from_wanted / reach, 1, 0.2), fine.side)
    # Where their head was wider, there is more of the hair beside it, in this head's shade.
    gaps = wanted & (theirs != Label.HAIR) & ~among(theirs, (Label.BACKGROUND, Label.CLOTHES))
    closing = resized(smoothstep(roi.blur(dilate(gaps, 5 * unit) & wanted, 2), 0.2, 0.9), fine.side)
    alpha = np.maximum(hair.matte * allowed, closing)
    # Thin hair holds the colour of what was behind it, so it takes that of the hair nearby.
    nearby = resized(
        inpaint(resized(hair.photo, roi.side), resized(hair.core.astype("f4"), roi.side) > 0.5),
        fine.side,
    )
    colour = mix(nearby, hair.photo, smoothstep(hair.matte, 0.6, 1))
    shadow = (
        0.35 * np.roll(roi.blur(wanted, 7), round(4 * roi.side / roi.box.size[0]), axis=0) * on_face
    )
    fade = 1 - (1 - alpha) * (1 - resized(shadow * (shadow > 2e-3), fine.side))
    return Layer(roi.frame, fade > 0, fade, scaled(colour, alpha))
