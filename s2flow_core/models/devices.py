"""Choosing where the models run."""

import torch

from ..errors import ModelError


def choose_device(name: str | None) -> torch.device:
    """The named device, or CUDA when present and otherwise the CPU."""
    count = torch.cuda.device_count()
    name = name or ("cuda" if torch.cuda.is_available() else "cpu")
    present = ["cpu", *(["cuda"] if count else []), *(f"cuda:{index}" for index in range(count))]
    if name not in present:
        raise ModelError(f"There is no device {name!r} here; choose from {', '.join(present)}.")
    return torch.device(name)
