"""The stage that follows a slider."""

from dataclasses import replace

import numpy as np
from torch import Tensor

from ..imageops.colour import luminance, to_float
from ..imageops.filters import FIELD_SIDE, blur, normalised_blur, resized, smoothstep
from ..imageops.morphology import feather
from ..labels import WORN, Label, among
from ..models.synthesis import Synthesis
from ..nets.steps import NAMES
from .latent import ageing_step, on_rows
from .lighting import Lighting
from .plan import Restyle
from .regions import zone_regions
from .state import State, composited
from .subject import Subject, stage
from .synthesis import Scene, features_of, weight_for


@stage(6)
def restyled(subject: Subject, state: State, restyle: Restyle) -> State:
    slider, size = restyle.slider, abs(restyle.value)
    rising, eased = restyle.value > 0, min(1, 1.5 * size)
    zone = zone_regions(slider.zone, state.labels)
    regions = zone._replace(
        whiskers=zone.whiskers * (slider.bristles and rising),
        fresh=eased * slider.fresh[rising] * zone.fresh,
        donor=eased * slider.donor[rising] * zone.alpha,
    )
    scene = state.scene._replace(
        step=state.scene.step + _step_of(subject, restyle),
        donor=np.maximum(state.scene.donor, regions.donor),
    )
    after, unblended = moved_to(subject, state, scene, feather(regions.alpha > 0.1, 8, 24))
    # A slider puts nothing on a face, though its direction may bring glasses or a cap with it.
    put_on = (
        among(after.labels, WORN) & ~among(state.synthesis.labels, WORN) & (zone.whiskers < 0.5)
    )
    regions = regions._replace(alpha=regions.alpha * (1 - np.minimum(1, 2 * blur(put_on, 6))))
    # A beard that comes, goes or greys is no change of light.
    steady = 1 - zone.whiskers * (1 if slider.zone == "beard" else _darkness(state, zone.whiskers))
    lighting = Lighting(state.labels, state.labels, state.labels, steady, slider.keeps_light)
    state = composited(subject, state, after, regions, lighting, 10 * size)
    return replace(state, scene=scene, unblended=unblended)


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
            return ageing_step(subject, slider, restyle.value)
        case "gender":
            step = amount * models.directions.gender
        case "examples":
            step = amount * models.steps.steps[NAMES.index(restyle.name)]
        case _:
            step = amount * subject.latent.new_tensor(restyle.step)
    return on_rows(step, *slider.rows)
