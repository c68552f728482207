"""Drawing an edit: the generators' features, blended by region."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..imageops.filters import resized
from ..labels import MASK_SIDE
from ..models.synthesis import Synthesis, mask_of
from ..nets.latent import Generator
from .latent import flowed, lookalike
from .plan import Stroke
from .regions import Regions, stroke_regions
from .subject import Subject, stage


@dataclass(frozen=True, eq=False)
class Splice:
    """A stroke, ready to draw."""

    stroke: Stroke
    latent: Tensor  # for the person's own generator
    donor: Tensor  # for the untuned one, which has never learned that the thing is missing
    labels: np.ndarray  # the donor's
    regions: Regions

    def part_way(self, start: Tensor, share: float) -> "Splice":
        """In the latent: half a smile, not a smile half seen."""
        own, donor = (start.lerp(latent, share) for latent in (self.latent, self.donor))
        fresh, spliced = (min(1, 2 * share) * x for x in (self.regions.fresh, self.regions.donor))
        regions = self.regions._replace(fresh=fresh, donor=spliced)
        return Splice(self.stroke, own, donor, self.labels, regions)


class Scene(NamedTuple):
    latent: Tensor
    generator: Generator
    step: Tensor  # the sliders', which every latent takes
    donor: np.ndarray  # the untuned generator's share, as the sliders ask
    splices: tuple[Splice, ...] = ()
    relaxed: float = 0  # how far that generator's latent goes toward the lookalike's


@stage(16)
def splice_of(subject: Subject, stroke: Stroke, donor: Tensor | None) -> Splice:
    """Without a refined donor, the flow's latent stands in."""
    donor = flowed(subject, stroke) if donor is None else donor
    labels = mask_of(drawn(subject, subject.models.generator, donor).sketch.logits, MASK_SIDE)
    regions = stroke_regions(stroke, subject.mask, labels)
    return Splice(stroke, flowed(subject, stroke), donor, labels, regions)


def synthesis_of(subject: Subject, scene: Scene) -> Synthesis:
    latent = scene.latent + scene.step
    plain = drawn(subject, scene.generator, latent)
    features = plain.features
    if scene.donor.any():
        relaxed = (
            scene.latent.lerp(lookalike(subject), scene.relaxed) if scene.relaxed else scene.latent
        )
        untuned = drawn(subject, subject.models.generator, relaxed + scene.step)
        features = blended(features, untuned.features, scene.donor)
    for splice in scene.splices:
        features = spliced(subject, scene, features, splice)
    return plain if features is plain.features else replace(plain, features=features)


def spliced(subject: Subject, scene: Scene, features: Tensor, splice: Splice) -> Tensor:
    own = drawn(subject, scene.generator, splice.latent + scene.step).features
    donor = drawn(subject, subject.models.generator, splice.donor + scene.step).features
    return blended(blended(features, own, splice.regions.alpha), donor, splice.regions.donor)


def drawn(subject: Subject, generator: Generator, latent: Tensor) -> Synthesis:
    return _drawn(subject, generator, latent.cpu().numpy().tobytes(), latent=latent)


@stage(12)
def _drawn(subject: Subject, generator: Generator, key: bytes, *, latent: Tensor) -> Synthesis:
    return subject.models.synthesis(latent, generator)


def blended(features: Tensor, others: Tensor, share: np.ndarray) -> Tensor:
    return features.lerp(others, weight_for(features, share))


def weight_for(features: Tensor, share: np.ndarray) -> Tensor:
    return torch.tensor(resized(share, features.shape[1]))[None, :, :, None].to(features)
