"""Forward plus backward in PyTorch on the CPU, at a language model's vocabulary."""

from functools import partial

import numpy as np
import torch
from losses import LOSSES
from racing import report


def with_gradient(loss, arrays):
    return torch.autograd.grad(loss(*arrays), arrays[-1])[0]


def losses():
    for name, (ours, textbook, make) in LOSSES.items():
        for shape in (256, 32000), (64, 128000):
            torch.manual_seed(0)
            arrays = make(shape)
            arrays[-1].requires_grad_()
            peers = {"torch": textbook, "torch.compile": torch.compile(textbook, dynamic=False)}
            peers = {peer: partial(with_gradient, f, arrays) for peer, f in peers.items()}
            work = f"{name}, {shape[0]} × {shape[1]}"
            report(work, np.float32, partial(with_gradient, ours, arrays), peers, agree=1e-8)


GROUPS = (losses,)
