"""Verdicts and masses of kernels, against Gram eigenvalues and mpmath's quadrature."""

import itertools
import json

import mpmath as mp
import numpy as np
import pytest
import sympy as sp
from sympy import Max, Piecewise, cos, exp, log, oo, pi, sin, sqrt
from typer.testing import CliRunner

import bregkit as bk
from bregkit.cli import app
from bregkit.symbolic.catalogue import kernels as catalogue
from bregkit.symbolic.checker import certificate
from bregkit.symbolic.checker.radial.gram import pairs

r, h, a, b, w, d = sp.symbols("r h a b w d")
u, POSITIVE, PD = r / h, sp.Interval.open(0, oo), "positive_definiteness"
RANGES = {h: POSITIVE, a: sp.Interval.Lopen(0, 2), b: POSITIVE, w: sp.Interval(0, 1)}
AT = {h: sp.Rational(7, 10), a: sp.Rational(3, 2), b: sp.Rational(5, 2), w: sp.Rational(1, 3)}
CATALOGUE = [k for k in vars(catalogue).values() if isinstance(k, bk.Kernel)]

# formula: where it is integrable, and whether its mass needs no quadrature
DEFINITE = {
    exp(-(u**2) / 2): (True, True),
    exp(-u): (True, True),
    1 / (1 + u**2): (d < 2, True),
    1 / sqrt(1 + u**2): (False, True),
    (1 + sqrt(3) * u) * exp(-sqrt(3) * u): (True, True),
    (1 + sqrt(5) * u + 5 * u**2 / 3) * exp(-sqrt(5) * u): (True, True),
    (1 + u + 2 * u**2 / 5 + u**3 / 15) * exp(-u): (True, True),
    (1 + u**2 / (2 * b)) ** -b: (d < 2 * b, True),
    (1 + u**2 / b) ** (-(b + 1) / 2): (d < b + 1, True),
    (1 + u**a) ** -b: (d < a * b, True),
    (h**2 + r**2) ** -b: (d < 2 * b, True),
    exp(-(u**a)): (True, True),
    exp(-b * r**2): (True, True),
    2 ** -abs(r): (True, True),
    w * exp(-(u**2)) + (1 - w) * exp(-r / b): (True, True),
    w * exp(-(u**2)) + (1 - w) / (1 + u**2): ((d < 2) | sp.Eq(w, 1), True),
    1 / (1 + r): (False, True),
    1 + exp(-(r**2)): (False, True),
    exp(-(u**2)) / (1 + r**2): (True, False),
    1 / ((1 + r**2) * (2 + r**2)): (d < 4, False),
    sp.sech(u): (True, False),
    1 / (exp(u) + 2 + exp(-u)): (True, False),
    r / sp.sinh(r): (True, False),
    2 / (1 + exp(r)): (True, False),
    exp(-(r**1.5) / (1 + r**1.5)): (False, True),
    exp(-r) / (1 + r**a) + 1 / (1 + r**2) + (1 + r**2) ** -2: (d < 2, False),
    exp(-sqrt(1 + u**2)): (True, False),
    log(1 + r**2) / r**2: (d < 2, False),
    (1 + u) * exp(-u) / (1 + r**2): (True, False),
    1 / (1 + log(1 + r**2)): (False, True),
    (1 - exp(-r)) / r: (False, True),
    sp.erfc(u): (True, False),
    1 - r / sqrt(1 + r**2): (d < 2, False),
}
INDEFINITE = {
    Max(1 - u**2, 0): (True, True),
    Max(1 - u, 0): (True, True),
    Max(1 - r / 100, 0): (True, True),
    Max(1 - u**2, 0) ** b: (True, True),
    Max(1 - u**3, 0) ** 3: (True, True),
    Max(1 - u, 0) ** 4 * (4 * u + 1): (True, True),
    Piecewise((1, r <= h), (0, True)): (True, True),
    Piecewise((4 - 6 * u**2 + 3 * u**3, r < h), ((2 - u) ** 3, r < 2 * h), (0, True)): (True, True),
    Piecewise((cos(pi * u / 2), r < h), (0, True)): (True, False),
    Piecewise((exp(-(u**2)), r < 3 * h), (0, True)): (True, False),
    sp.Min(1, r**-3): (d < 3, True),
    exp(-(r**3)): (True, True),
    exp(-(r**4)): (True, True),
    exp(-(u**b)): (True, True),
    1 / (1 + r**4): (d < 4, True),
    (1 - u**2) * exp(-(u**2) / 4): (True, True),
    2 * exp(-(r**2)) - exp(-2 * r**2): (True, True),
    exp(-r) * cos(r / 2): (True, False),
    exp(-r) / r: (d > 1, True),
    cos(r): (False, True),
    exp(-2 * sin(b * r) ** 2 / h**2): (False, True),
    1 / (r * (1 + r)): (False, True),
    sin(u) / u: (False, True),
    -r: (False, True),
    1 / r: (False, True),
    -log(r): (False, True),
}
ALL = DEFINITE | INDEFINITE


