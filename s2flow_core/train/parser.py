"""The parser stage. A DINOv2 teacher learns the few labelled photos, then labels many more."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..labels import EYES, MASK_SIDE, MIRRORED, Label
from ..nets.encoder import ENCODER_SIDE
from ..nets.latent import as_rows
from ..nets.layers import from_bytes, labels_of, one_hot, resize, to_bytes
from ..nets.parser import Parser
from .augment import degrade, mirror_some, recolour, reframe
from .data import list_photos, read_labelled, read_photos
from .journal import Losses
from .latents import sample_w
from .loop import Step, optimise
from .pretrained import Dino, start_from_imagenet
from .run import Run

_TEACHER_TIME_SHARE = 0.3
_RARE = (Label.GLASSES, Label.HAT, Label.EARRING, Label.NECKLACE)


class Pool(NamedTuple):
    photos: Tensor
    masks: Tensor
    odds: Tensor

    @classmethod
    def of(cls, photos: Tensor, masks: Tensor) -> "Pool":
        """Photos with a rare label are drawn more often."""
        odds = torch.ones(len(masks), device=masks.device)
        for label in _RARE:
            present = (masks[:, ::4, ::4] == label).flatten(1).sum(dim=1) > 4
            odds += present * 0.15 / present.float().mean().clamp(min=0.05)
        return cls(photos, masks, odds)

    @classmethod
    def read(cls, folder: Path, run: Run) -> "Pool":
        return cls.of(*(data.to(run.device) for data in read_labelled(folder)))

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
        chosen = torch.multinomial(self.odds, count, replacement=True)
        return resize(from_bytes(self.photos[chosen]), MASK_SIDE), self.masks[chosen]


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.dino = Dino()
        self.parser = Parser()
        self.bridge = nn.Conv2d(Dino.WIDTH, 256, 1)
        start_from_imagenet(self.parser.trunk)

    def forward(self, picture: Tensor) -> Tensor:
        fine, middle, coarse = self.parser.trunk(picture)
        patches = self.dino(picture, coarse.shape[-1])
        return self.parser.decode(fine, middle, coarse + self.bridge(patches))


def train_parser(run: Run) -> None:
    assert run.labelled
    labelled = Pool.read(run.labelled, run)
    held_out = Pool.read(run.validation, run) if run.validation else None

    def losses(
        network: nn.Module, draw: Callable[[], list[tuple[Tensor, Tensor]]], far_share: float
    ) -> Callable[[Step], Losses]:
        def at(step: Step) -> Losses:
            if step.validating and held_out:
                picture, masks = held_out.draw(run.preset.parser.batch)
            else:
                picture, masks = (torch.cat(parts) for parts in zip(*draw(), strict=True))
                picture, masks = reframe(*mirror_some(picture, masks), far_share)
                picture = degrade(recolour(picture))
            with run.mixed_precision():
                logits = network(picture)
            step.sheet = [picture, masks, labels_of(logits, logits.shape[-1])]
            return label_losses(logits, masks, MASK_SIDE // 2)

        return at

    teacher = run.place(Teacher())
    head = [*teacher.parser.parameters(), *teacher.bridge.parameters()]
    groups: list[dict[str, Any]] = [
        {"params": head},
        {"params": list(teacher.dino.parameters()), "lr": 4e-5},
    ]
    optimise(
        run,
        "parser-teacher",
        teacher,
        torch.optim.AdamW(groups, 2e-3, weight_decay=0.05, fused=True),
        losses(teacher, lambda: [labelled.draw(run.preset.teacher.batch)], far_share=0),
        run.preset.teacher,
        _TEACHER_TIME_SHARE,
        validate=held_out is not None,
    )

    unlabelled = [_generate(run)]
    if run.photos:
        unlabelled.append(read_photos(list_photos(run.photos), ENCODER_SIDE).to(run.device))
    pools = [Pool.of(photos, _label(run, teacher, photos)) for photos in unlabelled]
    batch = run.preset.parser.batch
    share = max(1, 3 * batch // 4 // len(pools))

    def draw() -> list[tuple[Tensor, Tensor]]:
        return [labelled.draw(max(1, batch // 4)), *(pool.draw(share) for pool in pools)]

    parser = teacher.parser  # the student starts from the teacher's convolutional half
    optimiser = torch.optim.AdamW(parser.parameters(), 2e-3, weight_decay=0.05, fused=True)
    optimise(
        run,
        "parser",
        parser,
        optimiser,
        losses(parser, draw, far_share=0.15),
        run.preset.parser,
        1 - _TEACHER_TIME_SHARE,
        validate=held_out is not None,
    )
    run.save(parser)


def label_losses(logits: Tensor, masks: Tensor, side: int) -> Losses:
    target = resize(one_hot(masks), side)
    log_odds = F.log_softmax(resize(logits.float(), side), dim=1)
    odds = log_odds.exp()
    overlap, total = (odds * target).sum(dim=(0, 2, 3)), (odds + target).sum(dim=(0, 2, 3))
    return {
        "labels": -(log_odds * target).sum(dim=1).mean(),
        "dice": 1 - ((2 * overlap + 1) / (total + 1)).mean(),
    }


@torch.no_grad()
def _generate(run: Run) -> Tensor:
    photos = []
    for part in run.batches(run.preset.generated_for_parser, "generating faces"):
        latent = as_rows(sample_w(run.generator, part.stop - part.start))
        with run.mixed_precision():
            photos.append(to_bytes(resize(run.generator(latent), MASK_SIDE)))
    return torch.cat(photos)


@torch.no_grad()
def _label(run: Run, teacher: Teacher, photos: Tensor) -> Tensor:
    masks = []
    for part in run.batches(len(photos), "labelling"):
        picture = resize(from_bytes(photos[part]), MASK_SIDE)
        with run.mixed_precision():
            mirrored = teacher(picture.flip(-1)).flip(-1)[:, MIRRORED.tolist()]
            logits = (teacher(picture) + mirrored).float() / 2
        # The published masks mark eyes behind clear lenses only at times. Lean to marking them.
        logits[:, list(EYES)] += 1.5 * (logits.softmax(dim=1)[:, Label.GLASSES, None] > 0.3)
        masks.append(labels_of(logits, MASK_SIDE))
    return torch.cat(masks)
