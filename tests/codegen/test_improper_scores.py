"""A declared score is compiled only if it is proper, even where its potential is convex."""

import pytest
import sympy as sp

import bregkit as bk

q, (i, j, n) = sp.IndexedBase("q"), sp.symbols("i j n")


@pytest.mark.parametrize("score", [q[i], q[i] * sp.Sum(q[j] ** 2, (j, 0, n - 1))])
def test_an_improper_score_is_not_compiled(score):
    rule = bk.Potential.from_score("rule", score)
    assert bk.prove(rule, "convexity")["convexity"].status == "proved"
    with pytest.raises(ValueError, match="rule is not a proper score"):
        bk.compile(rule)
