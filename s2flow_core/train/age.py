"""The age stage: the editor's age estimator, and another for measuring, from UTKFace."""

import zlib
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..errors import FileError
from ..nets.age import CHIP_SIDE, OLDEST, AgeEstimator, chip_of, expected_years
from ..nets.encoder import ENCODER_SIDE
from ..nets.judge import AGE_GRID, AgeAppraiser
from ..nets.layers import from_bytes
from .attributes import MOST_DESCRIBED
from .augment import chance, recolour, uniform
from .data import Photos, list_photos, read_square
from .logger import Losses
from .loop import Step, optimise
from .pretrained import Dino, start_from_imagenet
from .run import Run
from .streams import Stream

# Of ten shares of the photos. The two estimators never see the same one.
_FOR_EDITING, _FOR_MEASURING, _FOR_TESTING = range(7), (7, 8), (9,)
_ADULT, _ADULTS_PER_BATCH = 19, 8
_LOOSE_SIDE = CHIP_SIDE + 16


class AgedFaces:
    """Files named AGE_..., split by their content so that duplicates stay together."""

    def __init__(
        self, folder: Path, shares: range | tuple[int, ...], side: int, most: int | None = None
    ) -> None:
        sums = ((zlib.crc32(path.read_bytes()), path) for path in list_photos(folder))
        # In the order of their sums, so that the first few are of all ages.
        paths = [path for checksum, path in sorted(sums) if checksum % 10 in shares][:most]
        self._paths, self._side = paths, side
        try:
            self.years = [min(OLDEST, int(path.name.split("_")[0])) for path in paths]
        except ValueError as error:
            raise FileError(f"Each name in {folder} must start with an age and '_'.") from error
        if not paths:
            raise FileError(f"{folder} has too few photos to split three ways.")
        # Half of UTKFace is between 20 and 40, which would pull every estimate toward there.
        bands = np.array(self.years) // 5
        self._weights = np.bincount(bands)[bands] ** -0.5

    def __len__(self) -> int:
        return len(self._paths)

    def __getitem__(self, index: int) -> tuple[np.ndarray, int]:
        return read_square(self._paths[index], self._side), self.years[index]

    def balanced(self, rng: np.random.Generator) -> tuple[np.ndarray, int]:
        return self[int(rng.choice(len(self), p=self._weights / self._weights.sum()))]


def train_age(run: Run) -> None:
    assert run.ages
    estimator = run.place(AgeEstimator())
    start_from_imagenet(estimator.trunk)
    faces = Stream(run, "ages", AgedFaces(run.ages, _FOR_EDITING, _LOOSE_SIDE).balanced)
    # In UTKFace smooth skin means a child. CelebA's faces are as smooth, and nearly all adult.
    adults = None
    if run.photos and run.attributes:
        adults = Stream(run, "adults", Photos(list_photos(run.photos), ENCODER_SIDE))

    def losses(step: Step) -> Losses:
        pixels, years = faces.batch(step.number, step.batch)
        chips = from_bytes(pixels)
        if adults:
            crops = from_bytes(*adults.batch(step.number, _ADULTS_PER_BATCH))
            chips = torch.cat([chips, chip_of(crops, _LOOSE_SIDE)])
        with run.mixed_precision():
            logits, of_adults = estimator(_jittered(chips)).tensor_split([len(years)])
        adult = of_adults.log_softmax(dim=1)[:, _ADULT:].logsumexp(dim=1)
        # A year matters more to a child, so its target is narrower.
        gap = (torch.arange(OLDEST + 1, device=run.device) - years[:, None]) / (
            1 + 0.06 * years[:, None]
        )
        return {
            "distribution": F.cross_entropy(logits, (-gap.square() / 2).softmax(dim=1)),
            "adults": -adult.sum() / len(years),
            "years": 0.05 * F.l1_loss(expected_years(logits), years.float()),
        }

    optimiser = torch.optim.AdamW(estimator.parameters(), 2e-3, weight_decay=0.05, fused=True)
    optimise(run, "age", estimator, optimiser, losses, run.preset.age, validate=False)
    run.save(estimator)
    _fit_appraiser(run, estimator)


def _jittered(chip: Tensor) -> Tensor:
    count = len(chip)
    matrix = torch.eye(2, 3, device=chip.device) * uniform(chip, 0.9, 1.1)[:, 0]
    matrix += 0.04 * torch.randn_like(matrix)
    grid = F.affine_grid(matrix, [count, 3, CHIP_SIDE, CHIP_SIDE], align_corners=False)
    chip = F.grid_sample(chip, grid, padding_mode="border", align_corners=False)
    return recolour(chip.flip(3).where(chance(chip, 0.5), chip), strength=0.6)


@torch.no_grad()
def _fit_appraiser(run: Run, estimator: AgeEstimator) -> None:
    assert run.ages
    dino, appraiser = Dino().to(run.device).eval(), AgeAppraiser().to(run.device)

    def described(faces: AgedFaces) -> Tensor:
        with run.mixed_precision():
            chips = (from_bytes(x) for x, _ in run.each_batch(faces, "describing faces"))
            return torch.cat([dino.summary(chip, AGE_GRID) for chip in chips])

    known, unseen = (
        AgedFaces(run.ages, shares, 14 * AGE_GRID, MOST_DESCRIBED)
        for shares in (_FOR_MEASURING, _FOR_TESTING)
    )
    features = described(known)
    with torch.enable_grad():
        years = features.new_tensor(known.years)
        optimiser = torch.optim.AdamW(appraiser.parameters(), 2e-3, weight_decay=0.3)
        for rate in torch.linspace(2e-3, 0, run.preset.age.steps // 2).tolist():
            chosen = torch.randint(len(years), (128,))
            optimiser.param_groups[0]["lr"] = rate
            optimiser.zero_grad()
            F.l1_loss(appraiser(F.dropout(features[chosen], 0.2)), years[chosen]).backward()
            optimiser.step()
    run.save(appraiser)
    chips = run.each_batch(AgedFaces(run.ages, _FOR_TESTING, CHIP_SIDE, MOST_DESCRIBED), "testing")
    estimates = {
        "estimator": torch.cat([expected_years(estimator(from_bytes(x))) for x, _ in chips]),
        "appraiser": appraiser(described(unseen)),
    }
    for name, estimate in estimates.items():
        error = F.l1_loss(estimate, estimate.new_tensor(unseen.years))
        print(f"age: the {name} is off by {error:.1f} years on {len(unseen)} unseen photos.")
