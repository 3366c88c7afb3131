"""Pieces, limits and the derived objects, against mpmath."""

import random

import mpmath as mp
import pytest
import sympy as sp
from prover_oracle import a, b, declare, inside, reference_cases, setting, value, x

import bregkit as bk
from bregkit.symbolic.catalogue import separable as catalogue
from bregkit.symbolic.limits import NoLimit, limit
from bregkit.symbolic.pieces import NoLayout, cases

oo, Open = sp.oo, sp.Interval.open
HUBER = "Piecewise((x**2/2, Abs(x) < a), (a*(Abs(x) - a/2), True))"
CONVEX = [
    (e["closed_form_inverse"] != "none", p) for e, p in reference_cases() if e["strictly_convex"]
]
CONVEX += [(True, v) for v in vars(catalogue).values() if isinstance(v, bk.Potential)]
CONVEX += [
    (True, declare(*args))
    for args in [
        ("x**4/4 + x**2/2", "-oo"),
        ("x**2 + Abs(x)", "-oo"),
        ("Abs(x - 1)**3", "-oo"),
        ("log(cosh(x))", "-oo"),
        ("-log(cos(x))", "-pi/2", "pi/2"),
        ("x*log(x) + x**2",),
        ("x*exp(x)", "-2"),
        ("x*exp(x)", "-1"),
        ("exp(x) + x**2", "-oo"),
        ("exp(x**2)",),
        ("-x*exp(x)", "-oo", "-2"),
        ("x*asin(x) + sqrt(1 - x**2)", "-1", "1"),
    ]
]


@pytest.mark.parametrize(("closed", "potential"), CONVEX, ids=[str(p.formula) for _, p in CONVEX])
def test_derived_objects_agree_with_their_definitions(closed, potential):
    rng, (p, q, theta) = random.Random(str(potential.formula)), potential.symbols
    assert (potential.inverse_mirror_map is not None) == closed
    with mp.workdps(80):
        for _ in range(3):
            point, lo, hi = setting(potential, rng, reach=1)
            u, v = (inside(lo, hi, rng, 1) for _ in "uv")

            def f(t, point=point):
                return value(potential.formula, point | {"x": t})

            slope = mp.diff(f, v)
            expected = {
                "entropy": -f(v),
                "mirror_map": slope,
                "metric": mp.diff(f, v, 2),
                "divergence": f(u) - f(v) - slope * (u - v),
                "cross_entropy": -f(v) - slope * (u - v),
                "jensen_divergence": (f(u) + f(v)) / 2 - f((u + v) / 2),
            } | ({"inverse_mirror_map": v, "conjugate": slope * v - f(v)} if closed else {})
            point |= {"x": v, p.name: u, q.name: v, theta.name: slope}
            for name, wanted in expected.items():
                assert mp.almosteq(value(getattr(potential, name), point), wanted, 1e-20, 1e-20), (
                    name
                )
            dual = potential.dual_domain
            assert value(dual.start, point) <= slope <= value(dual.end, point)


def test_the_textbook_forms():
    p, q, theta = catalogue.shannon.symbols
    assert catalogue.shannon.divergence == p * sp.log(p / q) - p + q
    assert catalogue.brier.divergence == (p - q) ** 2
    assert catalogue.hypentropy.inverse_mirror_map == catalogue.b * sp.sinh(theta)
    assert catalogue.fermi_dirac.conjugate == sp.log(1 + sp.exp(theta))
    assert catalogue.tsallis.inverse_mirror_map.subs(catalogue.alpha, 1) == sp.exp(theta - 1)


@pytest.mark.parametrize(
    "name",
    [
        "entropy",
        "mirror_map",
        "metric",
        "divergence",
        "cross_entropy",
        "jensen_divergence",
        "score",
    ],
)
def test_derived_objects_have_their_limit_at_a_removable_value(name):
    expected = getattr(catalogue.shannon, name)
    assert getattr(catalogue.tsallis, name).subs(catalogue.alpha, 1) == expected
    both = declare("(x**a - x**b)/(a - b)", a="[1, 3]", b="(0, 1]")
    assert getattr(both, name).subs({a: 1, b: 1}, simultaneous=True) == expected


def test_a_removable_value_that_cancels_has_no_case():
    assert catalogue.tsallis.metric == x ** (catalogue.alpha - 2)


def test_the_brier_score():
    q, (i, n) = sp.IndexedBase("q"), sp.symbols("i n")
    assert catalogue.brier.score.subs({n: 2, i: 0}).doit() == 2 * q[0] - q[0] ** 2 - q[1] ** 2


def test_dual_domains():
    tsallis = catalogue.tsallis.dual_domain
    assert tsallis.subs(catalogue.alpha, 2) == Open(-sp.S.Half, oo)
    assert tsallis.subs(catalogue.alpha, 1) == sp.Reals
    assert tsallis.subs(catalogue.alpha, sp.S.Half) == Open(-oo, 4)
    assert catalogue.softplus.dual_domain == Open(0, 1)
    assert declare(HUBER, "-oo", a="(0, oo)").dual_domain == sp.Interval(-a, a)
    assert declare("-x**2").dual_domain is None


