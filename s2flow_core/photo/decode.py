"""Reading an image file: upright, at its own depth and in its own colours."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import IO, Any

import cv2
import numpy as np
from PIL import Image, JpegImagePlugin, TiffImagePlugin, UnidentifiedImageError
from PIL.ExifTags import Base

from ..errors import FileError, reason_for
from .avif import with_one_property_list
from .colour import rgb_profile, samples_of, usable
from .colour_codes import Codes, codes_in_png, codes_in_profile, with_codes
from .encode import JpegQuality
from .foreign import refuse_foreign
from .metadata import Metadata, read_metadata, read_orientation
from .primaries import ADOBE_RGB
from .raster import Raster, rescaled

MAX_PIXELS, MAX_SIDE, MAX_BYTES = 250_000_000, 32_000, 2**31 - 1
READ_SUFFIXES = (
    *(".jpg", ".jpeg", ".mpo", ".png", ".webp", ".tif", ".tiff"),
    *(".heic", ".heif", ".hif", ".avif", ".bmp"),
)
# Only these are tried: some of Pillow's other readers hand the file to another program.
_READERS = ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF", "BMP")
_TOO_LARGE = f"it is past the limit of {MAX_PIXELS // 10**6} megapixels and {MAX_SIDE:,} px a side"
_FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}  # from EXIF orientation to cv2.flip's code
_PNG_DEPTH_BYTE = 24
_ADOBE_GAMMA = 563 / 256
_PREMULTIPLIED, _WHITE_IS_ZERO = (1,), 0


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Turns every way that decoders fail into a message."""
    try:
        yield
    except UnidentifiedImageError as error:
        kinds = "JPEG, PNG, WebP, TIFF, HEIC, AVIF or BMP"
        raise FileError(f"Cannot read {name}: it is not a readable {kinds} image.") from error
    except Image.DecompressionBombError as error:
        raise FileError(f"Cannot read {name}: {_TOO_LARGE}.") from error
    except (
        *(OSError, ValueError, SyntaxError, RuntimeError, EOFError),
        *(TypeError, IndexError, OverflowError, MemoryError, cv2.error),
    ) as error:
        raise FileError(f"Cannot read {name}: {reason_for(error)}.") from error


def open_header(file: IO[bytes]) -> Image.Image:
    """Decodes no pixel, so that a file past the limits is refused at once."""
    _prepare_libraries()
    refuse_foreign(file)
    image = Image.open(with_one_property_list(file), formats=_READERS)
    if image.width * image.height > MAX_PIXELS or max(image.size) > MAX_SIDE:
        raise ValueError(_TOO_LARGE)
    if image.mode in {"I", "F", "LAB"}:
        raise ValueError("32-bit, signed and Lab pixels are not supported. Save it as 16-bit RGB")
    return image


def open_file(file: IO[bytes]) -> Image.Image:
    if not 0 < (size := file.seek(0, os.SEEK_END)) <= MAX_BYTES:
        raise ValueError("it is past the limit of 2 GiB" if size else "it is empty")
    if (image := open_header(file)).format != "PNG":
        return image
    image.verify()  # decoding skips the checksums, and would give wrong pixels for damage
    return open_header(file)


def decode(image: Image.Image, file: IO[bytes]) -> tuple[Raster, Metadata, JpegQuality | None]:
    """Of a file with several pictures, the first or primary one."""
    if image.format == "PNG":  # its metadata may follow its pixels
        image.load()
    metadata, quality = read_metadata(image), None
    if image.format in {"AVIF", "HEIF"}:
        raster, codes = _heif_family(image, with_one_property_list(file))
    else:
        raster, codes = _plain(image, file), codes_in_png(file) if image.format == "PNG" else None
    if isinstance(image, JpegImagePlugin.JpegImageFile):
        quality = JpegQuality.of(image, _turn(image)[0])
    return _in_its_colours(upright(raster, image), image, codes, metadata), metadata, quality


def _in_its_colours(
    raster: Raster, image: Image.Image, codes: Codes | None, metadata: Metadata
) -> Raster:
    embedded = image.info.get("icc_profile")
    profile = usable(embedded, raster.model)
    if codes and (codes.is_hdr or image.format == "PNG" or not profile):  # as each standard ranks
        return with_codes(raster, codes)
    if profile or raster.model == "CMYK":
        return replace(raster, profile=profile)
    if codes := codes_in_profile(embedded):  # HDR's profiles often convert one way only
        return with_codes(raster, codes)
    if metadata.says_adobe_rgb and raster.model == "RGB":
        return replace(raster, profile=rgb_profile("Adobe RGB", ADOBE_RGB, _ADOBE_GAMMA))
    return raster


def upright(raster: Raster, image: Image.Image) -> Raster:
    transposed, flip = _turn(image)
    if transposed:
        raster = raster.mapped(cv2.transpose)
    return raster if flip is None else raster.mapped(lambda samples: cv2.flip(samples, flip))


