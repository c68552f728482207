"""The 50-layer residual trunk of e4e and ArcFace, under its published key names."""

from torch import Tensor, nn

_STAGES = ((64, 3), (128, 4), (256, 14), (512, 3))  # width and units


class _Gate(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.fc1 = nn.Conv2d(width, width // 16, 1, bias=False)
        self.fc2 = nn.Conv2d(width // 16, width, 1, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return x * self.fc2(self.fc1(x.mean(dim=(2, 3), keepdim=True)).relu()).sigmoid()


class _Unit(nn.Module):
    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()
        self.shortcut_layer: nn.Module = nn.MaxPool2d(1, stride)
        if inputs != width:
            conv = nn.Conv2d(inputs, width, 1, stride, bias=False)
            self.shortcut_layer = nn.Sequential(conv, nn.BatchNorm2d(width))
        self.res_layer = nn.Sequential(
            nn.BatchNorm2d(inputs),
            nn.Conv2d(inputs, width, 3, 1, 1, bias=False),
            nn.PReLU(width),
            nn.Conv2d(width, width, 3, stride, 1, bias=False),
            nn.BatchNorm2d(width),
            _Gate(width),
        )

    def forward(self, x: Tensor) -> Tensor:
        return self.res_layer(x) + self.shortcut_layer(x)


class IRSETrunk(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.input_layer = nn.Sequential(
            nn.Conv2d(3, 64, 3, 1, 1, bias=False), nn.BatchNorm2d(64), nn.PReLU(64)
        )
        self.body, inputs = nn.ModuleList(), 64
        for width, units in _STAGES:
            self.body.append(_Unit(inputs, width, 2))
            self.body.extend(_Unit(width, width, 1) for _ in range(units - 1))
            inputs = width

    def stages(self, picture: Tensor) -> list[Tensor]:
        """Features at strides 2, 4, 8 and 16."""
        x, last_of_width = self.input_layer(picture), {}
        for unit in self.body:
            x = unit(x)
            last_of_width[x.shape[1]] = x
        return list(last_of_width.values())
