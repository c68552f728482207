"""A plan's stages in order. Each adds layers to the last, and is cached by its inputs."""

from collections.abc import Callable

import numpy as np

from ..imageops.filters import scaled
from ..imageops.morphology import feather
from ..masks.liquify import motion_of
from ..models.outside import Progress
from .age import aged
from .gaze import glance
from .glasses import glasses
from .grafts import grafted
from .hair_colour import recoloured
from .haircut import haircut, relabelled
from .latent import borrowed, refined
from .layer import Layer
from .lids import closure_of, with_lids
from .makeup import made_up
from .mouth import with_mouth
from .plan import Plan
from .removal import shaved, without_glasses
from .reshape import as_another, reshaped, to_the_outlines
from .restyle import restyled
from .smoothing import smoothed
from .state import Rendering, State, unedited
from .subject import Subject
from .synthesis import Splice, splice_of
from .tints import tinted
from .wig import with_wig


def render(
    subject: Subject,
    plan: Plan,
    final: bool,
    progress: Progress,
    on_draft: Callable[[np.ndarray], None] | None = None,
) -> Rendering:
    """`on_draft` gets a preview once the strokes are refined."""
    progress("Rendering", 0)
    state = _cleared(subject, plan, unedited(subject, final), progress)
    splices: tuple[Splice, ...] = ()
    if plan.look:
        latent = borrowed(subject, plan.look, plan.painted, final, progress=progress)
        state = as_another(subject, state, latent, plan.strength_of("look"))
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
            state = reshaped(subject, state, splice, plan.strength_of(splice.stroke.part.name))
    rendering = _restyled(subject, plan, state, progress)
    if not plan.look:
        shares = tuple(plan.shares.items())
        masks = plan.drawn, plan.painted
        rendering = to_the_outlines(
            subject, rendering, splices, *masks, shares, plan.strength, final
        )
    return _retouched(subject, plan, rendering, final, progress)


def _cleared(subject: Subject, plan: Plan, state: State, progress: Progress) -> State:
    """Without the beard, glasses and hair that are to go."""
    if plan.shave:
        state = shaved(subject, state, plan.shave * plan.strength, progress)
    if plan.uncovered:
        strength = plan.strength_of("glasses")
        state = without_glasses(subject, state, plan.uncovered, strength, progress)
    return haircut(subject, state, plan.cut, plan.strength_of("hair")) if plan.cut else state


def _restyled(subject: Subject, plan: Plan, state: State, progress: Progress) -> Rendering:
    if plan.cut:
        state = relabelled(subject, state, plan.cut)
    outlined = state
    for restyle in plan.restyles:
        progress("Rendering", 1)
        value = restyle.value * plan.strength
        if restyle.slider.years:
            state = aged(subject, state, value, progress)
        else:
            state = restyled(subject, state, restyle._replace(value=value))
    if plan.wig:
        wig, strength = plan.parts["hair"][0], plan.strength_of("hair")
        state = outlined = with_wig(subject, state, wig, plan.wig, strength)
    years = sum(each.value * each.slider.years for each in plan.restyles)
    if not (plan.colours or years):
        return state.rendering
    progress("Rendering", 1)
    return recoloured(
        subject, state, outlined, plan.wig or plan.cut, plan.colours, years, plan.strength
    )


def _retouched(
    subject: Subject, plan: Plan, rendering: Rendering, final: bool, progress: Progress
) -> Rendering:
    """The stages that need only the picture so far. Those that move it come last."""
    mask, strength, face = plan.finished, plan.strength, subject.parsed.face
    for name, (part, share) in plan.parts.items():
        if name not in ("hair", "glasses"):
            rendering = grafted(subject, rendering, name, part, share * strength, final)
    if plan.smooth:
        rendering = smoothed(subject, rendering, mask, plan.smooth * strength)
    if plan.makeup:
        rendering = made_up(subject, rendering, mask, plan.makeup * strength, final)
    for tint in plan.tints.values():
        progress("Rendering", 1)
        rendering = tinted(subject, rendering, mask, tint, final)
    if plan.mouth:
        teeth = plan.tints.get("teeth")
        rendering = with_mouth(subject, rendering, mask, plan.mouth, teeth, strength, final)
    if plan.glance:
        rendering = rendering.under(
            subject, glance(subject, rendering.crop, mask.labels, strength * plan.glance, final)
        )
    if closed := closure_of(plan.shapes):
        rendering = with_lids(subject, rendering, mask, closed * strength, final)
    if (motion := motion_of(mask.labels, plan.shapes)) is not None:
        free = 1 - feather(subject.parsed.occluded, 4, 50)  # a cheek in a hand stays there
        rendering = rendering.under(subject, Layer.moving(face, scaled(motion, strength * free)))
    if plan.glasses:
        worn = glasses(subject, *plan.glasses, plan.strength_of("glasses"), final)
        rendering = rendering.under(subject, worn)
    return rendering
