"""The committed kernels, against mpmath, published values and peers."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

import mpmath
import numpy as np
import pytest
from kernel_oracle import Truth, cases, pairs, points, ulps, worst
from scipy import special, stats

import bregkit as bk
from bregkit import generated
from bregkit.codegen.package.build import stale
from bregkit.generated import beta, brier, burg, fermi_dirac, hellinger, shannon, softplus, tsallis
from bregkit.declarations import load
from bregkit.symbolic.catalogue import separable as catalogue

DECLARED = {k: v for k, v in vars(catalogue).items() if isinstance(v, bk.Potential)}
SETTINGS = {
    "tsallis": [0.25, 0.5, 1 - 1e-9, 1, 1.3, 2, 12],
    "beta": [-1.5, 0, 1e-12, 0.5, 1, 1 + 1e-7, 3],
    "hypentropy": [0.01, 2.5],
    "kaniadakis": [-0.7, 0, 1e-8, 0.3],
}
inf, nan = np.inf, np.nan


def test_the_committed_kernels_are_what_build_writes():
    directory = Path(generated.__file__).parent
    every = load(Path(catalogue.__file__).with_name("__init__.py"))
    assert stale(every, directory) == [], "run `make generate`"


def test_a_kernel_loads_nothing_but_numpy_and_numba():
    code = (
        "import sys; from bregkit.generated import shannon; shannon.divergence([7.0], [5e-324]);"
        "print({'sympy', 'mpmath', 'jinja2', 'flint', 'z3'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("name", DECLARED)
def test_every_function_is_within_its_bound(name):
    potential, module = DECLARED[name], import_module(f"bregkit.generated.{name}")
    rng = np.random.default_rng(7)
    for value in SETTINGS.get(name, [None]):
        truth = Truth(potential, *([] if value is None else [value]), digits=240)
        for dtype in (np.float64, np.float32):
            p, q = pairs(potential.interval, 60, rng, dtype)
            for function in ("divergence", "jensen_divergence"):
                assert worst(module, truth, function, p, q)[0] <= 16, (function, value)
            if dtype is np.float32 and name not in ("shannon", "softplus", "hellinger"):
                continue  # the same formulas on the same ladder: three potentials show that
            for function in ("potential", "entropy", "score", "mirror_map", "metric"):
                assert worst(module, truth, function, q)[0] <= 8, (function, value)
            for function in ("cross_entropy", "natural_gradient"):
                assert worst(module, truth, function, q, p)[0] <= 8, (function, value)
            start = points(potential.interval, 30, rng, dtype, reach=0.08 if value == 12 else 0.4)
            theta = module.mirror_map(start, *truth.values)
            for function in ("inverse_mirror_map", "conjugate"):
                assert worst(module, truth, function, theta, starts=[start])[0] <= 8, function


OPERATIONS = {
    "kl": shannon.divergence,
    "jensen_shannon": shannon.jensen_divergence,
    "itakura_saito": burg.divergence,
    "beta_divergence": beta.divergence,
    "entropy": shannon.entropy,
    "cross_entropy": shannon.cross_entropy,
}


@pytest.mark.parametrize(
    "case", [c for c in cases("values") if c["operation"] in OPERATIONS], ids=lambda c: c["symptom"]
)
def test_faults_of_other_libraries(case):
    given = dict(case["inputs"])
    dtype = np.dtype(given.pop("dtype", "float64")).type
    arrays = [np.array(given.pop(name), dtype) for name in "pq" if name in given]
    got = OPERATIONS[case["operation"]](*arrays, **given)
    with mpmath.workdps(40):
        assert type(got) is dtype and ulps(got, mpmath.mpf(case["right"]), dtype) <= 4


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(("name", "values"), [("shannon", ()), ("burg", ()), ("tsallis", (1.3,))])
def test_no_overflow_or_underflow_on_the_way(name, values, dtype):
    info = np.finfo(dtype)
    sizes = [info.smallest_subnormal, info.tiny / 3, info.tiny * 9, 0.3, info.max / 1e9, info.max]
    p, q = (grid.ravel() for grid in np.meshgrid(*[np.array(sizes, dtype)] * 2))
    near = (info.tiny * 1.7 ** np.arange(40)).astype(dtype)
    p, q = np.r_[p, near * dtype(1.0016)], np.r_[q, near]
    module, truth = getattr(generated, name), Truth(DECLARED[name], *values, digits=400)
    assert worst(module, truth, "divergence", p, q)[0] <= 16
    assert worst(module, truth, "jensen_divergence", p, q)[0] <= 16


@pytest.mark.parametrize(
    ("function", "arguments", "expected"),
    [
        (shannon.divergence, ([0, 0, 1], [0, 0.5, 1]), 0.5),
        (shannon.divergence, ([0.5, 0.5], [0, 1]), inf),
        (shannon.cross_entropy, ([1, 0], [0, 1]), inf),
        (shannon.mirror_map, ([0, 1],), [-inf, 1]),
        (shannon.metric, ([0, 4],), [inf, 0.25]),
        (shannon.natural_gradient, ([0, 4], [3, 2]), [0, 8]),
        (shannon.inverse_mirror_map, ([-inf, -800, 1, 800],), [0, 0, 1, inf]),
        (shannon.score, ([0, 1],), [-inf, 0]),
        (burg.divergence, ([0], [0]), 0),
        (burg.divergence, ([0], [1]), inf),
        (burg.score, ([0, 1],), [-inf, inf]),
        (burg.inverse_mirror_map, ([-inf, -4, 0],), [0, 0.25, inf]),
        (fermi_dirac.score, ([1, 0],), [0, -inf]),
        (fermi_dirac.divergence, ([0, 1], [0, 1]), 0),
        (fermi_dirac.jensen_divergence, ([0], [1]), np.log(2)),
        (fermi_dirac.inverse_mirror_map, ([-inf, 0, 900, inf],), [0, 0.5, 1, 1]),
        (hellinger.divergence, ([1], [0]), 1),
        (hellinger.mirror_map, ([-1, 0, 1],), [-inf, 0, inf]),
        (softplus.conjugate, ([0, 1],), 0),
        (softplus.inverse_mirror_map, ([0, 0.5, 1],), [-inf, 0, inf]),
        (softplus.mirror_map, ([-1e300, -800, 800, 1e300],), [0, 0, 1, 1]),
        (softplus.divergence, ([-1e300], [1e300]), 1e300),
        (brier.conjugate, ([-3, 2, -inf],), 1),
        (tsallis.mirror_map, ([0], 2), [-0.5]),
        (tsallis.mirror_map, ([0], 0.5), [-inf]),
        (tsallis.metric, ([0], 1.5), [inf]),
        (tsallis.metric, ([0], 2), [1]),
        (tsallis.metric, ([0], 3), [0]),
        (tsallis.natural_gradient, ([0, 0, 0], [-1, 0, 1], 3), [-inf, 0, inf]),
        (tsallis.divergence, ([1], [0], 2), 0.5),
        (tsallis.divergence, ([1], [0], 1), inf),
        (beta.potential, ([0], -1), inf),
        (beta.potential, ([0], 0.5), 2),
    ],
)
def test_limits_at_the_boundary(function, arguments, expected):
    np.testing.assert_allclose(function(*arguments), expected, rtol=4e-16)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_the_rounded_end_of_the_dual_domain_maps_back(dtype):
    for alpha in np.linspace(1.05, 5, 40):
        theta = tsallis.mirror_map(np.zeros(1, dtype), alpha)
        assert tsallis.inverse_mirror_map(theta, alpha) ** (alpha - 1) <= 9 * np.finfo(dtype).eps


def test_the_null_deviance_of_cpunish():
    from statsmodels.datasets import cpunish

    counts = cpunish.load().endog
    assert 2 * shannon.divergence(counts, counts.mean()) == pytest.approx(136.57281747225, 1e-12)


def test_digits_agree_with_scipy():
    from sklearn.datasets import load_digits

    ink = load_digits().data
    ink = ink / ink.sum(1, keepdims=True)
    mean, close = ink.mean(0), np.testing.assert_allclose
    close(shannon.divergence(ink, mean), special.kl_div(ink, mean).sum(1), rtol=1e-13)
    close(shannon.entropy(ink), stats.entropy(ink, axis=1), rtol=1e-14)
    table = special.kl_div(ink[:200, None], ink[None, :150]).sum(-1)
    close(shannon.pairwise_divergence(ink[:200], ink[:150]), table, rtol=1e-10)


def test_scores_are_the_known_ones():
    q = np.random.default_rng(0).dirichlet(np.ones(7), 5)
    np.testing.assert_allclose(shannon.score(q), np.log(q), rtol=1e-13)
    np.testing.assert_allclose(brier.score(q), 2 * q - (q**2).sum(1, keepdims=True), atol=1e-15)
    # Near a vertex the score is all in the digits that 1 - Σq would lose.
    assert shannon.score([1 - 2.0**-40, 2.0**-40])[0] == pytest.approx(
        np.log1p(-(2.0**-40)), 1e-15, 0
    )


@pytest.mark.parametrize(
    ("dtype", "n"), [(np.float64, 3_000_001), (np.float32, 3_000_001), (np.float32, 1024)]
)
def test_a_long_sum_keeps_its_digits(dtype, n):
    for p, q in np.random.default_rng(3).random((6, 2)).astype(dtype):
        true = n * Truth(catalogue.shannon)("divergence", p, q)[0]
        assert ulps(shannon.divergence(np.full(n, p), np.full(n, q)), true, dtype) <= 16
