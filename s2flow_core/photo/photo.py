"""The user's photo: reading it upright, and writing it back with new pixels."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from ..atomic import replacing
from ..errors import FileError

StrPath = str | os.PathLike[str]

# Only these are tried: some of Pillow's other readers hand the file to another program.
_READABLE = ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "BMP")
READ_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".avif", ".bmp")
_JPEG = {"quality": 95, "subsampling": 0}
_TIFF = {"compression": "tiff_adobe_deflate"}
_WRITE_OPTIONS: dict[str, dict[str, Any]] = {
    ".png": {"compress_level": 3},
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".tif": _TIFF,
    ".tiff": _TIFF,
    ".webp": {"lossless": True, "exact": True},
}
WRITE_SUFFIXES = tuple(_WRITE_OPTIONS)


@dataclass(frozen=True, eq=False)
class Photo:
    pixels: np.ndarray = field(repr=False)  # H×W×3 bytes, upright
    alpha: np.ndarray | None = field(default=None, repr=False)
    profile: bytes | None = field(default=None, repr=False)
    grey: bool = False
    path: Path | None = None

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    @cached_property
    def png(self) -> bytes:
        """Encoded once, since every save and autosave of a project needs it."""
        buffer = io.BytesIO()
        self.to_image().save(buffer, "PNG", compress_level=1, icc_profile=self.profile)
        return buffer.getvalue()

    def to_image(self) -> Image.Image:
        image = Image.fromarray(self.pixels).convert("L" if self.grey else "RGB")
        if self.alpha is not None:
            image.putalpha(Image.fromarray(self.alpha))
        return image

    def has_same_pixels(self, other: "Photo") -> bool:
        return self is other or np.array_equal(self.pixels, other.pixels)

    def check_not_own_file(self, path: Path) -> None:
        if self.path and self.path.exists() and path.exists() and path.samefile(self.path):
            raise FileError(f"{path} is the photo being edited. Choose another name.")


@contextmanager
def open_image(path: Path, source: BinaryIO | None = None) -> Iterator[Image.Image]:
    """The upright image, with every way of failing turned into a message."""
    try:
        with Image.open(source or path, formats=_READABLE) as image:
            ImageOps.exif_transpose(image, in_place=True)
            yield image
    except UnidentifiedImageError as error:
        kinds = "JPEG, PNG, WebP, TIFF, AVIF or BMP"
        raise FileError(f"Cannot read {path}: it is not a {kinds} image.") from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise FileError(f"Cannot read {path}: {reason_for(error)}.") from error


def read_photo(path: StrPath) -> Photo:
    return replace(decode_photo(None, Path(path)), path=Path(path).resolve())


def decode_photo(source: BinaryIO | None, path: Path) -> Photo:
    """From `source` if there is one; `path` then only names it in messages."""
    with open_image(path, source) as image:
        profile = image.info.get("icc_profile")
        grey = Image.getmodebase(image.mode) == "L" and image.mode != "P"
        if image.mode.startswith("I;16"):  # Pillow's own conversion clips instead of scaling
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        elif image.mode in {"I", "F"}:
            raise ValueError("32-bit images are not supported")
        elif image.mode == "CMYK" and profile:
            image, profile = _to_srgb(image, profile), None
        if image.has_transparency_data:
            both = np.asarray(image.convert("RGBA"))
            pixels, alpha = both[..., :3].copy(), both[..., 3].copy()
        else:
            pixels, alpha = np.asarray(image.convert("RGB")), None
    return Photo(pixels, alpha, profile, grey)


def check_destination(path: Path, suffixes: tuple[str, ...] = WRITE_SUFFIXES) -> None:
    """Lets callers refuse a hopeless path before any slow work."""
    if path.suffix.lower() not in suffixes:
        raise FileError(f"Cannot write {path}: its name must end in {', '.join(suffixes)}.")
    if not path.parent.is_dir():
        raise FileError(f"Cannot write {path}: the folder {path.parent} does not exist.")


def write_photo(photo: Photo, path: StrPath) -> None:
    image, suffix = photo.to_image(), Path(path).suffix.lower()
    if photo.alpha is not None and _WRITE_OPTIONS.get(suffix) is _JPEG:
        flat = Image.new(image.mode.removesuffix("A"), image.size, "white")
        flat.paste(image, mask=image.getchannel("A"))
        image = flat
    # WebP is always RGB, which a grey profile cannot describe.
    profile = None if photo.grey and suffix == ".webp" else photo.profile
    save_image(image, Path(path), icc_profile=profile)


def save_image(image: Image.Image, path: Path, **options: Any) -> None:
    check_destination(path)
    try:
        with replacing(path) as scratch:
            image.save(scratch, **_WRITE_OPTIONS[path.suffix.lower()], **options)
    except (OSError, ValueError) as error:
        raise FileError(f"Cannot write {path}: {reason_for(error)}.") from error


def _to_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
    transform = ImageCms.ImageCmsTransform(
        source, ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")), "CMYK", "RGB"
    )
    return transform.apply(image)


def reason_for(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error).rstrip(".")
