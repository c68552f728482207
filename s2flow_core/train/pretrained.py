"""Networks from the hub that training leans on. The editor itself needs none of them."""

from itertools import pairwise

import torch
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from torch import Tensor, nn

from ..errors import ModelError
from ..nets.layers import feature_distance, imagenet_normalised, resize
from ..nets.resnet import ResNetTrunk


def _load_from_hub(network: nn.Module, repo: str) -> None:
    try:
        path = hf_hub_download(repo, "model.safetensors")
    except OSError as error:
        raise ModelError(f"Could not download {repo} from huggingface.co.") from error
    with safe_open(path, framework="pt") as file:
        network.load_state_dict({name: file.get_tensor(name) for name in network.state_dict()})


def start_from_imagenet(trunk: ResNetTrunk) -> None:
    _load_from_hub(trunk, "timm/resnet18.a1_in1k")


class Perceptual(nn.Module):
    """The distance between VGG-16's features at conv1_2, conv2_2 and conv3_3."""

    _TAPS = (3, 8, 15)

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential()
        for widths in ((3, 64, 64), (64, 128, 128), (128, 256, 256, 256)):
            for inputs, outputs in pairwise(widths):
                self.features.extend([nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU(True)])
            self.features.append(nn.MaxPool2d(2))
        _load_from_hub(self, "timm/vgg16.tv_in1k")
        self.requires_grad_(False)

    def forward(self, picture: Tensor, target: Tensor) -> Tensor:
        return feature_distance(self._taps(picture), self._taps(target.detach()))

    def _taps(self, picture: Tensor) -> list[Tensor]:
        x, taps = imagenet_normalised(picture), []
        for index, layer in enumerate(list(self.features)[:-1]):
            x = layer(x)
            if index in self._TAPS:
                taps.append(x)
        return taps


class Dino(nn.Module):
    """DINOv2-small, whose features hold up far outside a small labelled set."""

    WIDTH = 384
    _PATCH = 14

    def __init__(self) -> None:
        super().__init__()
        try:
            from transformers import Dinov2Model
        except ImportError as error:
            raise ModelError('This stage needs an extra: pip install ".[train]"') from error
        self.model = Dinov2Model.from_pretrained("facebook/dinov2-small", dtype=torch.float32)

    def forward(self, picture: Tensor, grid: int) -> tuple[Tensor, Tensor]:
        """The picture's N×384 summary and its N×384×grid×grid patch features."""
        scaled = imagenet_normalised(resize(picture, grid * self._PATCH))
        tokens = self.model(scaled).last_hidden_state
        return tokens[:, 0], tokens[:, 1:].unflatten(1, (grid, grid)).permute(0, 3, 1, 2)
