# Written by bregkit; do not edit. Digest of the lines below: 49a910f5c1f85c0af892
# mypy: ignore-errors
"""The public functions of a joint or a summed potential."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from ..arguments.arrays import FORMATS, Array, deliver
from ..arguments.batches import two_tables
from ..cpu.tables import Side, all_pairs, length
from ..formulas.formula import Given
from .arguments import Arguments, on_tables
from .hessians import filling
from .simplex import Simplex
from .space import Outside

_COMPOSED = ("metric", "conjugate")  # more than the formula of that name


class Rows(Simplex):
    def call(
        self, name: str, arrays: dict[str, Any], parameters: Any, axis: int, out: Any, *more: Any
    ) -> Any:
        if (rows := self.case(parameters)) is not self:
            return rows.call(name, arrays, parameters, axis, out, *more)
        if out is None and axis == -1 and name in self.formulas and name not in _COMPOSED:
            with suppress(Outside):  # the long way round names the entry
                if (result := self._plainly(name, [*arrays.values()], parameters)) is not None:
                    return result
        args = Arguments(self, name, arrays, parameters, axis)
        if args.pairwise:
            P, Q, shape = two_tables(args.views[0], args.views[1], -1)
            return deliver(args.run(self._pairwise, P, Q, args.given).reshape(shape), out)
        method, given = getattr(self, name, None), args.given + args.steps

        def work(*tables: Array) -> Any:
            return method(*tables, given, *more) if method else self.at(name, given, *tables)

        return deliver(args.run(args.mapped, work), out)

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
        unsure = filling(FORMATS[p.dtype])(H, np.ascontiguousarray(U), C @ U, diagonal)
        if unsure:
            rows = np.flatnonzero(np.isnan(H).any((1, 2)) & ~np.isnan(p).any(1))
            for part in np.array_split(rows, min(len(rows) * n * n >> 18, len(rows) - 1) + 1 or 1):
                H[part] = self._mended(H[part], p[part], given)
        return H

    def _mended(self, H: Array, p: Array, given: Given) -> Array:
        """On the boundary, the limit of a product is not the product of the limits.

        A column is H times a unit vector. Equal entries share the column of the first of them.
        """
        every, columns = np.arange(p.shape[1]), np.zeros_like(H)
        first = (p[:, :, None] == p[:, None]).argmax(2)
        rows, k = np.nonzero(np.isnan(H).any(2) & (first == every))
        units = (every == k[:, None]).astype(p.dtype)
        columns[rows, k] = self.at("metric_times", given, p[rows], units)
        columns = np.take_along_axis(columns, first[..., None], 1)
        rows, k = np.indices(first.shape)
        columns[rows, k, first] = columns[rows, k, k]
        return np.where(np.isnan(H), columns / 2 + columns.mT / 2, H)

    def metric_parts(self, arrays: dict[str, Any], parameters: Any, axis: int) -> tuple[Array, ...]:
        rows = self.case(parameters)
        args = Arguments(rows, "metric_parts", arrays, parameters, axis)
        d, U, C = args.run(on_tables, partial(rows.parts, given=args.given, gain=1), args.views)
        return tuple(x.reshape(args.views[0].shape[:-1] + x.shape[1:]) for x in (d, U.mT, C))

    def bounds(self, arrays: dict[str, Any], parameters: Any, axis: int) -> tuple[Array, ...]:
        args = Arguments(self, "bounds", arrays, parameters, axis)
        ends = self.ends(args.views[0].shape[-1], args.given)
        return tuple(args.mapped(partial(np.full_like, fill_value=end, order="C")) for end in ends)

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
        sensitivities = (
            length(t) + self.hessian(x, given).sensitivity_norm(x)
            for t, x in ((theta, Q), (centre, c))
        )
        left = Side(P, c[0], to_c, ulps * to_c)
        right = Side(theta, centre, from_c, ulps * from_c, 128 * np.add(*sensitivities))

        def direct(i: Array, j: Array) -> Array:
            return divergence(P.take(i, 0), Q.take(j, 0))

        return all_pairs(lambda _: (left, right), direct, (len(P), len(Q), Q.shape[1]), dtype)


def _centre(rows: Array) -> Array:
    """A rounded mean may pass the end of the domain."""
    return np.asarray(rows.mean(0, keepdims=True).clip(rows.min(0), rows.max(0)))
