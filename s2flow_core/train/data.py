"""Outside data, read one photo at a time from folders that the user names."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from ..errors import FileError
from ..labels import BROWS, EARS, EYES, LABEL_COUNT, MASK_SIDE, MIRRORED

Example = tuple[Any, ...]
"""Arrays and numbers, each of which a batch stacks."""

# CelebAMask-HQ has one file for each part, painted in this order from label 1.
_PARTS = [
    "skin",
    "nose",
    "eye_g",
    "l_eye",
    "r_eye",
    "l_brow",
    "r_brow",
    "l_ear",
    "r_ear",
    "mouth",
    "u_lip",
    "l_lip",
    "hair",
    "hat",
    "ear_r",
    "neck_l",
    "neck",
    "cloth",
]


class Examples(Protocol):
    def __len__(self) -> int: ...

    def __getitem__(self, index: int, /) -> Example: ...


@dataclass
class Photos:
    """Each is side×side×3 bytes."""

    paths: Sequence[Path]
    side: int

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> tuple[np.ndarray]:
        return (read_square(self.paths[index], self.side),)


@dataclass
class LabelledPhotos:
    """Each is 512 px, with its label ids."""

    paths: Sequence[Path]
    mask_of: Callable[[Path], np.ndarray]

    @classmethod
    def in_folder(cls, folder: Path) -> "LabelledPhotos":
        """With `images/` and `masks/`, or in CelebAMask-HQ's own layout."""
        if (parts := folder / "CelebAMask-HQ-mask-anno").is_dir():
            return cls(list_photos(folder / "CelebA-HQ-img"), partial(_merged_parts, parts))
        return cls.with_masks(list_photos(folder / "images"), folder / "masks")

    @classmethod
    def with_masks(cls, paths: Sequence[Path], masks: Path) -> "LabelledPhotos":
        return cls(paths, partial(_read_mask, masks))

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        path = self.paths[index]
        return read_square(path, MASK_SIDE), _sides_by_position(self.mask_of(path))

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        return (self[index] for index in range(len(self)))


def list_photos(folder: Path) -> list[Path]:
    paths = sorted(p for p in folder.glob("*") if p.suffix.lower() in {".jpg", ".jpeg", ".png"})
    if not paths:
        raise FileError(f"{folder} has no JPEG or PNG photos.")
    return paths


@contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as image:
            yield image
    except OSError as error:
        raise FileError(f"Cannot read the training data in {path}: {error}") from error


def read_pixels(path: Path, mode: str = "RGB") -> np.ndarray:
    with opened(path) as image:
        return np.array(image.convert(mode))


def read_square(path: Path, side: int) -> np.ndarray:
    with opened(path) as image:
        return np.array(image.convert("RGB").resize((side, side), Image.Resampling.LANCZOS))


def read_attributes(path: Path, photos: Sequence[Path], names: Sequence[str]) -> Tensor:
    """For each photo, whether CelebA's attribute file gives it each of the named attributes."""
    wanted = {photo.stem for photo in photos}
    try:
        with path.open() as lines:
            _, header = lines.readline(), lines.readline().split()
            columns = [1 + header.index(name) for name in names]
            rows = {
                stem: [row[column] == "1" for column in columns]
                for row in map(str.split, lines)
                if row and (stem := Path(row[0]).stem) in wanted
            }
        return torch.tensor([rows[photo.stem] for photo in photos])
    except KeyError as error:
        raise FileError(f"{path} has no row for photo {error}.") from error
    except (OSError, ValueError, IndexError) as error:
        raise FileError(f"{path} is not a readable CelebA attribute file: {error}") from error


def _merged_parts(parts: Path, photo: Path) -> np.ndarray:
    number, mask = int(photo.stem), np.zeros((MASK_SIDE, MASK_SIDE), np.uint8)
    for label, part in enumerate(_PARTS, start=1):
        if (path := parts / str(number // 2000) / f"{number:05}_{part}.png").exists():
            mask[_read_ids(path, "L") > 0] = label
    return mask


def _read_mask(masks: Path, photo: Path) -> np.ndarray:
    path = masks / f"{photo.stem}.png"
    mask = _read_ids(path, None)
    if mask.ndim != 2 or mask.max() >= LABEL_COUNT:
        raise FileError(f"{path} is not a mask of label ids from 0 to {LABEL_COUNT - 1}.")
    return mask


def _sides_by_position(mask: np.ndarray) -> np.ndarray:
    """A few published masks have left and right the wrong way round."""
    for left, right in (EYES, BROWS, EARS):
        left_x, right_x = np.nonzero(mask == left)[1], np.nonzero(mask == right)[1]
        if len(left_x) and len(right_x) and left_x.mean() < right_x.mean():
            mask = np.where((mask == left) | (mask == right), MIRRORED[mask], mask)
    return mask


def _read_ids(path: Path, mode: str | None) -> np.ndarray:
    with opened(path) as image:
        converted = image.convert(mode) if mode else image
        return np.array(converted.resize((MASK_SIDE, MASK_SIDE), Image.Resampling.NEAREST))
