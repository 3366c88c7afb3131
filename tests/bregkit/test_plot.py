"""The pictures, read back from their artists."""

import matplotlib
import numpy as np
import pytest
import sympy as sp
from matplotlib.figure import Figure
from scipy import special, stats

import bregkit as bk
from bregkit import generated, plot
from bregkit.plot.triangle import CORNERS
from bregkit.symbolic import catalogue

x, y, a, r, i, j, n = sp.symbols("x y a r i j n")
q = sp.IndexedBase("q")
REALS, POSITIVE = {x: sp.Reals}, sp.Interval.open(0, sp.oo)


@pytest.fixture
def ax():
    before = _style()
    yield (axes := Figure().subplots())
    axes.figure.draw_without_rendering()
    assert _style() == before


def _style():
    return {key: matplotlib.rcParams[key] for key in matplotlib.rcParams if key != "backend"}


def line(ax, label):
    [found] = (one for one in ax.lines if one.get_label().startswith(label))
    return found.get_xydata().T


def gap(ax):
    return np.diff(line(ax, "D(p‖q)")[1]).item()


def barycentric(points):
    return np.linalg.solve(
        np.vstack([CORNERS.T, np.ones(3)]), np.c_[points, np.ones(len(points))].T
    ).T


@pytest.mark.parametrize("home", [catalogue, generated])
@pytest.mark.parametrize(
    ("p", "q"), [(1.5, 0.5), (0, 2), ([0.2, 0.8], [0.6, 0.4]), (1 + 2**-20, 1)]
)
def test_the_gap_is_the_divergence(ax, home, p, q):
    assert plot.potential(home.shannon, p, q, ax=ax) is ax
    assert gap(ax) == pytest.approx(special.kl_div(p, q).sum(), rel=1e-3)


def test_a_removable_parameter_takes_its_limit(ax):
    at, height = line(plot.potential(catalogue.tsallis, ax=ax, alpha=1), "F")
    assert np.allclose(height, special.xlogy(at, at)) and at.min() < 1e-9


@pytest.mark.parametrize(
    "declared", [d for d in vars(catalogue).values() if isinstance(d, bk.Potential)], ids=repr
)
def test_every_potential_has_default_points(ax, declared):
    plot.potential(declared, ax=ax)
    assert np.ptp(ax.get_ylim()) / 30 < gap(ax) < np.ptp(ax.get_ylim())


@pytest.mark.parametrize("ends", [(1000, 1001), (-sp.oo, -7), (0, sp.Rational(1, 10**9))])
def test_the_default_range_lies_in_any_domain(ax, ends):
    barrier = -sum(sp.log(abs(x - end)) for end in ends if abs(end) != sp.oo)
    declared = bk.Potential("barrier", barrier, domain={x: sp.Interval.open(*ends)})
    at, _ = line(plot.potential(declared, ax=ax), "F")
    assert ends[0] <= np.nanmin(at) < np.nanmax(at) <= ends[1]
    assert np.ptp(ax.get_ylim()) < 10 * gap(ax)


def test_a_module_is_drawn_in_its_domain(ax):
    at, _ = line(plot.potential(generated.shannon, ax=ax), "F")
    assert 0 <= at.min() < 1e-9 and gap(ax) == pytest.approx(special.kl_div(1.5, 0.5))


@pytest.mark.parametrize("reverse", [False, True])
def test_a_ball_has_its_radius(ax, reverse):
    centre = [0.5, 0.3, 0.2]
    plot.balls(generated.shannon, centre, [0.1], reverse=reverse, ax=ax)
    rim = barycentric(ax.collections[-1].get_paths()[0].vertices)
    terms = special.kl_div(centre, rim) if reverse else special.kl_div(rim, centre)
    assert np.allclose(terms.sum(1), 0.1, rtol=0.02)


def test_shannons_flow_is_bayes_rule(ax):
    start, scores = np.array([0.7, 0.2, 0.1]), np.array([0, 1, 2])
    plot.flow(generated.shannon, scores, start, time=2, ax=ax)
    end = barycentric(line(ax, "t = 2").T)
    assert np.allclose(end, special.softmax(np.log(start) + 2 * scores))


def test_a_field_on_the_line_is_the_density_and_forces_point_uphill(ax):
    plot.field(generated.gaussian_kernel, [0, 1], h=0.7, ax=ax)
    at, density = ax.lines[0].get_xydata().T
    assert np.allclose(density, stats.norm.pdf(at[:, None], [0, 1], 0.7).mean(1))
    assert np.sign(ax.collections[-1].U).tolist() == [1, -1]


def test_a_field_in_the_plane_says_when_it_is_no_density(ax):
    plot.field(generated.imq_kernel, [[0, 0], [1, 2]], h=1, ax=ax)
    arrows = ax.collections[-1]
    assert np.allclose(arrows.V, 2 * arrows.U) and arrows.U[0] > 0
    assert "not normalised" in ax.figure.axes[1].get_ylabel()


