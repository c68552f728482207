"""A model set: a generator's stack, with the parser, flow and sliders that serve every stack."""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ..errors import ModelError
from ..labels import MASK_SIDE
from ..nets.embedder import EMBEDDER_SIDE
from ..nets.flow import Flow
from ..nets.layers import from_bytes, labels_of, resize_labels, to_bytes
from ..nets.parser import Parser
from ..nets.readout import Readout
from ..nets.sliders import Sliders
from ..nets.steps import Steps
from .outside import Progress
from .precision import editing_dtype, without_batch_norms
from .stacks import load_stack
from .trained import TRAINED_FILES, file_of, own_or_shipped, trained_folder
from .weight_files import Network, load_network, place


class ModelSet:
    """Everything that editing asks of the networks."""

    def __init__(
        self, name: str, folder: Path | None, device: torch.device, progress: Progress
    ) -> None:
        trained = trained_folder(folder)

        @cache  # the stylegan2 stack asks for the parser too
        def load(kind: type[Network]) -> Network:
            network = without_batch_norms(load_network(kind, trained / file_of(kind)))
            dtype = editing_dtype(device) if kind in (Parser, Readout) else torch.float32
            return place(network.to(dtype), device)

        self.name, self.device = name, device
        self.parser, self.flow, self.sliders = load(Parser), load(Flow), load(Sliders)
        if not self.sliders.belongs_to(self.flow):
            raise ModelError(
                f"The sliders in {trained} belong to another flow. Remake them: "
                f"python -m s2flow_core.train sliders --restart --out {trained}"
            )
        self.steps = load_network(Steps, own_or_shipped(folder, file_of(Steps))).to(device)
        self.stack = load_stack(name, folder, load, device, progress)
        self.generator, self.sketch = self.stack.generator, self.stack.sketch
        digest = hashlib.sha256()
        for file in TRAINED_FILES:
            digest.update((trained / file).read_bytes())
        self.fingerprint = digest.hexdigest()

    def tensor(self, array: np.ndarray) -> Tensor:
        """A batch of one, on the models' device."""
        return torch.tensor(array[None], device=self.device)

    def picture(self, pixels: np.ndarray) -> Tensor:
        return from_bytes(self.tensor(pixels))

    def parse(self, crop: np.ndarray) -> np.ndarray:
        """The labels of a 512 px crop."""
        return mask_of(self.parser(self.picture(crop)), MASK_SIDE)

    def embed(self, mask: np.ndarray) -> Tensor:
        return self.flow.embedder(resize_labels(self.tensor(mask), EMBEDDER_SIDE))

    def draw(self, latent: Tensor) -> np.ndarray:
        """The generator's own 1024 px picture."""
        return pixels_of(self.stack.finish(self.sketch(latent), latent))


def pixels_of(picture: Tensor) -> np.ndarray:
    return to_bytes(picture)[0].contiguous().cpu().numpy()


def mask_of(logits: Tensor, side: int) -> np.ndarray:
    return labels_of(logits, side)[0].cpu().numpy()
