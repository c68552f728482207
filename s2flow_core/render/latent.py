"""The latents that a plan asks for: the flow's steps, and refining them."""

from collections.abc import Iterator

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..document.edit import Look
from ..inversion.optimise import optimise_latent
from ..labels import Mask
from ..models.model_set import ModelSet
from ..models.outside import Progress
from ..nets.flow import EDITING_SOLVER_STEPS
from ..nets.latent import ROWS, SHAPE_ROWS, as_rows
from ..nets.layers import one_hot, resize
from ..nets.readout import LABEL_SIDE
from ..nets.sliders import TRAITS
from ..sliders.table import Slider
from .objective import EditObjective
from .plan import Stroke
from .subject import Result, Subject, stage

_KEPT = 64  # latents are small, and undo goes back to them
_FIRST_LINES = 22  # years


def on_rows(step: Tensor, first: int, end: int) -> Tensor:
    """A step of 512 numbers as one of 1×18×512."""
    rows = torch.arange(ROWS, device=step.device)[None, :, None]
    return step.reshape(1, 1, -1) * ((rows >= first) & (rows < end))


def unstrained(subject: Subject, latent: Tensor, truncation: float) -> Tensor:
    """A fitted latent lies far from those that the generator learned on, and draws badly."""
    models = subject.models
    return as_rows(models.generator.mean_w.lerp(models.stack.flow_row(latent), truncation))


@stage(1)
def lookalike(subject: Subject) -> Tensor:
    """An unstrained face of the same age. Truncation alone would take a child toward thirty."""
    models, latent = subject.models, unstrained(subject, subject.latent, 0.8)
    years = models.years(models.synthesis(latent).small)
    return latent + models.directions.aged(latent[:, 0], years, subject.years)


def style_step(subject: Subject, shift: Tensor) -> Tensor:
    """What the flow does to the latent when its style shifts and its mask stays."""
    flow = subject.models.flow
    return flow.decode(subject.style + shift, subject.code, EDITING_SOLVER_STEPS) - subject.decoded


def ageing_step(subject: Subject, slider: Slider, value: float) -> Tensor:
    """Along the slider's stretch of the path that faces take with age."""
    models, (start, end) = subject.models, slider.span(subject.years, value)
    step = models.directions.aged(models.stack.flow_row(subject.latent), start, end)
    if slider.overlay and end > start:
        # The path sags and greys a face. The flow's direction, which holds the mask, lines it.
        lined = max(end, _FIRST_LINES) - max(start, _FIRST_LINES)
        shift = lined / slider.years * models.sliders.traits[TRAITS.index("age")]
        step = step + style_step(subject, shift)
    return slider.gain[value > 0] * step


@stage(_KEPT)
def flowed(subject: Subject, stroke: Stroke) -> Tensor:
    """The paper's edit: the same style, decoded under the painted mask."""
    models, painted = subject.models, stroke.painted.labels
    step = models.flow.decode(subject.style, models.embed(painted), EDITING_SOLVER_STEPS)
    return subject.latent + on_rows(step - subject.decoded, 0, SHAPE_ROWS)


def donor_for(subject: Subject, stroke: Stroke) -> Tensor:
    """The flow's edit, made typical enough for the untuned generator to draw well."""
    return unstrained(subject, flowed(subject, stroke), 0.6)


@stage(_KEPT)
def refined(subject: Subject, stroke: Stroke, *, progress: Progress) -> Tensor:
    """A donor: the untuned generator's face that has the painted part, and fits in around it."""
    models, colour = subject.models, subject.latent[:, SHAPE_ROWS:]
    masks = models.tensor(subject.mask), models.tensor(stroke.painted.labels)
    objective = EditObjective(*masks, subject.unedited.sketch.picture)

    def same_colour(latent: Tensor) -> Tensor:
        return torch.cat([latent[:, :SHAPE_ROWS], colour], dim=1)

    def loss_of(latent: Tensor) -> Tensor:
        return torch.stack([*objective(models.sketch(same_colour(latent))).values()]).sum()

    start, steps = donor_for(subject, stroke), models.stack.refining_steps
    descent = optimise_latent(models.generator, start, loss_of, steps=steps, rate=0.06, stiffness=1)
    return same_colour(finished(descent, progress))


@stage(_KEPT)
def borrowed(
    subject: Subject, look: Look, mask: Mask, final: bool, *, progress: Progress
) -> Tensor:
    """Another face's style, in this mask's shape."""
    models = subject.models
    style = models.flow.encode(models.tensor(look.w), models.embed(look.mask))
    latent = as_rows(models.flow.decode(style, models.embed(mask.labels), EDITING_SOLVER_STEPS))
    return fitted_to_layout(models, latent, mask.labels, progress) if final else latent


def fitted_to_layout(
    models: ModelSet, latent: Tensor, mask: np.ndarray, progress: Progress
) -> Tensor:
    """Brings a new face closer to the whole mask that it was drawn for."""
    labels = resize(one_hot(models.tensor(mask)), LABEL_SIDE)
    weight = labels.mean(dim=(0, 2, 3)).clamp(min=1e-3) ** -0.5  # small parts count for more

    def loss_of(latent: Tensor) -> Tensor:
        return F.cross_entropy(models.sketch(latent).logits, labels, weight / weight.mean())

    steps = models.stack.refining_steps
    return finished(
        optimise_latent(models.generator, latent, loss_of, steps=steps, rate=0.06, stiffness=0.3),
        progress,
    )


def finished(descent: Iterator[tuple[float, Result]], progress: Progress) -> Result:
    for done, result in descent:  # noqa: B007
        progress("Rendering", done)
    return result
