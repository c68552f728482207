"""Both generators on CUDA, as the editor runs them, beside NVIDIA's own StyleGAN2."""

import sys
from collections.abc import Callable, Iterator
from copy import copy
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor, nn

from ...document.portrait import ParsedFace
from ...errors import ModelError
from ...inversion.tune import tune
from ...labels import CROP_SIDE
from ...models.model_set import ModelSet
from ...models.stacks import StyleGAN2Stack
from ...models.synthesis import Synthesiser, pixels_of
from ...nets.latent import LATENT_SIZE, ROWS
from ...nets.stylegan2 import CONFIG_F, StyleGAN2
from .trial import Times

_FRAMES = 20  # in a round

Draw = Callable[[Tensor], np.ndarray]


@torch.no_grad()
def time_on_gpu(compact: ModelSet, parsed: ParsedFace, rounds: int, nvidia: Path | None) -> Times:
    """The first round warms up. A frame goes from a latent to bytes in host memory."""
    sets = {"compact": compact, "stylegan2": _with_random_stylegan2(compact)}
    draws = {name: _ours(models) for name, models in sets.items()}
    draws |= dict(_nvidias(nvidia, compact.device)) if nvidia else {}
    times = Times()
    for number in range(rounds + 1):
        latent, kept = (
            torch.randn(1, ROWS, LATENT_SIZE).to(compact.device),
            times if number else Times(),
        )
        for name, draw in draws.items():
            for _ in range(_FRAMES):
                with kept.of(f"frame, {name}"):
                    draw(latent)
        for name, models in sets.items():
            with kept.of(f"tuning, {name}"):
                list(tune(models, parsed, latent))
    return times


def _ours(models: ModelSet) -> Draw:
    return lambda latent: models.synthesis(latent).full


def _with_random_stylegan2(compact: ModelSet) -> ModelSet:
    """Random weights take as long as trained ones, and need no download."""
    generator, models = StyleGAN2(CONFIG_F).requires_grad_(False).to(compact.device), copy(compact)
    for values in generator.parameters():
        values.normal_(std=0.05)
    models.stack = StyleGAN2Stack(generator, nn.Identity(), compact.parser)
    models.generator, models.synthesis = generator, Synthesiser(models.stack)
    return models


def _nvidias(checkout: Path, device: torch.device) -> Iterator[tuple[str, Draw]]:
    """Config-f in float32 as it was trained, and with the float16 layers of their later models."""
    from torch.utils.cpp_extension import load  # which takes a second

    def load_importably(name: str, **options: object) -> None:
        """As PyTorch did when their code was written."""
        sys.modules[name] = load(name, **options)  # type: ignore[arg-type]

    if not (checkout / "training" / "networks.py").is_file():
        raise ModelError(f"{checkout} is not a checkout of NVlabs/stylegan2-ada-pytorch.")
    with (
        patch("sys.path", [str(checkout), *sys.path]),
        patch("torch.utils.cpp_extension.load", load_importably),
    ):
        build = import_module("training.networks").SynthesisNetwork
        plugins = [import_module(f"torch_utils.ops.{name}") for name in ("bias_act", "upfirdn2d")]
        if not all(plugin._init() for plugin in plugins):
            raise ModelError("NVIDIA's CUDA kernels did not compile, so its code would be slow.")

    def drawing(**options: object) -> Draw:
        network = build(LATENT_SIZE, CROP_SIDE, 3, **options).eval().to(device)
        return lambda latent: pixels_of(network(latent, noise_mode="const"))

    yield "NVIDIA's StyleGAN2 in float32", drawing()
    yield "NVIDIA's StyleGAN2 with float16", drawing(num_fp16_res=4, conv_clamp=256)
