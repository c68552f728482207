"""The detector stage. It learns YuNet's labels, on collages of photos with and without faces."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from tqdm import tqdm

from ..imageops.filters import gaussian, mix, shrunk
from ..models.outside import YUNET
from ..nets.detector import SIDES, STRIDE, UNIT, Detector
from ..nets.layers import from_bytes
from ..photo.face import Face
from .augment import degrade, recolour, relight
from .data import list_photos, read_pixels
from .logger import Losses
from .loop import Step, optimise
from .run import Run
from .streams import Stream
from .yunet import sightings

_SIDE = 160  # of a collage
_DOUBTFUL, _SURE = 0.45, 0.72  # between these scores, a place counts neither way
_CELLS = STRIDE * np.tensordot((1j, 1), np.indices((_SIDE // STRIDE,) * 2), 1)
_OVAL = gaussian(cv2.circle(np.zeros((32, 32), np.float32), (16, 16), 14, [1], cv2.FILLED), 0.8)

Example = tuple[np.ndarray, np.ndarray]


class Labelled(NamedTuple):
    pixels: np.ndarray
    faces: list[tuple[Face, bool]]  # and whether each is sure

    @classmethod
    def load(cls, path: Path, mirrored: bool) -> "Labelled":
        with np.load(path) as file:
            pixels, rows = file["pixels"], file["faces"]
        faces = [(Face(at, reach), bool(sure)) for at, reach, sure in rows.tolist()]
        if mirrored:
            pixels = cv2.flip(pixels, 1)
            faces = [(face.in_mirrored(pixels.shape[1]), sure) for face, sure in faces]
        return cls(pixels, faces)


class Crowds:
    """Cut-outs are pasted with a face and without, so that an edge gives nothing away."""

    def __init__(self, folder: Path) -> None:
        self._any, self._people = sorted(folder.glob("*.npz")), sorted(folder.glob("face-*.npz"))
        self._places = sorted(set(self._any) - set(self._people)) or self._any
        self._people += 3 * sorted(folder.glob("face-turned-*.npz"))  # which photographers avoid

    def __call__(self, rng: np.random.Generator) -> Example:
        collage = self._ground(rng)
        for _ in range(rng.integers(7)):
            collage = self._pasted(collage, rng)
        return collage.pixels, _targets(collage.faces)

    def _ground(self, rng: np.random.Generator) -> Labelled:
        pixels, faces = _one_of(self._places if rng.random() < 0.6 else self._any, rng)
        size = np.array(pixels.shape[1::-1])
        side = size.min() * 0.25 ** rng.random()
        centre = complex(*rng.uniform(0.4 * side, size - 0.4 * side))
        window = Face(centre, side / 2 * np.exp(1j * rng.normal(0, 0.25)))
        seen = [(face.within(window, _SIDE), sure) for face, sure in faces]
        return Labelled(window.crop_on_grey(pixels, _SIDE), seen)

    def _pasted(self, collage: Labelled, rng: np.random.Generator) -> Labelled:
        with_face = bool(self._people) and rng.random() < 0.7
        pixels, faces = _one_of(self._people if with_face else self._any, rng)
        size, side = np.array(pixels.shape[1::-1]), SIDES[0] * (SIDES[1] / SIDES[0]) ** rng.random()
        meant = Face(complex(*rng.uniform(0, size)), size.min() * rng.uniform(0.08, 0.3))
        if with_face:
            sure_faces = [face for face, sure in faces if sure]
            meant = sure_faces[rng.integers(len(sure_faces))]
        wider, tilt = rng.uniform(0.8, 1.9), np.clip(rng.laplace(0, 0.22), -1, 1)
        span = min(_SIDE, round(side * wider))
        middle = meant.centre + meant.reach * complex(*rng.normal(0, 0.3 * wider - 0.2, 2))
        window = Face(middle, meant.reach * wider * np.exp(1j * tilt))
        alpha = cv2.resize(_OVAL, (span, span)) if rng.random() < 0.6 else np.ones((span, span))
        alpha = (alpha * window.inside(pixels.shape[1::-1], span)).astype(np.float32)
        x, y = rng.integers(_SIDE - span + 1, size=2).tolist()
        box, corner, cover = (
            np.s_[y : y + span, x : x + span],
            complex(x, y),
            np.zeros((_SIDE,) * 2),
        )
        collage.pixels[box] = mix(collage.pixels[box], window.crop_on_grey(pixels, span), alpha)
        cover[box] = alpha
        placed = [(face.within(window, span), sure) for face, sure in faces]
        placed = [(Face(face.centre + corner, face.reach), sure) for face, sure in placed]
        shown = [(*each, 1 - _share_under(each[0], cover)) for each in collage.faces]
        shown += [(*each, _share_under(each[0], cover)) for each in placed]
        kept = [(face, sure and share > 0.65) for face, sure, share in shown if share > 0.15]
        return Labelled(collage.pixels, kept)


def _one_of(paths: list[Path], rng: np.random.Generator) -> Labelled:
    return Labelled.load(paths[rng.integers(len(paths))], rng.random() < 0.5)


def _share_under(face: Face, cover: np.ndarray) -> float:
    middle, reach = face.centre + 0.15j * face.reach, 0.2 * face.side
    rows, columns = (
        slice(max(0, int(at - reach)), max(0, int(at + reach) + 1))
        for at in (middle.imag, middle.real)
    )
    return float(part.mean()) if (part := cover[rows, columns]).size else 0


def _targets(faces: list[tuple[Face, bool]]) -> np.ndarray:
    """The detector's five maps. The first is 1 at a face, and −1 where nothing is asked."""
    targets = np.zeros((5, *_CELLS.shape), np.float32)
    for face, _ in faces:
        targets[0, np.abs(face.centre - _CELLS) < max(9, 0.26 * min(face.side, SIDES[1]))] = -1
    for face, sure in faces:
        if sure and 0.95 * SIDES[0] < face.side < 1.05 * SIDES[1]:
            near = np.abs(way := face.centre - _CELLS) < max(6, 0.14 * face.side)
            reach, way = np.log(face.reach / UNIT), way[near] / UNIT
            maps = np.broadcast_arrays(1, way.real, way.imag, reach.real, reach.imag)
            targets[:, near] = maps
    return targets


