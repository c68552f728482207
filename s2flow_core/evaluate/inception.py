"""The Inception-v3 of the Fréchet distance, under the key names of its published weights."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

# A block is its branches. A branch is a chain of "name:width:kernel[:stride]" and of pools, where
# "a+b" runs two convolutions on the same input.
_NARROW = "branch1x1:64:1 | branch5x5_1:48:1 branch5x5_2:64:5 | {double} | average branch_pool:{}:1"
_DOUBLE = "branch3x3dbl_1:64:1 branch3x3dbl_2:96:3 branch3x3dbl_3:96:3"
_LONG = (
    "branch1x1:192:1 | branch7x7_1:{0}:1 branch7x7_2:{0}:1x7 branch7x7_3:192:7x1 | "
    "branch7x7dbl_1:{0}:1 branch7x7dbl_2:{0}:7x1 branch7x7dbl_3:{0}:1x7 branch7x7dbl_4:{0}:7x1 "
    "branch7x7dbl_5:192:1x7 | average branch_pool:192:1"
)
_WIDE = (
    "branch1x1:320:1 | branch3x3_1:384:1 branch3x3_2a:384:1x3+branch3x3_2b:384:3x1 | "
    "branch3x3dbl_1:448:1 branch3x3dbl_2:384:3 branch3x3dbl_3a:384:1x3+branch3x3dbl_3b:384:3x1 | "
    "{} branch_pool:192:1"
)
_STEM = (
    "Conv2d_1a_3x3:32:3:2 Conv2d_2a_3x3:32:3:1 Conv2d_2b_3x3:64:3 halve "
    "Conv2d_3b_1x1:80:1 Conv2d_4a_3x3:192:3:1 halve"
)
_BLOCKS = {
    "5b": _NARROW.format(32, double=_DOUBLE),
    "5c": _NARROW.format(64, double=_DOUBLE),
    "5d": _NARROW.format(64, double=_DOUBLE),
    "6a": f"branch3x3:384:3:2 | {_DOUBLE}:2 | halve",
    "6b": _LONG.format(128),
    "6c": _LONG.format(160),
    "6d": _LONG.format(160),
    "6e": _LONG.format(192),
    "7a": "branch3x3_1:192:1 branch3x3_2:320:3:2 | branch7x7x3_1:192:1 branch7x7x3_2:192:1x7 "
    "branch7x7x3_3:192:7x1 branch7x7x3_4:192:3:2 | halve",
    "7b": _WIDE.format("average"),
    "7c": _WIDE.format("maximum"),
}
_POOLS = {
    "average": nn.AvgPool2d(3, 1, 1, count_include_pad=False),
    "maximum": nn.MaxPool2d(3, 1, 1),
    "halve": nn.MaxPool2d(3, 2),
}


class _Conv(nn.Module):
    """One that names its stride has no padding."""

    def __init__(self, inputs: int, width: str, kernel: str, stride: str | None = None) -> None:
        super().__init__()
        sides = [int(side) for side in kernel.split("x")]
        shape, padding = (sides[0], sides[-1]), 0 if stride else "same"
        self.conv = nn.Conv2d(inputs, int(width), shape, int(stride or 1), padding, bias=False)
        self.bn = nn.BatchNorm2d(int(width), eps=1e-3)

    def forward(self, x: Tensor) -> Tensor:
        return self.bn(self.conv(x)).relu()


class _Block(nn.Module):
    def __init__(self, inputs: int, layout: str) -> None:
        super().__init__()
        self._branches: list[list[list[nn.Module]]] = []
        self.width = 0
        for branch in layout.split("|"):
            width, chain = inputs, []
            for link in branch.split():
                if link in _POOLS:
                    chain.append([_POOLS[link]])
                    continue
                specifications = [part.split(":") for part in link.split("+")]
                for name, *numbers in specifications:
                    self.add_module(name, _Conv(width, *numbers))
                chain.append([self.get_submodule(name) for name, *_ in specifications])
                width = sum(int(numbers[0]) for _, *numbers in specifications)
            self._branches.append(chain)
            self.width += width

    def forward(self, x: Tensor) -> Tensor:
        ends = []
        for chain in self._branches:
            ends.append(x)
            for link in chain:
                ends[-1] = torch.cat([layer(ends[-1]) for layer in link], dim=1)
        return torch.cat(ends, dim=1)


class Inception(_Block):
    def __init__(self) -> None:
        super().__init__(3, _STEM)
        width = self.width
        for name, layout in _BLOCKS.items():
            self.add_module(f"Mixed_{name}", block := _Block(width, layout))
            width = block.width

    def forward(self, picture: Tensor) -> Tensor:
        """N×2048 features."""
        x = super().forward(F.interpolate(picture, (299, 299), mode="bilinear"))
        for name in _BLOCKS:
            x = self.get_submodule(f"Mixed_{name}")(x)
        return x.mean(dim=(2, 3))
