"""Drawing an edit: the generators' features, blended by region."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..imageops.filters import resized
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
    regions: Regions


class Scene(NamedTuple):
    """The face that sliders act on."""

    latent: Tensor
    generator: Generator
    splices: tuple[Splice, ...] = ()


@stage(16)
def splice_of(subject: Subject, stroke: Stroke, donor: Tensor | None) -> Splice:
    """Without a refined donor, the flow's latent stands in."""
    donor = flowed(subject, stroke) if donor is None else donor
    labels = subject.models.synthesis(donor).labels
    return Splice(pulled(subject, stroke), donor, stroke_regions(stroke, subject.mask, labels))


def features_of(subject: Subject, scene: Scene, step: Tensor, donor: np.ndarray) -> Tensor:
    """With a step added to every latent, and the untuned generator's share set by `donor`."""
    untuned, dtype = subject.models.generator, subject.models.stack.dtype
    features = scene.generator.features(scene.latent + step, dtype)
    if donor.any():
        features = blended(features, untuned.features(scene.latent + step, dtype), donor)
    for splice in scene.splices:
        own = scene.generator.features(splice.latent + step, dtype)
        features = blended(features, own, splice.regions.alpha * (1 - donor))
        features = blended(
            features, untuned.features(splice.donor + step, dtype), splice.regions.fresh
        )
    return features


def blended(features: Tensor, others: Tensor, share: np.ndarray) -> Tensor:
    return features.lerp(others, weight_for(features, share))


def weight_for(features: Tensor, share: np.ndarray) -> Tensor:
    return torch.tensor(resized(share, features.shape[1]))[None, :, :, None].to(features)
