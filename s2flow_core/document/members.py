"""The members of a project's zip: their limits, and reading and making them."""

import io
import json
import re
import zipfile
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL import Image

from ..labels import MASK_SIDE, WIDE_SIDE
from ..masks.borrowing import LARGEST

MANIFEST = "project.json"
# In MiB. Any mask or part fits, however badly it compresses.
_LARGEST = {r".*tuning\.safetensors": 32, r"parts/.*\.png": 16, r".*\.png": 4, r"(?s).*": 1}
_MOST = {"masks": 1000, "parts": 200, "looks": 1000, "sliders": 1000}


def check_sizes(sizes: Mapping[str, int]) -> None:
    """Of every member but the photo. Writing and reading both ask, so that they agree."""
    for name, size in sizes.items():
        limit = next(mib for pattern, mib in _LARGEST.items() if re.fullmatch(pattern, name))
        check_size(name, size, limit << 20)
    held = Counter(name.partition("/")[0] for name in {x.partition(".")[0] for x in sizes})
    for folder, most in _MOST.items():
        if held[folder] > most:
            raise ValueError(f"it is past the limit of {most:,} {folder}")


def check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise ValueError(f"{name} is larger than its limit of {limit >> 20} MiB")


def png_of(pixels: np.ndarray) -> bytes:
    Image.fromarray(pixels).save(png := io.BytesIO(), "PNG", compress_level=3)
    return png.getvalue()


class Members:
    """They are read by name into memory, never extracted."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.sizes = {member.filename: member.file_size for member in archive.infolist()}
        for member in archive.infolist():  # other methods inflate without bound
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError(f"{member.filename} is neither stored nor deflated")

    def read(self, name: str, first: int | None = None) -> bytes:
        with self._archive.open(name) as file:  # its stated size may be less than it inflates to
            return file.read(min(self.sizes[name], first or self.sizes[name]))

    def json(self, name: str) -> Any:
        check_sizes({name: self.sizes.get(name, 0)})
        return json.loads(self.read(name))

    def mask(self, name: str) -> np.ndarray:
        """Read-only, and so shared by every Edit that is given it."""
        with self._png(name) as image:
            if image.size not in ((MASK_SIDE, MASK_SIDE), (WIDE_SIDE, WIDE_SIDE)):
                raise ValueError(f"{name} is not of a mask's size")
            mask = np.array(image)
        mask.flags.writeable = False
        return mask

    def picture(self, name: str) -> np.ndarray:
        with self._png(name) as image:
            if max(image.size) > LARGEST:
                raise ValueError(f"{name} is past the limit of {LARGEST} px a side")
            return np.asarray(image)

    def _png(self, name: str) -> Image.Image:
        return Image.open(io.BytesIO(self.read(name)), formats=["PNG"])
