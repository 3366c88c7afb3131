"""Claims whose verdict must be that of the input as typed, without the help of the veto."""

import json

import pytest
import sympy as sp
from sympy import Derivative, Eq, cbrt, exp, log, sqrt

import bregkit as bk
from bregkit.symbolic.checker import certificate
from bregkit.symbolic.checker.readers.claims import read
from bregkit.symbolic.checker.steps import Rejected
from bregkit.symbolic.checker.sums import ends
from bregkit.symbolic.checker.sums.context import Context
from bregkit.symbolic.checker.sums.laws import BY_CONTINUITY, with_powers
from bregkit.symbolic.sums import stated, verdicts

x, y, z, a, s = sp.symbols("x y z a s")
i, j, k, n = sp.symbols("i j k n", integer=True)
P, J = sp.IndexedBase("p"), (j, 0, n - 1)
UNIT, HALF_LINE, MASS = sp.Interval(0, 1), sp.Interval(0, sp.oo), sp.Sum(P[j], J)


def status(*arguments):
    return verdicts._decide(read(*arguments), 0.2).status


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (Eq(Derivative(y * x ** (y**2), y), 1), [Eq(y, 0)]),
        (Eq(Derivative(sqrt(x) * sqrt(y), y), sp.S.Half), [Eq(y, x)]),
        (Derivative(x**y, x) >= x**x, [Eq(y, x)]),
    ],
)
def test_a_derivative_that_is_zero_at_the_end_is_not_taken_for_its_limit(claim, given):
    assert status(claim, {x: sp.Interval.Lopen(0, 1)}, given) == "proved"
    assert status(claim, {x: UNIT}, given) != "proved"


def test_a_root_of_one_entry_is_differentiated_up_to_its_end():
    slope = Derivative(sp.Sum(P[j] ** sp.Rational(3, 2), J), P[k])
    assert status(slope >= 0, {P: HALF_LINE}, [Eq(MASS, 1)]) == "proved"


MEAN, SQUARE = sqrt(x) * sqrt(y), sp.Sum(sqrt(P[j]), J) ** 2


@pytest.mark.parametrize(
    "claim",
    [
        Derivative(MEAN, x) + Derivative(MEAN, y) >= 1,
        Eq(Derivative(MEAN, x) * Derivative(MEAN, y), sp.Rational(1, 4)),
        Eq(4 * Derivative(MEAN, x) * Derivative(MEAN, y), 1).subs({x: P[0], y: P[1]}),
        sp.Sum(Derivative(SQUARE, P[i]), (i, 0, n - 1)) >= n**2,
    ],
)
def test_derivatives_by_several_unknowns_are_not_carried_to_a_corner(claim):
    """At the origin each derivative of MEAN is 0, and each of SQUARE is 1."""
    inside = dict.fromkeys((x, y, P), sp.Interval.open(0, sp.oo))
    assert status(claim, inside) == "proved"
    assert status(claim, dict.fromkeys(inside, HALF_LINE)) != "proved"


def test_roots_that_are_only_added_are_differentiated_up_to_a_corner():
    total = a * sp.Sum(P[j] ** sp.Rational(3, 2), J)
    slopes = sp.Sum(Derivative(total, P[i]), (i, 0, n - 1))
    assert status(slopes >= 0, {P: HALF_LINE, a: UNIT}) == "proved"


def test_a_derivative_times_its_unknown_is_carried_to_a_corner():
    quadrant, by_x, by_y = {x: HALF_LINE, y: HALF_LINE}, Derivative(MEAN, x), Derivative(MEAN, y)
    assert status(Eq(x * by_x + y * by_y, MEAN), quadrant) == "proved"
    euler = sp.Sum(P[i] * Derivative(SQUARE, P[i]), (i, 0, n - 1))
    assert status(Eq(euler, SQUARE), {P: HALF_LINE}) == "proved"


def test_the_signs_of_derivatives_are_carried_to_a_corner():
    quadrant, by_x, by_y = {x: HALF_LINE, y: HALF_LINE}, Derivative(MEAN, x), Derivative(MEAN, y)
    assert status(by_x + by_y >= 0, quadrant) == "proved"
    assert status(1 - 4 * by_x * by_y <= 0, quadrant) != "proved"  # 0 inside, and 1 at the origin
    slopes = sp.Sum(Derivative(SQUARE, P[i]), (i, 0, n - 1))
    assert status(slopes >= 0, {P: HALF_LINE}) == "proved"


def test_a_factor_does_not_make_up_for_an_exponent_that_reaches_zero():
    """At x = 1 and y = 0 the derivative is 0, and beside it 1."""
    claim = Eq(x * Derivative((x - 1) * (x * y) ** ((x - 1) ** 2), x), 1)
    assert status(claim, {x: HALF_LINE, y: sp.Interval.Lopen(0, 1)}, [Eq(x, 1)]) == "proved"
    assert status(claim, {x: HALF_LINE, y: UNIT}, [Eq(x, 1)]) != "proved"


def _at_one(f):
    return f.subs({x: x - 1, y: y - 1})


@pytest.mark.parametrize(
    ("claim", "end"),
    [
        # Each is at least 1/2 inside, and 0 at the corner, where each derivative is 0.
        (4 * Derivative(MEAN, x) * Derivative(MEAN, y) * (1 + x) - x, 0),
        (4 * x * Derivative(_at_one(MEAN), x) * y * Derivative(_at_one(MEAN), y) - x * y + 1, 1),
        (7 * Derivative(cbrt(x) * cbrt(y) ** 2, x) * Derivative(cbrt(x) * cbrt(y) ** 2, y) ** 2, 0),
    ],
)
def test_other_factors_do_not_carry_a_derivative_to_a_corner(claim, end):
    inside = dict.fromkeys((x, y), sp.Interval.open(end, sp.oo))
    assert status(claim >= sp.S.Half, inside) == "proved"
    assert status(claim >= sp.S.Half, dict.fromkeys(inside, sp.Interval(end, sp.oo))) != "proved"


