"""Functions of logits in closed form, for a potential whose simplex map is a softmax.

Each is a few passes along a row, which a back end runs or records. They work with the log-ratios
δ = log(p/q), so they keep their digits where p and q underflow, and where they are close.
"""

from collections.abc import Callable, Iterable
from math import inf, nan
from typing import Any, Protocol

from ..math.elementary import EXPM1, log, log1p
from ..numbers.real import no, weighted, when

_REACH = 1  # up to here, a difference of exponentials comes from a series
_SERIES = EXPM1._replace(lo=-_REACH, hi=_REACH)
_MOST_LOST = 8  # by this factor, the plain formula of KL may be smaller than its terms
Entry = Callable[[Any], Any]  # from a place in a pass to a number there


class Rows(Protocol):
    """Passes as `Bundle` has them. `rate` multiplies the logits."""

    rate: Any

    def each(self, *totals: Any) -> Iterable[Any]: ...

    def total(self) -> Any: ...

    def peak(self) -> Any: ...

    def buffer(self) -> Any: ...

    def exp(self, x: Any) -> Any:
        """For x <= 0."""

    def settles(self, mask: Any) -> Any:
        """The rows that skip further work: those of the mask, or none if nothing can be skipped."""

    def write(self, entry: Entry, factor: Any) -> None:
        """Their product is the gradient. A later call replaces it."""

    def doubt(self, mask: Any) -> None:
        """Ask for these rows to be redone in a wider type."""


def _remainder(x: Any) -> Any:
    """eˣ - 1 - x, within the series' reach."""
    return x * x * x.polynomial(_SERIES)


def _term(p: Any, q: Any, ratio: Any) -> Any:
    """p·log(p/q) - p + q, from that logarithm."""
    return (p * _remainder(-ratio)).where(abs(ratio) < _REACH, weighted(p, ratio) + (q - p))


def _two_sum(a: Any, b: Any) -> tuple[Any, Any]:
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


class Softmax:
    """One argument. A pass must `weigh` each entry, with the `totals`, before `finish`."""

    def __init__(self, rows: Rows, theta: Any, keeps_tail: bool) -> None:
        self.rows, self.theta, self.weights = rows, theta, rows.buffer()
        peak, spoilt = rows.peak(), rows.total()
        for at in rows.each(spoilt):
            peak.add(at, x := at[theta])
            spoilt.add(at, x, no(x.equals(x)))
        self.top = peak.get()
        self.blank = spoilt.get().where(self.top > -inf, nan)  # 0 for a row that has a softmax
        self.totals = [rows.total() for _ in range(1 + keeps_tail)]

    def gap(self, at: Any) -> Any:
        x = at[self.theta]
        return ((x - self.top) * self.rows.rate).where(x < self.top, 0)

    def weigh(self, at: Any, gap: Any) -> Any:
        at.prefetch(self.theta, rows_on=1)
        at[self.weights] = weight = self.rows.exp(gap)
        rest, *ties = self.totals
        rest.add(at, weight, weight < 1 if ties else True)
        for total in ties:  # the largest weights stay apart, as they would round a tail
            total.add(at, weight, no(weight < 1))
        return weight

    def finish(self) -> None:
        rest, *ties = (total.get() for total in self.totals)
        self.mass = rest + ties[0] if ties else rest
        self.log_mass = log1p(rest + (ties[0] - 1)) if ties else None
        self.share = 1 / self.mass

    def p(self, at: Any) -> Any:
        return at[self.weights] * self.share

    def pull_back(self, slope: Entry) -> Entry:
        """p·(slope - Σ p·slope). A slope of 0 at the largest entry keeps that one's digits."""
        rows, slopes = self.rows, self.rows.buffer()
        for at in rows.each(total := rows.total()):
            at[slopes] = x = slope(at)
            total.add(at, weighted(self.p(at), x))
        mean = total.get()
        return lambda at: weighted(self.p(at), at[slopes] - mean)


