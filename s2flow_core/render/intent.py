"""Untangling an edit's mask into strokes, borrowed parts and shape sliders."""

from typing import NamedTuple

import cv2
import numpy as np

from ..document.edit import Edit
from ..imageops.morphology import erode
from ..imageops.warps import warped
from ..labels import EYES, HEADWEAR, LIPS_AND_MOUTH, Label, among
from ..masks.borrowing import bald
from ..masks.eyes import with_eyes_opened
from ..masks.liquify import motion_of
from ..masks.parts import split_by_part
from ..masks.posing import posed
from ..masks.wide import CROP, in_crop, padded

_SLIDES = {"smile": LIPS_AND_MOUTH, "eyes": EYES}


class Intent(NamedTuple):
    """The masks are wide, and as they are before the shape sliders act."""

    stroked: np.ndarray  # what is to be drawn or cut
    shown: np.ndarray  # the same with the borrowed parts on it
    shapes: dict[str, float]  # the sliders that are left to act
    shares: dict[str, float]  # of each part's strokes, where that is not all


def intent_of(edit: Edit, parsed: np.ndarray) -> Intent:
    start, stroked, shapes = edit.start_from(parsed), edit.under_shapes(parsed), edit.shapes
    shares = {
        key.removeprefix("paint:"): edit.share(key)
        for key in (*edit.amounts, *edit.off)
        if key.startswith("paint:")
    }
    shown = edit.with_parts(stroked)
    if edit.overpaint is not None:
        strokes = padded(edit.overpaint).copy()
        if (motion := motion_of(in_crop(shown), shapes)) is not None:
            strokes[CROP.slices] = warped(in_crop(strokes), -motion, cv2.INTER_NEAREST)
        touched, painted = in_crop(strokes) > 0, in_crop(strokes) - 1
        for name, labels in _SLIDES.items():
            slid = posed(in_crop(shown), {name: shapes.get(name, 0)})
            # A stroke on what a slider has shaped takes the part over from there.
            if name in shapes and (among(slid, labels) | among(painted, labels))[touched].any():
                stroked, shown = (_with(x, in_crop(shown) != slid, slid) for x in (stroked, shown))
                del shapes[name]
        stroked, shown = (np.where(strokes, strokes - 1, x) for x in (stroked, shown))
    if hidden := [name for name, share in shares.items() if not share]:
        for name, region in split_by_part(start, stroked).items():
            if name in hidden:
                shown = np.where(region & (shown == stroked), start, shown)
                stroked = np.where(region, start, stroked)
                del shares[name]
    if shapes.get("eyes", 0) > 0 and "eyes" not in edit.worn:
        opened = with_eyes_opened(crop := in_crop(stroked))
        if (shut := opened != crop).any():
            stroked, shown = (_with(x, shut, opened) for x in (stroked, shown))
            shares["eyes"] = min(1, 1.5 * shapes.pop("eyes"))
    if "glasses" in edit.worn:  # they are drawn as painted ones are
        crop = in_crop(shown)
        stroked = _with(
            stroked, (crop == Label.GLASSES) | (in_crop(stroked) == Label.GLASSES), crop
        )
        shares["glasses"] = edit.share("part:glasses")
    if "hair" in edit.worn:  # the old hair goes wherever the new does not hide it
        thick = erode(shown == Label.HAIR, 4)  # its thin edge would show the old through it
        bared = among(stroked, HEADWEAR) & ~thick
        stroked = np.where(bared, np.where(shown == Label.HAIR, bald(stroked), shown), stroked)
        shares["hair"] = edit.share("part:hair")
    return Intent(stroked, shown, shapes, shares)


def _with(wide: np.ndarray, region: np.ndarray, crop: np.ndarray) -> np.ndarray:
    result = wide.copy()
    np.copyto(result[CROP.slices], crop, where=region)
    return result
