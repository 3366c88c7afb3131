"""Each function of a potential, defined once over what a kind supplies.

Only their derivatives are used, so these are the textbook's formulas. A function that solves an
equation takes its value from the module, and its derivatives from the implicit function theorem.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import partial
from math import prod
from types import ModuleType
from typing import Any, Self

import numpy as np

from bregkit.derivatives.graph import (
    Node,
    constant,
    entrywise,
    gradient,
    log,
    partial_pull,
    where,
)
from bregkit.generated._runtime.api.arguments import Array

Solver = Callable[..., Array]  # from a point, a vector and the parameters
FAINT = 2.0**-900  # a smaller probability counts as underflowed, so that sums of 1/p are finite
_LEAST_SHARE = 2.0**-100


class Potential(ABC):
    """F at the parameters `a`. A point takes the last `rank` axes, and its value keeps them."""

    rank = 1
    mass: Mapping[str, float] = {}  # the option of that name, if the function has it

    def __init__(self, module: ModuleType, a: Sequence[Node], eps: float = 0) -> None:
        """`eps` is the rounding of the inputs, by which a matrix may have left its domain."""
        self.module, self.a, self.eps = module, a, eps

    def at(self, a: Sequence[Node]) -> Self:
        other = copy(self)
        other.a = a
        return other

    @abstractmethod
    def value(self, p: Node) -> Node: ...

    @abstractmethod
    def maximiser(self, theta: Node, point: Node, simplex: bool) -> Node:
        """The p that maximises ⟨θ, p⟩ - F(p), whose value the constant `point` has."""

    def carrier(self, simplex: bool) -> Any:
        """`carried` for `implicit`, if a parameter moves a kink or an end."""
        return None

    def slack(self, best: Node, theta: Node) -> Node:
        """The slope of ⟨θ, p⟩ - F(p) at a maximiser that rests at a knot."""
        return stationary(self, best, theta)

    def maximum(self, theta: Node, best: Node, simplex: bool) -> Node:
        """By the envelope theorem, the maximiser's own change counts only if a knot carries it."""

        def rule(_: Node, v: Node) -> list[Node | None]:
            by_a = partial_pull(lambda *a: self.at(a).value(best), self.a, -v)
            if carried := self.carrier(simplex):
                by_a = _added(by_a, carried(best, v * self.slack(best, theta)))
            return [v * best, *by_a]

        return Node(self.total(best).shape, [theta, *self.a], None, rule)

    def stepped(self, p: Node, theta: Node, point: Node) -> Node:
        """The maximiser on the domain that a step from p reaches."""
        return self.maximiser(theta, point, False)

    def log_simplex_map(self, theta: Node) -> Node:
        p, u = _map(self, "simplex_map", theta), self.on_simplex("log_simplex_map", theta).value
        faint = (p.value < FAINT) & (u > -np.inf)
        return (
            logarithm(p) + self.faint_logarithms(theta, p, u, faint)
            if faint.any()
            else logarithm(p)
        )

    def faint_logarithms(self, theta: Node, p: Node, u: Array, faint: Array) -> Node:
        """The logarithms u of the faint entries of p. Lacking a formula, derivatives are NaN."""
        return sum(self.numbers, self.total(theta)) * np.where(faint, np.nan, 0)

    @property
    def numbers(self) -> Sequence[Node]:
        """The parameters that broadcast against the points."""
        return self.a

    def whole(self, p: Node) -> Node:
        """p for each value of the parameters."""
        return p.spread(np.broadcast_shapes(*(a.shape for a in self.numbers)))

    def total(self, u: Node) -> Node:
        return u.sum(*range(-self.rank, 0))

    def unit(self, p: Node) -> Any:
        """What has the inner product 1 with each point of the simplex."""
        return np.ones(p.shape[-1])

    def target(self, y: Node) -> Node:
        """The point of the simplex that y is a rounding of."""
        kept = entrywise(lambda y: np.maximum(y, 0), [y], lambda _, v: [v])
        return kept / self.total(kept) * prod(self.mass.values())

    def gradient(self, p: Node) -> Node:
        return gradient(self.value, self.whole(p))

    def hessian(self, p: Node, u: Node) -> Node:
        return gradient(lambda x: self.gradient(x) * u, self.whole(p).spread(u.shape))

    def metric(self, p: Node) -> Node:
        own = p.shape[-self.rank :]
        across = ..., *[None] * self.rank, *[slice(None)] * self.rank
        F = self.at([a[across] if a.shape and a in self.numbers else a for a in self.a])
        return F.hessian(p[across], constant(np.eye(prod(own)).reshape(own + own)))

    def natural_gradient(self, p: Node, g: Node) -> Node:
        return self.response(p, g, self.module.natural_gradient)

    def called(self, name: str, *arguments: Node, **options: Any) -> Node:
        """The constant that one of the module's maps gives."""
        function = partial(getattr(self.module, name), **self.mass)
        shape = np.broadcast_shapes(self.whole(arguments[0]).shape, *(x.shape for x in arguments))
        return Node(shape, [*arguments, *self.a], lambda *given: function(*given, **options))

    def on_simplex(self, name: str, theta: Node) -> Node:
        """If a row is masked all over, the call has allowed that: its value would have raised."""
        return self.called(
            name, theta, **{} if self.module.KIND == "matrix" else {"masked": "zeros"}
        )

    def by_setting(self, work: Callable[..., Any], arrays: Sequence[Array], a: Any) -> Any:
        """`work(numbers, *tables of points)` for each setting of the parameters, put together."""
        rank = self.rank
        whole = np.broadcast_shapes(*(x.shape for x in (*arrays, *a)))
        batch, own = whole[:-rank], whole[-rank:]
        tables = [np.broadcast_to(x, whole).reshape(prod(batch), *own) for x in arrays]
        if all(x.size == 1 for x in a) or not prod(batch):
            found = work(tuple(float(x.flat[0]) for x in a), *tables)
            return found.reshape(*batch, *found.shape[1:])
        each = np.stack([np.broadcast_to(x, batch + (1,) * rank).ravel() for x in a], 1)
        settings, groups = np.unique(each, axis=0, return_inverse=True)
        rows = np.split(places := groups.argsort(kind="stable"), np.bincount(groups).cumsum()[:-1])
        pairs = zip(settings.tolist(), rows, strict=True)
        parts = [work(tuple(numbers), *(x[k] for x in tables)) for numbers, k in pairs]
        return np.concatenate(parts)[places.argsort()].reshape(*batch, *parts[0].shape[1:])

    def response(self, p: Node, c: Node, solver: Solver) -> Node:
        """The s with ∇²F(p)s = c along the directions in which `solver` lets p move."""

        def rule(s: Node, v: Node) -> list[Node | None]:
            w = self.response(p, v, solver)
            by_p, *by_a = partial_pull(lambda p, *a: self.at(a).hessian(p, s), [p, *self.a], -w)
            return [by_p, w, *by_a]

        return Node(self.whole(p).spread(c.shape).shape, [p, c, *self.a], solver, rule)

    def implicit(
        self,
        point: Node,
        inputs: Sequence[Node],
        residual: Callable[..., Node],
        response: Callable[[Node, Node], Node],
        carried: Callable[[Node, Node], Sequence[Node]] | None = None,
    ) -> Node:
        """The z with `residual(F, z, *inputs)` = 0, a function whose Jacobian in z is -∇²F(z).

        `carried(z, v)` is what moving knots add to the cotangent of each parameter.
        """
        count = len(inputs)

        def rule(z: Node, v: Node) -> list[Node | None]:
            def definition(*given: Node) -> Node:
                return residual(self.at(given[count:]), z, *given[:count])

            found = partial_pull(definition, z.parents[1:], response(z, v))
            if carried:
                found[count:] = _added(found[count:], carried(z, v))
            return [None, *found]

        # The value is worked out now, so that it does not wait for inputs that it never reads.
        value = point.value
        return Node(point.shape, [point, *inputs, *self.a], None, rule).holding(value)


