# Written by bregkit; do not edit. Digest of the lines below: 43d1b5487e87e30924e9
# mypy: ignore-errors
"""Runs the functions that are made of others on NumPy's arrays, a slab at a time, in float64."""

import sys
from collections.abc import Iterator, Sequence
from math import prod
from numbers import Real
from typing import Any

import numpy as np

from ..arguments import labels as pandas
from ..arguments.arrays import Array, deliver, floats
from ..arguments.batches import REDUCING
from ..arguments.classes import checked_labels
from ..arguments.cotangents import Cotangents, Wanted, asked, fitted, like, scaled
from ..arguments.parameters import Parameter, as_array, checked, entrywise
from ..arguments.results import space_for
from ..arguments.slabs import SLAB, Slab, row_slabs, within
from ..broadcasting import number_names
from ..numbers.lanes import DOUBLE
from . import labels, logits, skew
from .calls import Calls

SKEW = Parameter("skew", "[0, 1]", 0, 1)


def checked_skew(value: Any) -> float:
    if type(value) is float and 0 <= value <= 1:
        return value
    if not isinstance(value, Real):
        raise TypeError(f"skew must be one real number, not {type(value).__name__}")
    return float(checked([SKEW], [value])[0])


def is_skewed(value: Any) -> bool:
    return checked_skew(value) != 0.5


class _OnArrays(Calls):
    tiny, bits = DOUBLE.tiny, DOUBLE.bits

    def __init__(self, module: Any, parameters: Sequence[Any], axes: tuple[int, ...]) -> None:
        self.module, self.parameters, self.axes = module, parameters, axes
        self.tables = vars(module)

    def value(self, name: str, *arrays: Any) -> Any:
        found = getattr(self.module, name)(*arrays, *self.parameters)
        return np.expand_dims(found, self.axes) if name in REDUCING else found

    def vjp(self, name: str, arrays: Sequence[Any], v: Any, wanted: Sequence[bool]) -> list[Any]:
        v = v.squeeze(self.axes) if name in REDUCING else v
        return [*getattr(self.module, f"{name}_vjp")(*arrays, v, *self.parameters, wanted=wanted)]

    def at(self, formula: Any, *arrays: Any, summed: bool = False) -> Any:
        given = [entrywise(x) if np.ndim(x) else x for x in self.parameters]
        found = formula.apply(arrays, given, -1, summed)
        return found[..., None] if summed else found

    def where(self, mask: Any, x: Any, y: Any) -> Any:
        return np.where(mask, x, y)

    def weighted(self, w: Any, x: Any) -> Any:
        return scaled(w, x)

    def sum(self, x: Any) -> Any:
        return x.sum(self.axes, keepdims=True)

    def max(self, x: Any) -> Any:
        return x.max(self.axes, keepdims=True)

    def may(self, mask: Any) -> bool:
        return bool(np.any(mask))


def _common(shapes: Sequence[tuple[int, ...]]) -> tuple[int, ...]:
    """As `np.broadcast_shapes`, which takes longer than a short row."""
    first = shapes[0]
    usual = first, (*first[:-1], 1)
    return first if all(x in usual for x in shapes) and first else np.broadcast_shapes(*shapes)


