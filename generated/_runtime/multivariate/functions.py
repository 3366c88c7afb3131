# Written by bregkit; do not edit. Digest of the lines below: d02787bcdb0d49eae379
# mypy: ignore-errors
"""The public functions of a joint or a summed potential: from users' arrays to tables, and back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numba
import numpy as np
from numba import types

from ..arrays import FORMATS, Array, axis_last, broadcast, deliver, floats
from ..driver import any_array
from ..formula import Parameter, checked
from ..lanes import Format
from ..native import compiled
from ..tables import Side, all_pairs, length
from .dual import BadRow, Dual
from .space import Given, Outside

_POINTS = ("p", "q", "y")  # the arguments that lie in the domain
_COMPOSED = ("metric", "conjugate")  # more than the formula of that name


def fill(H: Any, U: Any, V: Any, diagonal: Any) -> bool:
    """H = UᵀV off the diagonal, with the same bits on both sides; whether it has a NaN."""
    n, unsure = H.shape[1], False
    line = np.empty(n)
    for r in range(len(H)):
        for i in range(n):
            line[:] = 0
            for k in range(U.shape[1]):
                u, v = U[r, k], V[r, k]
                a, b = u[i], v[i]
                for j in range(n):
                    line[j] += (a * v[j]) * 0.5 + (b * u[j]) * 0.5
            line[i], row = diagonal[r, i], H[r, i]
            for j in range(n):
                row[j] = line[j]
                unsure |= line[j] != line[j]
    return unsure


@cache
def _filling(format: Format) -> Any:
    results, factors = numba.from_dtype(format.dtype)[:, :, ::1], types.float64[:, :, ::1]
    return compiled(fill, (results, factors, factors, any_array(format, 2)), entry=True)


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
        if out is None and axis == -1 and name in self.formulas and name not in _COMPOSED:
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
        _, U, C = self.parts(p.astype(float, copy=False), given, 4)
        H, diagonal = np.empty((len(p), n, n), p.dtype), self.at("curvature", given, p)
        unsure = _filling(FORMATS[p.dtype])(H, np.ascontiguousarray(U), C @ U, diagonal)
        # On the boundary, the limit of a product is not the product of the limits.
        for i in np.flatnonzero(np.isnan(H).any((1, 2)) & ~np.isnan(p).any(1)) if unsure else ():
            H[i] = self.at("metric_times", given, np.tile(p[i], (n, 1)), np.eye(n, dtype=p.dtype))
        return H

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
