"""Verdicts on joint and summed potentials, against what is known and against numerical Hessians."""

import random

import mpmath as mp
import numpy as np
import pytest
import sympy as sp
from multivariate_zoo import (
    LAWS,
    POSITIVE,
    PROVED,
    REAL,
    UNIT,
    ZOO,
    Open,
    P,
    a,
    i,
    j,
    joint,
    mass,
    n,
    p,
    summed,
    total,
    x,
    y,
    z,
)
from sympy import cosh, exp, log, loggamma, oo, sqrt
from typer.testing import CliRunner

import bregkit as bk
from bregkit.cli import app
from bregkit.symbolic.catalogue import multivariate as catalogue
from bregkit.symbolic.checker import certificate
from bregkit.symbolic.checker.scalar.laws import LAWS as SEPARABLE_LAWS

CATALOGUE = [v for v in vars(catalogue).values() if isinstance(v, bk.Potential)]


@pytest.mark.parametrize("potential", CATALOGUE, ids=lambda v: v.name)
def test_the_catalogue_is_as_declared_without_z3(potential):
    report = bk.prove(potential)
    assert [*report] == [*SEPARABLE_LAWS] and report.as_declared
    assert report["strict_properness"].status == "proved"
    assert not any(verdict.queries for verdict in report.values())
    replayed = certificate.replay(potential.problem, report.certificate)
    assert replayed["strict_convexity"].holds is not bool(potential.expect_refuted)
    assert "convex on the simplex" in report["strict_properness"].proof


def concrete(potential, size):
    """The formula and its variables."""
    if not hasattr(potential, "size"):
        return potential.formula, [*potential.variables]
    entries = sp.symbols(f"e:{size}")
    sums = {
        s: sp.Add(*(s.function.xreplace({P[i]: e}) for e in entries))
        for s in potential.formula.atoms(sp.Sum)
    }
    return potential.formula.xreplace(sums).xreplace({n: size}), [*entries]


def shown_gap(potential, witness):
    """D(p‖q), by a difference of F along the line."""
    size = int(witness.get("n", 0))
    first, second = (
        [witness[str(e)] for e in potential.entries(v, size)] for v in potential.symbols[:2]
    )
    at = {s: witness[s.name] for s in potential.params}
    formula, variables = concrete(potential, size)
    F = sp.lambdify([variables], formula.xreplace(at), "mpmath")
    first, second = (mp.matrix([mp.mpf(v.p) / v.q for v in side]) for side in (first, second))
    assert mp.norm(first - second) > 0
    return F(first) - F(second) - mp.diff(lambda t: F(second + t * (first - second)), 0)


def check_witnesses(potential, report):
    for law in {"convexity", "strict_convexity"} & {*report}:
        witness = report[law].witness
        if witness and report["definedness"].status == "proved" and witness.get("n", 0) < 20:
            with mp.workdps(150):
                assert shown_gap(potential, witness) < (0 if law == "convexity" else 1e-100)


@pytest.mark.parametrize(("kind", "potential"), ZOO, ids=lambda v: str(getattr(v, "formula", v)))
def test_known_potentials(kind, potential):
    report = bk.prove(potential, LAWS)
    proved = PROVED[kind.split()[0].removesuffix(",")]
    expected = ["proved"] * proved + ["refuted"] * (len(LAWS) - proved)
    if kind.endswith(" outside"):
        expected[LAWS.index("strict_properness")] = "unknown"
    if kind.endswith(" proper"):
        expected[LAWS.index("strict_properness")] = "proved"
    assert [report[law].status for law in LAWS] == expected
    check_witnesses(potential, report)


def random_potential(seed):
    chance = random.Random(seed)
    pick, extent = chance.choice, chance.choice([POSITIVE, POSITIVE, REAL, UNIT])

    def number():
        return sp.Rational(pick([1, 1, 1, 1, 2, 3, -1, -1]), pick([1, 1, 1, 2, 3]))

    def curve(u):
        anywhere = [u, u**2, u**2, u**4, exp(u), exp(-u), cosh(u), sqrt(1 + u**2), abs(u) ** 3]
        positive = [u * log(u), log(u), sqrt(u), 1 / u, u**3, u ** sp.Rational(3, 2), loggamma(u)]
        return pick(anywhere + positive * (extent != REAL))

    def outer(s):
        return pick([s, s, s**2, log(s), log(1 + s), sqrt(s), 1 / s, s * log(s), exp(s)])

    if seed % 2:
        terms = [number() * outer(total(curve(p))) for _ in range(pick([1, 1, 2]))]
        ratio = total(curve(p)) / total(curve(p))
        return summed(sp.Add(*terms) + pick([0, 0, 0, ratio, total(curve(p))]), extent)
    names = [x, y, z][: pick([2, 2, 3])]

    def term():
        u, v = chance.sample(names, 2)
        return pick(
            [
                curve(u),
                curve(u + v),
                outer(curve(u) + curve(v)),
                curve(u) * curve(v),
                v * curve(u / v),
            ]
        )

    return joint(
        sp.Add(*(number() * term() for _ in range(pick([1, 2, 3])))), *[extent] * len(names)
    )