class Job:
    """One call. `arrays` have as many axes as `shape`, with the entries of a point last.

    Class labels have an axis of size 1 there.
    """

    def __init__(
        self, module: Any, name: str, given: dict[str, Any], parameters: Sequence[Any], axis: int
    ) -> None:
        self.module, self.name, self.axis = module, name, axis
        self.axes = (-2, -1) if "," in module.SIGNATURES["potential"] else (-1,)
        if any(map(pandas.labels, parameters)):
            raise TypeError(f"with these options {name} takes no pandas object as a parameter")
        names = [key for key in given if key != "labels"]
        format, arrays = floats(tuple(names), [given[key] for key in names])
        self.format = format
        self.v: Any = arrays.pop() if "v" in given else None
        if "labels" in given:
            arrays.append(checked_labels(given["theta"], given["labels"], axis))
        numbers, self.given = number_names(module, "potential"), [*arrays, *parameters]
        self.varying = [
            k
            for k, key in enumerate(module.PARAMETERS, len(arrays))
            if key in numbers and type(self.given[k]) is not float and np.ndim(self.given[k])
        ]
        for k in self.varying:
            self.given[k] = as_array(module.PARAMETERS[k - len(arrays)], self.given[k])
        self.spread = [*range(len(arrays)), *self.varying]
        shapes = [self.given[k].shape for k in self.spread]
        try:
            self.ndim = max(len(self.axes), len(_common(shapes)))
        except ValueError:
            keys = [*(key for key in given if key != "v"), *module.PARAMETERS]
            listed = (
                f"{keys[k]} has shape {np.shape(given.get(keys[k], self.given[k]))}"
                for k in self.spread
            )
            raise ValueError(f"{' and '.join(listed)}, which do not broadcast") from None
        self.placed = [self._last(x) if k in self.spread else x for k, x in enumerate(self.given)]
        self.arrays, self.parameters = self.placed[: len(arrays)], self.placed[len(arrays) :]
        self.shape = _common([self.placed[k].shape for k in self.spread])
        if "labels" in given and self.arrays[1].shape[-1] != 1:
            raise ValueError("a parameter adds axes to theta's, so count axis from the end")
        self.batch = self.shape[: -len(self.axes)]
        if self.v is not None:
            self.v = fitted(self.v, self.batch)[..., *[None] * len(self.axes)]

    def _last(self, x: Array) -> Array:
        x = x[(None,) * (self.ndim - x.ndim)]
        return x if self.axis == -1 else np.moveaxis(x, self.axis, -1)

    def restored(self, k: int, cotangent: Array) -> Any:
        """The cotangent of argument k, in that one's own shape."""
        found = like(cotangent, self.placed[k])
        found = found if self.axis == -1 else np.moveaxis(found, -1, self.axis)
        return found.reshape(self.given[k].shape)[()]

    def slabs(self, can_hide: bool) -> Iterator[tuple[Slab, Calls, list[Array]]]:
        is_cut = len(self.axes) == 1 and prod(self.shape) > SLAB
        for slab in row_slabs(self.shape, -1) if is_cut else [(slice(None),) * self.ndim]:
            parts = [*self.placed]
            for k in self.spread:
                parts[k] = parts[k][within(slab, parts[k].shape)]
            shape = np.broadcast_shapes(*(parts[k].shape for k in self.spread))
            arrays = [
                x.astype(float, copy=False) if x.dtype.kind == "f" else x == np.arange(shape[-1])
                for x in parts[: len(self.arrays)]
            ]
            calls = _OnArrays(self.module, parts[len(arrays) :], self.axes)
            calls.can_hide = can_hide
            yield slab, calls, [np.broadcast_to(x, shape) for x in arrays]


