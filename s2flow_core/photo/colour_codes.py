"""Colours that a file gives by the codes of ITU-T H.273, in place of a profile."""

import struct
from dataclasses import replace
from typing import IO, NamedTuple

import numpy as np

from .colour import rgb_profile, tag_start
from .hdr import HLG, PQ, Hdr
from .primaries import BY_CODE, SRGB
from .raster import Raster, rescaled

_GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0, 17: 2.6}  # viewers show video's other curves as sRGB's
_PNG_SIGNATURE_BYTES, _PNG_CHECKSUM_BYTES = 8, 4
_PNG_HINTS = (b"mDCV", b"cLLI")
_VIDEO_BLACK, _VIDEO_SPAN = 16, 219


class Codes(NamedTuple):
    primaries: int
    transfer: int
    full_range: bool = True
    hints: tuple[tuple[bytes, bytes], ...] = ()

    @property
    def is_hdr(self) -> bool:
        return self.transfer in (PQ, HLG)


def codes_in_png(file: IO[bytes]) -> Codes | None:
    """Pillow skips these chunks."""
    chunks = {}
    file.seek(_PNG_SIGNATURE_BYTES)
    while (header := file.read(8))[4:] not in (b"IDAT", b""):
        length, name = struct.unpack(">I4s", header)
        end = file.tell() + length + _PNG_CHECKSUM_BYTES
        if name in (b"cICP", *_PNG_HINTS):
            chunks[name] = file.read(length)
        file.seek(end)
    if len(codes := chunks.pop(b"cICP", b"")) != 4:
        return None
    return Codes(codes[0], codes[1], bool(codes[3]), tuple(chunks.items()))


def codes_in_profile(profile: object) -> Codes | None:
    if not (isinstance(profile, bytes) and (start := tag_start(profile, b"cicp"))):
        return None
    codes = profile[start + 8 : start + 10]
    return Codes(codes[0], codes[1]) if len(codes) == 2 else None


def with_codes(raster: Raster, codes: Codes) -> Raster:
    if not codes.full_range:
        unit = 256 if raster.is_deep else 1
        levels = (np.arange(raster.top + 1) / unit - _VIDEO_BLACK) / _VIDEO_SPAN
        levels = np.rint(raster.top * levels.clip(0, 1)).astype(raster.colours.dtype)
        raster = replace(raster, colours=levels[raster.colours])
    if codes.is_hdr:
        if not raster.is_deep:
            raster = raster.mapped(lambda samples: rescaled(samples, 8, np.uint16))
        colours = raster.colours.repeat(3, axis=2) if raster.model == "L" else raster.colours
        hdr = Hdr(codes.primaries, codes.transfer, codes.hints).exposed_for(colours)
        return Raster(colours, raster.alpha, hdr=hdr)
    if raster.model != "RGB" or not (codes.primaries in BY_CODE or codes.transfer in _GAMMAS):
        return raster
    primaries, gamma = BY_CODE.get(codes.primaries, SRGB), _GAMMAS.get(codes.transfer)
    return replace(raster, profile=rgb_profile("RGB, by codes", primaries, gamma))
