"""Models that others publish: taken from the user's folder, else downloaded once."""

from __future__ import annotations

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import filelock
import platformdirs
from tqdm import tqdm

from ..atomic import replacing
from ..errors import ModelError, reason_for
from .downloads import Received, from_hub, from_index
from .published_files import E4E_FILE, GENERATOR_WHEEL, YUNET_FILE
from .trained import TRAINED_FILES

if TYPE_CHECKING:
    from ..nets.mobile_stylegan import MobileStyleGAN

Progress = Callable[[str, float], None]
"""Told what is going on and how far it is, from 0 to 1. It may raise to cancel."""

State = Literal["ready", "missing", "damaged"]

_LOCK_SECONDS = 0.2


def no_progress(message: str, fraction: float) -> None:
    """For callers that show none."""


def cache_folder() -> Path:
    return Path(os.environ.get("S2FLOW_CACHE") or platformdirs.user_cache_path("s2flow"))


@dataclass(frozen=True)
class RemoteAsset:
    """A published file. The cache keeps it as it is, or converted, with the result's SHA-256."""

    name: str
    terms: str
    file: str
    size: int
    sha256: str | None  # None for a user's own version, which conversion checks instead
    download: Callable[[Path, Received], None]
    convert: Callable[[Path, Path], None] | None = None
    converted: str = ""
    by_default: bool = True  # whether `s2flow weights download` fetches it unasked
    supersedes: str = ""  # a pattern for the conversions of this same file before it changed

    @property
    def cached(self) -> Path:
        return cache_folder() / (self.converted or self.file)

    def check(self, folder: Path | None) -> tuple[State, Path]:
        """The file that would be used, and how it stands. No network is used."""
        own, state = self._in(folder), self._state_of_cache()
        if own and not (self.convert and state == "ready"):
            return "ready" if self._matches(own) else "damaged", own
        return state, self.cached

    def path(self, folder: Path | None, progress: Progress = no_progress) -> Path:
        """A sound file to load, fetched if need be."""
        if not self.convert and (own := self._in(folder)):
            return self._verified(own)
        return self.cached if self._state_of_cache() == "ready" else self.fetch(folder, progress)

    def fetch(self, folder: Path | None, progress: Progress = no_progress) -> Path:
        """Fills the cache, unless another copy of the program does so first."""
        try:
            with self._workplace(progress) as place:
                if self._state_of_cache() != "ready":
                    self._keep(self.published(folder, place, progress))
                shutil.rmtree(place, ignore_errors=True)
        except OSError as error:
            raise ModelError(
                f"Cannot keep the {self.name} in {cache_folder()}: {reason_for(error)}."
            ) from error
        return self.cached

    def published(self, folder: Path | None, scratch: Path, progress: Progress) -> Path:
        """The file as its makers publish it: the user's copy, or one downloaded into `scratch`."""
        own = self._in(folder)
        return self._verified(own) if own else self._downloaded(scratch, progress)

    @contextmanager
    def _workplace(self, progress: Progress) -> Iterator[Path]:
        """A folder for one copy of the program at a time. It outlives a broken-off download."""
        place = cache_folder() / "downloads" / self.name
        place.parent.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(place.with_suffix(".lock"), timeout=_LOCK_SECONDS)
        while not lock.is_locked:
            try:
                lock.acquire()
            except filelock.Timeout:
                progress(f"Waiting for another download of the {self.name}", 0)
        try:
            place.mkdir(exist_ok=True)
            yield place
        finally:
            lock.release()

    def _keep(self, source: Path) -> None:
        with replacing(self.cached) as kept:
            (self.convert or shutil.copyfile)(source, kept)
            if self.convert:
                with replacing(self._record) as record:
                    record.write_text(_sha256(kept), "ascii")
        for earlier in cache_folder().glob(self.supersedes) if self.supersedes else ():
            if earlier.stem != self.cached.stem:
                with suppress(OSError):  # it may be open in another window
                    earlier.unlink()

    @property
    def _record(self) -> Path:
        return self.cached.with_suffix(".sha256")

    def _in(self, folder: Path | None) -> Path | None:
        return folder / self.file if folder and (folder / self.file).is_file() else None

    def _state_of_cache(self) -> State:
        if not self.cached.is_file() or (self.convert and not self._record.is_file()):
            return "missing"
        expected = self._record.read_text("latin-1") if self.convert else self.sha256
        return "ready" if _sha256(self.cached) == expected else "damaged"

    def _downloaded(self, scratch: Path, progress: Progress) -> Path:
        report = partial(
            progress, f"Downloading the {self.name} ({tqdm.format_sizeof(self.size)}B)"
        )
        try:
            self.download(scratch, lambda received: report(received / self.size))
        except ConnectionError as error:
            raise ModelError(
                f"Could not download the {self.name}: {reason_for(error)}. Try again, "
                f"or put {self.file} in a folder and name that with --weights."
            ) from error
        report(1.0)
        try:
            return self._verified(scratch / self.file)
        except ModelError:
            (scratch / self.file).unlink(missing_ok=True)  # or the next try would go on from it
            raise

    def _matches(self, path: Path) -> bool:
        return self.sha256 is None or _sha256(path) == self.sha256

    def _verified(self, path: Path) -> Path:
        if not self._matches(path):
            raise ModelError(
                f"{path} is damaged or is not the published file: its SHA-256 differs."
            )
        return path


