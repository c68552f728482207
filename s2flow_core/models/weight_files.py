"""Networks in safetensors files, which hold numbers and cannot run code."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn

from ..atomic import replacing
from ..errors import ModelError

FORMAT = "1"

Network = TypeVar("Network", bound=nn.Module)


def save_network(network: nn.Module, path: Path, compact: bool = True) -> None:
    """`compact` halves the learned values; statistics always keep their precision."""
    learned = {name for name, _ in network.named_parameters()} if compact else set()
    state = {
        name: (values.half() if name in learned else values).cpu().contiguous()
        for name, values in network.state_dict().items()
    }
    with replacing(path) as scratch:
        scratch.write_bytes(save(state, {"format": FORMAT}))


def load_network(build: Callable[[], Network], path: Path) -> Network:
    """The network, frozen, in float32 and in evaluation mode."""
    try:
        with safe_open(path, framework="pt") as file:
            version = (file.metadata() or {}).get("format")
            state = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except FileNotFoundError as error:
        raise ModelError(f"{path} is missing.") from error
    except (OSError, SafetensorError) as error:
        raise ModelError(f"{path} is not a readable safetensors file.") from error
    if version != FORMAT:
        raise ModelError(f"{path} has weight format {version}; this release reads {FORMAT}.")
    with torch.random.fork_rng(devices=[]):  # initial values are overwritten; keep callers' seeds
        network = build()
    try:
        network.load_state_dict(state)
    except RuntimeError as error:
        raise ModelError(f"{path} does not hold a {type(network).__name__}'s weights.") from error
    return network.requires_grad_(False).eval()


def place(network: Network, device: torch.device) -> Network:
    return network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
