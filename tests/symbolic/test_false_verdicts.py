"""Declarations and claims at the edges of the language, where a slip gives a wrong verdict."""

from functools import partial

import pytest
import sympy as sp
from prover_oracle import declare

import bregkit as bk
from bregkit.symbolic.checker import certificate
from bregkit.symbolic.checker.arithmetic.terms import HALF, ZERO
from bregkit.symbolic.checker.multivariate import summed
from bregkit.symbolic.checker.steps import Rejected
from bregkit.symbolic.checker.theorem import establish, refute
from bregkit.symbolic.multivariate.search import summed as summed_search
from bregkit.symbolic.multivariate.search.trial import Ordering, first_proved
from bregkit.symbolic.search import proofs
from bregkit.symbolic.search.prover import Open, Prover

x, y, a = sp.symbols("x y a")
i, k, m, n = sp.symbols("i k m n", integer=True)
P = sp.IndexedBase("p")
ALMOST_ONE = sp.Float("0.99999999999999999999", 30)


def status(potential, law="convexity"):
    return bk.prove(potential, only=[law], effort=0.2)[law].status


def test_the_logarithm_of_gamma_is_real_wherever_gamma_is_positive():
    assert status(declare("log(gamma(x))", "-2", "-1")) == "proved"
    assert status(declare("log(gamma(x))", "-1", "0"), "definedness") == "refuted"
    assert status(declare("loggamma(x)", "-2", "-1"), "definedness") == "refuted"


def test_acot_has_a_value_at_zero():
    assert status(declare("-acot(a)*x**2", a="[-1, 0]")) == "refuted"
    assert status(declare("-acot(a)*x**2", a="[-1, 0)")) == "proved"
    assert bk.prove_claim(sp.acot(x) <= 0, {x: sp.Interval(-1, 0)}).witness == {"x": 0}


def test_a_pole_of_another_branch_refutes_nothing():
    formula = "Piecewise((x**2/a, a > 0), (x**2 + sqrt(-a), True))"
    assert status(declare(formula, a="[-1, 1]"), "definedness") != "refuted"
    assert status(declare("x**2/a", a="[0, 1]"), "definedness") == "refuted"


def test_a_line_in_a_gap_between_branches_refutes_nothing():
    def bowl(u, end):
        return sp.Piecewise((u**2, u > 0), (2 * u**2, u < end))

    def potentials(end):
        yield bk.Potential("joint", x**2 + bowl(y, end), domain={x: sp.Reals, y: sp.Reals})
        yield bk.Potential("summed", sp.Sum(bowl(P[i], end), (i, 0, n - 1)), domain={P: sp.Reals})

    for potential in potentials(0):
        assert status(potential) == "proved"
        with pytest.raises(Rejected, match="on a switch"):
            refute(potential.problem, "convexity", {"q": [HALF, ZERO], "along": 0, "at": {}})
    for potential in potentials(-1):
        witness = {"q": [HALF, -HALF], "along": 0, "at": {}}
        assert not refute(potential.problem, "convexity", witness).holds
    slit = sp.Piecewise((x**2 + y**2, sp.Ne(y, 0)))
    assert status(bk.Potential("slit", slit, domain={x: sp.Reals, y: sp.Reals})) != "refuted"


def test_zero_to_the_zero_is_not_filled_by_a_limit():
    problem = declare("a**(x**2)", "-oo", a="[0, 1/2]").problem  # at a = 0 it is 1 only at x = 0
    prover = Prover()
    with pytest.raises(Rejected, match=r"0\^0"):
        establish(problem, "definedness", prover.complete(proofs.definedness(problem, prover)), {})
    assert status(declare("a**a*x**2", "-oo", a="[0, 1/2]")) == "proved"


