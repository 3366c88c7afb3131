"""Each rule for kernels is given a true claim, then false ones with the same shape of evidence."""

import copy

import pytest
import sympy as sp
from sympy import Max, Piecewise, Rational, cos, exp, oo, sin

import bregkit as bk
from bregkit.symbolic.checker import certificate
from bregkit.symbolic.checker.arithmetic.cells import Cell, Range
from bregkit.symbolic.checker.arithmetic.terms import INFINITY, ONE, ZERO
from bregkit.symbolic.checker.radial.integral import moment
from bregkit.symbolic.checker.radial.monotone import monotone
from bregkit.symbolic.checker.readers.translate import to_term
from bregkit.symbolic.checker.scalar.definedness import Arc
from bregkit.symbolic.checker.steps import Rejected, replaying
from bregkit.symbolic.checker.theorem import establish, refute
from bregkit.symbolic.expressions import to_sympy

r, a, d = sp.symbols("r a d")
PD, HALF = "positive_definiteness", Rational(1, 2)
CONSTANT, POWER, NEAR = {"rule": "constant"}, {"rule": "power"}, {"rule": "continuity"}


def terms(evidence):
    if isinstance(evidence, dict):
        return {key: terms(value) for key, value in evidence.items()}
    if isinstance(evidence, list):
        return [*map(terms, evidence)]
    return to_term(sp.S(evidence)) if isinstance(evidence, sp.Expr | int) else evidence


def cell(lo=0, hi=oo):
    return Cell((Range("r", terms(lo), terms(hi)),))


def then(rule, to, proof=CONSTANT, **more):
    return {"rule": rule, "to": to, "then": proof, **more}


def parts(*proofs):
    return {"rule": "parts", "parts": [*proofs]}


def lemma(name, scale, factor):
    return {"rule": "lemma", "name": name, "scale": scale, "factor": factor}


def check_monotone(formula, proof):
    with replaying():
        return monotone(terms(formula), cell(), terms(proof))


BELL = then("logarithm", 1)  # of exp(-r²)


@pytest.mark.parametrize(
    ("formula", "proof"),
    [
        (2, CONSTANT),
        (2 / r, parts(CONSTANT, POWER)),
        (1 / (1 + r**2), then("power", 1)),
        (exp(-(r**2)), BELL),
        (exp(-(r**2)), then("slope", exp(-(r**2)), BELL)),
        (1 / r, then("mixture", 1 / r, POWER, c=2, limit=then("rewrite", r, None))),
        (sp.tanh(2 * r) / r, lemma("tanh", 2, 2)),
    ],
    ids=str,
)
def test_a_completely_monotone_term_is_accepted(formula, proof):
    assert check_monotone(formula, proof).values["f"] is terms(formula)


@pytest.mark.parametrize(
    ("formula", "proof", "fault"),
    [
        (-1, CONSTANT, "sign"),
        (r, CONSTANT, "depends on the distance"),
        (r**HALF, POWER, "sign"),
        (exp(-r), POWER, "not a power"),
        (r**-r, POWER, "depends on the distance"),
        ((1 + r**2) ** HALF, then("power", 1), "sign"),
        (1 / (1 + r**4), then("power", 1), "is not 1"),
        (1 / (1 + r**4), then("power", 2 * r**2, parts(CONSTANT, POWER)), "sign"),
        (1 / (-1 - r**-2), then("power", r**-4, POWER), "sign"),
        (1 - 1 / r, parts(parts(CONSTANT, POWER), CONSTANT), "sign"),
        (1 / r - 1, parts(POWER), "malformed"),
        (1 / (1 + 1 / r), parts(parts(POWER, CONSTANT)), "only a sum or a product"),
        (sp.sqrt(1 + 1 / r), parts(parts(POWER, CONSTANT)), "only a sum or a product"),
        (r, {"rule": "factors", "factors": [1 / r], "parts": [POWER]}, "is not"),
        (r, {"rule": "factors", "factors": [1 / r, r**2], "parts": [POWER]}, "malformed"),
        (1 - r**2, then("slope", 1), "sign"),
        (r**2, then("slope", 1), "is not 1"),
        (-exp(-(r**2)), BELL, "sign"),
        (exp(r**2), BELL, "is not 1"),
        (exp(-(r**3)), then("logarithm", 3 * r / 2, parts(CONSTANT, POWER)), "not a power"),
        (r, then("rewrite", 1 / r, POWER), "is not"),
        (-1 / r, then("mixture", 0, c=1, limit=then("rewrite", -1, None)), "boundary term"),
        (r, then("mixture", 0, c=-1, limit=then("rewrite", 1, None)), "boundary term"),
        (r, then("mixture", 0, c=r, limit=NEAR), "depends on the distance"),
        (-sp.tanh(r) / r, lemma("tanh", 1, -1), "sign"),
        (sp.tanh(r), lemma("tanh", 1, r), "depends on the distance"),
        (sp.tanh(r**2) / r**2, lemma("tanh", r, 1), "depends on the distance"),
        (sin(r) / r, lemma("tanh", 1, 1), "is not"),
    ],
    ids=str,
)
def test_a_false_claim_of_complete_monotonicity_is_rejected(formula, proof, fault):
    with pytest.raises(Rejected, match=fault):
        check_monotone(formula, proof)


