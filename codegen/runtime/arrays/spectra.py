"""From a traced matrix to the spectrum of the point of the domain that it stands for."""

from abc import ABC
from collections.abc import Sequence
from math import inf, nan
from typing import Any, NamedTuple

from ..arguments.targets import SLACK
from ..matrix.checks import SOLVER, Interval
from ..numbers.real import no
from . import algebra
from .algebra import anywhere, composed, flat, largest, product, square, symmetric_part, transposed
from .formulas import Pass
from .geometry import Geometry
from .traced import Traced

_STATES = Interval(0, inf, "[0, oo)")


class Spectrum(NamedTuple):
    values: Any
    vectors: Any
    inside: Any  # the values, where one at a closed end has been moved just off it


def _down(X: Any) -> Any:
    """The sum of each column, as a row."""
    return transposed(transposed(X).sum())


class Spectra(Geometry, ABC):
    """Each point is diagonalised once."""

    def __init__(self, work: Pass, given: Sequence[Traced], domain: Interval) -> None:
        super().__init__(work, given)
        self.domain, self.known = domain, dict[Any, Spectrum]()
        work.zero.builder.has_matrices = True

    def matrix(self, u: Any) -> Any:
        return symmetric_part(square(u))

    def _ends(self, domain: Interval) -> list[tuple[Any, int, bool]]:
        """Each end that may be finite, the sign of the way inwards, and whether it is included."""
        lo, hi = (algebra.as_row(self.zero.like(end)) for end in domain[:2])
        both = (lo, 1, domain.text[0] == "["), (hi, -1, domain.text[-1] == "]")
        return [end for end in both if end[0].known not in (inf, -inf)]

    def _spectrum(self, values: Any, vectors: Any) -> Spectrum:
        inside, step = values, (abs(values).max() * (16 * self.eps)).at_least(self.work.format.tiny)
        for end, inwards, _ in self._ends(self.domain):
            inside = (end + step * inwards).where(values.equals(end), inside)
        return Spectrum(values, vectors, inside)

    def made(self, values: Any, vectors: Any) -> Any:
        """The point with this spectrum."""
        p = flat(composed(vectors, values))
        self.known[p.ir] = self._spectrum(values, vectors)
        return p

    def _checked(self, X: Any) -> tuple[Any, Any]:
        """numba's kernels judge a matrix that is not finite, or not quite symmetric."""
        is_wrong = algebra.is_skewed(X, abs(self.diagonal(X)).sqrt(), self.eps)
        is_missing = anywhere(no(X.equals(X)))
        self.work.doubts.append(is_wrong & no(is_missing))
        return algebra.eigenpairs(symmetric_part(X), no(is_wrong | is_missing))

    def _diagonalised(self, p: Any, domain: Interval, is_target: bool = False) -> tuple[Any, Any]:
        """An eigenvalue that the rounding of the entries has probably moved off a closed end is at
        it. Any other that is near an end, for the matrix's size, has lost digits."""
        values, V = self._checked(X := square(p))
        size = abs(values).max().at_least(self.zero.tiny)
        X = abs(X) / size
        usual = _down(V * V * product(X * X, V * V)).sqrt() * (4 * self.eps)
        noise = _down(abs(V) * product(X, abs(V))) * 2.0 ** (3 - self.zero.bits)
        slack = self.work.length.sqrt() * (16 * self.eps) + SOLVER
        for end, inwards, closed in self._ends(domain):
            room = (values - end) * inwards / size
            if not is_target:
                is_rounded = (abs(room) <= usual.at_least(noise)) & closed
                is_near = (room * self.room < 1) & (room > -slack)
                self.work.doubts.append(is_near & no(is_rounded))
            if closed:
                is_at = (room <= usual.at_least(noise)) & (
                    room >= (-SLACK if is_target else -slack)
                )
                values = end.where(is_at, values)
            values = values.where(no(anywhere((values - end) * inwards < 0)), nan)
        return values, V

    def point(self, p: Any) -> Spectrum:
        if p.ir not in self.known:
            self.known[p.ir] = self._spectrum(*self._diagonalised(p, self.domain))
        return self.known[p.ir]

    def target(self, y: Any) -> Any:
        """The density matrix that y is a rounding of; NaN if there is none."""
        values, V = self._diagonalised(y, _STATES, True)
        return self.made(values / values.sum().where(abs(values.sum() - 1) <= 2 * SLACK, nan), V)

    def dual(self, X: Any) -> tuple[Any, Any]:
        """In the limit, an infinite entry on the diagonal is an eigenvalue, whatever lies beside
        it. A finite one that is beyond all others stands in for it."""
        held = abs(own := self.diagonal(X)).equals(inf)
        is_beside = transposed(own.like(1).where(held, 0)) + own.like(1).where(held, 0) > 0
        rest = X.where(no(is_beside), 0)
        beyond = (largest(abs(rest).sum()) * 4).at_least(self.zero.tiny * 2.0**22)
        stand_ins = beyond.where(own > 0, -beyond).where(held & self.on_diagonal, rest)
        values, V = self._checked(stand_ins)
        far = (abs(values) > beyond * 0.5) & anywhere(held)
        is_apart = (transposed(own.like(1).where(held, 0)) > 0) ^ far
        return (values * inf).where(far, values), V.where(no(is_apart), 0)
