"""The veto: its arithmetic, the misreadings that it catches, and the verdicts that it spares."""

import pickle
import random
from fractions import Fraction

import mpmath
import pytest
import sympy as sp
from sympy import Eq, Interval, Piecewise, Sum, exp, log, oo, sqrt
from typer.testing import CliRunner

import bregkit as bk
from bregkit.cli import app
from bregkit.symbolic.checker.readers import claims as reading
from bregkit.symbolic.checker.readers import validate
from bregkit.symbolic.checker.readers.matrix_language import MatrixFunction
from bregkit.symbolic.checker.steps import Rejected
from bregkit.symbolic.sums import stated
from bregkit.symbolic.veto import arithmetic, functions, matrices
from bregkit.symbolic.veto.claims import ClaimVeto
from bregkit.symbolic.veto.declarations import Veto
from bregkit.symbolic.veto.evaluator import Evaluator

x, y, a, b, p, q, r, w = sp.symbols("x y a b p q r w")
i, j, k, m, n = sp.symbols("i j k m n", integer=True)
P, Q, W = map(sp.IndexedBase, "pqw")
X, v = sp.MatrixSymbol("X", n, n), sp.MatrixSymbol("v", n, 1)
J, UNIT, POSITIVE = (j, 0, n - 1), Interval(0, 1), Interval.open(0, oo)


def value(expr, **point):
    return Evaluator(10**6).value(expr, {name: Fraction(at) for name, at in point.items()})


@pytest.mark.parametrize("name", functions.FUNCTIONS)
def test_intervals_hold_the_value_and_the_slope(name):
    rng, real = random.Random(name), sp.Symbol("x", real=True)
    formula, checked = getattr(sp, name)(real), 0
    for _ in range(8):
        at = sp.Rational(rng.randint(-99, 99), rng.choice([17, 101, 1009]))
        for ours, exact in (formula, formula), (sp.Derivative(formula, real), formula.diff(real)):
            truth = exact.subs(real, at).n(100)
            try:
                lo, hi = arithmetic.bounds(value(ours, x=Fraction(at.p, at.q)))
            except arithmetic.NotReal:
                assert not formula.subs(real, at).n(30).is_real
                continue
            margin = Fraction(1, 10**90)
            assert lo - margin <= Fraction(*sp.Rational(truth).as_numer_denom()) <= hi + margin
            assert hi - lo < Fraction(1, 10**50)
            checked += 1
    assert checked


@pytest.mark.parametrize(
    "formula",
    [
        sp.sin(x) / x,
        x * log(x),
        exp(-1000 - x) + sp.cos(x + 1) ** 2 + sp.sin(x + 1) ** 2 - 1,
        Piecewise((1, log(x - 1) < 0), (2, True)),
        sp.Derivative(abs(x), x),
        Sum(x + 1, (j, 2, 0)),
        sp.Function("exp")(x),
    ],
    ids=str,
)
def test_a_doubtful_sample_says_nothing(formula):
    with pytest.raises(ArithmeticError) as error:
        arithmetic.sign(value(formula, x=0))
    assert error.type is not arithmetic.NotReal


def test_the_callers_precision_is_neither_used_nor_changed():
    usual = value(sp.erf(x) + sp.LambertW(x), x="1/3")
    with mpmath.workdps(3):
        assert value(sp.erf(x) + sp.LambertW(x), x="1/3") == usual
        assert mpmath.mp.dps == 3


def potential(formula, domain=sp.Reals, **params):
    ranges = {sp.Symbol(name): extent for name, extent in params.items()}
    domain = domain if isinstance(domain, dict) else {x: domain}
    return bk.Potential("f", formula, domain=domain, params=ranges)


def kernel(formula, params=None):
    return bk.Kernel("f", formula, distance=r, params=params)


def retyped(declared, **typed):
    """As if a faulty reader had made this declaration from another input."""
    declared.typed = declared.typed._replace(**typed)
    return declared


