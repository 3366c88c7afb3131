"""The rules that compare a branch at an end with the limit, and the orders of two limits."""

import json
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
import sympy as sp

import bregkit as bk
from bregkit.symbolic.checker import certificate
from bregkit.symbolic.checker.multivariate import orders
from bregkit.symbolic.checker.readers.kinds import SeparableInput
from bregkit.symbolic.checker.steps import Rejected
from bregkit.symbolic.search import ends

x, y, z, a, b, j, n = sp.symbols("x y z a b j n")
P = sp.IndexedBase("p")
UNIT = sp.Interval(0, 1)


def declare(formula, domain=UNIT, **params):
    ranges = {sp.Symbol(name): extent for name, extent in params.items()}
    return bk.Potential("f", sp.sympify(formula), domain={x: domain}, params=ranges)


@pytest.mark.parametrize(
    "formula",
    [
        "Piecewise(((x**a - x)/(a - 1), x > 0), (0, True))",
        "Piecewise((0, Eq(x, 0)), (x*log(x) + (1 - x)*log(1 - x), x < 1), (0, True))",
        "Piecewise((x*asin(x), x < 1), (asin(x), True))",
        "Piecewise((-sqrt(x), x > 0), (x**a, True))",
        "Piecewise((x**2, x < a - 1), (2*(a - 1)*x - (a - 1)**2, True))",
    ],
)
def test_a_branch_that_repeats_the_limit_is_accepted(formula):
    declared = declare(formula, a=sp.Interval(sp.S.Half, 2))
    assert bk.prove(declared, "definedness")["definedness"].status == "proved"


@pytest.mark.parametrize(
    "formula",
    [
        "Piecewise((x*log(x), x > 0), (1, True))",
        "Piecewise((x*log(x), x > 0), (1/10**1000, True))",
        "Piecewise((x*log(x), x > 0), (a - 437/1009, True))",
        "Piecewise((x*log(x), x > 0), (1/(a - 437/1009), True))",
        "Piecewise((x*log(x), x > 0), (1, Eq(a**5 + a, 1)), (0, True))",
        "Piecewise((x*log(x) + 1, x > 0), (0, True))",
        "Piecewise((7, Eq(x, 0) | (log(x) > 1)), (x*log(x), True))",
    ],
)
def test_a_search_cannot_vouch_for_another_value(formula, monkeypatch):
    with pytest.raises(bk.DeclarationError, match="two readings at x = 0"):
        declare(formula, a=UNIT)
    evidence = ends.proof(declare("Piecewise((x*log(x), x > 0), (0, True))").problem, 1)
    for proposed in evidence, None, []:
        monkeypatch.setattr(ends, "proof", lambda problem, way, found=proposed: found)
        with pytest.raises(bk.DeclarationError, match="two readings at x = 0"):
            declare(formula, a=sp.Interval.open(0, 1))
    monkeypatch.setattr(ends, "proof", lambda problem, way: evidence)
    assert declare("Piecewise((x*log(x), x > 0), (0, True))", a=sp.Interval.open(0, 1))


def test_with_no_search_such_a_branch_is_refused():
    assert SeparableInput().read("f", x * sp.log(x), {x: UNIT}, None).domain.name == "x"
    with pytest.raises(bk.DeclarationError, match="two readings"):
        SeparableInput().read("f", sp.Piecewise((x * sp.log(x), x > 0), (0, True)), {x: UNIT}, None)


def test_a_branch_along_an_edge_of_a_box_is_compared():
    along = sp.Eq(x + y, 0) & (z > 0) & (z < 1)
    with pytest.raises(bk.DeclarationError, match="two readings"):
        formula = sp.Piecewise((-1, along), (x**2 + y**2 + z**2, True))
        bk.Potential("f", formula, domain=dict.fromkeys((x, y, z), UNIT))


def test_declaring_loads_no_search_unless_an_end_has_a_branch():
    program = (
        "import sys, sympy as sp, bregkit as bk; x = sp.Symbol('x')\n"
        "huber = sp.Piecewise((x**2, x < 1), (2*x - 1, True))\n"
        "bk.Potential('huber', huber, domain={x: sp.Interval(0, 2)}).laws\n"
        "assert not [name for name in sys.modules if 'bregkit' in name and '.search' in name]"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    "formula",
    [
        "(2 - a*log(a/2)/(a*log(a/2) - b**100))*x**2",
        "(1 + a/(a + b)/10**200)*x**2",
        "x**2 + a/((x**2 - 2)**2 + a)",
    ],
)
def test_an_order_that_samples_miss_still_gives_no_proof(formula):
    verdict = bk.prove(declare(formula, sp.Reals, a=UNIT, b=UNIT), "definedness")["definedness"]
    assert verdict.status == "unknown" and "depend on their order" in verdict.reason


