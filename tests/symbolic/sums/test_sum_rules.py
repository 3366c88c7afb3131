"""Each rule of the checker accepts a true claim and rejects a false one beside it."""

import pytest

from bregkit.symbolic.checker.arithmetic.functions import exp, log
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITY,
    ONE,
    UNDEFINED,
    ZERO,
    Term,
    number,
    variable,
    where,
)
from bregkit.symbolic.checker.statements import finite as lemmas
from bregkit.symbolic.checker.statements.vocabulary import (
    OUTCOMES,
    claim,
    dot,
    eq,
    ge,
    gt,
    i,
    j,
    k,
    le,
    lt,
    m,
    mass,
    n,
    p,
    q,
    sigma,
    simplex,
    x,
    y,
)
from bregkit.symbolic.checker.steps import Rejected, replaying
from bregkit.symbolic.checker.sums import ends, rules, witness
from bregkit.symbolic.checker.sums.abstract import f, finite, inverse, slope, smooth
from bregkit.symbolic.checker.sums.claims import Claim
from bregkit.symbolic.checker.sums.derivatives import d
from bregkit.symbolic.checker.sums.language import (
    absolute,
    delta,
    entry,
    group,
    index,
    put,
    root,
    total,
)
from bregkit.symbolic.sums.statements.table import EVERY_CLAIM

OTHER = (ZERO, m - 1)


def accepted(stated, *lines):
    try:
        with replaying():
            rules.derive(stated, lines, EVERY_CLAIM.__getitem__)
    except Rejected:
        return False
    return True


def chain(relation, *through):
    return {"rule": "chain", "claim": relation, "through": through}


def equal(left, right, given=()):
    relation = eq(left, right)
    return accepted(claim(given, relation), chain(relation, ("algebra", ZERO)))


def K(row, column):
    return entry("K", row, column)


def double(body, inner=OUTCOMES):
    return sigma(lambda i: sigma(lambda j: body(i, j), inner))


@pytest.mark.parametrize(
    ("term", "same", "other"),
    [
        (sigma(lambda i: x * p[i] + 1), x * mass(p) + n, x * mass(p) + 1),
        (double(lambda i, j: p[i] * q[j]), mass(p) * mass(q), dot(p, q)),
        (
            double(lambda i, j: K(i, j) * p[j]),
            double(lambda i, j: K(j, i) * p[i]),
            double(lambda i, j: K(i, j) * p[i]),
        ),
        (
            sigma(lambda i: sigma(lambda j: K(i, j)) ** 2),
            double(lambda i, j: K(i, j) * sigma(lambda k: K(i, k))),
            double(lambda i, j: K(i, j) ** 2),
        ),
        (double(lambda i, j: p[j], OTHER), n * sigma(p.at, OTHER), n * mass(p)),
        (sigma(lambda i: delta(i, k) * p[i]), p[k], p[j]),
        (double(lambda i, j: delta(i, j) * K(i, j)), sigma(lambda i: K(i, i)), double(K)),
        (delta(j, k) * p[j], delta(k, j) * p[k], p[k]),
        (sigma(lambda i: exp(x + p[i])), exp(x) * sigma(lambda i: exp(p[i])), exp(x + mass(p))),
        (absolute(x * y), absolute(-x) * absolute(y), x * absolute(y)),
        (root(sigma(lambda i: p[i] ** 2)) ** 2, dot(p, p), mass(p) ** 2),
        (sigma(p.at, (ONE, number(2))), p[ONE] + p[number(2)], p[ZERO] + p[ONE]),
        (d(dot(p, p), p[k]), 2 * p[k], 2 * mass(p)),
        (d(mass(p) ** 2, p[k]), 2 * mass(p), 2 * p[k]),
        (d(double(lambda i, j: K(i, j) * p[i] * q[j]), K(j, k)), p[j] * q[k], p[k] * q[j]),
        (d(sigma(lambda i: exp(x * p[i])), x), sigma(lambda i: p[i] * exp(x * p[i])), ZERO),
    ],
)
def test_the_normal_form(term, same, other):
    assert equal(term, same)
    assert not equal(term, other)


def test_a_delta_picks_only_from_its_own_range():
    outside = index("k", *OTHER)
    assert not equal(sigma(lambda i: delta(i, outside) * p[i]), p[outside])
    assert not equal(sigma(lambda i: delta(i, n) * p[i]), p[n])


