"""Kinds of file that are not read, so that each is refused by name and none is misread."""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from PIL.ExifTags import Base
from PIL.TiffImagePlugin import PREFIXES, ImageFileDirectory_v2

_RAW = "a camera's RAW file. Develop it, and save it as TIFF or JPEG"
_CONVERT = "file. Save it as PNG, TIFF or JPEG"
_SIGNATURES = {
    rb"II\*\0....(CR|IIII)|IIR[OS]|MMOR|IIU\0|II\x1a\0\0\0HEAPCCDR": _RAW,
    rb"FUJIFILMCCD-RAW|....ftypcrx |FOVb|\0MRM": _RAW,
    rb"8BPS": f"a Photoshop (PSD) {_CONVERT}",
    rb"GIF8[79]a": f"a GIF {_CONVERT}",
    rb"\xff\x0a|\0\0\0\x0cJXL ": f"a JPEG XL {_CONVERT}",
    rb"\xff\x4f\xff\x51|\0\0\0\x0cjP  ": f"a JPEG 2000 {_CONVERT}",
    rb"v/1\x01": f"an OpenEXR {_CONVERT}",
    rb"%PDF-": f"a PDF {_CONVERT}",
}
_SENSOR_PHOTOMETRICS = (32803, 34892)  # a colour filter array, and linear raw
_MAKERS_COMPRESSIONS = (32767, 32769, 32770, 32772, 34713, 65000, 65535)
_REDUCED, _BIG_TIFF, _MOST_DIRECTORIES = 1, b"+", 16


def refuse_foreign(file: IO[bytes]) -> None:
    file.seek(0)
    start = file.read(16)
    for signature, kind in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            raise ValueError(f"it is {kind}")
    if not start.startswith(tuple(PREFIXES)):
        return
    # Most RAW formats are TIFFs that begin with a thumbnail, which is all that Pillow would read.
    directories = list(_directories(file, start))
    if any(map(_is_sensor_data, directories)):
        raise ValueError(f"it is {_RAW}")
    if len(directories) > 1 and directories[0].get(Base.NewSubfileType) == _REDUCED:
        raise ValueError("it begins with a preview, as RAW files do. Save it as a plain TIFF")


def _directories(file: IO[bytes], start: bytes) -> Iterator[ImageFileDirectory_v2]:
    header = start if start[2:3] == _BIG_TIFF else start[:8]
    with suppress(SyntaxError, ValueError, TypeError, struct.error):  # the decoder names damage
        offsets = [ImageFileDirectory_v2(header).next]
        for offset in offsets:
            file.seek(offset)
            (directory := ImageFileDirectory_v2(header)).load(file)
            yield directory
            inner = directory.get(Base.SubIFDs, ())
            for each in (*(inner if isinstance(inner, tuple) else [inner]), directory.next):
                if each and each not in offsets and len(offsets) < _MOST_DIRECTORIES:
                    offsets.append(each)


def _is_sensor_data(directory: ImageFileDirectory_v2) -> bool:
    return (
        Base.DNGVersion in directory
        or directory.get(Base.PhotometricInterpretation) in _SENSOR_PHOTOMETRICS
        or directory.get(Base.Compression) in _MAKERS_COMPRESSIONS
    )
