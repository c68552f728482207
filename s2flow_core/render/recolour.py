"""A new hair colour: the generator's hairline, roots and shading, on the photo's own strands."""

import cv2
import numpy as np

from ..box import Box
from ..imageops.colour import (
    as_rgb,
    from_lab,
    gradient_map,
    luminance,
    to_float,
    to_lab,
    tones_of,
)
from ..imageops.filters import FIELD_SIDE, mix, normalised_blur, scaled, smoothstep
from ..imageops.morphology import dilate, distance_to, feather, off_the_border
from ..imageops.warps import warped
from ..labels import EARS, FACE, MASK_SIDE, Label, among
from .hair import Hair
from .layer import Layer
from .roi import ROI
from .strands import SCALP, slope_of, traced
from .texture import Finish, Texture

_WHOLE_DYE = 20  # the CIELAB distance past which little of the old colour shows
_SHADOW = 0.12  # how much light a strand's contrast is judged against, in the dark
_STRANDS = 0.9  # the radius below which detail is the photo's
# Real hair's CIELAB L, on CelebAMask-HQ: by its mean, these quantiles and the spread within a lock.
_QUANTILES = 0.003, 0.02, 0.08, 0.2, 0.35, 0.5, 0.65, 0.8, 0.92, 0.98, 0.997
_REAL = {
    10: ((0.8, 1.2, 1.8, 2.9, 4.3, 6.4, 9.8, 16, 25, 38, 48), 3.4),
    26: ((3, 5, 8.5, 13, 18.5, 23.7, 30, 38.5, 49, 60, 68), 5.2),
    36: ((5, 8.5, 13.5, 21, 28, 34.4, 41.3, 50, 61.5, 73, 80), 4.9),
    55: ((11, 18, 29, 40, 49.7, 57.3, 64, 70.5, 77.5, 83.5, 88), 4.8),
    100: ((60, 70, 80, 90, 95, 100, 100, 100, 100, 100, 100), 3),
}
_TONES = np.linspace(0, 100, 256, dtype=np.float32)


def recolour(
    hair: Hair,
    before: np.ndarray,
    after: np.ndarray,
    change: np.ndarray,
    dye: float,
    whitening: float,
    texture: Texture | None,
) -> Layer:
    """The generator's pictures are of the crop. `dye` is how far the old colour is covered."""
    roi, photo, core, blur = hair.roi, hair.photo, hair.core, hair.roi.blur
    light, blank = luminance(photo), _blankness(hair)
    step = _step(hair, before, after)
    vivid = hair.colour[1:].clip(None, 0)
    # The generator has seen little green or blue hair, and leaves it in blotches.
    natural = float(smoothstep(np.hypot(*vivid), 40, 22))
    slope = slope_of(photo, hair.matte, 7 * roi.unit)
    step = _combed(mix(blur(step, _STRANDS), step, blank) * natural, hair, slope)
    ratio = np.maximum(1 + luminance(step) / (blur(light, 1.75) + _SHADOW), 0.1)
    # Lightened hair scatters light into its own shadows, so its contrast grows less than it does.
    gain = np.minimum(ratio**0.4, ratio**0.8)
    dyed = photo + step + scaled(photo - blur(photo, _STRANDS), gain - 1)
    amount = min(1.0, max(dye, float(np.linalg.norm(change)) / _WHOLE_DYE))
    dyed = _with_real_lightness(dyed, hair, float(change[0]), amount)
    dyed = _with_real_hue(dyed, hair, hair.colour + change, amount)
    if natural < 1:
        dyed += (1 - natural) * (_despilled(dyed, vivid, change[1:]) - dyed)
    dyed = _strand_by_strand(dyed, hair, float(smoothstep(change[0], 0, 8)))
    alpha = feather(hair.matte > 0.1, roi.unit, 7 * roi.unit)
    finish = None
    if texture:
        inside = blur(core, 7) ** 4
        lacking = (0.4 + 0.6 * blank) * (ratio - 1).clip(0, 1)
        kinds = ((lacking, dyed), (whitening, 1.3 * blur(dyed, 5) + 0.16))
        growth, whole = SCALP.wider(1 / roi.unit), ROI(Box.square(FIELD_SIDE), len(photo))
        strands = (traced(growth, whole, x * inside, slope, colour) for x, colour in kinds)
        finish = Finish(texture, tuple(strands))
    return Layer.adding(roi.frame, alpha, photo, dyed - photo, 1 - gain, None, finish)


