"""Many photos into one folder."""

import glob
import os
import sys
from collections.abc import Callable
from pathlib import Path

from s2flow_core import FileError, ModelError, S2FlowError
from s2flow_core.document.exports import SUFFIXES
from s2flow_core.errors import reason_for
from s2flow_core.photo.encode import WRITE_SUFFIXES
from s2flow_core.photo.folders import photos_in


def _is_pattern(path: Path) -> bool:
    """Windows' shells leave `*.jpg` to the program. A file of that very name comes first."""
    return any(sign in str(path) for sign in "*?") and not os.path.lexists(path)


def expanded(paths: list[Path]) -> list[Path]:
    """A pattern that matches nothing stays, to be reported as a missing file."""
    return [each for path in paths for each in _photos_at(path)]


def _photos_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return (_matches(path) if _is_pattern(path) else []) or [path]
    if not (photos := photos_in(path)):
        raise FileError(f"There is no photo in {path}.")
    return photos


def _matches(pattern: Path) -> list[Path]:
    literal_brackets = str(pattern).replace("[", "[[]")  # as they are on Windows
    return sorted(map(Path, glob.glob(literal_brackets)))  # noqa: PTH207, as it may be absolute


def run_batch(
    sources: list[Path], folder: Path, format: str | None, write: Callable[[Path, Path], list[str]]
) -> int:
    """Goes on past a bad file. `write` returns notes to show."""
    _make_folder(folder)
    sources = list(dict.fromkeys(sources))
    # By the file's identity, since one file can have several names, as Face.jpg and face.jpg.
    taken = {_identity(path): f"the photo {path}" for path in sources if path.exists()}
    failures = []
    for number, source in enumerate(sources, start=1):
        output = folder / (source.stem + _suffix_for(source, format))
        _say(f"[{number}/{len(sources)}] {source}")
        try:
            if output.exists() and (owner := taken.get(_identity(output))):
                raise FileError(f"{output} would replace {owner}.")
            for note in write(source, output):
                _say(f"  {note}")
            taken[_identity(output)] = f"the edit of {source}"
        except ModelError:
            raise  # no other photo would fare better
        except Exception as error:  # whatever one photo does, the rest are still wanted
            cause = error if isinstance(error, S2FlowError) else reason_for(error)
            failures.append(f"  {source}: {cause}")
            _say("  failed")
    _say(f"s2flow: wrote {len(sources) - len(failures)} of {len(sources)} to {folder}.")
    if failures:
        _say("\n".join(["These failed:", *failures]))
    return 1 if failures else 0


def _make_folder(folder: Path) -> None:
    if folder.suffix.lower() in SUFFIXES["photo"] and not folder.is_dir():
        raise FileError(f"With several photos, -o names a folder, and {folder} names a picture.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f"Cannot make the folder {folder}: {reason_for(error)}.") from error


def _suffix_for(source: Path, format: str | None) -> str:
    if format:
        return f".{format}"
    return source.suffix if source.suffix.lower() in WRITE_SUFFIXES else ".png"


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _say(line: str) -> None:
    print(line, file=sys.stderr)
