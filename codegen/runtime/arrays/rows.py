"""The formulas of a joint or a summed potential on traced arrays, where all rows go together."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial, reduce
from math import inf, nan
from operator import add, and_, or_
from typing import Any, NamedTuple

from ..formulas.regions import Bound
from ..multivariate.definition import RowDefinition
from ..multivariate.rows import Form, Row, several
from ..numbers.real import Cell, Real, Truth, no
from ..numbers.tracked import Tracked, data_bits, lift, working
from .formulas import Pass, everywhere, somewhere
from .traced import Traced


class TracedRow(Row):
    """`inputs` are the columns of a joint potential's arrays, or the arrays of a summed one."""

    def __init__(self, rows: "Rows", formula: RowDefinition, xs: Sequence[Traced], gain: float):
        work, space = rows.work, formula.space
        ulps = formula.ulps * (1 if work.careful else work.slack)
        inside = partial(rows.inside, formula.points)
        super().__init__(work.zero, Bound(work.format, ulps, formula.divergence), gain, inside)
        self.size, self.length, self.normwise = space.size, work.length, formula.normwise
        self.inputs = [entry for x in xs for entry in rows.entries(x)]
        self.signs = space.signs() * formula.points + [0] * len(self.inputs)
        self.stored: Sequence[Real] = ()

    def _tracked(self) -> list[Tracked]:
        return [Tracked(x, sign=sign) for x, sign in zip(self.inputs, self.signs, strict=False)]

    def apply(self, form: Form, parameters: Sequence[Tracked]) -> tuple[Any, ...]:
        if not self.size:
            return several(form(self, *parameters))
        self.within.set(self.within.get() & self.inside(*self._tracked()))
        return several(form(*self._tracked(), *parameters))

    def entries(self) -> Iterator[tuple[Any, Sequence[Tracked]]]:
        yield None, self._tracked()

    def before(self, make: Callable[[], Any]) -> Any:
        return make()

    def store(self, position: Any, values: Sequence[Real]) -> None:
        self.stored = values

    def joined(self, cell: Cell, combine: Callable[[Any, Any], Any]) -> Any:
        return cell.get() if self.size else cell.get().sum() if combine is add else cell.get().max()


class Attempt(NamedTuple):
    """A formula's results. Where they are `settled`, nothing would give better ones."""

    values: list[Any]
    settled: Truth
    applies: Truth = True  # whether a closed form's conditions hold

    @property
    def value(self) -> Any:
        return self.values[0]