@pytest.mark.parametrize(
    ("formula", "extent", "law", "expected"),
    [
        ("Max(0, 1 - x)**a", "[1, 3]", "convexity", "proved"),
        ("Max(0, 1 - x)**a", "[1, 3]", "strict_convexity", "refuted"),
        ("Max(0, 1 - x)**a", "[1/2, 3]", "convexity", "refuted"),
        ("Max(0, 1 - x)**a", "[0, 3]", "definedness", "proved"),
        ("Max(0, 1 - x)**a", "[-1, 3]", "definedness", "refuted"),
        ("Max(0, 1 + (a - 1)*x)**(a/(a - 1))/a", "(1, 3]", "convexity", "proved"),
        ("(Max(0, x)/a)**(3/2)", "(0, 3]", "convexity", "proved"),
        ("Min(0, x)**a", "(1, 2)", "definedness", "refuted"),
        ("a*Max(0, x - 5)**(x**2)", "[1, 2]", "definedness", "refuted"),
    ],
)
def test_powers_of_a_base_that_is_cut_off_at_zero(formula, extent, law, expected):
    assert status(declare(formula, "-oo", a=extent), law) == expected


def test_a_long_float_keeps_its_digits():
    assert status(declare((ALMOST_ONE * a - 1) * x**2, a="[1, 2]")) == "refuted"
    assert bk.prove_claim(ALMOST_ONE * x >= x, {x: sp.Interval(1, 2)}).status == "refuted"
    assert declare(sp.Float("0.1", 50) * x**2).formula == x**2 / 10


def test_a_range_may_not_go_against_an_assumption():
    positive, negative = sp.Symbol("x", positive=True), sp.Symbol("a", negative=True)
    with pytest.raises(bk.DeclarationError, match="x is assumed not to be negative"):
        bk.Potential("kinked", positive**2 - sp.Abs(positive), domain={x: sp.Reals})
    with pytest.raises(bk.DeclarationError, match="a is assumed not to be positive"):
        declare((sp.Abs(negative) + negative - 1) * -(x**2) + negative, a="[-1, 1]")


def test_a_dummy_is_not_the_symbol_of_its_name():
    with pytest.raises(bk.DeclarationError, match="two symbols are named x"):
        declare(x**2 - sp.Dummy("x") ** 2)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (sp.Sum(P[i] ** 2, (i, m, n)) <= -1, [m <= 0, n >= m]),
        (sp.Sum(n, (i, m, n)) > 0, [m >= 0, n >= m]),
        (sp.Sum(n, (i, -m, n)) > 0, [-m <= n]),
        (sp.Sum(1, (i, 0, n)) >= 2, [n + 1 >= 1]),
        (sp.Sum(1, (i, 0, n)) >= 2, [sp.Eq(n, 0)]),
        (sp.Sum(1, (i, 0, n)) >= 2, [n > -0.5]),
    ],
)
def test_a_size_with_a_bound_of_its_own_is_not_taken_to_be_positive(claim, given):
    assert bk.prove_claim(claim, {}, given, effort=0.2).status == "refuted"


@pytest.mark.parametrize("given", [[n <= 9], [n >= m], [sp.Eq(n, m)], [2 * n > 1], [x <= n]])
def test_a_size_is_positive_otherwise(given):
    claim = sp.Sum(sp.exp(P[i]), (i, 0, n - 1)) + sp.Sum(sp.exp(P[i]), (i, 0, m - 1)) > 0
    assert bk.prove_claim(claim, {}, given).status == "proved"


def test_assumptions_on_an_index_are_read():
    positive = sp.Symbol("k", positive=True, integer=True)
    assert bk.prove_claim(positive * P[positive] > 0, {P: sp.Interval(1, 2)}).status == "proved"
    with pytest.raises(bk.DeclarationError, match="the index k is assumed > 0"):
        bk.prove_claim(sp.Sum(P[i], (i, 0, n - 1)) > 0, {}, [P[positive] > 0])
    assert bk.prove_claim(sp.Sum(P[i], (i, 1, n)) > 0, {}, [P[positive] > 0]).status == "proved"


def test_an_index_in_a_range_is_not_read_as_another_number():
    with pytest.raises(bk.DeclarationError, match="cannot use an index"):
        bk.prove_claim(x * P[k] <= k * P[k], {P: sp.Interval(1, 2), x: sp.Interval(-1, k)})


