"""Writing an image file with as much of a photo as its format can hold."""

from dataclasses import dataclass, replace
from typing import IO, Any

import numpy as np
from PIL import Image, JpegImagePlugin, PngImagePlugin

from .colour import image_of
from .deep_formats import write_png, write_tiff
from .metadata import Metadata
from .raster import Raster, as_bytes
from .xmp import write_xmp

FORMATS = {
    ".png": "PNG",
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".webp": "WEBP",
}
WRITE_SUFFIXES = tuple(FORMATS)
LOSSY_SUFFIXES = (".jpg", ".jpeg", ".webp")  # those that a quality applies to
LAYERED_FORMATS = {".ora": "ORA", ".psd": "PSD"}
_MODELS = {
    "PNG": ("L", "RGB"),
    "JPEG": ("L", "RGB", "CMYK"),
    "TIFF": ("L", "RGB", "CMYK"),
    "WEBP": ("RGB",),
    "ORA": ("L", "RGB"),
    "PSD": ("L", "RGB", "CMYK"),
}
_FULL_CHROMA, _HALF_WIDTH_CHROMA, _QUARTER_CHROMA = 0, 1, 2
_PNG_EFFORT = 3
_USUAL_QUALITY, _FULL_CHROMA_FROM = 95, 90


@dataclass(frozen=True)
class JpegQuality:
    """A JPEG's own settings. Coding its pixels again with them changes them least."""

    qtables: list[list[int]]
    subsampling: int

    def __post_init__(self) -> None:
        tables = np.array(self.qtables)
        sound = tables.dtype.kind == "i" and tables.shape in [(n, 64) for n in range(1, 5)]
        if not (
            sound and 0 <= tables.min() <= tables.max() < 2**16 and self.subsampling in range(3)
        ):
            raise ValueError("its JPEG tables are not valid")

    @classmethod
    def of(cls, image: JpegImagePlugin.JpegImageFile, transposed: bool) -> "JpegQuality":
        # Inks are written as they are, so none should get the coarse table meant for chroma.
        channels = image.layer[:1] if image.mode == "CMYK" else image.layer
        tables = np.array([image.quantization[table] for *_, table in channels]).reshape(-1, 8, 8)
        subsampling = max(JpegImagePlugin.get_sampling(image), _FULL_CHROMA)
        if transposed:
            tables = tables.transpose(0, 2, 1)
            subsampling = _FULL_CHROMA if subsampling == _HALF_WIDTH_CHROMA else subsampling
        return cls(tables.reshape(-1, 64).tolist(), subsampling)


def can_hold(format: str, raster: Raster) -> bool:
    return format == "PNG" if raster.hdr else raster.model in _MODELS[format]


def encode(
    file: IO[bytes],
    format: str,
    raster: Raster,
    metadata: Metadata,
    quality: JpegQuality | int | None = None,
    quickly: bool = False,
) -> None:
    exif, xmp = metadata.exif(), write_xmp(metadata.xmp)
    if format == "TIFF":
        write_tiff(file, raster, exif, xmp)
        return
    options: dict[str, Any] = {"icc_profile": raster.profile}
    options |= {"exif": exif.tobytes()} if exif else {}
    options |= {"dpi": metadata.dpi} if metadata.dpi else {}
    if format == "PNG":
        options |= {"pnginfo": PngImagePlugin.PngInfo(), "compress_level": _PNG_EFFORT}
        options["pnginfo"].add_itxt("XML:com.adobe.xmp", xmp.decode())
        if raster.is_deep or quickly:
            write_png(file, raster, options)
            return
    elif format == "JPEG":
        options |= {"xmp": xmp} | _jpeg_options(quality or _USUAL_QUALITY)
    elif isinstance(quality, int):
        options |= {"xmp": xmp, "quality": quality}
    else:
        options |= {"xmp": xmp, "lossless": True, "exact": True}
    _to_image(raster.mapped(as_bytes), flatten=format == "JPEG").save(file, format, **options)


def _jpeg_options(quality: JpegQuality | int) -> dict[str, Any]:
    if isinstance(quality, JpegQuality):
        return vars(quality)
    chroma = _FULL_CHROMA if quality >= _FULL_CHROMA_FROM else _QUARTER_CHROMA
    return {"quality": quality, "subsampling": chroma}


def _to_image(raster: Raster, flatten: bool) -> Image.Image:
    if raster.alpha is None or not flatten:
        return image_of(raster.samples(), raster.model + "A" * (raster.alpha is not None))
    colours = _to_image(replace(raster, alpha=None), flatten)
    white = Image.new(colours.mode, colours.size, "white")
    return Image.composite(colours, white, image_of(raster.alpha, "L"))
