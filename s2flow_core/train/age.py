"""The age stage: the editor's age estimator, and another for measuring, from UTKFace."""

import zlib
from collections import Counter
from itertools import chain, repeat
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor
from torch.utils.data import DataLoader, Dataset, WeightedRandomSampler
from tqdm import tqdm

from ..errors import FileError
from ..nets.age import CHIP_SIDE, OLDEST, AgeEstimator, chip_of, expected_years
from ..nets.judge import AGE_GRID, AgeAppraiser
from ..nets.layers import from_bytes
from .augment import chance, recolour, uniform
from .data import list_photos
from .journal import Losses
from .loop import Step, optimise
from .pretrained import Dino, start_from_imagenet
from .run import Run

# Of ten shares of the photos. The two estimators never see the same one.
_FOR_EDITING, _FOR_MEASURING, _FOR_TESTING = range(7), (7, 8), (9,)
_ADULT = 19


class AgedFaces(Dataset[tuple[Tensor, int]]):
    """Files named AGE_..., split by their content so that duplicates stay together."""

    def __init__(self, folder: Path, shares: range | tuple[int, ...], side: int) -> None:
        paths = [p for p in list_photos(folder) if zlib.crc32(p.read_bytes()) % 10 in shares]
        self._paths, self._side = paths, side
        try:
            self.years = [min(OLDEST, int(path.name.split("_")[0])) for path in paths]
        except ValueError as error:
            raise FileError(f"Each name in {folder} must start with an age and '_'.") from error
        if not paths:
            raise FileError(f"{folder} has too few photos to split three ways.")

    def __len__(self) -> int:
        return len(self._paths)

    def __getitem__(self, index: int) -> tuple[Tensor, int]:
        with Image.open(self._paths[index]) as image:
            pixels = np.array(image.convert("RGB").resize((self._side,) * 2))
        return torch.from_numpy(pixels), self.years[index]

    def balanced(self, batch: int) -> DataLoader:
        """Half of UTKFace is between 20 and 40, which would pull every estimate toward there."""
        counts = Counter(years // 5 for years in self.years)
        weights = [counts[years // 5] ** -0.5 for years in self.years]
        return DataLoader(self, batch, sampler=WeightedRandomSampler(weights, batch * 100))


class Adults(Dataset[Tensor]):
    """CelebA's faces, framed as the estimator sees them."""

    def __init__(self, folder: Path) -> None:
        self._paths = list_photos(folder)

    def __len__(self) -> int:
        return len(self._paths)

    def __getitem__(self, index: int) -> Tensor:
        with Image.open(self._paths[index]) as image:
            pixels = torch.from_numpy(np.array(image.convert("RGB").resize((256, 256))))
        return chip_of(from_bytes(pixels[None]), CHIP_SIDE + 16)[0]


def train_age(run: Run) -> None:
    assert run.ages
    estimator = run.place(AgeEstimator())
    start_from_imagenet(estimator.trunk)
    loader = AgedFaces(run.ages, _FOR_EDITING, CHIP_SIDE + 16).balanced(run.preset.age.batch)
    batches = chain.from_iterable(repeat(loader))
    # In UTKFace smooth skin means a child. CelebA's faces are as smooth, and nearly all adult.
    celebrities = Adults(run.photos) if run.photos and run.attributes else None
    adults = celebrities and chain.from_iterable(repeat(DataLoader(celebrities, 8, shuffle=True)))

    def losses(_: Step) -> Losses:
        pixels, years = (x.to(run.device) for x in next(batches))
        chips = torch.cat([from_bytes(pixels), *([next(adults).to(run.device)] if adults else [])])
        with run.mixed_precision():
            logits, grown = estimator(_jittered(chips)).tensor_split([len(years)])
        adult = grown.log_softmax(dim=1)[:, _ADULT:].logsumexp(dim=1)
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
            chips = (from_bytes(x.to(run.device)) for x, _ in tqdm(DataLoader(faces, 16)))
            return torch.cat([dino.summary(chip, AGE_GRID) for chip in chips])

    known, unseen = (AgedFaces(run.ages, s, 14 * AGE_GRID) for s in (_FOR_MEASURING, _FOR_TESTING))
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
    chips = DataLoader(AgedFaces(run.ages, _FOR_TESTING, CHIP_SIDE), 32)
    estimates = {
        "estimator": torch.cat(
            [expected_years(estimator(from_bytes(x.to(run.device)))) for x, _ in chips]
        ),
        "appraiser": appraiser(described(unseen)),
    }
    for name, estimate in estimates.items():
        error = F.l1_loss(estimate, estimate.new_tensor(unseen.years))
        print(f"age: the {name} is off by {error:.1f} years on {len(unseen)} unseen photos.")
