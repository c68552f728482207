"""W, the latent space that both generators share. A latent has one row of it for each layer."""

import copy
import math
from collections.abc import Mapping
from typing import Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

LATENT_SIZE = 512
ROWS = 18
SHAPE_ROWS = 9  # rows 0 to 8 make the 64 px features; the rest add colour and texture
SLOPE = 0.2

_STATISTICS_SAMPLES = 50_000


def as_rows(w: Tensor) -> Tensor:
    """The N×18×512 latents that N×512 points of W stand for."""
    return w[:, None].expand(-1, ROWS, -1)


class Generator(nn.Module):
    """The mapping network, and W's shape. Subclasses turn latents into pictures."""

    mean_w: Tensor
    axes: Tensor  # W's principal axes as unit rows, widest first
    deviations: Tensor  # W's spread along each

    def __init__(self) -> None:
        super().__init__()
        self.mapping = nn.ModuleList(nn.Linear(LATENT_SIZE, LATENT_SIZE) for _ in range(8))
        self.register_buffer("mean_w", torch.empty(LATENT_SIZE))
        self.register_buffer("axes", torch.empty(LATENT_SIZE, LATENT_SIZE))
        self.register_buffer("deviations", torch.empty(LATENT_SIZE))

    def features(self, latent: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
        """The 64 px features, which hold the face's shape."""
        raise NotImplementedError

    def finish(self, features: Tensor, latent: Tensor) -> Tensor:
        """The picture that `features` lead to."""
        raise NotImplementedError

    def forward(self, latent: Tensor) -> Tensor:
        return self.finish(self.features(latent), latent)

    def tunable(self) -> dict[str, Tensor]:
        """The weights that learn a person, by name."""
        raise NotImplementedError

    def with_weights(self, weights: Mapping[str, Tensor]) -> Self:
        """A generator that shares all its other weights with this one."""
        shared = {id(values): values for values in (*self.parameters(), *self.buffers())}
        for name, own in self.tunable().items():
            shared[id(own)] = nn.Parameter(weights[name], requires_grad=False)
        return copy.deepcopy(self, shared)

    def map(self, z: Tensor) -> Tensor:
        """Normal noise to W, untruncated."""
        x = z * torch.rsqrt(z.square().mean(dim=1, keepdim=True) + 1e-8)
        for layer in self.mapping:
            x = F.leaky_relu(layer(x), SLOPE) * math.sqrt(2)
        return x

    def sample(self, z: Tensor, truncation: float | Tensor) -> Tensor:
        return self.mean_w + truncation * (self.map(z) - self.mean_w)

    def whiten(self, w: Tensor) -> Tensor:
        """Unit coordinates along the principal axes.

        A few of these axes make most of the picture. Adam scales each coordinate apart, so it
        converges far sooner here than in any rotated basis.
        """
        return (w - self.mean_w) @ self.axes.T / self.deviations

    def unwhiten(self, x: Tensor) -> Tensor:
        return self.mean_w + self.offset(x)

    def offset(self, x: Tensor) -> Tensor:
        """The step in W for a step in whitened coordinates."""
        return (x * self.deviations) @ self.axes

    def measure_w(self) -> None:
        """Trained weights rely on these axes: never change the recipe."""
        z = np.random.RandomState(0).standard_normal((_STATISTICS_SAMPLES, LATENT_SIZE))
        w = self.map(torch.from_numpy(z).float()).double()
        variances, axes = torch.linalg.eigh(w.T.cov())
        self.mean_w.copy_(w.mean(dim=0))
        # An axis's sign is arbitrary, and differs between linear algebra libraries.
        signs = axes.gather(0, axes.abs().argmax(dim=0, keepdim=True)).sign()
        self.axes.copy_((axes * signs).T.flip(0))
        self.deviations.copy_(variances.sqrt().flip(0))
