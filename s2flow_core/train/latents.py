"""Random latents for training."""

import torch
from torch import Tensor

from ..nets.latent import LATENT_SIZE, ROWS, SHAPE_ROWS, Generator, as_rows
from .augment import chance, uniform


def sample_w(generator: Generator, count: int, truncation: float | None = None) -> Tensor:
    """Points of W, by default from typical faces out to the untruncated variety of real ones."""
    z = torch.randn(count, LATENT_SIZE, device=generator.mean_w.device)
    return generator.sample(z, truncation or uniform(z, 0.55, 1.0))


def sample_around_w(generator: Generator, count: int) -> Tensor:
    """Latents such as fitting and editing reach: mixed, pushed about, and different by row."""
    latent = as_rows(sample_w(generator, count))
    rows = torch.arange(ROWS, device=latent.device)[:, None]
    for first_row in (uniform(latent, 3, SHAPE_ROWS), SHAPE_ROWS):
        mixed = chance(latent, 0.3) & (rows >= first_row)
        latent = as_rows(sample_w(generator, count)).where(mixed, latent)
    shared, own = torch.randn_like(latent[:, :1]), torch.randn_like(latent)
    own = own[:, rows[:, 0].clamp(max=SHAPE_ROWS)]
    shared, own = (part * uniform(latent, 0, 0.9) * chance(latent, 0.5) for part in (shared, own))
    return latent + generator.offset(shared + own)
