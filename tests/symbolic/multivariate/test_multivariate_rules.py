"""Each rule is given a true claim, and a false one that only the rule's own condition stops.

Side conditions get the best proof that the search can find, as they would from a forger.
"""

import json
import random
from contextlib import suppress
from dataclasses import replace

import pytest
import sympy as sp
from multivariate_zoo import (
    CLOSED,
    POSITIVE,
    REAL,
    UNIT,
    Open,
    P,
    a,
    entropy,
    j,
    joint,
    lse,
    mass,
    p,
    summed,
    total,
    x,
    y,
)
from sympy import Abs, exp, log, loggamma, oo, sqrt

import bregkit as bk
from bregkit.symbolic.checker import certificate
from bregkit.symbolic.checker.arithmetic.cells import Cell, Range
from bregkit.symbolic.checker.arithmetic.terms import INFINITY, MINUS_INFINITY
from bregkit.symbolic.checker.multivariate import joint as on_joint
from bregkit.symbolic.checker.multivariate import summed as on_summed
from bregkit.symbolic.checker.multivariate.ledger import Ledger
from bregkit.symbolic.checker.multivariate.squares import semidefinite
from bregkit.symbolic.checker.readers.translate import to_term
from bregkit.symbolic.checker.scalar.signs import Conditions
from bregkit.symbolic.checker.steps import Rejected, replaying
from bregkit.symbolic.checker.theorem import refute
from bregkit.symbolic.multivariate.search import summed as search
from bregkit.symbolic.search.goals import goal
from bregkit.symbolic.search.prover import Open as NoProof
from bregkit.symbolic.search.prover import Prover

S, S2, e = sp.symbols("S1 S2 p")
ENTRY = sp.Symbol(on_joint.ENTRY.name)


class Forging(Conditions):
    def show(self, term, wanted):
        with suppress(NoProof):
            self.proofs[term] = Prover(work=20_000).complete([goal(term, self.cell, wanted)], 1)[0]
        super().show(term, wanted)


class Forger(Ledger):
    def __init__(self):
        pass

    def on(self, cell):
        return Forging(cell, None)


def terms(plan):
    if isinstance(plan, dict):
        return {key: terms(part) for key, part in plan.items()}
    if isinstance(plan, list):
        return [*map(terms, plan)]
    return plan if plan is None or isinstance(plan, bool | str) else to_term(plan)


def passes(rule, *arguments, **options):
    with suppress(Rejected), replaying():
        rule(*arguments, Forger(), **options)
        return True
    return False


def piece(potential):
    return bk.prove(potential, "definedness")["definedness"].theorem.result[0]


PLANE = Cell(tuple(Range(name, MINUS_INFINITY, INFINITY) for name in "xy"))


@pytest.mark.parametrize(
    ("matrix", "squares", "holds"),
    [
        ([[1, x], [x, x**2]], [[1, [1, x]]], True),
        ([[1, 2], [2, 1]], [[1, [1, 2]], [-3, [0, 1]]], False),
        ([[1, 2], [2, 1]], [[1, [1, 0]], [1, [0, 1]]], False),
        ([[0, 0], [0, -1]], [], False),
        ([[2, x], [x, x**2]], [], True),
        ([[x**2, 1], [1, 1]], [], False),
        ([[1, 0], [0, 0]], [[x**2, [1 / x, 0]]], False),
        ([[1, 0], [0, 0]], [[1, [1]]], False),
    ],
)
def test_semidefinite(matrix, squares, holds):
    assert passes(semidefinite, terms(matrix), PLANE, terms(squares)) is holds


def share(weight, h, levels=(1, 0), slopes=(1,)):
    return {"weight": weight, "h": [h], "levels": [*levels], "slopes": [*slopes]}


def plan_of(*shares, tied=False, **rest):
    return terms({"shares": [*shares], "squares": [], "tied": tied, "knots": [], **rest})


SOFTMAX = share(1 / S, exp(e))


