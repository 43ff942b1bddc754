"""A speed baseline: training steps in PyTorch, for any chain network.

usage: torch_any.py {backprop,pc,ipc} LAYERS [--shape 1x28x28] [--batch N] [--iterations T] ...
LAYERS has the words fcN, convN, convNkK and pool2. Prints training images a second. The PC rules
run the loop by hand and, like the engine, skip layers that no error has reached yet.
"""
import re
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from timing import parse, report
from torch_setup import set_up

ACTIVATIONS = {"relu": nn.ReLU, "gelu": nn.GELU, "tanh": nn.Tanh, "leaky": nn.LeakyReLU}


class Flat(nn.Module):
    def forward(self, y: Tensor) -> Tensor:
        return y.permute(0, 2, 3, 1).flatten(1) if y.dim() == 4 else y


def links_of(layers: str, activation: str, bias: bool) -> nn.Sequential:
    links: list[nn.Sequential] = []
    for word in layers.split():
        kind, size, kernel = re.fullmatch(r"([a-z]+)(\d+)(?:k(\d+))?", word).groups("3")  # type: ignore[union-attr]
        if kind == "pool":
            links[-1].append(nn.MaxPool2d(int(size)))
        elif kind == "conv":
            product = nn.LazyConv2d(int(size), int(kernel), padding=int(kernel) // 2, bias=bias)
            links.append(nn.Sequential(product, ACTIVATIONS[activation]()))
        else:
            links.append(nn.Sequential(Flat(), nn.LazyLinear(int(size), bias=bias), ACTIVATIONS[activation]()))
    del links[-1][-1]
    return nn.Sequential(*links)


def relax(links: nn.Sequential, x: Tensor, target: Tensor, iterations: int, update: Callable[[], None],
          incremental: bool) -> None:
    y, p = [x], []
    for link in links:
        p.append(link(y[-1]))
        y.append(p[-1].detach().requires_grad_())
    y[-1] = target
    for step in range(iterations):
        first = 0 if incremental else max(len(links) - 1 - step, 0)  # the lowest link with an error
        errors = [(y[i + 1] - p[i]).detach() for i in range(first, len(links))]
        moving = list(range(max(first, 1), len(links)))
        weights = list(links.parameters()) if incremental else []
        reached = range(first, len(links)) if incremental else moving
        messages = torch.autograd.grad([p[i] for i in reached], [y[i] for i in moving] + weights,
                                       [errors[i - first] for i in reached])
        with torch.no_grad():
            for i, message in zip(moving, messages):
                move = message.sub_(errors[i - 1 - first]) if i > first else message
                y[i] = torch.add(y[i], move, alpha=0.05).requires_grad_()
        if incremental:
            for w, gradient in zip(weights, messages[len(moving):]):
                w.grad = gradient
            update()
            if step == iterations - 1:
                return
        for i in reached:
            p[i] = links[i](y[i])
    torch.autograd.backward(p, [(y[i + 1] - p[i]).detach() for i in range(len(links))],
                            inputs=list(links.parameters()))
    update()


def main() -> None:
    args = parse(__doc__, rule=["backprop", "pc", "ipc"])
    wait = set_up(args)
    x = torch.rand(args.batch, *map(int, args.shape.split("x"))).to(memory_format=torch.channels_last)
    links = links_of(args.layers, args.activation, args.bias)
    classes = links(x).shape[1]
    links.to(args.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    x, labels = x.to(args.device), torch.arange(args.batch, device=args.device) % classes
    optimizer = torch.optim.Adam(links.parameters(), lr=1e-6, fused=True, maximize=args.rule != "backprop")

    def update() -> None:
        optimizer.step()
        optimizer.zero_grad()

    def step() -> None:
        if args.rule == "backprop":
            F.cross_entropy(links(x), labels).backward()
            update()
        else:
            relax(links, x, F.one_hot(labels, classes).float(), args.iterations, update, args.rule == "ipc")

    report(step, wait, args)


if __name__ == "__main__":
    main()