def test_a_kink_takes_an_interval_of_theta_and_a_straight_piece_none():
    theta = sp.Symbol("theta")
    elastic = declare("x**2 + Abs(x)", "-oo")
    assert [elastic.inverse_mirror_map.subs(theta, t) for t in (-3, -1, 0, 1, 3)] == [
        -1,
        0,
        0,
        0,
        1,
    ]
    huber = declare(HUBER, "-oo", a="(0, oo)")
    assert huber.inverse_mirror_map is None and huber.conjugate == theta**2 / 2
    assert declare("Abs(x - 1)", "-oo").conjugate == theta
    assert declare("loggamma(x)").conjugate.has(sp.Function("inverse_mirror_map"))


def layout(potential):
    return [
        (list(case.ranges.values()), [(p.lo, p.hi, p.formula) for p in case.pieces])
        for case in cases(potential)
    ]


def test_cases_and_pieces():
    general = (x**a - x) / (a - 1)
    assert layout(declare(general, a="(0, oo)")) == [
        ([Open(0, 1)], [(0, oo, general)]),
        ([1], [(0, oo, x * sp.log(x))]),
        ([Open(1, oo)], [(0, oo, general)]),
    ]
    [(_, pieces)] = layout(declare(HUBER, "-oo", a="(0, oo)"))
    assert [piece[:2] for piece in pieces] == [(-oo, -a), (-a, a), (a, oo)]
    [(_, pieces)] = layout(declare("log(sinh(x)/x)", "-oo"))
    assert [piece[:2] for piece in pieces] == [(-oo, 0), (0, oo)]
    assert [len(p) for _, p in layout(declare("Abs(x - a) + x**2", a="(-1, 1)"))] == [1, 2]
    assert layout(declare("exp(a*x)", a="[1, 2]")) == [
        ([sp.Interval(1, 2)], [(0, oo, sp.exp(a * x))])
    ]
    diagonal = layout(declare("(x**a - x**b)/(a - b)", a="(1, 2)", b="(0, 3)"))[1]
    assert diagonal == ([Open(1, 2), a], [(0, oo, x**a * sp.log(x))])


@pytest.mark.parametrize("formula", ["log(x - 1)", "Max(x*log(x), exp(-x))", "Abs(sin(x))"])
def test_no_pieces_are_made_up(formula):
    with pytest.raises(NoLayout):
        cases(declare(formula))


@pytest.mark.parametrize(
    ("text", "point", "side", "expected"),
    [
        ("x*log(x)", "0", 1, "0"),
        ("1/x", "0", -1, "-oo"),
        ("x**x", "0", 1, "1"),
        ("(1 + 1/x)**x", "oo", -1, "E"),
        ("1/x**2 - 1/sinh(x)**2", "0", 1, "1/3"),
        ("sqrt(x**2 + x) + x", "-oo", 1, "-1/2"),
        ("log(1 + exp(x)) - x", "oo", -1, "0"),
        ("x*(atan(x) - pi/2)", "oo", -1, "-1"),
        ("tan(x)*(x - pi/2)", "pi/2", -1, "-1"),
        ("acos(x)/sqrt(1 - x)", "1", -1, "sqrt(2)"),
        ("x*exp(x**2)*erfc(x)", "oo", -1, "1/sqrt(pi)"),
        ("loggamma(x) - (x - 1/2)*log(x) + x", "oo", -1, "log(2*pi)/2"),
        ("polygamma(0, x) + 1/x", "0", 1, "-EulerGamma"),
        ("LambertW(x) - log(x) + log(log(x))", "oo", -1, "0"),
        ("(LambertW(x) + 1)**2/(x + 1/E)", "-1/E", 1, "2*E"),
        ("LambertW(x, -1)/log(-x)", "0", -1, "1"),
        ("exp(x + exp(-x)) - exp(x)", "oo", -1, "1"),
        ("sin(x)/x", "oo", -1, "0"),
    ],
)
def test_limits(text, point, side, expected):
    found = limit(sp.sympify(text), x, sp.sympify(point), side, {})
    assert found == sp.sympify(expected) or abs(sp.N(found - sp.sympify(expected))) < 1e-12


def test_limits_that_depend_on_parameters():
    found = limit(x ** (b - 2), x, 0, 1, {b: sp.Reals})
    assert [found.subs(b, v) for v in (1, 2, 3)] == [oo, 1, 0]
    found = limit(x ** (a - b), x, oo, -1, {a: Open(0, 2), b: Open(0, 2)})
    assert [found.subs({a: 1, b: sp.Rational(v, 2)}) for v in (1, 2, 3)] == [oo, 1, 0]
    found = limit(a * sp.log(x), x, 0, 1, {a: sp.Interval(0, 1)})
    assert [found.subs(a, v) for v in (0, 1)] == [0, -oo]
    with pytest.raises(NoLimit):
        limit(sp.sin(x), x, oo, -1, {})
