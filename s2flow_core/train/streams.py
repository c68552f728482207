"""Endless batches from disk. An example depends on its number alone, so a stage resumes exactly."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
from torch import Tensor
from torch.utils.data import Dataset

from .data import Example, Examples
from .distributed import rank, world_size
from .run import Run

Draw = Callable[[np.random.Generator], Example]


@dataclass
class _Draws(Dataset[Example]):
    draw: Draw
    seed: list[int]

    def __getitem__(self, number: int) -> Example:
        return self.draw(np.random.default_rng([*self.seed, number]))


@dataclass
class _Epochs(Dataset[Example]):
    examples: Examples
    seed: list[int]

    def __getitem__(self, number: int) -> Example:
        epoch, place = divmod(number, len(self.examples))
        order = np.random.default_rng([*self.seed, epoch]).permutation(len(self.examples))
        return self.examples[int(order[place])]


class Stream:
    """Of random draws, or of a set's shuffled epochs. Its name and the run's seed set the order."""

    def __init__(self, run: Run, name: str, source: Draw | Examples) -> None:
        seed = [run.seed % 2**64, zlib.crc32(name.encode())]
        self._run = run
        self._dataset = _Draws(source, seed) if callable(source) else _Epochs(source, seed)
        self._batches: Iterator[list[Tensor]] = iter(())
        self._expected: tuple[int, int] | None = None

    def batch(self, number: int, size: int) -> list[Tensor]:
        """This process's batch of that number. The ones after it are read ahead."""
        if (number, size) != self._expected:
            starts = count((number * world_size() + rank()) * size, world_size() * size)
            self._batches = self._run.read(self._dataset, (range(x, x + size) for x in starts))
        self._expected = number + 1, size
        return next(self._batches)
