"""Each function of a smoothing kernel, defined over tables of all pairs of samples."""

from collections.abc import Mapping
from functools import cache, partial, reduce
from importlib import import_module
from math import prod
from operator import add, matmul
from types import ModuleType
from typing import Any

import numpy as np

from bregkit.derivatives.emitted import checked, declaration, higher, table, with_index
from bregkit.derivatives.graph import Node, constant, entrywise, exp, in_blocks, log
from bregkit.generated._runtime.api.arguments import Array
from bregkit.generated._runtime.api.radial import OBJECTIVES, Objective, logarithm


def _inner(*given: Node) -> Node:
    """⟨aᵢ - bⱼ, cᵢ - dⱼ⟩ at [i, j]. Differences come first, so far data lose nothing."""
    A, B, C, D = given

    def compute(a: Array, b: Array, c: Array, d: Array) -> Array:
        return in_blocks(lambda k: np.vecdot(a[k, None] - b, c[k, None] - d), len(a), b.size)

    def rule(_: Node, v: Node) -> list[Node]:
        return [_moment(v, C, D), _moment(v.mT, D, C), _moment(v, A, B), _moment(v.mT, B, A)]

    return Node((A.shape[0], B.shape[0]), given, compute, rule)


def _moment(W: Node, C: Node, D: Node) -> Node:
    """Σⱼ Wᵢⱼ(cᵢ - dⱼ) in row i."""

    def compute(w: Array, c: Array, d: Array) -> Array:
        return in_blocks(lambda k: (w[k, None] @ (c[k, None] - d))[:, 0], len(c), d.size)

    def rule(_: Node, v: Node) -> list[Node]:
        return [_inner(v, constant(0).spread(D.shape), C, D), v * W.sum(1), -(W.mT @ v)]

    return Node(C.shape, [W, C, D], compute, rule)


@cache
def _mass(module: ModuleType) -> Any:
    kernel, sp = declaration(module), import_module("sympy")
    mass = import_module("bregkit.codegen.kinds.radial.emit").mass_by_pieces(kernel)
    return sp.lambdify([kernel.dimension, *kernel.params], sp.log(mass), "mpmath")


def _log_mass(module: ModuleType, d: int, by: tuple[int, ...], *a: Array) -> float:
    numbers = [*map(float, a)]
    if len(by) < 2:
        level = vars(module)["_KERNEL"].at(numbers)
        return float(level.mass(d, by[0] + 1) / level.mass(d)) if by else logarithm(level.mass(d))
    mp = import_module("mpmath").mp
    with mp.workdps(20):  # its differences take as many more digits as they lose
        orders = [by.count(k) for k in range(len(a))]
        return float(mp.diff(partial(_mass(module), mp.mpf(d)), numbers, orders, singular=True))


class Kernel:
    """k at its parameters, for samples in d dimensions."""

    def __init__(self, module: ModuleType, given: Mapping[str, Any], d: int) -> None:
        self.module, self.d = checked(module), d
        self.a = [constant(given[name]) for name in module.PARAMETERS]
        self.units, self.is_stretched = constant(1).spread((1, d)), any(a.shape for a in self.a)
        for k, widths in enumerate(self.a):
            if widths.shape:  # one for each dimension is one for all, of points in other units
                _, p, q = vars(module)["_KERNEL"].width
                self.a[k] = constant(np.exp(np.log(widths.value).mean()))
                self.units = self.units * (self.a[k] / widths) ** (p / q)

    def log_mass(self, by: tuple[int, ...] = ()) -> Node:
        def rule(_: Node, v: Node) -> list[Node]:
            return [v * self.log_mass(with_index(by, k)) for k in range(len(self.a))]

        return Node((), self.a, partial(_log_mass, self.module, self.d, by), rule)

    def log_volume(self) -> Node:
        return self.log_mass() - log(self.units).sum(1)

    def _part(self, part: str, order: int, by: tuple[int, ...], u: Array, *a: Array) -> Any:
        """The factor or the exponent of a derivative, at the distance √(2u)."""
        stem = ("VALUE", "SLOPE", "BEND", "")[min(order, 3)] + "".join(f"_BY_{k}" for k in by)
        if (name := f"_{stem}_{part}") in vars(self.module):
            return table(self.module, name, np.sqrt(2 * u), a)
        return table(higher(self.module, order, by), f"_DERIVATIVE_{part}", np.sqrt(2 * u), a)

    def profile(self, u: Node, shift: Any, order: int = 0, by: tuple[int, ...] = ()) -> Node:
        """A derivative of k in u = r²/2 and in some parameters, over the constant exp(shift)."""

        def compute(u: Array, shift: Array, *a: Array) -> Any:
            factor, exponent = (self._part(x, order, by, u, *a) for x in ("FACTOR", "EXPONENT"))
            found = np.where(factor == 0, 0, factor * np.exp(exponent - shift))
            # The difference that multiplies it is zero there, and a cusp exerts no force.
            return np.where((u == 0) & ~np.isfinite(found), 0, found) if order else found

        def rule(_: Node, v: Node) -> list[Node | None]:
            changes = ((order, with_index(by, k)) for k in range(len(self.a)))
            by_a = [v * self.profile(u, shift, *change) for change in changes]
            return [v * self.profile(u, shift, order + 1, by), None, *by_a]

        return entrywise(compute, [u, shift, *self.a], rule)

    def pairs(self, X: Node, Y: Node) -> tuple[Node, Node, Node]:
        """The two samples in the kernel's units, and half of each squared distance."""
        centre = X.value[:1] if len(X.value) and self.is_stretched else 0  # products would round
        x, y = ((Z - centre) * self.units if self.is_stretched else Z for Z in (X, Y))
        return x, y, _inner(x, y, x, y) * 0.5

    def peak(self, u: Node, weights: Node, axes: tuple[int, ...], order: int = 0) -> Array:
        """The largest exponent that counts. A ratio of sums may leave it out, and not underflow."""
        exponents = self._part("EXPONENT", order, (), u.value, *(a.value for a in self.a))
        found = exponents.max(axes, keepdims=True, where=weights.value > 0, initial=-np.inf)
        return np.where(np.isfinite(found), found, 0)

    def gram(self, X: Node, Y: Node, normalize: bool = False) -> Node:
        K = self.profile(self.pairs(X, Y)[2], 0)
        return K * exp(-self.log_volume()) if normalize else K


