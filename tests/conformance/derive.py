"""Derives the conformance cases of deep networks and rules with PyTorch, in float64: three steps each.

usage: derive.py                  rewrites those cases, which use the images of tuned-conv
       derive.py FOLDER MNIST     writes cases for the whole MobileNet-v2 and GoogLeNet presets, from torchvision's own
                                  models and the IDX files in MNIST; `check PROGRAM FOLDER` then runs them
Needs torch, torchvision and safetensors. Energies are differentiated automatically.
"""
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import save_file
from torch import Tensor, nn
from torchvision.models import GoogLeNet, MobileNetV2
from torchvision.models.googlenet import BasicConv2d, Inception
from torchvision.models.mobilenetv2 import InvertedResidual
from torchvision.ops import Conv2dNormActivation

HERE = Path(__file__).resolve().parent
BATCH, STEPS = 8, 3
L2 = 0.01  # so that a parameter with no gradient, such as a shift before a normalisation, still moves
Links = Sequence[nn.Module]
Loss = Callable[[Links, Tensor, Tensor], Tensor]


class Apply(nn.Module):
    def __init__(self, function: Callable[..., Tensor], *parts: nn.Module):
        super().__init__()
        self.function, self.parts = function, nn.ModuleList(parts)

    def forward(self, x: Tensor) -> Tensor:
        return self.function(x, *self.parts)


def arrays_of(links: Links) -> dict[str, Tensor]:
    arrays: dict[str, Tensor] = {}
    for link, module in enumerate(links, 1):
        seen: Counter[bool] = Counter()
        for part in module.modules():
            if not isinstance(part, (nn.Conv2d, nn.Linear, nn.BatchNorm2d)):
                continue
            normalises = isinstance(part, nn.BatchNorm2d)
            seen[normalises] += 1
            place = f"{link}_{seen[normalises]}".removesuffix("_1")
            named = {"w": part.weight, "b": part.bias} if not normalises else {
                "gain": part.weight, "shift": part.bias, "mean": part.running_mean, "variance": part.running_var}
            arrays |= {sort + place: x.detach().float().clone() for sort, x in named.items() if x is not None}
    return arrays


def read_idx(folder: Path, split: str, count: int) -> tuple[Tensor, Tensor]:
    images, labels = ((folder / f"{split}-{name}-ubyte").read_bytes() for name in ("images-idx3", "labels-idx1"))
    side = images[11]
    pixels = torch.tensor(list(images[16:16 + count * side * side])).double() / 255
    return pixels.view(-1, 1, side, side), torch.tensor(list(labels[8:8 + count]))


def write_case(folder: Path, data: str, settings: str, links: Links, loss: Loss, rate: float,
               batch: int = BATCH) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    network = nn.Sequential(*links)
    for part in network.modules():
        if isinstance(part, nn.BatchNorm2d):  # so that nothing agrees by being 0 or 1
            nn.init.uniform_(part.weight, 0.5, 1.5)
            nn.init.uniform_(part.bias, -0.5, 0.5)
    network.double()
    save_file(arrays_of(links), folder / "start.safetensors")
    images, labels = read_idx(folder / data, "train", STEPS * batch)
    optimizer = torch.optim.SGD(network.parameters(), lr=rate, weight_decay=L2)
    for x, y in zip(images.split(batch), labels.split(batch)):
        optimizer.zero_grad()
        (loss(links, x, F.one_hot(y, 10).double()) / batch).backward()
        optimizer.step()
    save_file(arrays_of(links), folder / "expected.safetensors")
    images, labels = read_idx(folder / data, "t10k", 100)
    accuracy = 100 * (network.eval()(images).argmax(1) == labels).double().mean()
    (folder / "expected.csv").write_text(f"metric,layer,value\naccuracy,,{accuracy:.6f}\n")
    (folder / "tolerance").write_text("0.002\n")
    (folder / "case.lua").write_text(
        f'return {{\n  {settings},\n  optimizer = "sgd", lr_w = {rate}, l2 = {L2}, epochs = 1, batch = {batch},'
        f' shuffle = false, train_limit = {STEPS * batch}, test_limit = 100,\n'
        f'  data = "{data}", init_from = "start.safetensors",\n}}\n')


def half_square(x: Tensor) -> Tensor:
    return x.square().sum() / 2


def activities(links: Links, image: Tensor) -> list[Tensor]:
    y = [image]
    for link in links:
        y.append(link(y[-1]).detach())
    return y


def descend(energy: Callable[[list[Tensor]], Tensor], state: list[Tensor], rate: float, steps: int) -> list[Tensor]:
    for _ in range(steps):
        state = [x.detach().requires_grad_() for x in state]
        state = [(x - rate * slope).detach() for x, slope in zip(state, torch.autograd.grad(energy(state), state))]
    return state


