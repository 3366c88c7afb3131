"""Potentials outside the catalogue, from declaration to digits."""

import sys

import numpy as np
import pytest
import sympy as sp
from kernel_oracle import Truth, cases, declare, pairs, points, worst, x

import bregkit as bk

LINE, POSITIVE, UNIT = ("-oo", "oo"), ("0", "oo"), ("0", "1")
OWN = {
    "pseudo_huber": ("d**2*(sqrt(1+(x/d)**2)-1)", LINE, {"d": POSITIVE}),
    "log_cosh": ("log(cosh(x))", LINE),
    "langevin": ("log(sinh(x)/x)", LINE),
    "catenary": ("cosh(x)-1", LINE),
    "log_secant": ("-log(cos(x))", ("-pi/2", "pi/2")),
    "arcsine": ("x*asin(x)+sqrt(1-x**2)", ("-1", "1")),
    "arccosine": ("sqrt(1-x**2)-x*acos(x)", ("-1", "1")),
    "spin": ("x*atanh(x)+log(1-x**2)/2", ("-1", "1")),
    "area_cosine": ("x*acosh(x)-sqrt(x**2-1)", ("1", "oo")),
    "tangent": ("tan(x)", ("0", "pi/2")),
    "saturating": ("-tanh(x)", POSITIVE),
    "inverse_gaussian": ("1/(2*x)", POSITIVE),
    "gumbel": ("x+exp(-x)", LINE),
    "gaussian_growth": ("exp(x**2/50)", LINE),
    "self_power": ("x**x", POSITIVE),
    "folded_normal": ("x*erf(x)+exp(-x**2)/sqrt(pi)", ("-5", "5")),
    "log_gamma": ("loggamma(x)", POSITIVE),
    "negative_binomial": ("x*log(x)-(x+r)*log(x+r)", POSITIVE, {"r": POSITIVE}),
    "tilted": ("x*log(x)+1000*x-7", POSITIVE),
    "mixed_powers": ("x**(7/3)+1/x**2-x**(1/3)", POSITIVE),
    "fair": ("Abs(x)-log(1+Abs(x))", LINE),
    "elastic_net": ("x**2+a*Abs(x)", LINE, {"a": POSITIVE}),
    "utility": ("(1-(x+b)**(1-a))/(1-a)", POSITIVE, {"a": POSITIVE, "b": POSITIVE}),
    "rippled": ("x**2+cos(x)", LINE),
    "shifted_barrier": ("-log(x-0.7)", ("0.7", "oo")),
}
ALL = {name: declare(name, *spec) for name, spec in OWN.items()} | {
    c["name"]: declare(c["name"], c["phi"], c["domain"], c["params"])
    for c in cases("potentials")
    if c["strictly_convex"]
}
# Each kind of inverse and each special function, in all the functions.
IN_FULL = "langevin elastic_net log_gamma probit_loss shannon_tsallis box_barrier sine_entropy"


def truth_for(potential):
    def usual(r):
        lo, hi = float(r.start), float(r.end)
        return lo + 0.37 * min(hi - lo, 4) if lo > -np.inf else hi - 0.6

    return Truth(
        potential,
        *map(usual, potential.params.values()),
        digits=600 if "probit" in potential.name else 150,
    )


@pytest.mark.parametrize("name", ALL)
def test_the_divergence_is_within_256_ulp(name):
    potential = ALL[name]
    module, truth = bk.compile(potential), truth_for(potential)
    p, q = pairs(potential.interval, 60, np.random.default_rng(11), np.float64)
    assert worst(module, truth, "divergence", p, q)[0] <= 256
    assert (module.divergence(p[:, None], q[:, None], *truth.values) >= 0).all()
    assert module.divergence(q, q, *truth.values) == 0


