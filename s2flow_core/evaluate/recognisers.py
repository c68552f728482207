"""Face recognisers, for measuring identity. None of them is ever a loss."""

from collections.abc import Callable
from pathlib import Path

import cv2
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..errors import ModelError
from ..models.weight_files import Network
from ..nets.ir_se import IRSETrunk
from ..nets.layers import resize

Recogniser = Callable[[Tensor], Tensor]
"""Aligned crops to unit vectors."""


class ArcFace(IRSETrunk):
    def __init__(self) -> None:
        super().__init__()
        self.output_layer = nn.Sequential(
            nn.BatchNorm2d(512),
            nn.Identity(),
            nn.Flatten(),
            nn.Linear(512 * 7 * 7, 512),
            nn.BatchNorm1d(512),
        )

    def forward(self, face: Tensor) -> Tensor:
        return F.normalize(self.output_layer(self.stages(face)[-1]))


def load_published(network: Network, path: Path) -> Network:
    """From a bare state dict, which may hold more than the network uses."""
    try:
        state = torch.load(path, "cpu", weights_only=True)
        missing = network.load_state_dict(state, strict=False).missing_keys
    except Exception as error:  # a wrong file fails in whichever reader it had reached
        raise ModelError(f"{path} is not a readable {type(network).__name__} file.") from error
    if any(not key.endswith("num_batches_tracked") for key in missing):
        raise ModelError(f"{path} does not hold {type(network).__name__}'s weights.")
    return network.requires_grad_(False).eval()


def load_recogniser(path: Path, device: torch.device) -> tuple[str, Recogniser]:
    """ArcFace's IR-SE50 file, or any ONNX recogniser of 112 px RGB in [-1, 1]; and its name."""
    embed: Recogniser
    if path.suffix.lower() == ".onnx":
        name, embed = f"{path.name} (a stand-in for ArcFace)", _from_onnx(path)
    else:
        name, embed = "ArcFace IR-SE50", load_published(ArcFace(), path).to(device)

    def recognise(crop: Tensor) -> Tensor:
        return F.normalize(
            embed(F.adaptive_avg_pool2d(resize(crop, 256)[..., 35:223, 32:220], 112))
        )

    return name, recognise


def _from_onnx(path: Path) -> Recogniser:
    try:
        network = cv2.dnn.readNetFromONNX(str(path))
    except cv2.error as error:
        raise ModelError(f"{path} is not a readable ONNX file.") from error

    def embed(face: Tensor) -> Tensor:
        network.setInput(face.contiguous().cpu().numpy())
        return torch.tensor(network.forward()).flatten(1)

    return embed
