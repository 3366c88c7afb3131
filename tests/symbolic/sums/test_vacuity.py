"""A claim is proved only if its hypotheses are shown to hold somewhere."""

import random

import pytest
import sympy as sp
from sympy import Eq, Ne, cos, exp, log, sin, sqrt

import bregkit as bk
from bregkit.symbolic.checker.readers import claims
from bregkit.symbolic.sums.search.points import has_point

x, y, z, t, c = sp.symbols("x y z t c")
i, j, k, n, m = sp.symbols("i j k n m", integer=True)
P, Q, R, G, K = map(sp.IndexedBase, "pqrgK")
p, q, r, g = P[i], Q[i], R[i], G[i]


def S(body):
    return sp.Sum(body, (i, 0, n - 1))


SIMPLEX = [p > 0, q > 0, r > 0, Eq(S(p), 1), Eq(S(q), 1), Eq(S(r), 1)]
TILTED = [*SIMPLEX, Eq(q, r * exp(t * g + c)), Eq(S(p * g), S(q * g))]
SOFTMAX = Eq(q, r * exp(t * g) / sp.Sum(R[j] * exp(t * G[j]), (j, 0, n - 1)))
POSSIBLE = {
    "an irrational root": [Eq(x**2, 2), x > 0],
    "a root with no closed form": [Eq(cos(x), x), Eq(y**5 + y, x)],
    "one equation twice": [Eq(x**2, 2), Eq(y**2, 2), Eq(x, y)],
    "a single point": [x >= sp.pi, x <= sp.pi, Eq((y - 1) ** 2 + z**2, 0)],
    "a narrow range": [x > 1000, x < 1000 + sp.Rational(1, 10**9), exp(y) > x],
    "a far root": [Eq(log(x), 7), Eq(y * exp(y), x)],
    "whole numbers": [Eq(2 * k + 3 * m, 13), k > 1, m > 0],
    "many outcomes": [*SIMPLEX, n >= 1000],
    "exactly many": [*SIMPLEX, Eq(n, 500)],
    "small entries": [*SIMPLEX, p <= sp.Rational(1, 100)],
    "an exponential family": TILTED,
    "far from uniform": [*TILTED, t > 0, n >= 3, S((p - q) ** 2) > 0, S((q - r) ** 2) > 0],
    "a redundant mass": [*SIMPLEX, SOFTMAX, Eq(S(q * g), 2), Ne(Q[0], R[0])],
    "a given entropy": [*SIMPLEX, Eq(-S(p * log(p)), 1)],
    "a given divergence": [*SIMPLEX, Eq(S(p * log(p / q)), 1), Eq(x, S(abs(p - q)))],
    "moments": [*SIMPLEX, Eq(S(i * p), 2), Eq(S(i**2 * p), 5)],
    "a unit vector": [Eq(S(g**2), 1), Eq(S(g), 0)],
    "a channel": [*SIMPLEX, K[j, i] > 0, Eq(sp.Sum(K[j, i], (j, 0, m - 1)), 1), m > n],
}
IMPOSSIBLE = {
    "a near miss": [Eq(cos(x) + cos(y), 2 + sp.Rational(1, 10**30))],
    "a double root, moved": [Eq(exp(x) - x, 1 - sp.Rational(1, 10**30))],
    "two roots that nearly agree": [Eq(cos(x), x), Eq(x, sp.Rational("0.73908513321516064165531"))],
    "a strict touch": [exp(x) < 1 + x],
    "no value": [Eq(x * log(y), 0), y <= 0],
    "a jump": [Eq(sp.Piecewise((x - 1, x < 0), (x + 1, True)), 0)],
    "no whole root": [Eq(k**2, 2)],
    "no whole solution": [Eq(3 * k, 3 * m + 1, evaluate=False)],
    "a root of a negative": [Eq(y, sqrt(x)), exp(x) < 1],
    "negative divergence": [*SIMPLEX, S(p * log(p / q)) < 0],
    "too much entropy": [*SIMPLEX[::3], -S(p * log(p)) > log(n)],
    "an index out of range": [Eq(S(i * p), n), *SIMPLEX[::3]],
}


@pytest.fixture
def found():
    """By the search for a point alone, without the look for a contradiction."""
    return lambda given: has_point(claims.read(sp.Symbol("w") ** 2 >= 0, {}, given), 1)


@pytest.mark.parametrize("name", POSSIBLE)
def test_a_point_is_found(found, name):
    assert found(POSSIBLE[name])


@pytest.mark.parametrize("name", IMPOSSIBLE)
def test_no_point_is_found_where_there_is_none(found, name):
    assert not found(IMPOSSIBLE[name])


def test_a_point_is_found_exactly_when_a_line_meets_a_circle(found):
    rng = random.Random(0)
    for _ in range(12):
        a, b, d = (rng.randint(1, 4) for _ in range(3))
        assert found([Eq(x**2 + y**2, 1), Eq(a * x + b * y, d)]) == (d**2 < a**2 + b**2)


def test_a_contradiction_that_is_not_seen_gives_unknown():
    verdict = bk.prove_claim(z**2 >= 0, given=[Eq(sin(x), y), Eq(cos(x), y), Eq(y, 0)])
    assert verdict.status == "unknown" and "No point was found" in verdict.reason


def test_the_advice_to_drop_a_hypothesis_works():
    given = [Eq(x**2, 2), x > 0, Eq(x**4, 4)]
    assert "follows from the others" in bk.prove_claim(x + 1 > 0, given=given).reason
    assert bk.prove_claim(x + 1 > 0, given=given[:2]).status == "proved"


def test_a_contradiction_that_takes_a_proof_is_an_error():
    with pytest.raises(bk.DeclarationError, match="no point satisfies"):
        bk.prove_claim(z**2 >= 0, given=[exp(x) < 1 + x])
