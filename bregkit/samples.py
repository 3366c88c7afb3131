"""Batches of a kernel's samples in PyTorch and JAX: their axes are treated as vmap's are."""

from collections.abc import Mapping
from typing import Any

from bregkit.generated._runtime.api.radial import batch_axes, check_parameter
from bregkit.operations import Operation


def in_batches(
    operation: Operation, arrays: dict[str, Any], fixed: Mapping[str, Any]
) -> tuple[dict[str, Any], int]:
    """The arrays, each with as many batch axes as any has; and that number."""
    if not operation.samples:
        return arrays, 0
    own = {name: batch_axes(name, x.ndim, fixed) for name, x in arrays.items()}
    depth, found = max(own.values()), {}
    for name, x in arrays.items():
        if own[name] and name in operation.numbers:
            check_parameter(name, tuple(x.shape))
            x = x[..., 0, :]
        found[name] = x[(None,) * (depth - own[name])] if depth else x
    return found, depth