def energy_up(links: Links, y: list[Tensor]) -> Tensor:
    return torch.stack([half_square(above - link(below)) for link, below, above in zip(links, y, y[1:])]).sum()


def cross_entropy(links: Links, image: Tensor, label: Tensor) -> Tensor:
    return F.cross_entropy(nn.Sequential(*links)(image), label, reduction="sum")


def predictive_coding(rate: float, nudge: float = 1) -> Loss:
    def loss(links: Links, image: Tensor, label: Tensor) -> Tensor:
        y = activities(links, image)
        for part in nn.Sequential(*links).modules():  # only a step's first pass counts towards running statistics
            part.__dict__["momentum"] = 0.0
        target = y[-1] + nudge * (label - y[-1])
        hidden = descend(lambda hidden: energy_up(links, [image, *hidden, target]), y[1:-1], rate, 4)
        energy = energy_up(links, [image, *hidden, target]) / nudge
        for part in nn.Sequential(*links).modules():
            part.__dict__["momentum"] = 0.1
        return energy
    return loss


def error_based(links: Links, image: Tensor, label: Tensor) -> Tensor:
    def sweep(errors: list[Tensor]) -> list[Tensor]:
        y = [image]
        for link, error in zip(links, errors):
            y.append(link(y[-1]) + error)
        return y

    def energy(errors: list[Tensor]) -> Tensor:
        return half_square(label - links[-1](sweep(errors)[-1])) + sum(map(half_square, errors))

    errors = descend(energy, [0 * y for y in activities(links, image)[1:-1]], 0.2, 4)
    return energy_up(links, [*(y.detach() for y in sweep(errors)), label])


def bidirectional(links: Links, image: Tensor, label: Tensor) -> Tensor:
    """Live DBPC. Each link is tanh of a linear map, whose transpose is the way down."""
    def energy_down(y: list[Tensor]) -> Tensor:
        blanks = [torch.zeros_like(below, requires_grad=True) for below in y[:-1]]
        down = [torch.autograd.grad(next(link.children())(blank), blank, above, create_graph=True)[0]
                for link, blank, above in zip(links, blanks, y[1:])]
        return torch.stack([half_square(below - guess.tanh()) for below, guess in zip(y, down)]).sum()

    def energy(hidden: list[Tensor], weight_down: float) -> Tensor:
        return energy_up(links, [image, *hidden, label]) + weight_down * energy_down([image, *hidden, label])

    return energy(descend(lambda hidden: energy(hidden, 0.3), activities(links, image)[1:-1], 0.1, 4), 0.1)


def head(channels: int) -> nn.Module:
    return nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels, 10))


def perceptron(pixels: int, output: nn.Module) -> Links:
    return [nn.Sequential(nn.Flatten(), nn.Linear(inputs, outputs), nn.GELU("tanh") if outputs != 10 else output)
            for inputs, outputs in ((pixels, 12), (12, 12), (12, 12), (12, 10))]


def scaled_residual(pixels: int, width: int = 12, blocks: int = 3) -> Links:
    def matrix(inputs: int, outputs: int) -> nn.Module:
        layer = nn.Linear(inputs, outputs, bias=False)
        nn.init.normal_(layer.weight)
        return layer

    return [Apply(lambda x, w: w(x.flatten(1)) / pixels ** 0.5, matrix(pixels, width)),
            *(Apply(lambda x, w: x + w(x.relu()) / (width * (blocks + 2)) ** 0.5, matrix(width, width))
              for _ in range(blocks)),
            Apply(lambda x, w: w(x.relu()) / width, matrix(width, 10))]


