"""The compact model set: MobileStyleGAN and the networks that this project trains for it."""

import hashlib
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ..errors import ModelError
from ..labels import MASK_SIDE
from ..nets.embedder import EMBEDDER_SIDE
from ..nets.encoder import ENCODER_SIDE, Encoder
from ..nets.flow import Flow
from ..nets.layers import from_bytes, labels_of, resize, resize_labels, to_bytes
from ..nets.parser import Parser
from ..nets.readout import Readout, Sketch
from ..nets.sliders import Sliders
from .outside import Progress, load_generator
from .trained import TRAINED_FILES, file_of, trained_folder
from .weight_files import Network, load_network, place


class CompactModels:
    """Everything that editing asks of a model set."""

    def __init__(self, folder: Path | None, device: torch.device, progress: Progress) -> None:
        trained = trained_folder(folder)

        def load(kind: type[Network]) -> Network:
            return place(load_network(kind, trained / file_of(kind)), device)

        self.device = device
        self.parser, self.readout, self.encoder = load(Parser), load(Readout), load(Encoder)
        self.flow, self.sliders = load(Flow), load(Sliders)
        if not self.sliders.belongs_to(self.flow):
            raise ModelError(
                f"The sliders in {trained} belong to another flow. Remake them: "
                f"python -m s2flow_core.train sliders --restart --out {trained}"
            )
        digest = hashlib.sha256()
        for name in TRAINED_FILES:
            digest.update((trained / name).read_bytes())
        self.fingerprint = digest.hexdigest()
        self.generator = load_generator(folder, progress).to(device)

    def tensor(self, array: np.ndarray) -> Tensor:
        """A batch of one, on the models' device."""
        return torch.tensor(array[None], device=self.device)

    def picture(self, pixels: np.ndarray) -> Tensor:
        return from_bytes(self.tensor(pixels))

    def parse(self, crop: np.ndarray) -> np.ndarray:
        """The labels of a 512 px crop."""
        return labels_of(self.parser(self.picture(crop)), MASK_SIDE)[0].cpu().numpy()

    def embed(self, mask: np.ndarray) -> Tensor:
        return self.flow.embedder(resize_labels(self.tensor(mask), EMBEDDER_SIDE))

    def guess(self, picture: Tensor) -> Tensor:
        return self.generator.unwhiten(self.encoder(resize(picture, ENCODER_SIDE)))

    def sketch(self, latent: Tensor) -> Sketch:
        return self.readout.sketch(self.generator, latent)

    def synthesise(self, latent: Tensor) -> Sketch:
        """As `sketch`, with the generator's own 1024 px picture."""
        features = self.generator.features(latent)
        logits = self.readout.sketch(self.generator, latent, features).logits
        return Sketch(logits, self.generator.finish(features, latent))


def pixels_of(picture: Tensor) -> np.ndarray:
    return to_bytes(picture)[0].contiguous().cpu().numpy()