def test_substitution_captures_no_index():
    row = total(j, p[i] * p[j])
    assert equal(put(row, {i: j}), p[j] * mass(p))
    assert equal(put(total(j, x * p[j]), {x: q[j]}), q[j] * mass(p))
    assert equal(put(total(j, p[j]), {p[i]: K(i, j)}), total(i, K(i, j)))


@pytest.mark.parametrize(
    ("left", "right", "enough", "too_little"),
    [
        (mass(p) / mass(p), 1, gt(p[i], 0), ge(p[i], 0)),
        (log(x * y), log(x) + log(y), gt(x, 0), gt(x * y, 0)),
        (absolute(x), x, ge(x, 0), ge(x, -1)),
        (root(x) ** 2, x, ge(x, 0), ge(x, -1)),
        (where(x, UNDEFINED, ZERO, x), x, gt(x, 0), ge(x, -1)),
        (d(f(x), x), slope(x), gt(smooth(x), 0), gt(finite(x), 0)),
        (d(log(x), x), 1 / x, gt(x, 0), lt(x, 0)),
    ],
)
def test_a_side_condition_is_needed(left, right, enough, too_little):
    assert equal(left, right, [enough, gt(y, 0)])
    assert not equal(left, right, [too_little])


@pytest.mark.parametrize("term", [d(absolute(x), x), d(mass(p), n), inverse(x), Term("oo")])
def test_what_has_no_value_is_not_even_equal_to_itself(term):
    assert not equal(term, term)


def test_a_sum_that_may_be_empty_has_no_sign():
    positive = gt(sigma(lambda i: exp(p[i]), (ONE, n - 1)), 0)
    assert accepted(Claim((ge(n, 2),), (positive,)))
    assert not accepted(Claim((ge(n, 1),), (positive,)))


def test_a_hypothesis_holds_only_in_its_scope():
    assert accepted(claim([ge(p[i], 0)], ge(mass(p), 0), ge(p[n - 1], 0)))
    assert not accepted(claim([ge(p[i], 0)], ge(sigma(p.at, OTHER), 0)))
    assert not accepted(claim([ge(p[i], 0)], ge(p[n], 0)))
    assert not accepted(claim([ge(p[i], 0)], ge(p[i + 1], 0)))
    assert not accepted(claim([ge(p[k], 0)], ge(mass(p), 0), fixed=(k,)))
    assert not accepted(claim([ge(K(i, i), 0)], ge(K(i, j), 0)))


def test_only_known_equations_are_put_in():
    relation = eq(exp(x), exp(y))
    line = chain(relation, ("equations", group(exp(y)) - group(exp(y))), ("algebra", ZERO))
    assert accepted(claim([eq(x, y)], relation), line)
    assert not accepted(claim([ge(x, y)], relation), line)


def cases(relation, on, *branches):
    return {"rule": "cases", "claim": relation, "on": on, "cases": branches}


def test_cases_must_cover_and_each_must_give_the_claim():
    relation = ge(x * absolute(x) * x, 0)
    assert accepted(claim([], relation), cases(relation, x, ("≥", []), ("<", [])))
    assert not accepted(claim([], gt(x**2, 0)), cases(gt(x**2, 0), x, (">", []), ("<", [])))
    assert not accepted(claim([], gt(x**2, 0)), cases(gt(x**2, 0), x, ("≥", []), ("<", [])))


def test_a_case_about_one_entry_says_nothing_of_the_others():
    relation = ge(p[i] * mass(p), 0)
    assert not accepted(claim([], relation), cases(relation, p[i], ("≥", []), ("<", [])))


def test_a_case_ends_with_its_branch():
    harmless = cases(ge(x**2, 0), x, ("≥", [chain(ge(x, 0))]), ("<", []))
    assert accepted(claim([], ge(x**2, 0)), harmless)
    assert not accepted(claim([], ge(x, 0)), harmless)


def lemma(name, images):
    return {"rule": "lemma", "name": name, "with": list(images.items())}


