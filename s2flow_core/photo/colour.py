"""Colour profiles, by LittleCMS."""

import io
import struct
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from PIL import Image, ImageCms

Model = Literal["L", "RGB", "CMYK"]

_SPACES = {"L": b"GRAY", "RGB": b"RGB ", "CMYK": b"CMYK"}
_INTENT = ImageCms.Intent.RELATIVE_COLORIMETRIC
_FLAGS = ImageCms.Flags.BLACKPOINTCOMPENSATION

# Codes of ITU-T H.273, which HEIC and AVIF may give in place of a profile.
_SRGB_PRIMARIES = (1, 2)
_HDR_TRANSFERS = (16, 18)
_D50 = np.array([0.9642, 1, 0.8249])
_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)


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


def profile_for(codes: Mapping[str, Any]) -> bytes | None:
    """For libheif's account of a file's colour codes: sRGB's profile with other primaries."""
    if codes["transfer_characteristics"] in _HDR_TRANSFERS:
        raise ValueError("it is an HDR picture (PQ or HLG). Convert it to standard range first")
    if codes["color_primaries"] in _SRGB_PRIMARIES:
        return None
    x, y = (
        np.array([codes[f"color_primary_{c}_{axis}"] for c in ("red", "green", "blue", "white")])
        for axis in "xy"
    )
    if not y.all():
        return None
    primaries, white = np.hsplit(np.stack([x, y, 1 - x - y]) / y, [3])
    to_xyz = primaries * np.linalg.solve(primaries, white).T
    gains = (_BRADFORD @ _D50)[:, None] / (_BRADFORD @ white)
    colourants = np.linalg.solve(_BRADFORD, gains * _BRADFORD @ to_xyz).T

    profile = bytearray(_srgb().tobytes())
    for tag, colourant in zip((b"rXYZ", b"gXYZ", b"bXYZ"), colourants, strict=True):
        (start,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, start + 8, *np.rint(colourant * 2**16).astype(int))
    old_name, name = (text.encode("utf-16-be") for text in ("sRGB built-in", "RGB, by codes"))
    return bytes(profile.replace(old_name, name))


@lru_cache(1)
def _srgb() -> ImageCms.ImageCmsProfile:
    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
