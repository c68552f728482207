"""Edits made by taking a part from another face. Tiers differ in how near its pose is."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ..labels import BROWS, EARS, EYES, FACE, FEATURES, LIPS_AND_MOUTH, Label
from ..nets.layers import any_of
from .dataset import GeneratedFaces
from .geometry import centre_of, look_up, pixel_grid
from .run import Run

_MIDDLE = (128.0, 128.0)


def _pose(masks: Tensor) -> Tensor:
    parts = ((Label.NOSE,), LIPS_AND_MOUTH, FACE)
    nose, mouth, face = (centre_of(any_of(masks, part), _MIDDLE) for part in parts)
    return torch.cat([*nose, *mouth, face[0]], dim=1).flatten(1)


def _wears(masks: Tensor, label: Label) -> Tensor:
    return (masks == label).flatten(1).sum(dim=1) > 300


class Donors:
    def __init__(self, run: Run, faces: GeneratedFaces) -> None:
        """Only each face's pose and what it wears are kept in memory."""
        self._faces, self._poses = faces, torch.empty(len(faces), 5, device=run.device)
        self._wearing = {
            label: torch.empty(len(faces), dtype=torch.bool, device=run.device)
            for label in (Label.GLASSES, Label.HAT)
        }
        for part in run.batches(len(faces), "reading poses"):
            masks = self._masks(range(part.start, part.stop))
            self._poses[part] = _pose(masks)
            for label, wearing in self._wearing.items():
                wearing[part] = _wears(masks, label)
        self.nearest = 1  # a donor is one of this many neighbours in pose

    def _masks(self, rows: Sequence[int]) -> Tensor:
        return torch.from_numpy(self._faces[rows][1]).to(self._poses.device)

    def _choose(self, masks: Tensor, differing_in: Label | None = None) -> Tensor:
        distances = torch.cdist(_pose(masks), self._poses)
        if differing_in is not None:
            distances += 1e3 * (_wears(masks, differing_in)[:, None] == self._wearing[differing_in])
        count = min(self.nearest, len(self._faces))
        neighbours = distances.topk(count, largest=False, sorted=False).indices
        pick = torch.randint(count, (len(masks), 1), device=masks.device)
        return self._masks(neighbours.gather(1, pick)[:, 0].tolist())

    def _feature(self, masks: Tensor, part: tuple[Label, ...]) -> Tensor:
        donor = self._choose(masks)
        own = any_of(masks, part)
        (x, y), (to_x, to_y) = pixel_grid(masks), centre_of(own, _MIDDLE)
        from_x, from_y = centre_of(any_of(donor, part), _MIDDLE)
        if part == BROWS:  # raising or lowering them is half the point
            from_y = (from_y + to_y) / 2
        moved = look_up(donor, x + from_x - to_x, y + from_y - to_y)
        cleared = masks.masked_fill(own, Label.SKIN)
        return moved.where(any_of(moved, part) & (cleared == Label.SKIN), cleared)

    def _headwear(self, masks: Tensor, donor: Tensor) -> Tensor:
        part = (Label.HAIR, Label.HAT, Label.EARRING, *EARS)
        kept = any_of(masks, (Label.NOSE, Label.GLASSES, *EYES, *LIPS_AND_MOUTH))
        return donor.where((any_of(masks, part) | any_of(donor, part)) & ~kept, masks)

    def mouth(self, masks: Tensor) -> Tensor:
        return self._feature(masks, LIPS_AND_MOUTH)

    def nose(self, masks: Tensor) -> Tensor:
        return self._feature(masks, (Label.NOSE,))

    def brows(self, masks: Tensor) -> Tensor:
        return self._feature(masks, BROWS)

    def eyes(self, masks: Tensor) -> Tensor:
        return self._feature(masks, EYES)

    def glasses(self, masks: Tensor) -> Tensor:
        """On for a face without them, off for a face with them."""
        donor = self._choose(masks, differing_in=Label.GLASSES)
        spared = any_of(masks, FEATURES) & (masks != Label.NOSE)
        put_on = (donor == Label.GLASSES) & ~spared
        return donor.where(put_on | (masks == Label.GLASSES), masks)

    def hair(self, masks: Tensor) -> Tensor:
        return self._headwear(masks, self._choose(masks))

    def hat(self, masks: Tensor) -> Tensor:
        return self._headwear(masks, self._choose(masks, differing_in=Label.HAT))

    def everything(self, masks: Tensor) -> Tensor:
        return self._choose(masks)
