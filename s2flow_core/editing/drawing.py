"""A latent's labels and pictures, each made when it is first needed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from torch import Tensor

from ..models.model_set import ModelSet, mask_of, pixels_of
from ..nets.readout import Sketch
from .fields import FIELD_SIDE


@dataclass(frozen=True, eq=False)
class Drawing:
    models: ModelSet
    latent: Tensor

    @cached_property
    def sketch(self) -> Sketch:
        return self.models.sketch(self.latent)

    @cached_property
    def labels(self) -> np.ndarray:
        return mask_of(self.sketch.logits, FIELD_SIDE)

    @cached_property
    def small(self) -> np.ndarray:
        return pixels_of(self.sketch.picture)

    @cached_property
    def full(self) -> np.ndarray:
        return pixels_of(self.models.stack.finish(self.sketch, self.latent))
