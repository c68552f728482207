"""The photos that a folder holds."""

import re
from pathlib import Path

from ..errors import FileError, reason_for
from .decode import READ_SUFFIXES


def photos_in(folder: Path, suffixes: tuple[str, ...] = READ_SUFFIXES) -> list[Path]:
    """In the order that a file manager shows: 2 before 10."""

    def natural(path: Path) -> list[str | int]:
        pieces = re.split("([0-9]+)", path.name.casefold())
        return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]

    try:
        found = [
            x for x in sorted(folder.iterdir()) if x.suffix.lower() in suffixes and x.is_file()
        ]
    except OSError as error:
        raise FileError(f"Cannot read {folder}: {reason_for(error)}.") from error
    # macOS leaves hidden files named like the photos beside them.
    return sorted((path for path in found if not path.name.startswith(".")), key=natural)
