"""The user's photo: sRGB bytes to edit, and all else that an export gives back."""

import io
import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import IO

import numpy as np

from ..destination import writing
from ..errors import FileError
from .decode import decode, open_file, reading
from .encode import FORMATS, LAYERED_FORMATS, WRITE_SUFFIXES, JpegQuality, can_hold, encode
from .metadata import GENERATED, Metadata, read_metadata
from .raster import Raster, as_bytes
from .toning import toning_of

StrPath = str | os.PathLike[str]


@dataclass(frozen=True, eq=False)
class Photo:
    """The defaults describe pixels that came from the generator and not from a file."""

    pixels: np.ndarray = field(repr=False)  # H×W×3 sRGB bytes, upright
    native: Raster | None = field(default=None, repr=False)
    metadata: Metadata = field(default=GENERATED, repr=False)
    quality: JpegQuality | None = field(default=None, repr=False)
    path: Path | None = None

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    @property
    def raster(self) -> Raster:
        return self.native or Raster(self.pixels)

    @cached_property
    def toning(self) -> np.ndarray | None:
        """If it is black and white or toned, whether or not its file says so."""
        return toning_of(self.pixels)

    @cached_property
    def alpha(self) -> np.ndarray | None:
        """As bytes."""
        return None if self.raster.alpha is None else as_bytes(self.raster.alpha)

    @cached_property
    def lossless(self) -> tuple[str, bytes]:
        """With the metadata that may be shared. Made once, since every autosave needs it."""
        return self.encoded(self.metadata.shared())

    def encoded(self, metadata: Metadata) -> tuple[str, bytes]:
        """A suffix and a file that holds its pixels exactly."""
        suffix, file = ".png" if can_hold("PNG", self.raster) else ".tif", io.BytesIO()
        encode(file, FORMATS[suffix], self.raster, metadata, quickly=True)
        return suffix, file.getvalue()

    def raster_for(self, path: Path) -> Raster:
        """Its own pixels, or sRGB ones for a format that cannot hold those."""
        if can_hold((FORMATS | LAYERED_FORMATS)[path.suffix.lower()], self.raster):
            return self.raster
        return Raster(self.pixels, self.alpha)

    def has_same_pixels(self, other: "Photo") -> bool:
        return self is other or np.array_equal(self.pixels, other.pixels)

    def check_not_own_file(self, path: Path) -> None:
        if path.is_file() and self._came_from(path):
            raise FileError(f"{path} is the photo being edited. Choose another name.")

    def _came_from(self, path: Path) -> bool:
        if self.native is None:
            return False
        if self.path and self.path.exists():
            return path.samefile(self.path)
        # A project names no file, and a file can be moved, so it is known by what it holds.
        with suppress(FileError), reading(path), path.open("rb") as file:
            header = open_file(file)
            # An export of the unedited photo has its pixels too, but a mark that the photo lacks.
            marks = (None, self.metadata.source_type)
            if (
                sorted(header.size) == sorted(self.size)
                and read_metadata(header).source_type in marks
            ):
                return np.array_equal(decode(header, file)[0].colours, self.native.colours)
        return False


def read_photo(path: StrPath) -> Photo:
    with reading(path), Path(path).open("rb") as file:
        return replace(decode_photo(file, path), path=Path(path).resolve())


def decode_photo(file: IO[bytes], name: StrPath) -> Photo:
    with reading(name):
        raster, metadata, quality = decode(open_file(file), file)
        return Photo(raster.to_srgb(), raster, metadata, quality)


def write_photo(
    raster: Raster, metadata: Metadata, path: Path, quality: JpegQuality | int | None = None
) -> None:
    with writing(path, WRITE_SUFFIXES) as file:
        encode(file, FORMATS[path.suffix.lower()], raster, metadata, quality)