def _turn(image: Image.Image) -> tuple[bool, int | None]:
    """TIFF's decoders turn the picture themselves."""
    orientation = 1 if image.format == "TIFF" else read_orientation(image)
    return 5 <= orientation <= 8, _FLIPS.get(orientation)


@cache
def _prepare_libraries() -> None:
    import pillow_heif  # slow to import

    pillow_heif.register_heif_opener()
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow's own limit is below what some phones make
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


def _plain(image: Image.Image, file: IO[bytes]) -> Raster:
    """Pillow reads colour at 8 bits only, so OpenCV reads deeper files."""
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        tags = image.tag_v2
        if 16 in tags.get(Base.BitsPerSample, ()) and image.mode != "CMYK":
            if tags.get(Base.PlanarConfiguration) == 2 and Image.getmodebands(image.mode) > 1:
                raise ValueError("its 16-bit channels are stored apart. Save it as interleaved")
            samples = _by_opencv(file)
            if tags.get(Base.PhotometricInterpretation) == _WHITE_IS_ZERO:
                samples = ~samples
            raster = _split(samples, image.has_transparency_data)
            return (
                _straightened(raster) if tags.get(Base.ExtraSamples) == _PREMULTIPLIED else raster
            )
    elif image.format == "PNG":
        file.seek(_PNG_DEPTH_BYTE)
        if file.read(1)[0] == 16:
            return _deep_png(image, file)
    return _by_pillow(image)


def _deep_png(image: Image.Image, file: IO[bytes]) -> Raster:
    if image.mode == "I;16":
        grey, key = np.asarray(image), image.info.get("transparency")
        return Raster(grey[..., None], None if key is None else (grey != key) * np.uint16(65535))
    raster = _split(_by_opencv(file), image.has_transparency_data)
    file.seek(_PNG_DEPTH_BYTE + 1)
    is_grey = not file.read(1)[0] & 2
    return replace(raster, colours=raster.colours[..., :1].copy()) if is_grey else raster


def _heif_family(image: Image.Image, file: IO[bytes]) -> tuple[Raster, Codes | None]:
    """libheif reads both containers, and tells what Pillow does not: depth, codes and crop."""
    import pillow_heif

    file.seek(0)
    container = pillow_heif.open_heif(file, convert_hdr_to_8bit=False, hdr_to_16bit=False)
    picture = container[container.primary_index]
    nclx, bits = picture.info.get("nclx_profile"), picture.info["bit_depth"]
    codes = Codes(nclx["color_primaries"], nclx["transfer_characteristics"]) if nclx else None
    if bits == 8:
        raster = _by_pillow(image)
    else:
        samples = _by_opencv(file) if image.format == "AVIF" else np.asarray(picture)
        raster = _split(rescaled(samples, bits, np.uint16), picture.has_alpha)
    if image.format == "AVIF" and sorted(picture.size) != sorted(image.size):
        raster = _cropped(raster, picture)
    return raster, codes


def _cropped(raster: Raster, picture: Any) -> Raster:
    for kind, *borders in picture._c_image.transformations:
        if kind == "clap":
            left, top, right, bottom, width, height = borders
            box = np.s_[top : height - bottom, left : width - right]
            return raster.mapped(lambda samples: samples[box].copy())  # noqa: B023
    return raster


def _by_pillow(image: Image.Image) -> Raster:
    if image.mode.startswith("I;16"):
        return Raster(rescaled(samples_of(image), 12, np.uint16))  # TIFF's only other depth
    mode = "L" if image.mode in {"1", "L", "LA"} else "CMYK" if image.mode == "CMYK" else "RGB"
    mode += "A" * image.has_transparency_data
    samples = np.asarray(image if image.mode == mode else image.convert(mode))
    return Raster(samples) if mode == "CMYK" else _split(samples, image.has_transparency_data)


def _by_opencv(file: IO[bytes]) -> np.ndarray:
    file.seek(0)
    samples = cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_UNCHANGED)
    if samples is None:
        raise ValueError("it is truncated or damaged")
    if samples.ndim == 3 and samples.shape[2] >= 3:
        swap = cv2.COLOR_BGR2RGB if samples.shape[2] == 3 else cv2.COLOR_BGRA2RGBA
        samples = cv2.cvtColor(samples, swap)
    return samples


def _split(samples: np.ndarray, has_alpha: bool) -> Raster:
    samples = np.atleast_3d(samples)
    count = 1 if samples.shape[2] < 3 else 3
    alpha = samples[..., -1].copy() if has_alpha and samples.shape[2] > count else None
    return Raster(np.ascontiguousarray(samples[..., :count]), alpha)


def _straightened(raster: Raster) -> Raster:
    assert raster.alpha is not None
    for band in raster.bands():
        gain = np.float32(raster.top) / raster.alpha[band, :, None].clip(1)
        raster.colours[band] = np.rint(raster.colours[band] * gain).clip(0, raster.top)
    return raster
