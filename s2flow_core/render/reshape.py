"""The stages that follow a painted mask."""

from dataclasses import replace

import numpy as np
from torch import Tensor

from ..imageops.filters import field_labels, resized, smoothstep
from ..imageops.morphology import dilate, feather
from ..labels import EYES, FEATURES, HEADWEAR, MASK_SIDE, SURROUNDINGS, Mask, among
from ..masks.parts import split_by_part
from .brows import brow_hairs
from .eyeballs import eyeball
from .lashes import lashes, opened_in
from .layer import Layer
from .lighting import Lighting
from .outlines import warp_to
from .regions import NOWHERE, Regions
from .state import Rendering, State, composited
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
    wanted = np.where(field_labels(painted != subject.mask), field_labels(painted), state.labels)
    steady = 1 - smoothstep(regions.fresh, 0, 0.2)  # the shadow of a new thing is meant
    lighting = Lighting(state.labels, wanted, after.labels, steady)
    if set(splice.stroke.part.labels) & set(HEADWEAR):  # the haircut has seen to the surroundings
        head = feather(field_labels(~among(painted, SURROUNDINGS)), 6, 18)
        regions = regions._replace(alpha=regions.alpha * head)
    unblended = features
    if state.unblended is not state.synthesis.features:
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
def to_the_outlines(
    subject: Subject,
    rendering: Rendering,
    splices: tuple[Splice, ...],
    drawn: Mask,
    painted: Mask,
    shares: tuple[tuple[str, float], ...],
    strength: float,
    final: bool,
) -> Rendering:
    """Warps the strokes that were not drawn, and what the generator left of those that were."""
    share, wanted = dict(shares), painted.labels
    rendering = rendering.under(subject, _warp(subject, splices, drawn, painted, shares, strength))
    # These lie along the painted lids, which an eye at part strength has not reached.
    opened = float(smoothstep(strength * share.get("eyes", 1), 0.5, 1))
    opened *= any(splice.stroke.part.labels == EYES for splice in splices)
    if opened and (eyes := opened_in(subject.mask, wanted)):
        for eye in eyes:
            rendering = rendering.under(
                subject, eyeball(subject, rendering.crop, eye, np.any(eyes, axis=0), opened, final)
            )
        rendering = rendering.under(subject, lashes(subject, wanted, eyes, opened, final))
    if final:
        hairs = brow_hairs(subject, rendering.crop, wanted, strength * share.get("brows", 1))
        rendering = rendering.under(subject, hairs)
    return rendering


@stage(2)
def _warp(
    subject: Subject,
    splices: tuple[Splice, ...],
    drawn: Mask,
    painted: Mask,
    shares: tuple[tuple[str, float], ...],
    strength: float,
) -> Layer | None:
    shown, wanted = drawn.labels, painted.labels
    for splice in splices:
        fresh = resized(splice.regions.fresh * splice.regions.moving, MASK_SIDE) > 0.5
        fresh &= among(splice.labels, FEATURES) | among(shown, FEATURES)
        shown = np.where(fresh & dilate(subject.mask != drawn.labels, 8), splice.labels, shown)
    field, regions = NOWHERE + strength, split_by_part(subject.mask, wanted)
    for name, share in shares:
        if name in regions:
            field *= 1 - (1 - share) * resized(feather(regions[name], 16, 40), len(field))
    return warp_to(subject.parsed.face, shown, wanted, field)
