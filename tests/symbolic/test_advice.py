"""The reason of an unknown law ends with a next step, and taking that step decides the law."""

import pytest
import sympy as sp

import bregkit as bk

x = sp.Symbol("x")
POSITIVE = sp.Interval.open(0, sp.oo)
BENT = sp.Piecewise((x**2, x < sp.cos(x)), (x**2 + (x - sp.cos(x)) ** 4, True))


def verdict(formula, domain, law="convexity", effort=1):
    potential = bk.Potential("f", formula, domain={x: domain})
    return bk.prove(potential, only=[law], effort=effort)[law]


@pytest.mark.parametrize(
    ("formula", "first", "words", "change"),
    [
        (
            sp.log(sp.sinh(x) / x),
            {"domain": POSITIVE, "effort": 0.001},
            "Try effort=0.01.",
            {"effort": 0.01},
        ),
        (
            -((1 + 1 / x) ** x),
            {"domain": POSITIVE, "effort": 0.02},
            "a bounded range for x",
            {"domain": sp.Interval(1, 2)},
        ),
        (
            BENT,
            {"domain": sp.Interval(0, 1), "effort": 0.1},
            "a range on which one branch holds.",
            {"domain": sp.Interval(0, sp.Rational(1, 2))},
        ),
        (
            x**3,
            {"domain": sp.Reals, "law": "three_point"},
            "leave out the witness against convexity.",
            {"domain": POSITIVE},
        ),
    ],
)
def test_following_the_advice_gives_a_proof(formula, first, words, change):
    unknown = verdict(formula, **first)
    assert unknown.status == "unknown" and words in unknown.reason
    assert verdict(formula, **first | change).status == "proved"
