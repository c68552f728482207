"""Writing a file that the user names."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .atomic import replacing
from .errors import FileError, reason_for


def check_destination(path: Path, suffixes: tuple[str, ...]) -> None:
    """Lets callers refuse a hopeless path before any slow work."""
    with _explaining(path):
        if path.suffix.lower() not in suffixes:
            raise ValueError(f"its name must end in {', '.join(suffixes)}")
        if not path.parent.is_dir():
            raise ValueError(f"the folder {path.parent} does not exist")
        if path.exists() and not path.is_file():
            raise ValueError("it is not a file")
        for place in (path.parent, path):
            if place.exists() and not os.access(place, os.W_OK):
                raise ValueError(f"{place} is read-only")


@contextmanager
def writing(path: Path, suffixes: tuple[str, ...]) -> Iterator[BinaryIO]:
    """The file appears whole, or an error names the cause and an earlier file stays."""
    check_destination(path, suffixes)
    with _explaining(path), replacing(path) as scratch, scratch.open("w+b") as file:
        yield file


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, MemoryError) as error:
        raise FileError(f"Cannot write {path}: {reason_for(error)}.") from error
