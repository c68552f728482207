"""Closing eyes: the lids slide over eyeballs that stay where they are."""

from collections.abc import Mapping

import cv2
import numpy as np

from ..imageops.colour import FLARE, SKIN_SHADOW, as_rgb, luminance, to_float, tones_of
from ..imageops.filters import gaussian, normalised_blur, resized, smoothstep
from ..imageops.morphology import box_around, connected_to, dilate, erode, feather
from ..imageops.warps import warped
from ..labels import BROWS, EYES, MASK_SIDE, Label, Mask, among
from ..masks.eyes import Lids, lids_travel
from .lashes import along_a_lid, weight_of_lashes
from .layer import Layer
from .roi import ROI
from .state import Rendering
from .strands import Strands
from .subject import Subject, stage
from .texture import Finish

_ABOVE, _BELOW = 28, 20  # in mask pixels: the skin that stretches
_LASH_LINE = 5  # which moves whole


def closure_of(shapes: Mapping[str, float]) -> float:
    """A real smile narrows the eyes too."""
    eyes, smile = shapes.get("eyes", 0), max(0, shapes.get("smile", 0))
    return max(0, -eyes) + 0.3 * smile**2 * (1 - abs(eyes))


@stage(2)
def with_lids(
    subject: Subject, rendering: Rendering, mask: Mask, closed: float, final: bool
) -> Rendering:
    photo = to_float(resized(rendering.crop, MASK_SIDE))
    for eye in (mask.labels == label for label in EYES):
        if (eye := connected_to(eye, erode(eye, 1))).sum() > 60:
            layer = _lid(subject, photo, mask.labels, eye, closed, final)
            rendering = rendering.under(subject, layer)
    return rendering


