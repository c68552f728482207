"""The parser against masks that people drew."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from ..labels import LABEL_COUNT, Label
from ..models.compact import CompactModels
from ..train.data import read_labelled
from .metrics import Measurement


@torch.no_grad()
def measure_parser(models: CompactModels, folder: Path) -> Iterator[Measurement]:
    confusion = np.zeros((LABEL_COUNT, LABEL_COUNT))
    for photo, mask in zip(*read_labelled(folder), strict=True):
        np.add.at(confusion, (mask.numpy(), models.parse(photo.numpy())), 1)
    agreed = confusion.diagonal()
    union = confusion.sum(axis=0) + confusion.sum(axis=1) - agreed
    for label in Label:
        if union[label]:
            yield label.name.lower(), "IoU", agreed[label] / union[label]
            yield "all", "IoU", agreed[label] / union[label]
    yield "all", "accuracy", agreed.sum() / confusion.sum()
