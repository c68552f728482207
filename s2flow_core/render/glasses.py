"""New glasses. The generator's wobble and blur, so they are shaded as a solid, in the photo's light."""

from typing import NamedTuple

import cv2
import numpy as np

from ..box import Box
from ..imageops.colour import SKIN_SHADOW, as_rgb, luminance, to_float, tones_of
from ..imageops.filters import FIELD_SIDE, gaussian, resized, scaled, smoothstep
from ..imageops.morphology import dilate
from ..labels import FACE, MASK_SIDE, Label, among
from ..masks.spectacles import Spectacles
from .layer import Layer
from .plan import Mask
from .roi import ROI
from .subject import Subject, stage

_ACETATE = np.array([0.42, 0.17, 0.06], np.float32)  # what its clearest patches let through
_TINT = np.array([0.2, 0.17, 0.15], np.float32)  # of dark lenses
_COATING = np.array([0.85, 1.05, 1.15], np.float32)


class Light(NamedTuple):
    black: np.ndarray
    white: np.ndarray
    skin: np.ndarray
    side: float  # that it comes from: −1 is the picture's left

    @classmethod
    def on(cls, crop: np.ndarray, mask: np.ndarray) -> "Light":
        photo, face = to_float(resized(crop, MASK_SIDE)), among(mask, FACE)
        head = tones_of(photo[::2, ::2][dilate(face, 30)[::2, ::2]], 100)
        skin = tones_of(photo[::2, ::2][face[::2, ::2]], 100)
        left, right = (luminance(photo[270:320, x : x + 60]).mean() for x in (160, 292))
        side = np.clip(4 * (right - left) / (right + left + 0.1), -1, 1)
        return cls(
            (head[0] + head[0].mean()) / 2,
            (skin[-1] + skin[-1].max()) / 2,
            skin[len(skin) // 2],
            float(side),
        )


@stage(2)
def glasses(subject: Subject, pair: Spectacles, mask: Mask, share: float, final: bool) -> Layer:
    labels, light = mask.labels, Light.on(subject.parsed.crop, subject.mask)
    ends = [pair.bridge - pair.reaches[0], pair.bridge + pair.reaches[1], *np.real(pair.ears)]
    box = Box(int(pair.top) // 2, int(min(ends)) // 2, int(pair.bottom) // 2, int(max(ends)) // 2)
    zoom = np.clip(round(subject.parsed.face.side / MASK_SIDE + 0.3), 2, 6) if final else 1
    roi = ROI(box.padded(14, FIELD_SIDE).squared(FIELD_SIDE), int(zoom) * MASK_SIDE)
    rows, columns = roi.box.rescaled(FIELD_SIDE, MASK_SIDE).slices
    y, x = np.mgrid[rows, columns].astype(np.float32)
    face, hair = (among(labels, part)[rows, columns] for part in (FACE, (Label.HAIR, Label.HAT)))
    outline, lens, beyond = pair.front(x, y)
    frame = np.maximum(outline, -lens)

    def fine(field: np.ndarray) -> np.ndarray:
        return gaussian(resized(field.astype(np.float32), int(zoom) * len(field)), 0.35 * zoom)

    def cover(distance: np.ndarray) -> np.ndarray:
        edge = max(0.4 + 0.6 * subject.texture.softness * final, 1 / zoom)
        return 1 - smoothstep(fine(distance), -edge, edge)

    def shifted(field: np.ndarray, by: complex) -> np.ndarray:
        move = np.array([[1, 0, by.real], [0, 1, by.imag]])
        return cv2.warpAffine(field, move, field.shape, borderMode=cv2.BORDER_REPLICATE)

    frame = frame.astype(np.float32)
    back = np.minimum(frame, shifted(frame, complex(-0.09 * pair.turn, -0.7)))
    arm, shown = _arms(pair, x, y, face, hair)
    through = np.ones((*fine(frame).shape, 3), np.float32)  # what is left of the photo
    added = np.zeros_like(through)

    def lay(alpha: np.ndarray, passed: np.ndarray | float, reflected: np.ndarray) -> None:
        kept = 1 - as_rgb(alpha) * (1 - passed)
        through[:] *= kept
        added[:] = added * kept + scaled(reflected + kept * 0, alpha)

    solid = np.maximum(frame < 0, (arm < 0) * shown) + (lens < 0) * (0.6 if pair.dark else 0.04)
    cast = shifted(solid.astype(np.float32), complex(-5 * light.side, 6.5))
    cast = (0.42 * gaussian(cast, 3) + 0.3 * gaussian(solid, 7)) * gaussian(face, 2)
    lay(fine(cast).clip(0, 1), 1 - SKIN_SHADOW, light.black)

    wrap = fine((x - pair.bridge) / 330 + pair.turn / 90)
    down = fine((y - pair.top) / (pair.bottom - pair.top))
    grain = subject.texture.grain(through.shape[0]) if final else 0
    noise = np.random.RandomState(1).standard_normal((3, *frame.shape))
    cloud, ripple = fine(gaussian(noise[0], 3.2) * 11), fine(gaussian(noise[1], 6) * 21)

    def acetate(distance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        slope = fine(gaussian(distance, 0.7))
        bevel = smoothstep(fine(distance), -3.6, 0.8)
        nx, ny = (bevel * cv2.Sobel(slope, -1, *axis, scale=zoom / 8) for axis in ((1, 0), (0, 1)))
        nx, ny = nx + 0.6 * wrap + 0.03 * ripple, ny + 0.22 * (down - 0.35) + 0.03 * ripple
        glint = np.exp(-np.square((nx - 0.3 * light.side) / 0.26) - np.square((ny + 0.42) / 0.2))
        sheen = np.exp(-np.square((nx - 0.2 * light.side) / 0.4) - np.square((ny + 0.3) / 0.3))
        shine = 0.42 * smoothstep(glint, 0.3, 1) + 0.11 * sheen + 0.3 * grain
        colour = light.black + as_rgb(shine) * (light.white - light.black)
        colour += as_rgb(0.2 * bevel**3) * light.skin
        clear = 0.04 + 0.9 * smoothstep(cloud + 0.7 * down, 0, 2.4) + 0.15 * bevel
        return as_rgb(clear) * _ACETATE, colour

    lay(cover(arm) * fine(shown).clip(0, 1), *acetate(arm))
    # Each lens mirrors the light, bent by its curve, and has a ground edge that catches it.
    middle = pair.bridge + np.where(x < pair.bridge, -0.5 * pair.reaches[0], 0.5 * pair.reaches[1])
    across = fine((x - middle) / 45) + 1.1 * wrap - 0.6 * light.side
    up = 3.2 * (down - 0.2) - 0.3 * across**2
    window = (1 - smoothstep((across / 0.5) ** 4 + (up / 0.5) ** 4, 0.3, 2.2)) * (1 - 0.9 * up)
    room = np.exp(-np.square(across / 1.3) - np.square(up / 1.4))
    edge = np.exp(-np.square((fine(lens) + 1.4) / 0.7)) * smoothstep(down + 0.15 * ripple, 0.2, 0.9)
    glare = (0.07 + 0.09 * pair.dark) * window + 0.05 * room + 0.2 * edge + 0.15 * grain * pair.dark
    glare = as_rgb(glare) * light.white * _COATING
    passed = (
        as_rgb(0.6 + 1.3 * down.clip(0, 1) ** 2) * _TINT if pair.dark else 0.96 - 0.1 * as_rgb(edge)
    )
    lay(cover(lens), passed, glare + 0.8 * (1 - passed) * light.black)
    lay(cover(back), 0.5 * _ACETATE, light.black + 0.12 * light.skin)
    lay(cover(frame), *acetate(frame))
    if not pair.dark:
        rivets = np.hypot(np.abs(beyond - 1.5) - 2.1, y - pair.hinge) - 0.85
        lay(0.6 * cover(rivets), 0, 0.8 * light.white)

    fade, offset = share * (1 - through), share * added
    if subject.parsed.photo.grey:
        fade, offset = (as_rgb(luminance(each)) for each in (fade, offset))
    bent = share * 0.03 / len(x) * (1 - smoothstep(lens, 0.5, 3.5))  # as for short sight
    motion = np.dstack([bent * (x - np.where(x < pair.bridge, 192, 320)), bent * (y - 241)])
    motion = motion.astype(np.float32)
    return Layer(roi.frame(subject.parsed.face), luminance(fade) > 2e-3, fade, offset, motion)


def _arms(
    pair: Spectacles, x: np.ndarray, y: np.ndarray, face: np.ndarray, hair: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The signed distance to them, and how far they show: they go under hair, and behind the head."""
    distances, shown = [], 1 - smoothstep(gaussian(hair, 7), 0.7, 0.98)
    for side, reach, ear in zip((-1, 1), pair.reaches, pair.ears, strict=True):
        hinge = complex(pair.bridge + side * (reach + 5), pair.hinge)
        point, arm = x + 1j * y - hinge, ear - hinge + 1e-3
        along = (point / arm).real.clip(0, 1)
        distances.append(np.abs(point - along * arm) - 5 + 1.6 * along)
        if side * arm.real < 0:
            shown = shown * (1 - gaussian(face, 0.7) * (side * (x - pair.bridge) > 0))
    return np.minimum(*distances).astype(np.float32), shown.astype(np.float32)