def test_one_factor_makes_up_for_one_derivative():
    by_x, by_y = Derivative(MEAN, x), Derivative(MEAN, y)
    for gap, is_rough in (x * by_x + y * by_y, False), (x * by_x * Derivative(2 * MEAN, x), True):
        claim = read(gap >= 0, {x: HALF_LINE, y: HALF_LINE})
        assert bool(ends._rough(claim.conclusions[0].gap, Context.of(claim))[0]) == is_rough


def test_a_free_index_keeps_to_the_shape_of_its_array():
    shaped, three = (sp.IndexedBase("q", shape=(length,)) for length in (n, 3))
    positive, over_m = {shaped: sp.Interval.open(0, sp.oo)}, (j, 0, sp.Symbol("m") - 1)
    assert status(shaped[k] * (n - k) > 0, positive) != "refuted"
    assert status(three[k] * (3 - k) > 0, positive) != "refuted"
    assert status(three[k] * (2 - k) > 0, positive) == "refuted"
    assert status(Eq(sp.Sum(sp.KroneckerDelta(j, k), over_m) * shaped[k], shaped[k])) == "refuted"
    assert status(shaped[k] > 0, positive) == "proved"
    assert status(shaped[k] <= sp.Sum(shaped[j], J), positive) == "proved"
    with pytest.raises(bk.DeclarationError, match="say which in domain"):
        read(shaped[k] + P[k] <= sp.Sum(P[j], over_m))
    even = sp.IndexedBase("q", shape=(sp.Symbol("n", even=True),))
    with pytest.raises(bk.DeclarationError, match="declared even"):
        read(even[k] * (n - 1) > 0, positive)
    assert status(sp.IndexedBase("q", shape=(sp.oo,))[k] > 0, positive) == "proved"


def test_a_name_does_not_excuse_dividing_by_a_sum():
    assert status(P[k] / s <= 1, {P: HALF_LINE}, [Eq(s, MASS)]) == "unknown"


def test_a_theorem_by_continuity_says_so():
    assert BY_CONTINUITY in bk.prove_claim(1 / x >= 1, {x: UNIT}).theorem.statement
    assert BY_CONTINUITY not in bk.prove_claim(x <= 1, {x: UNIT}).theorem.statement


def test_the_assumptions_of_an_unused_symbol_count():
    assert status(y > 0, {sp.Symbol("x", positive=True): sp.Interval(a, y)}) == "proved"
    assert status(a < 0, {sp.Symbol("x", negative=True): sp.Interval(a, sp.oo)}) == "proved"
    assert status(y > 0, {x: sp.Interval(a, y)}) == "refuted"


@pytest.mark.parametrize(
    "side",
    [
        sp.Mul(x, x, 1 / x, evaluate=False),
        sp.Pow(sqrt(x), 2, evaluate=False),
        exp(log(x), evaluate=False),
    ],
)
def test_an_unevaluated_part_keeps_its_need_of_a_value(side):
    claim = Eq(side, x, evaluate=False)
    assert status(claim, {x: sp.Interval(1, 2)}) == "proved"
    assert status(claim, {x: sp.Interval(-1, 2)}) != "proved"


def test_a_printed_index_is_not_a_symbol_of_the_claim():
    text = bk.prove_claim(sp.Sum(P[j] - i, J) >= 0, {P: sp.Interval(i, sp.oo)}).statement
    assert "p[j] ≥ i for each j" in text and "Σ_j (p[j] - i)" in text


def test_a_certificate_does_not_serve_contradictory_hypotheses():
    text = bk.prove_claim(z**2 >= 0).certificate
    assert bk.verify_claim(text, z**2 >= 0, given=[exp(x) > 1 + x]).holds
    with pytest.raises(bk.DeclarationError, match="no point satisfies"):
        bk.verify_claim(text, z**2 >= 0, given=[exp(x) < 1 + x])
    unseen = z**2 >= 0, None, [Eq(sp.sin(x), y), Eq(sp.cos(x), y), Eq(y, 0)]
    theorem = bk.verify_claim(text, *unseen)
    assert "may be vacuous" in stated.StatedClaim(unseen, "", 1, False).scope(theorem)


def test_a_root_read_as_a_power_still_needs_a_value():
    document = json.loads(bk.prove_claim(Eq(s, s, evaluate=False)).certificate)
    document["laws"]["claim"]["evidence"]["powers"] = True
    for power in (2, 3):
        side = sp.Pow(sqrt(s), power, evaluate=False)
        claim = read(Eq(side, side, evaluate=False), {}, [Eq(s, MASS)])
        assert with_powers(claim) != claim
        with pytest.raises(Rejected, match="sign of s"):
            certificate.replay(claim, json.dumps(document))


@pytest.mark.parametrize(
    ("total", "printed"),
    [
        (sp.Sum(P[i], (i, 0, j), J), "Σ_i Σ_(j < i + 1) p[j]"),
        (sp.Sum(P[j], (j, *sp.symbols("lo hi"))), "Σ_(lo ≤ i ≤ hi) p[i]"),
        (sp.Sum(sp.IndexedBase("i")[j], J), "Σ_j i[j]"),
    ],
)
def test_a_statement_tells_its_sums_and_their_indices_apart(total, printed):
    assert verdicts._statement(read(total >= MASS)).endswith(f"then {printed} ≥ Σ_i p[i].")
