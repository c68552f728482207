"""Sliders that were made from example photos: steps in W, which suit any flow or generator."""

import torch
from torch import Tensor, nn

from .latent import LATENT_SIZE

NAMES = ("beard", "makeup")


class Steps(nn.Module):
    steps: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("steps", torch.zeros(len(NAMES), LATENT_SIZE))


class BeardProbe(nn.Linear):
    """From a whitened latent to 1 for a beard or stubble, and 0 for none."""

    def __init__(self) -> None:
        super().__init__(LATENT_SIZE, 1)
