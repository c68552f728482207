"""What one model set works out about a portrait, each part when it is first needed."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from torch import Tensor

from ..document.portrait import ParsedFace
from ..models.model_set import ModelSet
from ..nets.flow import EDITING_SOLVER_STEPS
from .drawing import Drawing
from .hair import Hair, find_hair
from .texture import Texture


@dataclass(frozen=True, eq=False)
class Subject:
    models: ModelSet
    parsed: ParsedFace
    drawing: Drawing  # of the fitted latent
    mask: np.ndarray  # the parser's, or the user's correction of it

    def corrected(self, mask: np.ndarray) -> "Subject":
        return replace(self, mask=mask)

    @cached_property
    def code(self) -> Tensor:
        return self.models.embed(self.mask)

    @cached_property
    def style(self) -> Tensor:
        return self.models.flow.encode(self.models.stack.flow_row(self.drawing.latent), self.code)

    @cached_property
    def decoded(self) -> Tensor:
        """The style and mask decoded again: edits are steps from this."""
        return self.models.flow.decode(self.style, self.code, EDITING_SOLVER_STEPS)

    @cached_property
    def texture(self) -> Texture:
        return Texture.of(self.parsed.crop, self.drawing.full, self.mask)

    @cached_property
    def hair(self) -> Hair | None:
        photo, face, corrected = self.parsed.photo, self.parsed.face, self.mask != self.parsed.mask
        return find_hair(self.models, photo, face, self.mask, corrected)
