"""Interval arithmetic on the extended line, rounded outward, with ends that may be open."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

from flint import arb

Ball: TypeAlias = Any  # flint.arb
Signs: TypeAlias = frozenset[int]
POSITIVE, NEGATIVE, NIL = frozenset({1}), frozenset({-1}), frozenset({0})
NONNEGATIVE, NONPOSITIVE, NONZERO = POSITIVE | NIL, NEGATIVE | NIL, POSITIVE | NEGATIVE
ANY = NONZERO | NIL
_TOP, _BOTTOM, _ZERO = arb.pos_inf(), arb.neg_inf(), arb(0)


def plus_signs(a: Signs, b: Signs) -> Signs:
    return frozenset(s for i in a for j in b for s in (ANY if i * j < 0 else [i or j]))


def times_signs(a: Signs, b: Signs) -> Signs:
    return frozenset(i * j for i in a for j in b)


def down(ball: Ball) -> Ball:
    return ball.lower() if ball.is_finite() else _TOP if ball == _TOP else _BOTTOM


def up(ball: Ball) -> Ball:
    return ball.upper() if ball.is_finite() else _BOTTOM if ball == _BOTTOM else _TOP


def sign_of(ball: Ball) -> int:
    """1 or -1 where the ball shows it, else 0."""
    return 1 if ball > 0 else -1 if ball < 0 else 0


class Span(NamedTuple):
    """The reals between two exact ends. An open end is never attained."""

    lo: Ball
    hi: Ball
    lo_open: bool = False
    hi_open: bool = False

    @staticmethod
    def around(ball: Ball) -> Span:
        return Span(down(ball), up(ball))

    @property
    def signs(self) -> Signs:
        below, above = self.lo < 0, self.hi > 0
        from_left = below or (self.lo == 0 and not self.lo_open)
        from_right = above or (self.hi == 0 and not self.hi_open)
        return frozenset(
            s for s, can in ((-1, below), (0, from_left and from_right), (1, above)) if can
        )

    def negated(self) -> Span:
        return Span(down(-self.hi), up(-self.lo), self.hi_open, self.lo_open)

    def plus(self, other: Span) -> Span:
        return Span(
            down(self.lo + other.lo),
            up(self.hi + other.hi),
            self.lo_open or other.lo_open,
            self.hi_open or other.hi_open,
        )

    def times(self, other: Span) -> Span:
        if self.lo > 0 and other.lo > 0:
            return Span(
                down(self.lo * other.lo),
                up(self.hi * other.hi),
                self.lo_open or other.lo_open,
                self.hi_open or other.hi_open,
            )
        corners = [
            _corner(a, a_open, b, b_open)
            for a, a_open in ((self.lo, self.lo_open), (self.hi, self.hi_open))
            for b, b_open in ((other.lo, other.lo_open), (other.hi, other.hi_open))
        ]
        # On a tie the closed end wins.
        lo, lo_open = min((down(value), is_open) for value, is_open in corners)
        hi, hi_closed = max((up(value), not is_open) for value, is_open in corners)
        return Span(lo, hi, lo_open, not hi_closed)

    def magnitude(self) -> Span:
        if self.lo >= 0:
            return self
        if self.hi <= 0:
            return self.negated()
        return Span(_ZERO, max(up(-self.lo), self.hi))

    def reciprocal(self) -> Span:
        """Of a quantity known to be nonzero."""
        if self.lo >= 0 and self.hi > 0:
            lo = _ZERO if self.hi == _TOP else down(1 / self.hi)
            hi = _TOP if self.lo == 0 else up(1 / self.lo)
            return Span(lo, hi, self.hi_open or lo == 0, self.lo_open)
        return self.negated().reciprocal().negated() if self.hi <= 0 and self.lo < 0 else LINE

    def raised(self, n: int) -> Span:
        if n <= 0:
            return self.raised(-n).reciprocal() if n else Span(arb(1), arb(1))
        lo, hi, lo_open, hi_open = self if n % 2 else self.magnitude()
        lo, hi = (end**n if end.is_finite() else end for end in (lo, hi))
        return Span(down(lo), up(hi), lo_open, hi_open)

    def meet(self, other: Span) -> Span:
        """What two enclosures of one quantity say together."""
        lo, lo_open = max((self.lo, self.lo_open), (other.lo, other.lo_open))
        hi, hi_closed = min((self.hi, not self.hi_open), (other.hi, not other.hi_open))
        return Span(lo, hi, lo_open, not hi_closed)


LINE = Span(_BOTTOM, _TOP, True, True)


def _corner(a: Ball, a_open: bool, b: Ball, b_open: bool) -> tuple[Ball, bool]:
    if a == 0 or b == 0:
        return _ZERO, (a_open or a != 0) and (b_open or b != 0)
    return a * b, a_open or b_open
