"""The flow, its times and its cumulants, against mpmath's inversion and differentiation."""

from functools import partial

import mpmath as mp
import numpy as np
import pytest
import scipy.linalg
import sympy as sp

import bregkit as bk
from bregkit.symbolic import catalogue

x, y, a, t, g, s, p, w, i, n = sp.symbols("x y a t g s p w i n")
REALS, POSITIVE = sp.Reals, sp.Interval.open(0, sp.oo)
PARTS = "flow", "cumulant", "cumulant_slope", "cumulant_curvature"
R = sp.Rational


@pytest.fixture(autouse=True)
def digits():
    with mp.workdps(40):
        yield


def declared(formula, domain, **params):
    ranges = {sp.Symbol(name): extent for name, extent in params.items()}
    domain = domain if isinstance(domain, dict) else {x: domain}
    return bk.Potential("own", formula, domain=domain, params=ranges)


def bases(F):
    return [v.theorem.basis for v in bk.prove(F, only=["semigroup", "cumulants"]).values()]


def close(found, truth, tolerance=1e-9):
    return abs(complex(sp.N(found, 30)) - complex(truth)) <= tolerance * (1 + abs(truth))


def maximiser(f, theta, lo, hi):
    """By bisection on the slope, which also finds a kink."""
    for _ in range(110):
        middle = (lo + hi) / 2
        lo, hi = (middle, hi) if mp.diff(f, middle) < theta else (lo, middle)
    return lo


SEPARABLE = {
    "lambert": (declared(x * sp.log(x) - 2 * a * sp.sqrt(x), POSITIVE, a=POSITIVE), [{a: 3}]),
    "barrier": (declared(1 / x, POSITIVE), [{}]),
    "bounded": (declared(sp.exp(x), sp.Interval(0, 1)), [{}]),
    "quartic": (declared(x**4, REALS), [{}]),
    "cubic formula": (declared(x**4 + x**2, REALS), [{}]),
    "kink": (declared(x**2 + abs(x), REALS), [{}]),
    "pieces": (declared(sp.Piecewise((x**2, x < 1), (2 * x * sp.log(x) + 1, True)), REALS), [{}]),
    "tsallis": (
        declared((x**a - x) / (a - 1), POSITIVE, a=POSITIVE),
        [{a: R(1, 2)}, {a: 1}, {a: 3}],
    ),
    "closed end": (
        declared(x**2 + a * x * sp.log(x), POSITIVE, a=sp.Interval(0, 1)),
        [{a: 0}, {a: R(1, 3)}, {a: 1}],
    ),
    "clashes": (
        declared(
            g * w * (t + s) * sp.log(t + s) / p,
            {t: POSITIVE},
            **dict.fromkeys("gspw", POSITIVE),
        ),
        [{g: 2, s: R(1, 5), p: 3, w: 2}],
    ),
}


@pytest.mark.parametrize("name", SEPARABLE)
def test_a_separable_flow_is_the_maximiser_exactly_at_its_times(name):
    F, settings = SEPARABLE[name]
    assert bases(F) == ["derived", "derived"]
    assert not {*F.flow_symbols} & {*F.ranges}
    lo, hi = (mp.mpf(float(max(-99, min(99, end)))) for end in F.interval.args[:2])
    starts = [v for v in (R(-2, 3), R(3, 7), R(8, 5)) if v in F.interval]
    for setting in settings:
        formula = sp.limit(F.formula, a, 1) if setting == {a: 1} else F.formula.subs(setting)
        f = sp.lambdify(F.variable, formula, "mpmath")
        for start, time in ((v, u) for v in starts for u in (R(-17, 5), R(-3, 5), R(6, 5))):
            at = setting | dict(zip(F.flow_symbols, (start, R(3, 2), time), strict=True))
            slope = mp.diff(f, mp.mpf(start))

            def end(u, slope=slope, f=f):
                return maximiser(f, slope + 1.5 * u, lo + 1e-20, hi - 1e-20)

            time, h = mp.mpf(time), mp.mpf(10) ** -8
            q = end(time)
            assert bool(F.flow_times.subs(at)) == (lo + 1e-15 < q < hi - 1e-15), at
            if F.flow_times.subs(at):
                bend = 1.5 * (end(time + h) - q) / h
                truth = q, (slope + 1.5 * time) * q - f(q), 1.5 * q, bend
                for part, value in zip(PARTS, truth, strict=True):
                    assert close(getattr(F, part).subs(at), value, 1e-6), (part, at)


