"""Potentials in matrices: tr φ(X), quadratic forms, and hᵀT⁻¹h beside a trace."""

from collections.abc import Callable, Sequence
from functools import cache, partial, reduce
from importlib import import_module
from math import isqrt, prod
from operator import add, matmul
from types import ModuleType
from typing import Any

import numpy as np

from bregkit.derivatives import differences
from bregkit.derivatives.emitted import declaration, has_moving_knots, table, with_index
from bregkit.derivatives.graph import Node, constant, entrywise, gradient, partial_pull, where
from bregkit.derivatives.potentials import FAINT, Potential, logarithm, stationary
from bregkit.derivatives.separable import Separable
from bregkit.generated._runtime.api.arguments import Array
from bregkit.generated._runtime.api.matrix import tail_root

Scalar = Callable[[Separable, Node], Node]  # a function of each eigenvalue


def _symmetric(X: Node) -> Node:
    return (X + X.mT) * 0.5


def _inverse(X: Node) -> Node:
    return Node(X.shape, [X], np.linalg.inv, lambda Y, v: [-(Y.mT @ v @ Y.mT)])


def _slope(f: Scalar, phi: Separable, x: Node) -> Node:
    return gradient(partial(f, phi), x)


def _rate(f: Scalar, k: int, phi: Separable, x: Node) -> Node:
    """In one parameter, at each entry."""
    return gradient(
        lambda a: f(phi.at([*phi.a[:k], a, *phi.a[k + 1 :]]), x), phi.a[k].spread(x.shape)
    )


