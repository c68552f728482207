"""The stages that follow a painted mask."""

from dataclasses import replace

import numpy as np
from torch import Tensor

from ..imageops.filters import field_labels, resized, smoothstep
from ..imageops.morphology import dilate, feather
from ..labels import EYES, FEATURES, HEADWEAR, LIPS_AND_MOUTH, MASK_SIDE, SURROUNDINGS, among
from ..models.synthesis import mask_of
from .layer import Layer
from .lighting import Lighting
from .lips import with_own_lips
from .outlines import warp_to
from .plan import Mask
from .regions import NOWHERE, Regions
from .state import State, composited
from .subject import Subject, stage
from .synthesis import Splice, spliced


@stage(6)
def reshaped(
    subject: Subject, state: State, splice: Splice, strength: float, shown: bool = True
) -> State:
    """Unless it is `shown`, only the generator's picture changes."""
    splice = splice.part_way(subject.latent, strength)
    regions, painted = splice.regions, splice.stroke.painted.labels
    features = spliced(subject, state.scene, state.synthesis.features, splice)
    after = replace(state.synthesis, features=features)
    if splice.stroke.part.pulls:
        near = feather(among(painted, LIPS_AND_MOUTH), 0, 14) > 0  # a red scarf can pass for a lip
        drawn = near * mask_of(after.sketch.logits, MASK_SIDE)
        regions = with_own_lips(regions, subject.mask, drawn)
    wanted = np.where(field_labels(painted != subject.mask), field_labels(painted), state.labels)
    steady = 1 - smoothstep(regions.fresh, 0, 0.2)  # the shadow of a new thing is meant
    lighting = Lighting(state.labels, wanted, after.labels, steady)
    lighting = lighting._replace(form=30) if splice.stroke.part.pulls else lighting
    if set(splice.stroke.part.labels) & set(HEADWEAR):  # the haircut has seen to the surroundings
        head = feather(field_labels(~among(painted, SURROUNDINGS)), 6, 18)
        regions = regions._replace(alpha=regions.alpha * head)
    unblended = spliced(subject, state.scene, state.unblended, splice)
    if shown:
        state = composited(subject, state, after, regions, lighting, 4 * strength)
    labels = np.where(splice.regions.fresh * splice.regions.alpha > 0.5, after.labels, wanted)
    labels = np.where(among(wanted, EYES), wanted, labels)
    scene = state.scene._replace(splices=(*state.scene.splices, splice))
    return replace(state, synthesis=after, labels=labels, scene=scene, unblended=unblended)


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
        fresh = resized(splice.regions.fresh * splice.regions.moving, MASK_SIDE) > 0.5
        fresh &= among(splice.labels, FEATURES) | among(shown, FEATURES)
        shown = np.where(fresh & dilate(subject.mask != drawn.labels, 8), splice.labels, shown)
    return warp_to(subject.parsed.face, shown, wanted, strength)
