"""Each rule accepts a true claim and rejects a false one."""

import copy
import dataclasses
import json
import pickle
import random

import mpmath as mp
import pytest
import sympy as sp
from prover_oracle import declare, inside, value

import bregkit as bk
from bregkit.symbolic.checker import certificate
from bregkit.symbolic.checker.arithmetic.cells import Cell, Range
from bregkit.symbolic.checker.arithmetic.functions import exp, log
from bregkit.symbolic.checker.arithmetic.intervals import NONNEGATIVE, POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import (
    HALF,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    PI,
    ZERO,
    call,
    number,
    variable,
)
from bregkit.symbolic.checker.laws import Derivation, Law
from bregkit.symbolic.checker.propositions import Property
from bregkit.symbolic.checker.scalar import limits, signs, solver
from bregkit.symbolic.checker.scalar.definedness import Arc
from bregkit.symbolic.checker.scalar.inverse import THETA, round_trip
from bregkit.symbolic.checker.scalar.laws import LAWS
from bregkit.symbolic.checker.scalar.lemmas import LEMMAS
from bregkit.symbolic.checker.steps import Rejected, replaying
from bregkit.symbolic.checker.theorem import Theorem, establish, refute
from bregkit.symbolic.expressions import to_sympy

x, u, a = map(variable, "xua")


def on(lo, hi):
    return Cell((Range("x", number(lo), number(hi)),))


LINE, HALF_LINE, UNIT = on(MINUS_INFINITY, INFINITY), on(0, INFINITY), on(0, 1)
CONTINUITY = {"rule": "continuity"}


def rewrite(to, then=None):
    return {"rule": "rewrite", "to": to, "then": then}


def monotone(end="lo", **changes):
    plan = {"rule": "monotone", "variable": "x", "from": end, "limit": CONTINUITY}
    return plan | {"slope": None, "start": None} | changes


def split(at, below=None, above=None, **more):
    return {
        "rule": "split",
        "variable": "x",
        "at": number(at),
        "below": below,
        "above": above,
        **more,
    }


def compare(function, left, right):
    return {"rule": "compare", "function": function, "left": left, "right": right, "then": None}


def named(value, lo, hi, to, name="u"):
    ends = {"lo": number(lo), "hi": number(hi)}
    return {"rule": "generalise", "variable": name, "value": value, **ends, "to": to, "then": None}


def boxes(*cuts):
    return {"rule": "subdivide", "signs": [1], "cuts": list(cuts)}


def z3(term, cell, wanted):
    return {"rule": "z3", "signs": sorted(wanted), "query": solver.query(term, cell, wanted)}


