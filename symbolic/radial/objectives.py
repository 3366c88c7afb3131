"""The field of a sample, the objectives built on it, and their gradients, as SymPy sums.

x[i, c] and y[j, c] are coordinate c of the samples, z[c] is a query, and L[i, j] is the symmetric
Gram matrix of the labels. The kernel is normalised, unless it is never integrable.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import sympy as sp

from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.expressions import to_sympy

if TYPE_CHECKING:
    from bregkit.symbolic.radial.kernel import Kernel


class Formulas(Mapping[Any, Expr]):
    """Whole formulas by name. They print in terms of a few definitions."""

    def __init__(self, short: dict[Any, Expr], *layers: dict[Expr, Expr]) -> None:
        """Each layer defines symbols by those of later layers. Only the first is printed."""
        self.short, self.layers = short, layers

    def __getitem__(self, key: Any) -> Expr:
        formula = self.short[key]
        for layer in self.layers:
            formula = formula.xreplace(layer)
        return formula

    def __iter__(self) -> Iterator[Any]:
        return iter(self.short)

    def __len__(self) -> int:
        return len(self.short)

    def rows(self) -> list[tuple[str, Expr]]:
        rows = [(k if isinstance(k, str) else f"∂{k[0]}/∂{k[1]}", f) for k, f in self.short.items()]
        return rows + [(f"where {name}", value) for name, value in self.layers[0].items()]

    def __repr__(self) -> str:
        return f"\n{' ' * 22}".join(f"{name} = {formula}" for name, formula in self.rows())


class Derived(NamedTuple):
    notation: Formulas
    fields: Formulas
    objectives: Formulas
    gradients: Formulas


@lru_cache(maxsize=64)
def derived(kernel: Kernel) -> Derived:
    name, r = kernel.fresh, kernel.distance
    x, y, z, L = (sp.IndexedBase(name(letter)) for letter in "xyzL")
    i, j, c, e, N, M, C = map(name, "ijceNMC")
    r_xx, r_yy, r_xy, r_zx, L_i, L_j, L_all = map(name, _NOTATION)
    factor = kernel.normalizer or sp.S.One

    def mean(body: Expr, index: Expr, size: Expr) -> Expr:
        return sp.Sum(body, (index, 0, size - 1)) / size

    def norm(difference: Expr) -> Expr:
        return sp.sqrt(sp.Sum(difference**2, (e, 0, kernel.dimension - 1)))

    def at(profile: Expr, distance: Expr) -> Expr:
        return profile.xreplace({r: distance})

    notation = {C: factor, r_zx: norm(z[e] - x[j, e])}
    for distance, left, right in (r_xx, x, x), (r_yy, y, y), (r_xy, x, y):
        notation[distance] = norm(left[i, e] - right[j, e])
    notation |= {L_i: mean(L[i, e], e, N), L_j: mean(L[j, e], e, N)}
    notation[L_all] = mean(mean(L[name("l"), e], e, N), name("l"), N)

    V, F, W = map(name, "VFW")
    at_query = {
        V: mean(at(kernel.formula, r_zx), j, N),
        F: mean(at(kernel.weight, r_zx) * (x[j, c] - z[c]), j, N),
        W: mean(at(kernel.weight, r_zx), j, N),
    }
    fields = {"field": C * V, "force": C * F, "score": F / V, "mean_shift": F / W}

    # Each is a mean of weight·k(distance), over so many rows and columns.
    own, other, cross, joint, marginal, mixed = names = [*map(name, _MEANS)]
    shapes = [(1, r_xx, N, N), (1, r_yy, M, M), (1, r_xy, N, M), (L[i, j], r_xx, N, N)]
    shapes += [(L_all, r_xx, N, N), ((L_i + L_j) / 2, r_xx, N, N)]
    objectives = {
        "information_potential": own,
        "cross_information_potential": cross,
        "renyi_entropy": -sp.log(own),
        "euclidean_divergence": own + other - 2 * cross,
        "cauchy_schwarz_divergence": sp.log(own * other / cross**2),
        "qmi": joint + marginal - 2 * mixed,
        "cauchy_schwarz_qmi": sp.log(joint * marginal / mixed**2),
    }

    def means(profile: Expr) -> list[Expr]:
        """Each is one Sum: of two nested ones, SymPy would lift a Piecewise out of the inner."""
        return [
            C * sp.Sum(w * at(profile, to), (j, 0, m - 1), (i, 0, n - 1)) / (n * m)
            for w, to, n, m in shapes
        ]

    def moved(w: Expr, to: Expr, n: Expr, m: Expr) -> Expr:
        """The derivative of a mean in x[i, c]. The distance from x[i] to itself stays zero."""
        pull = w * at(kernel.weight, to) * ((x if to == r_xx else y)[j, c] - x[i, c])
        if to == r_xx:
            return 2 * C * mean(sp.Piecewise((0, sp.Eq(i, j)), (pull, True)), j, m) / n
        return C * mean(pull, j, m) / n if to == r_xy else sp.S.Zero

    rates = {x[i, c]: [moved(*shape) for shape in shapes]}
    for p in kernel.params:
        inner = means(to_sympy(derivative(kernel.problem.formula, p.name)))
        rates[p] = [
            part + factor.diff(p) / factor * V for part, V in zip(inner, names, strict=True)
        ]
    slopes = {(V, by): sp.Symbol(f"(∂{V}/∂{by})") for by in rates for V in names}
    gradients = {
        (key, by): sum(
            f.diff(V) * slopes[V, by] for V, u in zip(names, rate, strict=True) if u != 0
        )
        for key, f in objectives.items()
        for by, rate in rates.items()
    }
    values = dict(zip(names, means(kernel.formula), strict=True))
    changes = zip(slopes.values(), (u for rate in rates.values() for u in rate), strict=True)
    return Derived(
        Formulas({symbol.name: value for symbol, value in notation.items()}, {}),
        Formulas(fields, at_query, notation),
        Formulas(objectives, values, notation),
        Formulas(gradients, dict(changes), values, notation),
    )


_NOTATION = "r_xx", "r_yy", "r_xy", "r_zx", "L_i", "L_j", "L_all"
_MEANS = "V_x", "V_y", "V_xy", "V_J", "V_M", "V_C"
