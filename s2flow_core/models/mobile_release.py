"""Converts MobileStyleGAN from the OpenVINO files that its author publishes."""

import math
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import torch
from torch import Tensor

from ..nets.latent import LATENT_SIZE
from ..nets.mobile_stylegan import WIDTHS, MobileStyleGAN


def convert_release(wheel: Path) -> MobileStyleGAN:
    with zipfile.ZipFile(wheel) as archive:
        mapping = _constants(archive, "MappingNetwork")
        synthesis = _constants(archive, "SynthesisNetwork")
    generator = MobileStyleGAN().requires_grad_(False)
    layers = [values for values in mapping.values() if values.numel() >= LATENT_SIZE]
    for parameter, values in zip(generator.mapping.parameters(), layers, strict=True):
        parameter.copy_(values)
    for key, values in _synthesis_state(synthesis).items():
        parameter = generator.get_parameter(key)
        parameter.copy_(values.reshape(parameter.shape))
    generator.measure_w()
    return generator


def _constants(archive: zipfile.ZipFile, network: str) -> dict[str, Tensor]:
    """A network's float constants by name, in layer order."""
    blob = archive.read(f"random_face/data/{network}.bin")
    graph = ElementTree.fromstring(archive.read(f"random_face/data/{network}.xml"))
    constants = {}
    for layer in graph.iterfind(".//layer[@type='Const']"):
        for data in layer.iterfind("data[@element_type='f32']"):
            shape = [int(side) for side in data.attrib["shape"].split(",") if side]
            values = np.frombuffer(blob, "<f4", math.prod(shape), int(data.attrib["offset"]))
            constants[layer.attrib["name"]] = torch.tensor(values).reshape(shape)
    return constants


def _synthesis_state(source: dict[str, Tensor]) -> dict[str, Tensor]:
    """Renames the constants, folds every fixed gain in and groups the Haar sub-bands."""
    kernels = (values for name, values in source.items() if name.endswith("_copy"))
    noises = (v for v in source.values() if v.ndim == 4 and v.shape[1] == 1 and v.shape[3] >= 4)
    state = {}

    def add_style(key: str, name: str, gain: float, order: Tensor | slice = slice(None)) -> None:
        state[f"{key}.weight"] = gain * source[f"{name}.modulation.weight"][order]
        state[f"{key}.bias"] = gain * source[f"{name}.modulation.bias"][0, order]

    def add_pointwise(key: str, kernel: Tensor, bias: Tensor, order: Tensor | slice) -> None:
        state[f"{key}.weight"] = kernel[order].flatten(1).T
        state[f"{key}.bias"] = bias.flatten()[order]

    add_style("stem_style", "m.conv1.conv", 1 / math.sqrt(9 * WIDTHS[0]))
    state["constant"] = source["m.input.input"]
    state["stem.weight"] = next(kernels)[_band_order(WIDTHS[0])]
    state["stem.bias"] = source["m.conv1.bias"].flatten()[_band_order(WIDTHS[0])]
    state["stem_noise"] = next(noises)
    for index, inputs in enumerate(WIDTHS[:-1]):
        block, name, width = f"blocks.{index}", f"m.layers.{index}", WIDTHS[index + 1]
        add_style(f"{block}.style", f"{name}.up", 0.5, _band_order(inputs))
        for layer, conv, channels in (("first", "conv1", inputs // 4), ("second", "conv2", width)):
            key, prefix = f"{block}.{layer}", f"{name}.{conv}"
            feeds_haar = layer == "second" and index + 2 < len(WIDTHS)
            order = _band_order(width) if feeds_haar else slice(None)
            add_style(f"{key}.pointwise.style", f"{prefix}.conv", 1 / math.sqrt(9 * channels))
            add_pointwise(f"{key}.pointwise", next(kernels), source[f"{prefix}.bias"], order)
            state[f"{key}.depthwise.weight"] = source[f"{prefix}.conv.weight_dw"]
            state[f"{key}.noise"] = next(noises)
    head = "m.layers.6.to_img"
    add_style("head.style", f"{head}.conv", 1 / math.sqrt(WIDTHS[-1]))
    kernel, bias = source[f"{head}.conv.weight"], source[f"{head}.bias"]
    add_pointwise("head", kernel / 2, bias / 2, _band_order(12))
    return state


def _band_order(channels: int) -> Tensor:
    """The release interleaves the three detail bands; this puts each in one run."""
    quarter = channels // 4
    details = torch.arange(quarter, channels).view(quarter, 3).T.flatten()
    return torch.cat([torch.arange(quarter), details])
