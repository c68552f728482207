"""Whether a model set works here: it inverts a few of its own faces, and edits each."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch

from ..atomic import replacing
from ..labels import BROWS, CROP_SIDE, FACE, MASK_SIDE, Label
from ..models.model_set import ModelSet
from ..models.outside import Progress
from ..nets.latent import as_rows
from ..photo.face import Face
from ..photo.photo import Photo
from .edit import Edit
from .fields import grown, resized
from .gallery import TRUNCATION, noise_from
from .portrait import make_portrait, parse_face
from .regions import among
from .renderings import Renderings

_FACES = 3
_MOST_ERROR, _LEAST_FOLLOWING = 0.1, 0.6


class Check(NamedTuple):
    error: float  # between a face and its fitted render, as a share of the range of brightness
    following: float

    @property
    def passed(self) -> bool:
        return self.error <= _MOST_ERROR and self.following >= _LEAST_FOLLOWING

    def __str__(self) -> str:
        return (
            f"The self-check {'passed' if self.passed else 'failed'}: reconstruction error "
            f"{self.error:.3f} (at most {_MOST_ERROR}), stroke following {self.following:.2f} "
            f"(at least {_LEAST_FOLLOWING})."
        )

    def record(self, path: Path) -> None:
        with replacing(path) as scratch:
            scratch.write_text(json.dumps(self._asdict() | {"passed": self.passed}))


def following(before: np.ndarray, painted: np.ndarray, seen: np.ndarray) -> float:
    """The share of repainted pixels that are read as the painted label."""
    repainted = before != painted
    return float((seen[repainted] == painted[repainted]).mean())


@torch.no_grad()
def self_check(models: ModelSet, progress: Progress) -> Check:
    return Check(*map(fmean, zip(*_trials(models, progress), strict=True)))


def _trials(models: ModelSet, progress: Progress) -> Iterator[tuple[float, float]]:
    renderings = Renderings(models)
    for index, noise in enumerate(islice(noise_from(models, 0), _FACES)):

        def report(_: str, fraction: float, done: int = index) -> None:
            progress("Checking the models", (done + fraction) / _FACES)

        photo = Photo(models.draw(as_rows(models.generator.sample(noise, TRUNCATION))))
        portrait = make_portrait(models, parse_face(models, photo, Face.filling(CROP_SIDE)))
        painted = _with_heavier_brows(portrait.mask)
        if among(portrait.mask, FACE).mean() < 0.15 or np.array_equal(painted, portrait.mask):
            fitted, followed = models.draw(models.tensor(portrait.fit.latent)), 0.0  # it is no face
        else:
            edited = resized(renderings.get(portrait, Edit(painted), True, report).crop, MASK_SIDE)
            fitted = models.draw(models.tensor(portrait.fit.latent))
            followed = following(portrait.mask, painted, models.parse(edited))
        report("", 1)
        yield (
            np.abs(resized(fitted, 256).astype(int) - resized(photo.pixels, 256)).mean() / 255,
            followed,
        )


def _with_heavier_brows(mask: np.ndarray) -> np.ndarray:
    painted = mask.copy()
    for brow in BROWS:
        painted[(grown(mask == brow, 5) > 0) & (mask == Label.SKIN)] = brow
    return painted
