"""The inside of a mouth, shaded as solids at the photo's resolution. The generator's teeth blur."""

import cv2
import numpy as np

from ..imageops.colour import as_rgb, from_hex, luminance, to_float, tones_of
from ..imageops.filters import gaussian, mix, resized, smoothstep
from ..imageops.morphology import dilate
from ..labels import BARE, EYES, LIPS, MASK_SIDE, Label, among
from ..masks.measures import midline_of
from ..masks.mouth import Mouth
from .layer import Layer
from .plan import Tint
from .roi import ROI
from .subject import Subject
from .texture import Finish

# From the front: where teeth meet, in mask pixels from the middle; how far each falls short of
# the first; and how far its inner and outer corners are worn round.
_UPPER = (
    np.array([0, 17.4, 29.4, 39, 45.6, 50.6, 54.6]),
    np.array([0, 1.2, -0.5, 0.9, 1.8, 2.6]),
    np.array([[1.2, 2, 4, 3, 2, 1.5], [2.4, 3.8, 4.8, 3.4, 2.6, 2]]),
)
_LOWER = (
    np.array([0, 10, 20.6, 31, 39, 46, 52]),
    np.array([0, 0.2, -0.6, 0, 0.5, 1]),
    np.array([[1, 1.2, 2.6, 3, 3, 3], [1.1, 1.6, 3.4, 3, 3, 3]]),
)
_CROWN = 20  # the height of a front tooth
_ENAMEL, _DENTINE, _GUM = np.array([(1, 1, 0.975), (1, 0.88, 0.72), (0.84, 0.54, 0.52)], "f4")
WARM_SHADE = np.array([0.86, 1.04, 1.14], np.float32)  # the light in a mouth has come off flesh
_DEPTHS = np.array([0.3, 0.17, 0.17], np.float32)  # of the lips' colour
_STRETCH = 1.3, 1.6  # between these growths of the gap, new teeth take over from the photo's


def teeth(
    subject: Subject,
    crop: np.ndarray,
    labels: np.ndarray,
    old: Mouth,
    new: Mouth,
    tint: Tint | None,
    final: bool,
) -> Layer | None:
    """`crop` already has the new lips."""
    was, now = (float(np.quantile(x.gap, 0.8)) for x in (old, new))
    share = float(smoothstep((now + 1) / (was + 1), *_STRETCH))
    shut = float(smoothstep(now, 5, 1) * smoothstep(was - now, 1, 5))
    narrowed = float(smoothstep(now, 8, 2) * smoothstep(was - now, 1, 5))
    if not share and not narrowed:
        return None
    roi = ROI.around(new.onto(np.ones_like(labels)) != Label.SKIN, 8, subject.working_side(final))
    (y, x), unit = roi.grid, roi.side / MASK_SIDE
    small, drawn = to_float(resized(crop, MASK_SIDE)), new.onto(labels)
    white, black = enamel_in(small, labels), tones_of(small[::4, ::4].reshape(-1, 3), 50)[0]
    lips = np.array(cv2.mean(small, among(drawn, LIPS).view(np.uint8))[:3], np.float32)
    if tint:
        white += tint.share * (from_hex(tint.colour) * white.mean() / 0.88 - white)
    _, upper, lower, _ = new.heights_at(x)
    across = new.across(x)
    soft = max(0.45, 0.9 / unit, 0.5 * subject.texture.softness if final else 0)
    edge = 1.3 * soft + 2.2 * smoothstep(np.abs(across), 0.55, 0.95)  # the corners fall into shade
    depth = np.minimum(y - upper, lower - y)
    opening = smoothstep(depth / edge, -1.3, 1.3) * smoothstep(lower - upper, 0, 2.5)

    inside = _inside(new, labels, y, x, white, lips, soft)
    # The lips shade it, and so does whatever shades them.
    light = 1 - 0.42 * np.exp(-(y - upper).clip(0) / 2.2)
    light *= 1 - 0.16 * np.exp(-(lower - y).clip(0) / 1.6)
    light *= _light_across(small, drawn, new, x) * smoothstep(np.abs(across), 0.93, 0.62) ** 0.7
    inside = gaussian(inside * as_rgb(light.astype("f4")) ** WARM_SHADE, 0.45 * soft * unit)
    depths = np.maximum(black, 0.5 * black + lips * _DEPTHS)
    inside = depths + inside * (1 - depths / np.maximum(white, depths))

    alpha = (share * opening).astype(np.float32)
    within = smoothstep(np.abs(across), 1.08, 0.8)
    seam = np.exp(-np.square((y - (upper + lower) / 2) / (1.1 + 0.9 * across**2))) + 0.4 * np.exp(
        -np.abs(y - upper) / 3
    )
    rolled = (
        share * np.exp(depth.clip(None, 0) / 2.2) * (0.1 + 0.45 * across**2)
    )  # lips curve inward
    seam = (
        (within * (0.55 * shut * seam + rolled * smoothstep(lower - upper, -1, 4)))
        .clip(0, 0.8)
        .astype("f4")
    )
    # Little light gets between lips that have nearly closed, so no bright sliver of teeth stays.
    unlit = 0.8 * narrowed * smoothstep(depth, -2.6, 1) * smoothstep(lower - upper, 0, 2)
    fade = 1 - (1 - alpha) * (1 - seam) * (1 - unlit)
    offset = inside * as_rgb(alpha) + depths * as_rgb(fade - alpha)
    finish = Finish(subject.texture, (), 0.2 * alpha) if final else None
    return Layer(roi.frame(subject.parsed.face), fade > 1e-3, fade, offset, None, finish)


