"""F(h, T) = a·hᵀT⁻¹h + tr φ(T) on traced arrays. A row is h and then T, and m = T⁻¹h."""

from collections.abc import Sequence
from math import nan
from typing import Any

from ..derivatives.primitives import Maximum
from ..numbers.real import no
from .algebra import anywhere, as_row, composed, flat, outer, times
from .geometry import Geometry
from .spectral import Spectral


def _split(x: Any) -> tuple[Any, Any]:
    return x.apply("vector_part"), x.apply("matrix_part")


def _joined(h: Any, T: Any) -> Any:
    return h.apply("joined", T)


def _outer(u: Any, v: Any) -> Any:
    return flat(outer(u, v))


class Fraction(Geometry):
    def __init__(self, trace: Spectral, weight: Any, slopes: Sequence[Any]) -> None:
        """`trace` is the geometry of tr φ(T); `slopes` are those of a, in each parameter."""
        super().__init__(trace.work, trace.given)
        self.trace, self.a, self.slopes = trace, self.zero.like(weight), slopes

    def _times(self, T: Any, x: Any) -> Any:
        return times(self.trace.matrix(T), x)

    def _solved(self, p: Any, r: Any) -> Any:
        """T⁻¹r, where T must be definite, with the sign of a."""
        values, V, _ = self.trace.point(_split(p)[1])
        is_definite = no(anywhere(no(values * as_row(self.a) > 0)))
        return times(composed(V, (1 / values).where(is_definite, nan)), r)

    def _mean(self, p: Any) -> Any:
        return self._solved(p, _split(p)[0])

    def _moved(self, p: Any, u: Any) -> tuple[Any, Any]:
        """How m and T move along u."""
        h, T = _split(u)
        return self._solved(p, h - self._times(T, self._mean(p))), T

    def inner(self, u: Any, v: Any) -> Any:
        (g, S), (h, T) = _split(u), _split(v)
        return super().inner(g, h) + self.trace.inner(S, T)

    def mass(self, u: Any) -> Any:
        h, T = _split(u)
        return h.sum() + self.trace.inner(T, T.like(1))

    def coordinates(self, p: Any) -> Any:
        h, T = _split(p)
        return _joined(h, self.trace.coordinates(T))

    def potential(self, p: Any) -> Any:
        h, T = _split(p)
        return self.a * (h * self._mean(p)).sum() + self.trace.potential(T)

    def gradient(self, p: Any) -> Any:
        m = self._mean(p)
        return _joined(2 * self.a * m, self.trace.gradient(_split(p)[1]) - self.a * _outer(m, m))

    def hessian(self, p: Any, u: Any) -> Any:
        dm, dT = self._moved(p, u)
        own = self.trace.hessian(_split(p)[1], dT)
        return _joined(2 * self.a * dm, own - 2 * self.a * _outer(dm, self._mean(p)))

    def third(self, p: Any, u: Any, v: Any) -> Any:
        (dm, dT), (em, eT) = self._moved(p, u), self._moved(p, v)
        z = -self._solved(p, self._times(dT, em) + self._times(eT, dm))
        own = -2 * self.a * (_outer(z, self._mean(p)) + _outer(dm, em))
        return _joined(2 * self.a * z, self.trace.third(_split(p)[1], dT, eT) + own)

    def natural_gradient(self, p: Any, g: Any) -> Any:
        return self._inverse_times(_split(p)[1], self._mean(p), g)

    def _inverse_times(self, T: Any, m: Any, g: Any) -> Any:
        gh, gT = _split(g)
        dT = self.trace.natural_gradient(T, gT + _outer(gh, m))
        return _joined(self._times(T, gh / (2 * self.a)) + self._times(dT, m), dT)

    def _drift(self, q: Any, difference: Any) -> Any:
        """T·(m - q.m) at the point q + difference."""
        dh, dT = _split(difference)
        return dh - self._times(dT, self._mean(q))

    def gap(self, p: Any, q: Any, difference: Any) -> Any:
        (dh, dT), drift = _split(difference), self._drift(q, difference)
        dm = self._solved(p, drift)
        found = self.a * (drift * dm).sum() + self.trace.gap(_split(p)[1], _split(q)[1], dT)
        # The drift cancels for a distant mean.
        self.work.doubts.append(abs(self.a * dh * dm).sum() > found * self.room)
        return found

    def rise(self, p: Any, q: Any, difference: Any) -> Any:
        dm = self._solved(p, self._drift(q, difference))
        own = self.trace.rise(*(_split(x)[1] for x in (p, q, difference)))
        return _joined(2 * self.a * dm, own - self.a * _outer(dm, self._mean(p) + self._mean(q)))

    def _centred(self, theta: Any) -> tuple[Any, Any]:
        """m, and the dual coordinate of T alone."""
        eta, H = _split(theta)
        m = eta / (2 * self.a)
        return m, H + _outer(eta * 0.5, m)

    def _with_mean(self, m: Any, T: Any) -> Maximum:
        return Maximum(_joined(self._times(T, m), T), lambda _, v: self._inverse_times(T, m, v))

    def maximiser(self, theta: Any, simplex: bool = False) -> Maximum:
        m, H = self._centred(theta)
        return self._with_mean(m, self.trace.primal(H))

    def step(self, p: Any, g: Any, step: Any, simplex: bool) -> Maximum:
        if simplex:
            raise ValueError("this potential has no step on the simplex")
        (gh, gT), m = _split(g), self._mean(p)
        dm = gh * step / (2 * self.a)
        T = self.trace.mirror_step(_split(p)[1], gT + _outer(gh, m + dm * 0.5), step, False)
        return self._with_mean(m + dm, T)

    def conjugate(self, theta: Any) -> Any:
        return self.trace.conjugate(self._centred(theta)[1])

    def changes(self, chosen: Sequence[int], order: int, p: Any, *u: Any) -> list[Any]:
        (h, T), m = _split(p), self._mean(p)
        if order == 0:
            own = (u[0] * h * m).sum()
        elif order == 1:
            dh, dT = _split(*u)
            own = ((2 * dh - self._times(dT, m)) * m).sum()
        else:
            own = 2 * (self._moved(p, u[0])[0] * self._times(T, self._moved(p, u[1])[0])).sum()
        rest = self.trace.changes(chosen, order, T, *(_split(w)[1] if order else w for w in u))
        return [own * self.slopes[k] + x for k, x in zip(chosen, rest, strict=True)]
