"""Mirror descent, the online learner and the flow, against closed forms and SciPy's solvers."""

import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from scipy import optimize as peers
from scipy import special

import bregkit as bk
from bregkit import bayes, optimize
from bregkit.generated import burg, euclidean, fermi_dirac, shannon, tsallis

UNIFORM = np.full(6, 1 / 6)
EITHER = pytest.mark.parametrize("accelerated", [False, True], ids=["plain", "accelerated"])


def least_squares(seed):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(12, 6)), rng.normal(size=12)
    return a, b, lambda p: a.T @ (a @ p - b)


@EITHER
@pytest.mark.parametrize(
    ("module", "parameters"),
    [(shannon, {}), (euclidean, {}), (tsallis, {"alpha": 1.5}), (tsallis, {"alpha": 0.5})],
)
@pytest.mark.parametrize("simplex", [False, True], ids=["domain", "simplex"])
def test_least_squares(module, parameters, simplex, accelerated):
    for seed in range(3):
        a, b, gradient = least_squares(seed)
        if simplex:  # on the simplex b = b·Σp, and then the nonnegative solution is a multiple
            true = peers.nnls(np.vstack([a - b[:, None], np.ones(6)]), np.eye(13)[-1])[0]
            true /= true.sum()
        else:
            true = np.linalg.lstsq(a, b)[0] if module is euclidean else peers.nnls(a, b)[0]
        tol = 1e-4 if parameters.get("alpha") == 0.5 else 1e-10  # which nears 0 only like 1/t²
        got = optimize.mirror_descent(
            module,
            gradient,
            UNIFORM,
            simplex=simplex,
            accelerated=accelerated,
            tol=tol,
            **parameters,
        )
        assert got.success and got.residual <= tol, got
        np.testing.assert_allclose(got.x, true, atol=100 * tol)
        excess = (np.sum((a @ got.x - b) ** 2) - np.sum((a @ true - b) ** 2)) / 2
        assert excess <= got.residual * (1 if simplex else 6) + 1e-14
        np.testing.assert_array_equal(got.jac, gradient(got.x))


@EITHER
@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_a_poisson_problem_is_smooth_only_relative_to_burg(scale, accelerated):
    rng = np.random.default_rng(0)
    a, true = rng.random((20, 4)) ** 4, np.array([0.5, 2, 1, 3])
    got = optimize.mirror_ascent(
        burg,
        lambda p: scale * a.T @ ((a @ true) / (a @ p) - 1),
        np.full(4, 100.0),
        tol=1e-11 * scale,
        accelerated=accelerated,
    )
    assert got.success
    np.testing.assert_allclose(got.x, true, 1e-9)


def test_a_declared_potential_serves_too():
    x, a = sp.symbols("x a")
    domain, params = {x: sp.Interval(0, 1)}, {a: sp.Interval.open(0, sp.oo)}
    box = bk.compile(bk.Potential("box", sp.exp(a * x), domain=domain, params=params))
    matrix, b, _ = least_squares(1)
    got = optimize.mirror_descent(box, lambda p: matrix.T @ (matrix @ p - 5 * b), UNIFORM, a=0.5)
    true = peers.lsq_linear(matrix, 5 * b, (0, 1), "bvls").x
    assert got.success and 0 in true and 1 in true
    np.testing.assert_allclose(got.x, true, atol=1e-8)


def test_the_line_search_backs_away_from_a_singular_design():
    """The D-optimal design for a quadratic on [-1, 1] has equal weights at -1, 0 and 1."""
    rows = np.vander(np.linspace(-1, 1, 9), 3)

    def leverages(p):
        if np.count_nonzero(p) < 3:
            raise np.linalg.LinAlgError
        return (rows * np.linalg.solve(rows.T * p @ rows, rows.T).T).sum(1)

    got = optimize.mirror_ascent(tsallis, leverages, np.full(9, 1 / 9), simplex=True, alpha=3)
    np.testing.assert_allclose(got.x, (np.arange(9) % 4 == 0) / 3, atol=1e-8)


def test_acceleration_pays_when_the_problem_is_ill_conditioned():
    curvature = np.geomspace(1e-3, 1, 30)
    plain, fast = (
        optimize.mirror_descent(
            euclidean, lambda p: curvature * p, np.ones(30), step=1, tol=1e-6, accelerated=choice
        )
        for choice in (False, True)
    )
    assert plain.success and fast.success and fast.njev < plain.njev / 4