def _light_across(photo: np.ndarray, labels: np.ndarray, mouth: Mouth, x: np.ndarray) -> np.ndarray:
    """One side of the mouth may be brighter than the other, and all of it may be in shade."""
    rows, columns = np.nonzero(
        dilate(labels == Label.MOUTH, 22) & among(labels, (Label.SKIN, *LIPS))
    )
    if len(rows) < 100:
        return np.ones_like(x)
    light = np.log(luminance(photo) + 0.05)
    slope = np.clip(1.2 * np.polyfit(mouth.across(columns), light[rows, columns], 1)[0], -1.1, 1.1)
    near, lit = (
        np.quantile(x, 0.9) for x in (light[rows, columns], light[among(labels, (*BARE, *LIPS))])
    )
    shade = 0.6 * np.clip(near - lit, -0.6, 0)
    return np.exp(slope * mouth.across(x) - 0.25 * abs(slope) + shade).clip(None, 1.04)


def enamel_in(photo: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The colour of white teeth in this face's light."""
    if not (face := among(labels, (*BARE, *LIPS, *EYES))[::2, ::2]).any():
        return _ENAMEL.copy()
    pixels = photo[::2, ::2][face]
    tones = np.resize(tones_of(pixels, 20), (20, 3))
    lit = (2 * tones[-1] + tones[-6]) / 3 + 0.02
    # Dark skin hides how strong the light is, but its highlights and the eyes' whites do not.
    glints = np.quantile(luminance(pixels[None]), 0.997)
    strength = max(lit.mean(), 0.5 * (lit.mean() + glints) - 0.03)
    return (lit / lit.mean()) ** 0.38 * min(0.91, 0.17 + 0.93 * strength) * _ENAMEL


def _inside(
    mouth: Mouth,
    labels: np.ndarray,
    y: np.ndarray,
    x: np.ndarray,
    white: np.ndarray,
    lips: np.ndarray,
    soft: float,
) -> np.ndarray:
    curves, gap = mouth.curves, mouth.gap.max()
    left, right = curves[1, [0, -1]].real
    middle = (left + right) / 2
    middle += np.clip(
        0.35 * (midline_of(labels) - middle) + 0.2 * (middle - MASK_SIDE / 2), -18, 18
    )
    # The far side of a turned head is foreshortened.
    span = np.where(x < middle, middle - left, right - middle) / ((right - left) / 2)
    out = ((x - middle) / (span**0.7 * np.clip((right - left) / 124, 0.95, 1.1))).astype("f4")
    upper, lower = (
        np.polyval(np.polyfit(curves[i].real - middle, curves[i].imag, 2), x - middle).astype("f4")
        for i in (1, 2)
    )
    # The biting edges follow the lower lip, as far as the crowns' height lets them.
    shown = min(_CROWN, 0.82 * gap + 2.5)
    edge = upper + shown * (1 - 0.34 * np.square(out / 50).clip(0, 1.6))
    tongue = smoothstep(y - edge, 5, 16) * np.exp(-np.square(out / 36))
    picture = as_rgb(tongue * np.float32(0.5)) * (lips + _GUM * white) / 2
    below = np.maximum(edge - 2.5, lower - 8)
    lit = 0.38 + 0.42 * float(smoothstep(gap, 20, 32))  # little light gets in through a smile
    for row, rise, dim in ((_LOWER, y - below, lit), (_UPPER, edge - y, 1)):
        colour, cover = _row(row, out, rise, white, soft)
        if dim < 1:  # they stand behind the upper ones
            shade = (0.68 + 0.32 * smoothstep(y - edge, -1, 4)) * smoothstep(np.abs(out), 52, 14)
            colour *= as_rgb(dim * shade) ** WARM_SHADE
        picture = mix(picture, colour, cover)
    return picture


def _row(
    row: tuple[np.ndarray, ...], out: np.ndarray, rise: np.ndarray, white: np.ndarray, soft: float
) -> tuple[np.ndarray, np.ndarray]:
    """Colour and cover. `out` is across from the middle, and `rise` from the biting edges."""
    joints, shorter, worn = row
    far = np.abs(out)
    tooth = np.clip(np.searchsorted(joints, far) - 1, 0, len(shorter) - 1)
    width = np.diff(joints)[tooth]
    place = (2 * (far - joints[tooth]) / width - 1).clip(-1, 1)  # −1 at its inner side
    uneven = np.random.RandomState(5).randn(3, 2 * len(shorter))[:, 2 * tooth + (out > 0)]
    to_joint, radius = (1 - np.abs(place)) * width / 2, worn[(place > 0) * 1, tooth]
    corner = radius * (1 - np.sqrt(1 - np.square(1 - (to_joint / radius).clip(0, 1) * 0.97 - 0.03)))
    lift = shorter[tooth] + corner + 0.45 * place**2 + 0.3 * uneven[0] + 0.25 * uneven[2] * place
    rise = (rise - lift).astype(np.float32)
    cover = smoothstep(rise, -soft, soft) * smoothstep(far, joints[-1], joints[-1] - 3)
    height = _CROWN * (1 - 0.22 * far / joints[-1])
    to_gum = height - lift - 7.5 * np.abs(place + 0.08 * uneven[2]) ** 2.8 - rise
    # Each crown is rounded, and the row curves away into the cheek, each behind the last.
    back = np.minimum(1, far / joints[-1])
    rounded = 1 - (0.1 + 0.2 * back) * np.abs(place - 0.1) ** 2.4
    light = rounded * (1 - 0.4 * back**2) * (1 + 0.02 * uneven[1])
    light = light * (1 - 0.1 * smoothstep(to_gum, 6, 0) - 0.05 * np.exp(-rise.clip(0) / 2))
    touching = np.exp(-np.square(to_joint / (0.35 + 0.3 * soft)))
    light *= 1 - touching * (0.04 + 0.2 * smoothstep(np.abs(rise - 6), 2, 7))
    mottle = gaussian(np.random.RandomState(2).randn(24, 96), 1.2)
    light *= 1 + 0.03 * cv2.resize(mottle, rise.shape[::-1], interpolation=cv2.INTER_CUBIC)
    warm = 0.3 * smoothstep(to_gum, 12, 0) + 0.4 * smoothstep(far, 20, 42)
    warm += 0.3 * np.exp(-to_joint / 1.6)
    colour = white * (1 + as_rgb((0.5 * warm).astype("f4")) * (_DENTINE - 1))
    colour *= as_rgb(light.astype("f4")) ** WARM_SHADE
    # Wet enamel mirrors the light along each crown's inner ridge.
    ridge = place + 0.5 + 0.12 * uneven[2] - 0.012 * (rise - 7) ** 2
    wet = np.exp(-np.square(ridge * width / 2.2) - np.square((rise - 7.5 - uneven[0]) / 3.2))
    wet = (0.08 * wet + 0.16 * smoothstep(wet + 0.15 * uneven[1], 0.72, 1.05)) * (1 - back)
    colour += as_rgb((white.mean() * wet).astype("f4"))
    gum = as_rgb((1 - 0.4 * back**2 + 0 * rise).astype("f4")) * white * _GUM
    return mix(colour, gum, smoothstep(to_gum, 1.2, -1.2)), cover
