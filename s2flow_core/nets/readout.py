"""Labels and a small picture straight from the generator's 64 px features.

It stands in for the generator's costly last blocks and the parser together.
"""

from typing import NamedTuple

import torch.nn.functional as F
from torch import Tensor, nn

from ..labels import LABEL_COUNT
from .latent import LATENT_SIZE, SHAPE_ROWS
from .layers import conv_block, resize
from .mobile_stylegan import MobileStyleGAN

LABEL_SIDE = 128
PICTURE_SIDE = 256


class Sketch(NamedTuple):
    """A cheap look at a latent."""

    logits: Tensor  # N×19×128×128
    picture: Tensor  # N×3×256×256
    features: Tensor  # what the full picture goes on from


class Readout(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.reduce = conv_block(512, 128, 1)
        self.context = nn.Sequential(
            conv_block(128, 48), conv_block(48, 48, dilation=3), nn.Conv2d(48, 128, 1)
        )
        self.coarse = conv_block(128, 128)
        self.enlarge = nn.Sequential(nn.Conv2d(128, 4 * 48, 1), nn.PixelShuffle(2))
        self.fine = conv_block(48, 48)
        self.paint = conv_block(48, 32)
        self.to_labels = nn.Conv2d(48, LABEL_COUNT, 1)
        self.to_picture = nn.Sequential(nn.Conv2d(32, 12, 3, padding=1), nn.PixelShuffle(2))
        self.colour = nn.Sequential(
            nn.Linear(LATENT_SIZE, 160), nn.SiLU(), nn.Linear(160, 2 * (128 + 48 + 32))
        )

    def forward(self, features: Tensor, whitened_colour: Tensor) -> Sketch:
        styles = self.colour(whitened_colour.to(features.dtype))[:, :, None, None].split(
            [256, 96, 64], dim=1
        )
        x = self.reduce(features.permute(0, 3, 1, 2))
        x = _styled(x + F.interpolate(self.context(resize(x, 16)), scale_factor=4), styles[0])
        x = self.fine(self.enlarge(x + self.coarse(x)))
        picture = self.to_picture(_styled(self.paint(_styled(x, styles[1])), styles[2]))
        return Sketch(self.to_labels(x).float(), picture.float(), features)

    def sketch(
        self, generator: MobileStyleGAN, latent: Tensor, features: Tensor | None = None
    ) -> Sketch:
        """Right for latents whose rows from 9 on are equal, as all of this model set's are."""
        if features is None:
            features = generator.features(latent, self.to_labels.weight.dtype)
        return self(features, generator.whiten(latent[:, SHAPE_ROWS]) @ generator.axes)


def _styled(x: Tensor, style: Tensor) -> Tensor:
    scale, shift = style.to(x.dtype).chunk(2, dim=1)
    return shift.addcmul(x, 1 + scale)
