"""Where a result lives: on the devices of the inputs, and split as they are."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

import jax
from jax.sharding import NamedSharding, PartitionSpec

from bregkit.operations import Shape

# From the inputs' shapes and a way to broadcast them, to the results' shapes.
Shapes = Callable[[Sequence[Shape], Callable[..., Shape]], list[Shape]]


def platform(values: Sequence[Any]) -> str:
    kinds = {device.platform for x in values for device in x.devices()}
    return next(iter(kinds - {"cpu"}), "cpu")


def _broadcast(*specs: Shape) -> Shape:
    columns = zip_longest(*(spec[::-1] for spec in specs))
    return tuple(next(filter(None, column), None) for column in columns)[::-1]


def _distinct(spec: Shape) -> PartitionSpec:
    """An axis of the mesh can split only one axis of an array. A new axis comes as its size."""
    parts, used = [], set[str]()
    for part in spec:
        names = {part} if isinstance(part, str) else set(part if isinstance(part, tuple) else ())
        parts.append(part if names and used.isdisjoint(names) else None)
        used |= names
    return PartitionSpec(*parts)


def split_like(values: Sequence[Any], mesh: Any, shapes: Shapes) -> list[NamedSharding]:
    """Each axis of a result is split as the input's axis that gives it its size."""
    specs = []
    for x in values:
        spec = tuple(x.sharding.spec) if getattr(x.sharding, "mesh", None) == mesh else ()
        specs.append(spec + (None,) * (x.ndim - len(spec)))
    return [NamedSharding(mesh, _distinct(spec)) for spec in shapes(specs, _broadcast)]


def destinations(values: Sequence[Any], shapes: Shapes) -> Any:
    """For `jax.device_put`. With no input committed to a device, the results are not either."""
    committed = [x.sharding for x in values if x.committed]
    for sharding in committed[1:]:
        if sharding.device_set != committed[0].device_set:
            raise ValueError(
                f"the arrays are committed to incompatible devices, {committed[0].device_set} "
                f"and {sharding.device_set}: move one with jax.device_put"
            )
    for sharding in committed:
        if isinstance(sharding, NamedSharding):
            return split_like(values, sharding.mesh, shapes)
    return committed[0] if committed else None


def varying_alike(values: Sequence[Any]) -> list[Any]:
    """Under `shard_map`, what is replicated varies as the rest does, so its gradient is summed."""
    axes = [jax.typeof(x).manual_axis_type.varying for x in values]
    every = frozenset().union(*axes)
    return [
        x if own == every else jax.lax.pcast(x, tuple(every - own), to="varying")
        for x, own in zip(values, axes, strict=True)
    ]
