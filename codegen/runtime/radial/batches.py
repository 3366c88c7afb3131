"""A function on batches of samples: leading axes broadcast, and each member is one call."""

import inspect
from collections.abc import Iterator, Mapping
from math import prod
from types import ModuleType
from typing import Any

import numpy as np

from ..arguments.arrays import Array, floats, real
from ..arguments.cotangents import asked, fitted
from ..arguments.labels import labels
from ..cpu.bridge import core_axes
from .samples import label_axes
from .widths import Widths

_POINTS = "X", "Y", "Z"


def batch_axes(name: str, ndim: int, given: Mapping[str, Any]) -> int:
    """How many leading axes of an argument belong to the batch. A parameter broadcasts against the
    points, so it has their two axes."""
    is_target = given.get("target_kernel") is not None
    is_list = name in ("weights", "x_weights", "y_weights") or (name == "labels" and not is_target)
    return max(ndim - (1 if is_list else 2), 0)


def check_parameter(name: str, shape: tuple[int, ...]) -> None:
    if shape[-2] != 1:
        raise ValueError(
            f"{name} has shape {shape}; one value for each member of a batch has shape (..., 1, 1)"
        )


def route(module: ModuleType, name: str, given: dict[str, Any]) -> Any:
    """What runs a call with a batch, or with a parameter that is an array."""
    batched = {}
    for key, x in given.items():
        if key == "labels" and given["target_kernel"] is None:
            if label_axes(x) > 1:
                batched[key] = np.asarray(x, None if hasattr(x, "__array__") else object)
        elif key != "wanted" and not labels(x) and batch_axes(key, np.ndim(x), given):
            batched[key] = real(key, x)
    function = vars(module)[name]
    every = inspect.signature(function).parameters.values()
    arrays = [p.name for p in every if p.kind is p.POSITIONAL_ONLY]
    if name.endswith("_vjp"):
        batched.pop(arrays.pop(), None)  # the cotangent follows the result
    return Batch(module, name, given, arrays, batched) if batched else Widths(module, name, given)


class Batch:
    """`given` has the arguments by name, and `batched` those that have batch axes."""

    def __init__(
        self,
        module: ModuleType,
        name: str,
        given: dict[str, Any],
        arrays: list[str],
        batched: dict[str, Array],
    ) -> None:
        self.function, self.is_vjp = vars(module)[name], name.endswith("_vjp")
        self.given, self.arrays, self.parameters = given, arrays, module.PARAMETERS
        self.batched, self.cotangent = batched, [*given][len(arrays)]  # its name, in a `_vjp`
        self.own = {key: x.shape[: batch_axes(key, x.ndim, given)] for key, x in batched.items()}
        for key in self.parameters:
            if key in batched:
                check_parameter(key, batched[key].shape)
        try:
            self.shape = np.broadcast_shapes(*self.own.values())
        except ValueError:
            sizes = " and ".join(f"{key} has {shape}" for key, shape in self.own.items())
            raise ValueError(f"the batch axes do not broadcast: {sizes}") from None
        points = [key for key in arrays if key.rstrip("_") in _POINTS]
        values = [batched.get(key, given[key]) for key in points]
        self.dtype = floats(tuple(points), values, align=False, exact=False)[0].dtype
        self.cores = core_axes(module.SIGNATURES[name.removesuffix("_vjp")])

    def _core(self, key: str) -> tuple[int, ...]:
        """The shape of an argument in one member."""
        shape = np.shape(self.batched.get(key, self.given[key]))
        return shape[len(self.own.get(key, ())) :]

    def _result(self) -> tuple[int, ...]:
        """The shape of the result. A 1-D array of points, or of W, lacks its last axis."""
        sizes: dict[str, int] = {}
        for key, core in zip(self.arrays, self.cores, strict=False):
            if key != "labels":
                sizes = dict(zip(core, self._core(key), strict=False)) | sizes
        lacking = self.cores[0][len(self._core(self.arrays[0])) :]
        return *self.shape, *(sizes[c] for c in self.cores[-1] if c in sizes and c not in lacking)

    def _place(self, key: str, index: tuple[int, ...]) -> tuple[int, ...]:
        own = self.own.get(key, ())
        return tuple(k * (n > 1) for k, n in zip(index[len(index) - len(own) :], own, strict=True))

    def _member(self, index: tuple[int, ...]) -> dict[str, Any]:
        member, seen = dict(self.given), dict[Any, Array]()
        for key, x in self.batched.items():
            part = x[self._place(key, index)]
            if key in self.parameters:
                member[key] = part.item() if part.size == 1 else part[0]
            else:  # the pairs of a sample with itself are summed once
                member[key] = seen.setdefault((id(self.given[key]), part.shape), part)
        return member

    def _results(self, v: Array | None = None) -> Iterator[tuple[tuple[int, ...], Any]]:
        progress, left, pairs = self.given.get("progress"), prod(self.shape), [0, 0]

        def report(done: int, total: int) -> None:
            """The members that are left will take about as long as this one."""
            pairs[1] = done
            progress(pairs[0] + done, pairs[0] + total * left)  # type: ignore[misc]

        for index in np.ndindex(self.shape):
            member = self._member(index) | ({"progress": report} if progress else {})
            arrays = [member.pop(key) for key in self.arrays]
            if v is not None:
                del member[self.cotangent]
                arrays.append(v[index])
            try:
                found = self.function(*arrays, **member)
            except (TypeError, ValueError, ArithmeticError) as error:
                error.add_note(f"This is member {[*index]} of a batch of shape {self.shape}.")
                raise
            pairs[:], left = (sum(pairs), 0), left - 1
            yield index, found

    def run(self) -> Any:
        if self.is_vjp:
            return self._cotangents()
        outs = [np.empty(self._result(), self.dtype)]
        if self.given.get("grad"):
            outs.append(np.empty((*self.shape, *self._core(self.arrays[0])), self.dtype))
        for index, found in self._results():
            for out, part in zip(outs, found if outs[1:] else [found], strict=True):
                out[index] = part
        return tuple(outs) if outs[1:] else outs[0]

    def _cotangents(self) -> tuple[Any, ...]:
        """Each is summed over the members that share its argument."""
        inputs, v = [*self.arrays, *self.parameters], self.given[self.cotangent]
        v = fitted(floats(("v",), (v,), exact=False)[1][0], self._result())
        has_classes = "labels" in inputs and self.given["target_kernel"] is None
        totals = {
            key: np.zeros((*self.own.get(key, ()), *self._core(key)))
            for key, wanted in zip(inputs, asked(self.given["wanted"], len(inputs)), strict=True)
            if wanted and not (has_classes and key == "labels")
        }
        for index, found in self._results(v):
            for key, part in zip(inputs, found, strict=True):
                if key in totals:
                    totals[key][self._place(key, index)] += part
        return tuple(
            totals[key].astype(self.dtype)[()] if key in totals else None for key in inputs
        )
