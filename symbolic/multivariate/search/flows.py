"""The evidence for the flow of a summed potential, from the closed inverse of its mirror map."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from bregkit.symbolic.checker.arithmetic.calculus import derivative, resolve
from bregkit.symbolic.checker.arithmetic.terms import ZERO, Term, add, substitute, variable
from bregkit.symbolic.checker.multivariate.flows import THETA, checked, dual_sums, halves, slope
from bregkit.symbolic.checker.multivariate.squares import dot
from bregkit.symbolic.checker.multivariate.summed import Case
from bregkit.symbolic.checker.readers.translate import to_term
from bregkit.symbolic.checker.steps import Evidence, Rejected
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.multivariate.inverse import WORK, Inverse, of_summed, shortened, weights
from bregkit.symbolic.multivariate.search.trial import first_proved, neat
from bregkit.symbolic.readable import shortest
from bregkit.symbolic.search.goals import Plan
from bregkit.symbolic.search.prover import Open, Prover


def _short(term: Term) -> Term:
    return to_term(shortest([to_sympy(term)]))


def _plans(case: Case, found: Inverse, with_cumulants: bool) -> Iterator[Plan]:
    """The weights are read off the last piece, and the checker tries them on the others."""
    names = dual_sums(len(found.summands))
    renamed = dict(zip(found.summands, map(variable, names), strict=True))
    primal = {name: substitute(value, renamed) for name, value in found.primal.items()}
    s = halves(case, cut=True)[-1]
    cell, x, rate = case.around(s), s.extent.name, slope(case, s)

    def at_end(term: Term) -> Term:
        return resolve(substitute(term, case.fixed | {THETA: rate}), cell.sign_at_sample)

    sums = [[_short(u), weights(at_end(u), case, s)] for u in found.summands.values()]
    plan = {"sums": sums, "point": _short(substitute(found.entry, primal))}
    options: list[Plan] = [] if with_cumulants else [{}]
    # A sum that the inverse does not find can enter the conjugate entry by entry.
    unfound = (pair for pair in zip(case.names, s.summands, strict=True) if pair[0] not in primal)
    entry = variable(x) * rate - add(*(derivative(case.outer, S) * f for S, f in unfound))
    for gap in (ZERO, entry) if with_cumulants else ():
        with suppress(Rejected, ArithmeticError):
            own = substitute(neat(gap, cell), {x: found.entry})
            if not own.variables & {x} and gap is not ZERO:
                plain = shortened(own, cell, {THETA: rate}) if not primal else own
                own = _short(substitute(plain, primal))
            shares = weights(gap - variable(x) * rate, case, s)
            rest = neat(-case.outer - dot(shares, [*map(variable, case.names), case.size]), cell)
            options.append({"cumulant": [own, shares], "rest": _short(substitute(rest, primal))})
    return (plan | option | {"cut": cut} for option in options for cut in (False, True))


def closed(cases: list[Case], with_cumulants: bool) -> Evidence:
    with suppress(Open, Rejected, ArithmeticError):
        if found := of_summed(cases, THETA, [f"T′{k}" for k in range(len(cases[0].names))]):
            return [
                first_proved(
                    partial(checked, case, with_cumulants),
                    _plans(case, found, with_cumulants),
                    Prover(work=4 * WORK),
                    "a closed form of the flow",
                )
                for case in cases
            ]
    return None
