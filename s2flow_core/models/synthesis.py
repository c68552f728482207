"""A generator's labels and pictures, each made when it is first needed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from torch import Tensor

from ..imageops.filters import FIELD_SIDE
from ..nets.layers import labels_of, to_bytes
from ..nets.readout import Sketch
from .stacks import Stack


@dataclass(frozen=True, eq=False)
class Synthesis:
    stack: Stack
    features: Tensor  # they hold the shape
    latent: Tensor  # its last rows add the colour

    @cached_property
    def sketch(self) -> Sketch:
        return self.stack.read(self.features, self.latent)

    @cached_property
    def labels(self) -> np.ndarray:
        return mask_of(self.sketch.logits, FIELD_SIDE)

    @cached_property
    def small(self) -> np.ndarray:
        return pixels_of(self.sketch.picture)

    @cached_property
    def full(self) -> np.ndarray:
        return pixels_of(self.stack.finish(self.sketch, self.latent))

    def picture(self, final: bool) -> np.ndarray:
        return self.full if final else self.small


def pixels_of(picture: Tensor) -> np.ndarray:
    return to_bytes(picture)[0].contiguous().cpu().numpy()


def mask_of(logits: Tensor, side: int) -> np.ndarray:
    return labels_of(logits, side)[0].cpu().numpy()
