"""The speed baseline for MobileNet-v2 and GoogLeNet: backpropagation in PyTorch, channels last, with fused Adam.

usage: torch_nodes.py LAYERS [--batch N] [--activation A] ...
LAYERS has the words that those presets use, on 1x28x28 images. Prints training images a second.
"""
import re

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from timing import parse, report
from torch_setup import set_up


class Merge(nn.Module):
    def __init__(self, kind: str, branches: list[nn.Sequential]) -> None:
        super().__init__()
        self.kind, self.branches = kind, nn.ModuleList(branches)

    def forward(self, x: Tensor) -> Tensor:
        results = [branch(x) for branch in self.branches]
        return torch.cat(results, 1) if self.kind == "cat" else results[0] + x if self.kind == "res" else results[0]


class Reader:
    """f follows each normalisation, except the last of a res or block, as in both networks."""

    def __init__(self, layers: str, activation: str) -> None:
        self.words = iter(re.findall(r"\w+\(|[|)]|[\w.]+", layers))
        self.activation = {"relu": nn.ReLU, "relu6": nn.ReLU6}[activation]
        self.channels, self.closed = 1, False

    def chain(self) -> nn.Sequential:
        modules: list[nn.Module] = []
        for word in self.words:
            if word in "|)":
                self.closed = word == ")"
                break
            modules += [self.merge(word[:-1])] if word.endswith("(") else self.modules(word)
        return nn.Sequential(*modules)

    def merge(self, kind: str) -> Merge:
        before, total, branches = self.channels, 0, []
        self.closed = False
        while not self.closed:
            self.channels = before
            branch = self.chain()
            branches.append(branch if kind == "cat" else branch[:-1])
            total += self.channels
        self.channels, self.closed = total, False
        return Merge(kind, branches)

    def modules(self, word: str) -> list[nn.Module]:
        name, number, rest = re.findall(r"(conv|dw|norm|pool|avg|drop|fc|linear)([\d.]*)(.*)", word)[0]
        given = {key: int(value) for key, value in re.findall(r"([ksp])(\d+)", rest)}
        inputs, kernel = self.channels, given.get("k", 3)
        if name in ("conv", "dw"):
            self.channels = int(number or inputs)
            return [nn.Conv2d(inputs, self.channels, kernel, given.get("s", 1), kernel // 2,
                              groups=inputs if name == "dw" else 1, bias=False)]
        if name == "norm":
            return [nn.BatchNorm2d(inputs, float(number or 1e-5)), self.activation(inplace=True)]
        if name == "pool":
            return [nn.MaxPool2d(int(number), given.get("s"), given.get("p", 0), ceil_mode=rest.endswith("up"))]
        if name == "avg":
            return [nn.AdaptiveAvgPool2d(1), nn.Flatten()]
        if name == "drop":
            return [nn.Dropout(float(number))]
        return [nn.Linear(inputs, int(number))] if name == "fc" else []


def main() -> None:
    args = parse(__doc__)
    wait = set_up(args)
    network = Reader(args.layers, args.activation).chain()
    network.to(args.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    x = torch.rand(args.batch, 1, 28, 28).to(args.device, memory_format=torch.channels_last)
    labels = torch.arange(args.batch, device=args.device) % 10
    optimizer = torch.optim.Adam(network.parameters(), lr=1e-6, fused=True)

    def step() -> None:
        F.cross_entropy(network(x), labels).backward()
        optimizer.step()
        optimizer.zero_grad()

    report(step, wait, args)


if __name__ == "__main__":
    main()