def test_the_known_flows_read_as_in_a_book():
    assert catalogue.shannon.flow_symbols == (p, g, t)
    assert catalogue.shannon.flow == p * sp.exp(g * t)
    assert catalogue.euclidean.flow == p + g * t
    assert (catalogue.burg.flow, catalogue.burg.flow_times) == (p / (1 - g * p * t), g * p * t < 1)


def test_the_slope_inside_a_long_flow_is_tidied():
    F = declared(x * (x**a - x**-a) / (2 * a), POSITIVE, a=sp.Interval.open(0, 1))
    assert bases(F) == ["derived", "derived"]
    assert F.flow.count(p) <= 6  # the plain derivative of the product has p five times, twice over
    at = {p: 2, g: 1, t: 3, a: R(1, 2)}
    slope = F.mirror_map.subs(at)
    assert abs(slope.subs(x, F.flow.subs(at)) - slope.subs(x, 2) - 3).n(30) < 1e-25


def test_a_flow_passes_a_knot():
    quartic, kink = SEPARABLE["quartic"][0], SEPARABLE["kink"][0]
    at = {p: 1, g: 1, t: -4}
    assert [getattr(quartic, part).subs(at) for part in PARTS] == [0, 0, 0, sp.oo]
    assert [kink.flow.subs({p: 1, g: -1, t: u}) for u in (2, 3, 4, 6)] == [0, 0, 0, -1]


def test_with_no_closed_inverse_there_are_still_times():
    F = declared(sp.exp(x) + x**4, POSITIVE)
    assert F.flow is None and F.shown("flow") == "no closed form found"
    assert bases(F) == ["corollary", "corollary"]
    edge = -3 - sp.E  # F′(0) - F′(1)
    assert F.flow_times.subs({p: 1, g: 1, t: edge + R(1, 99)})
    assert not F.flow_times.subs({p: 1, g: 1, t: edge})
    solved = F.cumulant_curvature.replace(sp.Function("inverse_mirror_map"), lambda _: 2)
    assert solved == g**2 / (48 + sp.exp(2))


def test_the_curvature_of_an_unsolved_joint_flow_inverts_the_metric():
    F = catalogue.gamma
    G = F.flow_symbols[1]
    solved = F.cumulant_curvature.replace(
        sp.Function("inverse_mirror_map"), lambda *v: 2 - 5 * v[-1]
    )
    metric = mp.matrix([[mp.polygamma(1, 3), mp.mpf(1) / 3], [mp.mpf(1) / 3, mp.mpf(1) / 3]])
    assert close(solved.subs({G[0]: 1, G[1]: 2}), mp.fdot([1, 2], mp.lu_solve(metric, [1, 2])))


@pytest.mark.parametrize("formula", [(x + y) ** 2, x**2 + abs(x) + y**2])
def test_a_metric_that_does_not_give_the_curvature_is_not_used(formula):
    F = declared(formula, {x: REALS, y: REALS})
    assert F.cumulant_curvature == sp.Derivative(F.cumulant_slope, t)


def test_a_straight_piece_leaves_cumulants_but_no_flow():
    huber = declared(sp.Piecewise((x**2 / 2, abs(x) < 1), (abs(x) - R(1, 2), True)), REALS)
    at = {p: 3, g: -2, t: R(1, 4)}
    assert huber.flow is None
    assert [getattr(huber, part).subs(at) for part in PARTS[1:]] == [R(1, 8), -1, 4]
    assert [bool(huber.flow_times.subs(at | {t: u})) for u in (-1, 1, 2)] == [False, True, False]


