"""Plays the rounds in turn with the peer's, each player in a process of its own."""

import os
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.metadata import entry_points
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image
from tqdm import tqdm

from ...editor import Editor
from ...errors import ModelError
from ...models.devices import choose_device
from ...photo.photo import read_photo
from ..report import Row, Tables
from ..strokes import STROKES
from .on_gpu import time_on_gpu
from .trial import GAP, Times, Trial

_MEGAPIXELS = (0.3, 24)
_AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",  # in PyTorch and in OpenVINO
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "OPENCV_CPU_DISABLE": "AVX512-SKX",
}


class _Player:
    def __init__(self, module: str, trial: Trial) -> None:
        self._module, self._trial = module, trial
        self._pool = ProcessPoolExecutor(1, get_context("spawn"))
        self.times, self.peak = Times(), 0

    def play(self, number: int) -> None:
        """Round 0 loads the models and warms them up, and is not counted."""
        try:
            import psutil
        except ImportError as error:
            raise ModelError('The benchmark needs an extra: pip install ".[bench]"') from error
        process = psutil.Process(self._pool.submit(os.getpid).result())
        playing = self._pool.submit(_call, self._module, "play_round", self._trial, number)
        while wait([playing], 0.02).not_done:
            with suppress(psutil.Error):  # a command has just ended
                watched = process.children() or [process]
                self.peak = max(self.peak, *(each.memory_info().rss for each in watched))
        for item, seconds in playing.result().items():
            self.times[item] += seconds if number else []

    def close(self) -> None:
        if self._module.endswith("window"):
            self._pool.submit(_call, self._module, "finish", self._trial)
        self._pool.shutdown()


def _call(module: str, function: str, *arguments: object) -> Times:
    return getattr(import_module(module), function)(*arguments)


def measure_speed(options: Namespace) -> Tables:
    players: dict[str, _Player] = {}
    with _scratch_state() as scratch, patch.dict(os.environ, _AVX2 if options.avx2 else {}):
        trials = [
            Trial(path, options.weights, options.device, options.models)
            for path in _photos(options, scratch)
        ]
        peer = _Player(f"{__package__}.peer", trials[0])
        peer.play(0)
        for way in entry_points(group="s2flow.benchmarks"):
            title, module = way.name, way.module
            for size, trial in zip(_MEGAPIXELS, trials, strict=True):
                player = players[f"{title}, {size} MP"] = _Player(module, trial)
                for number in tqdm(range(options.rounds + 1), f"{title}, {size} MP", disable=None):
                    player.play(number)
                    peer.play(number + 1)
                player.close()
        peer.close()
    unit = min(float(np.median(seconds)) for seconds in peer.times.values())
    tables: Tables = {
        title: [*_rows(player.times, unit), {"item": "peak memory", "GB": player.peak / 1e9}]
        for title, player in {"Peer": peer, **players}.items()
    }
    on_gpu: list[Row] = [{"item": "not measured: there is no CUDA device"}]
    if (device := choose_device(options.device)).type == "cuda":
        on_gpu = _rows(time_on_gpu(device, options.rounds), unit)
    return tables | {"StyleGAN2 on CUDA": on_gpu}


def _rows(times: Times, unit: float) -> list[Row]:
    return [
        {"item": item, "of 255": float(np.mean(seconds))}
        if item.endswith(GAP)
        else {
            "item": item,
            "runs": len(seconds),
            "median ms": round(1e3 * float(np.median(seconds)), 1),
            "95th percentile ms": round(1e3 * float(np.percentile(seconds, 95)), 1),
            "median in P": float(np.median(seconds) / unit),
        }
        for item, seconds in times.items()
    ]


@contextmanager
def _scratch_state() -> Iterator[Path]:
    """The window must not find, or leave, the user's own settings and autosaves."""
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, S2FLOW_STATE=scratch):
        yield Path(scratch)


def _photos(options: Namespace, folder: Path) -> Iterator[Path]:
    """JPEGs of one portrait, with a camera's grain, since smooth ones decode too easily."""
    rng = np.random.default_rng(options.seed)
    if options.photo:
        source = Image.fromarray(read_photo(options.photo).pixels)
    else:
        editor = Editor(options.weights, options.device, models=options.models)
        faces = (editor.sample(options.seed + offset) for offset in range(100))
        face = next(f for f in faces if all(s(f.mask, rng) is not None for s in STROKES.values()))
        source = Image.fromarray(np.pad(face.crop, ((128, 128), (448, 448), (0, 0)), "edge"))
    for size in _MEGAPIXELS:
        scale = (1e6 * size / (source.width * source.height)) ** 0.5
        pixels = np.asarray(
            source.resize((round(scale * source.width), round(scale * source.height)))
        )
        grain = rng.integers(0, 5, pixels.shape, np.uint8)
        Image.fromarray(np.minimum(pixels, 251) + grain).save(folder / f"{size}.jpg", quality=92)
        yield folder / f"{size}.jpg"
