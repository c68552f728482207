"""A plan's stages in order. Each adds layers to the last, so a later one leaves it alone."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from ..imageops.colour import mean_lab
from ..imageops.filters import field_labels, resized
from ..imageops.morphology import erode, feather
from ..labels import CROP_SIDE, SURROUNDINGS, Label, among
from ..models.outside import Progress
from ..models.synthesis import Synthesis
from ..nets.sliders import TRAITS
from ..nets.steps import NAMES
from ..sliders.table import SLIDERS
from .age import ageing_step
from .composite import composite
from .gaze import glance
from .hair import WIDER
from .haircut import haircut
from .latent import borrowed, colour_step, on_rows, refined, style_step
from .layer import Layer
from .lighting import Lighting
from .outlines import warp_to
from .plan import Mask, Plan, Restyle
from .recolour import colour_change, recolour
from .regions import LOWER_FACE, NOWHERE, Regions, seam_alpha, zone_regions
from .subject import Subject, stage
from .synthesis import Scene, Splice, features_of, splice_of, weight_for

PREVIEW_SIDE = 512
_COLOUR_TRIES = 2


@dataclass(frozen=True, eq=False)
class Rendering:
    crop: np.ndarray
    layers: tuple[Layer, ...] = ()  # in order

    def under(self, subject: Subject, layer: Layer | None) -> "Rendering":
        if layer is None:
            return self
        layer.onto(crop := self.crop.copy(), subject.parsed.face)
        return Rendering(crop, (*self.layers, layer))


@dataclass(frozen=True, eq=False)
class _State:
    """The photo so far, and the generator's picture of it."""

    rendering: Rendering
    synthesis: Synthesis
    labels: np.ndarray
    scene: Scene
    step: Tensor  # of all the sliders so far
    donor: np.ndarray
    unblended: Tensor  # the scene's features with that step taken everywhere
    final: bool


def render(
    subject: Subject,
    plan: Plan,
    final: bool,
    progress: Progress,
    on_draft: Callable[[np.ndarray], None] | None = None,
) -> Rendering:
    progress("Rendering", 0)
    state = _unedited(subject, final)
    if plan.look:
        latent = borrowed(subject, plan.look, plan.painted, final, progress=progress)
        state = _as_another(subject, state, latent, plan.painted, plan.strength)
    elif plan.strokes:
        if final:
            donors = [refined(subject, stroke, progress=progress) for stroke in plan.strokes]
            if on_draft:
                on_draft(render(subject, plan, False, progress).crop)
        else:  # a preview waits for no refining, but takes what there is
            donors = [subject.results[refined].get((stroke,)) for stroke in plan.strokes]
        splices = tuple(splice_of(subject, *x) for x in zip(plan.strokes, donors, strict=True))
        state = _reshaped(subject, state, splices, plan.drawn, plan.strength)
    for restyle in plan.restyles:
        progress("Rendering", 1)
        state = _restyled(subject, state, restyle._replace(value=restyle.value * plan.strength))
    rendering = state.rendering
    years = sum(each.value * each.slider.years for each in plan.restyles)
    if (plan.colours or years) and (hair := _hair(subject, state, plan)):
        change = colour_change(subject, plan, hair.mean, years)
        if change.any():
            progress("Rendering", 1)
            rendering = _recoloured(subject, state, hair, tuple(change.tolist()))
    if not plan.look:
        rendering = rendering.under(subject, _outlined(subject, state, plan))
    if plan.glance:
        distance = plan.strength * plan.glance
        rendering = rendering.under(subject, glance(subject.parsed.face, subject.mask, distance))
    return rendering


@stage(2)
def _unedited(subject: Subject, final: bool) -> _State:
    crop, synthesis = (
        resized(subject.parsed.crop, CROP_SIDE if final else PREVIEW_SIDE),
        subject.unedited,
    )
    scene, step = Scene(subject.latent, subject.generator), torch.zeros_like(subject.latent)
    labels = field_labels(subject.mask)
    return _State(
        Rendering(crop), synthesis, labels, scene, step, NOWHERE, synthesis.features, final
    )


@stage(2)
def _reshaped(
    subject: Subject, state: _State, splices: tuple[Splice, ...], drawn: Mask, strength: float
) -> _State:
    """Strength is part of the way there in the latent: half a smile, not a smile half seen."""
    eased = [
        Splice(
            subject.latent.lerp(each.latent, strength),
            subject.latent.lerp(each.donor, strength),
            each.regions._replace(fresh=each.regions.fresh * min(1, 2 * strength)),
        )
        for each in splices
    ]
    scene = state.scene._replace(splices=tuple(eased))
    features = features_of(subject, scene, state.step, NOWHERE)
    after, painted = replace(state.synthesis, features=features), field_labels(drawn.labels)
    regions = Regions.joined([each.regions for each in eased])
    lighting = Lighting(state.labels, painted, after.labels, 1 - regions.fresh)
    cut = haircut(subject, drawn.labels, strength)
    state = replace(state, rendering=state.rendering.under(subject, cut))
    state = _composited(subject, state, after, regions, lighting, min(1, 4 * strength))
    labels = np.where(regions.fresh > 0.5, after.labels, state.labels)
    return replace(state, labels=labels, scene=scene, unblended=features)