def test_a_concave_formula_has_no_flow():
    F = declared(-(x**2), REALS)
    assert [getattr(F, part) for part in (*PARTS, "flow_times", "simplex_flow")] == [None] * 6


def test_bayes_rule_is_found_in_any_spelling():
    F = declared(a * sp.log(x**x) + 3 * x, sp.Interval(0, 1), a=POSITIVE)
    P, G = sp.IndexedBase("p"), sp.IndexedBase("g")
    values = {P[0]: R(1, 4), P[1]: R(3, 4), G[0]: 1, G[1]: -2, a: 2, t: 3}
    found = F.simplex_flow.subs({n: 2, i: 0}).doit().subs(values)
    f = partial(sp.lambdify([a, x], F.formula, "mpmath"), 2)
    gap = mp.diff(f, 0.25) + 3 - mp.diff(f, 0.75) + 6
    assert close(found, maximiser(lambda u: f(u) + f(1 - u), gap, mp.mpf(0.1), 1 - mp.mpf(1e-9)))
    assert catalogue.burg.simplex_flow is None and catalogue.tsallis.simplex_flow is None


def truths(f, start, direction, time):
    """Φ, ψ, ψ′ and ψ″, by Newton's method on a numerical gradient."""
    orders = [tuple(row) for row in np.eye(len(start), dtype=int)]
    start, direction = ([*map(mp.mpf, vector)] for vector in (start, direction))

    def gradient(point):
        return mp.matrix([mp.diff(f, point, order) for order in orders])

    def solved(u):
        theta = gradient(start) + u * mp.matrix(direction)
        q = [*mp.findroot(lambda *v: [*(gradient(v) - theta)], start, tol=1e-50)]
        return q, mp.fdot(theta, q) - f(*q)

    h = mp.mpf(10) ** -8
    (_, before), (q, psi), (_, after) = (solved(mp.mpf(time) + k * h) for k in (-1, 0, 1))
    return q, psi, (after - before) / (2 * h), (after - 2 * psi + before) / h**2


JOINT = {
    "inverse Gaussian": declared(-2 * sp.sqrt(x * y) - sp.log(y) / 2, {x: POSITIVE, y: POSITIVE}),
    "clashes": declared(t**2 / s - g * sp.log(s), {t: REALS, s: POSITIVE}, g=POSITIVE),
    "closed ends": declared(g * x**2 - sp.log(y), {x: REALS, y: POSITIVE}, g=sp.Interval(1, 2)),
    "in a wedge": declared(
        -sp.log(x) - sp.log(y - x), {x: POSITIVE, y: sp.Interval.open(x, sp.oo)}
    ),
}


@pytest.mark.parametrize("F", JOINT.values(), ids=JOINT)
def test_a_joint_flow(F):
    assert bases(F) == ["derived", "derived"]
    start, direction, (P, G, T) = (R(1, 2), R(4, 3)), (R(1, 3), R(1, 5)), F.flow_symbols
    at = dict(zip([*P, *G, T, g], [*start, *direction, R(1, 4), 2], strict=True))
    f = sp.lambdify(F.variables, F.formula.subs(g, 2), "mpmath")
    q, *rest = truths(f, start, direction, R(1, 4))
    found = [*F.flow, *(getattr(F, part) for part in PARTS[1:])]
    assert all(close(e.subs(at), truth) for e, truth in zip(found, [*q, *rest], strict=True))
    assert F.flow_times.subs(at) and not F.flow_times.subs(at | {T: 100})


X = sp.IndexedBase("t")


def total(summand):
    return sp.Sum(summand, (i, 0, n - 1))


SUMMED = {
    "cubic norm": declared(total(abs(X[i]) ** 3) ** R(2, 3), {X: REALS}),
    "quartic": declared(total(X[i] ** 2) ** 2, {X: POSITIVE}),
    "coupled": declared(total(X[i] ** 2) + total(X[i]) ** 2, {X: REALS}),
    "entropy": declared(total(X[i] * sp.log(X[i])), {X: POSITIVE}),
}