class Pair:
    """Two arguments. The plain formula of KL is `plain`, and keeps its digits in rows that are
    `far`. After `refine`, δ is `differences` less `offset`."""

    def __init__(self, rows: Rows, first: Any, second: Any, keeps_tail: bool = False) -> None:
        self.rows, self.differences = rows, rows.buffer()
        self.a, self.b = a, b = Softmax(rows, first, False), Softmax(rows, second, keeps_tail)
        for at in rows.each(*b.totals):
            b.weigh(at, b.gap(at))
        total, widest = rows.total(), rows.peak()
        for at in rows.each(total, *a.totals):
            d = (gap := a.gap(at)) - b.gap(at)
            total.add(at, (weight := a.weigh(at, gap)) * d, weight > 0)
            widest.add(at, d)
        a.finish()
        b.finish()
        self.blank, self.log_ratio = a.blank + b.blank, log(a.mass * b.share)
        self.plain = total.get() * a.share - self.log_ratio
        # A huge ratio could make up for a probability that has underflowed.
        is_tame = widest.get() < 2.0**self.plain.bits
        self.far = rows.settles((self.plain * _MOST_LOST > abs(self.log_ratio) + 1) & is_tame)

    def refine(self, has_pivot: bool = False) -> None:
        """The `pivot` is the difference at the first argument's largest entry."""
        rows, a, b = self.rows, self.a, self.b
        shift, shift_error = _two_sum(a.top, -b.top)
        excess, peak = rows.total(), rows.peak()
        for at in rows.each(excess):
            # The gaps are rounded, so for close logits their difference would be noise.
            change, error = _two_sum(at[a.theta], -at[b.theta])
            d = ((change - shift) + (error - shift_error)) * rows.rate
            cell = d.cell()
            for _ in when(is_lost := no(abs(d) < inf)):  # a mask, or an overflow
                x, y = a.gap(at), b.gap(at)
                cell.update(is_lost, (x - y).where(no(x.equals(y)), 0))
            at[self.differences] = d = cell.get()
            first, second = at[a.weights], at[b.weights]
            excess.add(at, (second * (d + _remainder(d))).where(abs(d) < _REACH, first - second))
            if has_pivot:
                peak.add(at, d, no(first < 1))
        rise = excess.get() * b.share
        self.offset = log1p(rise.at_least(-0.5)).where(rise > -0.5, self.log_ratio)
        self.pivot = peak.get() if has_pivot else None

    def ratio(self, at: Any) -> Any:
        return at[self.differences] - self.offset

    def from_pivot(self, at: Any) -> Any:
        return at[self.differences] - self.pivot

    def residual(self, at: Any) -> Any:
        """q - p"""
        q, x = self.b.p(at), self.ratio(at)
        return (q * -(x + _remainder(x))).where(abs(x) < _REACH, q - self.a.p(at))

    def mean(self, term: Entry) -> Any:
        """Σ term, where a term is about p·δ if that is large."""
        rows, tiny = self.rows, self.offset.format.tiny
        for at in rows.each(total := rows.total(), hidden := rows.total()):
            total.add(at, term(at))
            hidden.add(at, self.ratio(at).at_least(0), self.a.p(at) < tiny)
        # A p that has underflowed is off by up to the least normal number, and δ multiplies that.
        found, doubtful = total.get(), hidden.get()
        rows.doubt(doubtful * (tiny * 2.0**found.bits) > found)
        return found.where(doubtful < inf, inf)


def _sigmoid(rows: Rows, t: Any) -> Any:
    small = rows.exp(-abs(t))
    return small.where(t < 0, 1) / (1 + small)


def _log_ratio_change(rows: Rows, t: Any) -> Callable[[Any, Any], Any]:
    """softplus(t) - softplus(x), as a function of x and of d = t - x, of which each has digits
    that the other lacks. That is how log(p/m) changes when δ grows by d, from an entry
    at which q's part in m has the log-odds t."""
    weight, tail = _sigmoid(rows, t), log1p(rows.exp(-abs(t)))

    def change(x: Any, d: Any) -> Any:
        is_near = abs(d) < _REACH
        curved = log1p((weight * (_remainder(-d) - d)).where(is_near, rows.exp(-abs(x))))
        straight = d.where(x > 0, t).where(t > 0, -x.at_least(0))
        return (-curved).where(is_near, straight + (tail - curved))

    return change


