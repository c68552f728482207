"""Networks from the hub that training leans on. The editor itself needs none of them."""

from itertools import pairwise

import torch
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from torch import Tensor, nn

from ..errors import ModelError
from ..nets.layers import feature_distance, imagenet_normalised, resize
from ..nets.resnet import ResNetTrunk
from .extra import needing_train_extra


def _load_from_hub(network: nn.Module, repo: str) -> None:
    try:
        path = hf_hub_download(repo, "model.safetensors")
    except OSError as error:
        raise ModelError(f"Could not download {repo} from huggingface.co.") from error
    with safe_open(path, framework="pt") as file:
        network.load_state_dict({name: file.get_tensor(name) for name in network.state_dict()})


def start_from_imagenet(trunk: ResNetTrunk) -> None:
    _load_from_hub(trunk, "timm/resnet18.a1_in1k")


class VGG(nn.Module):
    """VGG-16's features at the end of each of its first stages."""

    _STAGES = ((3, 64, 64), (64, 128, 128), (128, *[256] * 3), (256, *[512] * 3), (512,) * 4)

    def __init__(self, stages: int) -> None:
        super().__init__()
        self.features = nn.Sequential()
        for widths in self._STAGES[:stages]:
            for inputs, outputs in pairwise(widths):
                self.features.extend([nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU(True)])
            self.features.append(nn.MaxPool2d(2))
        _load_from_hub(self, "timm/vgg16.tv_in1k")
        self.requires_grad_(False)

    def forward(self, picture: Tensor) -> list[Tensor]:
        x, taps = imagenet_normalised(picture), []
        for layer in list(self.features)[:-1]:
            if isinstance(layer, nn.MaxPool2d):
                taps.append(x)
            x = layer(x)
        return [*taps, x]


class Perceptual(nn.Module):
    """The distance between VGG-16's features at conv1_2, conv2_2 and conv3_3."""

    def __init__(self) -> None:
        super().__init__()
        self.vgg = VGG(stages=3)

    def forward(self, picture: Tensor, target: Tensor) -> Tensor:
        return feature_distance(self.vgg(picture), self.vgg(target.detach()))


class Dino(nn.Module):
    """DINOv2-small, whose features hold up far outside a small labelled set."""

    WIDTH = 384
    _PATCH = 14

    def __init__(self) -> None:
        super().__init__()
        with needing_train_extra():
            from transformers import Dinov2Model
        self.model = Dinov2Model.from_pretrained("facebook/dinov2-small", dtype=torch.float32)

    def forward(self, picture: Tensor, grid: int) -> Tensor:
        """N×384×grid×grid patch features."""
        return _as_grid(self.model(self._scaled(picture, grid)).last_hidden_state, grid)

    def summary(self, picture: Tensor, grid: int) -> Tensor:
        """N×768: the class token, and the mean of the patches."""
        tokens = self.model(self._scaled(picture, grid)).last_hidden_state
        return torch.cat([tokens[:, 0], tokens[:, 1:].mean(dim=1)], dim=1).float()

    def two_depths(self, picture: Tensor, grid: int) -> Tensor:
        """N×768×grid×grid: the patch features half way through and at the end."""
        states = self.model(self._scaled(picture, grid), output_hidden_states=True).hidden_states
        return torch.cat([_as_grid(self.model.layernorm(states[i]), grid) for i in (7, 12)], dim=1)

    def _scaled(self, picture: Tensor, grid: int) -> Tensor:
        return imagenet_normalised(resize(picture, grid * self._PATCH))


def _as_grid(tokens: Tensor, grid: int) -> Tensor:
    return tokens[:, 1:].unflatten(1, (grid, grid)).permute(0, 3, 1, 2)