@pytest.mark.parametrize(
    ("potential", "plan", "holds"),
    [
        (summed(lse, REAL), plan_of(SOFTMAX), True),
        (summed(lse, REAL), plan_of(), False),
        # log Σ p² is not convex: too small an h, too large a weight, and a b that is negative.
        (summed(log(total(p**2)), POSITIVE), plan_of(share(1 / S, 2)), False),
        (summed(log(total(p**2)), POSITIVE), plan_of(share(1 / S, 4)), False),
        (summed(log(total(p**2)), POSITIVE), plan_of(share(1 / S, -4, (-1, 0))), False),
        (
            summed(-(mass**2), POSITIVE),
            plan_of(share(2 * S, 1 / e), share(-2 * S, 1 / e, (1, 0), (0,))),
            False,
        ),
        (summed(-(mass**2), POSITIVE), plan_of(share(2, 0, (0, 0))), False),
    ],
)
def test_cauchy_schwarz(potential, plan, holds):
    assert passes(on_summed.convex, piece(potential), plan) is holds


@pytest.mark.parametrize(("slope", "holds"), [(1, True), (-1, False)])
def test_a_kink_must_not_lower_the_slope(slope, holds):
    case = piece(summed(total(p**2 + slope * Abs(p)), REAL))
    [plan] = search.convexity(case, Prover())
    assert passes(on_summed.convex, case, plan) is holds


BLANK = share(1, 0, (0, 1), (0,))
COSINE = share(1 / (4 * sqrt(S)), 4)


@pytest.mark.parametrize(
    ("potential", "first", "spared", "on_simplex", "holds"),
    [
        (summed(lse, REAL), SOFTMAX, None, True, True),
        (summed(lse, REAL), SOFTMAX, None, False, False),
        (summed(lse, REAL), SOFTMAX, [1 / S**2, [1]], False, False),
        (summed(lse, REAL), SOFTMAX, [-1, [1]], False, False),
        (summed(lse, REAL), SOFTMAX, [1, [0]], False, False),
        (summed(lse + total(exp(p)) ** 2, REAL), SOFTMAX, [1, [1]], False, True),
        (summed(mass**2, REAL), BLANK, [1, [0]], False, False),
        (summed(mass**2, REAL), share(0, 1, (0, 1), (0,)), [1, [0]], False, False),
        (summed(sqrt(total(p**2)), REAL), COSINE, None, True, True),
        # This cone's apex is on the simplex when n = 2.
        (summed(sqrt(total((p - sp.S.Half) ** 2)), REAL), COSINE, None, True, False),
    ],
)
def test_strictness_of_sums(potential, first, spared, on_simplex, holds):
    plan = plan_of(first, spared=spared, points=[None])
    assert passes(on_summed.strictly_convex, piece(potential), plan, on_simplex=on_simplex) is holds


def test_zeros_that_move_with_the_sums_are_not_isolated():
    cell = Cell((*PLANE.ranges[:1], Range("y", to_term(0), INFINITY)))
    with replaying():
        assert Forger().nearly_positive(to_term(x**2), cell, "x", to_term(1))
        for term, at in (
            (x**2, None),
            ((x + y) ** 2, to_term(1)),
            (x, to_term(1)),
            (x**2, to_term(0)),
        ):
            with pytest.raises(Rejected):
                Forger().nearly_positive(to_term(term), cell, "x", at)


@pytest.mark.parametrize(
    ("formula", "extent", "lower", "holds"),
    [
        (log(mass), POSITIVE, [0, [None]], True),
        (log(mass), REAL, [0, [None]], False),
        (log(mass), REAL, [0, [1]], False),
        (log(mass), REAL, [oo, [None]], False),
        (sqrt(total(p**2)), REAL, [0, [1]], True),
        (log(total(p**2)), REAL, [0, [1]], False),
        (log(total(p**2)), REAL, [0, [None]], False),
        (total(p**2) ** -sp.S.Half, REAL, [0, [1]], False),
        (sp.Piecewise((total(p**2), total(p**2) > 0), (1, True)), REAL, [0, [1]], False),
    ],
)
def test_bounds_on_sums(formula, extent, lower, holds):
    problem = summed(formula, extent).problem
    plan = search.definedness(problem, Prover()) | {"bounds": terms([[[[*lower, []], None]]])}
    assert passes(on_summed.cases, problem, plan) is holds


