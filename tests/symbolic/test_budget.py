"""What the search keeps from a try that ran out of work."""

import pytest

from bregkit.symbolic.checker.arithmetic.cells import Cell, Range
from bregkit.symbolic.checker.arithmetic.functions import exp
from bregkit.symbolic.checker.arithmetic.intervals import POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import INFINITY, ZERO, variable
from bregkit.symbolic.checker.scalar.signs import show
from bregkit.symbolic.search.goals import goal
from bregkit.symbolic.search.prover import Open, Prover


@pytest.mark.parametrize("work", [20, 100, 200])
def test_a_brief_try_does_not_spoil_a_longer_one(work):
    x = variable("x")
    claim = exp(x) - 1 - x, Cell((Range("x", ZERO, INFINITY),)), POSITIVE
    prover = Prover(work=work)
    with pytest.raises(Open):
        prover.complete([goal(*claim)])
    prover.budget.left = 100_000
    show(*claim, *prover.complete([goal(*claim)]))
