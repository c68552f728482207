"""What every way of using the editor is timed on."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

GAP = "preview against final"  # ends the name of an item that is a difference, and no time


class Trial(NamedTuple):
    photo: Path
    weights: Path | None
    device: str | None
    models: str


class Times(defaultdict[str, list[float]]):
    """Seconds, by item."""

    def __init__(self, *_: object) -> None:
        super().__init__(list)

    @contextmanager
    def of(self, item: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self[item].append(time.perf_counter() - start)