SQUARE, SINE = x**2 - 2 * x + 1, {"rule": "lemma", "name": "sine", "at": x}
PARTS, CUT = {"rule": "parts", "parts": [None, None]}, ["x", HALF]
TRUE = [
    (x**2 + 1, LINE, POSITIVE, None),
    (SQUARE, LINE, NONNEGATIVE, rewrite((x - 1) ** 2)),
    (x * exp(x), HALF_LINE, POSITIVE, PARTS),
    (exp(x) - exp(0), HALF_LINE, POSITIVE, compare("exp", x, ZERO)),
    (x * call("atan", x), LINE, NONNEGATIVE, split(0)),
    (exp(x) - 1 - x, HALF_LINE, POSITIVE, monotone()),
    (exp(x) - 1, HALF_LINE, POSITIVE, named(exp(x), 1, INFINITY, u - 1)),
    (call("sin", x), on(0, 3), POSITIVE, SINE),
    (x**2 - x + HALF, UNIT, POSITIVE, boxes(CUT, None, None)),
    (SQUARE, LINE, NONNEGATIVE, z3(SQUARE, LINE, NONNEGATIVE)),
]
FALSE = {
    "intervals: a zero": (x**2, LINE, POSITIVE, None),
    "rewrite: not equal": (SQUARE - 1, LINE, NONNEGATIVE, rewrite((x - 1) ** 2)),
    "rewrite: equal on one side only": (-x, LINE, NONNEGATIVE, rewrite((x**2) ** HALF)),
    "rewrite: through a logarithm": (-x, LINE, POSITIVE, rewrite(exp(log(-x)))),
    "rewrite: a stray variable": (x, LINE, POSITIVE, rewrite(x + 0 * exp(u))),
    "parts: a negative factor": (x * exp(x), LINE, POSITIVE, PARTS),
    "parts: opposite signs": (1 - x, HALF_LINE, POSITIVE, PARTS),
    "parts: one left out": (x * exp(x), HALF_LINE, POSITIVE, PARTS | {"parts": [None]}),
    "parts: of a function": (log(x), HALF_LINE, POSITIVE, PARTS | {"parts": [None]}),
    "parts: an odd power": (x**3, LINE, NONNEGATIVE, PARTS | {"parts": [None]}),
    "compare: not monotone": (call("sin", x), HALF_LINE, POSITIVE, compare("sin", x, ZERO)),
    "compare: decreasing": (call("erfc", x) - 1, HALF_LINE, POSITIVE, compare("erfc", x, ZERO)),
    "compare: another term": (exp(x) - 2, HALF_LINE, POSITIVE, compare("exp", x, ZERO)),
    "split: the cut is left out": (x**2, LINE, POSITIVE, split(0)),
    "split: zero on the cut": (x**2, LINE, POSITIVE, split(0, on=None)),
    "split: outside the range": (x - 2, UNIT, NONNEGATIVE, split(2)),
    "split: one side false": (x, LINE, NONNEGATIVE, split(0)),
    "monotone: a negative start": (exp(x) - 2 - x, HALF_LINE, POSITIVE, monotone()),
    "monotone: the wrong end": (x - 1, UNIT, POSITIVE, monotone("hi")),
    "monotone: not monotone": (call("sin", x), HALF_LINE, NONNEGATIVE, monotone()),
    "monotone: constant, so not strict": (x - x, UNIT, POSITIVE, monotone()),
    "monotone: another range moves with it": (
        x - u,
        UNIT.with_range("u", ZERO, 2 * x),
        POSITIVE,
        monotone(),
    ),
    "generalise: outside its bounds": (
        exp(x) - 1,
        LINE,
        POSITIVE,
        named(exp(x), 1, INFINITY, u - 1),
    ),
    "generalise: another term": (
        exp(x) - 2,
        HALF_LINE,
        POSITIVE,
        named(exp(x), 1, INFINITY, u - 1),
    ),
    "generalise: an old name": (x, LINE, POSITIVE, named(exp(x), 0, INFINITY, x, "x")),
    "generalise: an empty range": (x, LINE, POSITIVE, named(x, INFINITY, INFINITY, u)),
    "lemma: outside its range": (call("sin", x), on(0, 4), POSITIVE, SINE),
    "lemma: another term": (call("cos", x), on(0, 3), POSITIVE, SINE),
    "subdivide: a bad box": (x**2 - x + HALF**2, UNIT, POSITIVE, boxes(CUT, None, None)),
    "subdivide: a box left out": (HALF - x + HALF**3, UNIT, POSITIVE, boxes(CUT, None)),
    "subdivide: a cut outside": (x - 2, UNIT, POSITIVE, boxes(["x", number(3)], None, None)),
    "z3: a zero": (SQUARE, LINE, POSITIVE, z3(SQUARE, LINE, POSITIVE)),
    "z3: another query": (x, LINE, NONNEGATIVE, z3(SQUARE, LINE, NONNEGATIVE)),
    "no such rule": (x, LINE, POSITIVE, {"rule": "trust me"}),
}


@pytest.mark.parametrize("claim", TRUE, ids=lambda c: c[3]["rule"] if c[3] else "intervals")
def test_a_sign_rule_accepts(claim):
    with replaying():
        assert signs.show(*claim).values["signs"] <= claim[2]


@pytest.mark.parametrize("case", FALSE)
def test_a_sign_rule_rejects(case):
    with pytest.raises(Rejected), replaying():
        signs.show(*FALSE[case])


def test_every_rule_has_both_kinds_of_test():
    assert {proof["rule"] if proof else "intervals" for *_, proof in TRUE} == set(signs.RULES)
    assert {case.partition(":")[0] for case in FALSE} >= set(signs.RULES)
    assert {case.partition(":")[0] for case in NO_LIMITS} == set(limits.RULES)


def parts(*proofs):
    return {"rule": "parts", "parts": list(proofs)}


def lhopital(top, bottom, forms=1):
    both = [CONTINUITY, CONTINUITY]
    plan = {"rule": "lhopital", "top": top, "bottom": bottom, "forms": [both] * forms}
    return plan | {"ends": both, "nonzero": None}


