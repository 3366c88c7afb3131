"""The reader refuses what has no one reading, and the checker what does not follow from it."""

import random

import pytest
import sympy as sp
from prover_oracle import declare
from sympy import Eq, Max, Piecewise, Sum, exp, log, sqrt
from verdict_fuzz import veto_off

import bregkit as bk
from bregkit.symbolic import corners
from bregkit.symbolic.checker import certificate
from bregkit.symbolic.checker.readers import grammar
from bregkit.symbolic.checker.steps import Rejected

x, y, q, r, h, a, b, w = sp.symbols("x y q r h a b w")
i, j, k, m, n = sp.symbols("i j k m n", integer=True)
P, Q, W = map(sp.IndexedBase, "pqw")
J = (j, 0, n - 1)
UNIT, RAY, POSITIVE = sp.Interval(0, 1), sp.Interval(0, sp.oo), sp.Interval.open(0, sp.oo)
SQUARES = Sum(Q[j] ** 2, J)


def status(declaration, law="convexity"):
    return bk.prove(declaration, only=[law], effort=0.2)[law].status


def refused(cause):
    return pytest.raises(bk.DeclarationError, match=cause)


def potential(formula, domain, params=None):
    return bk.Potential("example", formula, domain=domain, params=params)


def kernel(formula, params=None):
    return bk.Kernel("example", formula, distance=r, params=params)


@pytest.fixture(autouse=True)
def without_the_veto():
    """It would turn a wrong verdict into "unknown", and so hide the fault."""
    with veto_off():
        yield


X = sp.MatrixSymbol("X", n, n)
# Each way in, with a scalar term `u` in a parameter `a` put into a valid input.
ENTRANCES = {
    "separable": lambda u: potential(u * x**2, {x: UNIT}, {a: UNIT}),
    "joint": lambda u: potential(u * x**2 + y**2, {x: UNIT, y: UNIT}, {a: UNIT}),
    "summed": lambda u: potential(u * SQUARES, {Q: UNIT}, {a: UNIT}),
    "matrix": lambda u: potential(u * sp.Trace(X**2), {X: bk.Symmetric}, {a: UNIT}),
    "kernel": lambda u: kernel(u * exp(-r), {a: UNIT}),
    "score": lambda u: bk.Potential.from_score("example", u * log(q), params={a: UNIT}),
    "cross-entropy": lambda u: bk.Potential.from_cross_entropy(
        "example", -u * Sum(P[j] * log(Q[j]), J), params={a: UNIT}
    ),
    "claim": lambda u: bk.prove_claim(sp.Ge(u, 0, evaluate=False), {a: UNIT}, effort=0.1),
    "hypothesis": lambda u: bk.prove_claim(a >= 0, {a: UNIT}, [sp.Ge(u, -9, evaluate=False)]),
    "end": lambda u: potential(x**2, {x: sp.Interval(-9, u)}, {a: UNIT}),
}


class Impostor(sp.sin):
    pass


@pytest.mark.parametrize("entrance", ENTRANCES)
def test_every_kind_has_the_one_grammar(entrance):
    ENTRANCES[entrance](exp(a))
    strangers = [
        log(a + 1, 3, evaluate=False),
        Impostor(a),
        sp.Function("exp")(a),
        sp.LambertW(a, 2),
        sp.gamma(a + 1),
        sp.Wild("a") + 1,
        sp.Symbol("a", commutative=False) + 1,
        a + sp.Dummy("a"),
        Piecewise((1, sp.Contains(a, sp.Integers)), (2, True)),
    ]
    for stranger in strangers[: 5 if entrance == "end" else None]:
        with pytest.raises(bk.DeclarationError):
            ENTRANCES[entrance](stranger)


def test_a_stranger_is_found_however_deep_it_lies():
    rng = random.Random(0)
    wraps = [
        lambda u: exp(u) + a,
        lambda u: a**u,
        lambda u: Max(u, a, evaluate=False),
        lambda u: Piecewise((1, u < a), (2, True), evaluate=False),
        lambda u: Piecewise((u, a > sp.S.Half), (2, True), evaluate=False),
    ]
    for _ in range(40):
        term = sp.Function("f", real=True)(a)
        for wrap in rng.sample(wraps, 2):
            term = wrap(term)
        with refused("not supported"):
            ENTRANCES[rng.choice(sorted(set(ENTRANCES) - {"end"}))](term)


