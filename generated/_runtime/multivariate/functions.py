# Written by bregkit; do not edit. Digest of the lines below: 009ea5046c97a2ad5e88
# mypy: ignore-errors
"""The public functions of a joint or a summed potential: from users' arrays to tables, and back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from ..arrays import FORMATS, Array, axis_last, broadcast, deliver, floats
from ..formula import Parameter, checked
from ..tables import Side, all_pairs, length
from .dual import BadRow, Dual
from .space import Given, Outside

_POINTS = ("p", "q", "y")  # the arguments that lie in the domain


class Arguments:
    """Users' arrays in one type, and as tables of rows. `lead` is the shape of the batch."""

    def __init__(self, rows: Rows, arrays: dict[str, Any], parameters: Sequence[Any], axis: int):
        self.space, self.axis, count = rows.space, axis, len(rows.space.parameters)
        self.given = self.space.checked(parameters[:count])
        self.steps = checked([Parameter("step")], parameters[count:]) if parameters[count:] else ()
        self.format, values = floats(tuple(arrays), tuple(arrays.values()))
        self.arrays = dict(zip(arrays, values, strict=True))
        self.length = 0  # of the rows in the tables made so far

    def tables(self, names: Sequence[str]) -> list[Array]:
        arrays = broadcast(tuple(names), [self.arrays[name] for name in names])
        self.shape, self.lead = arrays[0].shape, axis_last(arrays[0], self.axis).shape[:-1]
        found = [self.space.rows(k, x, self.axis) for k, x in zip(names, arrays, strict=False)]
        if self.length not in (0, n := found[0].shape[1]):  # the two sides of a table of all pairs
            raise ValueError(f"rows of P have {self.length} entries, but rows of Q have {n}")
        self.length = n
        return found

    def shaped(self, result: Array) -> Array:
        """A result for each row, for each entry, or for each pair of entries."""
        result = result.reshape(self.lead + result.shape[1:])
        result = result.astype(self.format.dtype, copy=False)
        if result.ndim != len(self.lead) + 1:
            return result
        return (result if self.axis == -1 else np.moveaxis(result, -1, self.axis)).reshape(
            self.shape
        )

    def run(self, work: Callable[[], Any], apart: bool = False) -> Any:
        """`work()`, with errors in the caller's names and indices."""
        try:
            with np.errstate(all="ignore"):
                return work()
        except Outside:
            points = {k: x for k, x in self.arrays.items() if k.rstrip("_") in _POINTS}
            for group in [{k: x} for k, x in points.items()] if apart else [points]:
                self.space.refuse(group, self.axis, self.given)
            raise RuntimeError("an input changed while it was in use") from None
        except BadRow as error:
            message, row = error.args
            index = [*map(int, np.unravel_index(row, self.lead))] if self.lead else ""
            raise ValueError(message.format(index and f" in the row {index}")) from None


class Rows(Dual):
    def call(
        self, name: str, arrays: dict[str, Any], parameters: Any, axis: int, out: Any, *more: Any
    ) -> Any:
        if out is None and axis == -1 and name in self.formulas and name != "metric":
            with suppress(Outside):  # the long way round names the entry
                if (result := self._plainly(name, [*arrays.values()], parameters)) is not None:
                    return result
        args = Arguments(self, arrays, parameters, axis)
        if name == "pairwise_divergence":
            ([P], lead), ([Q], other) = ((args.tables([k]), args.lead) for k in arrays)
            table = args.run(lambda: self._pairwise(P, Q, args.given), apart=True)
            return deliver(table.reshape(lead + other), out)
        tables, given = args.tables([*arrays]), args.given + args.steps
        if method := getattr(self, name, None):
            return deliver(args.run(lambda: args.shaped(method(*tables, given, *more))), out)
        return deliver(args.run(lambda: args.shaped(self.at(name, given, *tables))), out)

    def _plainly(self, name: str, xs: list[Any], parameters: Any) -> Any:
        """A short cut for a row or a table of floats, with nothing to convert or broadcast."""
        x, y, size = xs[0], xs[-1], self.space.size
        if not (type(x) is np.ndarray is type(y) and x.dtype is y.dtype and x.shape == y.shape):
            return None
        if x.dtype not in FORMATS or x.ndim not in (1, 2) or not 0 < x.shape[-1] < 2**31:
            return None
        if size and x.shape[-1] != size:
            return None
        formula, given = self.formulas[name], self.space.checked(parameters)
        if x.ndim == 2:
            return formula(*xs, given=given)
        return formula(*(row[None] for row in xs), given=given)[0]

    def entropy(self, p: Array, given: Given) -> Array:
        return -self.at("potential", given, p)

    def metric(self, p: Array, given: Given) -> Array:
        n = p.shape[1]
        if self.space.size:
            return self.at("metric", given, p).reshape(-1, n, n)
        _, U, C = self.parts(p.astype(float), given, 4)
        H = U.mT @ (C @ U)
        H = np.triu(H) + np.triu(H, 1).mT  # the same bits on both sides
        H[:, range(n), range(n)] = self.at("curvature", given, p)
        return np.asarray(H)

    def metric_parts(self, arrays: dict[str, Any], parameters: Any, axis: int) -> tuple[Array, ...]:
        args = Arguments(self, arrays, parameters, axis)
        d, U, C = args.run(lambda: self.parts(args.tables([*arrays])[0], args.given, 1))
        return tuple(x.reshape(args.lead + x.shape[1:]) for x in (d, U.mT, C))

    def bounds(self, arrays: dict[str, Any], parameters: Any, axis: int) -> tuple[Array, ...]:
        args = Arguments(self, arrays, parameters, axis)
        [p] = args.tables([*arrays])
        ends = self.ends(p.shape[1], args.given)
        return tuple(args.shaped(np.broadcast_to(end, p.shape).copy()) for end in ends)

    def _pairwise(self, P: Array, Q: Array, given: Given) -> Array:
        """D(p‖q) = D(p‖c) + D(c‖q) - ⟨p - c, ∇F(q) - ∇F(c)⟩; a centre c keeps the terms small."""
        dtype, divergence = P.dtype, partial(self.at, "divergence", given)
        if not (len(P) and len(Q)):
            return np.empty((len(P), len(Q)), dtype)
        P, Q = P.astype(float, copy=False), Q.astype(float, copy=False)
        usual = np.isfinite(Q).all(1)
        c = _centre(Q[usual]) if usual.any() else Q[:1]
        theta, centre = (self.at("mirror_map", given, x, gain=2.0**-4) for x in (Q, c))
        to_c = divergence(P, np.broadcast_to(c, P.shape))
        from_c = divergence(np.broadcast_to(c, Q.shape), Q)
        ulps = self.formulas["divergence"].ulps
        blur = sum(abs(t) + self.hessian(x, given).blur(x) for t, x in ((theta, Q), (centre, c)))
        left = Side(P, c[0], to_c, ulps * to_c)
        right = Side(theta, centre, from_c, ulps * from_c, 128 * length(np.asarray(blur)))

        def direct(i: Array, j: Array) -> Array:
            return divergence(P.take(i, 0), Q.take(j, 0))

        return all_pairs(lambda _: (left, right), direct, (len(P), *Q.shape), dtype)


def _centre(rows: Array) -> Array:
    """A rounded mean may pass the end of the domain."""
    return np.asarray(rows.mean(0, keepdims=True).clip(rows.min(0), rows.max(0)))