class Rows:
    """`table` is an emitted module's `Rows`, for the case that the parameters are in."""

    def __init__(self, table: Any, work: Pass, given: Sequence[Traced]) -> None:
        self.table, self.work, self.given = table, work, given
        self.space, self.zero, self.symmetry = table.space, work.zero, table.symmetry
        ranges = zip(given, self.space.parameters, strict=True)
        self.parameters = [Tracked(a, sign=int(r.least >= 0)) for a, r in ranges]
        if not self.space.size:
            self.parameters.insert(0, Tracked(work.length, sign=1))
        data_bits.set(work.format.bits)
        working.set(work.zero)

    def entries(self, x: Any) -> list[Any]:
        """Each variable of a joint potential; a summed one takes all entries at once."""
        return [x.apply("entry", k) for k in range(self.space.size)] or [x]

    def assembled(self, entries: Sequence[Any]) -> Any:
        found = self.zero.like(entries[0])
        for k, x in enumerate(entries[1:], 1):
            found = self.zero.like(x).where(self.work.positions.equals(k), found)
        return found

    def inside(self, points: int, *entries: Tracked) -> Truth:
        width, mask = self.space.size or 1, True
        for k in range(points):
            point = (Tracked(x.value) for x in entries[k * width : (k + 1) * width])
            mask = mask & self.space.inside(*point, *self.parameters)
        return mask

    def numbers(self, table: Callable[..., Any], entries: Sequence[Any]) -> list[Any]:
        """The ends or the kinks, at these entries."""
        found = table(*map(Tracked, entries), *self.parameters)
        return [self.zero.like(lift(x).value) for x in found]

    def ends(self, x: Any) -> tuple[Any, Any]:
        found = self.numbers(self.space.ends, self.entries(x))
        return self.assembled(found[::2]), self.assembled(found[1::2])

    @cached_property
    def box(self) -> tuple[list[Any], list[Any]]:
        """The ends of each variable; infinite where an end moves with another variable."""
        found = self.numbers(self.space.ends, [self.zero.like(nan)] * (self.space.size or 1))
        return (
            [x.where(x.equals(x), -inf) for x in found[::2]],
            [x.where(x.equals(x), inf) for x in found[1::2]],
        )

    @cached_property
    def is_unbounded(self) -> bool:
        ends = self.numbers(self.space.ends, [self.zero.like(nan)] * (self.space.size or 1))
        return all(x.known in (inf, -inf) for x in ends)

    def outside(self, x: Any) -> Truth:
        """For each row. The float nearest to an end counts as that end."""
        lo, hi = map(self.work.rounded, self.ends(x))
        is_number = (x < inf) & (True if self.space.bottomless else x > -inf)
        return no(everywhere((x >= lo) & (x <= hi) & is_number))

    def _tried(
        self, formula: RowDefinition, xs: Any, extras: Any, among: Truth, form: Form, gain: float
    ) -> Attempt:
        row = TracedRow(self, formula, xs, gain)
        parameters = [*self.parameters, *map(Tracked, extras)]
        holds = row.apply(formula.provided, parameters) if formula.provided else ()
        values: list[Any] = [*(row.results(row.apply(form, parameters)) or row.stored)]
        applies, good = reduce(and_, holds, row.true), row.good.get() | no(among)
        if self.space.bottomless and formula.each and not formula.points:  # a zero maps to -inf
            is_mask = values[0].equals(-inf) & xs[0].equals(0)
            good = good | is_mask
        return Attempt(values, everywhere(good & row.within.get()) & applies, applies)

    def _best(
        self, formula: RowDefinition, attempt: Callable[..., Attempt], gain: float
    ) -> Attempt:
        """The first form within the bound; or else one that is not far off, or else any."""
        if not self.work.careful:
            return attempt(formula.forms[0], gain)
        gains, forms = (gain, gain / self.work.far_off), formula.wide or formula.forms
        tried = [attempt(form, k) for k in gains for form in forms]
        values = tried[0].values
        for own in tried[1 : len(forms)]:
            values = [x.where(x.equals(x), old) for x, old in zip(own.values, values, strict=True)]
        for own in reversed(tried):
            values = [x.where(own.settled, old) for x, old in zip(own.values, values, strict=True)]
        return Attempt(values, reduce(or_, (x.settled for x in tried)), tried[0].applies)

    @cached_property
    def _fails_at_zero(self) -> bool:
        """Whether zero is a closed end of the domain, for which the forms have no limits."""
        if not any(text.startswith("[0,") for text in self.space.domains):
            return False
        return bool(self.space.size or not self.inside(1, Tracked(self.zero)).ir.value)

    def _limit(
        self, at: Callable[..., Attempt], xs: Sequence[Any], points: int, among: Truth
    ) -> Attempt:
        """A row with zeros is approached from inside. It is settled if two depths agree."""
        found, lo, zero = at(xs), self.assembled(self.box[0]), self.zero
        at_end = [x.equals(0) & lo.equals(0) for x in xs[:points]]

        def inside(depth: float) -> Attempt:
            moved = (zero.like(depth).where(*pair) for pair in zip(at_end, xs, strict=False))
            return at([*moved, *xs[points:]])

        near, nearer = inside(zero.tiny**0.25), inside(zero.tiny**0.45)
        (x, y), rounding = (near.value, nearer.value), 2.0**-self.work.format.bits
        fades = abs(y) < abs(x) * rounding
        is_limit = fades | (abs(x - y) <= abs(y) * (64 * rounding))
        is_taken = somewhere(reduce(or_, at_end)) & no(found.settled)
        is_better = is_taken & (is_limit | no(found.value.equals(found.value)))
        settled = found.settled | (is_taken & nearer.settled & everywhere(is_limit | no(among)))
        return Attempt(
            [y.where(no(fades), 0).where(is_better, found.value)], settled, found.applies
        )

    def attempt(
        self,
        name: str,
        *xs: Any,
        gain: float = 1.0,
        extras: Sequence[Any] = (),
        among: Truth = True,
        **changes: Any,
    ) -> Attempt:
        """The bound is divided by `gain`. `changes` are to the formula's definition."""
        formula = replace(self.table.formulas[name], **changes)

        def at(xs: Sequence[Any]) -> Attempt:
            found = self._best(formula, partial(self._tried, formula, xs, extras, among), gain)
            is_vector = self.space.size and formula.results == self.space.size
            return found._replace(values=[self.assembled(found.values)]) if is_vector else found

        needs_limit = self.work.careful and formula.points and self._fails_at_zero
        values, settled, applies = (
            self._limit(at, xs, formula.points, among) if needs_limit else at(xs)
        )
        points, vanishes = xs[: formula.points], [everywhere(x.equals(0)) for x in xs]
        vanishes = vanishes[: formula.apexes]
        if formula.points == 2 and (formula.divergence or formula.normwise):
            vanishes.append(everywhere(xs[0].equals(xs[1])))
        for cases, value in (vanishes, 0), (map(self.outside, points), nan):
            for case in cases:
                values, settled = [x.where(no(case), value) for x in values], settled | case
        for x in xs[formula.points :] if points else ():
            settled = settled | somewhere(no(abs(x) < inf))
        return Attempt(values, settled, applies)

    def kept(self, found: Attempt, among: Truth = True) -> Any:
        """The value. Only the entries `among` those asked for can raise a doubt."""
        self.work.doubts.append(among & no(found.settled))
        return found.value

    def at(self, name: str, *xs: Any, among: Truth = True, **options: Any) -> Any:
        return self.kept(self.attempt(name, *xs, among=among, **options), among)
