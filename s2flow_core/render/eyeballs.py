"""Eyeballs for eyes that were opened. The generator's irises are soft, and seldom look one way."""

import cv2
import numpy as np

from ..imageops.colour import as_rgb, luminance, to_float, tones_of
from ..imageops.filters import gaussian, mix, resized, smoothstep
from ..imageops.morphology import box_around, dilate, distance_to, erode
from ..labels import MASK_SIDE, Label
from ..masks.eyes import IRIS_RADIUS
from ..masks.measures import midline_of
from .glasses import Light
from .layer import Layer
from .roi import ROI
from .subject import Subject
from .teeth import WARM_SHADE, enamel_in
from .texture import Finish

_FLESH = np.array([0.95, 0.62, 0.6], np.float32)  # of the inner corner, against the white
_BROWN = np.array([0.2, 0.115, 0.07], np.float32)


def eyeball(
    subject: Subject, crop: np.ndarray, eye: np.ndarray, eyes: np.ndarray, share: float, final: bool
) -> Layer:
    """It looks at the camera. `crop` has the generator's `eyes`, which say what colour they are."""
    roi, (top, left, bottom, right) = (
        ROI.around(eye, 4, subject.working_side(final)),
        box_around(eye, 0),
    )
    (y, x), photo = roi.grid, to_float(resized(crop, MASK_SIDE))
    light, white = Light.on(subject.parsed.crop, subject.mask), _white(subject, photo, eye)
    middle, half = (left + right - 1) / 2, (right - left) / 2
    inward = np.sign(MASK_SIDE / 2 - middle)
    turn = np.clip(midline_of(subject.mask) - MASK_SIDE / 2, -40, 40)
    centre = complex(middle + 0.6 * inward - 0.1 * turn, max(bottom - 0.86 * IRIS_RADIUS, top + 2))
    soft = max(0.5, 0.9 * MASK_SIDE / roi.side, 0.5 * subject.texture.softness if final else 0)

    across = (x - middle) / half
    ball = 1 - 0.3 * across**2 + 0.1 * light.side * across - 0.1 * smoothstep(y, bottom - 5, bottom)
    veins = cv2.resize(gaussian(np.random.RandomState(left).randn(28, 14), 0.7), (roi.size,) * 2)
    flesh = smoothstep(inward * across, 0.62, 0.88) + across**2 * (0.3 + 0.3 * veins)
    picture = white * as_rgb(ball.clip(0.2).astype("f4")) ** WARM_SHADE
    picture *= 1 + as_rgb(flesh.clip(0, 1).astype("f4")) * (_FLESH - 1)

    point = (x - centre.real + 1j * (y - centre.imag)) / IRIS_RADIUS
    iris = _iris(point, _colour(photo, eyes, white), light)
    picture = mix(picture, iris, smoothstep(np.abs(point), 1.04 + soft / 16, 0.96 - soft / 16))
    glint = np.abs(point - complex(0.3 * light.side - 0.06, -0.26))
    glint = 0.85 * smoothstep(glint, 0.15, 0.05) + 0.06 * smoothstep(glint, 0.6, 0)
    picture = gaussian(
        picture + as_rgb(glint) * (1.15 * white - picture), 0.5 * soft * roi.side / MASK_SIDE
    )

    depth = roi.blur(roi.cut(distance_to(~eye) - distance_to(eye)), 1.4)
    alpha = share * smoothstep(depth, -0.6, 1.6)
    finish = Finish(subject.texture, (), 0.4 * alpha) if final else None
    return Layer(
        roi.frame(subject.parsed.face), alpha > 0, alpha, picture * as_rgb(alpha), None, finish
    )


def _white(subject: Subject, photo: np.ndarray, eye: np.ndarray) -> np.ndarray:
    """As bright as the light that reaches its socket."""
    light, skin = luminance(photo), subject.mask == Label.SKIN
    usual = np.quantile(light[skin], 0.7) if skin.any() else 1
    near = np.quantile(light[dilate(eye, 14) & ~dilate(eye, 4)], 0.6)
    return enamel_in(photo, subject.mask) * np.clip(near / (usual + 1e-3), 0.15, 1) ** 0.8


def _colour(photo: np.ndarray, eye: np.ndarray, white: np.ndarray) -> np.ndarray:
    drawn = np.resize(tones_of(photo[erode(eye, 2) if erode(eye, 2).any() else eye], 6), (6, 3))[1]
    return 0.7 * np.minimum(drawn, 0.5 * white) + 0.4 * _BROWN * white.mean()


def _iris(point: np.ndarray, colour: np.ndarray, light: Light) -> np.ndarray:
    """`point` is x + iy from its centre, in radii."""
    out, noise = np.abs(point).astype("f4"), gaussian(np.random.RandomState(0).randn(8, 90), 0.6)
    turn = (np.angle(point) * (45 / np.pi)).astype("f4")
    fibres = cv2.remap(noise, turn, 5 * out, cv2.INTER_LINEAR, None, cv2.BORDER_WRAP)
    # Light enters the cornea from above, and gathers on the iris's far side.
    lit = 1 + 0.45 * (point.imag - 0.4 * light.side * point.real).clip(-1, 1)
    shade = lit * (1 + 0.3 * fibres) * (1 - 0.55 * smoothstep(out, 0.72, 0.98))
    iris = light.black + as_rgb(shade.astype("f4")) * (colour - light.black).clip(0)
    return mix(iris, light.black + 0 * iris, smoothstep(out, 0.46, 0.33))