def narrow_cases() -> None:
    data = "../tuned-conv/data"
    side = read_idx(HERE / "tuned-conv/data", "train", 1)[0].shape[-1]
    pixels, quarter = side * side, (side + 3) // 4

    def case(name: str, settings: str, build: Callable[[], Links], loss: Loss, rate: float) -> None:
        torch.manual_seed(1)
        write_case(HERE / name, data, settings, build(), loss, rate)

    def stem(channels: int, kernel: int, stride: int, inputs: int = 1) -> nn.Module:
        return Conv2dNormActivation(inputs, channels, kernel, stride, activation_layer=nn.ReLU6)

    def conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, groups: int = 1) -> nn.Module:
        return nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)

    case("mobilenet", 'rule = "backprop", activation = "relu6", bias = true,\n  layers = [[conv8 norm'
         " block(dw norm conv4k1 norm) linear block(conv24k1 norm dws2 norm conv6k1 norm) linear\n"
         "    res(conv36k1 norm dw norm conv6k1 norm) linear conv20k1 norm avg fc10]]",
         lambda: [stem(8, 3, 1), InvertedResidual(8, 4, 1, 1), InvertedResidual(4, 6, 2, 6),
                  InvertedResidual(6, 6, 1, 6), stem(20, 1, 1, 6), head(20)], cross_entropy, 0.1)
    inception = "cat(conv3k1 N | conv4k1 N conv5 N | conv2k1 N conv3 N | pool3s1p1 conv2k1 N)"
    case("googlenet", f'rule = "backprop", bias = true,\n  layers = ([[conv6k7s2 N pool3s2up\n    {inception} pool2up\n'
         f'    {inception} avg fc10]]):gsub("N", "norm0.001")',
         lambda: [nn.Sequential(BasicConv2d(1, 6, kernel_size=7, stride=2, padding=3),
                                nn.MaxPool2d(3, 2, ceil_mode=True)),
                  nn.Sequential(Inception(6, 3, 4, 5, 2, 3, 2), nn.MaxPool2d(2, ceil_mode=True)),
                  Inception(13, 3, 4, 5, 2, 3, 2), head(13)], cross_entropy, 0.1)
    case("pc-residual", 'rule = "pc", bias = true, output = "linear", iterations = 4, lr_y = 0.2,\n'
         '  layers = "conv4s2 norm res(conv4 norm conv4 norm) fc10"',
         lambda: [Conv2dNormActivation(1, 4, 3, 2),
                  Apply(lambda x, inside: (x + inside(x)).relu(), nn.Sequential(
                      Conv2dNormActivation(4, 4), Conv2dNormActivation(4, 4, activation_layer=None))),
                  nn.Sequential(nn.Flatten(), nn.Linear(pixels, 10))],
         predictive_coding(0.2), 0.02)
    case("dbpc-strides", 'predictions = "live", activation = "tanh", output = "linear", iterations = 4,\n'
         '  lambda_b = 0.3, layers = "conv4k5s2 res(conv6 linear conv4k1) add(dws2 | conv4k1s2) fc10"',
         lambda: [nn.Sequential(conv(1, 4, 5, 2), nn.Tanh()),
                  nn.Sequential(Apply(lambda x, a, b: x + b(a(x)), conv(4, 6), conv(6, 4, 1)), nn.Tanh()),
                  nn.Sequential(Apply(lambda x, a, b: a(x) + b(x), conv(4, 4, 3, 2, 4), conv(4, 4, 1, 2)), nn.Tanh()),
                  nn.Sequential(nn.Sequential(nn.Flatten(), nn.Linear(4 * quarter * quarter, 10, bias=False)))],
         bidirectional, 0.05)
    dense = 'layers = "3*fc12 fc10", activation = "gelu", bias = true,\n  iterations = 4'
    case("nudged", f'rule = "nudged", {dense}, lr_y = 0.3, nudge = -0.4', lambda: perceptron(pixels, nn.Identity()),
         predictive_coding(0.3, -0.4), 0.5)
    case("epc", f'rule = "epc", {dense}, lr_e = 0.2, output = "sigmoid"', lambda: perceptron(pixels, nn.Sigmoid()),
         error_based, 0.5)
    case("mupc", 'rule = "mupc", layers = "fc12 3*res(fc12) fc10", iterations = 4, lr_y = 3',
         lambda: scaled_residual(pixels), predictive_coding(3 / BATCH), 0.5)


def whole_cases(folder: Path, mnist: str) -> None:
    """Without dropout, whose masks PyTorch draws in its own way, and with tanh. With ReLU, rounding switches a few
    units, and three steps of PyTorch's own float32 end up to a whole update away from its float64."""
    F.relu = F.hardtanh = lambda x, *limits, **options: x.tanh()
    torch.manual_seed(1)
    mobile, inception = MobileNetV2(10), GoogLeNet(10, aux_logits=False, init_weights=True)
    mobile.features[0][0] = nn.Conv2d(1, 32, 3, 1, 1, bias=False)
    inception.conv1.conv = nn.Conv2d(1, 64, 7, 1, 3, bias=False)
    for part in inception.modules():
        if isinstance(part, nn.Conv2d):  # under normalisation, small weights take such long steps that rounding grows
            nn.init.normal_(part.weight, std=0.3)
    stages: list[nn.Module] = []
    for part in list(inception.children())[:-3]:
        stages.append(nn.Sequential(stages.pop(), part) if isinstance(part, nn.MaxPool2d) else part)
    for name, links in ("mobilenet", [*mobile.features, head(1280)]), ("googlenet", [*stages, head(1024)]):
        layers = f'preset("{name}/cnn-mnist").layers:gsub("drop0.2", "")'
        settings = f'rule = "backprop", bias = true, activation = "tanh", layers = {layers}'
        write_case(folder / name, mnist, settings, links, cross_entropy, 3e-3, 32)
    # Its max pooling still switches, which puts PyTorch's own float32 up to 0.09 away. One step agrees to 2e-4.
    (folder / "googlenet/tolerance").write_text("0.1\n")


if __name__ == "__main__":
    if len(sys.argv) == 3:
        whole_cases(Path(sys.argv[1]), sys.argv[2])
    else:
        narrow_cases()