def written_out(expr, arrays, **values):
    expr = expr.subs({sp.Symbol(k): v for k, v in values.items()} | {n: 2})
    expr = expr.replace(
        lambda e: isinstance(e, sp.Sum),
        lambda e: sum(e.function.xreplace({e.variables[0]: sp.S(k)}) for k in range(2)),
    )
    return expr.xreplace({A[k]: v[k] for A, v in arrays.items() for k in range(2)})


@pytest.mark.parametrize("name", SUMMED)
def test_a_summed_flow(name):
    F, start, direction = SUMMED[name], (R(-1 if "norm" in name else 1, 2), R(4, 3)), (R(1, 3), -1)
    assert bases(F) == ["derived", "derived"]
    P, G, T = F.flow_symbols
    at = partial(written_out, arrays={P: start, G: (*map(sp.S, direction),)}, **{T.name: R(1, 4)})
    f = sp.lambdify([x, y], written_out(F.formula, {X: (x, y)}), "mpmath")
    q, *rest = truths(f, start, direction, R(1, 4))
    found = [at(F.flow, i=0), at(F.flow, i=1), *(at(getattr(F, part)) for part in PARTS[1:])]
    assert all(close(*pair) for pair in zip(found, [*q, *rest], strict=True))
    assert at(F.flow_times, i=0) and at(F.flow_times, i=1)


def test_a_summed_curvature_at_an_entry_of_zero():
    F = catalogue.pnorm
    P, G, _ = F.flow_symbols
    arrays = {P: (sp.S(0), sp.S(1)), G: (sp.S(2), sp.S(1))}
    assert written_out(F.cumulant_curvature, arrays, p=2, t=0) == 5


def test_logsumexp_moves_its_probabilities_along_a_line():
    F = catalogue.logsumexp
    P, G, _ = F.flow_symbols
    at = partial(written_out, arrays={P: (0, sp.log(3)), G: (sp.S(1), sp.S(-1))}, t=R(1, 4))
    assert [sp.exp(at(F.flow, i=k)) for k in range(2)] == [R(1, 2)] * 2
    assert (at(F.cumulant), at(F.cumulant_curvature)) == (-sp.log(2), 4)
    assert at(F.flow_times, i=1) and not at(F.flow_times, i=1, t=1)
    assert catalogue.spherical.cumulant_slope is None  # a line leaves a sphere at once


START, DIRECTION = sp.ImmutableMatrix([[2, 1], [1, 3]]), sp.ImmutableMatrix([[1, -1], [-1, 0]])


def at_matrices(expr, F, time):
    P, G, T = F.flow_symbols
    return expr.xreplace({T: sp.Float(time), P: START.n(), G: DIRECTION.n()}).doit()


def test_matrices_need_not_commute():
    P, G = np.array(START, float), np.array(DIRECTION, float)
    found = np.array(at_matrices(catalogue.von_neumann.flow, catalogue.von_neumann, 1).n(), float)
    assert np.allclose(found, scipy.linalg.expm(scipy.linalg.logm(P) + G))

    def psi(u):
        return -mp.log(mp.det(mp.matrix(P) ** -1 - u * mp.matrix(G))) - 2

    F = catalogue.logdet
    for order, part in enumerate(PARTS[1:]):
        assert close(at_matrices(getattr(F, part), F, R(1, 5)), mp.diff(psi, mp.mpf(1) / 5, order))
    for time in (-2, R(-1, 4), R(1, 4), 1):
        is_definite = np.linalg.eigvalsh(np.linalg.inv(P) - float(time) * G)[0] > 0
        assert bool(at_matrices(F.flow_times, F, time)) == is_definite
    assert "that commute" in bk.prove(F, only=["semigroup"])["semigroup"].statement


def test_a_statement_does_not_call_a_parameter_the_time():
    u, scale = sp.symbols("u t")
    positive = sp.Interval.open(0, sp.oo)
    burg = bk.Potential("burg", -scale * sp.log(u), domain={u: positive}, params={scale: positive})
    statement = bk.prove(burg, ["semigroup"])["semigroup"].theorem.statement
    assert "Φ_t_(p) = p·t/(t - p·g·t_)" in statement