class Spectral(Potential):
    rank = 2

    def unit(self, p: Node) -> Any:
        return np.eye(p.shape[-1])

    def target(self, y: Node) -> Node:
        return y / self.total(y * self.unit(y))

    def _spectrum(self, X: Node, is_dual: bool) -> Node:
        """The eigenvalues as a row above the eigenvectors. The module knows ends and masks."""

        def work(numbers: tuple[float, ...], X: Array) -> Any:
            geometry = vars(self.module)["_geometry"](self.eps, *numbers)
            while not hasattr(geometry, "dual_spectrum"):
                geometry = geometry.trace
            found = geometry.dual_spectrum(X) if is_dual else geometry.point("p", X)
            return np.concatenate([found.values[:, None], found.vectors], 1)

        *batch, n, _ = self.whole(X).shape
        return Node((*batch, n + 1, n), [X, *self.a], lambda X, *a: self.by_setting(work, [X], a))

    def _applied(self, f: Scalar, spectrum: Array, *given: Array) -> Array:
        """Dᵏf(X)[E₁, …, Eₖ]. `given` has the E, and then the parameters."""
        k, n = len(given) - len(self.a), spectrum.shape[-1]
        batch = np.broadcast_shapes(*(x.shape[:-2] for x in (spectrum, *given)))
        x, V = np.split(np.broadcast_to(spectrum, (*batch, n + 1, n)).reshape(-1, n + 1, n), [1], 1)
        numbers = [np.broadcast_to(a, (*batch, 1, 1)).ravel() if a.ndim else a for a in given[k:]]

        def derivatives(order: int, x: Array, owners: Array) -> Array:
            phi = Separable(self.module, [constant(a[owners] if a.ndim else a) for a in numbers])
            return reduce(lambda g, _: partial(_slope, g), range(order), f)(phi, constant(x)).value

        if k:
            stacks = (np.broadcast_to(E, (*batch, n, n)).reshape(V.shape) for E in given[:k])
            seen = [V.mT @ (E + E.mT) @ V / 2 for E in stacks]
            found = V @ differences.derivative(derivatives, x[:, 0], seen)
        else:
            found = V * derivatives(0, x.ravel(), np.repeat(np.arange(len(x)), n)).reshape(x.shape)
        return np.asarray(found @ V.mT).reshape(*batch, n, n)

    def function(self, f: Scalar, X: Node, spectrum: Node, along: Sequence[Node] = ()) -> Node:
        """f(X), or its derivative along some directions."""

        def rule(_: Node, v: Node) -> list[Node | None]:
            others = ([*along[:k], *along[k + 1 :]] for k in range(len(along)))
            by_X, *by_E = (self.function(f, X, spectrum, [*E, v]) for E in (along, *others))
            rates = (partial(_rate, f, k) for k in range(len(self.a)))
            by_a = (v * self.function(rate, X, spectrum, along) for rate in rates)
            return [by_X, None, *by_E, *by_a]

        shape = np.broadcast_shapes(self.whole(X).shape, *(E.shape for E in along))
        parents = [X, spectrum, *along, *self.a]
        return Node(shape, parents, lambda _, *given: self._applied(f, *given), rule)

    def _trace(self, f: Scalar, X: Node, spectrum: Node) -> Node:
        """tr f(X), whose gradient f'(X) needs no divided difference."""

        def rule(_: Node, v: Node) -> list[Node | None]:
            rates = (partial(_rate, f, k) for k in range(len(self.a)))
            by_a = (v * self._trace(rate, X, spectrum) for rate in rates)
            return [v * self.function(partial(_slope, f), X, spectrum), None, *by_a]

        def compute(_: Array, spectrum: Array, *a: Array) -> Any:
            phi = Separable(self.module, [*map(constant, a)])
            return f(phi, constant(spectrum[..., :1, :])).sum(-1).value

        return Node((*spectrum.shape[:-2], 1, 1), [X, spectrum, *self.a], compute, rule)

    def value(self, p: Node) -> Node:
        return self._trace(Separable.entry, p, self._spectrum(p, False))

    def gradient(self, p: Node) -> Node:
        return self.function(Separable.gradient, p, self._spectrum(p, False))

    def maximiser(self, theta: Node, point: Node, simplex: bool) -> Node:
        """ψ(θ - λI), for φ's own maximiser ψ. Unlike an equation in p, it holds at low rank."""
        psi = partial(_scalar_maximiser, simplex)
        if simplex:
            return self.function(psi, *self._levelled(theta)[1:])
        return self.function(psi, theta, self._spectrum(theta, True))

    def maximum(self, theta: Node, best: Node, simplex: bool) -> Node:
        """tr φ*(θ - λI) + λ, where the envelope theorem does not hold."""
        if not has_moving_knots(self.module):
            return super().maximum(theta, best, simplex)
        conjugate = partial(_scalar_maximum, simplex)
        if not simplex:
            return self._trace(conjugate, theta, self._spectrum(theta, True))
        level, X, spectrum = self._levelled(theta)
        return self._trace(conjugate, X, spectrum) + level

    def log_simplex_map(self, theta: Node) -> Node:
        return self.function(_scalar_logarithm, *self._levelled(theta)[1:])

    def _levelled(self, theta: Node) -> tuple[Node, Node, Node]:
        """The λ at which ψ(θ - λI) has the trace one; θ - λI; and its spectrum."""
        spectrum, psi = self._spectrum(theta, True), partial(_scalar_maximiser, True)
        n, unit = theta.shape[-1], self.unit(theta)
        start = self.by_setting(
            self._level, [spectrum.value[..., :1, :]], [a.value for a in self.a]
        )
        top_row = np.eye(n + 1, 1)
        shifted = constant(spectrum.value - start * top_row)

        def rule(level: Node, v: Node) -> list[Node | None]:
            def mass(theta: Node, *a: Node, f: Scalar = psi) -> Node:
                return self.at(a)._trace(f, theta - level * unit, shifted)

            rate = mass(theta, *self.a, f=partial(_slope, psi))
            return partial_pull(mass, [theta, *self.a], where(rate, v / rate))

        level = Node(start.shape, [theta, *self.a], None, rule).holding(start)
        return level, theta - level * unit, shifted

    def _level(self, a: tuple[float, ...], theta: Array) -> Any:
        """The λ at which the eigenvalues ψ(θ - λ) sum to one."""
        # A matrix that is masked all over, or lost to an infinite slope, takes any level.
        is_known, numbers = np.isfinite(theta).any(-1, keepdims=True), np.array(a)
        theta = np.where(is_known, theta, 0)
        p = vars(self.module)["_SIMPLEX"].apply("simplex_map", (theta,), a, -1)
        levels = theta - table(self.module, "_MIRROR_MAP", p, (*numbers,))
        free = np.where(table(self.module, "_MOBILITY", p, (*numbers,)) != 0, p, 0)
        known = np.take_along_axis(levels, free.argmax(-1, keepdims=True), -1)
        # If all of them rest, it may be anywhere between those at zero and the others.
        above = levels.min(-1, keepdims=True, where=p > 0, initial=np.inf)
        below = levels.max(-1, keepdims=True, where=(p == 0) & (theta > -np.inf), initial=-np.inf)
        between = np.fmax(above / 2 + below / 2, above - 1)
        return np.where(free.any(-1, keepdims=True), known, between)


