"""Polishing the flow's edit with a few steps on the losses that trained it."""

from collections.abc import Callable

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..models.compact import CompactModels
from ..nets.layers import one_hot, resize
from ..nets.readout import LABEL_SIDE
from .descend import descend
from .objective import EditObjective

_STEPS = 14


def refine(
    models: CompactModels,
    latent: Tensor,
    unedited: Tensor,
    before: np.ndarray,
    after: np.ndarray,
    on_step: Callable[[float], None],
) -> Tensor:
    """`unedited` is the picture to stay like, away from the strokes."""
    objective = EditObjective(models.tensor(before), models.tensor(after), unedited)

    def loss_of(latent: Tensor) -> Tensor:
        return torch.stack(list(objective(models.sketch(latent)).values())).sum()

    return descend(
        models.generator, latent, loss_of, steps=_STEPS, rate=0.05, stiffness=1.0, on_step=on_step
    )


def refine_layout(
    models: CompactModels,
    latent: Tensor,
    mask: np.ndarray,
    on_step: Callable[[float], None] = lambda done: None,
) -> Tensor:
    """Brings a new face closer to the whole mask that it was drawn for."""
    labels = resize(one_hot(models.tensor(mask)), LABEL_SIDE)
    weight = labels.mean(dim=(0, 2, 3)).clamp(min=1e-3) ** -0.5  # small parts count for more

    def loss_of(latent: Tensor) -> Tensor:
        return F.cross_entropy(models.sketch(latent).logits, labels, weight / weight.mean())

    return descend(
        models.generator, latent, loss_of, steps=_STEPS, rate=0.05, stiffness=0.3, on_step=on_step
    )
