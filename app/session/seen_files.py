"""Noticing that something else has written a project's file."""

from pathlib import Path


class SeenFiles:
    """How the files of one document stood when it last read or wrote them."""

    def __init__(self) -> None:
        self._versions: dict[Path, tuple[int, ...] | None] = {}

    def note(self, path: Path) -> None:
        self._versions[path.resolve()] = _version(path)

    def has_changed(self, path: Path) -> bool:
        """A file that is gone holds nothing to lose."""
        now = _version(path)
        return now is not None and self._versions.get(path.resolve(), now) != now


def _version(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
