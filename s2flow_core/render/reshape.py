"""The stages that follow a painted mask."""

from dataclasses import replace

import numpy as np
from torch import Tensor

from ..imageops.filters import field_labels, resized
from ..imageops.morphology import dilate, feather
from ..labels import FEATURES, MASK_SIDE, SURROUNDINGS, among
from .haircut import haircut
from .layer import Layer
from .lighting import Lighting
from .outlines import warp_to
from .plan import Mask
from .regions import NOWHERE, Regions
from .state import State, composited
from .subject import Subject, stage
from .synthesis import Splice, features_of


@stage(2)
def reshaped(
    subject: Subject, state: State, splices: tuple[Splice, ...], drawn: Mask, strength: float
) -> State:
    scene = state.scene._replace(
        splices=tuple(x.part_way(subject.latent, strength) for x in splices)
    )
    after = replace(state.synthesis, features=features_of(subject, scene))
    regions = Regions.joined([splice.regions for splice in scene.splices])
    lighting = Lighting(state.labels, field_labels(drawn.labels), after.labels, 1 - regions.fresh)
    cut = state.rendering.under(subject, haircut(subject, drawn.labels, strength))
    state = composited(
        subject, replace(state, rendering=cut), after, regions, lighting, 4 * strength
    )
    labels = np.where(regions.fresh * regions.alpha > 0.5, after.labels, state.labels)
    return replace(state, labels=labels, scene=scene, unblended=after.features)


@stage(2)
def as_another(subject: Subject, state: State, latent: Tensor, strength: float) -> State:
    """The generator's own head, in the photo's surroundings."""
    latent = subject.latent.lerp(latent, strength)
    after, everywhere = subject.models.synthesis(latent), NOWHERE + 1
    head = ~(among(after.labels, SURROUNDINGS) & among(state.labels, SURROUNDINGS))
    lighting = Lighting(state.labels, state.labels, after.labels, everywhere, keeps_light=False)
    regions = Regions(feather(head, 2, 14), everywhere)
    state = composited(subject, state, after, regions, lighting, 3 * strength)
    scene = state.scene._replace(latent=latent, generator=subject.models.generator)
    return replace(state, labels=after.labels, scene=scene, unblended=after.features)


@stage(2)
def outlined(
    subject: Subject, splices: tuple[Splice, ...], drawn: Mask, painted: Mask, strength: float
) -> Layer | None:
    """Warps the strokes that were not drawn, and what the generator left of those that were."""
    shown, wanted = drawn.labels, painted.labels
    for splice in splices:
        spliced = resized(splice.regions.fresh * splice.regions.moving, MASK_SIDE) > 0.5
        spliced &= among(splice.labels, FEATURES) | among(shown, FEATURES)
        shown = np.where(spliced & dilate(subject.mask != drawn.labels, 8), splice.labels, shown)
    return warp_to(subject.parsed.face, shown, wanted, strength)