def test_the_manual_states_the_grammar(request):
    page = (request.config.rootpath / "docs" / "grammar.md").read_text()
    kinds = {kind for g in (grammar.SUMMED, grammar.MATRIX, grammar.CLAIM) for kind in g.nodes}
    built = {"Add", "Mul", "Pow", "Exp1", "Pi", "MatAdd", "MatMul", "MatPow", "MatrixFunction"}
    assert not {kind.__name__ for kind in kinds if f"`{kind.__name__}`" not in page} - built


@pytest.mark.parametrize(
    ("kind", "rule", "params", "cause"),
    [
        ("cross_entropy", -Sum(W[j] * P[j] * log(Q[j]), J), [w], "w has two meanings"),
        ("score", W[i] * log(Q[i]), [w], "w has two meanings"),
        ("score", log(Q[a]), [a], "a has two meanings"),
        ("cross_entropy", -Sum(x * log(Q[j]), J), [], "beside them x"),
        ("score", log(q) * Sum(1, J), [], "beside them q"),
        ("cross_entropy", -Sum(P[j] * log(Q[i]), J), [], "must sum over i"),
        ("score", 2 * Q[i] - 2 * SQUARES + Sum(Q[j] ** 2, (j, 1, n)), [], "all outcomes"),
        ("score", 2 * Q[i] - Sum(Q[j] ** 2, (j, 2, n + 1)), [], "all outcomes"),
        ("score", 2 * Q[i] - Sum(Q[j] ** 2, (j, 0, n**2)), [], "all outcomes"),
        ("score", 2 * Q[sp.Idx("i", 3)] - SQUARES, [], "all outcomes"),
        ("score", -Sum((sp.KroneckerDelta(j, n) - Q[j]) ** 2, J), [], "n has two meanings"),
        ("score", -Sum((sp.KroneckerDelta(i, j, (0, 1)) - Q[j]) ** 2, J), [], "leave it out"),
        ("score", 2 * Q[i] - Sum(Q[sp.Symbol("j")] ** 2, J), [], "two symbols are named j"),
        ("score", Piecewise((log(q), q > 0), (0, True)), [], "two readings at q = 0"),
        ("score", Piecewise((log(q), q < 1), (9, True)), [], "two readings at q = 1"),
        ("score", Piecewise((9, Eq(Q[i], 0)), (Q[i], True)) / sqrt(SQUARES), [], "two readings"),
        ("score", 2 * Q[i] - Sum(Piecewise((Q[j] ** 2, Q[j] > 0), (-9, True)), J), [], "two read"),
        ("cross_entropy", -x * Piecewise((log(y), y > 0), (0, True)), [], "two readings"),
    ],
    ids=str,
)
def test_a_rule_is_read_as_written_or_refused(kind, rule, params, cause):
    with refused(cause):
        getattr(bk.Potential, f"from_{kind}")("rule", rule, params=dict.fromkeys(params, POSITIVE))


def test_a_branch_at_an_end_may_repeat_the_limit():
    entropy = Piecewise((x * log(x), x > 0), (0, True))
    assert status(potential(entropy, {x: UNIT})) == "proved"
    assert status(potential(Sum(entropy.subs(x, P[j]), J), {P: UNIT})) == "proved"
    assert status(potential(entropy + y**2, {x: UNIT, y: UNIT})) == "proved"
    assert kernel(Piecewise((1, Eq(r, 0)), (sp.sin(r / h) * h / r, True)), {h: POSITIVE})
    assert kernel(Piecewise((1, r <= a - 1), (exp(a - 1 - r), True)), {a: sp.Interval(0, 3)})


DOTTED = Piecewise((x**2, x > 0), (-1, True))
TOTAL = Sum(P[j], J)