SIGNED = sp.IndexedBase(sp.Symbol("p"), positive=True)
SQUARES = Sum(P[j] ** 2, J)
BRIER = 2 * Q[i] - Sum(Q[j] ** 2, J)
MISREAD = {
    "an array taken for a number": (
        lambda: bk.Potential.from_cross_entropy("f", -w * p * log(q), params={w: POSITIVE}),
        {"formula": -Sum(W[j] * P[j] * log(Q[j]), J)},
        "strict_properness",
        "was read as",
    ),
    "a score's value at zero": (
        lambda: bk.Potential.from_score("f", log(q)),
        {"formula": Piecewise((log(q), q > 0), (0, True))},
        "properness",
        "more than the truth",
    ),
    "shifted limits": (
        lambda: bk.Potential.from_score("f", BRIER),
        {"formula": BRIER - Sum(Q[j] ** 2, J) + Sum(Q[j] ** 2, (j, 1, n))},
        "properness",
        "the same entries",
    ),
    "a corner": (
        lambda: potential(x**2, b=UNIT, a=UNIT),
        {"formula": (1 - a ** sqrt(b) + a + b) * x**2},
        "semigroup",
        "was read as",
    ),
    "an assumption": (
        lambda: potential(Sum(P[j] ** 2 - P[j], J), {P: sp.Reals}),
        {"formula": Sum(SIGNED[j] ** 2 - abs(SIGNED[j]), J)},
        "convexity",
        "assumed not to be negative",
    ),
    "a condition that is not real": (
        lambda: potential(log(x)),
        {"formula": Piecewise((0, x**3 + x <= 0), (0, log(x) < 0), ((x - 1) ** 2, True))},
        "definedness",
        "has the value 0",
    ),
    "a gap between branches": (
        lambda: kernel(Piecewise((1, r < a), (0, True)), {a: POSITIVE}),
        {"formula": Piecewise((1, r < a), (0, r > a))},
        "definedness",
        "no branch applies",
    ),
    "a branch at an irrational parameter": (
        lambda: kernel(exp(-r), {a: UNIT}),
        {"formula": Piecewise((-1, Eq(r, 0) & Eq(a**5 + a, 1)), (exp(-r), True))},
        "positive_definiteness",
        "a = 0.7548",
    ),
    "a lost closed end": (
        lambda: potential(x**2 + a * x, a=Interval.Lopen(0, 1)),
        {"params": {a: UNIT}},
        "convexity",
        "leaving out",
    ),
    "a narrowed domain": (
        lambda: potential(x**2 + y**2, {x: UNIT, y: UNIT}),
        {"domain": {x: UNIT, y: sp.Reals}},
        "convexity",
        "leaving out",
    ),
    "a widened domain": (
        lambda: potential(x**3),
        {"domain": {x: POSITIVE}},
        "convexity",
        "outside",
    ),
    "a lost sign": (lambda: potential(-(x**2)), {"formula": x**2}, "convexity", "D(p‖q) = "),
    "a false jump": (
        lambda: potential(Piecewise((0, x < 0), (1 + x, True))),
        {"formula": Piecewise((0, x < 0), (x, True))},
        "definedness",
        "continuous",
    ),
    "a false lie": (
        lambda: bk.Potential.from_score("f", q),
        {"formula": log(q)},
        "properness",
        "lie earns -",
    ),
    "a false Gram form": (
        lambda: kernel(exp(-(r**4))),
        {"formula": exp(-(r**2))},
        "positive_definiteness",
        "the witness gives",
    ),
    "an entry for a trace": (
        lambda: potential(sp.Trace(X**2), {X: bk.Symmetric}),
        {"formula": Sum(X[j, j] ** 2, J)},
        "convexity",
        "was read as",
    ),
    "a matrix witness": (
        lambda: potential(sp.Trace(v.T * X.I * v), {v: sp.Reals, X: bk.NegativeDefinite}),
        {"formula": -sp.Trace(v.T * X.I * v)},
        "convexity",
        "D(p‖q) = ",
    ),
}


@pytest.mark.parametrize("case", MISREAD)
def test_a_misread_declaration_is_unknown(case):
    declare, typed, law, why = MISREAD[case]
    assert bk.prove(declare(), [law])[law].status != "unknown"
    verdict = bk.prove(retyped(declare(), **typed), [law])[law]
    assert verdict.status == "unknown" and why in verdict.reason
    assert verdict.certificate is None and verdict.witness is None and not verdict.as_declared
    assert bk.prove(retyped(declare(), **typed), [law])[law].reason == verdict.reason


