"""Comparisons of the frameworks' own operations with numba's kernels in float64."""

import numpy as np
import pytest
import torch
from derivative_cases import module_of

import bregkit.torch

DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]
RNG = np.random.default_rng


@pytest.fixture(autouse=True)
def without_numba(request, monkeypatch):
    """Or a comparison with numba's kernels could not fail."""
    if "numba" not in request.node.name:
        monkeypatch.setattr("bregkit.torch.native.TooFewDigits", AssertionError("too few digits"))


def both(kind, function, framework=bregkit.torch):
    return (getattr(framework.wrap(module_of(kind), native), function) for native in (True, False))


def outcome(operation, given, dtype, device, **options):
    """The value and each gradient."""
    tensors = [torch.tensor(x).to(device, dtype).requires_grad_() for x in given]
    value = operation(*tensors, **options)
    v = torch.tensor(RNG(0).integers(1, 9, value.shape) / 4).to(value)
    return [value, *torch.autograd.grad(value, tensors, v)]


def agree(kind, function, given, dtype, device, ulps=128, floor=0.1, **options):
    """Relative to each result's largest entry, or to the `floor`; with none, to each entry."""
    given = [torch.tensor(np.asarray(x, float)).to(dtype).double().numpy() for x in given]
    ours, theirs = both(kind, function)
    true = outcome(theirs, given, torch.float64, "cpu", **options)
    for x, y in zip(outcome(ours, given, dtype, device, **options), true, strict=True):
        info, y = torch.finfo(dtype), y.to(dtype).double()
        atol = ulps * info.eps * max(y.abs().max().item(), floor) if floor else info.tiny
        assert x.dtype == dtype
        torch.testing.assert_close(x.cpu().double(), y, rtol=ulps * info.eps, atol=atol)