def _sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise ModelError(f"Cannot read {path}: {reason_for(error)}.") from error


def _convert_generator(wheel: Path, target: Path) -> None:
    from .mobile_release import convert_release
    from .weight_files import save_network

    save_network(convert_release(wheel), target, compact=False)


def _convert_stylegan2(checkpoint: Path, target: Path) -> None:
    from .e4e_release import convert_checkpoint
    from .weight_files import save_network

    save_network(convert_checkpoint(checkpoint), target, compact=False)


GENERATOR = RemoteAsset(
    "generator",
    "non-commercial",
    GENERATOR_WHEEL,
    37_588_926,
    "e5d10e2be7df63f06123855ec591ca35dcb1d059eba47ddcb175d7d26b4019b5",
    partial(from_index, "random-face==2021.7.21.1"),
    _convert_generator,
    "mobilestylegan-1.safetensors",
)
YUNET = RemoteAsset(
    "yunet",
    "MIT",
    YUNET_FILE,
    232_589,
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
    partial(
        from_hub,
        "opencv/face_detection_yunet",
        "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310",
        YUNET_FILE,
    ),
    by_default=False,  # only training and measuring use it
)
STYLEGAN2 = RemoteAsset(
    "stylegan2",
    "non-commercial",
    E4E_FILE,
    1_201_649_680,
    "2ace1d9a8c05c10a399bcd500b8dda118f759ff1aac89dbdab7435f2136a0999",
    partial(
        from_hub,
        "AIRI-Institute/HairFastGAN",
        "47855f8ea72b02294649385211a1ae1fd7dcb58e",
        f"pretrained_models/encoder4editing/{E4E_FILE}",
    ),
    _convert_stylegan2,
    "stylegan2-e4e-1.safetensors",
    by_default=False,
)
OUTSIDE = {model.name: model for model in (GENERATOR, YUNET, STYLEGAN2)}


def load_generator(folder: Path | None, progress: Progress = no_progress) -> MobileStyleGAN:
    from ..nets.mobile_stylegan import MobileStyleGAN  # listing the models needs no torch
    from .weight_files import load_network

    return load_network(MobileStyleGAN, GENERATOR.path(folder, progress))


def checked_folder(folder: Path) -> Path:
    if not folder.is_dir():
        raise ModelError(f"The weights folder {folder} does not exist.")
    files = [model.file for model in OUTSIDE.values()]
    if not any((folder / name).exists() for name in (*TRAINED_FILES, *files)):
        raise ModelError(f"{folder} holds no trained weights, {' or '.join(files)}.")
    return folder
