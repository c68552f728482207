"""Labels that say only which regions a pixel may belong to, as one bit for each."""

import numpy as np
import torch
from torch import Tensor

from ..labels import Region


def bits(*regions: Region) -> np.uint8:
    return np.uint8(sum(1 << region for region in regions))


ANY = bits(*Region)
PERSON = bits(Region.FACE, Region.NECK, Region.HAIR, Region.HEADWEAR, Region.CLOTHES)


def as_neighbour(allowed: np.ndarray) -> np.ndarray:
    """The same photo's labels, when somebody else is meant."""
    return np.where(allowed & PERSON, allowed & ~PERSON | bits(Region.NEIGHBOUR), allowed)


def unpacked(allowed: Tensor) -> Tensor:
    """With a second dimension of regions."""
    shifts = torch.arange(len(Region), dtype=torch.uint8, device=allowed.device)
    return (allowed[..., None] >> shifts & 1).bool().movedim(-1, 1)


def cross_entropy(logits: Tensor, allowed: Tensor) -> Tensor:
    """For each pixel, of its being in any region that is allowed."""
    return logits.logsumexp(dim=1) - logits.masked_fill(~unpacked(allowed), -1e4).logsumexp(dim=1)
