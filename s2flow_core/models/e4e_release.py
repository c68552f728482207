"""Reads e4e's checkpoint, which holds its encoder and StyleGAN2, and says what a wrong file is."""

import math
import pickle
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from ..errors import ModelError
from ..nets.e4e import E4E
from ..nets.latent import LATENT_SIZE, ROWS
from ..nets.stylegan2 import Modulated, StyleGAN2
from .published_files import E4E_FILE

_ADVICE = f"Use {E4E_FILE}, or a fine-tuned file of its layout."
_NVIDIA_MODULES = (b"dnnlib", b"torch_utils.persistence")
_CONSTANTS = ("kernel", "num_batches_tracked")  # keys that hold nothing learned


class PaperNetworks(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.generator = StyleGAN2()
        with torch.device("meta"):  # filling 267 million weights at random would take seconds
            self.encoder = E4E()


def convert_checkpoint(path: Path) -> PaperNetworks:
    checkpoint = _read(path)
    source = _Source(checkpoint["state_dict"], path)
    networks = PaperNetworks().requires_grad_(False).eval()
    generator, encoder = networks.generator, networks.encoder
    _fill_generator(generator, source)
    state = {
        key: torch.tensor(0) if key.endswith(_CONSTANTS) else source.take(f"encoder.{key}", like)
        for key, like in encoder.state_dict().items()
        if key != "average"
    }
    source.check_nothing_left()
    average = checkpoint.get("latent_avg")
    if not isinstance(average, Tensor) or average.shape not in {(512,), (1, 512), (ROWS, 512)}:
        raise ModelError(f"{path} has no average latent (latent_avg). {_ADVICE}")
    state["average"] = average.float().expand(ROWS, -1).clone()
    encoder.load_state_dict(state, assign=True)
    generator.measure_w()
    return networks


def _read(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        start = file.read(4096)
    if start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<", b"{", b"version https://git-lfs")):
        raise ModelError(f"{path} is a web page or a pointer, not the weights. Download it again.")
    if any(module in start for module in _NVIDIA_MODULES):
        raise ModelError(
            f"{path} is one of NVIDIA's .pkl files, which has no encoder and would run code. "
            + _ADVICE
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            checkpoint = torch.load(path, "cpu", weights_only=True)
    except Exception as error:  # a cut file fails in whichever reader it had reached
        if isinstance(error, pickle.UnpicklingError) and "GLOBAL" in str(error):
            raise ModelError(f"{path} holds code as well as weights. {_ADVICE}") from error
        raise ModelError(f"{path} is cut short or damaged. Download it again.") from error
    if not isinstance(checkpoint, dict) or not isinstance(checkpoint.get("state_dict"), dict):
        alone = isinstance(checkpoint, dict) and "g_ema" in checkpoint
        kind = "a StyleGAN2 generator without an encoder" if alone else "not an e4e checkpoint"
        raise ModelError(f"{path} is {kind}. {_ADVICE}")
    options = checkpoint.get("opts")
    options = options if isinstance(options, dict) else {}
    # pSp's encoder has the very same keys, and means something else by them.
    if (made_by := options.get("encoder_type")) != "Encoder4Editing":
        kind = "is a pSp checkpoint" if made_by == "GradualStyleEncoder" else "is not e4e's"
        raise ModelError(f"{path} {kind}: its encoder_type is {made_by!r}. {_ADVICE}")
    return checkpoint


class _Source:
    """A checkpoint's tensors. Each must be taken once, in the shape that is expected."""

    def __init__(self, state: Mapping[str, Any], path: Path) -> None:
        self._left = {k: v for k, v in state.items() if not str(k).endswith(_CONSTANTS)}
        self._path = path

    def take(self, key: str, like: Tensor | tuple[int, ...]) -> Tensor:
        shape = tuple(like.shape) if isinstance(like, Tensor) else like
        values = self._left.pop(key, None)
        if not isinstance(values, Tensor):
            raise ModelError(f"{self._path} lacks {key}. {_ADVICE}")
        if values.shape != shape:
            raise ModelError(
                f"{self._path} has {key} of shape {tuple(values.shape)}, not {shape}. {_ADVICE}"
            )
        if not values.isfinite().all():
            raise ModelError(f"{self._path} has values in {key} that are not numbers. {_ADVICE}")
        return values.float()

    def check_nothing_left(self) -> None:
        if self._left:
            raise ModelError(f"{self._path} has an unknown part, {min(self._left)}. {_ADVICE}")


def _fill_generator(generator: StyleGAN2, source: _Source) -> None:
    def fill(parameter: Tensor, key: str, gain: float, shape: tuple[int, ...] = ()) -> None:
        values = source.take(f"decoder.{key}", shape or parameter)
        parameter.copy_(gain * values.reshape(parameter.shape))

    def fill_linear(layer: nn.Module, key: str, rate: float) -> None:
        fill(layer.get_parameter("weight"), f"{key}.weight", rate / math.sqrt(LATENT_SIZE))
        fill(layer.get_parameter("bias"), f"{key}.bias", rate)

    def fill_filters(layer: Modulated, key: str) -> None:
        fill_linear(layer.style, f"{key}.conv.modulation", 1)
        gain = 1 / math.sqrt(layer.weight[0].numel())
        fill(layer.weight, f"{key}.conv.weight", gain, (1, *layer.weight.shape))

    for index, layer in enumerate(generator.mapping):
        fill_linear(layer, f"style.{index + 1}", 0.01)
    fill(generator.constant, "input.input", 1)
    for index, layer in enumerate(generator.layers):
        assert isinstance(layer, Modulated)
        key, noise = f"convs.{index - 1}" if index else "conv1", layer.get_parameter("noise")
        fill_filters(layer, key)
        fill(layer.bias, f"{key}.activate.bias", math.sqrt(2), (len(layer.bias),))
        strength = math.sqrt(2) * source.take(f"decoder.{key}.noise.weight", (1,)).item()
        fill(noise, f"noises.noise_{index}", strength, (1, 1, *noise.shape))
    for index, layer in enumerate(generator.to_rgb):
        assert isinstance(layer, Modulated)
        key = f"to_rgbs.{index - 1}" if index else "to_rgb1"
        fill_filters(layer, key)
        fill(layer.bias, f"{key}.bias", 1, (1, 3, 1, 1))
