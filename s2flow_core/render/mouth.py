"""A new mouth from the photo's own lips and skin, moved. Only teeth and folds are added."""

import cv2
import numpy as np

from ..box import Box
from ..imageops.colour import luminance
from ..imageops.filters import (
    FIELD_SIDE,
    FIELD_X,
    FIELD_Y,
    field_labels,
    gaussian,
    scaled,
    smoothstep,
)
from ..imageops.morphology import feather
from ..labels import EYES, FACE, MASK_SIDE, Label, Mask, among
from ..masks.mouth import ACROSS, Mouth
from .folds import folds
from .layer import Layer
from .plan import Expression, Tint
from .roi import ROI
from .state import Rendering
from .subject import Subject, stage
from .teeth import teeth

_LOWER_FACE = Box(96, 48, 256, 208)  # in the fields' pixels
_REACH = 34  # in mask pixels: how far the skin goes with a point of the lips
_SHUT = 3  # the gap below which the lips touch


@stage(2)
def with_mouth(
    subject: Subject,
    rendering: Rendering,
    mask: Mask,
    change: Expression,
    tint: Tint | None,
    strength: float,
    final: bool,
) -> Rendering:
    labels = mask.labels
    if not (seen := Mouth.of(labels)):
        return rendering
    old = _along_the_seam(seen, rendering.crop)
    new = old
    if change.painted:
        new = old.toward(old.reshaped(seen, change.painted), change.share)
    new = old.toward(new.smiling(change.smile) if change.smile else new, strength)
    side = subject.working_side(final)
    rendering = rendering.under(subject, _moved(subject, labels, old, new, min(side, 1536)))
    rendering = rendering.under(subject, folds(subject, rendering.crop, labels, old, new))
    inside = teeth(subject, rendering.crop, labels, old, new, tint, final)
    return rendering.under(subject, inside)


def _along_the_seam(mouth: Mouth, crop: np.ndarray) -> Mouth:
    """Lips that touch must part at the dark line between them, which labels only come near."""
    if np.quantile(mouth.gap, 0.7) > 2 * _SHUT:
        return mouth
    curves, zoom = mouth.curves, len(crop) / MASK_SIDE
    guess, offsets = (curves[1] + curves[2]) / 2, np.arange(-6, 6.1, 0.25)
    across = np.linspace(-1, 1, 3 * len(ACROSS) - 2)
    points = (np.interp(across, ACROSS, guess) + 1j * offsets[:, None] + 0.5 + 0.5j) * zoom
    x, y = (axis.astype(np.float32) - 0.5 for axis in (points.real, points.imag))
    light = gaussian(np.log(cv2.remap(luminance(crop), x, y, cv2.INTER_LINEAR) + 12.0), 1.2)
    cost = light - cv2.blur(light, (1, 25)) + 0.3 * light + 0.003 * offsets[:, None] ** 2
    bend, steps = 0.25 * np.square(offsets[:, None] - offsets), []
    total = cost[:, 0]
    for column in cost.T[1:]:
        steps.append((total + bend).argmin(axis=1))
        total = (total + bend).min(axis=1) + column
    path = [int(total.argmin())]
    for step in reversed(steps):
        path.append(step[path[-1]])
    seam = guess + 1j * gaussian(offsets[path[::-1]][None], 1.5)[0, ::3]
    # Lips often part in the middle alone, and the darkest line there lies under the teeth.
    apart = smoothstep(mouth.gap, 0.5 * _SHUT, 1.5 * _SHUT)
    upper, lower = seam + apart * (curves[1:3] - seam)
    top = upper + 1j * np.minimum((curves[0] - upper).imag, -1)
    bottom = lower + 1j * np.maximum((curves[3] - lower).imag, 1)
    return Mouth.through(np.array([top, upper, lower, bottom]))


