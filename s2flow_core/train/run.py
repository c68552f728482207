"""A training run: its folder, its settings and its networks."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader
from tqdm import tqdm

from ..atomic import replacing
from ..errors import FileError
from ..models.outside import load_generator
from ..models.precision import has_fast_bfloat16
from ..models.stacks import Stack, load_stack
from ..models.trained import file_of, own_or_shipped, trained_folder
from ..models.weight_files import Network, load_network, place, save_network
from ..nets.mobile_stylegan import MobileStyleGAN
from ..terminal import progress_bar
from .data import Examples
from .distributed import barrier, is_main
from .presets import Preset

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_MUST_NOT_CHANGE = ("preset", "models", "seed", "fine_tune")
_GPU_WORKERS = 4  # on a CPU they would only take its cores from the arithmetic


@dataclass
class Run:
    out: Path
    preset: Preset
    device: torch.device
    models: str = "compact"
    weights: Path | None = None  # supplies the networks that this run has not made
    labelled: Path | None = None
    validation: Path | None = None
    photos: Path | None = None
    attributes: Path | None = None
    ages: Path | None = None
    hair: Path | None = None
    unaligned: Path | None = None
    covered: Path | None = None
    occluders: Path | None = None
    scenes: Path | None = None
    minutes: float | None = None  # a stage's time, in place of the preset's steps
    compile: bool = False
    fine_tune: bool = False
    seed: int = 0

    @cached_property
    def work(self) -> Path:
        """Checkpoints, logs and the dataset: everything that the editor does not need."""
        (self.out / "work").mkdir(parents=True, exist_ok=True)
        return self.out / "work"

    @cached_property
    def generator(self) -> MobileStyleGAN:
        with progress_bar() as progress:
            return load_generator(self.weights, progress).to(self.device)

    def load_stack(self) -> Stack:
        """With this run's latest networks."""
        with progress_bar() as progress:
            return load_stack(self.models, self.weights, self.load, self.device, progress)

    def load(self, kind: type[Network]) -> Network:
        own = self.out / file_of(kind)
        path = own if own.exists() else trained_folder(self.weights) / own.name
        return self.place(load_network(kind, path))

    def load_apart(self, kind: type[Network]) -> Network:
        """One of the networks that work with any set."""
        own = self.out / file_of(kind)
        path = own if own.exists() else own_or_shipped(self.weights, own.name)
        return self.place(load_network(kind, path))

    def save(self, network: nn.Module, path: Path | None = None) -> None:
        if is_main():
            save_network(network, path or self.out / file_of(type(network)))

    def record(self, stage: str) -> None:
        """Writes the stage's settings, and refuses to resume it under others."""
        path = self.work / f"{stage}.json"
        settings = json.dumps(asdict(self) | {"torch": torch.__version__}, indent=2, default=str)
        now, before = json.loads(settings), json.loads(path.read_text() if path.exists() else "{}")
        before["preset"] = now["preset"] | before.get("preset", {})  # later releases add stages
        if changed := [key for key in _MUST_NOT_CHANGE if before.get(key, now[key]) != now[key]]:
            raise FileError(
                f"The {stage} stage in {self.out} began with another "
                f"--{changed[0].replace('_', '-')}. Repeat the settings in {path}, or --restart."
            )
        barrier()
        if is_main():
            with replacing(path) as scratch:
                scratch.write_text(settings)

    def place(self, network: Network) -> Network:
        return place(network, self.device)

    def compiled(self, function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        return torch.compile(function, dynamic=False, disable=not self.compile)

    @contextmanager
    def own_randomness(self, seed: int) -> Iterator[None]:
        with torch.random.fork_rng([self.device] if self.device.type == "cuda" else []):
            torch.manual_seed(seed + self.seed)
            yield

    def mixed_precision(self) -> torch.autocast:
        enabled = has_fast_bfloat16(self.device)
        return torch.autocast(self.device.type, torch.bfloat16, enabled=enabled)

    def make_once(self, result: Path, make: Callable[[], None], seed: int = 0) -> None:
        """By the main process, and with its own random numbers, since a resumed stage skips it."""
        if is_main() and not result.exists():
            with self.own_randomness(seed):
                make()
        barrier()

    def batches(self, total: int, description: str) -> Iterator[slice]:
        """Slices of `range(total)` for passes that learn nothing."""
        return _shown(self._slices(total), description)

    def each_batch(self, examples: Examples, description: str) -> Iterator[list[Tensor]]:
        """One pass over a set, in order."""
        parts = [range(part.start, part.stop) for part in self._slices(len(examples))]
        return _shown(self.read(examples, parts), description, len(parts))

    def read(self, dataset: Any, batches: Iterable[range]) -> Iterator[list[Tensor]]:
        """The examples with these numbers, on the device."""
        loader = DataLoader(
            dataset,
            batch_sampler=(list(batch) for batch in batches),
            num_workers=self.workers,
            generator=torch.Generator(),  # or it would draw on the one that checkpoints keep
        )
        return ([column.to(self.device) for column in batch] for batch in loader)

    @property
    def workers(self) -> int:
        return _GPU_WORKERS if self.device.type == "cuda" else 0

    def _slices(self, total: int) -> list[slice]:
        size = 16 if self.device.type == "cuda" and self.models == "compact" else 4
        return [slice(start, min(start + size, total)) for start in range(0, total, size)]


def _shown(items: Iterable[Result], description: str, total: int | None = None) -> Iterator[Result]:
    yield from tqdm(items, description, total, mininterval=1, disable=not is_main())
