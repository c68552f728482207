"""Drawing an edit: the generators' features, blended by region."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..imageops.filters import resized
from ..labels import MASK_SIDE
from ..models.synthesis import mask_of
from ..nets.latent import Generator
from .latent import flowed, pulled
from .plan import Stroke
from .regions import Regions, stroke_regions
from .subject import Subject, stage


@dataclass(frozen=True, eq=False)
class Splice:
    """A stroke, ready to draw."""

    latent: Tensor  # for the person's own generator
    donor: Tensor  # for the untuned one, which has never learned that the thing is missing
    labels: np.ndarray  # the donor's
    regions: Regions

    def part_way(self, start: Tensor, share: float) -> "Splice":
        """In the latent: half a smile, not a smile half seen."""
        own, donor = (start.lerp(latent, share) for latent in (self.latent, self.donor))
        fresh, spliced = (min(1, 2 * share) * x for x in (self.regions.fresh, self.regions.donor))
        return Splice(own, donor, self.labels, self.regions._replace(fresh=fresh, donor=spliced))


class Scene(NamedTuple):
    latent: Tensor
    generator: Generator
    step: Tensor  # the sliders', which every latent takes
    donor: np.ndarray  # the untuned generator's share, as the sliders ask
    splices: tuple[Splice, ...] = ()


@stage(16)
def splice_of(subject: Subject, stroke: Stroke, donor: Tensor | None) -> Splice:
    """Without a refined donor, the flow's latent stands in."""
    donor = flowed(subject, stroke) if donor is None else donor
    labels = mask_of(subject.models.sketch(donor).logits, MASK_SIDE)
    regions = stroke_regions(stroke, subject.mask, labels)
    return Splice(pulled(subject, stroke), donor, labels, regions)


def features_of(subject: Subject, scene: Scene) -> Tensor:
    def drawn(generator: Generator, latent: Tensor) -> Tensor:
        return generator.features(latent + scene.step, subject.models.stack.dtype)

    untuned, own = subject.models.generator, scene.generator
    features = drawn(own, scene.latent)
    for splice in scene.splices:
        features = blended(features, drawn(own, splice.latent), splice.regions.alpha)
    if scene.donor.any():
        features = blended(features, drawn(untuned, scene.latent), scene.donor)
    for splice in scene.splices:
        features = blended(features, drawn(untuned, splice.donor), splice.regions.donor)
    return features


def blended(features: Tensor, others: Tensor, share: np.ndarray) -> Tensor:
    return features.lerp(others, weight_for(features, share))


def weight_for(features: Tensor, share: np.ndarray) -> Tensor:
    return torch.tensor(resized(share, features.shape[1]))[None, :, :, None].to(features)
