"""Outside data, read from folders that the user names."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from tqdm import tqdm

from ..errors import FileError
from ..labels import BROWS, EARS, EYES, LABEL_COUNT, MASK_SIDE, MIRRORED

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


def list_photos(folder: Path) -> list[Path]:
    paths = sorted(p for p in folder.glob("*") if p.suffix.lower() in {".jpg", ".jpeg", ".png"})
    if not paths:
        raise FileError(f"{folder} has no JPEG or PNG photos.")
    return paths


def read_photos(paths: Sequence[Path], side: int) -> Tensor:
    """N×side×side×3 bytes."""
    return _read_all(lambda path: _read_photo(path, side), paths, "reading photos")


def _read_photo(path: Path, side: int) -> np.ndarray:
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB").resize((side, side), Image.Resampling.LANCZOS))


def read_labelled(folder: Path) -> tuple[Tensor, Tensor]:
    paths, read_mask = _labelled(folder)
    masks = _read_all(read_mask, paths, "reading masks")
    return read_photos(paths, MASK_SIDE), masks


def labelled_photos(folder: Path) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """One at a time."""
    paths, read_mask = _labelled(folder)
    return ((_read_photo(path, MASK_SIDE), read_mask(path)) for path in paths)


def _labelled(folder: Path) -> tuple[list[Path], Callable[[Path], np.ndarray]]:
    """Photos, and a reader of their label ids: `images/` and `masks/`, or CelebAMask-HQ's own."""
    parts = folder / "CelebAMask-HQ-mask-anno"
    paths = list_photos(folder / ("CelebA-HQ-img" if parts.is_dir() else "images"))

    def merge_parts(photo: Path) -> np.ndarray:
        number, mask = int(photo.stem), np.zeros((MASK_SIDE, MASK_SIDE), np.uint8)
        for label, part in enumerate(_PARTS, start=1):
            if (path := parts / str(number // 2000) / f"{number:05}_{part}.png").exists():
                mask[_read_ids(path, "L") > 0] = label
        return mask

    def read_mask(photo: Path) -> np.ndarray:
        path = folder / "masks" / f"{photo.stem}.png"
        mask = _read_ids(path, None)
        if mask.ndim != 2 or mask.max() >= LABEL_COUNT:
            raise FileError(f"{path} is not a mask of label ids from 0 to {LABEL_COUNT - 1}.")
        return mask

    read = merge_parts if parts.is_dir() else read_mask
    return paths, lambda photo: _sides_by_position(read(photo))


def read_attributes(path: Path, photos: Sequence[Path], names: Sequence[str]) -> Tensor:
    """For each photo, whether CelebA's attribute file gives it each of the named attributes."""
    try:
        _, header, *lines = path.read_text().splitlines()
        columns = [header.split().index(name) for name in names]
        rows = {Path(row[0]).stem: row[1:] for row in map(str.split, lines) if row}
        return torch.tensor([[rows[p.stem][column] == "1" for column in columns] for p in photos])
    except KeyError as error:
        raise FileError(f"{path} has no row for photo {error}.") from error
    except (OSError, ValueError, IndexError) as error:
        raise FileError(f"{path} is not a readable CelebA attribute file: {error}") from error


def _sides_by_position(mask: np.ndarray) -> np.ndarray:
    """A few published masks have left and right the wrong way round."""
    for left, right in (EYES, BROWS, EARS):
        left_x, right_x = np.nonzero(mask == left)[1], np.nonzero(mask == right)[1]
        if len(left_x) and len(right_x) and left_x.mean() < right_x.mean():
            mask = np.where((mask == left) | (mask == right), MIRRORED[mask], mask)
    return mask


def _read_ids(path: Path, mode: str | None) -> np.ndarray:
    with Image.open(path) as image:
        converted = image.convert(mode) if mode else image
        return np.asarray(converted.resize((MASK_SIDE, MASK_SIDE), Image.Resampling.NEAREST))


def _read_all(read: Callable[[Path], np.ndarray], paths: Sequence[Path], what: str) -> Tensor:
    try:
        with ThreadPoolExecutor() as pool:
            arrays = list(tqdm(pool.map(read, paths), what, len(paths), mininterval=1))
    except OSError as error:
        raise FileError(f"Cannot read the training data: {error}") from error
    return torch.from_numpy(np.stack(arrays))
