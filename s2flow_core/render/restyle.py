"""The stage that follows a slider."""

from dataclasses import replace

import numpy as np
from torch import Tensor

from ..imageops.colour import luminance, to_float
from ..imageops.filters import (
    FIELD_SIDE,
    blur,
    normalised_blur,
    resized,
    scaled,
    smoothstep,
)
from ..imageops.morphology import feather
from ..imageops.warps import warped
from ..labels import BROWS, MASK_SIDE, SURROUNDINGS, WORN, Label, among
from ..models.synthesis import Synthesis
from ..nets.readout import LABEL_SIDE
from ..nets.steps import NAMES
from .beard import bearded
from .latent import ageing_step, on_rows
from .lighting import Lighting
from .outlines import motion_between
from .plan import Restyle
from .regions import NOWHERE, Regions, within_the_outline, zone_regions
from .state import State, composited
from .subject import Subject, stage
from .synthesis import Scene, synthesis_of, weight_for

_SLIGHT = 0.01  # the mean size of a step that barely shows
_REDRAWN = 16  # the years over which a donor takes its whole share
_SAG = 5 / MASK_SIDE  # the furthest that age moves a feature
_OFF_THE_FACE = (*SURROUNDINGS, *WORN)


@stage(6)
def restyled(subject: Subject, state: State, restyle: Restyle, shown: bool = True) -> State:
    """Unless it is `shown`, only the generator's picture changes."""
    if not (step := _step_of(subject, restyle)).any():
        return state
    slider, rising = restyle.slider, restyle.value > 0
    zone = zone_regions(slider.zone, state.labels)
    scene = state.scene._replace(step=state.scene.step + step)
    # A beard that comes, goes or greys is no change of light.
    beard = zone.whiskers * (1 if slider.zone == "beard" else _darkness(state, zone.whiskers))
    lighting = Lighting(
        state.labels, state.labels, state.labels, 1 - beard, slider.keeps_light, slider.form[rising]
    )
    share = float(step.abs().mean()) / _SLIGHT
    if slider.overlay and rising:
        return _overlaid(subject, state, scene, zone, lighting, share)

    start, end = slider.span(subject.years, restyle.value)
    eased = min(1, abs(end - start) / _REDRAWN if slider.years else 1.5 * abs(restyle.value))
    donor = eased * slider.donor[rising] * zone.alpha
    scene = scene._replace(donor=np.maximum(scene.donor, donor))
    if slider.zone == "head":
        scene = scene._replace(relaxed=eased)
    after, unblended = _moved_to(subject, state, scene, feather(zone.alpha > 0.1, 8, 24))
    # A direction may bring glasses or a cap with it, which no slider should.
    put_on = among(after.labels, (*WORN, Label.CLOTHES)) & (after.labels != state.synthesis.labels)
    fresh = eased * slider.fresh[rising] * zone.fresh
    behind = among(state.labels, SURROUNDINGS) & among(after.labels, SURROUNDINGS)
    alpha = slider.opacity[rising] * zone.alpha * _clear_of(put_on) * feather(~behind, 4, 12)
    alpha *= 1 if slider.bristles else 1 - 0.8 * beard
    regions = zone._replace(alpha=alpha, fresh=fresh)
    if slider.zone in ("skin", "face"):
        regions = within_the_outline(regions, state.labels)
    lighting = lighting._replace(drawn=after.labels)
    if not shown:
        state = replace(state, synthesis=after)
    elif not (slider.zone == "beard" and rising):  # the scene keeps that one, for age to grey
        state = composited(subject, state, after, regions, lighting, share)
    if (fullness := slider.bristles * restyle.value) > 0:
        rendering = bearded(subject, state.rendering, state.labels, fullness, state.final)
        state = replace(state, rendering=rendering)
    return replace(state, scene=scene, unblended=unblended)


def _overlaid(
    subject: Subject, state: State, scene: Scene, zone: Regions, lighting: Lighting, share: float
) -> State:
    """A tuned generator has learned that the face has no wrinkles, and draws blotches for them."""
    old, new = (
        synthesis_of(subject, each._replace(generator=subject.models.generator, donor=NOWHERE))
        for each in (state.scene, scene)
    )
    off_the_face = among(old.labels, _OFF_THE_FACE) | among(new.labels, _OFF_THE_FACE)
    off_the_face &= state.labels != Label.GLASSES
    alpha, brows = zone.alpha * _clear_of(off_the_face), feather(among(state.labels, BROWS), 0, 6)
    glasses = state.labels == Label.GLASSES  # a lookalike's end elsewhere, and cast other shadows
    alpha *= 1 - feather(glasses, 18, 36) * (1 - 0.6 * blur(glasses, 4))
    # These are of a lookalike, whose features lie a little apart from the photo's.
    onto_old, onto_new = (
        _onto(subject, x.labels.tobytes(), state.labels.tobytes()) for x in (old, new)
    )
    sag = _SAG * np.tanh(blur(onto_old - onto_new, 8) / _SAG)
    onto_new = onto_new + scaled(sag, zone.moving)
    pictures = (
        warped(old.picture(state.final), onto_old),
        warped(new.picture(state.final), onto_new),
    )
    regions = Regions(alpha, moving=zone.moving, lined=np.maximum(zone.fresh, brows), guide=sag)
    lighting = lighting._replace(steady=lighting.steady * (1 - brows))  # they grey as a beard does
    return composited(subject, state, state.synthesis, regions, lighting, share, pictures)


@stage(3)
def _onto(subject: Subject, drawn: bytes, own: bytes) -> np.ndarray:
    """The motion from one set of labels to another, as finely as a sketch shows them."""
    shown, wanted = (np.frombuffer(x, np.uint8).reshape(FIELD_SIDE, -1) for x in (drawn, own))
    return motion_between(shown, wanted, finest=LABEL_SIDE)


def _clear_of(region: np.ndarray) -> np.ndarray:
    return 1 - np.minimum(1, 2 * blur(region, 5))


def _moved_to(
    subject: Subject, state: State, scene: Scene, region: np.ndarray
) -> tuple[Synthesis, Tensor]:
    """The picture so far with the scene's change inside a region, and that scene's features."""
    features, so_far = synthesis_of(subject, scene).features, state.synthesis
    change = weight_for(features, region) * (features - state.unblended)
    latent = scene.latent + scene.step
    return replace(so_far, features=so_far.features + change, latent=latent), features


def _darkness(state: State, jaw: np.ndarray) -> np.ndarray:
    """How far each pixel is darker than the skin above the jaw."""
    photo = to_float(resized(state.rendering.crop, FIELD_SIDE))
    skin = normalised_blur(photo, (state.labels == Label.SKIN) & (jaw == 0), 24)
    return 1 - smoothstep(blur(luminance(photo), 3) / (luminance(skin) + 1e-3), 0.6, 0.85)


def _step_of(subject: Subject, restyle: Restyle) -> Tensor:
    models, slider = subject.models, restyle.slider
    amount = restyle.value * slider.gain[restyle.value > 0]
    match slider.source:
        case "ages":
            step = ageing_step(subject, slider, restyle.value)
        case "gender":
            step = amount * models.directions.gender
        case "examples":
            step = amount * models.steps.steps[NAMES.index(restyle.name)]
        case _:
            step = amount * subject.latent.new_tensor(restyle.step)
    return on_rows(step, *slider.rows)
