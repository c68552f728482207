"""Whether a device computes what the CPU does, forwards and backwards, in our own networks.

A card can be listed and have no kernels, and a backend can give wrong gradients with no error.
"""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ..errors import is_gpu_out_of_memory
from ..nets.latent import LATENT_SIZE, ROWS
from ..nets.layers import feature_distance, from_bytes, resize
from ..nets.mobile_stylegan import MobileStyleGAN
from ..nets.parser import Parser
from ..shipped import WEIGHTS
from .trained import file_of
from .weight_files import load_network, place

# Shares of the norm. A GPU's shorter floats cost a few hundredths, and a faulty kernel about 1.
_TOLERANCES = {"result": 0.05, "gradient": 0.3}


class Trial(NamedTuple):
    name: str
    network: nn.Module
    start: Tensor
    run: Callable[[Any, Tensor], Tensor]


def fault_of(device: torch.device) -> str | None:
    """What is wrong with it, if anything. It needs no download."""
    with torch.inference_mode(False), torch.enable_grad():
        for trial in _trials():
            expected = _outcome(trial, torch.device("cpu"))
            try:
                found = _outcome(trial, device)
            except Exception as error:  # each backend has its own
                if is_gpu_out_of_memory(error):
                    raise  # which says nothing about the device, and has its own remedy
                return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
            for (what, most), ours, right in zip(_TOLERANCES.items(), found, expected, strict=True):
                if not (miss := float((ours - right).norm() / right.norm())) <= most:
                    return f"its {what} in the {trial.name} differs from the CPU's by {miss:.0%}"
    return None


def _trials() -> list[Trial]:
    random = torch.Generator().manual_seed(0)
    parser = place(load_network(Parser, WEIGHTS / file_of(Parser)), torch.device("cpu"))
    with torch.device("meta"):
        generator = MobileStyleGAN().requires_grad_(False)
    for values in generator.to_empty(device="cpu").parameters():
        values.normal_(std=values[0].numel() ** -0.5, generator=random)
    picture = from_bytes(torch.randint(256, (1, 256, 256, 3), generator=random))
    latent = torch.randn(1, ROWS, LATENT_SIZE, generator=random)
    return [
        Trial("parser", parser, picture, lambda network, x: network(resize(x, 128))),
        Trial("loss", parser, picture, _loss),
        Trial("generator", generator, latent, MobileStyleGAN.features),
    ]


def _loss(parser: Parser, picture: Tensor) -> Tensor:
    small = resize(picture, 128)
    return feature_distance(parser.trunk(small), parser.trunk(-small.detach()))


def _outcome(trial: Trial, device: torch.device) -> tuple[Tensor, Tensor]:
    start = trial.start.to(device, copy=True).requires_grad_()
    result = trial.run(deepcopy(trial.network).to(device), start)
    (gradient,) = torch.autograd.grad(result.square().sum(), start)
    return result.detach().cpu(), gradient.cpu()
