"""16-bit colour with its metadata, which neither Pillow nor OpenCV writes.

Pillow lays out the chunks and tags. Only the rows are packed here, a band at a time.
"""

import io
import struct
import zlib
from itertools import accumulate
from typing import IO, Any

import numpy as np
from PIL import Image, PngImagePlugin
from PIL.ExifTags import Base

from .raster import Raster

_PNG_HEADER_END = 33
_PNG_SUBTRACT_LEFT = 1
_TIFF_PHOTOMETRIC = {"L": 1, "RGB": 2, "CMYK": 5}
_TIFF_DEFLATE, _TIFF_SUBTRACT_LEFT, _TIFF_STRAIGHT_ALPHA = 8, 2, 2
_TIFF_EFFORT = 3


def write_png(file: IO[bytes], raster: Raster, options: dict[str, Any]) -> None:
    """`options` are Pillow's, which writes their chunks round a stand-in of one pixel.

    At 8 bits it takes half of Pillow's time, for a file that is a quarter larger.
    """
    Image.new(raster.model, (1, 1)).save(stand_in := io.BytesIO(), "PNG", **options)
    template = stand_in.getvalue()
    height, width = raster.colours.shape[:2]
    kind = 2 * (raster.model == "RGB") + 4 * (raster.alpha is not None)
    stored = raster.colours.dtype.newbyteorder(">")
    file.write(template[:8])
    PngImagePlugin.putchunk(
        file, b"IHDR", struct.pack(">IIBBxxx", width, height, 8 * stored.itemsize, kind)
    )
    if hdr := raster.hdr:
        for name, data in ((b"cICP", bytes([hdr.primaries, hdr.transfer, 0, 1])), *hdr.hints):
            PngImagePlugin.putchunk(file, name, data)
    file.write(template[_PNG_HEADER_END : template.rindex(b"IDAT") - 4])
    packer = zlib.compressobj(options["compress_level"], strategy=zlib.Z_RLE)
    for band in raster.bands():
        rows = _less_left(raster.samples(band).astype(stored, order="C").view(np.uint8))
        rows = np.pad(rows.reshape(len(rows), -1), ((0, 0), (1, 0)))
        rows[:, 0] = _PNG_SUBTRACT_LEFT
        PngImagePlugin.putchunk(file, b"IDAT", packer.compress(rows.tobytes()))
    PngImagePlugin.putchunk(file, b"IDAT", packer.flush())
    PngImagePlugin.putchunk(file, b"IEND")


def write_tiff(file: IO[bytes], raster: Raster, tags: Image.Exif, xmp: bytes) -> None:
    """At either depth. An EXIF block is a TIFF with no picture, so one is added to it."""
    if raster.is_deep and raster.model == "L" and raster.alpha is not None and not raster.profile:
        raster = Raster(raster.colours.repeat(3, axis=2), raster.alpha)  # which far more can read
    bands, (height, width, channels) = list(raster.bands()), raster.colours.shape
    stored = raster.colours.dtype.newbyteorder("<")
    strips = [
        zlib.compress(_less_left(raster.samples(band)).astype(stored).tobytes(), _TIFF_EFFORT)
        for band in bands
    ]
    channels += raster.alpha is not None
    tags.endian = "<"
    picture = {
        Base.ImageWidth: width,
        Base.ImageLength: height,
        Base.SamplesPerPixel: channels,
        Base.BitsPerSample: (8 * stored.itemsize,) * channels,
        Base.PhotometricInterpretation: _TIFF_PHOTOMETRIC[raster.model],
        Base.ExtraSamples: None if raster.alpha is None else _TIFF_STRAIGHT_ALPHA,
        Base.Compression: _TIFF_DEFLATE,
        Base.Predictor: _TIFF_SUBTRACT_LEFT,
        Base.RowsPerStrip: bands[0].stop,
        Base.StripByteCounts: tuple(map(len, strips)),
        Base.StripOffsets: (0, *accumulate(map(len, strips[:-1]))),  # Pillow adds the tags' length
        Base.InterColorProfile: raster.profile,
        Base.XMLPacket: xmp,
    }
    tags.update({tag: value for tag, value in picture.items() if value is not None})
    file.writelines([tags.tobytes().removeprefix(b"Exif\0\0"), *strips])


def _less_left(samples: np.ndarray) -> np.ndarray:
    return np.diff(samples, axis=1, prepend=samples.dtype.type(0))
