"""What one model set works out about a portrait, each piece when it is first needed."""

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
from torch import Tensor

from ..document.portrait import ParsedFace
from ..inversion.encode import guess
from ..labels import MASK_SIDE
from ..masks.wide import in_crop
from ..models.model_set import ModelSet
from ..models.synthesis import Synthesis
from ..nets.flow import EDITING_SOLVER_STEPS
from ..nets.latent import Generator
from .illuminant import illuminant_of
from .texture import Texture

Inputs = ParamSpec("Inputs")
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Subject:
    models: ModelSet
    parsed: ParsedFace
    latent: Tensor
    generator: Generator  # tuned to this person
    wide_mask: np.ndarray  # the parser's, or the user's correction of it
    results: dict[object, OrderedDict[Hashable, Any]] = field(
        default_factory=lambda: defaultdict(OrderedDict), init=False
    )

    @cached_property
    def mask(self) -> np.ndarray:
        return in_crop(self.wide_mask)

    def working_side(self, final: bool) -> int:
        """Of the crop, for what is drawn as finely as the photo shows it."""
        steps = np.clip(round(self.parsed.face.side / MASK_SIDE), 2, 6) if final else 1
        return int(steps) * MASK_SIDE

    @cached_property
    def unedited(self) -> Synthesis:
        return self.models.synthesis(self.latent, self.generator)

    @cached_property
    def code(self) -> Tensor:
        return self.models.embed(self.mask)

    @cached_property
    def style(self) -> Tensor:
        return self.models.flow.encode(self.models.stack.flow_row(self.latent), self.code)

    @cached_property
    def decoded(self) -> Tensor:
        """The style and mask decoded again: edits are steps from this."""
        return self.models.flow.decode(self.style, self.code, EDITING_SOLVER_STEPS)

    @cached_property
    def years(self) -> float:
        return self.models.years(self.parsed.crop)

    @cached_property
    def texture(self) -> Texture:
        """Against the untuned generator, which draws what is new and needs no fitting."""
        guessed = self.models.tensor(guess(self.models, self.parsed).latent)
        return Texture.of(self.parsed, self.models.synthesis(guessed).full, self.mask)

    @cached_property
    def illuminant(self) -> np.ndarray:
        return illuminant_of(self.parsed.crop, self.mask)

    def forget(self) -> None:
        """What is large, and can be worked out again."""
        self.results.clear()
        vars(self).pop("unedited", None)


Stage = Callable[Concatenate[Subject, Inputs], Result]


def stage(kept: int) -> Callable[[Stage[Inputs, Result]], Stage[Inputs, Result]]:
    """Caches a pure function by its positional arguments, for as long as its subject lives."""

    def decorate(function: Stage[Inputs, Result]) -> Stage[Inputs, Result]:
        @wraps(function)
        def cached(subject: Subject, /, *key: Inputs.args, **more: Inputs.kwargs) -> Result:
            results = subject.results[cached]
            results[key] = results.pop(key) if key in results else function(subject, *key, **more)
            if len(results) > kept:
                results.popitem(last=False)
            return results[key]

        return cached

    return decorate
