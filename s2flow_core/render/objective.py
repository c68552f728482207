"""What a good edit is. Training the flow and refining one edit minimise the same thing."""

import torch
from torch import Tensor

from ..labels import BROWS, EYES, FEATURES, Label
from ..nets.layers import any_of, grow, mean_under, one_hot, resize
from ..nets.readout import LABEL_SIDE, Sketch

_HALO = 4  # in label pixels: how far around a stroke the face may give way
_KEEPS_COLOUR = (Label.HAIR, Label.SKIN, Label.UPPER_LIP, Label.LOWER_LIP)


def _coarse(region: Tensor) -> Tensor:
    return resize(region[:, None].float(), LABEL_SIDE)


def _total(x: Tensor) -> Tensor:
    return x.sum(dim=(1, 2, 3))


class EditObjective:
    """Scores sketches against N×H×W masks `before` and `after`, and the unedited `picture`."""

    def __init__(self, before: Tensor, after: Tensor, picture: Tensor) -> None:
        self.picture = resize(picture, LABEL_SIDE)
        self._before = resize(one_hot(before), LABEL_SIDE)
        self._after = resize(one_hot(after), LABEL_SIDE)
        self._painted = _coarse(before != after)
        near = grow((self._painted > 0).float(), _HALO)
        self.away = 1 - near
        self._halo = near - self._painted
        # New glasses have dark rims and clear lenses, or dark ones if the eyes were painted over.
        old_eyes, new_eyes = (_coarse(any_of(masks, EYES)) for masks in (before, after))
        covered = (_total(new_eyes) < 0.4 * _total(old_eyes))[:, None, None, None]
        glasses = _coarse(any_of(after, [Label.GLASSES]) & (before != after))
        glasses = torch.maximum(glasses, new_eyes * grow(glasses, 2))
        inner = -grow(-torch.maximum(glasses, _coarse(any_of(after, BROWS))), 1)
        darkness = torch.where(covered, 0.85, 0.7 * (1 - inner))
        emphasis = glasses * torch.where(covered, 1, 4 - 3 * inner)  # rims fade easily
        self._glasses = (
            torch.where(covered, 4, 10) * emphasis / (_total(emphasis) + 50).view(-1, 1, 1, 1)
        )
        self._through_glasses = self.picture - darkness * (self.picture + 1)
        # Eyes, nose and mouth are who the person is, so they are held harder than the rest.
        self._hold = self.away * (1 + 4 * grow(_coarse(any_of(after, FEATURES)), 1))

    def __call__(self, sketch: Sketch) -> dict[str, Tensor]:
        log_odds = sketch.logits.log_softmax(dim=1)
        surprise = -(log_odds * self._after).sum(dim=1, keepdim=True)
        # Beside a rough stroke some labels cannot hold (a mouth needs lips): cap their cost.
        tolerant = -((-surprise).exp() + 0.03).log()
        stroke_area = _total(self._painted) + 8
        stroke = _total(surprise * self._painted + 0.3 * tolerant * self._halo) / stroke_area
        rest = (tolerant * self._hold).mean()

        picture = resize(sketch.picture, LABEL_SIDE)
        error = (picture - self.picture).square().mean(dim=1, keepdim=True)
        lens_error = (picture - self._through_glasses).square().mean(dim=1, keepdim=True)
        through = _total(lens_error * self._glasses)
        return {
            "semantic": 1.4 * stroke.mean() + 2 * rest,
            "image": 15 * (error * (self._hold + 0.2 * self._halo)).mean() + through.mean(),
            "colour": 12 * self._colour_shift(picture, log_odds.detach().exp()),
        }

    def _colour_shift(self, picture: Tensor, odds: Tensor) -> Tensor:
        """New hair, skin and lips should be the colour of the old."""
        shifts = []
        for label in map(int, _KEEPS_COLOUR):
            old = self._before[:, label, None]
            new = self._after[:, label, None] * self._painted * odds[:, label, None]
            shift = (mean_under(picture, new) - mean_under(self.picture, old)).square().mean(dim=1)
            enough = torch.minimum(_total(old), _total(new))
            shifts.append((shift * enough / (enough + 12)).mean())
        return torch.stack(shifts).sum()
