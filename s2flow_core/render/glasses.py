"""New glasses, shaded as a solid in the photo's light. The generator's own wobble and blur."""

from typing import NamedTuple

import cv2
import numpy as np

from ..box import Box
from ..imageops.colour import FLARE, SKIN_SHADOW, as_rgb, luminance, to_float, tones_of
from ..imageops.filters import field_labels, gaussian, normalised_blur, resized, smoothstep
from ..imageops.morphology import dilate, distance_to
from ..labels import FACE, MASK_SIDE, Label, Mask, among
from ..masks.spectacles import Spectacles
from .frames import Cutout, Material
from .layer import Layer
from .roi import ROI
from .subject import Subject, stage

_ACETATE = np.array([0.42, 0.17, 0.06], np.float32)  # what its clearest patches let through
_TINT = (0.2, 0.17, 0.15)  # of dark lenses
_COATING = np.array([0.85, 1.05, 1.15], np.float32)
_MARGIN = 26  # in mask pixels: room for the lugs and the shadow
_FINEST = 4  # pixels to one of the mask's
_LENS_POWER = 0.03  # how much smaller the eyes are, as for short sight


class Light(NamedTuple):
    black: np.ndarray
    white: np.ndarray
    skin: np.ndarray
    side: float  # that it comes from: −1 is the picture's left

    @classmethod
    def on(cls, crop: np.ndarray, mask: np.ndarray) -> "Light":
        face = field_labels(among(mask, FACE))
        photo = to_float(resized(crop, len(face)))
        black, skin = tones_of(photo[dilate(face, 30)], 100)[0], tones_of(photo[face], 100)
        left, right = (luminance(photo[135:160, x : x + 30]).mean() for x in (80, 146))
        side = float(np.clip(4 * (right - left) / (right + left + 0.1), -1, 1))
        white = (skin[-1] + skin[-1].max()) / 2
        return cls((2 * black + black.mean()) / 3, white, skin[len(skin) // 2], side)


class Canvas:
    """Shapes are signed distances on the mask's pixels, and are shaded `zoom` times finer."""

    def __init__(self, box: Box, zoom: int, softness: float) -> None:
        self.y, self.x = np.mgrid[box.slices].astype(np.float32)
        self.zoom, self._edge = zoom, max(0.4 + 0.6 * softness, 1 / zoom)
        self.passed = as_rgb(self.fine(np.ones_like(self.x)))  # what is left of the photo
        self.added = np.zeros_like(self.passed)

    def fine(self, field: np.ndarray) -> np.ndarray:
        field = cv2.resize(field.astype(np.float32), None, None, self.zoom, self.zoom)
        return gaussian(field, 0.35 * self.zoom)

    def cover(self, distance: np.ndarray) -> np.ndarray:
        return 1 - smoothstep(self.fine(distance), -self._edge, self._edge)

    def lay(self, alpha: np.ndarray, passed: np.ndarray, reflected: np.ndarray) -> None:
        kept = 1 - (alpha := as_rgb(alpha)) * (1 - passed)
        self.passed *= kept
        self.added *= kept
        self.added += alpha * reflected


@stage(2)
def glasses(
    subject: Subject, pair: Spectacles, mask: Mask, material: Material, share: float, final: bool
) -> Layer:
    face, texture = subject.parsed.face, subject.texture if final else None
    dark = pair.dark or material.tint is not None
    pair = pair._replace(widths=(material.brow.width, material.cheek.width), dark=dark)
    box = pair.box.padded(_MARGIN, MASK_SIDE).rescaled(MASK_SIDE, MASK_SIDE // 2)
    zoom = min(_FINEST, max(2, round(face.side / MASK_SIDE + 0.3))) if final else 1
    roi = ROI(box.squared(MASK_SIDE // 2), zoom * MASK_SIDE)
    box, square = (each.rescaled(MASK_SIDE // 2, MASK_SIDE) for each in (box, roi.box))
    canvas = Canvas(box, zoom, texture.softness if texture else 0)
    grain = texture.grain(canvas.added.shape[:2]) if texture else np.zeros(1, np.float32)
    light = Light.on(subject.parsed.crop, subject.mask)
    lens = _shade(canvas, pair, material, light, subject.mask[box.slices], grain)
    lit = _light_over(subject)[box.slices]
    shown = share * (1 - _covered(subject.mask, mask.labels))[box.slices]

    def squared(field: np.ndarray, zoom: int) -> np.ndarray:
        whole = np.zeros((zoom * square.size[0],) * 2 + field.shape[2:], np.float32)
        whole[box.within(square).rescaled(1, zoom).slices] = field
        return whole

    alpha = as_rgb(canvas.fine(shown))
    fields = alpha * (1 - canvas.passed), alpha * canvas.added * as_rgb(canvas.fine(lit))
    bent = shown * _LENS_POWER / square.size[0] * (1 - smoothstep(lens, 0.5, 3.5))
    out = canvas.x - np.where(canvas.x < pair.bridge, 192, 320), canvas.y - 241  # from each pupil
    support = squared(luminance(fields[0])[::zoom, ::zoom], 1) > 0
    motion = squared(np.dstack([bent * axis for axis in out]), 1)
    fade, offset = (squared(field, zoom) for field in fields)
    return Layer(roi.frame(face), support, fade, offset, motion)


def _covered(start: np.ndarray, painted: np.ndarray) -> np.ndarray:
    """Arms go in under any hair, and hair that hangs past the cheeks falls in front of the rims."""
    over = among(painted, (Label.HAIR, Label.HAT))
    hair = over | (start == Label.HAIR) & (painted == Label.GLASSES)
    hanging = smoothstep(gaussian(over[290:350], 8).mean(axis=0), 0.25, 0.6)
    deep = smoothstep(gaussian(over, 7), 0.7, 0.98)
    return np.maximum(deep, hanging * smoothstep(gaussian(hair, 4), 0.55, 0.95))


def _light_over(subject: Subject) -> np.ndarray:
    """A frame is in shade where the face behind it is."""
    skin = subject.mask == Label.SKIN
    light = luminance(normalised_blur(to_float(resized(subject.parsed.crop, MASK_SIDE)), skin, 18))
    return ((light + FLARE) / (np.quantile(light[200:300, 150:362], 0.75) + FLARE)).clip(0.2, 1.1)


def _shade(
    canvas: Canvas,
    pair: Spectacles,
    material: Material,
    light: Light,
    labels: np.ndarray,
    grain: np.ndarray,
) -> np.ndarray:
    """From the back to the front. Gives the signed distance to the lenses."""
    x, y, fine = canvas.x, canvas.y, canvas.fine
    face = among(labels, FACE)
    outline, lens, beyond = pair.front(x, y)
    frame, (arm, shown) = np.maximum(outline, -lens), pair.arms(x, y, labels != Label.BACKGROUND)
    if material.cutout:
        frame, lens, photographed = _placed(material.cutout, pair, canvas)
    # How the front curves round the head, how far down it each pixel is, and its flaws.
    wrap = fine((x - pair.bridge) / 330 + pair.turn / 90)
    down = fine((y - pair.top) / (pair.bottom - pair.top))
    noise = np.random.RandomState(1).standard_normal((2, *frame.shape))
    cloud, ripple = fine(gaussian(noise[0], 3.2) * 11), fine(gaussian(noise[1], 6) * 21)

    high, low = np.array([material.brow[1:], material.cheek[1:]], np.float32)[:, :, None, None]
    dark, bright = high + as_rgb(smoothstep(down, 0.25, 0.45)) * (low - high)

    def acetate(distance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        bevel, smooth = (
            smoothstep(fine(distance), -3.6 * min(1, pair.stoutness), 0.8),
            gaussian(distance, 0.8),
        )
        nx, ny = (bevel * fine(cv2.Sobel(smooth, -1, *axis) / 8) for axis in ((1, 0), (0, 1)))
        nx, ny = nx + 0.6 * wrap + 0.03 * ripple, ny + 0.22 * (down - 0.35) + 0.03 * ripple
        glint = _spot((nx - 0.3 * light.side) / 0.26, (ny + 0.42) / 0.2)
        sheen = _spot((nx - 0.2 * light.side) / 0.4, (ny + 0.3) / 0.3)
        shine = 0.42 * smoothstep(glint, 0.3, 1) + 0.11 * sheen + 0.3 * grain
        lit = smoothstep(0.2 * cloud - 1.6 * ny + 0.8 * nx * light.side, -0.7, 1.1)
        body = np.maximum(light.black, (dark + as_rgb(lit) * (bright - dark)) * light.white)
        colour = body + as_rgb(shine) * (light.white - body)
        clear = 0.04 + material.clear * (
            0.9 * smoothstep(cloud + 0.7 * down, 0, 2.4) + 0.15 * bevel
        )
        return as_rgb(clear) * _ACETATE, colour + as_rgb(0.2 * bevel * bevel * bevel) * light.skin

    solid = np.maximum(frame < 0, (arm < 0) * shown) + (lens < 0) * (0.6 if pair.dark else 0.04)
    cast = 0.42 * gaussian(_shifted(solid, -5 * light.side, 6.5), 3) + 0.3 * gaussian(solid, 7)
    canvas.lay(fine((cast - 0.004).clip(0) * gaussian(face, 2)), 1 - SKIN_SHADOW, light.black)
    canvas.lay(canvas.cover(arm) * fine(shown), *acetate(arm))

    # A thin frame rests on pads of clear plastic.
    aside, below = np.abs(x - pair.bridge + 0.2 * pair.turn) - pair.gap - 3, y - pair.hinge - 25
    pad = 3 * (np.hypot((aside - 0.3 * below) / 3, below / 8.5) - 1)
    rimmed = smoothstep(pair.stoutness, 0.75, 0.55) * (0.22 + 0.3 * smoothstep(fine(pad), -2, 0))
    canvas.lay(canvas.cover(pad) * rimmed, 0.3 * _ACETATE, 0.45 * light.skin + 0.4 * light.white)

    # Each lens mirrors the light, bent by its curve, and has a ground edge that catches it.
    middle = pair.bridge + np.where(x < pair.bridge, -pair.reaches[0], pair.reaches[1]) / 2
    across = fine((x - middle) / 45) + 1.1 * wrap - 0.6 * light.side
    up = 3.2 * (down - 0.2) - 0.3 * across**2
    window = 1 - smoothstep(16 * (np.square(across**2) + np.square(up**2)), 0.3, 2.2)
    edge = _spot((fine(lens) + 1.4) / 0.7, 0) * smoothstep(down + 0.15 * ripple, 0.2, 0.9)
    glare = (0.07 + 0.09 * pair.dark) * window * (1 - 0.9 * up) + 0.15 * grain * pair.dark
    glare += 0.05 * _spot(across / 1.3, up / 1.4) + 0.2 * edge
    graded = as_rgb(0.6 + 1.3 * down.clip(0, 1) ** 2) * np.array(material.tint or _TINT, np.float32)
    passed = graded if pair.dark else as_rgb(0.96 - 0.1 * edge)
    reflected = as_rgb(glare) * (light.white * _COATING) + 0.8 * (1 - passed) * light.black
    canvas.lay(canvas.cover(lens), passed, reflected)

    wall = np.minimum(frame, _shifted(frame, -0.09 * pair.turn, -0.7))
    canvas.lay(
        canvas.cover(wall),
        0.5 * _ACETATE,
        np.maximum(light.black, 0.6 * dark * light.white) + 0.12 * light.skin,
    )
    passed, reflected = acetate(frame)
    if material.cutout:
        real = np.maximum(light.black, photographed * light.white)
        canvas.lay(canvas.cover(frame), 0 * passed, real + material.dyed * (reflected - real))
        return lens
    canvas.lay(canvas.cover(frame), passed, reflected)
    rivets = np.hypot(np.abs(beyond - 1.5) - 2.1, y - pair.hinge) - 0.85
    canvas.lay(0.6 * (pair.stoutness > 0.7) * canvas.cover(rivets), 0 * _ACETATE, 0.8 * light.white)
    return lens


def _placed(cutout: Cutout, pair: Spectacles, canvas: Canvas) -> list[np.ndarray]:
    """Signed distances to its frame and lenses, and its colours, fitted to the pair."""
    zoom, (rows, columns) = cutout.roi.side / MASK_SIDE, np.nonzero(cutout.lenses)
    middle, rim = (columns.min() + columns.max()) // 2, pair.widths[1]
    bridge = (columns[columns < middle].max() + columns[columns >= middle].min()) / 2
    ends = np.array([-1, 1]) * (np.array(pair.reaches) - rim)
    steps = (np.array([columns.min(), columns.max()]) - bridge) / ends
    x = bridge + (canvas.x - pair.bridge) * np.where(canvas.x < pair.bridge, *steps)
    y = rows.min() + (canvas.y - pair.top - pair.widths[0]) * steps.mean()
    points = np.dstack([x, y]).astype(np.float32)

    def distance(region: np.ndarray) -> np.ndarray:
        signed = (distance_to(region) - distance_to(~region)) * (len(region) / MASK_SIDE / zoom)
        return cv2.remap(
            gaussian(signed, 0.7 * zoom), points, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )

    colour = gaussian(cutout.colour, 0.35 * zoom / canvas.zoom)
    colour = cv2.remap(colour, canvas.fine(points), None, cv2.INTER_LINEAR)
    return [distance(cutout.frame), distance(cutout.lenses), colour]


def _spot(x: np.ndarray, y: np.ndarray | float) -> np.ndarray:
    return np.exp(-np.minimum(x * x + y * y, 30))  # any smaller is slow to multiply


def _shifted(field: np.ndarray, right: float, down: float) -> np.ndarray:
    move = np.array([[1, 0, right], [0, 1, down]])
    size = field.shape[::-1]
    return cv2.warpAffine(field.astype(np.float32), move, size, borderMode=cv2.BORDER_REPLICATE)