class Composite:
    """`label_loss`, and the options `from_logits` and `skew`, of the module with this name."""

    def __init__(self, module: str) -> None:
        self.module = sys.modules[module]

    def _job(
        self, name: str, given: dict[str, Any], parameters: Any, axis: int, from_logits: Any
    ) -> Job:
        if from_logits not in (False, True):
            raise TypeError(f"from_logits must be True or False, not {from_logits!r}")
        return Job(self.module, name, given, parameters, axis)

    def can_hide(self, job: Job) -> bool:
        """As `Calls` has it."""
        return True

    def directly(self, job: Job, from_logits: bool, s: float, k: int | None) -> Any:
        """The value, or the cotangent of array k, if the kind has a loop of its own for it."""
        return None

    def _refuse(self, job: Job, from_logits: bool) -> None:
        """Raise a slab's error again, with the indices that the caller knows."""
        count, axis = len(job.arrays), {"axis": job.axis} if job.axis != -1 else {}
        arrays, parameters = job.given[:count], job.given[count:]
        if from_logits or job.name == "label_loss":
            for theta in arrays[: 1 + from_logits]:
                self.module.simplex_map(theta, *parameters, **axis)
            if not from_logits:
                raise ValueError(
                    "a label stands for a corner of the simplex, which this domain does not reach"
                )
        else:
            self.module.jensen_divergence(*arrays, *parameters, **axis)

    def value(self, job: Job, from_logits: bool, s: float) -> Array:
        result = np.empty(job.batch + (1,) * len(job.axes), job.format.dtype)
        for slab, M, arrays in job.slabs(from_logits and self.can_hide(job)):
            if job.name == "label_loss":
                result[slab] = labels.value(M, *arrays)
            elif from_logits:
                result[slab] = logits.value(M, job.name, arrays, s, len(job.parameters))
            else:
                result[slab] = skew.value(M, arrays[0], arrays[1], s, len(job.parameters))
        return result.reshape(job.batch)

    def cotangents(
        self, job: Job, from_logits: bool, s: float, wanted: Sequence[bool]
    ) -> list[Any]:
        """Those of the arguments that broadcast are placed as they are in the job."""
        totals: list[Any] = [None] * len(wanted)
        for slab, M, arrays in job.slabs(from_logits and self.can_hide(job)):
            v = job.v[slab].astype(float)
            if job.name == "label_loss":
                found = labels.vjp(M, arrays[0], arrays[1], v, wanted)
            elif from_logits:
                found = logits.vjp(M, job.name, arrays, s, v, wanted)
            else:
                found = skew.vjp(M, arrays[0], arrays[1], s, v, wanted)
            for k, part in enumerate(found):
                if part is not None and k in job.spread:
                    shape = job.placed[k].shape
                    if totals[k] is None:  # one that is a sum over slabs needs the digits
                        is_whole = k < len(arrays) and shape == job.shape
                        totals[k] = space_for(shape, job.format.dtype if is_whole else float)
                        totals[k][...] = 0
                    place = totals[k][within(slab, shape)]
                    place += like(part, place)
                elif part is not None:
                    totals[k] = part if totals[k] is None else totals[k] + part
        return totals

    @np.errstate(all="ignore")
    def call(
        self,
        name: str,
        arrays: dict[str, Any],
        parameters: Sequence[Any],
        axis: int,
        out: Any,
        from_logits: bool = False,
        skew: Any = 0.5,
    ) -> Any:
        job, s = self._job(name, arrays, parameters, axis, from_logits), checked_skew(skew)
        try:
            found = self.directly(job, from_logits, s, None)
            return deliver(self.value(job, from_logits, s) if found is None else found, out)
        except ValueError:
            self._refuse(job, from_logits)
            raise

    @np.errstate(all="ignore")
    def vjp(
        self,
        name: str,
        arrays: dict[str, Any],
        parameters: Sequence[Any],
        wanted: Wanted,
        axis: int,
        from_logits: bool = False,
        skew: Any = 0.5,
    ) -> Cotangents:
        job, s = self._job(name, arrays, parameters, axis, from_logits), checked_skew(skew)
        which = [*asked(wanted, len(job.given))]
        if name == "label_loss":
            which[1] = False
        own = {}
        for k in filter(which.__getitem__, range(len(job.arrays))):
            if (part := self.directly(job, from_logits, s, k)) is not None:
                own[k], which[k] = part, False
        found = self.cotangents(job, from_logits, s, which) if any(which) else [None] * len(which)
        found = [own.get(k, part) for k, part in enumerate(found)]
        for k in job.spread:
            if (part := found[k]) is not None:
                dtype = job.format.dtype if k < len(job.arrays) else float
                found[k] = job.restored(k, part).astype(dtype, copy=False)
        return tuple(found)