NO_LIMITS = {
    "continuity: a pole": (call("sin", x) / x, UNIT, 1, CONTINUITY),
    "continuity: 0 to the 0": (x**x, UNIT, 1, CONTINUITY),
    "continuity: at infinity": (exp(-x), HALF_LINE, -1, CONTINUITY),
    "parts: 0·∞": (x * log(x), UNIT, 1, parts(None, parts(None))),
    "parts: ∞ - ∞": (x - x, HALF_LINE, -1, parts(None, parts(None, None))),
    "parts: 0 to the 0": (x**x, UNIT, 1, parts(None, None)),
    "parts: 1 to the ∞": ((1 + x) ** (1 / x), UNIT, 1, parts(CONTINUITY, parts(None, None))),
    "parts: a wave": (call("sin", x), HALF_LINE, -1, parts(None)),
    "parts: an exponent of either sign": (
        x**a,
        Cell((Range("a", -ONE, ONE), UNIT["x"])),
        1,
        parts(None, None),
    ),
    "rewrite: not equal": (call("sin", x) / x, UNIT, 1, rewrite(x, None)),
    "near: outside the range": (x + 1, UNIT, 1, {"rule": "near", "at": -ONE, "then": CONTINUITY}),
    "lhopital: not 0/0": (exp(x) / x, UNIT, 1, lhopital(exp(x), x)),
    "lhopital: one step too many": (x / (1 + x), UNIT, 1, lhopital(x, 1 + x)),
    "lhopital: another quotient": (call("sin", 2 * x) / x, UNIT, 1, lhopital(call("sin", x), x)),
    "lhopital: still zero below": (x / x**2, UNIT, 1, lhopital(x, x**2)),
}


@pytest.mark.parametrize("case", NO_LIMITS)
def test_a_limit_rule_rejects(case):
    term, cell, side, proof = NO_LIMITS[case]
    with pytest.raises(Rejected), replaying():
        limits.limit(term, limits.Approach(cell, "x", side), proof)


@pytest.mark.parametrize(
    ("term", "cell", "side", "proof", "expected"),
    [
        (call("sin", 2 * x) / x, UNIT, 1, lhopital(call("sin", 2 * x), x), 2),
        ((1 - call("cos", x)) / x**2, UNIT, 1, lhopital(1 - call("cos", x), x**2, 2), sp.S.Half),
        (1 / x, on(-1, 0), -1, parts(None, None), -sp.oo),
        (call("atan", x), LINE, 1, parts(None), -sp.pi / 2),
    ],
)
def test_a_limit_rule_accepts(term, cell, side, proof, expected):
    with replaying():
        assert to_sympy(limits.limit(term, limits.Approach(cell, "x", side), proof)[0]) == expected


@pytest.mark.parametrize("name", LEMMAS)
def test_a_lemma_holds_in_mpmath(name):
    lemma, rng = LEMMAS[name], random.Random(name)
    with mp.workdps(60):
        lo, hi = (value(to_sympy(end), {}) for end in lemma.range[1:])
        points = [inside(lo, hi, rng, 1.5) for _ in range(40)]
        assert all(value(to_sympy(lemma.gap), {"u": point}) > 0 for point in points)


def test_the_bounds_on_binets_integrand_are_themselves_proved():
    # 1/2 < g < min(1, 1/2 + t/12) gives the polygamma lemmas; each gap is the curvature below.
    from bregkit.symbolic.search.goals import goal
    from bregkit.symbolic.search.prover import Prover

    g = 1 / (1 - exp(-x)) - 1 / x
    for gap in (g - HALF, 1 - g, HALF + x / 12 - g):
        with replaying():
            signs.show(gap, HALF_LINE, POSITIVE, Prover().complete(goal(gap, HALF_LINE, POSITIVE)))


@pytest.mark.parametrize(
    ("formula", "cell", "proof"),
    [
        (x**3 / 3, on(MINUS_INFINITY, 0), {"inverse": THETA**HALF}),
        (x**3 / 3, HALF_LINE, {"inverse": -(THETA**HALF), "rising": None}),
        (x**4 / 4, LINE, {"inverse": THETA ** (ONE / 3)}),
        (exp(x), LINE, {"inverse": x}),
        (exp(x), LINE, {"inverse": 2 * log(THETA), "rising": None}),
        (-call("cos", x), on(PI / 2, 3), {"inverse": call("asin", THETA)}),
        (
            x**3 / 3,
            LINE,
            {"at": ZERO, "below": {"inverse": -(THETA**HALF)}, "above": {"inverse": THETA**HALF}},
        ),
    ],
)
def test_a_wrong_branch_of_the_inverse_is_rejected(formula, cell, proof):
    with pytest.raises(Rejected), replaying():
        round_trip(Arc(cell, formula), proof)


def point(**values):
    return {name: number(v) for name, v in values.items()}


def beside(way):
    return {"from": way, "width": HALF, "limit": CONTINUITY}


