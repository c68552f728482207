"""Lashes for eyes that were drawn, as heavy as the person's own. The generator's have none."""

import cv2
import numpy as np

from ..imageops.colour import luminance, to_float, tones_of
from ..imageops.filters import blur, gaussian, resized, scaled, smoothstep
from ..imageops.morphology import box_around, dilate, distance_to
from ..labels import EYES, MASK_SIDE, Label, among
from .layer import Layer
from .strands import TAPER, Strands
from .subject import Subject
from .texture import Finish

_ALONG = np.linspace(0, 1, len(TAPER))
_ROWS = np.arange(MASK_SIDE, dtype=np.float32)[:, None]
# How many to a lid, which way they point, and their size.
_UPPER, _LOWER = (60, -1, 1.0), (30, 1, 0.35)
_LEAST = 120  # pixels of eye


def opened_in(start: np.ndarray, painted: np.ndarray) -> list[np.ndarray]:
    """Each eye that the generator has drawn."""
    changed = tuple(x for x in EYES if ((painted == x) != (start == x)).any())
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(among(painted, changed).view(np.uint8))
    return [pieces == 1 + i for i in np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] > _LEAST)]


def lashes(
    subject: Subject, painted: np.ndarray, drawn: list[np.ndarray], share: float, final: bool
) -> Layer:
    photo = to_float(resized(subject.parsed.crop, MASK_SIDE))
    eyes = np.any(drawn, axis=0)
    near = dilate(eyes, 8) & (subject.mask != Label.GLASSES) | eyes
    colour, weight = tones_of(photo[near], 20)[0], weight_of_lashes(luminance(photo), near, eyes)
    liner, shade = np.zeros((2, MASK_SIDE, MASK_SIDE), np.float32)
    paths, widths = [], []
    for eye in drawn:
        _, left, _, right = box_around(eye, 0)
        columns, way = np.arange(left, right), np.sign(left + right - MASK_SIDE)
        outward = (0.5 + way * (np.linspace(0, 1, right - left) - 0.5)).astype(np.float32)
        top = eye[:, columns].argmax(axis=0) - 0.5
        top, bottom = (gaussian(x[None], 2)[0] for x in (top, top + eye[:, columns].sum(axis=0)))
        thickness = weight * np.interp(outward, (0, 0.3, 0.85, 1), (0.1, 0.7, 1.1, 0.8))
        above, ends = top - _ROWS, smoothstep(outward, -0.05, 0.25)
        line = smoothstep(above, -2.2, -0.6) * smoothstep(above - thickness, 0.8, -1.4)
        liner[:, columns] += 0.85 * ends * line
        # The lid shades the eyeball, which also turns away at its corners.
        depth = 0.5 * np.exp(above.clip(None, 0) / 4) + 0.1 * np.abs(2 * outward - 1) ** 2
        shade[:, columns] += depth * eye[:, columns]
        for lid, kind in ((top, _UPPER), (bottom + 1, _LOWER)):
            path, width = along_a_lid(left, lid, kind, weight)
            paths.append(path)
            widths.append(width)
    shown = share * ~among(painted, (Label.HAIR, Label.HAT))
    liner, shade = (blur(shown * x, 0.7) for x in (liner, shade))
    width = share * np.vstack(widths)[..., None] / MASK_SIDE
    inks = np.dstack([colour * width, width]).astype(np.float32)
    strands = Strands((np.vstack(paths) + 0.5 + 0.5j) / MASK_SIDE, inks)
    fade, offset = 1 - (1 - liner) * (1 - shade), scaled(photo * 0 + colour, liner + 0.7 * shade)
    finish = Finish(subject.texture, (strands,)) if final else None
    return Layer(subject.parsed.face, distance_to(near) < 10, fade, offset, None, finish)


def along_a_lid(
    left: int, lid: np.ndarray, kind: tuple[int, int, float], weight: float
) -> tuple[np.ndarray, np.ndarray]:
    """Paths and widths in mask pixels, for a lid of these heights from the column `left` on."""
    (count, sign, size), way = kind, np.sign(2 * left + len(lid) - MASK_SIDE)
    place, length, turn = np.random.RandomState(left).rand(3, count, 1)
    at = ((0.15 + 0.85 * place**0.8) if way > 0 else 0.85 * (1 - place**0.8)) * (len(lid) - 1)
    root = left + at + 1j * np.interp(at, np.arange(len(lid)), lid)
    reach = size * (2.5 + 1.5 * weight) * (0.5 + 0.6 * length) * (0.55 + 0.6 * place)
    lean = way * (1.7 * place - 0.35 + 0.4 * (turn - 0.5)) * (1.4 - 0.9 * _ALONG)
    lean += 0.45 * _ALONG * np.sin(1.7 * at + 2 * np.sin(0.6 * at))  # their tips cling together
    heading = np.sin(lean) + 1j * sign * np.cos(lean)
    paths = root + np.cumsum(heading, axis=1) * reach / len(_ALONG)
    return paths, np.tile(size * (0.2 + 0.06 * weight) * (1 - _ALONG) ** 0.7, (count, 1))


def weight_of_lashes(light: np.ndarray, near: np.ndarray, eyes: np.ndarray) -> float:
    """How thick the old line of lashes was, in mask pixels. An iris is too narrow to count."""
    darkest, skin = np.quantile(light[near], (0.02, 0.65))
    dark = (near & (light < darkest + 0.3 * (skin - darkest))).sum(axis=0)
    thickness = np.quantile(dark[eyes.any(axis=0)], 0.4)
    return float(np.clip(0.55 * thickness * smoothstep(darkest / (skin + 0.02), 0.7, 0.3), 1, 4))