def train_detector(run: Run) -> None:
    folder = run.work / "detector-photos"
    run.make_once(folder / "whole", lambda: _label(run, folder))
    crowds = Stream(run, "crowds", Crowds(folder))
    detector = run.load_apart(Detector).requires_grad_() if run.fine_tune else run.place(Detector())

    def losses_at(step: Step) -> Losses:
        pixels, targets = crowds.batch(step.number, step.batch)
        picture = degrade(relight(recolour(from_bytes(pixels), 1.3)), coarsest=2)
        with run.mixed_precision():
            maps = detector(picture)
        logits, face, asked = maps[:, 0], (targets[:, 0] > 0).float(), targets[:, 0] >= 0
        error = F.binary_cross_entropy_with_logits(logits, face, reduction="none")
        focal, count = error * (logits.sigmoid() - face).abs() * asked, face.sum() + 1
        framing = (maps - targets)[:, 1:].abs().sum(dim=1) * face
        return {"faces": focal.sum() / count, "framing": 0.7 * framing.sum() / count}

    optimiser = torch.optim.AdamW(
        detector.parameters(), 2e-3 if run.fine_tune else 5e-3, weight_decay=0.05, fused=True
    )
    optimise(run, "detector", detector, optimiser, losses_at, run.preset.detector, validate=False)
    run.save(detector)


def _label(run: Run, folder: Path) -> None:
    assert run.scenes
    teacher = YUNET.path(run.weights)
    folder.mkdir(exist_ok=True)
    for index, path in enumerate(tqdm(list_photos(run.scenes), "labelling", mininterval=1)):
        pixels = read_pixels(path)
        pixels = shrunk(pixels, 480 / max(pixels.shape))
        seen = sightings(pixels, teacher, _DOUBTFUL)
        sides = [each.face.side for each in seen if each.score >= _SURE]
        scale = min(1, 2.5 * SIDES[1] / min(sides, default=1))
        faces = [(each.face.in_resized(scale), each.score >= _SURE) for each in seen]
        rows = np.array([(x.centre, x.reach, sure) for x, sure in faces], complex).reshape(-1, 3)
        turned = any(each.turned and each.score >= _SURE for each in seen)
        name = f"{'face-turned' if turned else 'face' if sides else 'place'}-{index}.npz"
        np.savez(folder / name, pixels=shrunk(pixels, scale), faces=rows)
    (folder / "whole").touch()
