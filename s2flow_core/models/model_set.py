"""A model set: a generator's stack, with the parser, flow and sliders that serve every stack."""

from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ..errors import ModelError
from ..imageops.filters import gaussian, resized
from ..labels import MASK_SIDE
from ..nets.age import AgeEstimator
from ..nets.detector import Detector
from ..nets.directions import Directions
from ..nets.embedder import EMBEDDER_SIDE
from ..nets.encoder import ENCODER_SIDE
from ..nets.flow import Flow
from ..nets.latent import Generator
from ..nets.layers import as_array, from_bytes, resize_labels
from ..nets.matting import Matting
from ..nets.parser import Parser
from ..nets.readout import Readout
from ..nets.segmenter import Segmenter
from ..nets.sliders import Sliders
from ..nets.steps import BeardProbe, Steps
from .outside import Progress
from .precision import editing_dtype, without_batch_norms
from .stacks import load_stack
from .synthesis import Synthesis, mask_of
from .trained import SHARED_FILES, file_of, own_or_shipped, trained_folder
from .weight_files import Network, load_network, place

_CONVOLUTIONAL = (Parser, Readout, Segmenter, Detector, Matting)


class ModelSet:
    """Everything that editing asks of the networks."""

    def __init__(
        self, name: str, folder: Path | None, device: torch.device, progress: Progress
    ) -> None:
        trained = trained_folder(folder)

        @cache  # the stylegan2 stack asks for the parser too
        def load(kind: type[Network]) -> Network:
            name = file_of(kind)
            path = own_or_shipped(folder, name) if name in SHARED_FILES else trained / name
            network = without_batch_norms(load_network(kind, path))
            dtype = editing_dtype(device) if kind in _CONVOLUTIONAL else torch.float32
            return place(network.to(dtype), device)

        self.name, self.device = name, device
        self.parser, self.flow, self.sliders = load(Parser), load(Flow), load(Sliders)
        if not self.sliders.belongs_to(self.flow):
            raise ModelError(
                f"The sliders in {trained} belong to another flow. Remake them: "
                f"python -m s2flow_core.train sliders --restart --out {trained}"
            )
        self.steps, self.directions = load(Steps), load(Directions)
        self.segmenter, self._age = load(Segmenter), load(AgeEstimator)
        self._beard, self._detector = load(BeardProbe), load(Detector)
        self._matting = load(Matting)
        self.stack = load_stack(name, folder, load, device, progress)
        self.generator, self.sketch = self.stack.generator, self.stack.sketch

    def tensor(self, array: np.ndarray) -> Tensor:
        """A batch of one, on the models' device."""
        return torch.tensor(array[None], device=self.device)

    def picture(self, pixels: np.ndarray) -> Tensor:
        return from_bytes(self.tensor(pixels))

    def detect(self, pictures: np.ndarray) -> np.ndarray:
        return self._detector.maps_of(pictures)

    def parse(self, crop: np.ndarray) -> np.ndarray:
        """The labels of a 512 px crop."""
        return mask_of(self.parser(self.picture(crop)), MASK_SIDE)

    def matte(self, picture: np.ndarray, hair: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From a rough label: hair's opacity, and its colour less what is behind it."""
        opacity, contrast = self._matting(
            self.tensor(picture).permute(0, 3, 1, 2), self.tensor(gaussian(hair, 1.5))[:, None]
        )
        return opacity[0, 0].clamp(0, 1).cpu().numpy(), as_array(contrast)

    def embed(self, mask: np.ndarray) -> Tensor:
        return self.flow.embedder(resize_labels(self.tensor(mask), EMBEDDER_SIDE))

    def synthesis(self, latent: Tensor, generator: Generator | None = None) -> Synthesis:
        """By the untuned generator, unless another is given."""
        features = (generator or self.generator).features(latent, self.stack.dtype)
        return Synthesis(self.stack, features, latent)

    def has_beard(self, crop: np.ndarray) -> bool:
        latent = self.stack.guess(self.picture(resized(crop, ENCODER_SIDE)))
        return bool(self._beard(self.generator.whiten(self.stack.flow_row(latent))) > 0.5)

    def years(self, crop: np.ndarray) -> float:
        """How old an aligned crop looks."""
        return float(self._age.years(self.picture(resized(crop, 256))))