@pytest.mark.parametrize(
    ("declare", "law", "why"),
    [
        (lambda: potential(log(x)), "definedness", "not real"),
        (lambda: potential(x**3), "convexity", "above its chord"),
        (
            lambda: potential((1 - a ** sqrt(b) + a + b) * x**2, b=UNIT, a=UNIT),
            "strict_convexity",
            "b = 0, a = 0",
        ),
        (lambda: potential((x - y) ** 2, {x: UNIT, y: UNIT}), "strict_convexity", "on its chord"),
        (lambda: potential(-Sum(P[j] ** 2, J), {P: UNIT}), "properness", "above its chord"),
        (lambda: potential(sp.Trace(X**3), {X: bk.Symmetric}), "convexity", "above its chord"),
        (lambda: bk.Potential.from_score("f", q), "properness", "more than the truth"),
        (lambda: kernel(exp(-(r**4))), "positive_definiteness", "Σ wᵢwⱼ"),
    ],
)
def test_a_false_proof_is_contradicted(declare, law, why):
    declared = declare()
    veto = Veto(declared.typed, declared.problem)
    assert veto.of_reading() is None and why in veto.of_proof(law)


def test_a_witness_must_show_the_law_that_it_is_given_for():
    pole = kernel(exp(-r) / sqrt(abs(r - 1)))
    evidence = bk.prove(pole, ["definedness"])["definedness"].theorem.evidence
    assert "integrable" in Veto(pole.typed, pole.problem).of_refutation("normalization", evidence)

    brier = potential(Sum(P[j] ** 2, J) - 2 * Sum(P[j], J) ** 2, {P: UNIT})
    evidence = bk.prove(brier, ["convexity"])["convexity"].theorem.evidence
    veto = Veto(brier.typed, brier.problem)
    assert "off the simplex" in veto.of_refutation("strict_properness", evidence)


@pytest.mark.parametrize(
    "declare",
    [
        lambda: potential(log(sp.sinh(x) / x) + x**2),
        lambda: potential((x**a - x) / (a - 1), Interval(0, oo), a=Interval(1, 2)),
        lambda: potential(exp(x) / sp.Integer(10) ** 200 + sp.Integer(10) ** 200 * x),
        lambda: potential(x**2 * 0.1 + abs(x - 0.3) * 1e-17 + exp(x * 2**0.5)),
        lambda: potential(exp(exp(exp(x)))),
        lambda: potential(x ** (2 + a), Interval(0, sp.pi), a=Interval(0, sp.E)),
    ],
)
def test_true_verdicts_stand(declare):
    assert bk.prove(declare(), ["strict_convexity"])["strict_convexity"].status == "proved"


def test_a_spectral_potential_is_compared_with_the_typed_formula(monkeypatch):
    read = validate.expression
    monkeypatch.setattr(validate, "expression", lambda f, *rest: read(f.subs(x**3, x**4), *rest))
    verdict = bk.prove(bk.Potential.spectral("f", x**3, domain={x: sp.Reals}), ["convexity"])
    assert verdict["convexity"].status == "unknown" and "as typed" in verdict["convexity"].reason


def test_narrower_ranges_are_vetoed_too():
    def declare():
        return potential(a * x**2, a=Interval(-1, 1))

    assert bk.prove(declare(), ["convexity"])["convexity"].holds_for == {a: UNIT}
    # It agrees at the witness, where a < 0.
    misread = retyped(declare(), formula=-abs(a) * x**2)
    verdict = bk.prove(misread, ["convexity"])["convexity"]
    assert verdict.status == "refuted" and verdict.holds_for is None


@pytest.mark.parametrize(
    ("formula", "right", "wrong"),
    [
        (1 / (1 + r**2), "d < 2", ["d <= 2", "d < 1"]),
        ((1 + r) ** (-4 * a), "d < 4*a", ["d <= 4*a", "d < 3*a", "S.true"]),
        (exp(-r) / r ** (2 * a), "d > 2*a", ["d >= 2*a", "d > 2"]),
        (exp(-(r**a)), "S.true", ["d < 5", "S.false"]),
        (sp.Max(0, 1 - r) / r, "d > 1", ["S.true"]),
    ],
    ids=str,
)
def test_the_dimensions_of_an_integral_are_sampled(formula, right, wrong):
    declared = kernel(formula, {a: Interval.Lopen(0, 1)} if formula.has(a) else None)
    veto = Veto(declared.typed, declared.problem)
    assert veto.of_integral(sp.sympify(right), "d") is None
    assert all("in dimension" in veto.of_integral(sp.sympify(c), "d") for c in wrong)


