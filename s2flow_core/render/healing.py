"""Laying an inpainting into the photo as a healing brush would: only where the two differ, and in
the colours of the pixels around it."""

import cv2
import numpy as np

from ..box import Box
from ..imageops.colour import FLARE, as_rgb, luminance, to_float
from ..imageops.filters import (
    FIELD_SIDE,
    blur,
    field_labels,
    inpaint,
    mix,
    normalised_blur,
    resized,
    scaled,
    smoothstep,
)
from ..imageops.morphology import (
    box_around,
    close,
    dilate,
    distance_to,
    erode,
    feather,
    off_the_border,
)
from ..imageops.warps import register, warped
from ..labels import BARE, CROP_SIDE, EARS, EYES, FACE, FEATURES, MASK_SIDE, Label, among
from ..masks.wide import CROP, frame_of
from .inpainting import Inpainting
from .layer import Layer
from .roi import ROI
from .subject import Subject
from .texture import Finish

_DROP = 48  # a beard can hang past the crop, so the work is done this much lower
_JAW_SHADE = 0.72  # the neck's brightness beside the chin's
_LOWERED = Box(CROP.top + _DROP, CROP.left, CROP.bottom + _DROP, CROP.right)


def healing(subject: Subject, inpainting: Inpainting, final: bool) -> Layer:
    side, frame = CROP_SIDE if final else MASK_SIDE, frame_of(subject.parsed.face, _LOWERED)
    photo = to_float(frame.crop(subject.parsed.photo.pixels, side))
    motion = _onto_the_outline(inpainting, subject.mask)
    labels = inpainting.tuned.labels.repeat(2, 0).repeat(2, 1)
    labels = _lowered(warped(labels, motion, cv2.INTER_NEAREST))
    start = subject.wide_mask[_LOWERED.slices]
    possible, certain = map(_lowered, inpainting.hole)
    bare = dilate(among(start, FACE), 4) | (start == Label.NECK) & erode(among(labels, BARE), 6)
    possible[-_DROP:] &= bare[-_DROP:]
    thinner = erode((start == Label.NECK) & (labels == Label.BACKGROUND), 2)
    possible &= ~dilate(thinner, 14) | among(start, FACE)  # a drawn neck's edge must not show
    fill = _lowered(warped(_picture_of(inpainting, side, final), motion)).clip(0)
    real, drawn = (resized(x, MASK_SIDE) + FLARE for x in (photo, fill))
    ratio = np.log(real / drawn)

    core, shadow = _differences(ratio, possible, certain, start)
    known = ~dilate(core | shadow, 1)
    skin, was_skin = among(labels, BARE), among(start, (*BARE, Label.GLASSES))
    on_skin = blur(skin, 1.5)
    off, on = (_membrane(ratio, known & (skin == x) & (was_skin == x)) for x in (False, True))
    in_the_eyes = blur(among(labels, EYES), 1.5)  # which the skin's hue would turn green
    gain = np.exp(mix(mix(off, on, on_skin), as_rgb(luminance(on)), in_the_eyes))
    # The generator's skin drifts in hue, which no gain from the edge can undo.
    hue = _membrane(real / as_rgb(luminance(real)), known & skin & was_skin)
    lit = normalised_blur(drawn * gain, skin, 3, MASK_SIDE)
    gain = mix(gain, gain * hue * as_rgb(luminance(lit)) / lit, 0.6 * on_skin)

    gain = scaled(gain, _under_the_jaw(luminance(drawn * gain), labels, core))

    replaced, alpha = feather(core, 0, 5), feather(core | shadow, 0, 6)
    alpha *= feather(possible, 0, 3) * off_the_border(MASK_SIDE, _DROP / 2)
    relit = normalised_blur(drawn * gain - real, ~core, 1.5, MASK_SIDE)
    roi = ROI(box_around(alpha > 0, 2).rescaled(MASK_SIDE, FIELD_SIDE).squared(FIELD_SIDE), side)
    new = (roi.cut(fill) + FLARE) * roi.cut(gain) - FLARE
    change = mix(roi.cut(relit), new - roi.cut(photo), roi.cut(replaced))
    pores = roi.cut(replaced**0.7 * (0.4 + 0.6 * on_skin))
    finish = Finish(subject.texture, (), pores) if final else None
    fields = roi.cut(alpha), roi.cut(photo), change, roi.cut(replaced)
    return Layer.adding(roi.frame(frame), *fields, finish=finish)


