"""What the baselines in PyTorch share."""
import argparse
from collections.abc import Callable

import torch


def set_up(args: argparse.Namespace) -> Callable[[], None]:
    """Returns what waits for the device."""
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    if args.device == "cpu":
        return lambda: None
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = args.precision == "tf32"
    return lambda: torch.cuda.synchronize(args.device)
