"""Slider targets: directions in one flow's style space."""

import torch
from torch import Tensor, nn

from .flow import Flow
from .latent import LATENT_SIZE

TRAITS = ("age", "gender")
POSITIVE_SHARE = 0.2  # of faces, which count as having a trait


class Sliders(nn.Module):
    traits: Tensor  # the style's change for a whole step of each trait
    hair: Tensor  # the style's change for one unit of the hair's L, a and b
    probes: Tensor  # each trait's score as a function of w, which outlives any one flow
    flow_mark: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("traits", torch.zeros(len(TRAITS), LATENT_SIZE))
        self.register_buffer("hair", torch.zeros(3, LATENT_SIZE))
        self.register_buffer("probes", torch.zeros(len(TRAITS), LATENT_SIZE))
        self.register_buffer("flow_mark", torch.zeros(LATENT_SIZE))

    def bind_to(self, flow: Flow) -> None:
        self.flow_mark.copy_(_mark_of(flow))

    def belongs_to(self, flow: Flow) -> bool:
        return torch.equal(self.flow_mark, _mark_of(flow))


def _mark_of(flow: Flow) -> Tensor:
    """A flow of the paper's recipe has no Gaussian to be told apart by."""
    gaussian = flow.expected.weight[:, 0]
    return gaussian if gaussian.any() else flow.get_parameter("layers.0.linear.bias")