def declared(formula):
    params = {p: extent for p, extent in RANGES.items() if formula.has(p)}
    return bk.Kernel("k", formula, distance=r, params=params)


def gram(kernel, at, points):
    distances = np.linalg.norm(points[:, None] - points, axis=-1)
    k = sp.lambdify(r, kernel.formula.subs(at), "mpmath")
    peak = float(kernel.at_zero.subs(at))
    return np.array([[float(k(s)) if s else peak for s in row] for row in distances])


@pytest.mark.parametrize("formula", DEFINITE, ids=str)
def test_a_proved_kernel_has_no_negative_eigenvalue(formula):
    kernel = declared(formula)
    report = bk.prove(kernel, [PD])
    assert report[PD].status == "proved" and not report[PD].queries
    assert certificate.replay(kernel.problem, report.certificate)[PD].holds
    cube = np.array([*itertools.product([0.0, 1.0], repeat=4)])
    for points in (0.3 * cube, cube, np.random.default_rng(1).normal(size=(16, 2))):
        assert np.linalg.eigvalsh(gram(kernel, AT, points)).min() > -1e-12


@pytest.mark.parametrize("formula", INDEFINITE, ids=str)
def test_a_witness_has_a_negative_quadratic_form(formula):
    kernel = declared(formula)
    verdict = bk.prove(kernel, [PD])[PD]
    assert verdict.status == "refuted"
    assert not certificate.replay(kernel.problem, verdict.certificate)[PD].holds
    found, evidence = verdict.witness, verdict.theorem.evidence
    at = {p: found[p.name] for p in kernel.params}
    if "pole" in verdict.reason:
        assert sp.limit(formula, r, 0) == oo
    elif count := sum(name.startswith("w[") for name in found):
        points = [[found[f"x[{i}, {c}]"] for c in range(found["d"])] for i in range(count)]
        weights = np.array([float(found[f"w[{i}]"]) for i in range(count)])
        assert weights @ gram(kernel, at, np.array(points, float)) @ weights < 0
    else:
        counts = pairs(*(evidence[key] for key in ("row", "axes", "corners", "edge")))
        k, spacing = formula.subs(at), sp.Rational(str(evidence["spacing"]))
        assert sum(n * k.subs(r, spacing * sqrt(s)).n(50) for s, n in counts.items()) < 0


def test_the_pairs_are_counted_as_if_the_points_were_listed():
    row, corners, edge = [2, -3, 1], 3, 5
    places = [*itertools.product(range(3), range(3), range(corners))]
    points = np.array([[i, j, *np.sqrt(edge / 2) * np.eye(corners)[c]] for i, j, c in places])
    weights = np.array([row[i] * row[j] for i, j, _ in places])
    squares = ((points[:, None] - points) ** 2).sum(-1).round()
    listed = {s: np.outer(weights, weights)[squares == s].sum() for s in np.unique(squares)}
    assert pairs(row, 2, corners, edge) == {s: total for s, total in listed.items() if total}


@pytest.mark.parametrize("formula", ALL, ids=str)
def test_the_mass_is_the_integral_exactly_where_that_is_finite(formula):
    kernel, (finite, is_closed) = declared(formula), ALL[formula]
    assert bk.prove(kernel, ["normalization"])["normalization"].status == "proved"
    assert kernel.integrable == sp.sympify(finite)
    assert kernel.mass.has(sp.Integral) != is_closed
    k = sp.lambdify(r, formula.subs(AT), "mpmath")
    knots = [0, 0.7, 1, 1.4, 2.1, 10, 100, 1e4, 1e7, 1e11, 1e16]
    for n in (1, 3):
        if kernel.integrable.subs(AT | {d: n}):
            area = 2 * mp.pi ** (n / 2) / mp.gamma(n / 2)
            true = area * mp.quad(lambda s, n=n: s ** (n - 1) * k(s), knots)
            assert float(kernel.mass.subs(AT | {d: n}).n(10)) == pytest.approx(true, rel=1e-6)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        (exp(-u), "is finite in every dimension."),
        (1 / sqrt(1 + u**2), "is infinite in every dimension, so k cannot be normalised."),
        ((1 + r**2) ** -b, "over d dimensions is finite exactly where d < 2*b."),
        (w * exp(-r) + (1 - w) / (1 + r**2), "is finite exactly where w = 1 or d < 2."),
    ],
    ids=str,
)
def test_the_verdict_says_where_the_mass_is_finite(formula, words):
    verdict = bk.prove(declared(formula), "normalization")["normalization"]
    assert verdict.status == "proved" and verdict.reason.endswith(words)