@pytest.mark.parametrize(
    ("formula", "domain"),
    [
        (DOTTED, {x: UNIT}),
        (DOTTED + y**2, {y: UNIT, x: UNIT}),
        (DOTTED.subs(x, x + y), {x: RAY, y: RAY}),
        (Sum(DOTTED.subs(x, P[j]), J), {P: UNIT}),
        (DOTTED.subs(x, TOTAL), {P: RAY}),
    ],
    ids=str,
)
def test_a_branch_at_a_closed_end_may_not_go_against_the_limit(formula, domain):
    with refused("two readings"):
        potential(formula, domain)
    assert status(potential(formula, dict.fromkeys(domain, POSITIVE))) == "proved"


@pytest.mark.parametrize("where", [a**5 + a - 1, exp(a) + a - 2, sp.cos(a) - a], ids=str)
def test_a_kernel_may_not_hide_a_value_at_a_parameter_with_no_closed_form(where):
    for condition in Eq(r, 0) & Eq(where, 0), Eq(r + where**2, 0):
        with refused("remove that branch"):
            kernel(Piecewise((-1, condition), (exp(-r), True)), {a: UNIT})


@pytest.mark.parametrize(
    "formula",
    [Piecewise((1, r < h), (0, r > h)), exp(-r) * (2 + abs(r - h) / (r - h))],
    ids=str,
)
def test_a_kernel_needs_a_value_where_it_jumps(formula):
    assert status(kernel(formula, {h: POSITIVE}), "definedness") == "refuted"
    assert (
        status(kernel(Piecewise((1, r < h), (0, True)), {h: POSITIVE}), "definedness") == "proved"
    )


def test_an_end_that_moves_is_followed_to_the_corner():
    domain = {x: sp.Interval(0, sp.oo), y: sp.Interval(0, 1 + x)}
    hinge = Piecewise((0, x + y < 1), ((x + y - 1) ** 2, True))
    assert bk.prove(bk.Potential("f", hinge, domain=domain), "convexity").as_declared
    with refused("two readings"):
        bk.Potential("f", Piecewise((5, y >= 1 + x), ((x + y) ** 2, True)), domain=domain)


def test_a_weak_pole_does_not_refute_an_integral():
    for formula in exp(-r) / sqrt(abs(r - 1)), exp(-r) * log(abs(r - 2)):
        assert status(kernel(formula), "definedness") == "refuted"
        assert status(kernel(formula), "normalization") == "unknown"
    for formula in sqrt(1 - r), exp(-r) / abs(r - 1):
        assert status(kernel(formula), "normalization") == "refuted"


@pytest.mark.parametrize("told", [{"positive": True}, {"nonzero": True}, {"integer": True}])
def test_the_assumptions_of_an_array_are_held_to_its_range(told):
    B = sp.IndexedBase(sp.Symbol("p"), **told)
    for key in B, P:
        with refused("p is assumed"):
            potential(Sum(B[j] ** 2 - abs(B[j]), J), {key: sp.Reals})


@pytest.mark.parametrize("entrance", sorted(set(ENTRANCES) - {"claim", "hypothesis"}))
def test_the_assumptions_of_a_parameter_are_held_to_its_range(entrance):
    ENTRANCES[entrance](1 + sp.Symbol("a", nonnegative=True))
    for word in "positive", "integer":
        with refused("a is assumed"):
            ENTRANCES[entrance](1 + sp.Symbol("a", **{word: True}))


def test_a_shape_is_the_range_of_the_sums():
    free, three = (sp.IndexedBase("p", shape=(length,)) for length in (n, 3))
    assert status(potential(Sum(free[j] ** 2, J), {free: UNIT})) == "proved"
    with refused("leave the shape out"):
        potential(Sum(three[j] ** 2, J), {three: UNIT})
    with refused("leave the shape out"):
        bk.prove_claim(Sum(three[j], J) <= 3, {three: UNIT})


@pytest.mark.parametrize("exponent", ["sqrt(b)", "b**(1/3)", "sqrt(b)*exp(b)", "b**(b + 1)"])
def test_a_root_of_zero_is_not_positive(exponent):
    flat = declare(f"(1 - a**({exponent}) + a + b)*x**2", "-oo", a="[0, 1]", b="[0, 1]")
    assert status(flat, "strict_convexity") != "proved"


