"""Measures a matrix potential's module against its definitions, in mpmath.

An error is that of the worst entry, in ulp of the largest. Except for the divergences and their
gradients, it is divided by the condition number.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from random import Random
from typing import Any

import mpmath
import numpy as np
import sympy as sp

from bregkit.codegen.audit.errors import Audit, Error, measured
from bregkit.codegen.audit.reference import DEFINITIONS, GRADIENTS, Curve
from bregkit.codegen.stabilise import samples
from bregkit.symbolic.matrix.potential import MatrixPotential
from bregkit.symbolic.pieces import cases

_BOUNDS = {np.float64: 4096, np.float32: 2}  # for divergences; float32 is rounded from float64
_LEFT_OUT = "score", "metric", "natural_gradient"
_OTHERS = 256
_DIGITS = 80
_exact = np.vectorize(mpmath.mpf, otypes=[object])


def _eigh(X: Any) -> tuple[Any, Any]:
    values, vectors = mpmath.eigsy(mpmath.matrix(X.tolist()))
    return np.array([*values]), np.array(vectors.tolist())


def _applied(f: Callable[[Any], Any], X: Any) -> Any:
    values, V = _eigh(X)
    return V * np.array([*map(f, values)]) @ V.T


class _Case:
    """A random order and setting of the parameters, with F on flat arrays of mpmath's numbers."""

    def __init__(self, potential: MatrixPotential, curve: Curve, random: Random) -> None:
        self.potential, self.random, self.n = potential, random, random.randint(2, 4)
        self.rng = np.random.default_rng(random.getrandbits(32))
        self.setting = samples.parameters(random, curve.case.ranges, -2, 2)
        self.spans, self.f = curve.spans(self.setting), curve.jet(self.setting, exact=False)
        self.given = {
            s: self._matrix([(0, np.inf)]) if s.is_Matrix else self.setting[s]
            for s in potential.params
        }
        self.d = 0 if potential.vector is None else self.n  # the entries before the matrix

    def _matrix(self, spans: list[tuple[float, float]]) -> Any:
        least = self.random.choice((-2, -8))
        values = [
            samples.point(self.random, *self.random.choice(spans), least, 2) for _ in range(self.n)
        ]
        V = np.linalg.qr(self.rng.normal(size=(self.n, self.n)))[0]
        X = V * values @ V.T
        return (X + X.T) / 2

    def point(self) -> Any:
        matrix = [] if self.potential.matrix is None else self._matrix(self.spans).ravel()
        return np.concatenate([self.rng.normal(size=self.d), matrix])

    def _split(self, x: Any) -> tuple[Any, Any]:
        return x[: self.d], x[self.d :].reshape(-1, self.n)

    def _hessian(self, X: Any) -> Any:
        """In the vector."""
        total: Any = 0
        for (A, k), weight in self.potential.forms.items():
            M = _exact(self.given[A]) if A in self.given else X if k else _exact(np.eye(self.n))
            exact = weight.evalf(_DIGITS, subs={s: sp.Rational(v) for s, v in self.setting.items()})
            total = total + _applied(partial(pow, exp=k), M) * (2 * mpmath.mpf(exact))
        return total

    def value(self, x: Any) -> Any:
        h, X = self._split(x)
        trace = sum(self.f(0, value) for value in _eigh(X)[0]) if X.size else 0
        return trace + (h @ self._hessian(X) @ h / 2 if self.d else 0)

    def gradient(self, x: Any) -> Any:
        h, X = self._split(x)
        first = self._hessian(X) @ h if self.d else h
        second = _applied(partial(self.f, 1), X) if X.size else X
        if X.size and self.d:
            second = second - np.outer(first, _applied(lambda value: 1 / value, X) @ h) / 2
        return np.concatenate([first, second.ravel()])

    def hessian_times(self, x: Any, u: Any) -> Any:
        """By a central difference, which keeps over half of the digits."""
        h = 2.0**-80 / (np.max(np.abs(u)) or 1)
        return (self.gradient(x + h * u) - self.gradient(x - h * u)) / (2 * h)

    def shaped(self, x: Any) -> Any:
        return x if self.d else x.reshape(self.n, self.n)


def _defined(F: _Case, name: str, p: Any, q: Any) -> tuple[list[Any], Any]:
    """The arguments, and the true result."""
    if name in GRADIENTS:
        return [p, q], GRADIENTS[name](F, p, q)
    if name == "log_simplex_map":  # the square of p, brought onto the simplex, is the maximiser
        if F.d:
            return [F.gradient(x := p * p / (p @ p))], np.array([*map(mpmath.log, x)])
        X = F.shaped(p) @ F.shaped(p) / (p @ p)
        return [F.gradient(X.ravel())], _applied(mpmath.log, X).ravel()
    roles, definition = DEFINITIONS[name]
    if roles == "theta":
        return [theta := F.gradient(p)], theta @ p - F.value(p) if name == "conjugate" else p
    return (points := [p, q][: len(roles.split())]), definition(F, *points)


def _error(case: _Case, module: Any, name: str, dtype: Any) -> Error:
    info = np.finfo(dtype)
    q, share = case.point(), case.random.choice([1, 2.0 ** -case.random.randint(3, info.nmant - 4)])
    p, q = (_exact(x.astype(dtype).astype(float)) for x in (q + share * (case.point() - q), q))
    arguments, true = _defined(case, name, p, q)

    def change(new: Any, old: Any) -> float:
        """The floor is far above mpmath's noise in a true zero."""
        return float(np.max(np.abs(new - old)) / (np.max(np.abs(old)) + 2.0**-180))

    condition = 1.0
    for _ in range(0 if "divergence" in name else 4):
        moves = [case.point() - x for x in (p, q)]
        if name in ("inverse_mirror_map", "conjugate"):  # θ, not p, moves in a random direction
            arrays = (case.shaped(x.astype(float)) for x in (p, moves[0]))
            moves[0] = module.natural_gradient(*arrays, *case.given.values()).ravel()
        moved, result = _defined(case, name, p + 2.0**-90 * moves[0], q + 2.0**-90 * moves[1])
        cause = max(map(change, moved, arguments)) or np.inf
        condition = max(condition, change(result, true) / cause)
    given = [case.shaped(x.astype(float).astype(dtype)) for x in arguments]
    got = measured(getattr(module, name), name, given, case.given.values())
    pairs = zip(got, true, strict=True) if name in GRADIENTS else [(got, true)]
    changes = [change(_exact(np.ravel(x).astype(float)), y) for x, y in pairs]
    error = np.max(changes) / float(info.eps) / condition
    scalars = {str(s): value for s, value in case.given.items() if not s.is_Matrix}
    where = {"order": case.n, "distance": share, **scalars}
    return Error(np.inf if np.isnan(error) else error, where)


def audit(potential: MatrixPotential) -> Audit:
    def draw(random: Random, curve: Curve, name: str, module: Any, dtype: Any) -> Error:
        with mpmath.workdps(_DIGITS):
            return _error(_Case(potential, curve, random), module, name, dtype)

    scalar = potential.profiles[0]
    return Audit(
        [name for name in (*DEFINITIONS, *GRADIENTS, "log_simplex_map") if name not in _LEFT_OUT],
        [Curve(scalar, case) for case in cases(scalar)],
        draw,
        lambda name, dtype: _BOUNDS[dtype] if "divergence" in name else _OTHERS,
    )
