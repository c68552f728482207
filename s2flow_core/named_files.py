"""What users keep by name, such as sliders and presets: a folder of versioned JSON files."""

import hashlib
import json
import logging
import os
import unicodedata
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import platformdirs

from .atomic import replacing
from .errors import EditError, FileError, reason_for

Json = dict[str, Any]
T = TypeVar("T")

_LONGEST_NAME, _LARGEST_FILE = 40, 2**20
# Invisible, and part of ordinary spelling: joiners, word breaks, marks of direction, flags' tags.
_JOINERS = dict.fromkeys(
    [0xAD, 0x61C, 0x180E, *range(0x200B, 0x2010), 0x2060, *range(0xE0020, 0xE0080)]
)
_CONTROLS = ("Cc", "Cf", "Cs", "Zl", "Zp")
_UNREADABLE = (
    *(OSError, ValueError, KeyError, TypeError),
    *(AttributeError, OverflowError, RecursionError),
)

log = logging.getLogger(__name__)


class _File(NamedTuple):
    path: Path
    entry: Json  # under the name that it goes by
    renamed: bool


@dataclass(frozen=True)
class NamedFiles(Generic[T]):
    kind: str  # as messages call one
    format: int
    from_json: Callable[[Json], T]
    built_in: Container[str] = ()  # in lower case

    @property
    def folder(self) -> Path:
        state = os.environ.get("S2FLOW_STATE") or platformdirs.user_data_path("s2flow")
        return Path(state) / f"{self.kind}s"

    def check_name(self, name: str) -> None:
        shown, whose = name.translate(_JOINERS) if isinstance(name, str) else None, self.kind + "'s"
        if shown is None or shown != shown.strip() or not _is_one_line(shown):
            raise EditError(f"A {whose} name must be one line of text, with no spaces around it.")
        if not shown or len(name) > _LONGEST_NAME or "=" in name:
            raise EditError(f"A {whose} name has 1 to {_LONGEST_NAME} characters, and no '='.")
        if shown.lower() in self.built_in:
            raise EditError(f"There is already a built-in {self.kind} named {name}.")

    def usable_name(self, stored: str, taken: Container[str] = ()) -> str:
        """A name that was stored before it became a built-in one gives way."""
        if (shown := stored.translate(_JOINERS)).lower() not in self.built_in:
            return stored
        names = chain([f"{shown} (mine)"], (f"{shown} (mine {n})" for n in count(2)))
        return next(name for name in names if name not in taken)

    def saved(self) -> dict[str, T]:
        """By name. A file that cannot be read is logged and left alone."""
        values = {}
        for path, entry, _ in self._files():
            with self._skipping(path):
                values[entry["name"]] = self.from_json(entry)
        return dict(sorted(values.items()))

    def save(self, entry: Json) -> Path:
        """In place of one of the same name."""
        name = entry["name"]
        with self._explaining("save", name):
            earlier = self._paths_of(name)
            path = self._write(entry)
            for other in earlier - {path}:
                other.unlink()
        return path

    def remove(self, name: str) -> None:
        with self._explaining("remove", name):
            if not (paths := self._paths_of(name)):
                raise ValueError("you have none of that name")
            for path in paths:
                path.unlink()

    def _files(self) -> list[_File]:
        entries, files = {}, []
        for path in sorted(self.folder.glob("*.json")):
            with self._skipping(path), path.open("rb") as file:
                entry = json.loads(file.read(_LARGEST_FILE))
                if entry["format"] != self.format:
                    raise ValueError("it was saved by a newer S²-Flow")
                self.check_name(self.usable_name(entry["name"]))
                entries[path] = entry
        taken = {entry["name"] for entry in entries.values()}
        for path, entry in entries.items():
            taken.add(name := self.usable_name(entry["name"], taken))
            files.append(_File(path, entry | {"name": name}, name != entry["name"]))
        return files

    def _paths_of(self, name: str) -> set[Path]:
        """A shared file may be called anything. New names are stored first, so none shifts."""
        paths = set()
        for path, entry, renamed in self._files():
            if renamed:
                old, path = path, self._write(entry)
                if old != path:
                    old.unlink()
            if entry["name"] == name:
                paths.add(path)
        return paths

    def _write(self, entry: Json) -> Path:
        # A name may hold anything that a file's name cannot.
        digest = hashlib.sha256(entry["name"].encode()).hexdigest()[:16]
        path = self.folder / f"{digest}.json"
        if len(text := json.dumps({"format": self.format} | entry)) > _LARGEST_FILE:
            raise ValueError(f"it is larger than its limit of {_LARGEST_FILE >> 20} MiB")
        self.folder.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch:
            scratch.write_text(text)
        return path

    @contextmanager
    def _skipping(self, path: Path) -> Iterator[None]:
        try:
            yield
        except _UNREADABLE as error:
            log.warning("Skipped the %s in %s: %s", self.kind, path, error)

    @contextmanager
    def _explaining(self, action: str, name: str) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            reason = reason_for(error)
            raise FileError(f"Cannot {action} the {self.kind} {name}: {reason}.") from error


def _is_one_line(text: str) -> bool:
    """Unlike `isprintable`, it allows every script's spaces, and letters newer than Python."""
    return not any(unicodedata.category(each) in _CONTROLS for each in text)
