"""The parser stage. A DINOv2 teacher learns the few labelled photos, then labels many more."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor, nn

from ..labels import EYES, MASK_SIDE, MIRRORED, Label
from ..nets.latent import as_rows
from ..nets.layers import from_bytes, labels_of, one_hot, resize, to_bytes
from ..nets.parser import Parser
from .augment import degrade, mirror_some, recolour, reframe
from .data import LabelledPhotos, Photos, list_photos
from .latents import sample_w
from .logger import Losses
from .loop import Step, optimise
from .pools import pooled, validation_stream
from .pretrained import Dino, start_from_imagenet
from .run import Run
from .streams import Stream

_TEACHER_TIME_SHARE = 0.3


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
    labelled = pooled(run, "labelled", LabelledPhotos.in_folder(run.labelled))
    held_out = validation_stream(run)

    def losses(
        network: nn.Module, shares: dict[Stream, float], far_share: float
    ) -> Callable[[Step], Losses]:
        def at(step: Step) -> Losses:
            if step.validating and held_out:
                photos, masks = held_out.batch(step.number, step.batch)
                picture = from_bytes(photos)
            else:
                parts = (
                    stream.batch(step.number, max(1, int(share * step.batch)))
                    for stream, share in shares.items()
                )
                photos, masks = map(torch.cat, zip(*parts, strict=True))
                picture, masks = reframe(*mirror_some(from_bytes(photos), masks), far_share)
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
        losses(teacher, {labelled: 1}, far_share=0),
        run.preset.teacher,
        time_share=_TEACHER_TIME_SHARE,
        validate=held_out is not None,
    )

    folder = run.work / "parser-labels"
    run.make_once(folder / "whole", lambda: _label_all(run, teacher, folder))
    streams = [
        pooled(run, name, LabelledPhotos.with_masks(list_photos(photos), folder / f"{name}-masks"))
        for name, photos in _unlabelled(run, folder).items()
    ]
    shares = {labelled: 0.25} | dict.fromkeys(streams, 0.75 / len(streams))

    parser = teacher.parser  # the student starts from the teacher's convolutional half
    optimiser = torch.optim.AdamW(parser.parameters(), 2e-3, weight_decay=0.05, fused=True)
    optimise(
        run,
        "parser",
        parser,
        optimiser,
        losses(parser, shares, far_share=0.15),
        run.preset.parser,
        time_share=1 - _TEACHER_TIME_SHARE,
        validate=held_out is not None,
    )
    run.save(parser)


def label_losses(logits: Tensor, masks: Tensor, side: int) -> Losses:
    target = resize(one_hot(masks), side)
    log_probabilities = F.log_softmax(resize(logits.float(), side), dim=1)
    probabilities = log_probabilities.exp()
    overlap, total = (
        (probabilities * target).sum(dim=(0, 2, 3)),
        (probabilities + target).sum(dim=(0, 2, 3)),
    )
    return {
        "labels": -(log_probabilities * target).sum(dim=1).mean(),
        "dice": 1 - ((2 * overlap + 1) / (total + 1)).mean(),
    }


def _unlabelled(run: Run, folder: Path) -> dict[str, Path]:
    return {"generated": folder / "generated"} | ({"photos": run.photos} if run.photos else {})


@torch.no_grad()
def _label_all(run: Run, teacher: Teacher, folder: Path) -> None:
    _generate(run, folder / "generated")
    for name, photos in _unlabelled(run, folder).items():
        (masks := folder / f"{name}-masks").mkdir(exist_ok=True)
        paths = list_photos(photos)
        batches = run.each_batch(Photos(paths, MASK_SIDE), f"labelling {name}")
        labelled = (mask for (pixels,) in batches for mask in _label(run, teacher, pixels))
        for path, mask in zip(paths, labelled, strict=True):
            Image.fromarray(mask).save(masks / f"{path.stem}.png")
    (folder / "whole").touch()


def _generate(run: Run, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for part in run.batches(run.preset.generated_for_parser, "generating faces"):
        latent = as_rows(sample_w(run.generator, part.stop - part.start))
        with run.mixed_precision():
            photos = to_bytes(resize(run.generator(latent), MASK_SIDE)).cpu().numpy()
        for index, pixels in enumerate(photos, part.start):
            Image.fromarray(pixels).save(folder / f"{index}.png", compress_level=1)


def _label(run: Run, teacher: Teacher, pixels: Tensor) -> np.ndarray:
    picture = from_bytes(pixels)
    with run.mixed_precision():
        mirrored = teacher(picture.flip(-1)).flip(-1)[:, MIRRORED.tolist()]
        logits = (teacher(picture) + mirrored).float() / 2
    # The published masks mark eyes behind clear lenses only at times. Lean to marking them.
    logits[:, list(EYES)] += 1.5 * (logits.softmax(dim=1)[:, Label.GLASSES, None] > 0.3)
    return labels_of(logits, MASK_SIDE).cpu().numpy()
