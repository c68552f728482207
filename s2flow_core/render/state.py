"""What passes from stage to stage: the photo so far, and the generator's picture of it."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from ..imageops.filters import field_labels, resized
from ..labels import CROP_SIDE
from ..models.synthesis import Synthesis
from ..photo.face import Face
from .composite import composite
from .layer import Layer
from .lighting import Lighting
from .regions import NOWHERE, Regions, seam_alpha
from .subject import Subject, stage
from .synthesis import Scene

PREVIEW_SIDE = 512


@dataclass(frozen=True, eq=False)
class Rendering:
    crop: np.ndarray
    layers: tuple[Layer, ...] = ()  # in order

    def under(self, subject: Subject, layer: Layer | None) -> "Rendering":
        if layer is None:
            return self
        layer.onto(crop := self.crop.copy(), subject.parsed.face)
        return Rendering(crop, (*self.layers, layer))

    def pixels_in(self, subject: Subject, frame: Face, side: int) -> np.ndarray:
        """The photo so far, in any frame and at any size."""
        pixels = _unedited_in(subject, frame, side).copy()
        for layer in self.layers:
            layer.onto(pixels, frame)
        return pixels


@stage(8)
def _unedited_in(subject: Subject, frame: Face, side: int) -> np.ndarray:
    return frame.crop(subject.parsed.photo.pixels, side)


@dataclass(frozen=True, eq=False)
class State:
    rendering: Rendering
    synthesis: Synthesis
    labels: np.ndarray
    scene: Scene
    unblended: Tensor  # the scene's features, with each slider acting everywhere
    final: bool


@stage(2)
def unedited(subject: Subject, final: bool) -> State:
    crop = resized(subject.parsed.crop, CROP_SIDE if final else PREVIEW_SIDE)
    scene = Scene(subject.latent, subject.generator, torch.zeros_like(subject.latent), NOWHERE)
    synthesis, labels = subject.unedited, field_labels(subject.mask)
    return State(Rendering(crop), synthesis, labels, scene, synthesis.features, final)


def composited(
    subject: Subject,
    state: State,
    after: Synthesis,
    regions: Regions,
    lighting: Lighting,
    share: float,
    pictures: tuple[np.ndarray, np.ndarray] | None = None,
) -> State:
    """Rounding makes even a tiny step's picture differ, so `share` fades the first of it in.

    `pictures` stand in for the generator's, before and after.
    """
    parsed, final = subject.parsed, state.final
    seam = min(1, share) * seam_alpha(parsed.face, parsed.photo.size)
    regions = regions._replace(alpha=regions.alpha * seam, moving=regions.moving * seam)
    if not regions.alpha.any():
        return state
    pictures = pictures or (state.synthesis.picture(final), after.picture(final))
    texture = subject.texture if final else None
    layer = composite(parsed, state.rendering.crop, *pictures, regions, lighting, texture)
    return replace(state, rendering=state.rendering.under(subject, layer), synthesis=after)
