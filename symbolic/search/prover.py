"""The search for a proof of a sign.

Each tactic offers plans, most promising first. Plans with a goal that fails at some probe are
dropped at once. The rest are searched by limited discrepancy: first only each goal's best plan,
then with one departure from that along any path, then two, and so on.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from bregkit.symbolic.checker.arithmetic.algebra import vanishes
from bregkit.symbolic.checker.arithmetic.cells import sign_at
from bregkit.symbolic.checker.arithmetic.intervals import NIL
from bregkit.symbolic.checker.arithmetic.terms import INFINITE, ZERO, Term, substitute
from bregkit.symbolic.checker.scalar import solver
from bregkit.symbolic.search import algebraic, analytic, dominance
from bregkit.symbolic.search.forms import is_flat, size
from bregkit.symbolic.search.goals import Budget, Exhausted, Goal, Plan, filled, goals_in, rewrite
from bregkit.symbolic.search.probe import observed, shape
from bregkit.symbolic.search.subdivision import Outcome, subdivide

WORK = 600_000
MAX_DEPTH, MAX_SIZE, MAX_SLACK = 36, 3000, 5
FEW_BOXES, MAX_BOXES = 32, 400
MAX_FORMS = 3  # of one sum, along one path


class Open(Exception):
    """No proof was found. Holds the goal that is left open, or a reason in words."""


class Prover:
    def __init__(self, hints: Sequence[Term] = (), work: int = WORK, z3: bool = False) -> None:
        self.hints, self.budget, self.z3 = hints, Budget(work), z3
        self.proofs: dict[Goal, Plan] = {}
        self.failures: dict[object, int] = {}  # the slack that was not enough
        self.false: set[Goal] = set()
        self.offers: dict[Goal, tuple[list[Plan], Iterator[Plan]]] = {}
        self.outcomes: dict[tuple[Goal, int], Outcome] = {}
        self.path: list[Goal] = []

    def complete(self, plan: Plan, slack: int = MAX_SLACK) -> Plan:
        """The plan with a proof in place of each goal. Raises `Open`."""
        for g in goals_in(plan):
            self.path.clear()
            with suppress(Exhausted):
                if self.plausible(g) and any(self.solve(g, k) for k in range(slack + 1)):
                    continue
            raise Open(g)
        return filled(plan, self.proofs.__getitem__)

    def plausible(self, g: Goal) -> bool:
        if g in self.proofs:
            return True
        if g in self.false or size(g.term) > MAX_SIZE or any(_key(g) == _key(h) for h in self.path):
            return False
        sums = [shape(h.term, h.cell) for h in self.path if h.term.op == "add"]
        if g.term.op == "add" and sums.count(shape(g.term, g.cell)) >= MAX_FORMS:
            return False
        self.budget.spend(size(g.term))
        seen = observed(g.term, g.cell)
        return seen <= g.wanted and bool(seen or not g.strict or g.cell.sign_at_sample(g.term))

    def solve(self, g: Goal, slack: int) -> bool:
        if g in self.proofs:
            return True
        key = _key(g), g.strict
        if g in self.false or self.failures.get(key, -1) >= slack or len(self.path) > MAX_DEPTH:
            return False
        self.budget.spend(20 + 4 * size(g.term))
        if plan := self.by_solver(g):
            self.proofs[g] = plan
            return True
        self.path.append(g)
        try:
            for rank, plan in zip(range(slack + 1), self.viable(g), strict=False):
                if all(self.solve(part, slack - rank) for part in goals_in(plan)) and _exact(
                    g, plan
                ):
                    self.proofs[g] = filled(plan, self.proofs.__getitem__)
                    return True
                if self.subdivide(g).plan or g in self.false:
                    break
            if plan := self.subdivide(g).plan:
                self.proofs[g] = plan
                return True
            self.failures[key] = slack
            return False
        finally:
            self.path.pop()

    def viable(self, g: Goal) -> Iterator[Plan]:
        """The plausible plans, each worked out once."""
        made, source = self.offers.setdefault(g, ([], self.plans(g)))
        position = 0
        while g not in self.false:
            if position == len(made):
                try:
                    plan = next(source, ...)
                except Exhausted:  # which ends the source, though a later try may have more work
                    self.offers.pop(g, None)
                    raise
                if plan is ...:
                    return
                made.append(plan)
            if all(map(self.plausible, goals_in(made[position]))):
                yield made[position]
            position += 1

    def plans(self, g: Goal) -> Iterator[Plan]:
        for tactic in self.tactics(g):
            self.budget.spend(5 + size(g.term))
            with suppress(ArithmeticError):
                yield from tactic(g)

    def tactics(self, g: Goal) -> Iterator[Callable[[Goal], Iterator[Plan]]]:
        yield _at_once
        if not g.cell.names or g.wanted == NIL:
            return
        if self.hints:
            yield lambda g: analytic.by_hinted_splits(g, self.hints)
            yield lambda g: analytic.by_substitution(g, self.hints, self.budget)
        yield algebraic.by_lemma
        if g.term.op == "add":
            yield _if_plain(algebraic.by_factoring)
            if analytic.moving_ends(g):  # a tactic costs work even where it offers nothing
                yield lambda g: analytic.by_curvature(g, self.budget)
        yield algebraic.by_parts
        if g.term.op in ("mul", "pow"):
            yield algebraic.by_factoring
            yield analytic.by_splitting
            yield self.by_subdividing
            return
        yield dominance.by_tidying
        yield algebraic.by_grouping
        yield algebraic.by_comparing
        yield lambda g: analytic.by_substitution(g, (), self.budget)
        yield dominance.by_parameters
        yield lambda g: iter([plan] if (plan := self.subdivide(g, FEW_BOXES).plan) else [])
        if len(g.cell.names) == 1:  # with more variables the probes are too sparse to go first
            yield dominance.by_weights
        yield algebraic.by_factoring
        yield algebraic.by_distributing
        yield algebraic.by_bounds
        yield algebraic.by_squares
        yield self.by_subdividing
        if len(g.cell.names) > 1:
            yield dominance.by_weights
        yield lambda g: dominance.by_tails(g, self.subdivide(g).open)
        yield algebraic.by_logarithms
        yield lambda g: analytic.by_monotonicity(g, self.budget)
        yield analytic.by_splitting
        yield lambda g: analytic.by_ends(g, self.subdivide(g).open)
        yield lambda g: algebraic.by_bounds(g, rough=True)
        if self.z3:
            yield analytic.by_unknowns

    def subdivide(self, g: Goal, most: int = MAX_BOXES) -> Outcome:
        ends = [end for r in g.cell.ranges for end in r[1:]]
        if len(g.cell.names) > 1 and any(end in INFINITE for end in ends):
            most = FEW_BOXES
        if (g, most) not in self.outcomes:
            outcome = Outcome(open=(g.cell.box,))
            if 0 < len(g.cell.names) <= 3 and g.way and not any(end.variables for end in ends):
                with suppress(ArithmeticError):
                    outcome = subdivide(g, self.budget, most)
            if outcome.against:
                self.false.add(g)
            self.outcomes[g, most] = outcome
        return self.outcomes[g, most]

    def by_subdividing(self, g: Goal) -> Iterator[Plan]:
        if plan := self.subdivide(g).plan:
            yield plan

    def by_solver(self, g: Goal) -> Plan:
        margins = (margin for r in g.cell.ranges for margin in r.margins)
        if (
            not self.z3
            or (_key(g), g.strict) in self.failures
            or not solver.is_rational(g.term, *margins)
        ):
            return None
        query = solver.query(g.term, g.cell, g.wanted)
        if (answer := solver.ask(query)[0]) == "sat":
            self.false.add(g)
        self.budget.left -= {"unsat": 0, "sat": 2000}.get(answer, 50_000)
        return (
            {"rule": "z3", "signs": sorted(g.wanted), "query": query} if answer == "unsat" else None
        )


def _key(g: Goal) -> object:
    """Multiplied-out sums that differ by a constant factor or by order are one problem."""
    return shape(g.term, g.cell) if is_flat(g.term) else (g.term, g.cell)


def _exact(g: Goal, plan: Plan) -> bool:
    """Whether the checker's normal form will agree with a rewriting. It remembers the answer."""
    if not plan or plan["rule"] not in ("rewrite", "generalise"):
        return True
    back = {plan["variable"]: plan["value"]} if plan["rule"] == "generalise" else {}
    try:
        return vanishes(g.term - substitute(plan["to"], back), g.cell)
    except ArithmeticError:
        return False


def _at_once(g: Goal) -> Iterator[Plan]:
    if not g.cell.names and g.way and sign_at(g.term, {}) == g.way:
        yield None
    elif not g.strict and observed(g.term, g.cell) <= NIL and vanishes(g.term, g.cell):
        yield rewrite(ZERO, g.cell, None)


def _if_plain(tactic: Callable[[Goal], Iterator[Plan]]) -> Callable[[Goal], Iterator[Plan]]:
    """Only those plans that leave nothing to prove."""
    return lambda g: (plan for plan in tactic(g) if not any(goals_in(plan)))
