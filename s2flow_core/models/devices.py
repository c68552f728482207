"""Choosing where the models run."""

import torch

from ..errors import ModelError


def choose_device(name: str | None) -> torch.device:
    """The named device, or else CUDA, Apple's MPS or the CPU, whichever comes first."""
    cuda = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present = ["cuda", *cuda] if torch.cuda.is_available() else []
    present += ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    if name and name not in present:
        raise ModelError(f"There is no device {name!r} here; choose from {', '.join(present)}.")
    return torch.device(name or present[0])
