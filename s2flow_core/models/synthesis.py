"""A generator's labels and pictures, each made when it is first needed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from torch import Tensor

from ..imageops.filters import FIELD_SIDE
from ..nets.latent import Generator
from ..nets.layers import labels_of, to_bytes
from ..nets.readout import Sketch
from .replay import Replayed
from .stacks import Stack


class Synthesiser:
    """Draws with a stack's generator or a tuned one, by the quickest way that the device has."""

    def __init__(self, stack: Stack) -> None:
        self.stack, self.finish = stack, Replayed(stack.generator.finish)
        self._features = Replayed(self._features_by)

    def __call__(self, latent: Tensor, generator: Generator | None = None) -> "Synthesis":
        generator = generator or self.stack.generator
        if latent.is_cuda:  # one recording serves every person, whose weights are its inputs
            return Synthesis(self, self._features(latent, *generator.tunable().values()), latent)
        return Synthesis(self, generator.features(latent, self.stack.dtype), latent)

    def _features_by(self, latent: Tensor, *weights: Tensor) -> Tensor:
        plain = self.stack.generator
        generator = plain.with_weights(dict(zip(plain.tunable(), weights, strict=True)))
        return generator.features(latent, self.stack.dtype)


@dataclass(frozen=True, eq=False)
class Synthesis:
    by: Synthesiser
    features: Tensor  # they hold the shape
    latent: Tensor  # its last rows add the colour

    @cached_property
    def sketch(self) -> Sketch:
        return self.by.stack.read(self.features, self.latent)

    @cached_property
    def labels(self) -> np.ndarray:
        return mask_of(self.sketch.logits, FIELD_SIDE)

    @cached_property
    def small(self) -> np.ndarray:
        return pixels_of(self.sketch.picture)

    @cached_property
    def full(self) -> np.ndarray:
        return pixels_of(self.by.finish(self.features, self.latent))

    def picture(self, final: bool) -> np.ndarray:
        return self.full if final else self.small


def pixels_of(picture: Tensor) -> np.ndarray:
    return to_bytes(picture)[0].contiguous().cpu().numpy()


def mask_of(logits: Tensor, side: int) -> np.ndarray:
    return labels_of(logits, side)[0].cpu().numpy()