def test_a_witness_against_strict_properness_is_on_the_simplex():
    brier = potential(Sum(P[j] ** 2, J) - 2 * TOTAL**2, {P: UNIT})
    joint = potential(x**2 + y**2 - 2 * (x + y) ** 2, {x: UNIT, y: UNIT})
    unreal = potential(Sum(P[j] ** 2, J) + sqrt(3 - 2 * TOTAL), {P: UNIT})
    for one in brier, joint, unreal:
        assert status(one) == "refuted" and status(one, "strict_properness") != "refuted"
    assert status(potential(-SQUARES, {Q: UNIT}), "strict_properness") == "refuted"


@pytest.mark.parametrize(
    "formula",
    [
        Piecewise((0, x**3 + x <= 0), (0, log(x) < 0), ((x - 1) ** 2, True)),
        Piecewise(((x - 1) ** 2, (x**3 + x > 0) & (sqrt(x) > 1)), (0, True)),
    ],
    ids=str,
)
def test_a_condition_that_is_settled_need_not_be_real(formula):
    assert status(declare(formula, "-oo")) != "refuted"
    assert status(declare(Piecewise((0, log(x) < 0), ((x - 1) ** 2, True)), "-oo")) == "refuted"


def test_a_pole_on_a_side_that_is_cut_off_refutes_nothing():
    pole = declare(x**2 * (1 + exp(-1 / a)), "-oo", a="[-1, 1]")
    text = bk.prove(pole, "definedness").certificate
    assert not certificate.replay(pole.problem, text)["definedness"].holds
    for cut in (
        Piecewise((0, a < 0), (exp(-1 / a), True)),
        Piecewise((exp(-1 / a), a >= 0), (0, True)),
    ):
        with pytest.raises(Rejected):
            certificate.replay(declare(x**2 * (1 + cut), "-oo", a="[-1, 1]").problem, text)


AMBIGUOUS = [
    ("(1 + a/(a + b)**2)*x**2", "[0, 1]"),
    ("(1 + (a - b)/(a + b))*x**2", "[0, 1]"),
    ("(1 + (a - 2)/(a + b - 4)**2)*x**2", "[2, 3]"),
    ("(1 + exp(-a/b)/b)*x**2", "[0, 1]"),
    ("(1 + a**2/(a**2 + b**2))*x**2", "(-1, 1)"),
    ("x**2 + exp(-x**2/a)/a", "[0, 1]"),
]


@pytest.mark.parametrize(("formula", "extent"), AMBIGUOUS)
def test_a_limit_that_depends_on_its_order_is_refused(formula, extent, monkeypatch):
    with refused("two readings"):
        declare(formula, "-oo", a=extent, b=extent)
    # Where the declaration misses such a point, the checker still takes no side.
    monkeypatch.setattr(corners, "ambiguous_point", lambda problem: None)
    assert status(declare(formula, "-oo", a=extent, b=extent), "definedness") != "proved"


def test_limits_that_agree_are_taken():
    both = declare("(1 + a*b/(a + b))*x**2", "-oo", a="[0, 1]", b="[0, 1]")
    assert status(both) == "proved"
    assert status(declare("a*x**2/b", a="[0, 1]", b="[0, 1]"), "definedness") == "refuted"


def test_a_determinant_of_even_order_may_not_change_sign():
    Y = sp.MatrixSymbol("Y", 2, 2)
    cancelled = sp.Trace(Y**2) + log(sp.det(Y**3)) - 3 * log(sp.det(Y))
    with refused("two readings"):
        potential(cancelled, {Y: bk.Symmetric})


@pytest.mark.parametrize(
    ("claim", "domain", "given"),
    [
        (P[k] <= TOTAL, {P: RAY}, [Eq(k, n)]),
        (P[k] <= TOTAL, {P: RAY}, [k < 0]),
        (P[k] <= TOTAL, {P: RAY}, [k**2 >= n**2]),
        (P[k] > 0, {k: (3, 1)}, []),
        (x > 2, {x: UNIT}, [x > 3]),
        (x > y, {}, [x + y > 1, x < 0, y < 1]),
        (x > 0, {}, [sp.sin(x) > 2]),
        (x > 0, {}, [exp(x) < x]),
        (x > 0, {}, [sqrt(x) < 0]),
        (x < 1, {}, [x < 0, log(x) > 0]),
        (x > 9, {x: POSITIVE}, [log(x) > x]),
        (TOTAL > 5, {P: RAY}, [Eq(TOTAL, -1)]),
        (TOTAL > 5, {P: UNIT}, [P[0] > 2]),
        (TOTAL > 5, {P: UNIT}, [n < TOTAL]),
        (TOTAL > 5, {}, [n > 1, n < 2]),
        (sp.Symbol("x", positive=True) > 1, {x: sp.Interval(-2, -1)}, []),
    ],
    ids=str,
)
def test_hypotheses_that_no_point_satisfies_are_an_error(claim, domain, given):
    with refused("no point satisfies"):
        bk.prove_claim(claim, domain, given)


