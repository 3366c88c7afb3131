"""A quick, seeded run of tests/verdict_fuzz.py."""

from collections import Counter

import pytest
import verdict_fuzz as fuzz

from bregkit.symbolic.checker.readers import validate

DECIDED, MOST = 6, 30


@pytest.mark.parametrize("kind", fuzz.KINDS)
def test_no_sample_contradicts_a_verdict(kind):
    outcomes = Counter()
    for number in range(MOST):
        source = fuzz.source_of(15, number, [kind])
        outcome, fault = fuzz.judge(source, number)
        assert fault is None, source
        outcomes[outcome] += 1
        if outcomes["proved"] + outcomes["refuted"] == DECIDED:
            return
    pytest.fail(f"too few inputs reach a verdict: {outcomes}")


def test_a_faulty_reader_is_found(monkeypatch):
    source = "bk.Potential('f', x**3, domain={x: Reals})"
    assert fuzz.judge(source) == ("refuted", None)
    read = validate.expression
    monkeypatch.setattr(validate, "expression", lambda given, *rest: read(given**2, *rest))
    assert fuzz.judge(source)[0] == "contradicted"


def test_a_result_is_copied_after_its_cells_have_been_enclosed():
    formula, ranges = "(1 + b**(a**2))*(x**a - x)/(a - 1)", "{a: I(0, 1), b: I(0, 1)}"
    source = f"bk.Potential.spectral('f', {formula}, domain={{x: I(0, pi/2)}}, params={ranges})"
    assert fuzz.judge(source)[1] is None
