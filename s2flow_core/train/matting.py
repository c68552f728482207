"""The matting stage: hair's opacity, learned from drawn hair over real photos."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch.nn.functional as F
from torch import Tensor
from tqdm import tqdm

from ..imageops.filters import shrunk
from ..labels import BARE, Label, among
from ..nets.matting import Matting
from .augment import uniform
from .composites import Composites, prepare
from .data import LabelledPhotos
from .hairpieces import hairpiece
from .logger import Losses
from .loop import Step, optimise
from .muon import Muon
from .run import Run
from .scenes import hair_photos
from .streams import Stream

_LARGEST = 800  # side of a photo


def train_matting(run: Run) -> None:
    folder = run.work / "matting-layers"
    run.make_once(folder / "whole", partial(_prepare, run, folder))
    photos, pieces = (sorted(folder.glob(f"{kind}-*.npy")) for kind in ("photo", "hairpiece"))
    composites = Stream(run, "composites", Composites(photos, pieces))
    matting = run.load_apart(Matting).requires_grad_() if run.fine_tune else run.place(Matting())

    def losses_at(step: Step) -> Losses:
        pixels, label, truth = composites.batch(step.number, step.batch)
        opacity, contrast, trust = truth.permute(0, 3, 1, 2).split([1, 3, 1], dim=1)
        light = uniform(opacity, 0.6, 1.05) * uniform(opacity, 0.92, 1, 3)
        picture = (pixels.permute(0, 3, 1, 2) / 255 * light).clamp(max=1)
        drawn, contrast = contrast[:, :1].isfinite(), (contrast * light).nan_to_num()
        with run.mixed_precision():
            raw, apart = matting(picture, label[:, None])
        # Past the ends of the range, an answer is right as long as the truth is at that end.
        found = raw.where((raw > 0) | (opacity > 0.01), 0).where((raw < 1) | (opacity < 0.99), 1)
        error = (found - opacity) * trust
        mixed = F.avg_pool2d(opacity * (1 - opacity), 4).repeat_interleave(4, 2)
        mixed = (8 * mixed.repeat_interleave(4, 3)).clamp(max=1) * drawn
        # What is left where hair is dyed black: its share of the pixel's light must be right.
        own = picture + (1 - found.clamp(0, 1)) * apart
        left = found.clamp(0, 1) * own - opacity * (picture + (1 - opacity) * contrast)
        return {
            "opacity": error.abs().mean() + error.square().mean(),
            "strands": 1.5 * _detail(error * drawn),
            "contrast": 0.5 * ((apart - contrast).abs() * mixed).mean(),
            "light": 2 * (left.abs() * drawn).mean(),
        }

    optimiser = Muon(matting, 4e-3, 0.02)
    optimise(run, "matting", matting, optimiser, losses_at, run.preset.matting, validate=False)
    run.save(matting)


def _detail(error: Tensor) -> Tensor:
    return sum(error.diff(dim=axis).abs().mean() for axis in (2, 3))  # type: ignore[return-value]


def _prepare(run: Run, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for index, photo in enumerate(tqdm(_photos(run), "reading photos", mininterval=1)):
        prepare(*photo, folder / f"photo-{index}.npy")
    drawn = Stream(run, "hairpieces", _hairpiece)
    for index in tqdm(range(run.preset.hairpieces), "drawing hair", mininterval=1):
        np.save(folder / f"hairpiece-{index}.npy", drawn.batch(index, 1)[0][0].cpu().numpy())
    (folder / "whole").touch()


def _hairpiece(rng: np.random.Generator) -> tuple[np.ndarray]:
    return (hairpiece(rng),)


def _photos(run: Run) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Each with its hair, and its skin if that is known."""
    assert run.labelled and run.hair
    for pixels, mask in LabelledPhotos.in_folder(run.labelled):
        yield pixels, mask == Label.HAIR, among(mask, BARE)
    for pixels, hair in hair_photos(run.hair):
        pixels = shrunk(pixels, _LARGEST / max(pixels.shape))
        hair = cv2.resize(hair.view(np.uint8), pixels.shape[1::-1]).view(bool)
        yield pixels, hair, np.zeros_like(hair)
