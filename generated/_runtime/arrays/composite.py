# Written by bregkit; do not edit. Digest of the lines below: 5f5cf978a9d53c2f0f51
# mypy: ignore-errors
"""`label_loss`, and the options `from_logits` and `skew`, on traced arrays."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from functools import reduce
from math import inf, log, nan
from operator import add
from typing import Any

from ..composite import labels, logits, skew, softmax
from ..composite.calls import Calls
from ..derivatives.rules import RULES
from ..derivatives.tangents import transposed
from ..math.elementary import exp
from .formulas import weighted
from .traced import Traced

_SPARE = 1 << 10  # the slack of results in half precision


class _Reduction:
    """What a pass adds is the whole row."""

    def __init__(self, name: str, filler: float) -> None:
        self.name, self.filler = name, filler

    def add(self, _: Any, x: Any, where: Any = True) -> None:
        self.entries = x.where(where, self.filler)

    def get(self) -> Any:
        return getattr(self.entries, self.name)()


class _WholeRows:
    """`softmax.Rows`, and the one place that each of its passes has."""

    exp = staticmethod(exp)
    buffer = object

    def __init__(self, rate: Traced, doubt: Any) -> None:
        self.rate, self.doubt, self.stored = rate, doubt, dict[object, Any]()

    def each(self, *totals: Any) -> Iterator[Any]:
        yield self

    def total(self) -> _Reduction:
        return _Reduction("sum", 0)

    def peak(self) -> _Reduction:
        return _Reduction("max", -inf)

    def settles(self, mask: Any) -> bool:
        return False

    def write(self, entry: softmax.Entry, factor: Any) -> None:
        self.gradient = factor, entry(self)

    def __getitem__(self, array: Any) -> Any:
        return array if isinstance(array, Traced) else self.stored[array]

    def __setitem__(self, buffer: object, x: Any) -> None:
        self.stored[buffer] = x

    def prefetch(self, *_: Any, **__: Any) -> None:
        pass


class _OnTape(Calls):
    def __init__(self, F: Any, tables: Mapping[str, Any]) -> None:
        self.F, self.zero, self.tiny = F, F.work.zero, F.work.zero.tiny
        self.tables, self.bits = tables, self.zero.bits

    def value(self, name: str, *arrays: Any) -> Any:
        return self.F.value(name, *arrays)

    def vjp(self, name: str, arrays: Sequence[Any], v: Any, wanted: Sequence[bool]) -> list[Any]:
        found = transposed(RULES[name], self.F, arrays, v, wanted, ())
        return [reduce(add, terms) if terms else None for terms in found]

    def at(self, formula: Any, *arrays: Any, summed: bool = False) -> Any:
        work, given = self.F.work, self.F.given
        return (
            work.terms(formula, given, *arrays).sum()
            if summed
            else work.at(formula, given, *arrays)
        )

    def where(self, mask: Any, x: Any, y: Any) -> Any:
        return self.zero.like(x).where(mask, y)

    def weighted(self, w: Any, x: Any) -> Any:
        return weighted(self.zero.like(w), x)

    def sum(self, x: Any) -> Any:
        return x.sum()

    def inner(self, u: Any, v: Any) -> Any:
        """A matrix potential has its own, as a row holds a whole matrix there."""
        return getattr(self.F, "inner", super().inner)(u, v)

    def max(self, x: Any) -> Any:
        return x.max()

    def may(self, mask: Any) -> bool:
        return True

    def rarely(self, mask: Any) -> bool:
        self.F.work.doubt(mask)
        return bool(self.F.work.careful)


def is_composite(name: str, from_logits: bool, s: float) -> bool:
    return name == "label_loss" or from_logits or s != 0.5


class Composite:
    """One call of the function `name`, for a kind's primitives F. `s` is the skew, as a constant
    in the widest type."""

    def __init__(
        self, F: Any, tables: Mapping[str, Any], name: str, from_logits: bool, s: Traced
    ) -> None:
        self.F, self.M, self.name, self.from_logits = F, _OnTape(F, tables), name, from_logits
        self.own, self.s = tables["_COMPOSITE"], float(s.ir.value)
        # A separable potential has its own loops, as it has on the CPU.
        is_own = hasattr(self.own, "skewed") and 0 < self.s < 1
        self.is_skewed = is_own and name == "jensen_divergence" and not from_logits
        self.is_softmax = (
            is_own
            and (from_logits or name == "label_loss")
            and self.own.is_closed(name)
            and F.simplex.is_softmax
        )
        # The rounding of other maps is all that close logits differ by, unless it has spare digits.
        if (
            from_logits
            and not self.is_softmax
            and F.work.zero.bits < s.bits
            and F.work.slack < _SPARE
        ):
            F.work.insist()
        self.with_skew = copy(F)
        self.with_skew.given = [*F.given, s]

    def _is_label(self, labels: Traced) -> Any:
        work = self.F.work
        work.doubt(work.length > 2.0**labels.bits)
        return labels.equals(work.positions)

    def _closed(self, arrays: Sequence[Any], v: Any, k: int | None) -> Any:
        """A softmax's value, or its cotangent in the argument k."""
        rows, M = _WholeRows(self.F.simplex.rate, self.F.work.doubt), self.M
        if self.name == "label_loss":
            a, is_label = softmax.Softmax(rows, arrays[0], True), self._is_label(arrays[1])
            a.weigh(rows, gap := a.gap(rows))
            a.finish()
            blank = a.blank.where(M.some(is_label), nan)
            if k is None:
                return (a.log_mass - gap.where(is_label, 0).sum()) / rows.rate + blank
            return weighted(v + blank, M.balanced(a.p(rows), is_label))
        name, t = self.name.removeprefix("f_"), M.zero.like(log(self.s / (1 - self.s)))
        if k is None:
            found = softmax.value(rows, name, arrays[0], arrays[-1], t)
            return found - self._at_a_corner() if name.endswith("entropy") else found
        softmax.gradient(rows, name, arrays[0], arrays[-1], t, k)
        factor, entries = rows.gradient
        return weighted(v * factor, entries)

    def _at_a_corner(self) -> Any:
        at_0, at_1 = (self.F.at("potential", self.M.zero.like(x)) for x in (0, 1))
        return at_1 + (self.F.work.length - 1) * at_0

    def value(self, arrays: Sequence[Any]) -> Any:
        M, count = self.M, len(self.F.given)
        if self.is_softmax:
            return self._closed(arrays, None, None)
        if self.is_skewed:
            M = _OnTape(self.with_skew, M.tables)
            pairs = zip(self.own.skewed.terms, (arrays, arrays[::-1]), strict=True)
            return reduce(add, (M.at(formula, *x, summed=True) for formula, x in pairs))
        if self.name == "label_loss":
            return labels.value(M, arrays[0], self._is_label(arrays[1]))
        if self.from_logits:
            return logits.value(M, self.name, arrays, self.s, count)
        return skew.value(M, arrays[0], arrays[1], self.s, count)

    def _cotangent(self, arrays: Sequence[Any], v: Any, k: int) -> Any:
        if self.is_skewed:
            return self.with_skew.slope(self.own.skewed.slopes[k], v, arrays[k], arrays[1 - k])
        return self._closed(arrays, v, k) if self.is_softmax else None

    def cotangents(self, arrays: Sequence[Any], v: Any, wanted: Sequence[bool]) -> list[list[Any]]:
        """As `transposed` gives them."""
        own = [self._cotangent(arrays, v, k) if wanted[k] else None for k in range(len(arrays))]
        own += [None] * (len(wanted) - len(arrays))
        left = [needed and x is None for needed, x in zip(wanted, own, strict=True)]
        if not any(left):
            rest = own
        elif self.name == "label_loss":
            rest = labels.vjp(self.M, arrays[0], self._is_label(arrays[1]), v, left)
        elif self.from_logits:
            rest = logits.vjp(self.M, self.name, arrays, self.s, v, left)
        else:
            rest = skew.vjp(self.M, arrays[0], arrays[1], self.s, v, left)
        return [[x for x in pair if x is not None][:1] for pair in zip(own, rest, strict=True)]
