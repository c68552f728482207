"""AVIF from early encoders, which gave each item's properties a list of its own.

Viewers show such files, but libavif insists on the one list that the standard asks for.
"""

import io
import struct
from collections.abc import Iterator
from typing import IO

_HEADER, _VERSION, _COUNT = 8, 4, 4
_READ_AHEAD = 2**20


def with_one_property_list(file: IO[bytes]) -> IO[bytes]:
    """The file itself, unless it needs mending. No byte of the pictures moves."""
    file.seek(0)
    if file.read(_HEADER)[4:] != b"ftyp":
        return file
    file.seek(0)
    head = file.read(_READ_AHEAD)
    lists = [
        span
        for start, end in _boxes(head, b"meta", 0, len(head))
        for properties in _boxes(head, b"iprp", start + _VERSION, end)
        for span in _boxes(head, b"ipma", *properties)
    ]
    if len(lists) < 2 or len({head[start : start + _VERSION] for start, _ in lists}) > 1:
        return file
    bodies = [head[start + _VERSION : end] for start, end in lists]
    count = sum(int.from_bytes(body[:_COUNT]) for body in bodies)
    first, last = lists[0][0], lists[-1][1]
    merged = head[first : first + _VERSION] + count.to_bytes(_COUNT)
    merged = (merged + b"".join(body[_COUNT:] for body in bodies)).ljust(last - first, b"\0")
    box = struct.pack(">I4s", _HEADER + len(merged), b"ipma") + merged
    return io.BytesIO(head[: first - _HEADER] + box + head[last:] + file.read())


def _boxes(data: bytes, kind: bytes, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Where the content of each box of this kind starts and ends."""
    while start + _HEADER <= end:
        size, name = struct.unpack_from(">I4s", data, start)
        if not _HEADER <= size <= end - start:
            return
        if name == kind:
            yield start + _HEADER, start + size
        start += size
