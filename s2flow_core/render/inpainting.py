"""The person without their glasses or beard. Their own generator has learned both, so another is
fitted to all of the photo but a hole, and what it draws there is taken."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..imageops.colour import FLARE, to_float
from ..imageops.filters import inpaint, resized
from ..imageops.morphology import erode, feather
from ..inversion.optimise import optimise_latent
from ..inversion.tune import pivotal_tuning
from ..labels import EYES, Label, among
from ..models.outside import Progress
from ..models.synthesis import Synthesis
from ..nets.layers import one_hot, resize
from ..nets.readout import LABEL_SIDE
from .holes import Hole
from .latent import finished
from .subject import Subject

_EFFORT = 0.45  # of tuning: any more, and the hole fills with blotches
_DARKEST = 0.6  # that bare skin is likely to be, beside the skin around it


@dataclass(frozen=True, eq=False)
class Inpainting:
    hole: Hole
    plain: Synthesis  # a clean lookalike
    tuned: Synthesis  # which lines up with the photo


def inpainted(
    subject: Subject, hole: Hole, labels: np.ndarray, start: Tensor, progress: Progress
) -> Inpainting:
    models, crop = subject.models, subject.parsed.crop
    hidden = hole.possible | subject.parsed.occluded

    def field(values: np.ndarray) -> Tensor:
        return models.tensor(resized(values.astype(np.float32), LABEL_SIDE))[None]

    target, seen = resize(models.picture(crop), LABEL_SIDE), field(~hidden)
    wanted = resize(one_hot(models.tensor(labels)), LABEL_SIDE)
    near, bareness = (
        field(0.15 + feather(hole.possible, 20, 70)),
        _bareness(subject, hidden, labels),
    )
    emphasis = field(1 + 12 * (hidden & among(labels, EYES)))  # they are small, and fade easily

    def loss_of(latent: Tensor) -> Tensor:
        sketch = models.sketch(latent)
        picture = resize(sketch.picture.float(), LABEL_SIDE)
        cross_entropy = -(sketch.logits.log_softmax(dim=1) * wanted).sum(dim=1, keepdim=True)
        error = 4 * (picture - target).abs() * seen + cross_entropy * emphasis
        return (near * error).mean() / near.mean() + bareness(picture)

    steps = models.stack.refining_steps
    descent = optimise_latent(models.generator, start, loss_of, steps=steps, rate=0.07, stiffness=1)
    latent = finished(descent, progress)
    generator = finished(pivotal_tuning(models, crop, hidden, latent, _EFFORT), progress)
    return Inpainting(hole, models.synthesis(latent), models.synthesis(latent, generator))


def _bareness(
    subject: Subject, hidden: np.ndarray, labels: np.ndarray
) -> Callable[[Tensor], Tensor]:
    """A loss that keeps the thing from growing back: skin has the hue of the skin around it."""
    skin, models = labels == Label.SKIN, subject.models
    known, inside, neck = (
        resized(x.astype(np.float32), LABEL_SIDE)
        for x in (skin & ~hidden, erode(skin, 14) & hidden, (labels == Label.NECK) & hidden)
    )
    around = inpaint(to_float(resized(subject.parsed.crop, LABEL_SIDE)), known > 0.9)
    usual = models.tensor(around + FLARE).permute(0, 3, 1, 2)
    lit, bare = models.tensor(inside), models.tensor(inside + neck)

    def loss(picture: Tensor) -> Tensor:
        colour = (picture / 2 + 0.5).clamp(min=0) + FLARE
        light, usual_light = colour.mean(dim=1), usual.mean(dim=1)
        hue = (colour / light - usual / usual_light).abs().mean(dim=1)
        error = 3 * hue * bare + 1.5 * torch.relu(_DARKEST - light / usual_light) * lit
        return error.sum() / (bare.sum() + 200)

    return loss
