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


@stage(16)
def splice_of(subject: Subject, stroke: Stroke, donor: Tensor | None) -> Splice:
    """Without a refined donor, the flow's latent stands in."""
    donor = flowed(subject, stroke) if donor is None else donor
    labels = mask_of(subject.models.sketch(donor).logits, MASK_SIDE)
    regions = stroke_regions(stroke, subject.mask, labels)
    return Splice(stroke, pulled(subject, stroke), donor, labels, regions)


def features_of(subject: Subject, scene: Scene) -> Tensor:
    features = _drawn(subject, scene.generator, scene.latent + scene.step)
    if scene.donor.any():
        untuned = _drawn(subject, subject.models.generator, scene.latent + scene.step)
        features = blended(features, untuned, scene.donor)
    for splice in scene.splices:
        features = spliced(subject, scene, features, splice)
    return features


def spliced(subject: Subject, scene: Scene, features: Tensor, splice: Splice) -> Tensor:
    own = _drawn(subject, scene.generator, splice.latent + scene.step)
    donor = _drawn(subject, subject.models.generator, splice.donor + scene.step)
    return blended(blended(features, own, splice.regions.alpha), donor, splice.regions.donor)


def _drawn(subject: Subject, generator: Generator, latent: Tensor) -> Tensor:
    return generator.features(latent, subject.models.stack.dtype)


def blended(features: Tensor, others: Tensor, share: np.ndarray) -> Tensor:
    return features.lerp(others, weight_for(features, share))


def weight_for(features: Tensor, share: np.ndarray) -> Tensor:
    return torch.tensor(resized(share, features.shape[1]))[None, :, :, None].to(features)