def _moved(subject: Subject, labels: np.ndarray, old: Mouth, new: Mouth, side: int) -> Layer:
    roi = ROI(_LOWER_FACE, side)
    painted = field_labels(among(labels, EYES) != among(subject.mask, EYES))  # they stay so
    skin = scaled(_skin_steps(field_labels(labels), old, new), 1 - feather(painted, 6, 40))
    right, down = cv2.split(roi.cut(skin))
    y, x = roi.grid
    was, now = old.curves, new.curves
    # No glimpse of the old teeth, or of their shadow, may stay between lips that close.
    closing = np.clip(0.5 * (old.gap - new.gap), 0, 2) * smoothstep(new.gap, 2 * _SHUT, 0)
    was = was + 1j * np.outer([0, -1, 1, 0], closing)
    at = np.clip(now / 2, 0, None)
    missed = (was - now).imag - cv2.remap(
        skin[..., 1], at.real.astype("f4"), at.imag.astype("f4"), cv2.INTER_LINEAR
    )
    edges, ends = new.heights_at(x), smoothstep(np.abs(new.across(x)), 1.25, 1)
    knots = [edges[0] - 14, *edges, edges[3] + 14]
    values = [
        0,
        *(ends * np.interp(x, c.real, m).astype("f4") for c, m in zip(now, missed, strict=True)),
        0,
    ]
    for first in range(5):
        along = ((y - knots[first]) / np.maximum(knots[first + 1] - knots[first], 1e-3)).clip(0, 1)
        down += along * (values[first + 1] - values[first])
    if old.gap.max() > 2 * _SHUT:  # the teeth belong to the skull, and the lips slide over them
        shown, own = np.minimum(y - edges[1], edges[2] - y), old.heights_at(x + right)
        # Where both lips have moved the same way, the teeth go along, and no gum is bared.
        hidden = own[2] - own[1] - edges[2] + edges[1]
        still = np.clip(0, own[1] - edges[1] + 0.3 * hidden, own[2] - edges[2])
        narrower = smoothstep(hidden, -2, 1)
        down += smoothstep(shown, 0, 1) * narrower * (still - down)
    motion = cv2.merge([right, down]) / (2 * _LOWER_FACE.size[0])
    return Layer.moving(roi.frame(subject.parsed.face), motion)


def _skin_steps(labels: np.ndarray, old: Mouth, new: Mouth) -> np.ndarray:
    """Where each pixel of a field comes from, in mask pixels: lips, cheeks and chin together."""
    was, now = (x.curves[[0, 3], ::4].ravel() for x in (old, new))
    middle, smile = was.mean(), new.smile - old.smile
    cheeks = (middle.real + MASK_SIDE / 2) / 2 + np.array([-1, 1]) * np.array([[78], [66], [100]])
    cheeks = cheeks + 1j * np.array([[305], [268], [345]])
    lift = smile * np.array([[0.2], [0.075], [0.13]]) * (np.array([-0.3, 0.3]) - 1j)
    nose = middle.real + np.array([-30, 0, 30]) + 1j * (old.curves[0].imag.min() - 32)
    flare = smile * np.array([-0.07 - 0.05j, 0, 0.07 - 0.05j])
    drop = 0.7j * (new.curves[3] - old.curves[3])[16].imag
    chin = old.curves[3, 16] + 45j + np.array([-30, 30])
    starts = np.concatenate([was, cheeks.ravel(), nose, chin])
    steps = np.concatenate([now - was, lift.ravel(), flare, [drop, drop]])
    ends = starts + steps

    def kernel(points: np.ndarray) -> np.ndarray:
        distance = np.abs(points[..., None] - ends).astype(np.float32) * (1.7 / _REACH)
        return (1 + distance) * np.exp(-distance)

    weights = np.linalg.solve(kernel(ends) + 0.02 * np.eye(len(ends)), -steps)
    coarse = MASK_SIDE * (FIELD_X + 1j * FIELD_Y)[::4, ::4] + 3.5 + 3.5j
    field = kernel(coarse) @ np.column_stack([weights.real, weights.imag]).astype(np.float32)
    field = cv2.resize(field, (FIELD_SIDE, FIELD_SIDE), interpolation=cv2.INTER_CUBIC)
    free = feather(among(labels, FACE), 0, 36) * (1 - feather(labels == Label.GLASSES, 2, 30))
    free *= smoothstep(FIELD_Y, 0.44, 0.52) * smoothstep(FIELD_Y, 1, 0.92)
    free *= smoothstep(np.abs(FIELD_X - 0.5), 0.31, 0.24)
    return field * free[..., None]