def test_a_lemma_needs_its_hypotheses():
    images = {lemmas.lo: ZERO, lemmas.hi: n - 1, lemmas.a[i]: p[i]}
    line = lemma("the bound on a single term", images)
    assert accepted(claim([ge(p[i], 0)], le(p[k], mass(p))), line)
    assert not accepted(claim([], le(p[k], mass(p))), line)
    assert not accepted(claim([ge(p[i], 0)], le(p[i], mass(p)), fixed=(i,)), line)


def test_a_lemma_takes_only_lawful_replacements():
    stated = claim([*simplex(p), gt(p[n], 0)], ge(x**2, 0))
    assert not accepted(stated, lemma("the support stays", {k: n}))
    assert not accepted(stated, lemma("the growth of exp", {x: ZERO, ONE: number(2)}))
    assert not accepted(stated, lemma("the replicator equation", {variable("t"): x}))
    assert accepted(stated, lemma("the bounds on a number", {x: p[i]}))
    assert not accepted(stated, lemma("the bounds on a number", {x: p[index("#0", *OUTCOMES)]}))


def test_a_shift_keeps_the_terms_at_the_ends():
    ahead = sigma(lambda i: p[i + 1])
    line = {"rule": "shift", "sum": ahead, "range": OUTCOMES, "by": -1}
    assert accepted(claim([], eq(ahead, mass(p) - p[ZERO] + p[n])), line)
    assert not accepted(claim([], eq(ahead, mass(p))), line)
    elsewhere = line | {"range": OTHER}
    assert not accepted(claim([], eq(ahead, sigma(p.at, OTHER) - p[ZERO] + p[m])), elsewhere)


def scalar(relation, closed, formula=None):
    face = {"ranges": [{}], "cases": {"sign": None}}
    return {
        **{"rule": "scalar", "claim": relation, "formula": formula or exp(y) - 1},
        "names": [["y", x, ZERO, INFINITY, [closed, False]]],
        "faces": [face, face | {"ranges": []}][: 1 + closed],
    }


def test_a_claim_about_numbers_needs_its_range_its_ends_and_its_formula():
    weak, strict = ge(exp(x), 1), gt(exp(x), 1)
    assert accepted(claim([ge(x, 0)], weak), scalar(weak, True))
    assert accepted(claim([gt(x, 0)], strict), scalar(strict, False))
    assert not accepted(claim([], weak), scalar(weak, True))
    assert not accepted(claim([ge(x, 0)], strict), scalar(strict, False))
    assert not accepted(claim([ge(x, 0)], strict), scalar(strict, True))
    assert not accepted(claim([ge(x, 0)], strict), scalar(strict, True, exp(y)))


@pytest.mark.parametrize(
    ("given", "then", "opened"),
    [
        ([ge(x, 0)], ge(x * log(x), -1), True),
        (simplex(p), le(sigma(lambda i: p[i] * log(p[i])), 0), True),
        ([ge(x, 0)], gt(x * log(x), -1), False),
        ([ge(x, 0), le(x, 0)], ge(x * log(x), 1), False),
        ([ge(x, 0), le(x**2, 0)], ge(x * log(x), 1), False),
        ([ge(p[i], 0), eq(mass(p), 0)], ge(log(p[k]), 1), False),
        ([ge(p[i], 0)], eq(mass(p) / mass(p), 1), False),
        ([ge(x, 0)], ge(where(x, ZERO, -ONE, x), 0), False),
    ],
)
def test_an_end_is_left_to_continuity_only_where_that_is_sound(given, then, opened):
    stated = claim(given, then)
    assert (ends.interior(stated) != stated) is opened


@pytest.mark.parametrize(
    ("size", "values", "valid"),
    [
        (2, (1, 0), True),
        (2, ("1/2", "1/2"), False),  # the claim holds
        (2, (2, -1), False),  # a hypothesis fails
        (2, (1,), False),  # a value is missing
        (1, (1, 0), True),
        (0, (), False),
    ],
)
def test_a_witness_must_meet_the_hypotheses_and_break_the_claim(size, values, valid):
    stated = claim(simplex(p), lt(dot(p, p), 1))
    at = [(n, number(size)), *((p[number(at)], number(v)) for at, v in enumerate(values))]
    try:
        with replaying():
            witness.counterexample(stated, {"conclusion": 0, "at": at})
    except Rejected:
        assert not valid
    else:
        assert valid