@stage(2)
def _as_another(
    subject: Subject, state: _State, latent: Tensor, painted: Mask, strength: float
) -> _State:
    """The generator's own head, in the photo's surroundings."""
    latent = subject.latent.lerp(latent, strength)
    after = subject.models.synthesis(latent)
    head = feather(~(among(after.labels, SURROUNDINGS) & among(state.labels, SURROUNDINGS)), 2, 14)
    labels = field_labels(painted.labels)
    lighting = Lighting(state.labels, state.labels, after.labels, 1 + NOWHERE, keeps_light=False)
    regions = Regions(head, 1 + NOWHERE, NOWHERE)
    state = _composited(subject, state, after, regions, lighting, min(1, 3 * strength))
    scene = Scene(latent, subject.models.generator)
    return replace(state, labels=labels, scene=scene, unblended=after.features)


@stage(6)
def _restyled(subject: Subject, state: _State, restyle: Restyle) -> _State:
    slider, rising = restyle.slider, restyle.value > 0
    step = state.step + _step_of(subject, restyle)
    share = slider.donor[rising] * min(1, 1.5 * abs(restyle.value))
    regions = zone_regions(slider.zone, state.labels, share)
    donor = np.maximum(state.donor, regions.fresh)
    unblended = features_of(subject, state.scene, step, donor)
    change = weight_for(unblended, feather(regions.alpha > 0.1, 8, 24)) * (
        unblended - state.unblended
    )
    after = Synthesis(
        subject.models.stack, state.synthesis.features + change, state.scene.latent + step
    )
    steady = 1 - regions.alpha * LOWER_FACE * (slider.zone == "beard")
    lighting = Lighting(state.labels, state.labels, state.labels, steady, slider.keeps_light)
    state = _composited(subject, state, after, regions, lighting, min(1, 10 * abs(restyle.value)))
    return replace(state, step=step, donor=donor, unblended=unblended)


def _step_of(subject: Subject, restyle: Restyle) -> Tensor:
    models, slider = subject.models, restyle.slider
    amount = restyle.value * slider.gain[restyle.value > 0]
    match slider.source:
        case "ages":
            return ageing_step(subject, amount * slider.years)
        case "flow":
            step = style_step(subject, amount * models.sliders.traits[TRAITS.index(restyle.name)])
        case "examples":
            step = amount * models.steps.steps[NAMES.index(restyle.name)]
        case _:
            step = amount * subject.latent.new_tensor(restyle.step)
    return on_rows(step, *slider.rows)


def _composited(
    subject: Subject,
    state: _State,
    after: Synthesis,
    regions: Regions,
    lighting: Lighting,
    share: float,
) -> _State:
    """Rounding makes even a tiny step's picture differ, so `share` fades the first of it in."""
    parsed, final = subject.parsed, state.final
    seam = share * seam_alpha(parsed.face, parsed.photo.size)
    regions = regions._replace(alpha=regions.alpha * seam, moving=regions.moving * seam)
    if not regions.alpha.any():
        return state
    pictures = state.rendering.crop, state.synthesis.picture(final), after.picture(final)
    texture = subject.texture if final else None
    layer = composite(parsed, *pictures, lighting.drawn, regions, lighting, texture)
    return replace(state, rendering=state.rendering.under(subject, layer), synthesis=after)


def _hair(subject, state, plan):
    return subject.hair


@stage(2)
def _recoloured(subject: Subject, state: _State, hair, change: tuple[float, ...]) -> Rendering:
    region, core = zone_regions("hair", state.labels, 0).alpha, erode(state.labels == Label.HAIR, 4)
    wanted = asked = np.float32(change)
    start = mean_lab(state.synthesis.small, core)

    def dyed() -> Synthesis:
        step = colour_step(subject, SLIDERS["hair-blond"], asked)
        features = features_of(subject, state.scene, state.step + step, state.donor)
        features = state.synthesis.features + weight_for(features, region) * (
            features - state.unblended
        )
        return Synthesis(subject.models.stack, features, state.synthesis.latent + step)

    for _ in range(_COLOUR_TRIES):  # the flow's step misses its colour
        missed = wanted - (mean_lab(dyed().small, core) - start)
        asked = asked + np.clip(0.7 * missed, -15, 15)
    side = round(WIDER * len(state.rendering.crop) / (1 if state.final else 2))
    pixels = hair.frame.crop(subject.parsed.photo.pixels, side)
    for layer in state.rendering.layers:
        layer.onto(pixels, hair.frame)
    pictures = state.synthesis.picture(state.final), dyed().picture(state.final)
    texture = subject.texture if state.final else None
    return state.rendering.under(subject, recolour(hair, pixels, *pictures, wanted, texture))


def _outlined(subject: Subject, state: _State, plan: Plan) -> Layer | None:
    return warp_to(subject.parsed.face, plan.drawn.labels, plan.painted.labels, plan.strength)
