"""Parsers against masks that people drew."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import torch

from ..inversion.encode import parse_face
from ..models.model_set import ModelSet
from ..photo.face import Face
from ..photo.photo import Photo
from ..train.data import LabelledPhotos
from .metrics import accuracy, confusion_of, mean_iou, overlaps
from .report import Row


def mask_of_crop(models: ModelSet, crop: np.ndarray) -> np.ndarray:
    return parse_face(models, Photo(crop), Face.filling(len(crop))).mask


@torch.no_grad()
def measure_parsers(
    parsers: Mapping[str, Callable[[np.ndarray], np.ndarray]], folder: Path
) -> list[Row]:
    rows: dict[str, Row] = {}
    pairs = LabelledPhotos.in_folder(folder)
    for name, parse in parsers.items():
        confusion = np.sum([confusion_of(mask, parse(photo)) for photo, mask in pairs], axis=0)
        figures = {"mIoU": mean_iou(confusion), "accuracy": accuracy(confusion)}
        figures |= {label.name.lower(): iou for label, iou in overlaps(confusion).items()}
        for measure, value in figures.items():
            rows.setdefault(measure, {"measure": measure})[name] = value
    return list(rows.values())
