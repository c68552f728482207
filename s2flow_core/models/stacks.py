"""A generator with its inverter and its way of reading labels."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import torch
from torch import Tensor, nn

from ..labels import MASK_SIDE
from ..nets.encoder import ENCODER_SIDE, Encoder
from ..nets.latent import SHAPE_ROWS, Generator
from ..nets.layers import resize
from ..nets.mobile_stylegan import MobileStyleGAN
from ..nets.parser import Parser
from ..nets.readout import PICTURE_SIDE, Readout, Sketch
from .e4e_release import PaperNetworks
from .outside import Progress, load_generator
from .stylegan2_files import stylegan2_source
from .weight_files import load_network


class Stack(Protocol):
    fitting_steps: int
    tuning_steps: int
    tuning_rate: float  # as a share of each weight's spread
    sketched_share: float  # of the tuning steps, which see the sketch for the picture
    refining_steps: int

    @property
    def dtype(self) -> torch.dtype:
        """Of the generator's features."""

    @property
    def generator(self) -> Generator: ...

    @property
    def identity(self) -> str:
        """Latents that were fitted under another identity do not render here."""

    def guess(self, picture: Tensor) -> Tensor:
        """The latent of an aligned crop, in one pass."""

    def flow_row(self, latent: Tensor) -> Tensor:
        """The one point near W that stands for a latent whose rows differ."""

    def sketch(self, latent: Tensor) -> Sketch:
        """Labels and a small picture, with gradients."""

    def read(self, features: Tensor, latent: Tensor) -> Sketch:
        """The same, from the generator's 64 px features."""

    def finish(self, sketch: Sketch, latent: Tensor) -> Tensor:
        """The 1024 px picture of a latent that has been sketched."""


@dataclass
class CompactStack:
    generator: MobileStyleGAN
    readout: Readout
    encoder: Encoder
    identity = "compact"
    fitting_steps, refining_steps = 12, 18
    tuning_steps, tuning_rate, sketched_share = 34, 0.04, 0.71

    @property
    def dtype(self) -> torch.dtype:
        return self.readout.to_labels.weight.dtype

    def guess(self, picture: Tensor) -> Tensor:
        whitened = self.encoder(resize(picture, ENCODER_SIDE))
        with torch.autocast("cpu", enabled=False), torch.autocast("cuda", enabled=False):
            return self.generator.unwhiten(whitened)  # W needs the precision

    def flow_row(self, latent: Tensor) -> Tensor:
        return latent[:, :SHAPE_ROWS].mean(dim=1)

    def sketch(self, latent: Tensor) -> Sketch:
        return self.readout.sketch(self.generator, latent)

    def read(self, features: Tensor, latent: Tensor) -> Sketch:
        return self.readout.sketch(self.generator, latent, features)

    def finish(self, sketch: Sketch, latent: Tensor) -> Tensor:
        return self.generator.finish(sketch.features, latent)


@dataclass
class StyleGAN2Stack:
    """The paper's way: the whole picture is drawn, and the image parser reads it."""

    generator: Generator
    encoder: nn.Module
    parser: Parser
    fitting_steps, refining_steps = 10, 8  # e4e starts close, and each step is dear
    tuning_steps, tuning_rate, sketched_share = 30, 0.015, 0.0
    dtype = torch.float32

    @cached_property
    def identity(self) -> str:
        """A fine-tuned file is another generator."""
        digest = hashlib.sha256()
        for values in self.generator.parameters():
            digest.update(values.flatten()[:64].cpu().numpy().tobytes())
        return f"stylegan2-{digest.hexdigest()[:16]}"

    def guess(self, picture: Tensor) -> Tensor:
        return self.encoder(resize(picture, ENCODER_SIDE))

    @staticmethod
    def flow_row(latent: Tensor) -> Tensor:
        return latent[:, 0]

    def sketch(self, latent: Tensor) -> Sketch:
        return self._parsed(self.generator(latent))

    def read(self, features: Tensor, latent: Tensor) -> Sketch:
        return self._parsed(self.generator.finish(features, latent))

    def _parsed(self, picture: Tensor) -> Sketch:
        half = resize(picture, MASK_SIDE).float()
        return Sketch(self.parser(half), resize(half, PICTURE_SIDE), picture)

    def finish(self, sketch: Sketch, latent: Tensor) -> Tensor:
        return sketch.features


def load_stack(
    name: str,
    folder: Path | None,
    load: Callable[[Any], Any],
    device: torch.device,
    progress: Progress,
) -> Stack:
    """`load` supplies the networks that this project trains."""
    if name == "compact":
        return CompactStack(
            load_generator(folder, progress).to(device), load(Readout), load(Encoder)
        )
    paper = load_paper_networks(folder, progress).to(device)
    return StyleGAN2Stack(paper.generator, paper.encoder, load(Parser))


def load_paper_networks(folder: Path | None, progress: Progress) -> PaperNetworks:
    return load_network(PaperNetworks, stylegan2_source(folder).path(folder, progress))