@pytest.mark.parametrize("name", IN_FULL.split())
def test_the_other_functions_are_within_their_bounds(name):
    potential, rng = ALL[name], np.random.default_rng(12)
    module, truth = bk.compile(potential), truth_for(potential)
    p, q = pairs(potential.interval, 30, rng, np.float64)
    assert worst(module, truth, "jensen_divergence", p, q)[0] <= 256
    assert (
        worst(module, truth, "divergence", *pairs(potential.interval, 30, rng, np.float32))[0]
        <= 256
    )
    for function in ("potential", "mirror_map", "metric"):
        assert worst(module, truth, function, q)[0] <= 8, function
    start = points(potential.interval, 20, rng, np.float64, reach=0.4)
    theta = module.mirror_map(start, *truth.values)
    for function in ("inverse_mirror_map", "conjugate"):
        assert worst(module, truth, function, theta, starts=[start])[0] <= 8, function


def test_a_removable_singularity_is_filled():
    k = bk.compile(ALL["langevin"])
    assert (k.potential(0), k.mirror_map(0), k.inverse_mirror_map(0)) == (0, 0, 0)
    np.testing.assert_allclose(k.metric([0, 1e-200, -1e-9]), 1 / 3, rtol=1e-15)
    assert k.divergence(-1e-100, 2e-100) == pytest.approx(1.5e-200, rel=1e-15, abs=0)


def test_a_closed_form_that_is_0_over_0_at_the_centre():
    assert bk.compile(ALL["box_barrier"]).inverse_mirror_map(0) == 0.5


def test_a_kink_takes_a_whole_interval_of_slopes():
    k = bk.compile(ALL["elastic_net"])
    assert k.inverse_mirror_map([-5, -1, 0.3, 1, 3], a=1).tolist() == [-2, 0, 0, 0, 1]
    assert k.mirror_map(0, a=1) == 0


def test_the_solver_reaches_both_ends_of_the_range():
    k = bk.compile(ALL["log_gamma"])
    start = np.array([1e-300, 1e-20, 1e20, 1e300])
    np.testing.assert_allclose(k.inverse_mirror_map(k.mirror_map(start)), start, rtol=1e-12)
    assert k.inverse_mirror_map(800) == np.inf


def test_a_conjugate_whose_maximiser_underflows():
    k = bk.compile(declare("roots", "x**(7/5) - sqrt(x)", POSITIVE))
    assert k.conjugate(-2.5e161) == pytest.approx(1e-162, rel=2e-15, abs=0)


def test_many_pieces():
    k = bk.compile(declare("stairs", "x**2 + " + "+".join(f"Abs(x - {c})" for c in range(4)), LINE))
    grid = np.arange(-1, 4.5, 0.25)
    p, q = (a.reshape(-1, 1) for a in np.meshgrid(grid, grid))

    def f(v):
        return (v**2 + abs(v - np.arange(4)).sum(1, keepdims=True)).ravel()

    slope = (2 * q + np.sign(q - np.arange(4)).sum(1, keepdims=True)).ravel()
    np.testing.assert_allclose(k.divergence(p, q), f(p) - f(q) - slope * (p - q).ravel(), 1e-13)
    np.testing.assert_allclose(k.jensen_divergence(p, q), (f(p) + f(q)) / 2 - f((p + q) / 2), 1e-13)


def test_too_many_pieces_are_refused():
    with pytest.raises(bk.DeclarationError, match="13 analytic pieces"):
        bk.compile(declare("steps", "+".join(f"Abs(x - {c})" for c in range(12)), LINE))


def test_a_knot_that_moves_through_the_simplex():
    k = bk.compile(declare("moving", "Abs(x - b)**a / a", LINE, {"a": ("1", "oo"), "b": LINE}))
    for b in (-1, 0, 0.3, 0.5, 1, 2):
        p = k.simplex_map([0.2, 0, -9], a=3, b=b)
        slopes = (p - b) * abs(p - b)
        assert p[2] == 0 and p.sum() == pytest.approx(1, 1e-15)
        assert slopes[0] - slopes[1] == pytest.approx(0.2, 1e-14)
    assert k.divergence(1e12, -1.5e308, a=1.5, b=0.3) == np.inf


