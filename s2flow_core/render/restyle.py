"""The stage that follows a slider."""

from dataclasses import replace

import numpy as np
from torch import Tensor

from ..imageops.colour import luminance, to_float
from ..imageops.filters import FIELD_SIDE, blur, normalised_blur, resized, smoothstep
from ..imageops.morphology import feather
from ..labels import SURROUNDINGS, WORN, Label, among
from ..models.synthesis import Synthesis
from ..nets.steps import NAMES
from .latent import ageing_step, on_rows
from .lighting import Lighting
from .plan import Restyle
from .regions import NOWHERE, Regions, zone_regions
from .state import State, composited
from .subject import Subject, stage
from .synthesis import Scene, features_of, weight_for

_SLIGHT = 0.01  # the mean size of a step that barely shows
_OFF_THE_FACE = (*SURROUNDINGS, *WORN)


@stage(6)
def restyled(subject: Subject, state: State, restyle: Restyle) -> State:
    slider, size = restyle.slider, abs(restyle.value)
    if not (step := _step_of(subject, restyle)).any():
        return state
    rising, eased = restyle.value > 0, min(1, 1.5 * size)
    zone, overlay = zone_regions(slider.zone, state.labels), slider.overlay and rising
    donor = eased * slider.donor[rising] * zone.alpha
    scene = state.scene._replace(
        step=state.scene.step + step, donor=np.maximum(state.scene.donor, donor)
    )
    after, unblended = moved_to(subject, state, scene, feather(zone.alpha > 0.1, 8, 24))
    # A beard that comes, goes or greys is no change of light.
    beard = zone.whiskers * (1 if slider.zone == "beard" else _darkness(state, zone.whiskers))
    if overlay:  # a tuned generator has learned that there are no wrinkles, and draws blotches
        old, new = _untuned(subject, state.scene), _untuned(subject, scene)
        strange = among(old.labels, _OFF_THE_FACE) | among(new.labels, _OFF_THE_FACE)
        strange &= state.labels != Label.GLASSES
        still = np.maximum(smoothstep(blur(beard, 10), 0, 0.4), feather(strange, 0, 24))
        regions = Regions(zone.alpha, moving=zone.moving * (1 - still), lined=zone.fresh)
    else:  # a direction may bring glasses or a cap with it, which no slider should
        old, new = state.synthesis, after
        strange = among(new.labels, (*WORN, Label.CLOTHES)) & (new.labels != old.labels)
        whiskers = zone.whiskers * (slider.bristles and rising)
        regions = zone._replace(fresh=eased * slider.fresh[rising] * zone.fresh, whiskers=whiskers)
        strange &= (new.labels != Label.HAIR) | (whiskers < 0.5)
    regions = regions._replace(alpha=regions.alpha * (1 - np.minimum(1, 2 * blur(strange, 5))))
    lighting = Lighting(state.labels, state.labels, state.labels, 1 - beard, slider.keeps_light)
    share = float(step.abs().mean()) / _SLIGHT
    state = composited(subject, replace(state, synthesis=old), new, regions, lighting, share)
    return replace(state, synthesis=after, scene=scene, unblended=unblended)


def _untuned(subject: Subject, scene: Scene) -> Synthesis:
    scene = scene._replace(generator=subject.models.generator, donor=NOWHERE)
    return Synthesis(subject.models.stack, features_of(subject, scene), scene.latent + scene.step)


def moved_to(
    subject: Subject, state: State, scene: Scene, region: np.ndarray
) -> tuple[Synthesis, Tensor]:
    """The picture so far with the scene's change inside a region, and that scene's features."""
    features, so_far = features_of(subject, scene), state.synthesis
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
