"""Each function of a smoothing kernel, defined over tables of all pairs of samples."""

from collections.abc import Mapping
from functools import cache, reduce
from importlib import import_module
from math import prod
from operator import add, matmul
from types import ModuleType
from typing import Any

import numpy as np

from bregkit.derivatives.emitted import checked, declaration, higher, table, with_index
from bregkit.derivatives.graph import Node, constant, entrywise, exp, log, where
from bregkit.derivatives.pairs import inner, moment
from bregkit.generated._runtime.api.arguments import Array
from bregkit.generated._runtime.api.radial import OBJECTIVES, Objective, logarithm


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
    units, orders = [abs(x) or 1 for x in numbers], [by.count(k) for k in range(len(a))]

    def moved(*steps: Any) -> Any:
        """Each step is relative to its parameter, which may have any size."""
        given = (x + unit * t for x, unit, t in zip(numbers, units, steps, strict=True))
        return _mass(module)(mp.mpf(d), *given)

    with mp.workdps(20):  # its differences take as many more digits as they lose
        found = mp.diff(moved, [0] * len(a), orders, singular=True)
        return float(found / mp.fprod(units[k] for k in by))


class Kernel:
    """k at its parameters, for samples in d dimensions."""

    def __init__(self, module: ModuleType, given: Mapping[str, Any], d: int) -> None:
        self.module, self.d = checked(module), d
        self.a = [constant(given[name]) for name in module.PARAMETERS]
        self.metric = constant(1).spread((1, d))  # the weight of each squared difference
        for k, widths in enumerate(self.a):
            if widths.shape:  # one for each dimension is one for all, of points in other units
                _, p, q = vars(module)["_KERNEL"].width
                self.a[k] = constant(np.exp(np.log(widths.value).mean()))
                self.metric = self.metric * (self.a[k] / widths) ** (2 * p / q)

    def log_mass(self, by: tuple[int, ...] = ()) -> Node:
        def rule(_: Node, v: Node) -> list[Node]:
            return [v * self.log_mass(with_index(by, k)) for k in range(len(self.a))]

        return Node((), self.a, lambda *a: _log_mass(self.module, self.d, by, *a), rule)

    def log_volume(self) -> Node:
        return self.log_mass() - log(self.metric).sum(1) * 0.5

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

    def pairs(self, X: Node, Y: Node) -> Node:
        """Half of each squared distance."""
        return inner(self.metric * 0.5, X, Y, X, Y)

    def density(self, u: Node, normalize: bool, order: int = 0) -> Node:
        """The volume's size goes in the exponent: in many dimensions it is out of range."""
        if not normalize:
            return self.profile(u, 0, order)
        volume = self.log_volume()
        return self.profile(u, volume.value, order) * exp(-(volume - volume.value))

    def is_cusp(self, u: Node) -> Node:
        def compute(u: Array, *a: Array) -> Any:
            return (u == 0) & ~np.isfinite(self._part("FACTOR", 1, (), np.zeros(1), *a))

        return entrywise(compute, [u, *self.a])

    def peak(self, u: Node, weights: Node, axes: tuple[int, ...], order: int = 0) -> Array:
        """The largest exponent that counts. A ratio of sums may leave it out, and not underflow."""
        exponents = self._part("EXPONENT", order, (), u.value, *(a.value for a in self.a))
        found = exponents.max(axes, keepdims=True, where=weights.value > 0, initial=-np.inf)
        return np.where(np.isfinite(found), found, 0)

    def gram(self, X: Node, Y: Node, normalize: bool = False) -> Node:
        return self.density(self.pairs(X, Y), normalize)


def _shares(weights: Node | None, sample: Node) -> Node:
    """As a row that sums to one."""
    n = sample.shape[0]
    w = constant(1).spread((1, n)) if weights is None else weights.reshape(1, n)
    return w / w.sum(1)


def _at_queries(name: str, k: Kernel, Y: Node, X: Node, given: Mapping[str, Any]) -> Node:
    w, u, normalize = _shares(given.get("weights"), X), k.pairs(Y, X), given.get("normalize", False)
    if name == "field":
        return (k.density(u, normalize) * w).sum(1)
    if name == "force":
        return moment(k.density(u, normalize, 1) * w, Y, X) * k.metric
    shift = k.peak(u, w, (1,), int(name == "mean_shift"))
    field, slopes = (k.profile(u, shift) * w).sum(1), k.profile(u, shift, 1) * w
    if name == "log_field":
        return log(field) - k.log_volume() if normalize else log(field)
    if name == "score":
        return moment(slopes, Y, X) * k.metric / field
    # A query stays put beyond the support of every sample, and on a sample at a cusp.
    total, cusps = slopes.sum(1), (k.is_cusp(u) * w).sum(1)
    moves = entrywise(lambda total, cusps: (total != 0) & (cusps == 0), [total, cusps])
    return where(moves, -(moment(slopes, Y, X) / total))


def _combined(objective: Objective, means: list[Node]) -> Node:
    terms = map(log, means) if objective.logarithmic else means
    return reduce(add, (V * c for c, V in zip(objective.coefficients, terms, strict=True)))


def _objective(name: str, k: Kernel, samples: list[Node], given: Mapping[str, Any]) -> Node:
    objective = OBJECTIVES["unbiased_mmd2" if given.get("unbiased") else name]
    names = ["weights"] if len(samples) == 1 else ["x_weights", "y_weights"]
    shares = [_shares(given.get(key), X) for key, X in zip(names, samples, strict=True)]
    normalize = given.get("normalize", False) and not objective.scale_free

    def mean(i: int, j: int) -> Node:
        u, w = k.pairs(samples[i], samples[j]), shares[i].mT * shares[j]
        if objective.hollow and i == j:
            w = (w := w * (1 - np.eye(w.shape[0]))) / w.sum(0, 1)
        K = k.profile(u, k.peak(u, w, (0, 1))) if objective.logarithmic else k.density(u, normalize)
        return (K * w).sum(0, 1)

    found = _combined(objective, [mean(*pair) for pair in objective.pairs])
    return found + k.log_volume() if normalize and objective.logarithmic else found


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
