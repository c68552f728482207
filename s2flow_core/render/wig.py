"""Hair from another photo, with its own strands, laid where the mask has put it."""

from dataclasses import replace

import cv2
import numpy as np

from ..box import Box
from ..imageops.colour import SKIN_SHADOW, as_rgb, to_float
from ..imageops.filters import (
    FIELD_SIDE,
    field_labels,
    gaussian,
    inpaint,
    mix,
    resized,
    scaled,
    smoothstep,
)
from ..imageops.morphology import dilate, distance_to
from ..labels import FACE, MASK_SIDE, SURROUNDINGS, WIDE_SIDE, Label, Mask, among
from ..masks.borrowing import BorrowedPart, bald
from ..masks.head_fit import sampled, sources_for
from ..masks.shaping import EYE_LINE
from ..masks.wide import CROP, in_crop
from .hair import FLYAWAYS, find_hair
from .illuminant import illuminant_of, light_on_head
from .layer import Layer
from .roi import ROI, WideROI
from .state import State
from .strands import SCALP, slope_of, traced
from .subject import Subject, stage
from .texture import Finish

_LOOSE = SCALP._replace(seeds=120_000, length=0.08, stray=0.25)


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
    face, under = subject.parsed.face, bald(subject.wide_mask)
    roi = WideROI.around(face, mask.labels == Label.HAIR, FLYAWAYS, 1 if final else 0.5)
    fine = roi._replace(side=roi.side * (2 if final and roi.frame.side > 1.3 * roi.side else 1))
    points = sampled(sources_for(part.mask, under), roi.box, fine.side)
    theirs = part.labels_at(points)
    if not (
        hair := find_hair(
            subject.models, fine, part.seen_at(points, fine.side / roi.box.size[0]), theirs
        )
    ):
        return None
    theirs = np.ascontiguousarray(theirs[:: fine.side // roi.side, :: fine.side // roi.side])
    ours, unit = roi.labels(mask.labels), roi.unit
    wanted = ours == Label.HAIR
    from_wanted = distance_to(wanted) / unit
    on_face = roi.blur(among(ours, (*FACE, Label.NECK)), 2)
    reach = FLYAWAYS * (0.65 - 0.5 * on_face)
    allowed = resized(smoothstep(from_wanted / reach, 1, 0.2), fine.side)
    # Where their head was wider, there is more of the hair beside it, in this head's shade.
    gaps = wanted & (theirs != Label.HAIR) & ~among(theirs, (Label.BACKGROUND, Label.CLOTHES))
    gaps |= wanted & ~dilate(theirs == Label.HAIR, 2 * unit)
    # Nor may the background show in a sliver between the hair and the cheek or neck.
    behind = among(roi.labels(under), SURROUNDINGS)
    behind[: max(0, CROP.top + EYE_LINE - roi.box.top) * roi.side // roi.box.size[0]] = False
    gaps |= wanted & behind & dilate(among(ours, (*FACE, Label.NECK)), 12 * unit)
    closing = resized(smoothstep(roi.blur(dilate(gaps, 4 * unit) & wanted, 3), 0.2, 0.7), fine.side)
    alpha = np.maximum(hair.matte * allowed, closing) * _ends(part, points)
    # The thinnest hair says little of its own colour, and takes that of the hair nearby.
    nearby = resized(
        inpaint(resized(hair.photo, roi.side), resized(hair.core.astype("f4"), roi.side) > 0.5),
        fine.side,
    )
    colour = mix(nearby, hair.own, smoothstep(hair.matte, 0.2, 0.9))
    crop = part.seen_in(Box.square(MASK_SIDE), MASK_SIDE)
    colour *= subject.illuminant / illuminant_of(crop, in_crop(part.mask))
    own_light = light_on_head(
        roi,
        to_float(roi.frame.crop(subject.parsed.photo.pixels, roi.side)),
        roi.labels(subject.wide_mask),
    )
    colour = scaled(
        colour,
        (own_light / light_on_head(roi, resized(hair.photo, roi.side), theirs)).clip(0.4, 1.4),
    )
    # It shades the skin under it, closely and from afar, and the clothes too.
    near, far = (
        np.roll(roi.blur(resized(alpha, roi.side), x), round(x / 2 * roi.side / roi.box.size[0]), 0)
        for x in (5, 18)
    )
    shadow = (0.3 * near + 0.45 * far) * roi.blur(roi.labels(under) != Label.BACKGROUND, 1.5)
    passed = np.exp(-as_rgb(resized(shadow * (shadow > 2e-3), fine.side)) * SKIN_SHADOW)
    fade = 1 - scaled(passed, 1 - alpha)
    finish = None
    if final:  # where gaps were closed, there are no strands of its own
        cover, own = resized(alpha, roi.side), resized(colour, roi.side)
        edge = 0.5 * roi.blur(cover, 5) * (1 - roi.blur(cover, 5)) * (1 - 0.5 * on_face)
        edge += 0.8 * resized(closing * (1 - hair.matte), roi.side)
        fields = edge, slope_of(own, resized(hair.matte, roi.side), 6 * unit), own
        whole = ROI(Box.square(FIELD_SIDE), roi.side)
        finish = Finish(subject.texture, (traced(_LOOSE.wider(1 / unit), whole, *fields),))
    return Layer(roi.frame, fade[..., 2] > 0, fade, scaled(colour, alpha), None, finish)


def _ends(part: BorrowedPart, points: np.ndarray) -> np.ndarray:
    """Hair that its own photo cut off at the bottom thins out there, lock by lock."""
    widths = np.count_nonzero(part.mask == Label.HAIR, axis=1)
    last, (x, y) = np.flatnonzero(widths)[-1], cv2.split(points)
    noise = np.random.RandomState(0).randn(2, 1, 4 * WIDE_SIDE)
    length = 26 + 11 * gaussian(noise[0], 1.2)[0] + 60 * gaussian(noise[1], 36)[0]
    length = length.clip(6) * smoothstep(widths[last - 6], 40, 90)
    return smoothstep(last - y - length[(4 * x).astype(int).clip(0, len(length) - 1)], -18, 12)