def test_a_fixed_step_is_bayes_rule_and_keeps_tiny_weights():
    g, p0 = np.array([0, -1, -500, 7]), np.array([0.25, 0.25, 0.5, 0])
    got = optimize.mirror_ascent(shannon, lambda p: g + 1e9, p0, simplex=True, step=1, maxiter=8)
    assert (got.status, got.nit, got.success) == (1, 8, False)
    np.testing.assert_allclose(got.x, bayes.flow(p0, g, 8), 1e-14)
    assert got.theta[2] - got.theta[0] == pytest.approx(np.log(2) - 4000, 1e-14)


@EITHER
def test_a_tiny_weight_is_not_taken_for_convergence(accelerated):
    target = np.array([0.3, 0.6, 0.1])
    got = optimize.mirror_descent(
        shannon, lambda p: p - target, [0.5, 0.5, 1e-300], simplex=True, accelerated=accelerated
    )
    assert got.success
    np.testing.assert_allclose(got.x, target, atol=1e-8)


def test_rows_and_float32():
    target = np.array([[0.2, 0.8], [0.9, 0.1]])
    p0 = np.full((2, 2), 0.5, np.float32)
    for module, simplex in (shannon, True), (fermi_dirac, False):
        got = optimize.mirror_descent(module, lambda p: p - target, p0, simplex=simplex)
        np.testing.assert_allclose(got.x, target.astype("f"), 1e-6, strict=True)


def test_values_keep_a_rough_objective_falling():
    def fun(p):
        return float((np.sin(40 * p) + p**2).sum())

    for start in np.linspace(-2, 2, 9):
        seen = [fun(np.array([start]))]
        got = optimize.mirror_descent(
            euclidean,
            lambda p: 40 * np.cos(40 * p) + 2 * p,
            [start],
            fun=fun,
            callback=lambda result, seen=seen: seen.append(result.fun),
        )
        assert got.success and got.fun == fun(got.x) and np.diff(seen).max() < 1e-7


def test_the_ways_to_stop():
    def stop(result):
        if result.nit == 3:
            raise StopIteration

    gradient = least_squares(0)[2]
    stopped = optimize.mirror_descent(shannon, gradient, UNIFORM, callback=stop)
    assert (stopped.status, stopped.nit) == (3, 3)
    kink = optimize.mirror_descent(euclidean, lambda p: np.where(p > 0.1, 1, -1), UNIFORM)
    assert kink.status == 2 and kink.x == pytest.approx(0.1)
    for module in euclidean, shannon, burg:
        assert not optimize.mirror_ascent(module, np.ones_like, UNIFORM, maxiter=1200).success


def test_hedge_revives_a_weight_that_underflowed():
    hedge = optimize.Online(shannon, [0.25, 0.75], step=2, simplex=True)
    for _ in range(3):
        hedge.descend([1e12, 1e12 + 500])
    assert hedge.p.tolist() == [1, 0] and hedge.round == 4
    np.testing.assert_allclose(hedge.ascend([0, 1500]), [0.25, 0.75], 1e-15)
    assert hedge.descend([np.inf, 0]).tolist() == [0, 1]
    with pytest.raises(ValueError, match="ruled out"):
        hedge.descend([0, np.inf])
    assert hedge.p.tolist() == [0, 1] and hedge.round == 6


def test_tsallis_inf_follows_its_closed_form():
    rng, estimates, means = np.random.default_rng(0), np.zeros(3), [0.2, 0.6, 0.7]
    learner = optimize.Online(
        tsallis, np.full(3, 1 / 3), step=lambda t: t**-0.5, simplex=True, alpha=0.5
    )
    for _ in range(600):
        arm = rng.choice(3, p=learner.p)
        estimates[arm] += (loss := rng.random() < means[arm]) / learner.p[arm]
        learner.bandit(arm, loss)
    gaps = (estimates - estimates.min()) / 601**0.5
    level = peers.brentq(lambda x: (4 / (gaps + x) ** 2).sum() - 1, 2, 4, xtol=1e-15)
    np.testing.assert_allclose(learner.p, 4 / (gaps + level) ** 2, 1e-12)
    assert learner.p[0] > 0.8