@pytest.mark.parametrize(("shift", "limits", "holds"), [(1, 1, True), (0, 1, False), (0, 0, False)])
def test_a_bound_may_be_reached_at_a_knot(shift, limits, holds):
    problem = summed(log(total(Abs(p) + shift)), REAL).problem
    lower = [0, [None, None], [{"rule": "continuity"}] * limits]
    plan = search.definedness(problem, Prover()) | {"bounds": terms([[[lower, None]]])}
    assert passes(on_summed.cases, problem, plan) is holds


@pytest.mark.parametrize(
    ("term", "node", "summand", "entries", "extent", "holds"),
    [
        (Abs(x - y), None, Abs(ENTRY), [x - y], "", True),
        (Abs(x * y), None, Abs(ENTRY), [x * y], "", False),
        (-Abs(x), None, Abs(ENTRY), [x], "", False),
        (y * Abs(x), None, y * Abs(ENTRY), [x], "", False),
        (1 / x, None, 1 / ENTRY, [x], "y", False),
        (sqrt(x**2 + y**2), x**2 + y**2, ENTRY**2, [x, y], "", True),
        (sqrt(x**2 - y**2), x**2 - y**2, ENTRY**2, [x, y], "", False),
        (x * sqrt(x**2 + y**2), x**2 + y**2, ENTRY**2, [x, y], "", False),
        (x**2 + y**2, None, ENTRY**2, [x, y], "", False),
        (sqrt(x**2 + 1), x**2 + 1, ENTRY**2, [x], "", False),
    ],
)
def test_a_part_is_a_summed_potential_at_affine_entries(
    term, node, summand, entries, extent, holds
):
    plan = terms({"node": node, "summand": summand, "entries": entries, "range": extent})
    region = piece(joint(x + y, REAL, POSITIVE)).region
    assert passes(on_joint.lifted, to_term(term), region, plan) is holds


@pytest.mark.parametrize(
    ("formula", "squares", "rows", "basis", "on_simplex", "holds"),
    [
        (x**4 + y**2, [[12 * x**2, [1, 0]], [2, [0, 1]]], [[12, x, 2], None], [0, 1], False, True),
        (x**4 + y**2, [[12 * x**2, [1, 0]], [2, [0, 1]]], [None, None], [0, 1], False, False),
        (x**2, [[2, [1, 0]], [0, [0, 1]]], [None, None], [0, 1], False, False),
        (x**2, [[2, [1, 0]], [0, [0, 1]]], [None, [0, y, 2]], [0, 1], False, False),
        (x**2, [[1, [1, 0]], [1, [1, 0]]], [None, None], [0, 1], False, False),
        (x**2, [[2, [1, 0]]], [None], [0], False, False),
        (x**2, [[2, [1, 0]]], [None], [0, 1], True, True),
        ((x + y) ** 2, [[2, [1, 1]]], [None], [0, 1], True, False),
        # The weight vanishes on x = 0, but l is not the gradient of x.
        (
            x**4,
            [[12 * x**2, [1, 0]], [x**2, [0, 0]]],
            [[12, x, 2], [1, x, 2]],
            [0, 1],
            False,
            False,
        ),
    ],
)
def test_strictness_of_a_joint_potential(formula, squares, rows, basis, on_simplex, holds):
    plan = {"squares": terms(squares), "parts": [], "basis": basis}
    plan["rows"] = [*enumerate(terms(rows))]
    sheet = piece(joint(formula, REAL, REAL))
    assert passes(on_joint.strictly_convex, sheet, plan, on_simplex=on_simplex) is holds


@pytest.mark.parametrize(("extent", "holds"), [(Open(x**2, oo), True), (Open(-oo, x**2), False)])
def test_the_domain_must_be_convex(extent, holds):
    plan = {"walls": [[]], "parts": [], "squares": []}
    assert passes(on_joint.convex, piece(joint(x + y, REAL, extent)), plan) is holds


def test_a_range_must_not_be_empty():
    problem = joint(x + y, UNIT, Open(x, 1)).problem
    assert passes(on_joint.regions, problem)
    wider = (problem.domain[0]._replace(hi=to_term(2)), problem.domain[1])
    assert not passes(on_joint.regions, replace(problem, domain=wider))


@pytest.mark.parametrize(("power", "holds"), [(sp.S.Half, True), (sp.Rational(1, 3), False)])
def test_a_score_must_be_that_of_the_tangent_planes(power, holds):
    potential = bk.Potential.from_score("rule", p / total(P[j] ** 2, j) ** power)
    assert passes(on_summed.given_back, potential.problem, piece(potential)) is holds


