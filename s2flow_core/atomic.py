"""Writing a file whole or not at all."""

import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_ABANDONED_SECONDS = 3600


@contextmanager
def _scratch_in(folder: Path) -> Iterator[Path]:
    """A free name for a file that is gone afterwards, as is whatever killed writers left."""
    for other in folder.glob(f"s2flow-{'[0-9a-f]' * 32}.part"):
        with suppress(OSError):
            # A folder's own time stands still while a file in it grows.
            written = max(each.stat().st_mtime for each in (other, *other.rglob("*")))
            if time.time() - written > _ABANDONED_SECONDS:
                _remove(other)
    scratch = folder / f"s2flow-{uuid.uuid4().hex}.part"
    try:
        yield scratch
    finally:
        _remove(scratch)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block succeeds."""
    path = path.resolve()  # a link stays a link
    with _scratch_in(path.parent) as scratch:
        scratch.touch()
        with suppress(OSError):  # a private file stays private
            shutil.copymode(path, scratch)
        yield scratch
        with scratch.open("r+b") as file:  # or a power cut could leave the new name on no data
            os.fsync(file.fileno())
        scratch.replace(path)


def _remove(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
