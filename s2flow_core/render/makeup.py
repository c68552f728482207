"""More make-up, laid on as a make-up artist would: shadow, liner, mascara, blush and lipstick."""

import numpy as np

from ..box import Box
from ..imageops.colour import as_rgb, luminance, to_float
from ..imageops.filters import FIELD_SIDE, blur, gaussian, resized, smoothstep
from ..imageops.morphology import erode, feather
from ..labels import BROWS, EYES, MASK_SIDE, Label, Mask, among
from ..masks.eyes import Lids
from .layer import Layer
from .plan import Tint
from .roi import ROI
from .state import Rendering
from .subject import Subject, stage
from .tints import tinted

# What each takes from red, green and blue, as a logarithm.
_SHADOW, _LINER, _BLUSH = np.array([(0.42, 0.56, 0.55), (1.3, 1.25, 1.2), (0, 0.13, 0.09)], "f4")
_LIPSTICK, _PENCIL = "#b03a48", "#3a2820"


@stage(2)
def made_up(
    subject: Subject, rendering: Rendering, mask: Mask, amount: float, final: bool
) -> Rendering:
    side, labels = (1 + final) * MASK_SIDE, mask.labels
    y, x = ROI(Box.square(FIELD_SIDE), side).grid
    shadow, liner, blush = np.zeros((3, side, side), np.float32)
    for eye in (labels == label for label in EYES if (labels == label).sum() > 60):
        lids, height = Lids.of(eye), np.nonzero(eye)[0].mean()
        way = np.sign(lids.middle - MASK_SIDE / 2)
        outward, (top, bottom) = way * (x - lids.middle) / lids.half, lids.at(x)
        wing = top - 9 * (outward - 0.9).clip(0)  # past the corner it sweeps upward
        above, below = wing - y, y - bottom
        outer = smoothstep(outward, -1.5, 0.7) * smoothstep(outward, 1.85, 0.9)
        shadow += outer * smoothstep(above, -5, 1) * smoothstep(above, 24, 3)
        shadow += 0.4 * outer * smoothstep(below, -1, 1.5) * smoothstep(below, 9, 1)
        along = smoothstep(outward, -1.1, 0.3) * smoothstep(outward, 1.3, 0.85)
        liner += along * smoothstep(above, -1.2, 0.5) * smoothstep(above - 2.6 * along, 2.2, -0.8)
        cheek = (
            (x - lids.middle - 22 * way) / 44,
            (y - height - 66 + 0.35 * way * (x - lids.middle)) / 30,
        )
        blush += np.exp(-np.square(cheek[0]) - np.square(cheek[1]))
    # Mascara darkens the lashes that are there.
    light = luminance(to_float(resized(rendering.crop, side))) + 0.05
    lashes = smoothstep(np.log(gaussian(light, side / 300) / light), 0.04, 0.4)
    liner += 0.6 * lashes * resized(feather(among(labels, EYES), 5, 12), side)
    skin = among(labels, (Label.SKIN, *EYES)) & ~erode(among(labels, EYES), 1)
    skin = resized(blur(skin, 0.8) * (1 - feather(among(labels, BROWS), 0, 6)), side)
    powders = ((blur(shadow, 1.5), _SHADOW), (liner, _LINER), (blush * (blush > 0.01), _BLUSH))
    taken = sum(as_rgb(amount * skin * where.clip(0, 1)) * what for where, what in powders)
    fade = 1 - np.exp(-taken)
    rendering = rendering.under(
        subject, Layer(subject.parsed.face, fade[..., 1] > 1e-3, fade, 0 * fade)
    )
    for tint in (Tint("lips", _LIPSTICK, 0.85 * amount), Tint("brows", _PENCIL, 0.4 * amount)):
        rendering = tinted(subject, rendering, mask, tint, final)
    return rendering
