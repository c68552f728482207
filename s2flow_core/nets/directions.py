"""How faces move through W with age, gender and a smile. It suits any flow and both generators."""

import torch
from torch import Tensor, nn

from .latent import LATENT_SIZE

AGE_KNOTS = (2.0, 10.0, 20.0, 32.0, 48.0, 68.0)


def age_basis(years: Tensor) -> Tensor:
    """N×5: how far N ages have come between each two knots. The last stretch has no end."""
    knots = years.new_tensor(AGE_KNOTS)
    shares = ((years[:, None] - knots[:-1]) / knots.diff()).clamp(min=0)
    return torch.cat([shares[:, :-1].clamp(max=1), shares[:, -1:]], dim=1)


class Directions(nn.Module):
    """Children and adults age differently, and so do women and men, so age follows a path."""

    ageing: Tensor  # for feminine and for masculine faces, the step between each two knots
    gender: Tensor  # the step for one standard deviation more masculine
    smile: Tensor  # the step for one pixel more of `smile_of`

    def __init__(self) -> None:
        super().__init__()
        self.masculinity = nn.Linear(LATENT_SIZE, 1)
        self.register_buffer("ageing", torch.zeros(2, len(AGE_KNOTS) - 1, LATENT_SIZE))
        self.register_buffer("gender", torch.zeros(LATENT_SIZE))
        self.register_buffer("smile", torch.zeros(LATENT_SIZE))

    def aged(self, w: Tensor, start: float, end: float) -> Tensor:
        """The step that takes a face from one age to another."""
        path = self.ageing[0].lerp(self.ageing[1], self.masculinity(w)[0].sigmoid())
        return age_basis(w.new_tensor([start, end])).diff(dim=0)[0] @ path
