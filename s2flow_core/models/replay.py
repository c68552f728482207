"""CUDA graphs: launching a frame's kernels one by one takes longer than running them."""

from collections.abc import Callable
from threading import Lock
from typing import NamedTuple

import torch
from torch import Tensor


class _Recording(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: list[Tensor]
    result: Tensor


class Replayed:
    """A function of tensors. On CUDA, and without gradients, it is recorded once for each shape."""

    def __init__(self, function: Callable[..., Tensor]) -> None:
        self._function, self._lock = function, Lock()
        self._recordings: dict[tuple[object, ...], _Recording] = {}

    def __call__(self, *inputs: Tensor) -> Tensor:
        if not inputs[0].is_cuda or any(x.requires_grad for x in inputs):
            return self._function(*inputs)
        key = tuple((x.shape, x.dtype) for x in inputs)
        with self._lock, torch.cuda.device(inputs[0].device), torch.inference_mode(False):
            if key not in self._recordings:
                self._recordings[key] = self._recorded([x.clone() for x in inputs])
            graph, held, result = self._recordings[key]
            for place, x in zip(held, inputs, strict=True):
                place.copy_(x)
            graph.replay()
            return result.clone()

    @torch.no_grad()
    def _recorded(self, inputs: list[Tensor]) -> _Recording:
        self._function(*inputs)  # choosing kernels cannot be recorded
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, capture_error_mode="thread_local"):
            return _Recording(graph, inputs, self._function(*inputs))
