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
from ..labels import Label

FORMAT = "1"
LABEL_ORDER = ",".join(label.name.lower() for label in Label)

Network = TypeVar("Network", bound=nn.Module)


def save_network(network: nn.Module, path: Path, compact: bool = True) -> None:
    """`compact` halves the learned values; statistics always keep their precision."""
    learned = {name for name, _ in network.named_parameters()} if compact else set()
    state = {
        name: (values.half() if name in learned else values).cpu().contiguous()
        for name, values in network.state_dict().items()
    }
    with replacing(path) as scratch:
        scratch.write_bytes(save(state, {"format": FORMAT, "labels": LABEL_ORDER}))


def load_network(build: Callable[..., Network], path: Path) -> Network:
    """The network, frozen, in float32 and in evaluation mode."""
    try:
        with safe_open(path, framework="pt") as file:
            metadata = file.metadata() or {}
            state = {name: _owned(file.get_tensor(name)) for name in file.keys()}  # noqa: SIM118
    except FileNotFoundError as error:
        raise ModelError(f"{path} is missing.") from error
    except (OSError, SafetensorError) as error:
        raise ModelError(f"{path} is not a readable safetensors file.") from error
    if (version := metadata.get("format")) != FORMAT:
        raise ModelError(f"{path} has weight format {version}; this release reads {FORMAT}.")
    check_label_order(metadata.get("labels"), path)
    try:
        with torch.random.fork_rng(devices=[]):  # initial values are dropped; keep callers' seeds
            network = build(*build.sizes_in(state)) if hasattr(build, "sizes_in") else build()
        network.load_state_dict(state, assign=True)
    except (RuntimeError, LookupError) as error:
        raise ModelError(f"{path} does not hold a {build.__name__}'s weights.") from error
    return network.requires_grad_(False).eval()


def check_label_order(order: str | None, path: Path) -> None:
    """A file that names no order has CelebAMask-HQ's. Mixing two would raise no other error."""
    if order not in (None, LABEL_ORDER):
        raise ModelError(f"{path} was trained with its labels in another order: {order}.")


def _owned(values: torch.Tensor) -> torch.Tensor:
    return values.to(torch.float32 if values.is_floating_point() else values.dtype, copy=True)


def place(network: Network, device: torch.device) -> Network:
    return network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
