"""A plan's stages in order. Each adds layers to the last, and is cached by its inputs."""

from collections.abc import Callable

import numpy as np

from ..labels import EYES
from ..models.outside import Progress
from .age import aged
from .brows import brow_hairs
from .cheeks import cheeks
from .gaze import glance
from .glasses import glasses
from .hair_colour import recoloured
from .haircut import haircut, relabelled
from .lashes import lashes
from .latent import borrowed, refined
from .plan import Plan
from .removal import shaved, without_glasses
from .reshape import as_another, outlined, reshaped
from .restyle import restyled
from .state import Rendering, unedited
from .subject import Subject
from .synthesis import Splice, splice_of


def render(
    subject: Subject,
    plan: Plan,
    final: bool,
    progress: Progress,
    on_draft: Callable[[np.ndarray], None] | None = None,
) -> Rendering:
    """`on_draft` gets a preview once the strokes are refined."""
    progress("Rendering", 0)
    state, strength = unedited(subject, final), plan.strength
    splices: tuple[Splice, ...] = ()
    if plan.shave:
        state = shaved(subject, state, plan.shave * strength, progress)
    if plan.uncovered:
        state = without_glasses(subject, state, plan.uncovered, strength, progress)
    if plan.cut:
        state = haircut(subject, state, plan.cut, strength)
    if plan.look:
        latent = borrowed(subject, plan.look, plan.painted, final, progress=progress)
        state = as_another(subject, state, latent, strength)
    elif plan.strokes:
        # A preview waits for no refining, but takes what there is.
        donors = [
            refined(subject, x, progress=progress) if final else subject.results[refined].get((x,))
            for x in plan.strokes
        ]
        if on_draft and final:
            on_draft(render(subject, plan, False, progress).crop)
        splices = tuple(splice_of(subject, *x) for x in zip(plan.strokes, donors, strict=True))
        for splice in splices:
            progress("Rendering", 1)
            state = reshaped(subject, state, splice, strength)
    if plan.cut:
        state = relabelled(subject, state, plan.cut)
    for restyle in plan.restyles:
        progress("Rendering", 1)
        value = restyle.value * strength
        if restyle.slider.years:
            state = aged(subject, state, value, progress)
        else:
            state = restyled(subject, state, restyle._replace(value=value))
    rendering = state.rendering
    years = sum(each.value * each.slider.years for each in plan.restyles)
    if plan.colours or years:
        progress("Rendering", 1)
        rendering = recoloured(subject, state, plan.cut, plan.colours, years, strength)
    if not plan.look:
        warp = outlined(subject, splices, plan.drawn, plan.painted, strength)
        rendering = rendering.under(subject, warp)
        for stroke in plan.strokes:
            if stroke.part.labels == EYES:
                lids = lashes(subject, plan.painted.labels, strength, final)
                rendering = rendering.under(subject, lids)
        if final:
            hairs = brow_hairs(subject, rendering.crop, plan.painted.labels, strength)
            rendering = rendering.under(subject, hairs)
        warp = cheeks(subject.parsed.face, subject.mask, plan.painted.labels, strength)
        rendering = rendering.under(subject, warp)
    if plan.glance:
        warp = glance(subject.parsed.face, subject.mask, strength * plan.glance)
        rendering = rendering.under(subject, warp)
    if plan.glasses:
        worn = glasses(subject, *plan.glasses, strength, final)
        rendering = rendering.under(subject, worn)
    return rendering