@pytest.mark.parametrize("h", [1e-6, 1e6])
def test_a_kernel_is_drawn_on_its_own_scale(ax, h):
    at, k = plot.kernel(catalogue.laplace_kernel, h=h, ax=ax).lines[-1].get_xydata().T
    assert np.allclose(k, np.exp(-at / h)) and 2 < at[-1] / h < 5


def refuted(declared, law, ax):
    verdict = bk.prove(declared, [law])[law]
    assert plot.witness(verdict, ax=ax) is ax
    return verdict.witness


@pytest.mark.parametrize(
    "declared",
    [
        bk.Potential("power", x**a, domain={x: POSITIVE}, params={a: POSITIVE}),
        bk.Potential("thin", x**4 - x**2 / 10**20, domain=REALS),
        bk.Potential("saddle", x**2 * y**2, domain={x: sp.Reals, y: sp.Reals}),
    ],
    ids=repr,
)
def test_a_witness_shows_its_negative_gap(ax, declared):
    expected = float(declared.divergence.subs(refuted(declared, "convexity", ax)))
    assert gap(ax) / expected == pytest.approx(1) and -gap(ax) > np.ptp(ax.get_ylim()) / 60


def test_a_matrix_witness_is_drawn_along_an_eigenvalue(ax):
    refuted(bk.Potential.spectral("root", sp.sqrt(x), domain={x: POSITIVE}), "convexity", ax)
    assert gap(ax) < 0


@pytest.mark.parametrize(
    ("formula", "options", "name", "place"),
    [
        (1 / (x - 3) ** 2, {"domain": REALS}, "x", 3),
        (x**2 / (a - 2), {"domain": REALS, "params": {a: POSITIVE}}, "a", 2),
        (x**2 + 1 / y**2, {"domain": {x: sp.Reals, y: sp.Reals}}, "y", 0),
    ],
)
def test_a_pole_is_marked_and_left_out(ax, formula, options, name, place):
    refuted(bk.Potential("pole", formula, **options), "definedness", ax)
    assert line(ax, f"{name} = ")[0][0] == place and ax.get_xlabel() == name
    assert np.ptp(ax.get_ylim()) < np.nanmax(abs(ax.lines[0].get_ydata())) / 10


@pytest.mark.parametrize(
    ("score", "reward"),
    [(x, lambda q: q), (q[i] / sp.Sum(q[j] ** 2, (j, 0, n - 1)), lambda q: q / (q @ q))],
)
def test_an_improper_score_shows_what_lying_gains(ax, score, reward):
    values = refuted(bk.Potential.from_score("improper", score), "properness", ax)
    p, q = (np.array([v for k, v in values.items() if k[:2] == f"{s}["], float) for s in "pq")
    assert line(ax, "q = ")[1].item() == pytest.approx(p @ (reward(q) - reward(p)))


def test_a_kernels_witness_shows_points_and_weights(ax):
    values = refuted(catalogue.epanechnikov_kernel, "positive_definiteness", ax)
    at, w = line(ax, "points")
    assert w @ np.maximum(1 - (np.subtract.outer(at, at) / float(values["h"])) ** 2, 0) @ w < 0


def test_a_witness_in_many_dimensions_shows_its_sum_by_distance(ax):
    refuted(bk.Kernel("askey", sp.Max(1 - r, 0) ** 3, distance=r), "positive_definiteness", ax)
    assert sum(bar[1, 1] for bars in ax.collections for bar in bars.get_segments()) < 0


def test_a_kernels_pole_is_marked(ax):
    refuted(bk.Kernel("coulomb", 1 / r, distance=r), "positive_definiteness", ax)
    assert line(ax, "k is infinite")[0][0] == 0 and ax.get_ylim()[1] < 20


@pytest.mark.parametrize(
    ("draw", "words"),
    [
        (lambda: plot.potential(catalogue.tsallis, alpha=-1), "outside its range"),
        (lambda: plot.potential(catalogue.tsallis, beta=1), "no parameter 'beta'"),
        (lambda: plot.potential(generated.tsallis), "give the parameter alpha"),
        (lambda: plot.potential(catalogue.shannon, 1, -1), "inside the domain"),
        (lambda: plot.potential(catalogue.shannon, 1, 0), "not finite"),
        (lambda: plot.potential(catalogue.normal, [1, 2, 3], [0, 1, 2]), "2 entries, not 3"),
        (lambda: plot.potential(catalogue.imq_kernel), "of a potential"),
        (lambda: plot.potential(x**2), "declaration or an emitted module"),
        (lambda: plot.balls(generated.shannon, [0.5, 0.5]), "three probabilities"),
        (lambda: plot.balls(generated.logdet), "takes matrices"),
        (lambda: plot.field(generated.imq_kernel, np.eye(3), h=1), "one or two coordinates"),
        (lambda: plot.witness(bk.prove(catalogue.shannon, ["convexity"])), "no law"),
    ],
)
def test_bad_input_is_named(draw, words):
    with pytest.raises((TypeError, ValueError), match=words):
        draw()
