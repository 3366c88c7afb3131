"""F(x) = xᵀMx/2 on traced arrays, where M is a weighted sum of whole powers of matrices."""

from collections.abc import Sequence
from functools import cached_property, reduce
from math import inf, nan
from operator import add
from types import SimpleNamespace
from typing import Any

from ..derivatives.primitives import Maximum
from ..math.elementary import log, log1p
from ..numbers.real import Truth, no, repeat
from . import algebra
from .algebra import anywhere, as_row, as_vector, product, symmetric_part, times, transposed
from .formulas import Pass, everywhere, less, somewhere
from .geometry import Geometry
from .simplex import target
from .traced import Traced


class Quadratic(Geometry):
    def __init__(self, work: Pass, given: Sequence[Traced], terms: Sequence[Any]) -> None:
        """Each of the `terms` is a `matrix.quadratic.Term`."""
        super().__init__(work, given)
        self.terms, self.offset = terms, self.difference
        self.factors = {t.matrix: self._definite(given[t.matrix]) for t in terms if t.power}
        powers = (self._power(t.matrix, t.power) * as_row(self.zero.like(t.weight)) for t in terms)
        self.M = reduce(add, powers)

    def _inverse(self, M: Any) -> Any:
        """With the diagonal scaled to one, so that the units of the coordinates do not matter."""
        roots = self.diagonal(M).sqrt()
        scaled = M / roots / transposed(roots)
        values, V = algebra.eigenpairs(scaled, no(anywhere(no(abs(scaled) < inf))))
        self.work.doubts.append(abs(values) * self.room < values.max())
        inverse = algebra.composed(V, (1 / values).where(values > 0, nan))
        return inverse / roots / transposed(roots)

    def _definite(self, given: Any) -> tuple[Any, Any]:
        """A matrix parameter and its inverse; NaN unless it is symmetric and positive definite."""
        A = algebra.square(given)
        is_skewed = algebra.is_skewed(A, abs(self.diagonal(A)).sqrt(), 2.0**-23)
        inverse = self._inverse(A := symmetric_part(A).where(no(is_skewed), nan))
        return A.where(inverse.equals(inverse), nan), inverse

    def _power(self, position: int, power: int) -> Any:
        if not power:
            return self.zero.like(1).where(self.on_diagonal, 0)
        return product(*[self.factors[position][power < 0]] * abs(power))

    @cached_property
    def W(self) -> Any:
        term, *others = self.terms
        if others:
            return self._inverse(self.M)
        return self._power(term.matrix, -term.power) / as_row(self.zero.like(term.weight))

    def _spoilt(self, result: Any, p: Any) -> Any:
        """NaN for a row that is not finite."""
        return result.where(everywhere(abs(p) < inf), nan)

    def potential(self, p: Any) -> Any:
        return (p * self.gradient(p)).sum() * 0.5

    def gradient(self, p: Any) -> Any:
        return self.hessian(p, p)

    def hessian(self, p: Any, u: Any) -> Any:
        return self._spoilt(times(self.M, u), p)

    def third(self, p: Any, u: Any, v: Any) -> Any:
        return self.zero

    def natural_gradient(self, p: Any, g: Any) -> Any:
        return self._spoilt(times(self.W, g), p)

    def gap(self, p: Any, q: Any, difference: Any) -> Any:
        return self.potential(difference)

    def rise(self, p: Any, q: Any, difference: Any) -> Any:
        return self.gradient(difference)

    def conjugate(self, theta: Any) -> Any:
        found = (theta * times(self.W, theta)).sum() * 0.5
        return found.where(no(abs(theta).max().equals(inf)), inf)

    def _on_face(self, free: Truth, theta: Any, total: float) -> Any:
        """The x with this sum, zero outside `free`, for which θ - Mx is level on `free`."""
        scales = as_row(self.zero.like(1).where(free, 0)) / self.diagonal(self.M).sqrt()
        system = (self.M * scales * transposed(scales)).where(no(self.on_diagonal), 1)
        inverse = system.where(system.equals(system), 0).apply("inverse")
        inverse = inverse * scales * transposed(scales)
        own, level = (times(inverse, u.where(free, 0)) for u in (theta, theta.like(1)))
        x = own + level * ((total - own.sum()) / level.sum())
        return x.where(free & (self._count(free) > 1), self.zero.like(total).where(free, 0))

    def _count(self, mask: Truth) -> Any:
        return self.zero.like(1).where(mask, 0).sum()

    def _slack(self, x: Any, theta: Any) -> Any:
        """How far θ - Mx lies below its level on the support of x."""
        gains = theta - times(self.M, x)
        return gains.where(x.equals(x.max()), -inf).max() - gains

    def _on_simplex(self, theta: Any) -> Any:
        """By moving from face to face. θ is at most 0. The start is usually near the end."""
        positions, own = self.work.positions, as_vector(self.diagonal(self.M))
        free = (theta >= own.max() * -4).cell()
        x = self._on_face(free.get(), theta, 1).cell()
        for _ in repeat(lambda: somewhere(x.get() < 0)):
            free.set(x.get() > 0)
            x.set(self._on_face(free.get(), theta, 1))
        going, steps = everywhere(x.get() >= 0).cell(), self.zero.cell()
        noise = (self.work.length * 0.25 + 4) * 2.0 ** (1 - self.zero.bits)
        for _ in repeat(lambda: going.get() & (steps.get() < self.work.length * 8 + 8)):
            here, aim = x.get(), self._on_face(free.get(), theta, 1)
            room = (here / (here - aim)).where(aim < 0, 1)
            length = room.min()
            here = ((1 - length) * here + length * aim).where(
                no((aim < 0) & room.equals(length)), 0
            )
            sizes = times(abs(self.M), here)
            gains = -self._slack(here, theta) - noise * (sizes + sizes.where(here > 0, 0).max())
            gains = (gains / own.sqrt()).where(here.equals(0) & (gains > 0), 0)
            best = positions.equals(positions.where(gains.equals(gains.max()), -1).max())
            enters = best & (gains > 0) & length.equals(1)
            x.update(going.get(), here)
            free.set((here > 0) | enters)
            # Only rounding stops the entry that has just entered from growing.
            going.set(going.get() & (somewhere(enters) | ((length > 0) & (length < 1))))
            steps.set(steps.get() + 1)
        self.work.doubts.append(going.get())
        return x.get() / x.get().sum()

    def maximiser(self, theta: Any, simplex: bool = False) -> Maximum:
        """On the simplex, -inf masks an entry, and entries of +inf share the mass."""
        if not simplex:
            return Maximum(self.natural_gradient(theta, theta), self.natural_gradient)
        top = theta.max()
        shares = theta.like(1).where(theta.equals(top), 0) / self._count(theta.equals(top))
        x = shares.where(top.equals(inf), self._on_simplex(less(theta, top))).where(top > -inf, nan)

        def pull(p: Any, v: Any) -> Any:
            is_free = (p > 0) & (top < inf)
            offset = v.where(p.equals(p.max()), -inf).max()
            return self._spoilt(self._on_face(is_free, v - offset, 0), p)

        return Maximum(x, pull, simplex=True)

    def step(self, p: Any, g: Any, step: Any, simplex: bool) -> Maximum:
        if not simplex:
            return Maximum(p + self.natural_gradient(p, g) * step, self.natural_gradient)
        pivot = g.max().where(step > 0, g.min())  # a common offset must not round the slopes
        return self.maximiser(self.gradient(p) + (g - pivot) * step, True)

    def projection(self, p: Any) -> Maximum:
        return self.maximiser(self.gradient(p), True)

    def simplex_conjugate(self, theta: Any) -> Any:
        p, top = self.simplex_map(theta), theta.max()
        return top + (self.inner(p, less(theta, top)) - self.potential(p))

    def target(self, y: Any) -> Any:
        return target(y)

    def fenchel_young_loss(self, theta: Any, given: Any) -> Any:
        """D(y‖p), and the slack of the entries that p leaves out."""
        y, p = target(given), self.simplex_map(theta)
        slack = self._slack(p, less(theta, theta.max())).at_least(0).where(p.equals(0), 0)
        return self.divergence(y, p) + self.inner(y, slack)

    def log_simplex_map(self, theta: Any) -> Any:
        p = self.simplex_map(theta)
        return log1p(-p.where(p <= 0.5, 0).sum()).where(p > 0.5, log(p))

    def logarithms(self, theta: Any) -> Any:
        p = (best := self.maximiser(theta, True)).point
        return SimpleNamespace(
            to_theta=lambda u: u,
            pull_back=lambda v: best.response(p, (v / p).where(p > 0, 0)),
            by_parameters=lambda chosen, u: self.by_parameters(chosen, 1, p, u),
        )

    def _pair(self, order: int, p: Any, *u: Any) -> tuple[Any, ...]:
        """The u and v for which the parameters change ⟨u, Mv⟩."""
        return u if order == 2 else (p, u[0] if order else self.weighted(u[0] * 0.5, p))

    def changes(self, chosen: Sequence[int], order: int, p: Any, *u: Any) -> list[Any]:
        left, right = self._pair(order, p, *u)
        shares = [self.inner(right, times(self._power(*term[2:]), left)) for term in self.terms]
        pairs = [*zip(shares, self.terms, strict=True)]
        return [reduce(add, (share * term.slopes[k] for share, term in pairs)) for k in chosen]

    def _by_matrix(self, k: int, u: Any, v: Any) -> Any:
        """d(Aᵏ) = Σ Aⁱ dA Aᵏ⁻¹⁻ⁱ, over 0 ≤ i < k; or minus that, over k ≤ i < 0."""
        found = []
        for weight, _, position, power in (term for term in self.terms if term.matrix == k):
            to_power = (u * weight * (1 if power > 0 else -1)).apply("outer_like", v, self.given[k])
            for i in range(min(power, 0), max(power, 0)):
                left, right = (self._power(position, j) for j in (i, power - 1 - i))
                found.append(product(left, symmetric_part(to_power), right))
        return algebra.flat(reduce(add, found))

    def by_parameters(self, chosen: Sequence[int], order: int, p: Any, *u: Any) -> list[Any]:
        return [
            self._by_matrix(k, *self._pair(order, p, *u))
            if k in self.factors
            else self.summed([k], self.changes([k], order, p, *u))[0]
            for k in chosen
        ]
