"""One pass over a module's formulas on traced arrays, which notes where it is in doubt."""

from collections.abc import Sequence
from math import inf
from operator import attrgetter
from typing import Any

from ..formulas.definition import Definition
from ..formulas.regions import Bound, evaluate
from ..numbers.lanes import Format
from ..numbers.real import Truth, no
from ..numbers.real import weighted as weighted
from ..numbers.tracked import Tracked, data_bits, working
from .tape import Node
from .traced import Traced


class OnlyCareful(Exception):
    """The function has no quick pass."""


class Pass:
    """A quick pass tries each region's first form. A `careful` one tries all.

    Results are for inputs in `format`, and may have `slack` times the error that a formula states.
    A careful pass has doubts only where it is far off.
    """

    def __init__(self, zero: Traced, format: Format, slack: float, careful: bool) -> None:
        """`zero` is in the arithmetic of the work."""
        self.zero, self.format, self.slack, self.careful = zero, format, slack, careful
        self.doubts: list[Any] = []
        self.length = zero.wrap(zero.builder.apply("length", dtype=zero.ir.dtype))
        self.positions: Any = zero.wrap(
            zero.builder.add(Node("positions", (), zero.ir.dtype, each=True))
        )
        self.far_off = 2.0 ** (format.bits / 5)  # a fifth of the digits beyond a bound

    def insist(self) -> None:
        """On the careful pass."""
        if not self.careful:
            raise OnlyCareful

    def rounded(self, x: Any) -> Any:
        """To the type of the data."""
        return self.zero.like(x.to(self.format))

    def doubt(self, mask: Truth) -> None:
        if not self.careful:
            self.doubts.append(mask)

    def _judge(self, formula: Definition, size: Any, excess: Any, among: Truth = True) -> None:
        spare = size * (formula.ulps * self.far_off) if self.careful else 0
        self.doubts.append(among & no(excess <= 0) & no(excess <= spare))

    def evaluated(
        self, formula: Definition, given: Sequence[Traced], *arrays: Traced, every: bool = False
    ) -> tuple[Any, Any]:
        """The value and its excess. `given` are the parameters, in the widest type there is."""
        data_bits.set(self.format.bits)
        working.set(arrays[0])
        ranges = zip(given, formula.parameters, strict=False)
        parameters = [Tracked(a, sign=parameter.least >= 0) for a, parameter in ranges]
        ulps = formula.ulps if self.careful else formula.ulps * self.slack
        forms = attrgetter("forms") if every or self.careful else lambda region: region.forms[:1]
        data = [Tracked(x) for x in arrays[: len(formula.arrays)]]
        bound = Bound(self.format, ulps, formula.nonnegative)
        outside: list[Truth] = [False]

        def report(_: Truth, mask: Truth) -> None:
            outside[0] = outside[0] | mask

        value, excess = evaluate(formula.regions, forms, bound, data, parameters, report=report)
        # Outside the domain the value is NaN, and no more digits would change that.
        return value, excess.where(no(outside[0]), 0) if self.careful else excess

    def at(
        self, formula: Definition, given: Sequence[Traced], *arrays: Traced, among: Truth = True
    ) -> Any:
        """Only the entries `among` those asked for can raise a doubt."""
        value, excess = self.evaluated(formula, given, *arrays)
        self._judge(formula, abs(value), excess, among)
        return value

    def terms(
        self, formula: Definition, given: Sequence[Traced], *arrays: Traced, weights: Any = None
    ) -> Any:
        """For a sum along the row, which can be good although a small term of it is not."""
        value, excess = self.evaluated(formula, given, *arrays)
        size = abs(value)
        if weights is not None:
            size, excess = (weighted(abs(weights), x) for x in (size, excess))
        self._judge(formula, size.sum(), excess.sum())
        return value


def somewhere(mask: Any) -> Any:
    """For each row, whether the mask holds at any entry."""
    one: Any = Traced(mask.builder, mask.builder.constant(1, "float32"))
    return one.where(mask, 0).max() > 0


def everywhere(mask: Any) -> Any:
    return no(somewhere(no(mask)))


def less(x: Any, y: Any) -> Any:
    """Equal infinities cancel."""
    return (x - y).where(no(x.equals(y)), 0)


def finite_or_zero(x: Any) -> Any:
    return x.where(abs(x) < inf, 0)