@pytest.mark.parametrize(
    ("law", "potential", "witness"),
    [
        ("convexity", declare("x**2"), {"at": {}, **point(p=2, q=1)}),
        ("convexity", declare("x"), {"at": {}, **point(p=2, q=1)}),
        ("strict_convexity", declare("x**2"), {"at": {}, **point(p=1, q=1)}),
        ("convexity", declare("x**3"), {"at": {}, **point(p=-2, q=-1)}),
        ("convexity", declare("a*x**2", a="(0, 1)"), {"at": point(a=-1), **point(p=2, q=1)}),
        ("strict_convexity", declare("a*x**2", a="(0, 1]"), {"at": point(a=0), **point(p=2, q=1)}),
        (
            "convexity",
            declare("Piecewise((2*x - 2, Eq(x, 1)), ((x - 1)**2, True))"),
            {"at": {}, **point(p=2, q=1)},
        ),
        ("definedness", declare("log(x)"), {"at": point(x=1)}),
        ("definedness", declare("log(x)"), {"at": point(x=-1)}),
        ("definedness", declare("sin(x)/x", "-1"), {"at": point(x=0)}),
        ("definedness", declare("Piecewise((1, x < 1), (x, x > 1))"), {"at": point(x=1)}),
        (
            "definedness",
            declare("Abs(x - 1)"),
            {"at": point(x=1), "variable": "x", "limits": [beside("above"), beside("below")]},
        ),
    ],
)
def test_a_false_witness_is_rejected(law, potential, witness):
    with pytest.raises(Rejected):
        refute(potential.problem, law, witness)


def test_only_the_checker_makes_theorems():
    theorem = bk.prove(declare("x**2"), only=["convexity"])["convexity"].theorem
    with pytest.raises(TypeError):
        Theorem("convexity", theorem.proposition, None, (), None, object())
    with pytest.raises(TypeError):
        type("Forged", (Theorem,), {})
    with pytest.raises((TypeError, ValueError)):
        dataclasses.replace(theorem, law="strict_convexity")
    with pytest.raises(Rejected, match="definedness is not proved"):
        establish(declare("-x**2").problem, "convexity", theorem.evidence, theorem.lineage())


def test_no_caller_can_bring_or_change_the_laws():
    cap = declare("-x**2")
    anything = Law((Property.CONVEX,), (), lambda *_: Derivation([]))
    with pytest.raises(TypeError):
        establish(cap.problem, "convexity", None, {}, {"convexity": anything})
    with pytest.raises(TypeError):
        cap.laws["convexity"] = anything
    caseless = type("Caseless", (type(cap.problem),), {"faces": lambda _: []})
    with pytest.raises(TypeError, match="no laws for a Caseless"):
        establish(caseless(**vars(cap.problem)), "definedness", [], {})


def test_a_premise_cannot_be_emptied_from_outside():
    cap = declare("-x**2")
    defined = bk.prove(cap, "definedness")["definedness"].theorem
    defined.result.clear()
    with pytest.raises(Rejected):
        establish(cap.problem, "convexity", [], {"definedness": defined})


def test_a_pickled_theorem_is_checked_again():
    theorem = bk.prove(declare("12345*x**2"), "convexity")["convexity"].theorem
    assert pickle.loads(pickle.dumps(theorem)).proposition == theorem.proposition
    stored = pickle.dumps(theorem, protocol=0)
    with pytest.raises(Rejected):
        pickle.loads(stored.replace(b"I12345\n", b"I-12345\n"))


TSALLIS = "(x**a - x)/(a*(a - 1))"
KINK = "Piecewise((x**2, x < 1), (2*x**2 - 1, True))"


def certify(potential, law="strict_convexity"):
    return bk.prove(potential, only=[law])[law].certificate