def _shares(weights: Node | None, sample: Node) -> Node:
    """As a row that sums to one."""
    n = sample.shape[0]
    w = constant(1).spread((1, n)) if weights is None else weights.reshape(1, n)
    return w / w.sum(1)


def _at_queries(name: str, k: Kernel, Y: Node, X: Node, given: Mapping[str, Any]) -> Node:
    w, (y, x, u) = _shares(given.get("weights"), X), k.pairs(Y, X)
    volume = k.log_volume() if given.get("normalize") else constant(0)
    shift = 0 if name in ("field", "force") else k.peak(u, w, (1,), int(name == "mean_shift"))
    field, slopes = (k.profile(u, shift) * w).sum(1), k.profile(u, shift, 1) * w
    force = _moment(slopes, y, x)
    return {
        "field": field * exp(-volume),
        "log_field": log(field) - volume,
        "force": force * k.units * exp(-volume),
        "score": force * k.units / field,
        "mean_shift": -(force / k.units / slopes.sum(1)),
    }[name]


def _combined(objective: Objective, means: list[Node]) -> Node:
    terms = map(log, means) if objective.logarithmic else means
    return reduce(add, (V * c for c, V in zip(objective.coefficients, terms, strict=True)))


def _objective(name: str, k: Kernel, samples: list[Node], given: Mapping[str, Any]) -> Node:
    objective = OBJECTIVES["unbiased_mmd2" if given.get("unbiased") else name]
    names = ["weights"] if len(samples) == 1 else ["x_weights", "y_weights"]
    shares = [_shares(given.get(key), X) for key, X in zip(names, samples, strict=True)]

    def mean(i: int, j: int) -> Node:
        u, w = k.pairs(samples[i], samples[j])[2], shares[i].mT * shares[j]
        if objective.hollow and i == j:
            w = (w := w * (1 - np.eye(w.shape[0]))) / w.sum(0, 1)
        return (k.profile(u, k.peak(u, w, (0, 1)) if objective.logarithmic else 0) * w).sum(0, 1)

    found = _combined(objective, [mean(*pair) for pair in objective.pairs])
    if not given.get("normalize") or objective.scale_free:
        return found
    return found + k.log_volume() if objective.logarithmic else found * exp(-k.log_volume())


def _qmi(k: Kernel, Z: Node, labels: Any, given: Mapping[str, Any]) -> Node:
    is_ratio = given["form"] == "cauchy_schwarz"
    normalize, w = given["normalize"] and not is_ratio, _shares(given.get("weights"), Z)
    if target := given.get("target_kernel"):
        labels = _as_rows(labels)
        second = Kernel(target, given.get("target_params") or {}, labels.shape[1])
        L = second.gram(labels, labels, normalize)
    else:
        L = constant(labels[:, None] == labels)
    K = k.gram(Z, Z, normalize)
    fields = w @ K, w @ L
    joint, marginals = w @ (K * L) @ w.mT, (fields[0] @ w.mT) * (fields[1] @ w.mT)
    name = "cauchy_schwarz_divergence" if is_ratio else "euclidean_divergence"
    return _combined(OBJECTIVES[name], [joint, marginals, (fields[0] * fields[1]) @ w.mT])


def _as_rows(X: Node) -> Node:
    return X if len(X.shape) == 2 else X.reshape(prod(X.shape), 1)


def definition(module: ModuleType, name: str, arrays: list[Any], given: Mapping[str, Any]) -> Node:
    """`given` has every option, by name."""
    X = _as_rows(arrays[0])
    k = Kernel(module, given, X.shape[1])
    if name == "qmi":
        return _qmi(k, X, arrays[1], given)
    samples = [*map(_as_rows, arrays)]
    if name in OBJECTIVES:
        return _objective(name, k, samples, given)
    if name.startswith("gram"):
        return reduce(matmul, samples[2:], k.gram(X, samples[1]))
    return _at_queries(name, k, X, samples[1], given)