def test_a_certificate_shows_every_order():
    declared = declare("(1 + a*b/(a + b))*x**2", a=UNIT, b=UNIT)
    text = bk.prove(declared, "definedness").certificate
    assert certificate.replay(declared.problem, text)["definedness"].basis == "derived"

    def replayed(change):
        document = json.loads(text, object_hook=lambda d: change(d) if "orders" in d else d)
        return certificate.replay(declared.problem, json.dumps(document))["definedness"]

    with pytest.raises(Rejected, match="left out"):
        replayed(lambda piece: piece | {"orders": []})
    with pytest.raises(Rejected):
        replayed(lambda piece: piece | {"orders": [{"limits": [], "fill": {}}]})
    older = replayed(lambda piece: {key: piece[key] for key in piece if key != "orders"})
    assert older.basis == "derived" and '"orders"' in certificate.dumps("", [older])
    with pytest.raises(Rejected, match="width must be a positive"):
        damaged = text.replace('"orders"', '"unused"').replace("1/1024", "0")
        certificate.replay(declared.problem, damaged)


def test_an_old_certificate_whose_order_of_limits_matters_is_rejected():
    declared = declare("(2 - a*log(a/2)/(a*log(a/2) - b**100))*x**2", sp.Reals, a=UNIT, b=UNIT)
    text = (Path(__file__).parents[1] / "cases" / "certificates" / "one_order.json").read_text()
    with pytest.raises(Rejected, match=r"definedness: the limits in a, b (depend|are shown)"):
        certificate.replay(declared.problem, text)


def joint(term):
    ranges = {a: UNIT, b: sp.Interval(1, 2)}
    return bk.Potential("f", x**2 + term, domain={x: sp.Reals, y: sp.Reals}, params=ranges)


@pytest.mark.parametrize("u", [y - b, x - 3 * y - sp.Rational(13, 37)])
def test_a_joint_formula_is_not_filled_in_one_order_only(u):
    """At a = 0 it is u², which tends to 0, but at u = 0 it is 1 for every other a."""
    declared = joint((u**4 + a) / (u**2 + a))
    assert bk.prove(declared, "definedness", effort=0.2)["definedness"].status == "unknown"


def test_a_joint_certificate_shows_every_order():
    def text_of(declared, change):
        text = bk.prove(declared, "definedness").certificate
        document = json.loads(text, object_hook=lambda d: change(d) if "entries" in d else d)
        return json.dumps(document)

    def as_older(plan):
        return {key: plan[key] for key in plan if key != "orders"}

    declared = joint(sp.exp(a) * sp.log(sp.sinh(y) / y))
    with pytest.raises(Rejected):
        certificate.replay(declared.problem, text_of(declared, lambda plan: plan | {"orders": []}))
    older = certificate.replay(declared.problem, text_of(declared, as_older))["definedness"]
    assert "Every order" in "".join(s.text for top in older.steps for s in top.walk())

    differing = joint(((y - b) ** 4 + a) / ((y - b) ** 2 + a))
    with mock.patch.object(orders, "obligations", return_value=[]):
        one_order = text_of(differing, as_older)
    with pytest.raises(Rejected, match="depend on their order"):
        certificate.replay(differing.problem, one_order)


def entropy(u):
    return sp.Piecewise((u * sp.log(u), u > 0), (0, True))


@pytest.mark.parametrize(
    ("corner", "domain"),
    [
        (x + y <= 0, {x: sp.Interval(0, a), y: sp.Interval(0, a)}),
        (y <= 0, {x: UNIT, y: sp.Interval(x, 2)}),
        (y >= 1, {x: UNIT, y: sp.Interval(-1, 1 - x)}),
        (y <= 0, {x: UNIT, y: sp.Interval(x, 2 * x)}),
    ],
)
def test_a_branch_at_a_corner_of_moving_ranges_is_compared(corner, domain):
    def declared(value):
        formula = sp.Piecewise((value, corner), (x**2 + y * (y - 1), True))
        return bk.Potential("f", formula, domain=domain, params={a: sp.Interval(1, 2)})

    with pytest.raises(bk.DeclarationError, match="two readings"):
        declared(-1)
    assert bk.prove(declared(0), "convexity")["convexity"].status == "proved"


def test_guarded_terms_are_accepted_at_the_tips_of_a_simplex():
    formula = entropy(x) + entropy(y) + entropy(z)
    domain = {x: UNIT, y: sp.Interval(0, 1 - x), z: sp.Interval(0, 1 - x - y)}
    assert bk.Potential("f", formula, domain=domain).problem.names == ("x", "y", "z")


def total(f):
    return sp.Sum(f.subs(x, P[j]), (j, 0, n - 1))


@pytest.mark.parametrize(
    "jump",
    [
        sp.Piecewise((-5, total(x) >= n), (0, True)),
        sp.Piecewise((-5, total(sp.exp(x)) <= n), (0, True)),
        sp.Piecewise((-5, total(x - x**2 / 2) <= 0), (0, True)),
        sp.acot(total(x) - n),
    ],
)
def test_a_branch_at_the_bound_of_a_sum_is_compared(jump):
    with pytest.raises(bk.DeclarationError, match="two readings"):
        bk.Potential("f", total(x**2) + jump, domain={P: UNIT})
    inside = bk.Potential("f", total(x**2) + jump, domain={P: sp.Interval.open(0, 1)})
    assert bk.prove(inside, "definedness")["definedness"].status == "proved"


def test_a_continuous_branch_in_a_sum_is_accepted():
    squares = total(x**2)
    huber = sp.Piecewise((squares, squares < 1), (2 * sp.sqrt(squares) - 1, True))
    for formula in huber, entropy(total(sp.exp(x)) - n):
        assert len(bk.Potential("f", formula, domain={P: UNIT}).problem.sums) == 1
