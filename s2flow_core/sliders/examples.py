"""A slider from example faces: what their styles share, with their masks' part taken out."""

from typing import NamedTuple

import torch
from torch import Tensor

from ..nets.flow import Flow


class Styles(NamedTuple):
    """Of N faces."""

    style: Tensor
    code: Tensor

    @classmethod
    def of(cls, flow: Flow, latent: Tensor, code: Tensor) -> "Styles":
        """All rows count, since the last ones hold the colour."""
        return cls(flow.encode(latent.mean(dim=1), code), code)

    @classmethod
    def joined(cls, parts: "list[Styles]") -> "Styles":
        return cls(*(torch.cat(column) for column in zip(*parts, strict=True)))


def step_towards(flow: Flow, examples: Styles, others: Styles | None) -> Tensor:
    """The step in W from the others, or from the typical style, to the examples."""
    groups = [examples.style] if others is None else [examples.style, others.style]
    shift = groups[0].mean(dim=0) - sum(group.mean(dim=0) for group in groups[1:])
    # A few faces also share things by chance, so what is within their scatter is dropped.
    doubt = sum(group.var(dim=0) / len(group) for group in groups)
    return step_in_w(
        flow, shift * (1 - doubt / (shift.square() + 1e-9)).clamp(min=0), examples.code
    )


def step_in_w(flow: Flow, shift: Tensor, codes: Tensor) -> Tensor:
    """What a shift of style does to w, on average over these masks."""
    half = shift.expand(len(codes), -1) / 2
    return (flow.decode(half, codes) - flow.decode(-half, codes)).mean(dim=0)
