"""The judge stage: a second parser, from the labelled photos alone, for measuring with."""

import torch

from ..box import Box
from ..nets.judge import ATTRIBUTES, JUDGE_GRID, Appraiser, Judge
from ..nets.layers import from_bytes, labels_of
from .attributes import fit_classifier
from .augment import degrade, mirror_some, recolour
from .data import LabelledPhotos
from .logger import Losses
from .loop import Step, optimise
from .parser import label_losses
from .pools import pooled, validation_stream
from .pretrained import Dino
from .run import Run

_APPRAISED_PHOTOS = 3000
_CELLS, _KEPT_CELLS = 8, 6


def train_judge(run: Run) -> None:
    assert run.labelled
    dino, judge = Dino().to(run.device).eval(), run.place(Judge())

    labelled = pooled(run, "labelled", LabelledPhotos.in_folder(run.labelled))
    held_out = validation_stream(run)

    def losses(step: Step) -> Losses:
        source = held_out if step.validating and held_out else labelled
        photos, masks = source.batch(step.number, step.batch)
        picture, masks = mirror_some(from_bytes(photos), masks)
        with torch.no_grad(), run.mixed_precision():
            features = dino.two_depths(picture, JUDGE_GRID).float()
        if not step.validating:
            # DINOv2 sees the whole clean photo, so only whole patches can be cut away.
            top, left = torch.randint(_CELLS - _KEPT_CELLS + 1, (2,)).tolist()
            kept = Box(top, left, top + _KEPT_CELLS, left + _KEPT_CELLS)
            picture, masks, features = (
                x[kept.rescaled(_CELLS, x.shape[-1]).of_batch] for x in (picture, masks, features)
            )
            picture = degrade(recolour(picture, strength=0.6))
            features = torch.dropout(features, 0.15, True)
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