HALF, THIRD = sp.S.Half, sp.Rational(1, 3)
SPHERICAL = bk.Potential.from_score("spherical", p / sqrt(total(P[j] ** 2, j)))
DIRICHLET = summed(total(loggamma(p)) - loggamma(mass), POSITIVE)


@pytest.mark.parametrize(
    ("potential", "law", "first", "second", "holds"),
    [
        (summed(lse, REAL), "strict_convexity", [1, 1], [0, 0], True),
        (summed(lse, REAL), "convexity", [1, 1], [0, 0], False),
        (summed(lse, REAL), "strict_properness", [1, 1], [0, 0], False),
        (summed(lse, REAL), "strict_convexity", [1, 1], [1, 1], False),
        (summed(lse, REAL), "strict_convexity", [1, 1, 1], [0, 0], False),
        (DIRICHLET, "strict_convexity", [1], [2], False),
        (summed(total(p**3), POSITIVE), "convexity", [-2, -2], [-1, -1], False),
        (joint(x**3 + y, POSITIVE, Open(0, x)), "strict_convexity", [2, 1], [2, HALF], True),
        (joint(x**3 + y, POSITIVE, Open(0, x)), "strict_convexity", [2, 3], [2, 1], False),
        (joint(Abs(x) + y**2, REAL, REAL), "convexity", [-1, 0], [0, 0], False),
        (SPHERICAL, "properness", [THIRD, 2 * THIRD], [HALF, HALF], False),
        (SPHERICAL, "strict_properness", [HALF, HALF], [THIRD, THIRD], False),
        (SPHERICAL, "strict_properness", [HALF, HALF], [HALF, HALF], False),
        (summed(log(mass), REAL), "definedness", None, [-1, -1], True),
        (summed(log(mass), POSITIVE), "definedness", None, [-1, -1], False),
        (summed(log(mass), REAL), "definedness", None, [-1, 2], False),
    ],
)
def test_witnesses(potential, law, first, second, holds):
    witness = terms({"at": {}, "q": second, **({"p": first} if first else {})}) | {"along": 0}
    assert passes(lambda _: refute(potential.problem, law, witness)) is holds


RENYI = log(total(p**a)) / (a - 1)
NEIGHBOURS = [
    (summed(RENYI, CLOSED, a=UNIT), summed(RENYI, CLOSED, a=Open(1, 2))),
    (DIRICHLET, summed(total(loggamma(p)) - 1.01 * loggamma(mass), POSITIVE)),
    (
        summed(entropy - (1 + mass) * log(1 + mass), CLOSED),
        summed(entropy - mass * log(mass), CLOSED),
    ),
    (
        joint(x**2 + y**2 + a * x * y, REAL, REAL, a=Open(-2, 2)),
        joint(x**2 + y**2 + a * x * y, REAL, REAL, a=Open(-2, 3)),
    ),
    (joint(Abs(x - y) + x**2 + y**2, REAL, REAL), joint(x**2 + y**2 - Abs(x - y), REAL, REAL)),
]


def damaged(node, chance):
    """With one part dropped, or one number changed."""
    if isinstance(node, list | dict) and node:
        key = chance.choice([*node] if isinstance(node, dict) else range(len(node)))
        if chance.random() < 0.1:
            del node[key]
        else:
            node[key] = damaged(node[key], chance)
        return node
    return chance.choice([None, True, "0", "-1", "2", 0, 1, [], {"term": "0"}, {"term": "1"}])


@pytest.mark.parametrize(("true", "false"), NEIGHBOURS, ids=lambda v: str(v.formula))
def test_no_damage_makes_a_certificate_fit_a_false_neighbour(true, false):
    text, chance = bk.prove(true, "strict_convexity").certificate, random.Random(1)
    assert certificate.replay(true.problem, text)["strict_convexity"].holds
    for count in range(40):
        document = json.loads(text)
        for _ in range(count % 4):
            entry = chance.choice([*document["laws"].values()])
            entry["evidence"] = damaged(entry["evidence"], chance)
        with pytest.raises((Rejected, certificate.Unreadable)):
            certificate.replay(false.problem, json.dumps(document))