def _jensen(rows: Rows, pair: Pair, t: Any) -> Any:
    """Each entry takes the logarithm of m over the point that has the larger part in it."""
    s, rest = _sigmoid(rows, t), _sigmoid(rows, -t)
    for at in rows.each(total := rows.total()):
        p, q, d = pair.a.p(at), pair.b.p(at), pair.ratio(at)
        m, is_first = rest * p + s * q, d > t
        base, other, d = p.where(is_first, q), q.where(is_first, p), (-d).where(is_first, d)
        weight, inverse = s.where(is_first, rest), 1 / base.at_least(m.format.tiny)
        rise = weight * (d + _remainder(d)).where(abs(d) < _REACH, other * inverse - 1)
        # Next to 1 the ratio has lost digits that `rise` still has.
        is_near = abs(rise) < 0.5
        ratio = (1 + rise).where(is_near, (m * inverse).where(base >= m.format.tiny, 1))
        from_base = -(log(ratio) + ((rise - (ratio - 1)) * (2 - ratio)).where(is_near, 0))
        terms = rest.where(is_first, s) * _term(base, m, from_base)
        total.add(at, terms + weight * _term(other, m, from_base + d))
    return total.get()


def _entropy(rows: Rows, theta: Any) -> tuple[Softmax, Any]:
    a, total = Softmax(rows, theta, True), rows.total()
    for at in rows.each(total, *a.totals):
        gap = a.gap(at)
        total.add(at, weighted(a.weigh(at, gap), gap))
    a.finish()
    return a, -total.get() * a.share


def value(rows: Rows, name: str, first: Any, second: Any, t: Any) -> Any:
    """For φ = x·log x / rate, and the log-odds t of the skew."""
    if name == "entropy":
        a, mean = _entropy(rows, first)
        return (a.log_mass + mean) / rows.rate + a.blank
    pair = Pair(rows, first, second, name == "cross_entropy")
    a, b, found = pair.a, pair.b, pair.plain.cell()
    for _ in when(no(pair.far) if name == "divergence" else True):
        pair.refine()
        if name == "jensen_divergence":
            found.set(_jensen(rows, pair, t))
        elif name == "cross_entropy":
            found.set(b.log_mass + pair.mean(lambda at: weighted(a.p(at), -b.gap(at))))
        else:
            careful = pair.mean(lambda at: _term(a.p(at), b.p(at), pair.ratio(at)))
            found.update(no(pair.far), careful)
    return found.get() / rows.rate + pair.blank


def _by_belief(rows: Rows, pair: Pair) -> None:
    def plain(at: Any) -> Any:
        return pair.b.p(at) - pair.a.p(at)

    rows.write(plain, pair.blank + 1)
    for _ in when(no(pair.far)):
        pair.refine()
        rows.write(lambda at: plain(at).where(pair.far, pair.residual(at)), pair.blank + 1)


def gradient(rows: Rows, name: str, first: Any, second: Any, t: Any, k: int) -> None:
    """Write the one in the argument k."""
    if name == "entropy":
        a, mean = _entropy(rows, first)
        return rows.write(lambda at: weighted(a.p(at), -a.gap(at) - mean), a.blank + 1)
    if name == "jensen_divergence" and k:
        return gradient(rows, name, second, first, -t, 0)
    pair = Pair(rows, first, second)
    if k:
        return _by_belief(rows, pair)
    a, b, peak = pair.a, pair.b, rows.peak()
    pair.refine(has_pivot=True)
    if name == "jensen_divergence":
        change = _log_ratio_change(rows, t - (pair.pivot - pair.offset))
        entry = a.pull_back(lambda at: change(t - pair.ratio(at), pair.from_pivot(at)))
        return rows.write(entry, pair.blank + _sigmoid(rows, -t))
    pair.mean(lambda at: abs(weighted(a.p(at), pair.ratio(at))))  # for its doubt alone
    if name == "divergence":
        return rows.write(a.pull_back(pair.from_pivot), pair.blank + 1)
    for at in rows.each():
        peak.add(at, b.gap(at), no(at[a.weights] < 1))
    pivot = peak.get()
    return rows.write(a.pull_back(lambda at: pivot - b.gap(at)), pair.blank + 1)
