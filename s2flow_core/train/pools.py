"""Labelled photos to draw from, those with a rare label more often."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..labels import Label
from .data import LabelledPhotos
from .run import Run
from .streams import Stream

_RARE = (Label.GLASSES, Label.HAT, Label.EARRING, Label.NECKLACE)


@dataclass
class _RareLabels:
    paths: Sequence[Path]
    mask_of: Callable[[Path], np.ndarray]

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> tuple[np.ndarray]:
        coarse = self.mask_of(self.paths[index])[::4, ::4]
        return (np.array([(coarse == label).sum() > 4 for label in _RARE]),)


class _Pool:
    def __init__(self, run: Run, photos: LabelledPhotos) -> None:
        batches = run.each_batch(_RareLabels(photos.paths, photos.mask_of), "reading masks")
        present = np.array([row for (rows,) in batches for row in rows.tolist()])
        weights = 1 + (present * 0.15 / present.mean(axis=0).clip(min=0.05)).sum(axis=1)
        self._photos, self._probabilities = photos, weights / weights.sum()

    def __call__(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        return self._photos[int(rng.choice(len(self._photos), p=self._probabilities))]


def pooled(run: Run, name: str, photos: LabelledPhotos) -> Stream:
    return Stream(run, name, _Pool(run, photos))


def validation_stream(run: Run) -> Stream | None:
    if run.validation is None:
        return None
    return pooled(run, "validation", LabelledPhotos.in_folder(run.validation))