def _lid(
    subject: Subject,
    photo: np.ndarray,
    labels: np.ndarray,
    eye: np.ndarray,
    closed: float,
    final: bool,
) -> Layer:
    roi, (_, left, _, right) = (
        ROI.around(eye, _ABOVE + 4, subject.working_side(final)),
        box_around(eye, 0),
    )
    (y, x), columns = roi.grid, np.arange(left, right)
    lids = Lids.of(eye)
    middle, half, (falling, rising) = lids.middle, lids.half, lids_travel(closed)
    shown = float(smoothstep(falling, 0.25, 0.7))

    def edges(at: np.ndarray) -> tuple[np.ndarray, ...]:
        """The lids as they were, and as they are."""
        top, bottom = lids.at(at)
        # The label takes in the lids' rims, which go along. Once shut, no sliver of eye may stay.
        top, bottom = top + 1.4 - 2.2 * shown, bottom - 0.6 + 1.2 * shown
        gap = (bottom - top).clip(0) * smoothstep(np.abs(at - middle), half + 4, half - 3)
        return bottom - gap, bottom, bottom - gap + falling * gap, bottom - rising * gap

    top, bottom, upper, lower = edges(x)
    drop = upper - top
    reach = ((y - top + _ABOVE) / (drop + _ABOVE - _LASH_LINE)).clip(0, 1)
    # Higher up, the skin moves over a wider span than the eye's.
    broad = gaussian(drop, 10 * roi.side / MASK_SIDE)
    above = -(broad + (drop - broad) * reach**3) * reach
    below = (bottom - lower) * (1 - (y - lower) / _BELOW).clip(0, 1)
    down = above * smoothstep(y - upper, 0.5, -0.5) + below * smoothstep(y - lower, -0.5, 0.5)
    rims = roi.cut(~dilate(_rims(labels), 3))
    down *= gaussian(rims, 2 * roi.side / MASK_SIDE)
    down *= roi.cut(1 - 0.85 * feather(among(labels, BROWS), 0, 12) * (1 - feather(eye, 2, 12)))
    motion = cv2.merge([0 * down, down]) / (2 * roi.box.size[0])

    # The skin that unfolds was hidden, and lashes that pointed up now point down.
    near = dilate(eye, 8)
    dark, weight = tones_of(photo[near], 20)[0], weight_of_lashes(luminance(photo), near, eye)
    outward = (x - middle) / half * np.sign(middle - MASK_SIDE / 2)
    arch = np.sqrt((1 - np.square((outward - 0.08) / 1.3)).clip(0))
    corners = float(np.mean(lids.at(middle + half * np.array([-0.95, 0.95]))))
    crease = corners + 3 - (corners - top.min() + 8.5) * arch
    depth = ((y - crease) / np.maximum(upper - crease, 1)).clip(-1, 1)
    ends = smoothstep(outward, -1.12, -0.75) * smoothstep(outward, 1.28, 0.85)
    unfolded = shown * smoothstep(outward, -1.4, -0.95) * smoothstep(outward, 1.95, 1.4)
    under = 0.6 + 7 * smoothstep(np.abs(outward), 0.95, 1.5)  # past its corners it has no edge
    unfolded = (
        unfolded * smoothstep(y - crease + weight, -11, -2) * smoothstep((y - upper) / under, 1, -1)
    )
    unfolded = unfolded * roi.cut(1 - feather(among(labels, BROWS), 0, 7))
    small = roi._replace(side=MASK_SIDE)
    skin = resized(_skin(small, warped(small.cut(photo), motion), small.cut(eye), labels), roi.size)
    # The eyeball shows through it, and the old fold stays as a line.
    ball = (
        0.96
        + 0.06 * arch**4 * np.exp(-np.square((depth - 0.55) / 0.3))
        - 0.2 * depth.clip(0) ** 5 * ends
    )
    ball -= arch * (
        0.13 * np.exp(-np.square((y - crease) / 4))
        + 0.1 * np.exp(-np.square((y - crease - 1) / 0.8))
    )
    # Fine creases run along it.
    noise = gaussian(np.random.RandomState(left).randn(48, 12), 0.6)
    along = np.broadcast_to((x - middle) / 9 + 6, depth.shape).astype("f4")
    ball *= 1 + 0.05 * cv2.remap(noise, along, 22 + 19 * depth.astype("f4"), cv2.INTER_CUBIC) * ends
    if final:
        ball *= _fine_lines(subject, roi, bottom + _LASH_LINE + 4 + 0.8 * (upper - y).clip(0))
    skin *= 1 + as_rgb(ball.astype("f4") - 1) * SKIN_SHADOW
    line = np.exp(-np.square((y - upper + 0.2 * weight) / (0.7 + 0.3 * weight)))
    line = 0.5 * shown * ends * line
    shadow = 0.45 * closed * ends * np.exp(-(y - upper).clip(0) / 3) * smoothstep(y - upper, -1, 0)
    line = (1 - (1 - line) * (1 - shadow)).astype(np.float32) * rims
    unfolded = (unfolded * rims).astype(np.float32)
    fade = 1 - (1 - unfolded) * (1 - line)
    offset = skin * as_rgb(unfolded * (1 - line)) + as_rgb(line) * dark
    finish = None
    if final:
        lid = edges(columns.astype(np.float32))[2]
        paths, widths = along_a_lid(left, lid, (110, 1, 1.6), weight)
        width = (0.6 * shown * widths / (2 * roi.box.size[0]))[..., None]
        paths = (paths + 0.5 + 0.5j) / 2 - complex(roi.box.left, roi.box.top)
        strands = Strands(paths / roi.box.size[0], np.dstack([dark * width, width]).astype("f4"))
        finish = Finish(subject.texture, (strands,), 0.9 * unfolded)
    return Layer(
        roi.frame(subject.parsed.face),
        roi.cut(dilate(eye, _ABOVE + 2)) > 0,
        fade,
        offset,
        motion,
        finish,
    )


def _fine_lines(subject: Subject, roi: ROI, rows: np.ndarray) -> np.ndarray:
    """A gain, from these rows of the mask: the skin under an eye is much like its lid."""
    frame = roi.frame(subject.parsed.face)
    light = luminance(to_float(frame.crop(subject.parsed.photo.pixels, roi.size))) + FLARE
    zoom, (y, _) = roi.side / MASK_SIDE, roi.grid
    columns = np.broadcast_to(np.arange(roi.size, dtype=np.float32), rows.shape)
    rows = ((rows - y[0]) * zoom).astype(np.float32)
    relief = (light / gaussian(light, 1.3 * zoom)).clip(0.88, 1.12)
    return cv2.remap(relief, columns, rows, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


def _rims(labels: np.ndarray) -> np.ndarray:
    worn = among(labels, (Label.GLASSES, *EYES))
    return (labels == Label.GLASSES) & ~erode(worn, 7) | (labels == Label.HAIR)


def _skin(roi: ROI, photo: np.ndarray, eye: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The lid's colours without its crease, lashes and the shade of its fold."""
    light, bare = (
        luminance(photo),
        roi.cut(among(labels, (Label.SKIN, Label.GLASSES)) & ~_rims(labels)),
    )
    plain = np.minimum(1.15, (light + 0.02) / (gaussian(light, 12) + 0.02)) ** 4
    weight = bare * plain * smoothstep(gaussian(eye, 2), 0.3, 0.05) + np.float32(1e-6)
    return normalised_blur(photo, weight, 4.5 * MASK_SIDE / len(photo))