def _strand_by_strand(dyed: np.ndarray, hair: Hair, lightening: float) -> np.ndarray:
    """Against the background a pixel changes by its share of hair. The generator's step is too
    broad for that: it would leave loose strands dark, and glow between them."""
    if not lightening:
        return dyed
    roi, photo = hair.roi, hair.photo
    old, new = (normalised_blur(x, hair.core, 5 * roi.unit, roi.side // 2) for x in (photo, dyed))
    # A mix of hair and background is no lighter than both.
    mixed = np.minimum(photo + scaled(new - old, hair.matte), np.maximum(photo, 1.1 * new))
    face = feather(among(hair.labels, (*FACE, *EARS, Label.NECK)), 14 * roi.unit, 34 * roi.unit)
    loose = smoothstep(roi.blur(hair.core, 1.5), 1, 0.5) * (1 - face)
    loose *= feather(hair.matte < 0.5, 4 * roi.unit, 10 * roi.unit)
    return mix(dyed, mixed, lightening * roi.blur(loose, 0.7))


def _combed(step: np.ndarray, hair: Hair, slope: np.ndarray) -> np.ndarray:
    """The generator's shading is blotchy, and a lock's runs along its strands."""
    length, angle = cv2.cartToPolar(slope[..., 0], slope[..., 1])
    reach = smoothstep(length, 0.3, 0.6) * smoothstep(hair.roi.blur(hair.core, 8), 0.6, 1)
    along = cv2.merge(cv2.polarToCart(reach, angle / 2 + np.float32(np.pi / 2)))
    for distance in (2, 4, 8):
        motion = along * np.float32(distance / hair.roi.box.size[0])
        ahead, behind = (warped(step, way * motion, cv2.INTER_LINEAR) for way in (1, -1))
        step = cv2.addWeighted(ahead + behind, 0.3, step, 0.4, 0)
    return step


def _blankness(hair: Hair) -> np.ndarray:
    """Where the photo is too dark to show strands, so that the generator's must stand in."""
    blur = hair.roi.blur
    light = blur(luminance(hair.photo), 1)  # and not its noise
    return 1 - smoothstep(blur(np.abs(light - blur(light, 2.6)), 7), 0.002, 0.009)


def _despilled(picture: np.ndarray, vivid: np.ndarray, change: np.ndarray) -> np.ndarray:
    """A vivid colour shows in hair too thin for the matte. The colours are CIELAB's a and b."""
    lab, way = to_lab(picture), vivid / np.linalg.norm(vivid)
    spill = (lab[..., 1:] @ way - max((vivid + change) @ way, 2)).clip(0) / np.linalg.norm(vivid)
    moved = lab + spill[..., None] * np.append(np.float32(0), change)
    return picture + from_lab(moved) - from_lab(lab)


def _illumination(hair: Hair) -> np.ndarray:
    """Dark hair shows little light or shade, so the skin beside it has a say too."""
    skin, unit = (hair.labels == Label.SKIN) + np.float32(1e-6), hair.roi.unit
    beside, mean = (luminance(normalised_blur(hair.photo, skin, x * unit)) for x in (12, 350))
    own = luminance(normalised_blur(hair.photo, hair.matte + np.float32(0.1), 14 * unit)) + 0.025
    own /= np.quantile(own[::2, ::2][hair.core[::2, ::2]], 0.65)
    # Real hair is also darker where it lies behind the neck.
    nape = np.exp(-distance_to(hair.labels == Label.NECK) / (26 * unit))
    beside = hair.roi.blur(((beside + 0.02) / (0.85 * mean + 0.02)).clip(0.1, 1.1) ** 0.7, 16)
    return beside * own.clip(0.15, 1.15) ** 0.4 * np.exp(-0.45 * nape)


def _step(hair: Hair, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    roi, photo, matte, core = hair.roi, hair.photo, hair.matte, hair.core
    old, new = (to_float(roi.from_crop(picture)) for picture in (before, after))
    square, step = roi.from_crop(off_the_border(MASK_SIDE, 60)), np.zeros_like(photo)
    # The generator cannot draw past its square. There the hair follows the same tones.
    if (sample := (core & (square > 0.1))[::2, ::2]).any():
        tones, dyed = (tones_of(picture[::2, ::2][sample]) for picture in (old, new))
        shade = luminance(mix(normalised_blur(photo, core, 5 * roi.unit), photo, roi.blur(core, 2)))
        step = scaled(gradient_map(shade, tones, dyed - tones), matte)
    # Its step also tints the skin and the background a little, and they must not glow.
    drift = normalised_blur(new - old, square * ~dilate(matte > 0.2, 5 * roi.unit), 6 * roi.unit)
    drawn = new - old - scaled(drift, 1 - roi.blur(matte, 2))
    return mix(step, scaled(drawn, smoothstep(roi.blur(matte, 3), 0, 0.35)), square)


def _with_real_contrast(hair: Hair, lightness: np.ndarray, mean: float) -> np.ndarray:
    """The generator leaves dyed hair flat in one photo, and with black holes in the next."""
    locks = hair.roi.blur(lightness * hair.matte, 1.6) / (hair.roi.blur(hair.matte, 1.6) + 1e-4)
    means, (tables, spreads) = list(_REAL), zip(*_REAL.values(), strict=True)
    wanted = np.array([np.interp(mean, means, column) for column in np.transpose(tables)])
    had = np.quantile(locks[::2, ::2][hair.core[::2, ::2]], _QUANTILES)
    # Stretched further, even hair would show its noise.
    steps = np.minimum(np.diff(wanted), 1.8 * np.diff(had))
    wanted = np.cumsum([0, *steps]) + wanted[5] - steps[:5].sum()
    result = np.interp(locks, [0, *had, 101], [0, *wanted, max(wanted[-1], 90)]).astype(np.float32)
    strands = lightness - locks
    spread = float(cv2.meanStdDev(strands, mask=hair.core.view(np.uint8))[1][0, 0])
    gain = float(np.clip(0.75 * np.interp(mean, means, spreads) / (spread + 1e-3), 1, 1.7))
    return result + gain * strands * np.minimum(1, (result + 5) / (locks.clip(0) + 5))


def _with_real_lightness(dyed: np.ndarray, hair: Hair, change: float, amount: float) -> np.ndarray:
    lab, was, under = to_lab(dyed), to_lab(hair.photo), hair.core.view(np.uint8)
    lightness, own = lab[..., 0].copy(), was[..., 0]
    old, share = cv2.mean(own, under)[0], hair.matte * hair.roi.blur(hair.core, 2.6)
    wanted, lightening = old + change, min(1, max(0, change / _WHOLE_DYE))
    lit = 1 + lightening * (_illumination(hair) - 1)
    if change < 0:  # the generator leaves a bright lock as it was
        lightness -= hair.matte * np.maximum(lightness - own * (wanted / old) ** 0.5, 0)
    real = _with_real_contrast(hair, lightness * lit**0.4, wanted)
    lightness += amount * share * (real - lightness)
    shine = np.maximum(lightness - np.maximum(own, 72), 0)
    lightness -= shine * shine / (shine + 24)  # rolled off, so that it does not burn out
    # Where the sun shines through it, hair of any colour burns out.
    lightness += 0.7 * smoothstep(own, 86, 100) * (own - lightness).clip(0)
    room = lightness * (100 - lightness)  # neither black nor white moves
    lift = (wanted - cv2.mean(lightness, under)[0]) / (cv2.mean(room * share, under)[0] + 1)
    lightness += share * room * float(np.clip(lift, -0.01, 0.01))
    # The colour is that of hair in the light. What lies in deep shade stays there.
    gained = (lightness - own).clip(0)
    lightness -= gained * (1 - np.minimum(1, lit / 0.72) ** 0.9)
    lab[..., 0] = lightness
    return hair.photo + from_lab(lab) - from_lab(was)


def _with_real_hue(dyed: np.ndarray, hair: Hair, colour: np.ndarray, amount: float) -> np.ndarray:
    """The generator leaves the hue patchy, and knows no vivid one."""
    roi, under = hair.roi, hair.core.view(np.uint8)
    # Thin hair is see-through, so its own colour is taken to be that of the hair nearby.
    pure = smoothstep(hair.matte, 0.6, 1)
    own = mix(normalised_blur(dyed, hair.core, 4 * roi.unit, roi.side // 2), dyed, pure).clip(0, 1)
    lab = to_lab(own)
    levels = as_rgb(cv2.convertScaleAbs(lab[..., 0], alpha=2.55))
    wanted = cv2.LUT(levels, _shades_of(colour)[None])
    # No two locks take a dye alike.
    kept = lab - normalised_blur(lab, hair.core, 40 * roi.unit)
    missed = (colour - cv2.mean(wanted, under)[:3]).clip(-2.5, 2.5)
    for axis in (1, 2):
        wanted[..., axis] += 0.25 * kept[..., axis].clip(-12, 12)
        wanted[..., axis] += missed[axis] * smoothstep(lab[..., 0], 0, 0.7 * colour[0] + 1)
    wanted[..., 0] = lab[..., 0]
    # The generator's step is broader than the matte's strands, and so is what corrects its hue.
    reach = np.maximum(hair.matte, 0.8 * roi.blur(hair.matte, 2) * (hair.labels == Label.HAIR))
    return dyed + scaled(from_lab(wanted) - own, amount * reach**0.8)


def _shades_of(colour: np.ndarray) -> np.ndarray:
    """CIELAB for each of `_TONES`. Light that comes from deep in hair has met more of its pigment:
    on real hair, the colour's exponent goes as the distance of the lightness from white."""
    rgb = from_lab(colour[None, None].astype(np.float32))[0, 0] + 0.02
    depth = ((100 - _TONES) / (100 - min(colour[0], 85))).clip(0, 1.7)
    shades = ((rgb / rgb.max()) ** depth[:, None])[None].astype(np.float32)
    for _ in range(4):
        shades = (shades * ((_TONES + 1) / (to_lab(shades)[..., 0] + 1))[..., None]).clip(0, 1)
    return to_lab(shades)[0]
