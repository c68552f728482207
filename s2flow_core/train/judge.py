"""The judge stage: a second parser, from the labelled photos alone, for measuring with."""

from functools import cache

import torch
from torch import Tensor

from ..box import Box
from ..nets.judge import ATTRIBUTES, JUDGE_GRID, Appraiser, Judge
from ..nets.layers import from_bytes, labels_of
from .attributes import fit_classifier
from .augment import degrade, mirrored_labels, recolour
from .journal import Losses
from .loop import Step, optimise
from .parser import Pool, label_losses
from .pretrained import Dino
from .run import Run

_APPRAISED_PHOTOS = 3000
_CELLS, _KEPT_CELLS = 8, 6


def train_judge(run: Run) -> None:
    assert run.labelled
    dino, judge = Dino().to(run.device).eval(), run.place(Judge())

    def describe(photos: Tensor) -> Tensor:
        with torch.no_grad(), run.mixed_precision():
            return dino.two_depths(from_bytes(photos), JUDGE_GRID).bfloat16()

    photos, masks, _ = Pool.read(run.labelled, run)
    pool = Pool.of(torch.cat([photos, photos.flip(2)]), torch.cat([masks, mirrored_labels(masks)]))
    held_out = Pool.read(run.validation, run) if run.validation else None

    @cache
    def patches() -> Tensor:
        parts = run.batches(len(pool.photos), "describing photos")
        return torch.cat([describe(pool.photos[part]) for part in parts])

    def losses(step: Step) -> Losses:
        source = held_out if step.validating and held_out else pool
        chosen = torch.multinomial(source.odds, run.preset.judge.batch, replacement=True)
        picture, masks = from_bytes(source.photos[chosen]), source.masks[chosen]
        if step.validating:
            features = describe(source.photos[chosen]).float()
        else:
            # The features are computed once, so only whole patches can be cut away.
            top, left = torch.randint(_CELLS - _KEPT_CELLS + 1, (2,)).tolist()
            kept = Box(top, left, top + _KEPT_CELLS, left + _KEPT_CELLS)
            picture, masks, features = (
                x[kept.rescaled(_CELLS, x.shape[-1]).of_batch]
                for x in (picture, masks, patches()[chosen])
            )
            picture = degrade(recolour(picture, strength=0.6))
            features = torch.dropout(features.float(), 0.15, True)
        with run.mixed_precision():
            logits = judge(picture, features)
        step.sheet = [picture, masks, labels_of(logits, logits.shape[-1])]
        return label_losses(logits, masks, logits.shape[-1])

    optimiser = torch.optim.AdamW(judge.parameters(), 6e-3, weight_decay=0.05, fused=True)
    optimise(run, "judge", judge, optimiser, losses, run.preset.judge, validate=bool(held_out))
    run.save(judge)
    if run.attributes:
        weight, bias = fit_classifier(run, dino, ATTRIBUTES, grey=False, most=_APPRAISED_PHOTOS)
        appraiser = Appraiser()
        appraiser.load_state_dict({"weight": weight, "bias": bias})
        run.save(appraiser)