def test_wrong_dimensions_are_vetoed(monkeypatch):
    monkeypatch.setattr("bregkit.symbolic.radial.mass.where_finite", lambda *_: sp.true)
    verdict = bk.prove(kernel(1 / (1 + r**2)), ["normalization"])["normalization"]
    assert verdict.status == "unknown" and "infinite in dimension 2" in verdict.reason


def test_matrices_need_not_commute():
    """With commuting A and B, this is a sum of squares."""
    A, B = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("B", n, n)
    params = {A: bk.PositiveDefinite, B: bk.PositiveDefinite}
    declared = bk.Potential("f", sp.Trace(v.T * (A + B) * v), domain={v: sp.Reals}, params=params)
    veto = Veto(declared.typed._replace(formula=sp.Trace(v.T * A * B * v)), None)
    assert "rotated basis" in veto.of_proof("convexity")


def test_a_function_of_a_turned_matrix():
    cube = MatrixFunction(sp.Lambda(x, x**3), X)
    point = {"n": Fraction(3)} | {("X", (i,)): Fraction(i * i + 1, 3) for i in range(3)}
    point, evaluator = matrices.turned(point, ["X"], random.Random(0)), Evaluator(10**6)
    assert point["X", (0, 1)]
    assert evaluator.value(sp.Determinant(X), point) == Fraction(10, 27)
    assert evaluator.value(sp.Trace((cube - X**3) ** 2), point) == 0


def test_the_truth_is_not_guessed_where_a_weight_vanishes():
    loss = abs(a - b) * (q**2 - 2 * p * q)
    rule = bk.Potential.from_cross_entropy("f", loss, params={a: UNIT, b: UNIT})
    assert bk.prove(rule, ["properness"])["properness"].status == "proved"


def test_the_typed_input_is_kept_as_it_was_given():
    domain = {x: POSITIVE}
    declared = bk.Potential("f", x**3, domain=domain)
    domain[x] = sp.Reals
    assert pickle.loads(pickle.dumps(declared)).typed.domain == {x: POSITIVE}


@pytest.mark.parametrize(
    ("claim", "domain", "given"),
    [
        (P[k] <= Sum(P[j], J), {P: Interval(0, oo)}, [Eq(k, n)]),
        (Sum(1, (i, 0, m)) + Sum(1, (i, 0, n)) >= 4, None, [m >= 0, Eq(m, n)]),
        (Eq(Sum(sp.KroneckerDelta(j, k, (0, 0)), J), 1), {k: (0, n - 1)}, []),
        (Eq(sp.Derivative(sp.Max(y, -x) - sp.Max(y, x), y), 1), {x: UNIT}, [Eq(y, 0)]),
        (Sum(P[j] ** 2, J) <= sp.S.Half, {P: Interval.open(0, 1)}, [Eq(Sum(P[j], J), 1)]),
        (Sum(P[j], J) >= 2 * n, None, [P[i] >= 1]),
        (sqrt(x) >= -1, None, []),
    ],
    ids=str,
)
def test_a_false_claim_is_contradicted(claim, domain, given):
    assert ClaimVeto(claim, domain, given).of_proof()


@pytest.mark.parametrize(
    ("claim", "domain", "given"),
    [
        (P[k] <= Sum(P[j], J), {P: Interval(0, oo)}, [k >= 5]),
        (Sum(1, (i, 0, m)) + Sum(1, (i, 0, n)) >= 4, None, [Eq(m, n)]),
        (Sum(P[j] * log(P[j]), J) <= 0, {P: UNIT}, [Eq(Sum(P[j], J), 1)]),
        (Sum(P[j], J) >= n, None, [P[i] >= 1]),
        (P[k] <= Sum(P[j], (j, m, n)), {P: Interval(0, oo)}, [m < k]),
        (Eq(sp.Derivative(Sum(P[j] ** 3, J), P[k], P[k]), 6 * P[k]), None, []),
        (Eq(sp.sin(x) ** 2 + sp.cos(x) ** 2, 1), None, []),
    ],
    ids=str,
)
def test_a_true_claim_is_not(claim, domain, given):
    assert not any(ClaimVeto(claim, domain, given, seed=seed).of_proof() for seed in range(2))


