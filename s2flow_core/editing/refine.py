"""Polishing the flow's edit with a few steps on the losses that trained it."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..inversion.optimise import Descent, descend
from ..models.model_set import ModelSet
from ..nets.layers import one_hot, resize
from ..nets.readout import LABEL_SIDE
from .objective import EditObjective


def refine(
    models: ModelSet,
    latent: Tensor,
    unedited: Tensor,
    before: np.ndarray,
    after: np.ndarray,
) -> Descent:
    """`unedited` is the picture to stay like, away from the strokes."""
    objective = EditObjective(models.tensor(before), models.tensor(after), unedited)

    def loss_of(latent: Tensor) -> Tensor:
        return torch.stack(list(objective(models.sketch(latent)).values())).sum()

    steps = models.stack.refining_steps
    return descend(models.generator, latent, loss_of, steps=steps, rate=0.06, stiffness=1.0)


def refine_layout(
    models: ModelSet,
    latent: Tensor,
    mask: np.ndarray,
) -> Descent:
    """Brings a new face closer to the whole mask that it was drawn for."""
    labels = resize(one_hot(models.tensor(mask)), LABEL_SIDE)
    weight = labels.mean(dim=(0, 2, 3)).clamp(min=1e-3) ** -0.5  # small parts count for more

    def loss_of(latent: Tensor) -> Tensor:
        return F.cross_entropy(models.sketch(latent).logits, labels, weight / weight.mean())

    steps = models.stack.refining_steps
    return descend(models.generator, latent, loss_of, steps=steps, rate=0.06, stiffness=0.3)