@pytest.mark.parametrize("told", [{"negative": False}, {"noninteger": True}, {"zero": False}])
def test_no_assumption_is_ignored(told):
    with pytest.raises(bk.DeclarationError, match=f"{min(told)}="):
        bk.prove_claim(sp.Gt(sp.Symbol("z", **told), 0, evaluate=False))


def test_a_claim_about_a_power_that_is_cut_off_at_zero():
    domain = {x: sp.Interval(0, 1), a: sp.Interval(1, 2)}
    assert bk.prove_claim(sp.Max(0, x) ** a <= 1, domain).status == "proved"
    assert bk.prove_claim(sp.Max(0, x) ** a > 0, domain).status == "refuted"


def test_a_branch_is_differentiated_only_away_from_its_switch():
    slope = sp.Eq(sp.Derivative(sp.acot(x), x), -1 / (1 + x**2))
    assert bk.prove_claim(slope, {x: sp.Interval.open(0, 1)}).status == "proved"
    flat = sp.Eq(sp.Derivative(sp.Piecewise((0, x < 0), (1, True)), x), 0)
    assert bk.prove_claim(flat, {x: sp.Interval.open(0, 1)}).status == "proved"
    for extent in sp.Interval(0, 1), sp.Reals:
        assert bk.prove_claim(flat, {x: extent}, effort=0.2).status == "unknown"


def test_a_face_of_the_simplex_counts_where_it_lies_inside_the_domain():
    def flat_where_x_is_zero(extent):
        domain = {x: extent, y: sp.Interval.open(-1, sp.oo), a: sp.Reals}
        return bk.Potential("faced", x**2 / (1 + y) + x**2, domain=domain)

    narrow, wide = map(flat_where_x_is_zero, (sp.Interval.open(0, sp.oo), sp.Reals))
    assert status(wide, "strict_properness") != "proved"
    text = bk.prove(narrow, "strict_properness").certificate
    assert certificate.replay(narrow.problem, text)["strict_properness"].holds
    with pytest.raises(Rejected, match=r"^strict_properness: the sign"):
        certificate.replay(wide.problem, text)


@pytest.mark.parametrize(
    ("elsewhere", "own"),
    [(x / a > 0, -1), (x**a > 0, -1), (sp.exp(x) > 1, -1), (x > 0, sp.Max(a, 1))],
    ids=str,
)
def test_a_kernel_may_not_hide_a_value_of_its_own_at_zero(elsewhere, own):
    formula = sp.Piecewise((sp.exp(-x), elsewhere), (own, True))
    with pytest.raises(bk.DeclarationError, match="remove that branch"):
        bk.Kernel("dotted", formula, distance=x, params={a: sp.Interval.open(0, sp.oo)})


def test_a_mass_that_may_be_infinite_is_not_normalised_by_a_proof():
    chirp = bk.Kernel("chirp", sp.sin(x**2) / (1 + x), distance=x)
    assert status(chirp, "normalization") == "unknown" and chirp.integrable is None
    known = {"definedness": bk.prove(chirp, "definedness")["definedness"].theorem}
    with pytest.raises(Rejected, match="growth at an end"):
        establish(chirp.problem, "normalization", [[None]], known)


def test_a_law_about_an_infinite_potential_says_so():
    pole, bump = (bk.Kernel("k", formula, distance=x) for formula in (1 / x, sp.exp(-x)))
    assert "pole at zero" in bk.prove(pole, "mmd")["mmd"].reason
    assert not bk.prove(bump, "mmd")["mmd"].reason


@pytest.mark.parametrize("order", [2, 3])
def test_a_determinant_of_a_fixed_order_keeps_its_sign(order):
    X = sp.MatrixSymbol("X", order, order)  # SymPy takes (-2)**order out of the determinant
    negative, positive = (
        bk.Potential("barrier", -sp.log(sp.det(-2 * X)), domain={X: extent})
        for extent in (bk.NegativeDefinite, bk.PositiveDefinite)
    )
    assert status(negative) == "proved"
    assert status(positive) == ("refuted" if order % 2 else "proved")
    [profile] = negative.profiles
    assert profile.formula.subs(profile.variable, -3) == -sp.log(6)