def test_flows_match_their_closed_forms():
    p0, g, t = np.array([0.2, 0.3, 0.5, 0]), np.array([1, -2, 0.5, 9]), [3, 0, 200, 0.5, 3]
    got = optimize.flow(shannon, lambda p: g, p0, t, simplex=True)
    np.testing.assert_allclose(got, bayes.flow(p0, g, t), 1e-11)
    logistic = optimize.flow(shannon, lambda p: 1 - p, [0.5], t)
    np.testing.assert_allclose(logistic[:, 0], special.expit(t), 1e-9)
    np.testing.assert_allclose(optimize.flow(burg, np.ones_like, [1], 0.75), [4], 1e-11)
    with pytest.raises(ValueError, match=r"beyond t = (1|0\.9999)"):
        optimize.flow(burg, np.ones_like, [1], 2)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((burg, np.ones_like, [1.0]), {"step": 2}, "step = 2.0 is too long at iteration 1"),
        ((shannon, np.ones_like, [1.0]), {"step": -1}, "step must be positive"),
        ((shannon, np.ones_like, [1, 1]), {"simplex": True}, "p0 sums to 2"),
        ((shannon, np.ones_like, [1, -1]), {}, r"\[1\] = -1.0 is outside the domain"),
        ((shannon, np.ones_like, [np.nan]), {}, r"p0\[0\] = nan"),
        ((shannon, np.sum, [1, 1]), {}, r"gradient has shape \(\)"),
        ((shannon, lambda p: p * np.nan, [1]), {}, r"gradient\(p0\)\[0\] = nan"),
        ((tsallis, np.ones_like, [1]), {}, "alpha"),
        ((shannon, np.ones_like, [1]), {"max_iter": 3}, "max_iter"),
        (("shannon", np.ones_like, [1]), {}, "must be an emitted module"),
    ],
)
def test_errors(arguments, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        optimize.mirror_ascent(*arguments, **options)


def test_the_methods_load_lazily():
    code = "import sys, bregkit as bk; bk.bayes, bk.optimize, bk.scoring; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sympy", "scipy.optimize", "scipy.integrate"} & set(loaded)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("mask", [-1e9, -1e30, np.finfo(float).min])
@pytest.mark.parametrize(("module", "parameters"), [(shannon, {}), (tsallis, {"alpha": 1.5})])
def test_finite_masks_erase_no_gain(module, parameters, mask):
    rng = np.random.default_rng(0)
    learner = optimize.Online(module, np.full(3, 1 / 3), step=0.3, simplex=True, **parameters)
    totals = np.full(3, Fraction(0))
    for turn in range(18):
        gain = rng.normal(size=3)
        gain[turn // 2 % 3] = mask if turn % 2 else -1e17
        totals = totals + np.array([*map(Fraction, gain)])
        theta = [0.3 * float(max(x - totals.max(), -1e6)) for x in totals]
        expected = module.simplex_map(theta, **parameters)
        np.testing.assert_allclose(learner.ascend(gain), expected, 1e-13, 1e-15)


def test_a_masked_row_leaves_the_others_alone():
    gains = np.random.default_rng(0).normal(size=(9, 2, 3))
    gains[2, 1, 0], gains[4, 1, 1] = -1e30, -np.inf
    both, alone = (
        optimize.Online(shannon, np.full(shape, 1 / 3), step=0.3, simplex=True)
        for shape in ((2, 3), 3)
    )
    for gain in gains:
        np.testing.assert_array_equal(both.ascend(gain)[0], alone.ascend(gain[0]))


def test_masks_cancel_off_the_simplex():
    learner = optimize.Online(shannon, [1, 2, 0], step=1)
    for gain in [-1e30, 0.5, 1e30], [0.25, -1e30, 0], [1e30, 1e30, 0]:
        learner.ascend(gain)
    np.testing.assert_allclose(learner.p, [np.exp(0.25), 2 * np.exp(0.5), 0], 1e-15)


@pytest.mark.parametrize("step", [None, 0.5])
@pytest.mark.parametrize("accelerated", [False, True])
@pytest.mark.parametrize("simplex", [False, True])
def test_a_tolerance_of_zero_stops_at_the_rounding_error(simplex, accelerated, step):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        target, mixing = rng.dirichlet(np.full(6, 9)), np.eye(6) + np.full((6, 6), 0.1)
        found = optimize.mirror_descent(
            *(shannon, lambda p: mixing @ p - mixing @ target + 1e-17, np.full(6, 1 / 6)),  # noqa: B023
            **{"simplex": simplex, "accelerated": accelerated, "step": step, "tol": 0},
        )
        assert found.status in (0, 2) and found.nit < 3000
        np.testing.assert_allclose(found.x, target, 1e-12)