@pytest.mark.parametrize("law", LAWS)
def test_no_law_transfers_to_a_potential_for_which_it_is_false(law):
    text = certify(good := declare("x*log(x)"), law)
    assert certificate.replay(good.problem, text)[law].holds
    bad = declare("x*log(x)", "-1") if law == "definedness" else declare("-x*log(x)")
    with pytest.raises(Rejected):
        certificate.replay(bad.problem, text)


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        (declare("x**3"), declare("x**3", "-1")),
        (declare("x**2"), declare("x")),
        (declare("a*x**2", a="(0, 1)"), declare("a*x**2", a="[0, 1)")),
        (declare("a*x**2", a="[1, 2)"), declare("a*x**2", a="[0, 2)")),
        (declare("exp(x) - a*x**3/6", a="(0, E)"), declare("exp(x) - a*x**3/6", a="(0, 2.72)")),
        (declare("1/x**2"), declare("1/x**2", "-oo")),
        (declare(KINK), declare("Piecewise((x**2, x < 1), (x**2/2 + 1/2, True))")),
        (declare(KINK), declare("Piecewise((x**2, x < 1), (2*x**2, True))")),
        (declare(KINK), declare("Piecewise((x**2, x < 1), (5, Eq(x, 1)), (2*x**2 - 1, True))")),
        (declare("Max(x*log(x), exp(-x))"), declare("Min(x*log(x), exp(-x))")),
        (
            declare("x**2 + a*Max(x*log(x), exp(-x))", a="(0, 1)"),
            declare("x**2 + a*Max(x*log(x), exp(-x))", a="(-1, 1)"),
        ),
        (declare(TSALLIS, a="(0, oo)"), declare("(x**a - x/2)/(a*(a - 1))", a="(0, oo)")),
    ],
    ids=lambda p: f"{p.formula} on {p.interval} {p.params}",
)
def test_a_certificate_does_not_stretch(good, bad):
    assert certificate.replay(good.problem, certify(good))["strict_convexity"].holds
    with pytest.raises(Rejected):
        certificate.replay(bad.problem, certify(good))


def nodes(tree):
    """(container, key) for every part of a JSON tree."""
    if isinstance(tree, dict | list):
        for key in tree if isinstance(tree, dict) else range(len(tree)):
            yield tree, key
            yield from nodes(tree[key])


def mutants(text, chosen, change):
    document = json.loads(text)
    for index, (holder, key) in enumerate(nodes(document["laws"])):
        if chosen(holder, key):
            mutant = copy.deepcopy(document)
            change(*list(nodes(mutant["laws"]))[index])
            yield json.dumps(mutant)


def drop(holder, key):
    del holder[key]


def negate(holder, key):
    holder[key] = {"term": ["mul", "-1", holder[key]["term"]]}


MUTATIONS = {
    "a dropped case": (lambda h, k: k in ("below", "on", "above"), drop),
    "a dropped piece": (lambda h, k: k in ("pieces", "arcs"), lambda h, k: h[k].pop()),
    "a dropped premise": (lambda h, k: k in ("definedness", "convexity"), drop),
    "a missing side condition": (lambda h, k: k == "side", drop),
    "a flipped sign": (lambda h, k: k in ("to", "top") and h[k] != {"term": "0"}, negate),
    "a limit not taken": (lambda h, k: k == "limits" and h[k] == ["a"], lambda h, k: h[k].clear()),
    "a flipped verdict": (lambda h, k: k == "status", lambda h, k: h.update(status="refuted")),
}


@pytest.mark.parametrize("kind", MUTATIONS)
def test_a_mutated_certificate_is_rejected(kind):
    count = 0
    for potential in (
        declare(TSALLIS, a="(0, oo)"),
        declare("-log(sin(pi*x))", "0", "1"),
        declare(KINK),
    ):
        for text in mutants(certify(potential), *MUTATIONS[kind]):
            count += 1
            with pytest.raises(Rejected):
                certificate.replay(potential.problem, text)
    assert count


def test_no_random_mutation_proves_a_false_law_or_crashes_the_checker():
    rng = random.Random(0)
    text = certify(declare("exp(x) - a*x**3/6", "-oo", a="[0, E]"), "convexity")
    false = declare("exp(x) - a*x**3/6", "-oo", a="[0, 2.72]").problem
    for _ in range(300):
        document = json.loads(text)
        for _ in range(rng.randint(1, 3)):
            places = list(nodes(document["laws"]["convexity"]))
            (holder, key), (other, name) = rng.choice(places), rng.choice(places)
            holder[key] = rng.choice([copy.deepcopy(other[name]), None, [], "1", 0, {}])
        with pytest.raises((Rejected, certificate.Unreadable)):
            certificate.replay(false, json.dumps(document))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "not a certificate"),
        ("[]", "not a bregkit certificate"),
        ('{"bregkit_certificate": 2, "laws": {}}', "version 2"),
        ('{"bregkit_certificate": 1}', "no table"),
        ("[" * 100_000, "not a certificate"),
        ('{"term": "__import__(1)"}', "not a number"),
        ('{"term": "1e999999999"}', "not a number"),
        ('{"term": ["pow", "10", "99999999999"]}', "too many digits"),
        (" " * (certificate.MAX_BYTES + 1), "at most"),
    ],
    ids=range(9),
)
def test_text_that_is_no_certificate_is_refused(text, words):
    with pytest.raises(certificate.Unreadable, match=words):
        certificate.loads(text)
