"""The stages that take off glasses and shave. They come first, so that all others see bare skin."""

from dataclasses import replace

import torch

from ..models.outside import Progress
from ..nets.latent import ROWS, SHAPE_ROWS
from ..nets.steps import NAMES
from ..sliders.table import SLIDERS
from .healing import healing
from .holes import Hole, beard_hole, glasses_hole, with_own_chin
from .inpainting import Inpainting, inpainted
from .latent import donor_for, on_rows, unstrained
from .layer import Layer
from .plan import Restyle, Stroke
from .reshape import reshaped
from .restyle import restyled
from .state import State
from .subject import Subject, stage
from .synthesis import drawn, splice_of


def without_glasses(
    subject: Subject, state: State, stroke: Stroke, strength: float, progress: Progress
) -> State:
    """A preview waits for no inpainting, but takes it once it is there."""
    finished = state.final or (stroke,) in subject.results[_behind_glasses]
    inpainting = _behind_glasses(subject, stroke, progress=progress) if finished else None
    return _without_glasses(subject, state, stroke, inpainting, strength)


def shaved(subject: Subject, state: State, amount: float, progress: Progress) -> State:
    finished = state.final or () in subject.results[_under_the_beard]
    inpainting = _under_the_beard(subject, progress=progress) if finished else None
    return _shaved(subject, state, inpainting, amount)


@stage(2)
def _without_glasses(
    subject: Subject, state: State, stroke: Stroke, inpainting: Inpainting | None, strength: float
) -> State:
    if inpainting is None:
        inpainting = _sketched(subject, stroke)
    shape, colour = inpainting.plain.latent[:, :SHAPE_ROWS], subject.latent[:, SHAPE_ROWS:]
    splice = splice_of(subject, stroke, torch.cat([shape, colour], dim=1))
    state = reshaped(subject, state, splice, strength, False)
    return _healed(subject, state, inpainting, strength)


@stage(2)
def _shaved(subject: Subject, state: State, inpainting: Inpainting | None, amount: float) -> State:
    state = restyled(subject, state, Restyle("beard", SLIDERS["beard"], -amount), not inpainting)
    return _healed(subject, state, inpainting, amount) if inpainting else state


@stage(1)
def _sketched(subject: Subject, stroke: Stroke) -> Inpainting:
    sketch = drawn(subject, subject.models.generator, donor_for(subject, stroke))
    return Inpainting(_glasses(subject), sketch, sketch)


def _healed(subject: Subject, state: State, inpainting: Inpainting, share: float) -> State:
    layer = _healing(subject, inpainting, state.final).faded(share)
    return replace(state, rendering=state.rendering.under(subject, layer))


@stage(4)
def _healing(subject: Subject, inpainting: Inpainting, final: bool) -> Layer:
    return healing(subject, inpainting, final)


@stage(1)
def _glasses(subject: Subject) -> Hole:
    return glasses_hole(subject.parsed.crop, subject.mask)


@stage(2)
def _behind_glasses(subject: Subject, stroke: Stroke, *, progress: Progress) -> Inpainting:
    start = donor_for(subject, stroke)
    return inpainted(subject, _glasses(subject), stroke.painted.labels, start, progress)


@stage(1)
def _under_the_beard(subject: Subject, *, progress: Progress) -> Inpainting | None:
    """None for a face that has no more than a shadow of one."""
    models, crop = subject.models, subject.parsed.crop
    if not models.has_beard(crop):
        return None
    step = models.steps.steps[NAMES.index("beard")]
    start = unstrained(subject, subject.latent, 0.55) - 1.4 * on_rows(step, 0, ROWS)
    return inpainted(
        subject, beard_hole(crop, subject.mask), with_own_chin(subject.mask), start, progress
    )