def test_hypotheses_with_only_irrational_points_are_kept():
    assert bk.prove_claim(Eq(x**4, 4), {}, [Eq(x**2, 2)]).status == "proved"


def test_no_certificate_makes_a_theorem_of_a_contradiction():
    text = bk.prove_claim(P[k] <= TOTAL, {P: RAY}).certificate
    with refused("no point satisfies"):
        bk.verify_claim(text, P[k] <= TOTAL, {P: RAY}, [Eq(k, n)])


def test_a_statement_shows_all_that_is_assumed():
    statement = bk.prove_claim(P[k] <= TOTAL, {P: RAY}).statement
    for part in "n ≥ 1", "≥ 0 for each i from 0 to n - 1", "n is whole", "k is an index from 0 to":
        assert part in statement


@pytest.mark.parametrize("link", [Eq(m, n), Eq(n, m), Eq(m - n, 0), Eq(2 * n, m), n <= m], ids=str)
def test_a_default_size_does_not_narrow_a_stated_one(link):
    claim = Sum(1, (i, 0, m)) + Sum(1, (i, 0, n)) >= 4
    verdict = bk.prove_claim(claim, {}, [m >= 0, link], effort=0.2)
    assert "n ≥ 1" not in verdict.statement and verdict.status == "refuted"


@pytest.mark.parametrize(
    ("claim", "domain", "given", "cause"),
    [
        (TOTAL >= 0, {P: (0, 1)}, [], r"write sp.Interval\(0, 1\)"),
        (x**2 >= x, {x: (0, 1)}, [], r"write sp.Interval\(0, 1\)"),
        (TOTAL <= 2, {P: UNIT, n: (1, 2)}, [], r"write sp.Interval\(1, 2\)"),
        (TOTAL <= 2, {P: UNIT, j: UNIT}, [], "from its Sum"),
        (x >= 0, {sp.IndexedBase("x"): UNIT}, [], "both a number and an array"),
        (Eq(Sum(sp.KroneckerDelta(j, k, (0, 1)), J), 1), {}, [], "leave it out"),
        (P[sp.Idx("k", 3)] > 0, {k: (0, 9)}, [], "two ranges"),
        (Sum(P[sp.Idx("j", 3)], (sp.Idx("j", 3), 0, n)) > 0, {}, [], "range of its own"),
        (Sum(P[sp.Symbol("j", positive=True)], (j, -n, n)) > 0, {}, [], "j is assumed"),
        (TOTAL > 0, {}, [P[k] > 0, Eq(k, 0)], "all its values"),
    ],
    ids=str,
)
def test_no_part_of_a_claim_is_dropped(claim, domain, given, cause):
    with refused(cause):
        bk.prove_claim(claim, domain, given)


def test_the_index_of_a_sum_lends_no_assumption():
    bound = sp.Symbol("x", positive=True, integer=True)
    assert bk.prove_claim(x * Sum(bound, (bound, 1, n)) > 0).status == "refuted"


@pytest.mark.parametrize(
    ("kinked", "slope"),
    [
        (Max(y, -x) - Max(y, x), 1),
        (sp.Min(y, x) + y, 2),
        (sqrt((y + x) ** 2) - sqrt((y - x) ** 2), 2),
    ],
    ids=str,
)
def test_a_derivative_is_not_carried_to_a_kink(kinked, slope):
    claim = Eq(sp.Derivative(kinked, y), slope)
    assert bk.prove_claim(claim, {x: UNIT}, [Eq(y, 0)], effort=0.2).status != "proved"