def test_a_failure_in_part_of_a_range_names_the_rest():
    kernel = bk.Kernel("k", exp(-(r**a)), distance=r, params={a: sp.Interval.Lopen(0, 3)})
    verdict = bk.prove(kernel, [PD])[PD]
    assert verdict.witness["a"] > 2 and verdict.holds_for == {a: sp.Interval.Lopen(0, 2)}


def test_a_range_that_barely_passes_the_threshold_is_refuted():
    extent = sp.Interval.Lopen(0, sp.Rational(2001, 1000))
    kernel = bk.Kernel("k", exp(-(r**a)), distance=r, params={a: extent})
    assert bk.prove(kernel, [PD])[PD].status == "refuted"


@pytest.mark.parametrize("formula", [1 / (1 - r), sqrt(1 - r**2)], ids=str)
def test_a_kernel_with_no_value_somewhere_is_refuted(formula):
    report = bk.prove(declared(formula), ["definedness", "normalization", PD])
    assert {verdict.status for verdict in report.values()} == {"refuted"}


@pytest.mark.parametrize("kernel", CATALOGUE, ids=lambda kernel: kernel.name)
def test_the_catalogue_is_as_declared(kernel):
    report = bk.prove(kernel)
    assert report.as_declared and all(v.status != "unknown" for v in report.values())
    assert ("semigroup" in report) == (kernel is catalogue.gaussian_kernel)


@pytest.mark.parametrize(
    ("formula", "is_gaussian"),
    [
        (3 * exp(-b * r**2), True),
        (exp(-(abs(u) ** 2) / 2) / sqrt(2 * pi * h**2), True),
        (2 ** -(r**2), True),
        (exp(r**2), False),
        (-exp(-(r**2)), False),
        (exp(-w * r**2), False),
        (exp(-(r**a)), False),
        (exp(-(r**2)) + exp(-2 * r**2), False),
        (Piecewise((exp(-(r**2)), r < 30), (0, True)), False),
    ],
    ids=str,
)
def test_only_a_gaussian_has_the_laws_of_gaussians(formula, is_gaussian):
    assert (
        {"semigroup", "mean_shift", "two_gaussians"} <= {*declared(formula).laws}
    ) == is_gaussian


def test_the_laws_of_gaussians_stand_alone_too():
    for name, verdict in bk.prove_laws(["semigroup", "mean_shift", "two_gaussians"]).items():
        assert bk.verify_laws(verdict.certificate)[name].holds
        assert ("has mass one" in verdict.proof) == (name != "mean_shift")


def test_the_proofs_read():
    report = bk.prove(catalogue.cauchy_kernel, [PD, "normalization"])
    assert "Schoenberg" in report[PD].proof and "completely monotone in r²" in report[PD].proof
    assert "finite only if 2 - d > 0" in report["normalization"].proof


def test_the_commands_serve_a_kernel(tmp_path):
    def run(*words):
        return CliRunner().invoke(app, [words[0], str(file), *map(str, words[1:])])

    def declare(formula, extra=""):
        head = "import sympy as sp, bregkit as bk\nr = sp.Symbol('r')\n"
        file.write_text(f"{head}k = bk.Kernel('k', {formula}, distance=r{extra})\n")

    file = tmp_path / "declared.py"
    declare("1 / sp.sqrt(1 + r**2)")
    assert run("check", "--certificates", tmp_path).exit_code == 0
    assert run("verify", tmp_path).exit_code == 0
    shown = run("show").output
    assert "mean_shift = F/W" in shown and "∂renyi_entropy/∂x[i, c]" in shown
    declare("1 / sp.sqrt(1 + r**4)")
    assert run("verify", tmp_path).exit_code == 1
    assert (failed := run("check", "--json")).exit_code == 1
    assert json.loads(failed.output)["potentials"]["k"][PD]["witness"]["d"] == "1"
    declare("1 / sp.sqrt(1 + r**4)", f", expect_refuted=[{PD!r}]")
    assert run("check").exit_code == 0