def _added(parts: Sequence[Node | None], others: Sequence[Node]) -> list[Node | None]:
    return [y if x is None else x + y for x, y in zip(parts, others, strict=True)]


def stationary(F: Potential, z: Node, theta: Node) -> Node:
    return theta - F.gradient(z)


def logarithm(p: Node) -> Node:
    """Of the entries that are not faint. Taken of a ratio, it has no powers of 1/p to overflow."""
    size = np.where(is_kept := ~(p.value < FAINT), p.value, 1)
    return where(constant(is_kept), log(p / size) + np.log(size))


def _inner(F: Potential, u: Node, w: Node) -> Node:
    return F.total(u * w)


def _tangent_plane(F: Potential, p: Node, q: Node) -> Node:
    # Equal masks have no difference.
    moved = entrywise(lambda p, q: np.where(p == q, 0, p - q), [p, q], lambda _, v: (v, -v))
    return F.value(q) + _inner(F, F.gradient(q), moved)


def _score(F: Potential, q: Node) -> Node:
    theta = F.gradient(q)
    return theta + (F.value(q) - _inner(F, theta, q)) * constant(F.unit(q))


def _pairwise(F: Potential, p: Node, q: Node) -> Node:
    """p and q have their points along one axis. A product of matrices spares an array of pairs."""

    def flat(x: Node) -> Node:
        return x.reshape(x.shape[0], prod(x.shape[1:]))

    theta = F.gradient(q)
    offsets = F.value(q) - _inner(F, theta, q)
    return flat(F.value(p)) - flat(offsets).mT - flat(p) @ flat(theta).mT