def integrate(formula, *found, lo=0, hi=oo):
    proof = {"parts": [{"c": ONE} | terms(part) for part in found], "outer": []}
    with replaying():
        return moment(Arc(cell(lo, hi), to_term(formula)), to_term(d), proof)[0]


def table(rule, m=0, **constants):
    return {"rule": rule, "m": m, **constants}


def ends(envelope, far, near=None, waves=()):
    return {"rule": "ends", "envelope": envelope, "waves": [*waves], "zero": near, "infinity": far}


def ratio(m, to, proof=None):
    return {"m": m, "ratio": then("rewrite", to, proof)}


CAUCHY = table("beta", a=2, b=1, p=-1)
OF_POWER = parts(None, None)  # the limit of a power of r
BEATS, SILENT = exp(sin(r) + sin(sp.pi * r)), sin(r) ** 2 + cos(r) ** 2 - 1
NEAR_ZERO, FAR = {"hi": 1}, {"lo": 1}


def test_true_integrals_are_accepted():
    assert [*map(to_sympy, integrate(1 / (1 + r**2), CAUCHY).margins)] == [2 - d]
    assert to_sympy(integrate(r, table("power", 1), hi=1).value) == 1 / (d + 1)
    wave = ends(r**-3, ratio(-3, 1), waves=[sin(r)])
    assert [*map(to_sympy, integrate(sin(r) / r**3, wave, lo=1).margins)] == [3 - d]


@pytest.mark.parametrize(
    ("formula", "found", "limits", "fault"),
    [
        (exp(-r), [table("gamma", a=2, b=1)], {}, "is not"),
        (exp(r), [table("gamma", a=1, b=-1)], {}, "sign"),
        (exp(-1 / r), [table("gamma", a=-1, b=1)], {}, "sign"),
        (exp(-r), [table("gamma", a=1, b=1)], NEAR_ZERO, "over all distances"),
        (exp(-(r**2)), [table("gamma", a=1, b=r)], {}, "stray"),
        (r * exp(-r), [table("gamma", a=1, b=1, c=r)], {}, "stray"),
        (exp(-r), [table("gamma", a=1, b=1, c=d)], {}, "stray"),
        (1 + r**2, [table("beta", a=2, b=1, p=1)], {}, "sign"),
        (1 / (1 + r**2), [CAUCHY], FAR, "starts at zero"),
        (1 - r, [table("beta", a=1, b=1, p=1)], {"hi": HALF}, "is not"),
        (1 / (1 - r), [table("beta", a=1, b=1, p=-1)], NEAR_ZERO, "sign"),
        (1 / r, [table("power", -1)], {"lo": 1, "hi": 2}, "sign"),
        (exp(-r), [table("gamma", a=1, b=1), CAUCHY | {"c": 0}], {}, "sign"),
        (exp(-r), [table("gamma", a=1, b=1), CAUCHY, CAUCHY | {"c": -1}], {}, "may cancel"),
        (exp(-r), [], {}, "is not 0"),
        (r**-3, [ends(r**-3, ratio(-2, 1 / r, OF_POWER))], FAR, "sign"),
        (r**-3, [ends(r**-3, ratio(-4, r))], FAR, "wrong power"),
        (
            r**-3,
            [ends(r**-3, ratio(-4, r) | {"index": then("rewrite", -3, None)})],
            FAR,
            "is not -3",
        ),
        (r**-3, [ends(r**-3, None, ratio(0, r**-3, OF_POWER))], NEAR_ZERO, "wrong power"),
        (r**-3, [ends(r**-3, None, ratio(-4, r))], NEAR_ZERO, "sign"),
        (sin(1 / r) / r**3, [ends(r**-3, ratio(-3, 1), waves=[sin(1 / r)])], FAR, "stray"),
        (exp(r) / r**3, [ends(r**-3, ratio(-3, 1), waves=[exp(r)])], FAR, "a wave is"),
        (sin(r) * r**-2, [ends(r**-3, ratio(-3, 1), waves=[r * sin(r)])], FAR, "a wave is"),
        (BEATS * r**-3, [ends(r**-3, ratio(-3, 1), waves=[BEATS])], FAR, "a wave is"),
        (SILENT * r**-3, [ends(r**-3, ratio(-3, 1), waves=[SILENT])], FAR, "sign"),
        (r**-2, [ends(r**-2, {"index": then("rewrite", -2, None)})], FAR, "sign"),
        (cos(r), [ends(cos(r), {"index": NEAR})], FAR, "sign"),
    ],
    ids=str,
)
def test_a_false_integral_is_rejected(formula, found, limits, fault):
    with pytest.raises(Rejected, match=fault):
        integrate(formula, *found, **limits)


