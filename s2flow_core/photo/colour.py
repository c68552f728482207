"""Colour profiles, by LittleCMS."""

import io
from collections.abc import Callable
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageCms

from .primaries import Chromaticities, to_xyz

Model = Literal["L", "RGB", "CMYK"]

_SPACES = {"L": b"GRAY", "RGB": b"RGB ", "CMYK": b"CMYK"}
_INTENT = ImageCms.Intent.RELATIVE_COLORIMETRIC
_FLAGS = ImageCms.Flags.BLACKPOINTCOMPENSATION
_TAG_TABLE, _TAG_BYTES = 132, 12


def image_of(samples: np.ndarray, mode: str) -> Image.Image:
    size, data = (samples.shape[1], samples.shape[0]), np.ascontiguousarray(samples).data
    return Image.frombuffer(mode, size, data, "raw", mode, 0, 1)  # type: ignore[arg-type]


def samples_of(image: Image.Image) -> np.ndarray:
    return np.atleast_3d(np.asarray(image))


@lru_cache(4)
def converter(
    model: Model, profile: bytes | None, to_srgb: bool
) -> Callable[[np.ndarray], np.ndarray]:
    """From H×W×C bytes in a profile to sRGB bytes, or back."""
    order = 1 if to_srgb else -1
    source, target = (model, "RGB")[::order]
    if profile is None:
        return lambda samples: samples_of(image_of(samples, source).convert(target))
    first, second = (ImageCms.ImageCmsProfile(io.BytesIO(profile)), _srgb())[::order]
    transform = ImageCms.buildTransform(first, second, source, target, _INTENT, _FLAGS)
    return lambda samples: samples_of(transform.apply(image_of(samples, source)))


def usable(profile: object, model: Model) -> bytes | None:
    """Viewers ignore a profile that is broken or is for another kind of pixel, and so do we."""
    if not (isinstance(profile, bytes) and profile[16:20] == _SPACES[model]):
        return None
    try:
        converter(model, profile, to_srgb=True), converter(model, profile, to_srgb=False)
    except (OSError, ImageCms.PyCMSError):
        return None
    return profile


@lru_cache(4)
def is_srgb(profile: bytes | None) -> bool:
    """By what it does, since sRGB's profiles go by many names."""
    probe = np.random.default_rng(0).integers(0, 256, (1, 512, 3), np.uint8)
    return bool(
        np.abs(converter("RGB", profile, to_srgb=True)(probe) - probe.astype(int)).max() <= 1
    )


def srgb_profile() -> bytes:
    return _srgb().tobytes()


def rgb_profile(name: str, primaries: Chromaticities, gamma: float | None = None) -> bytes:
    """sRGB's profile with other primaries, and perhaps another curve. A name has 13 letters."""
    profile = bytearray(srgb_profile())

    def put(tag: bytes, offset: int, numbers: ArrayLike) -> None:
        fixed = np.rint(np.multiply(numbers, 2**16)).astype(">i4").tobytes()
        start = tag_start(bytes(profile), tag) + offset
        profile[start : start + len(fixed)] = fixed

    for tag, colourant in zip((b"rXYZ", b"gXYZ", b"bXYZ"), to_xyz(primaries).T, strict=True):
        put(tag, 8, colourant)
    if gamma:
        for tag in (b"rTRC", b"gTRC", b"bTRC"):
            put(tag, 12, [gamma, 1, 0, 0, 0])
    old_name, new_name = (text.encode("utf-16-be") for text in ("sRGB built-in", f"{name:13.13}"))
    return bytes(profile.replace(old_name, new_name))


def tag_start(profile: bytes, tag: bytes) -> int:
    """Where a tag's data lies, or 0."""
    count = int.from_bytes(profile[_TAG_TABLE - 4 : _TAG_TABLE])
    entries = range(_TAG_TABLE, len(profile), _TAG_BYTES)[:count]
    found = (profile[at + 4 : at + 8] for at in entries if profile[at : at + 4] == tag)
    return int.from_bytes(next(found, b""))


@lru_cache(1)
def _srgb() -> ImageCms.ImageCmsProfile:
    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