def _map(F: Potential, name: str, theta: Node) -> Node:
    simplex = name == "simplex_map"
    return F.maximiser(theta, (F.on_simplex if simplex else F.called)(name, theta), simplex)


def _maximum(F: Potential, name: str, theta: Node) -> Node:
    return F.maximum(theta, _map(F, name, theta), name == "simplex_map")


def _loss(F: Potential, theta: Node, y: Node) -> Node:
    y = F.target(y.spread(theta.shape[-F.rank :]))
    return _maximum(F, "simplex_map", theta) + F.value(y) - _inner(F, theta, y)


def _step(F: Potential, p: Node, g: Node, step: Node, simplex: bool = False) -> Node:
    theta, point = F.gradient(p) + g * step, F.called("mirror_step", p, g, step, simplex=simplex)
    return F.maximiser(theta, point, True) if simplex else F.stepped(p, theta, point)


def _jensen(F: Potential, p: Node, q: Node, s: float) -> Node:
    return F.value(p) * (1 - s) + F.value(q) * s - F.value(p * (1 - s) + q * s)


def _f_divergence(F: Any, p: Node, q: Node) -> Node:
    """An entry with q = 0 is taken at the least ratio that stands for infinity."""
    q = q + np.where(q.value == 0, np.maximum(p.value * _LEAST_SHARE, FAINT), 0)
    ratio, one = p / q, constant(np.ones(q.shape))
    gaps: Node = F.entry(ratio) - F.entry(one) - F.entry(one, 1) * (ratio - one)
    return (q * gaps).sum(-1)


def of_logits(F: Potential, name: str, logits: Sequence[Node], *options: Any) -> Node:
    """Where a probability underflows, its logit tells its slope, up to the row's constant."""
    p, *others = points = [_map(F, "simplex_map", theta) for theta in logits]
    if name not in ("cross_entropy", "divergence"):
        return DEFINITIONS[name](F, *points, *options)
    theta, [q] = logits[1], others
    faint = (q.value < FAINT) & (F.on_simplex("log_simplex_map", theta).value > -np.inf)
    pivot = constant(np.arange(q.shape[-1]) == q.value.argmax(-1, keepdims=True))
    told = theta - F.total(where(pivot, stationary(F, q, theta)))
    slopes = where(constant(faint), told) + where(constant(~faint), F.gradient(q))
    found = F.maximum(slopes, q, True) - _inner(F, slopes, p)
    return found + F.value(p) if name == "divergence" else found


DEFINITIONS: dict[str, Callable[..., Node]] = {
    "potential": lambda F, p: F.value(p),
    "entropy": lambda F, p: -F.value(p),
    "score": _score,
    "cross_entropy": lambda F, p, q: -_tangent_plane(F, p, q),
    "divergence": lambda F, p, q: F.value(p) - _tangent_plane(F, p, q),
    "jensen_divergence": _jensen,
    "f_divergence": _f_divergence,
    "pairwise_divergence": _pairwise,
    "mirror_map": lambda F, p: F.gradient(p),
    "inverse_mirror_map": lambda F, theta: _map(F, "inverse_mirror_map", theta),
    "conjugate": lambda F, theta: _maximum(F, "primal", theta),
    "metric": lambda F, p: F.metric(p),
    "natural_gradient": lambda F, p, g: F.natural_gradient(p, g),
    "primal": lambda F, theta: _map(F, "primal", theta),
    "mirror_step": _step,
    "simplex_map": lambda F, theta: _map(F, "simplex_map", theta),
    "log_simplex_map": lambda F, theta: F.log_simplex_map(theta),
    "simplex_conjugate": lambda F, theta: _maximum(F, "simplex_map", theta),
    "project": lambda F, p: F.maximiser(F.gradient(p), F.called("project", p), True),
    "fenchel_young_loss": _loss,
    "label_loss": _loss,  # the labels come as corners
}
