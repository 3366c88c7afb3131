"""A quick, seeded run of tests/verdict_fuzz.py."""

from collections import Counter

import pytest
import verdict_fuzz as fuzz

from bregkit.symbolic.checker.readers import validate

COUNT = 8


@pytest.mark.parametrize("kind", fuzz.KINDS)
def test_no_sample_contradicts_a_verdict(kind):
    outcomes = Counter()
    for number in range(COUNT):
        source = fuzz.source_of(15, number, [kind])
        outcome, fault = fuzz.judge(source, number)
        assert fault is None, source
        outcomes[outcome] += 1
    assert outcomes["proved"] + outcomes["refuted"] >= COUNT // 3


def test_a_faulty_reader_is_found(monkeypatch):
    source = "bk.Potential('f', x**3, domain={x: Reals})"
    assert fuzz.judge(source) == ("refuted", None)
    read = validate.expression
    monkeypatch.setattr(validate, "expression", lambda given, *rest: read(given**2, *rest))
    assert fuzz.judge(source)[0] == "contradicted"
