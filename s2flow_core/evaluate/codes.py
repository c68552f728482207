"""Whether the flow behaves on real e4e codes, whose rows lie far from W, as it does on samples."""

from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..errors import FileError
from ..gallery import TRUNCATION, noise_from
from ..imageops.filters import resized
from ..labels import MASK_SIDE
from ..models.model_set import ModelSet
from ..models.stacks import StyleGAN2Stack
from ..models.synthesis import mask_of
from ..nets.flow import EDITING_SOLVER_STEPS
from ..nets.latent import LATENT_SIZE, ROWS, as_rows
from ..photo.photo import read_photo
from .report import Row
from .strokes import STROKES


@torch.no_grad()
def measure_codes(models: ModelSet, folder: Path, seed: int) -> list[Row]:
    """The folder has `w_plus.npy` and each code's picture, from `0.jpg` on."""
    codes = models.tensor(np.load(folder / "w_plus.npy")).float()[0]
    if codes.shape[1:] != (ROWS, LATENT_SIZE):
        raise FileError(f"{folder / 'w_plus.npy'} does not hold N×18×512 codes.")
    flow, rng, noises = models.flow, np.random.default_rng(seed), noise_from(models, seed)
    trips = []
    pairs: dict[str, list[tuple[Tensor, Tensor]]] = {"the same two masks": [], "its own mask": []}
    for index, latent in enumerate(codes):
        mask = models.parse(resized(read_photo(folder / f"{index}.jpg").pixels, MASK_SIDE))
        code = models.embed(mask)
        rows_code = code.expand(ROWS, -1)
        trips.append((flow.decode(flow.encode(latent, rows_code), rows_code) - latent).abs().max())
        sampled = flow.decode(TRUNCATION * next(noises), code)  # a new face for this mask
        own = mask_of(models.sketch(as_rows(sampled)).logits, MASK_SIDE)
        for painted in (stroke(mask, rng) for stroke in STROKES.values()):
            if painted is not None:
                ours = _step(models, StyleGAN2Stack.flow_row(latent[None]), mask, painted)
                for found, start in zip(pairs.values(), (mask, own), strict=True):
                    end = np.where(painted != mask, painted, start)
                    found.append((ours, _step(models, sampled, start, end)))
    trip = torch.stack(trips)
    rows = [_spread("round trip, largest error × 1000", 1000 * trip, trip <= 1e-3)]
    for name, found in pairs.items():
        ours, theirs = map(torch.cat, zip(*found, strict=True))
        ratio, cosine = ours.norm(dim=1) / theirs.norm(dim=1), F.cosine_similarity(ours, theirs)
        rows.append(_spread(f"length to the sample's, with {name}", ratio, ratio.log2().abs() <= 1))
        rows.append(_spread(f"cosine with the sample's, with {name}", cosine, cosine >= 0.8))
    return rows


def _step(models: ModelSet, w: Tensor, mask: np.ndarray, painted: np.ndarray) -> Tensor:
    """What editing adds to every row."""
    style = models.flow.encode(w, code := models.embed(mask))
    old, new = (
        models.flow.decode(style, c, EDITING_SOLVER_STEPS) for c in (code, models.embed(painted))
    )
    return new - old


def _spread(name: str, values: Tensor, met: Tensor) -> Row:
    least, median, most = values.quantile(values.new_tensor([0, 0.5, 1])).tolist()
    return {
        "measure": name,
        "cases": len(values),
        "within target": int(met.sum()),
        "least": least,
        "median": median,
        "most": most,
    }
