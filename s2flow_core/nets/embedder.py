"""The mask embedder: a grid of labels to the semantic code that conditions the flow."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from ..labels import LABEL_COUNT
from .layers import one_hot, resize

EMBEDDER_SIDE = 256
CODE_SIZE = 320
_FEATURE_BOX = (slice(None), slice(84, 212), slice(64, 192))  # brows to lower lip


def _tower(widths: tuple[int, ...], outputs: int) -> nn.Sequential:
    """No batch statistics: a mask's code must not depend on its neighbours in a batch."""
    layers: list[nn.Module] = []
    for inputs, width in pairwise((LABEL_COUNT, *widths)):
        conv = nn.Conv2d(inputs, width, 3, 2, 1)
        nn.init.kaiming_normal_(conv.weight)
        layers += [conv, nn.SiLU()]
    return nn.Sequential(*layers, nn.Conv2d(widths[-1], outputs, 1), nn.Flatten())


class Embedder(nn.Module):
    """Sees the features at full resolution, to hold a lip's outline, and the head at a quarter."""

    def __init__(self, code_size: int) -> None:
        super().__init__()
        self.features = _tower((32, 64, 96, 96), 32)
        self.head = _tower((48, 64, 96), 24)
        self.to_code = nn.Linear((32 + 24) * 8 * 8, code_size)

    def forward(self, masks: Tensor) -> Tensor:
        """N×256×256 labels to N codes."""
        features = self.features(one_hot(masks[_FEATURE_BOX]))
        head = self.head(resize(one_hot(masks[:, ::2, ::2]), 64))
        with torch.autocast(masks.device.type, enabled=False):
            return self.to_code(torch.cat([features, head], dim=1).float())