def kernel(formula, extent=None):
    return bk.Kernel("k", formula, distance=r, params={a: extent} if extent else {})


def evidence(declared, law=PD):
    return copy.deepcopy(bk.prove(declared, [law])[law].theorem.evidence)


def forge(declared, proof, law=PD):
    known = bk.prove(declared, ["definedness"])["definedness"].theorem.lineage()
    return establish(declared.problem, law, proof, known)


@pytest.mark.parametrize(
    ("formula", "good", "bad"),
    [
        (exp(-(r**a)), sp.Interval.open(0, 2), sp.Interval.open(0, Rational(2001, 1000))),
        ((1 + r**2) ** -a, sp.Interval.open(0, 1), sp.Interval.open(-1, 1)),
        (a * exp(-r) + exp(-(r**2)), sp.Interval(0, 1), sp.Interval(-1, 1)),
        (
            Piecewise((exp(-r), a < 1), (-exp(-r), True)),
            sp.Interval.open(0, 1),
            sp.Interval.Lopen(0, 1),
        ),
    ],
    ids=str,
)
def test_a_proof_does_not_outgrow_its_range(formula, good, bad):
    proof = evidence(kernel(formula, good))
    assert forge(kernel(formula, good), proof).holds
    for attempt in (proof, proof + proof[:1]):
        with pytest.raises(Rejected):
            forge(kernel(formula, bad), attempt)


@pytest.mark.parametrize(
    "formula",
    [Piecewise((exp(-r), r < 1), (0, True)), Max(exp(-r), Rational(1, 2))],
    ids=["jump", "kink"],
)
def test_monotone_pieces_do_not_make_a_monotone_kernel(formula):
    with pytest.raises(Rejected, match="not one analytic piece"):
        forge(kernel(formula), evidence(kernel(exp(-r))))


def test_monotone_parts_do_not_make_a_monotone_maximum():
    first, second = exp(-r), 1 / (2 + r**2)
    for order in (first, second), (second, first):
        with pytest.raises(Rejected, match="not one analytic piece"):
            forge(kernel(Max(first, second)), [evidence(kernel(part))[0] for part in order])


def test_a_pole_is_not_positive_definite():
    with pytest.raises(Rejected, match="pole"):
        forge(kernel(1 / r), [{"zero": OF_POWER, "monotone": POWER}])


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({}, "not negative"),
        ({"row": [0, 0]}, "not negative"),
        ({"row": [1j, 0]}, "whole numbers"),
        ({"row": [1], "corners": -1, "axes": 0}, "not positive"),
        ({"row": [1], "corners": 0.5, "axes": 0}, "whole numbers"),
        ({"corners": 2, "edge": 0}, "not positive"),
        ({"spacing": -ONE}, "not positive"),
        ({"spacing": INFINITY}, "sign"),
        ({"axes": 10**9}, "too many"),
        ({"at": {"a": 3 * ONE}}, "sign"),
        ({"at": {"a": ZERO}}, "sign"),
    ],
    ids=str,
)
def test_a_forged_witness_is_rejected(change, fault):
    witness = evidence(kernel(exp(-(r**a)), sp.Interval.Lopen(0, 3))) | {"at": {"a": 2 * ONE}}
    honest = kernel(exp(-(r**a)), sp.Interval.Lopen(0, 2))
    with pytest.raises(Rejected, match=fault):
        refute(honest.problem, PD, witness | change)


def test_a_jump_refutes_a_potential_but_not_a_kernel():
    step = Piecewise((1, r < 1), (0, True))
    potential = bk.Potential("k", step, domain={r: sp.Interval(0, oo)})
    assert bk.prove(kernel(step), ["definedness"])["definedness"].status == "proved"
    assert bk.prove(potential, ["definedness"])["definedness"].status == "refuted"
    with pytest.raises(Rejected, match="jump is allowed"):
        refute(kernel(step).problem, "definedness", evidence(potential, "definedness"))


def test_a_law_is_not_granted_without_its_premise():
    gaussian, quartic = kernel(exp(-(r**2))), kernel(exp(-(r**4)))
    text = bk.prove(gaussian, ["semigroup"]).certificate
    with pytest.raises(Rejected, match="no law named 'gaussian'"):
        certificate.replay(quartic.problem, text)
    signs = evidence(gaussian, "divergence_sign")
    with pytest.raises(Rejected, match="positive_definiteness is not proved"):
        forge(quartic, signs, "divergence_sign")
    with pytest.raises(Rejected, match="rests on what is not established"):
        forge(quartic, evidence(gaussian, "mmd") + signs, "mmd")
