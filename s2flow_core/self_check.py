"""Whether a model set works here: it inverts a few of its own faces, and edits each."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch

from .atomic import replacing
from .document.edit import Edit
from .gallery import TRUNCATION, noise_from
from .imageops.filters import resized
from .inversion.encode import guess, parse_face
from .labels import CROP_SIDE, FACE, MASK_SIDE, Label, among
from .masks.measures import following
from .models.model_set import ModelSet
from .models.outside import Progress
from .nets.latent import as_rows
from .photo.face import Face
from .photo.photo import Photo
from .render.cache import RenderCache

_FACES = 3
_FOREHEAD = 180  # in mask rows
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


@torch.no_grad()
def self_check(models: ModelSet, progress: Progress) -> Check:
    return Check(*map(fmean, zip(*_trials(models, progress), strict=True)))


def _trials(models: ModelSet, progress: Progress) -> Iterator[tuple[float, float]]:
    cache = RenderCache(models)
    for index, noise in enumerate(islice(noise_from(models, 0), _FACES)):

        def report(_: str, fraction: float, done: int = index) -> None:
            progress("Checking the models", (done + fraction) / _FACES)

        photo = Photo(models.synthesis(as_rows(models.generator.sample(noise, TRUNCATION))).full)
        parsed = parse_face(models, photo, Face.filling(CROP_SIDE))
        portrait = parsed.with_fit(guess(models, parsed))
        painted, followed = _with_a_fringe(portrait.mask), 0.0
        is_a_face = among(portrait.mask, FACE).mean() >= 0.15
        if is_a_face and not np.array_equal(painted, portrait.mask):
            edited = resized(cache.get(portrait, Edit(painted), True, report).crop, MASK_SIDE)
            followed = following(portrait.mask, painted, models.parse(edited))
        fitted = models.synthesis(models.tensor(portrait.fit.latent)).full
        report("", 1)
        yield (
            np.abs(resized(fitted, 256).astype(int) - resized(photo.pixels, 256)).mean() / 255,
            followed,
        )


def _with_a_fringe(mask: np.ndarray) -> np.ndarray:
    """New hair needs the flow and the generator. A stroke that can be warped would test neither."""
    painted = mask.copy()
    painted[:_FOREHEAD][mask[:_FOREHEAD] == Label.SKIN] = Label.HAIR
    return painted
