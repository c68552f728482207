"""Pivotal tuning (Roich et al. 2021): the latent stays, and the generator learns the person."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from ..document.portrait import ParsedFace, Tuning
from ..labels import MASK_SIDE
from ..models.model_set import ModelSet
from ..nets.latent import Generator
from ..nets.layers import feature_distance, resize
from ..nets.readout import PICTURE_SIDE
from .optimise import muon


def tune(
    models: ModelSet, parsed: ParsedFace, latent: Tensor
) -> Iterator[tuple[float, Tuning | None]]:
    """Yields how far it is, and at the end the tuning."""
    for done, generator in pivotal_tuning(models, parsed.crop, parsed.occluded, latent):  # noqa: B007
        if done < 1:
            yield done, None
    start, weights = models.generator.tunable(), generator.tunable()
    changes = {name: (weights[name].detach() - x).half() for name, x in start.items()}
    yield 1, {name: change.contiguous().cpu().numpy() for name, change in changes.items()}


def pivotal_tuning(
    models: ModelSet, crop: np.ndarray, hidden: np.ndarray, latent: Tensor, effort: float = 1
) -> Iterator[tuple[float, Generator]]:
    """The generator learns nothing of what is `hidden`, such as a hand."""
    stack, trunk, start = models.stack, models.parser.trunk.shallow, models.generator.tunable()
    generator = models.generator.with_weights({name: x.clone() for name, x in start.items()})
    target, hole = resize(models.picture(crop), MASK_SIDE), models.tensor(hidden)[:, None]
    small, small_hole = resize(target, PICTURE_SIDE), resize(hole.float(), PICTURE_SIDE) > 0
    wanted, steps = trunk(small), math.ceil(effort * stack.tuning_steps)

    def loss(step: int) -> Tensor:
        features = generator.features(latent, stack.dtype)
        if step <= stack.sketched_share * steps:  # at a quarter of the cost
            return _error(small.where(small_hole, stack.read(features, latent).picture), small)
        picture = target.where(hole, resize(generator.finish(features, latent), MASK_SIDE).float())
        texture = feature_distance(trunk(resize(picture, PICTURE_SIDE)), wanted)
        return _error(picture, target) + 0.1 * texture

    weights = list(generator.tunable().values())
    for done in muon(weights, effort * stack.tuning_rate, loss, steps, stack.dtype):
        yield done, generator


def _error(picture: Tensor, target: Tensor) -> Tensor:
    return (picture - target).square().mean().sqrt()


def suits(generator: Generator, tuning: Tuning) -> bool:
    shapes = {name: tuple(x.shape) for name, x in generator.tunable().items()}
    return not tuning or shapes == {name: x.shape for name, x in tuning.items()}


def tuned(generator: Generator, tuning: Tuning | None) -> Generator:
    if not tuning:
        return generator
    weights = generator.tunable().items()
    return generator.with_weights({k: x + torch.tensor(tuning[k]).to(x) for k, x in weights})