def test_an_order_is_whole_and_a_logarithm_keeps_its_base():
    X = sp.MatrixSymbol("X", 2 * a, 2 * a)
    even = bk.Potential("barrier", -sp.log(sp.det(X)), domain={X: bk.NegativeDefinite})
    assert status(even) == "proved"
    halving = -sp.log(sp.det(X), sp.S.Half, evaluate=False)
    with pytest.raises(bk.DeclarationError, match="not supported"):
        bk.Potential("barrier", halving, domain={X: bk.PositiveDefinite})


@pytest.mark.parametrize("where", [x + a <= 0, sp.Eq(x + (3 * a - 1) ** 2, 0)], ids=str)
def test_a_kernel_may_not_hide_a_value_at_zero_for_one_parameter(where):
    formula = sp.Piecewise((-1, where), (sp.exp(-x), True))
    with pytest.raises(bk.DeclarationError, match="remove that branch"):
        bk.Kernel("dotted", formula, distance=x, params={a: sp.Interval(0, 1)})


SQUARES, POSITIVE = sp.Sum(P[k] ** 2, (k, 0, n - 1)), sp.Symbol("a", positive=True)


@pytest.mark.parametrize(
    ("kind", "rule", "params", "message"),
    [
        ("score", (2 * n - 3) * sp.log(P[i]) + 2 * P[i] - SQUARES, [n], "n has two meanings"),
        ("score", sp.Abs(POSITIVE) * sp.log(x), [a], "a is assumed not to be negative"),
        ("cross_entropy", -x * sp.log(y) + y * sp.sqrt((x - 1) ** 2) / (x - 1), [], "linear"),
    ],
)
def test_a_rule_is_not_read_as_another(kind, rule, params, message):
    ranges = dict.fromkeys(params, sp.Interval(-1, 9))
    with pytest.raises(bk.DeclarationError, match=message):
        getattr(bk.Potential, f"from_{kind}")("rule", rule, params=ranges)


def test_a_score_may_not_jump_where_a_sum_meets_its_bound():
    def bounded(switch):
        """Brier's potential, with 0 as the bound of a sum that only its score uses."""
        total = sp.Sum((P[k] ** 2 - P[k] + sp.Rational(3, 16)) ** 2, (k, 0, n - 1))
        extra = switch(total) * (P[i] ** 2 - sp.Sum(P[k] ** 3, (k, 0, n - 1)))
        problem = bk.Potential.from_score("rule", 2 * P[i] - SQUARES + extra).problem
        plan = summed_search.definedness(problem, prover := Ordering((), 50_000, False))
        plan["bounds"][0][-1][0] = [ZERO, [HALF], None]
        return first_proved(partial(summed.cases, problem), [plan], prover, "")

    assert bounded(sp.sqrt)
    with pytest.raises((Rejected, Open)):
        bounded(lambda total: sp.Piecewise((-50, sp.Eq(total, 0)), (0, True)))


def test_a_range_of_an_unused_symbol_is_not_empty():
    assert bk.prove_claim(a <= y, {x: sp.Interval(a, y)}).status == "proved"
    assert bk.prove_claim(a < y, {x: sp.Interval(a, y)}).status == "refuted"


def test_a_name_in_a_claim_has_one_meaning():
    array = sp.IndexedBase("x")
    with pytest.raises(bk.DeclarationError, match="two keys of domain are named x"):
        bk.prove_claim(x >= 0, {x: sp.Interval(0, 1), array: sp.Interval(-1, 1)})
    with pytest.raises(bk.DeclarationError, match="differing numbers of indices"):
        bk.prove_claim(x * array[0] >= 0, {x: sp.Interval(0, 1)})