def _scalar_maximiser(simplex: bool, phi: Separable, theta: Node) -> Node:
    """On the simplex it stops at zero, whatever the domain."""

    def compute(theta: Array, *a: Array) -> Any:
        if not simplex:
            return table(phi.module, "_PRIMAL", theta, a)
        least = table(phi.module, "_MIRROR_MAP", np.zeros(theta.shape), a)
        return np.where(theta <= least, 0, table(phi.module, "_PRIMAL", np.fmax(theta, least), a))

    point = entrywise(compute, [phi.whole(theta), *phi.a])
    carried = phi.carrier(simplex, alone=True)
    return phi.implicit(
        point, [theta], stationary, lambda p, c: c * phi.mobility(p, simplex), carried
    )


def _scalar_maximum(simplex: bool, phi: Separable, theta: Node) -> Node:
    p = _scalar_maximiser(simplex, phi, theta)
    return (theta - constant(phi.half_jump(p))) * p - phi.entry(p)


def _scalar_logarithm(phi: Separable, theta: Node) -> Node:
    """That of the maximiser on the simplex."""
    p = _scalar_maximiser(True, phi, theta)
    if not (small := p.value < FAINT).any():
        return logarithm(p)

    def excess(u: Array) -> tuple[Array, Array]:
        slope, rate = (phi.entry(constant(u), order, of="tail").value for order in (0, 1))
        return slope - slopes, rate

    slopes = np.where(small, theta.value, phi.gradient(constant(FAINT).spread(p.shape)).value)
    u = tail_root(excess, np.finfo(float).eps * abs(slopes))
    return logarithm(p) + phi.tail(theta, u, small & np.isfinite(u))


@cache
def _weight(module: ModuleType, term: int, by: tuple[int, ...]) -> Any:
    """A derivative of the weight of one of the declaration's forms, as a function of numbers."""
    sp, declared = import_module("sympy"), declaration(module)
    real = {a: sp.Dummy(real=True) for a in declared.params if not a.is_Matrix}
    weight, symbols = [*declared.forms.values()][term].xreplace(real), [*real.values()]
    found = reduce(sp.diff, (symbols[k] for k in by), weight)
    return np.vectorize(sp.lambdify(symbols, found, "mpmath"), [float])


class Forms(Potential):
    """What has forms in a vector, with weights in the parameters that are numbers."""

    @property
    def numbers(self) -> Sequence[Node]:
        pairs = zip(self.a, vars(self.module)["_PARAMETERS"], strict=True)
        return [a for a, parameter in pairs if hasattr(parameter, "range")]

    def weight(self, term: int, by: tuple[int, ...] = ()) -> Node:
        def rule(_: Node, v: Node) -> list[Node]:
            return [v * self.weight(term, with_index(by, k)) for k in range(len(self.numbers))]

        function = _weight(self.module, term, by)
        return entrywise(function, self.numbers, rule) if self.numbers else constant(function())

    def maximiser(self, theta: Node, point: Node, simplex: bool) -> Node:
        def on_simplex(p: Array, c: Array, *a: Array) -> Any:
            given, wanted = np.broadcast_arrays(theta.value, c), [True, *[False] * len(a)]
            return self.module.simplex_map_vjp(*given, *a, wanted=wanted)[0]

        solver = on_simplex if simplex else self.module.natural_gradient
        return self.implicit(point, [theta], stationary, partial(self.response, solver=solver))


class Quadratic(Forms):
    def value(self, p: Node) -> Node:
        declared, terms = declaration(self.module), []
        for term, (A, k) in enumerate(declared.forms):
            moved = p.reshape(prod(p.shape[:-1]), p.shape[-1])
            if k:
                M = _symmetric(self.a[[*declared.params].index(A)])
                moved = reduce(matmul, [M if k > 0 else _inverse(M)] * abs(k), moved)
            terms.append(self.weight(term) * self.total(p * moved.reshape(*p.shape)))
        return reduce(add, terms)


class Fraction(Forms):
    def value(self, p: Node) -> Node:
        d = isqrt(p.shape[-1])
        h, T = p[..., :d, None], _symmetric(p[..., d:].reshape(*p.shape[:-1], d, d))
        trace = Spectral(self.module, [a[..., None] if a.shape else a for a in self.a], self.eps)
        return self.weight(0) * (h.mT @ _inverse(T) @ h)[..., 0] + trace.value(T)[..., 0]


def of_form(module: ModuleType, a: Sequence[Node], eps: float) -> Potential:
    is_spectral = module.SIGNATURES["potential"] == "(n,n)->()"
    kind = Spectral if is_spectral else Fraction if "_SCALAR" in vars(module) else Quadratic
    return kind(module, a, eps)