@pytest.mark.parametrize(
    ("typed", "read", "why"),
    [
        ((x**2 > 0, {x: UNIT}, []), (x**2 > 0, {x: POSITIVE}, []), "fails at x = 0"),
        ((Sum(P[j], J) >= 0, {P: UNIT}, []), (Sum(P[j], J) >= 0, {}, []), "witness"),
        ((x >= y, {}, [x >= y + 1]), (x >= y, {}, []), "does not satisfy"),
        ((x**2 >= -1, {}, []), (x**2 >= 1, {}, []), "holds at the witness"),
        # Both are true, but the proof is of the wrong one.
        ((x**2 >= -1, {}, []), (x**2 >= -2, {}, []), "read as differing"),
        ((x**2 + 1 > 0, {}, []), (x**2 + 1 >= 0, {}, []), "other relations"),
        ((x**2 >= 0, {}, []), (x**2 >= 0, {x: UNIT}, []), "further hypothesis"),
        ((SQUARES >= 0, {}, []), (SQUARES >= 0, {}, [P[i] <= 1]), "further hypothesis"),
        ((SQUARES >= 0, {}, []), (Sum(P[j] ** 2, (j, 1, n)) >= 0, {}, []), "read as differing"),
        ((P[k] ** 2 >= 0, {k: (0, n)}, []), (P[k] ** 2 >= 0, {k: (1, n)}, []), "leaving out"),
        (
            (sp.Derivative(SQUARES, P[k]) >= 0, {P: UNIT}, []),
            (sp.Derivative(2 * SQUARES, P[k]) >= 0, {P: UNIT}, []),
            "read as differing",
        ),
    ],
)
def test_a_misread_claim_is_unknown(monkeypatch, typed, read, why):
    monkeypatch.setattr(stated, "read", lambda *_: reading.read(*read))
    verdict = bk.prove_claim(*typed)
    assert verdict.status == "unknown" and verdict.certificate is None
    assert "as typed" in verdict.reason and why in verdict.reason


def test_verify_claim_refuses_what_the_typed_claim_contradicts(monkeypatch):
    text = bk.prove_claim(x**2 > 0, {x: POSITIVE}).certificate
    monkeypatch.setattr(stated, "read", lambda *_: reading.read(x**2 > 0, {x: POSITIVE}))
    assert bk.verify_claim(text, x**2 > 0, {x: POSITIVE}).holds
    with pytest.raises(Rejected, match="fails at x = 0"):
        bk.verify_claim(text, x**2 > 0, {x: UNIT})


def test_verify_refuses_what_the_typed_input_contradicts(tmp_path):
    (tmp_path / "f.json").write_text(bk.prove(potential(x**2), ["convexity"]).certificate)
    source = (
        "import sympy as sp, bregkit as bk\n"
        "x = sp.Symbol('x')\n"
        "f = bk.Potential('f', x**2, domain={x: sp.Reals})\n"
    )
    misread = source + "f.typed = f.typed._replace(formula=-x**2)\n"
    for name, text, code in ("right", source, 0), ("misread", misread, 1):
        (file := tmp_path / f"{name}.py").write_text(text)
        done = CliRunner().invoke(app, ["verify", str(file), str(tmp_path), "--law", "convexity"])
        assert done.exit_code == code and ("disagrees" in done.output) == bool(code)


def test_a_derivative_along_an_axis_where_a_product_is_zero_is_sampled():
    mean, quadrant = sqrt(x) * sqrt(y), dict.fromkeys((x, y), Interval(0, oo))
    by_x, by_y = sp.Derivative(mean, x), sp.Derivative(mean, y)
    assert "x = 0, y = 0" in ClaimVeto(by_x + by_y >= 1, quadrant, ()).of_proof()
    assert ClaimVeto(Eq(x * by_x + y * by_y, mean), quadrant, ()).of_proof() is None


def test_samples_and_witnesses_keep_to_the_shape_of_an_array():
    shaped = sp.IndexedBase("q", shape=(n,))
    domain = {shaped: POSITIVE}
    assert ClaimVeto(shaped[k] * (n - k) > 0, domain, ()).of_proof() is None
    assert "fails" in ClaimVeto(shaped[k] * (n - k - 1) > 0, domain, ()).of_proof()
    verdict = bk.prove_claim(shaped[k + 1] <= Sum(shaped[j], J), domain)
    assert verdict.status == "unknown" and "beyond its array's shape" in verdict.reason