def least_eigenvalues(potential, size):
    """Of the Hessian scaled to entries of at most one, at random points."""
    formula, variables = concrete(potential, size)
    F, axes = sp.lambdify(variables, formula, "mpmath"), range(len(variables))
    extent, rng = next(iter(potential.domain.values())), np.random.default_rng(size)
    for normal in rng.normal(size=(6, len(axes))):
        point = {REAL: normal, POSITIVE: np.exp(normal), UNIT: 1 / (1 + np.exp(2 * normal))}[extent]
        orders = ([[(j, k).count(m) for m in axes] for j in axes] for k in axes)
        values = mp.matrix([[mp.diff(F, point.tolist(), order) for order in row] for row in orders])
        yield min(mp.eigsy(values / (mp.mnorm(values, 1) + 1e-5), eigvals_only=True))


def check_against_eigenvalues(potential, effort):
    report = bk.prove(potential, ["definedness", "convexity", "strict_convexity"], effort=effort)
    check_witnesses(potential, report)
    if report["convexity"].status == "proved":
        with mp.workdps(30):
            least = [*least_eigenvalues(potential, 3)]
        assert min(least) > -1e-20
        assert report["strict_convexity"].status != "proved" or max(least) > 1e-20
    return report


def test_random_formulas():
    reports = [check_against_eigenvalues(random_potential(seed), 0.05) for seed in range(100)]
    statuses = [report["convexity"].status for report in reports]
    assert min(statuses.count("proved"), statuses.count("refuted")) >= 15


def test_a_failure_in_high_dimensions_names_the_dimension():
    witness = bk.prove(summed(total(p**2) - mass**2 / 100, REAL), "convexity")["convexity"].witness
    assert witness["n"] > 100 and f"q[{witness['n'] - 1}]" in witness


def test_a_domain_that_is_not_convex_proves_nothing():
    below = joint(x**2 + y**2, REAL, Open(-oo, x**2))
    assert "domain is convex" in bk.prove(below, "convexity")["convexity"].reason


def test_strict_properness_is_excused_with_strict_convexity():
    def declared(*laws):
        return bk.prove(bk.Potential("mass", mass**2, domain={P: REAL}, expect_refuted=laws))

    assert declared("strict_convexity")["strict_properness"].status == "refuted"
    assert declared("strict_convexity").as_declared and not declared().as_declared


def test_the_commands(tmp_path):
    def run(*arguments):
        result = CliRunner().invoke(
            app, [*map(str, arguments), "--name=logsumexp", "--name=normal"]
        )
        assert result.exit_code == 0, result.output
        return result.output

    assert "log(theta[i])" in run("show", catalogue.__file__)
    assert "Cauchy–Schwarz" in run("show", catalogue.__file__, "--proof", "convexity")
    run("check", catalogue.__file__, "--certificates", tmp_path)
    assert "laws of logsumexp are not proved" in run("verify", catalogue.__file__, tmp_path)


Q = sp.IndexedBase("q")
q, each = Q[i], Q[j]


def norm(power):
    return total(each**power, j) ** (sp.S.One / power)


@pytest.mark.parametrize(
    ("kind", "rule", "entropy"),
    [
        ("score", q / norm(2), -norm(2)),
        ("score", q / sqrt(total(q**2)), -norm(2)),
        ("score", (q / norm(a)) ** (a - 1), -norm(a)),
        ("score", (q ** (a - 1) / norm(a) ** (a - 1) - 1) / (a - 1), (1 - norm(a)) / (a - 1)),
        ("score", log(q / total(each, j)), -total(each * log(each), j)),
        ("cross_entropy", -total(P[j] * each, j) / norm(2), -norm(2)),
        ("cross_entropy", 1 - total(p * q / norm(2)), 1 - norm(2)),
    ],
    ids=str,
)
def test_proper_rules_with_sums_inside(kind, rule, entropy):
    potential = getattr(bk.Potential, f"from_{kind}")("rule", rule, params={a: Open(1, oo)})
    at = {Q[0]: 0.25, Q[1]: 0.75, a: 2.5}
    found, expected = (e.subs(n, 2).doit().subs(at) for e in (potential.entropy, entropy))
    assert float(found) == pytest.approx(float(expected))
    assert bk.prove(potential, "strict_properness")["strict_properness"].status == "proved"


@pytest.mark.parametrize(
    "score",
    [
        q / norm(3),
        q / norm(2) ** 2,
        q / norm(2) ** sp.Rational(49, 50),
        -q / norm(2),
        q - log(total(exp(each), j)),
    ],
    ids=str,
)
def test_improper_rules_with_sums_inside(score):
    witness = bk.prove(bk.Potential.from_score("rule", score), "properness")["properness"].witness
    size = int(witness["n"])
    truth, belief = ([witness[f"{side}[{k}]"] for k in range(size)] for side in "pq")

    def expected(report):
        at = {Q[k]: report[k] for k in range(size)}
        return sum(truth[k] * score.subs({i: k, n: size}).doit().subs(at) for k in range(size))

    assert sum(truth) == sum(belief) == 1 and expected(belief) > expected(truth)


@pytest.mark.parametrize(
    ("kind", "rule", "message"),
    [
        ("score", log(q + norm(2)), "cannot be expanded"),
        ("score", q * p / norm(2), "one array"),
        ("score", q * Q[a] / norm(2), "one outcome"),
        ("cross_entropy", -log(total(p * q)), "linear in the truth"),
        ("cross_entropy", total(p * q) ** 2, "linear in the truth"),
    ],
)
def test_mistakes_in_rules(kind, rule, message):
    with pytest.raises(bk.DeclarationError, match=f"^rule: .*{message}"):
        getattr(bk.Potential, f"from_{kind}")("rule", rule)
