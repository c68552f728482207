"""Making trained networks quick to run."""

from itertools import pairwise

import torch
from torch import nn
from torch.nn.utils import fuse_conv_bn_eval

from .weight_files import Network


def has_fast_bfloat16(device: torch.device) -> bool:
    """Other CPUs emulate it, many times slower than float32."""
    if device.type != "cpu":
        return device.type == "cuda"
    allowed = torch.backends.cpu.get_cpu_capability() == "AVX512"  # see ATEN_CPU_CAPABILITY
    capabilities = torch.cpu.get_capabilities()
    return allowed and bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def editing_dtype(device: torch.device) -> torch.dtype:
    """A GPU is quick enough in float32."""
    return torch.bfloat16 if device.type == "cpu" and has_fast_bfloat16(device) else torch.float32


def without_batch_norms(network: Network) -> Network:
    """Each is folded into the convolution that was declared just before it."""
    for parent in list(network.modules()):
        for (conv_name, conv), (norm_name, norm) in pairwise(list(parent.named_children())):
            if isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                setattr(parent, conv_name, fuse_conv_bn_eval(conv, norm))
                setattr(parent, norm_name, nn.Identity())
    return network
