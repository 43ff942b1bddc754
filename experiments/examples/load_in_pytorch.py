"""Loads a run in PyTorch, and prints its outputs for the images of an .npy file.

usage: python load_in_pytorch.py RUN IMAGES.npy     (bytes, as [image, channel, row, column])

The outputs are the columns score0, score1, ... that `dbpc eval RUN IMAGES.npy --out FOLDER` writes. This covers
plain stacks of fc, conv and pool, under any rule that classifies with the layers' own forward pass.
"""
import json
import re
import sys
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import nn

ACTIVATIONS = {
    "relu": nn.ReLU(), "relu_pass": nn.ReLU(), "relu6": nn.ReLU6(), "leaky": nn.LeakyReLU(0.01),
    "gelu": nn.GELU("tanh"), "gelu_exact": nn.GELU(), "tanh": nn.Tanh(), "sigmoid": nn.Sigmoid(),
    "hardtanh": nn.Hardtanh(), "linear": nn.Identity(), "softmax": nn.Softmax(dim=1),
}
LINK = re.compile(r"(?:fc\d+|conv\d+(?:k\d*[13579])?(?:s(?P<stride>\d+))?)(?: pool(?P<pool>\d+))?(?: |$)")


def load(run: Path) -> tuple[nn.Sequential, dict]:
    """The network and the settings. Link l has the weights w<l>, and with bias = true the bias b<l>."""
    settings = json.loads((run / "run.json").read_text())["settings"]
    arrays = load_file(run / "weights.safetensors")
    layers = " ".join(settings["layers"].split())
    if LINK.sub("", layers):
        sys.exit(f"this example does not cover '{LINK.sub('', layers).strip()}' in layers")
    links, network = list(LINK.finditer(layers)), nn.Sequential()
    for number, link in enumerate(links, 1):
        weight, bias = arrays[f"w{number}"], arrays.get(f"b{number}")
        outputs, inputs, *kernel = weight.shape
        if kernel:
            product = nn.Conv2d(inputs, outputs, kernel, int(link["stride"] or 1), padding=kernel[0] // 2)
        else:
            network.append(nn.Flatten())
            product = nn.Linear(inputs, outputs)
        product.load_state_dict({"weight": weight, "bias": torch.zeros(outputs) if bias is None else bias})
        network.append(product)
        if link["pool"]:
            network.append(nn.MaxPool2d(int(link["pool"])))
        network.append(ACTIVATIONS[settings["output" if number == len(links) else "activation"]])
    return network, settings


def standardise(pixels: torch.Tensor, settings: dict) -> torch.Tensor:
    mean, deviation = (torch.tensor(settings[key]).reshape(-1, 1, 1) for key in ("input_mean", "input_std"))
    return (pixels / 255 - mean) / deviation


if __name__ == "__main__":
    network, settings = load(Path(sys.argv[1]))
    with torch.no_grad():
        scores = network(standardise(torch.from_numpy(np.load(sys.argv[2])), settings))
    np.savetxt(sys.stdout, scores.numpy(), "%.7g", ",")
