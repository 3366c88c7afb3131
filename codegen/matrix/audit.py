"""Measures a matrix potential's module against its definitions, in mpmath.

An error is that of the worst entry, in ulp of the largest. Except for the divergences, it is
divided by the condition number.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from random import Random
from statistics import median
from types import ModuleType
from typing import Any

import mpmath
import numpy as np
import sympy as sp

from bregkit.codegen import samples
from bregkit.codegen.audit import Finding, Jet, _Truth
from bregkit.codegen.kinds import audited
from bregkit.symbolic.matrix.potential import MatrixPotential
from bregkit.symbolic.pieces import cases

_BOUNDS = {"float64": 4096, "float32": 2}  # for divergences; float32 is rounded from float64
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

    def __init__(self, potential: MatrixPotential, truth: _Truth, random: Random) -> None:
        self.potential, self.random, self.n = potential, random, random.randint(2, 4)
        self.rng = np.random.default_rng(random.getrandbits(32))
        self.setting = samples.parameters(random, truth.case.ranges, -2, 2)
        self.spans = [
            (samples.number(s.lo, self.setting), samples.number(s.hi, self.setting))
            for s in truth.case.pieces
        ]
        self.f: Jet = truth.jet([*self.setting.values()], exact=False)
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

    def tangent(self, p: Any, q: Any) -> Any:
        return self.value(q) + self.gradient(q) @ (p - q)

    def shaped(self, x: Any) -> Any:
        return x if self.d else x.reshape(self.n, self.n)


# From the case, p and q: the arguments, and the true result.
_DEFINITIONS: dict[str, Callable[[_Case, Any, Any], tuple[list[Any], Any]]] = {
    "potential": lambda F, p, q: ([p], F.value(p)),
    "entropy": lambda F, p, q: ([p], -F.value(p)),
    "cross_entropy": lambda F, p, q: ([p, q], -F.tangent(p, q)),
    "divergence": lambda F, p, q: ([p, q], F.value(p) - F.tangent(p, q)),
    "jensen_divergence": lambda F, p, q: (
        [p, q],
        (F.value(p) + F.value(q)) / 2 - F.value((p + q) / 2),
    ),
    "mirror_map": lambda F, p, q: ([p], F.gradient(p)),
    "inverse_mirror_map": lambda F, p, q: ([F.gradient(p)], p),
    "conjugate": lambda F, p, q: ([theta := F.gradient(p)], theta @ p - F.value(p)),
}


def _error(
    case: _Case, module: ModuleType, name: str, dtype: str
) -> tuple[float, dict[str, float]]:
    """Its error at one random input, and what describes that input."""
    info, definition = np.finfo(dtype), _DEFINITIONS[name]
    q, share = case.point(), case.random.choice([1, 2.0 ** -case.random.randint(3, info.nmant - 4)])
    p, q = (_exact(x.astype(dtype).astype(float)) for x in (q + share * (case.point() - q), q))
    arguments, true = definition(case, p, q)

    def change(new: Any, old: Any) -> float:
        """The floor is far above mpmath's noise in a true zero."""
        return float(np.max(np.abs(new - old)) / (np.max(np.abs(old)) + 2.0**-180))

    condition = 1.0
    for _ in range(0 if name.endswith("divergence") else 4):
        moves = [case.point() - x for x in (p, q)]
        if name in ("inverse_mirror_map", "conjugate"):  # θ, not p, moves in a random direction
            arrays = (case.shaped(x.astype(float)) for x in (p, moves[0]))
            moves[0] = module.natural_gradient(*arrays, *case.given.values()).ravel()
        moved, result = definition(case, p + 2.0**-90 * moves[0], q + 2.0**-90 * moves[1])
        cause = max(map(change, moved, arguments)) or np.inf
        condition = max(condition, change(result, true) / cause)
    arrays = (case.shaped(x.astype(float).astype(dtype)) for x in arguments)
    got = np.ravel(getattr(module, name)(*arrays, *case.given.values())).astype(float)
    error = change(_exact(got), true) / float(info.eps) / condition
    scalars = {str(s): value for s, value in case.given.items() if not s.is_Matrix}
    return np.inf if np.isnan(error) else error, {"order": case.n, "distance": share, **scalars}


def audit(
    potential: MatrixPotential,
    module: ModuleType,
    count: int,
    dtypes: Sequence[str],
    functions: Sequence[str] | None,
    seed: int,
) -> list[Finding]:
    """`count` inputs for each function and type, of orders two to four."""
    scalar, findings = potential.profiles[0], []
    truths = [_Truth(scalar, case) for case in cases(scalar)]
    for name, dtype in product(audited(functions, _DEFINITIONS), dtypes):
        if hasattr(module, name):
            random = Random(f"{seed} {name}")
            drawn = (_Case(potential, truths[k % len(truths)], random) for k in range(count))
            with mpmath.workdps(_DIGITS):
                errors = [_error(case, module, name, dtype) for case in drawn]
            worst, where = max(errors, key=lambda error: error[0])
            typical, bound = median(e for e, _ in errors), _BOUNDS[dtype]
            bound = bound if name.endswith("divergence") else _OTHERS
            findings.append(Finding(name, dtype, bound, worst, typical, where, None))
    return findings
