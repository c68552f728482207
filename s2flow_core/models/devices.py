"""Choosing where the models run."""

import logging

import torch

from ..errors import ModelError
from .device_check import fault_of

_faults: dict[torch.device, str | None] = {}  # of each device that this process has checked

log = logging.getLogger(__name__)


def choose_device(name: str | None) -> torch.device:
    """As `find_device`, but the CPU in place of one that fails its check."""
    device = find_device(name)
    if device.type != "cpu" and device not in _faults:
        fault = fault_of(device)
        _faults[device] = fault and f"Using the CPU, since {device} failed its check: {fault}."
        if fault:
            log.warning("%s", _faults[device])
    return torch.device("cpu") if _faults.get(device) else device


def make_repeatable() -> None:
    """The same edit must give the same pixels, which cuDNN's quickest algorithms do not."""
    torch.backends.cudnn.deterministic, torch.backends.cudnn.benchmark = True, False


def device_faults() -> list[str]:
    """Why the CPU has been used in place of other devices."""
    return [fault for fault in _faults.values() if fault]


def find_device(name: str | None) -> torch.device:
    """The named device, or else CUDA, Apple's MPS or the CPU, whichever comes first."""
    cuda = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present = ["cuda", *cuda] if torch.cuda.is_available() else []
    present += ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    if name and name not in present:
        raise ModelError(f"There is no device {name!r} here; choose from {', '.join(present)}.")
    return torch.device(name or present[0])