def _under_the_jaw(light: np.ndarray, labels: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """The shade that a chin casts on the neck, as far as the generator has left it out."""
    face, neck = among(labels, FACE), labels == Label.NECK
    above, below = face & dilate(neck, 14) & hole, neck & dilate(face, 14) & hole
    if min(above.sum(), below.sum()) < 200:
        return np.ones_like(light)
    missing = np.clip(1 - _JAW_SHADE * light[above].mean() / light[below].mean(), 0, 0.3)
    shade = blur(neck, 4) * np.exp(-distance_to(face) / 30) * smoothstep(blur(hole, 8), 0.4, 1)
    return 1 - np.float32(1.3 * missing) * shade


def _lowered(picture: np.ndarray) -> np.ndarray:
    """Mirrored at the bottom, less the last rows, which the generator draws badly."""
    drop, rim = (x * len(picture) // MASK_SIDE for x in (_DROP, 6))
    return np.concatenate([picture[drop:-rim], picture[-rim - 1 : -drop - 2 * rim - 1 : -1]])


def _onto_the_outline(inpainting: Inpainting, mask: np.ndarray) -> np.ndarray:
    """The photo does not show what a narrower jaw would uncover."""
    drawn, wanted = (
        among(x, (*FACE, Label.NECK, *EARS)) for x in (inpainting.tuned.labels, field_labels(mask))
    )
    wanted = np.where(field_labels(dilate(mask == Label.GLASSES, 8)), drawn, erode(wanted, 2))
    source, target = (np.dstack([x, x]).astype(np.float32) for x in (drawn, wanted))
    motion = 0.6 * blur(register(source, target, Box.square(FIELD_SIDE), FIELD_SIDE // 2), 18)
    return scaled(motion, 1 - feather(among(mask, FEATURES), 4, 30))


def _picture_of(inpainting: Inpainting, side: int, final: bool) -> np.ndarray:
    """Tuning lines up the outlines, but brings back a trace of the thing on the skin."""
    both = inpainting.plain, inpainting.tuned
    plain, tuned = (to_float(resized(x.picture(final), side)) + FLARE for x in both)
    skin = np.all([erode(x.labels == Label.SKIN, 2) for x in both], axis=0)
    inside = smoothstep(blur(skin, 3), 0.4, 0.95)
    plain *= normalised_blur(tuned, resized(inside, side), 14) / normalised_blur(
        plain, resized(inside, side), 14
    )
    eyes = feather(among(inpainting.plain.labels, EYES), 8, 20)
    return mix(tuned, plain, resized(np.maximum(0.7 * inside, eyes), side)) - FLARE


def _differences(
    ratio: np.ndarray, possible: np.ndarray, certain: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Where the photo's detail is not the face's, and where only its light is not."""
    light = blur(luminance(ratio), 0.6)
    broad = np.abs(blur(ratio, 0.6) - blur(inpaint(ratio, ~possible), 3)).max(axis=2)
    fine = blur(np.abs(light - blur(light, 2.5)), 1.2)
    around = dilate(possible, 14) & ~possible & (labels == Label.SKIN)
    usual = np.median(fine[around]) if around.any() else 0
    core = close((fine > 0.02 + 1.6 * usual) & possible | (broad > 0.4) & possible | certain, 4)
    core = dilate(core, 1.5) & dilate(possible, 1)
    return core, close(dilate(broad > 0.07, 3), 4) & possible


def _membrane(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Spreads the known values, but for those that an edge out of place has spoiled."""
    known = known & (np.abs(values - normalised_blur(values, known, 12)).max(axis=2) < 0.3)
    return inpaint(normalised_blur(values, known, 2, MASK_SIDE // 2), known)
