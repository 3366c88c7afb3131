"""Side conditions on several cells, whose proofs are listed in the order that they are needed.

The search runs the same rules with a ledger of its own, which collects the conditions as goals.
"""

from __future__ import annotations

from bregkit.symbolic.checker.arithmetic.cells import Cell, Range, sign_at
from bregkit.symbolic.checker.arithmetic.intervals import NONNEGATIVE, POSITIVE, Signs
from bregkit.symbolic.checker.arithmetic.terms import INFINITE, ZERO, Term, substitute
from bregkit.symbolic.checker.scalar.signs import Conditions
from bregkit.symbolic.checker.steps import Evidence, Step, require


class Ledger:
    def __init__(self, proofs: Evidence) -> None:
        self.proofs = list(reversed(proofs))

    def on(self, cell: Cell) -> Conditions:
        return Conditions(cell, self.proofs.pop())

    def show(self, term: Term, cell: Cell, wanted: Signs) -> list[Step]:
        """For a term that is analytic on the cell."""
        (given := self.on(cell)).show(term, wanted)
        return given.steps

    def nearly_positive(self, term: Term, cell: Cell, x: str, at: Term | None) -> list[Step]:
        """Positive, or else free of the names after x, and positive but at isolated values of x."""
        if at is None:
            return self.show(term, cell, POSITIVE)
        given = self.on(cell.before(x))
        require(term.variables <= {x, *given.cell.names}, "the zeros of {} may move", term)
        given.inside(at, cell[x])
        given.show(substitute(term, {x: at}), POSITIVE)
        return [*self.show(term, cell, NONNEGATIVE), given.aside]


def side_of_zero(extent: Range, way: int) -> Range:
    """A part of the range that has all of its positive (`way` 1) or negative (-1) values."""
    ends = extent[1:]
    signs = [INFINITE.get(end) or (0 if end.variables else sign_at(end, {})) for end in ends]
    if signs != [-1, 1]:
        return extent
    return extent._replace(lo=ZERO) if way > 0 else extent._replace(hi=ZERO)