@pytest.mark.parametrize("formula", ["-log(erfc(-x/sqrt(2))/2)", "-log(1 + erf(x/sqrt(2)))"])
def test_a_tail_that_no_precision_could_subtract(formula):
    k = bk.compile(declare("probit", formula, LINE))
    assert k.divergence(1e5, -1e12) == pytest.approx(5e23 + 1e17, 1e-15)
    assert k.divergence(-1e12, -1e12 - 2) == pytest.approx(2, 1e-14)
    assert k.mirror_map(-1e9) == -1e9


@pytest.mark.parametrize(
    ("formula", "point"), [("cosh(x) - x**2/2 + exp(x/2)", -450.0), ("x**4 + x**6", 1e-100)]
)
def test_the_solver_is_not_fooled_by_steep_or_flat_slopes(formula, point):
    k = bk.compile(declare("awkward", formula, LINE))
    theta = float(k.mirror_map(point))
    stages = sys.modules[k.rt.__name__ + ".formulas.stages"]
    last_stage = stages.exact_value(k._INVERSE_MIRROR_MAP, stages.DOUBLE, [theta])
    np.testing.assert_allclose([k.inverse_mirror_map(theta), last_stage], point, rtol=1e-15)


def test_a_slope_that_overflows_is_no_wall():
    k = bk.compile(declare("steep", "x**-12 + x**2", POSITIVE))
    rows = np.array([[0, 0.5], *[[1e-200, 0.9], [0.25, 0.5], [0.5, 0.5]] * 50])
    for chosen in (rows, rows[1:]):
        direct = k.divergence(chosen[:, None], chosen[None])
        np.testing.assert_allclose(k.pairwise_divergence(chosen, chosen), direct, rtol=1e-10)


def test_the_float_nearest_an_end_counts_as_the_end():
    k = bk.compile(ALL["shifted_barrier"])  # the float 0.7 lies below 7/10
    assert k.potential(0.7) == k.potential(np.float32(0.7)) == np.inf
    with pytest.raises(ValueError, match="outside the domain"):
        k.potential(np.nextafter(0.7, 0))


def test_convex_but_not_strictly_gets_all_but_the_inverse():
    d = sp.Symbol("delta")
    formula = sp.Piecewise((x**2 / 2, abs(x) < d), (d * (abs(x) - d / 2), True))
    k = bk.compile(
        bk.Potential("huber", formula, domain={x: sp.Reals}, params={d: sp.Interval.open(0, sp.oo)})
    )
    p, q = np.array([[5.0, 3], [0.5, -1], [4, 1], [-4, 4], [2, 2]]).T[:, :, None]
    assert k.divergence(p, q, delta=2).tolist() == [0, 1.125, 2.5, 16, 0]
    assert k.jensen_divergence(p, q, delta=2).tolist() == [0, 0.28125, 0.25, 6, 0]
    with pytest.raises(AttributeError, match="needs strict convexity, which is refuted"):
        k.inverse_mirror_map([0.5], delta=2)


@pytest.mark.parametrize("variable", ["p", "q", "theta", "g", "rt", "level", "push"])
def test_names_that_clash_with_ours(variable):
    v = sp.Symbol(variable)
    names = [name for name in ("lambda", "α", "axis", "q", "inf", "step") if name != variable]
    weights = sp.symbols(names)
    params = dict.fromkeys(weights, sp.Interval.open(0, sp.oo))
    text = 'It ends """ \\N{x} {{ 1 }} \r\0 \\'
    k = bk.compile(
        bk.Potential(
            "odd", sum(weights) * sp.exp(v), domain={v: sp.Reals}, params=params, description=text
        )
    )
    given = {
        name + "_" * (name in ("lambda", "axis", "inf", "step")): 1 / len(names) for name in names
    }
    assert k.divergence(1, 0, **given) == pytest.approx(np.e - 2, 1e-14)
    assert k.conjugate(2, **given) == pytest.approx(2 * np.log(2) - 2, 1e-14)
    assert k.mirror_step(0, 2, step=0.5, **given) == pytest.approx(np.log(2), 1e-14)
    assert k.simplex_map([0, 0], **given).tolist() == [0.5, 0.5]
    assert 'It ends """ \\N{x} {{ 1 }}' in k.__doc__
