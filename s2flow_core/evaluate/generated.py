"""How well the flow alone follows edits of generated faces: no refinement, no carrying."""

from collections.abc import Iterator, Mapping

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from ..labels import MASK_SIDE
from ..models.compact import CompactModels
from ..nets.embedder import EMBEDDER_SIDE
from ..nets.flow import Flow
from ..nets.layers import labels_of, resize, resize_labels
from ..nets.mobile_stylegan import LATENT_SIZE, as_rows
from ..train.swaps import Donors
from .metrics import Measurement, following
from .strokes import STROKES

_SWAPS = ("mouth", "nose", "brows", "glasses", "hair")
_MIN_REPAINTED = 100


@torch.no_grad()
def measure_flows(
    models: CompactModels, flows: Mapping[str, Flow], faces: int, seed: int
) -> Iterator[Measurement]:
    """Each face gets one swapped part and one rough stroke, taking the kinds in turn."""

    def parse(w: Tensor) -> np.ndarray:
        picture = resize(models.generator(as_rows(w)), MASK_SIDE).clamp(-1, 1)
        return labels_of(models.parser(picture), MASK_SIDE)[0].cpu().numpy()

    def small(mask: np.ndarray) -> Tensor:
        return resize_labels(models.tensor(mask), EMBEDDER_SIDE)

    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    noise = rng.standard_normal((faces, LATENT_SIZE), np.float32)
    latents = models.generator.sample(models.tensor(noise)[0], 0.7).split(1)
    masks = [parse(w) for w in tqdm(latents, "rendering", disable=None)]
    for index, (w, mask) in enumerate(
        zip(tqdm(latents, "editing", disable=None), masks, strict=True)
    ):
        donors = Donors(torch.cat([small(other) for other in masks if other is not mask]))
        donors.nearest = 8
        swap, stroke = _SWAPS[index % len(_SWAPS)], list(STROKES)[index % len(STROKES)]
        own, swapped = (
            resize_labels(labels, MASK_SIDE)[0].cpu().numpy()
            for labels in (small(mask), getattr(donors, swap)(small(mask)))
        )
        edits = {
            f"swap {swap}": np.where(own != swapped, swapped, mask),
            f"paint {stroke}": STROKES[stroke](mask, rng),
        }
        for kind, painted in edits.items():
            if painted is None or (painted != mask).sum() < _MIN_REPAINTED:
                continue
            for name, flow in flows.items():
                code = flow.embedder(small(mask))
                style = flow.encode(w, code)
                seen = parse(flow.decode(style, flow.embedder(small(painted))))
                for row in (kind, "all"):
                    yield row, f"{name} following", following(mask, painted, seen)
                    yield row, f"{name} accuracy", float((seen == painted).mean())
