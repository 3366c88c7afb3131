"""Declaring a kernel, and what is derived from it."""

import pickle

import mpmath as mp
import numpy as np
import pytest
import sympy as sp
from sympy import Max, Piecewise, exp, oo, sin, sqrt

import bregkit as bk

r, h, a, d = sp.symbols("r h a d")
u, POSITIVE = r / h, sp.Interval.open(0, oo)


def declared(formula):
    params = dict.fromkeys(sorted(formula.free_symbols - {r}, key=str), POSITIVE)
    return bk.Kernel("k", formula, distance=r, params=params)


@pytest.mark.parametrize(
    ("formula", "options", "cause"),
    [
        (exp(-u), {}, r"undeclared symbols \(h\)"),
        (exp(-r), {"distance": "r"}, "distance must be the SymPy symbol"),
        (exp(-r), {"distance": r**2}, "distance must be the SymPy symbol"),
        (exp(-r), {"params": {r: POSITIVE}}, "both the variable and a parameter"),
        (exp(-h), {"params": {h: POSITIVE}}, "does not depend on r"),
        ("exp(-r)", {}, "must be a SymPy expression"),
        (sp.besselj(0, r), {}, "besselj"),
        (exp(-r), {"expect_refuted": ["convexity"]}, "the laws are definedness, normalization"),
        (Piecewise((2, sp.Eq(r, 0)), (exp(-r), True)), {}, "is 2 at r = 0, but tends to 1"),
        (Piecewise((1 / r, r > 0), (0, True)), {}, "is 0 at r = 0, but tends to oo"),
    ],
    ids=str,
)
def test_a_mistake_names_its_cause(formula, options, cause):
    with pytest.raises(bk.DeclarationError, match=f"^k: .*{cause}"):
        bk.Kernel("k", formula, **{"distance": r} | options)


@pytest.mark.parametrize(
    ("formula", "limits"),  # k and -k′/r at zero, the support, then k and -k′/r at its edge
    [
        (exp(-(u**2) / 2), (1, h**-2, oo, 0, 0)),
        (exp(-u), (1, oo, oo, 0, 0)),
        (Max(1 - u**2, 0), (1, 2 / h**2, h, 0, 2 / h**2)),
        (sqrt(Max(4 - r**2, 0)), (2, sp.S.Half, 2, 0, oo)),
        (Piecewise((1, r <= h), (0, True)), (1, 0, h, 1, 0)),
        (Piecewise((sin(r) / r, r > 0), (1, True)), (1, sp.Rational(1, 3), oo, 0, 0)),
        (exp(-r) / r, (oo, oo, oo, 0, 0)),
        (-r, (0, oo, oo, -oo, 0)),
    ],
    ids=str,
)
def test_the_limits(formula, limits):
    k = declared(formula)
    assert (k.at_zero, k.weight_at_zero, k.support, k.at_edge, k.weight_at_edge) == limits


@pytest.mark.parametrize(
    ("formula", "width"),
    [
        (exp(-(u**a)), (h, h)),
        ((1 + u**2 / a) ** -a, (h, h)),
        (exp(-a * r**2), (a, 1 / sqrt(a))),
        (exp(-a * u**2), (h, h)),
        (Max(1 - a * r, 0), (a, 1 / a)),
        (Piecewise((1, r < 2 * h), (0, True)), (h, h)),
        (Piecewise((exp(-u), r < 1), (0, True)), None),
        (exp(-u) / h, None),
        (exp(-u) + exp(-r), None),
        ((1 + r) ** -a, None),
    ],
    ids=str,
)
def test_the_width(formula, width):
    assert declared(formula).width == width


def test_derived_names_avoid_the_declared_ones():
    s = sp.Symbol("s")
    kernel = bk.Kernel("k", exp(-((d / s) ** 2)), distance=d, params={s: POSITIVE})
    assert kernel.profile == exp(-sp.Symbol("s_") / s**2)
    assert kernel.mass.subs(sp.Symbol("d_"), 2) == sp.pi * s**2
    assert pickle.loads(pickle.dumps(kernel)).mass == kernel.mass


def test_a_removable_parameter_takes_its_limit():
    formula = (1 + a * r**2) ** (-1 / a)
    kernel = bk.Kernel("k", formula, distance=r, params={a: sp.Interval(0, 1)})
    assert bk.prove(kernel, ["positive_definiteness"])["positive_definiteness"].status == "proved"
    assert kernel.mass.subs({a: 0, d: 2}) == sp.pi
    assert [kernel.integrable.subs({a: v, d: 4}) for v in (0, 0.4, 0.5)] == [True, True, False]


rng = np.random.default_rng(3)
ARRAYS = {"x": rng.normal(size=(3, 2)), "y": rng.normal(size=(2, 2)), "z": rng.normal(size=2)}
ARRAYS["L"] = np.equal.outer([0, 1, 0], [0, 1, 0]).astype(float)


def evaluated(formula, **values):
    values = ARRAYS | {"N": 3, "M": 2, "d": 2, "i": 1, "c": 0} | values
    return sp.lambdify([*map(sp.Symbol, values)], formula, "math")(*values.values())


def textbook(k, x, z, h):
    area = 2 * mp.pi * mp.quad(lambda s: s * k(s, h), [0, h, mp.inf])
    K, K_y, K_xy, K_z = (
        np.vectorize(k, [float])(np.linalg.norm(A[:, None] - B, axis=-1), h) / float(area)
        for A, B in ((x, x), (ARRAYS["y"], ARRAYS["y"]), (x, ARRAYS["y"]), (z[None], x))
    )
    L = ARRAYS["L"]
    joint, marginal, mixed = (K * L).mean(), K.mean() * L.mean(), K.mean(1) @ L.mean(1) / 3
    return {
        "field": K_z.mean(),
        "information_potential": K.mean(),
        "cross_information_potential": K_xy.mean(),
        "renyi_entropy": -np.log(K.mean()),
        "euclidean_divergence": K.mean() + K_y.mean() - 2 * K_xy.mean(),
        "cauchy_schwarz_divergence": -np.log(K_xy.mean() ** 2 / (K.mean() * K_y.mean())),
        "qmi": joint + marginal - 2 * mixed,
        "cauchy_schwarz_qmi": np.log(joint * marginal / mixed**2),
    }


@pytest.mark.parametrize("formula", [exp(-u), Max(1 - u**2, 0) ** 2], ids=str)
def test_objectives_and_gradients_match_finite_differences(formula):
    kernel, k, width, step = declared(formula), sp.lambdify([r, h], formula, "mpmath"), 2.5, 1e-5
    point = {"x": ARRAYS["x"], "z": ARRAYS["z"], "h": width}
    moves = {"x": np.outer([0, 1, 0], [1, 0]), "z": np.array([1, 0]), "h": 1}

    def slopes(by):
        after, before = (
            textbook(k, **point | {by: point[by] + s * moves[by]}) for s in (step, -step)
        )
        return {name: (after[name] - before[name]) / (2 * step) for name in after}

    true, rates = textbook(k, **point), {by: slopes(by) for by in moves}
    for name, objective in kernel.objectives.items():
        assert evaluated(objective, h=width) == pytest.approx(true[name])
    assert len(kernel.gradients) == 2 * len(kernel.objectives)
    for (name, by), gradient in kernel.gradients.items():
        assert evaluated(gradient, h=width) == pytest.approx(rates[str(by)[0]][name], rel=1e-5)
    gaps = ARRAYS["x"] - ARRAYS["z"]
    pulls = np.array([-mp.diff(lambda t: k(t, width), s) / s for s in np.hypot(*gaps.T)], float)
    force, shift = rates["z"]["field"], pulls @ gaps[:, 0] / pulls.sum()
    found = [evaluated(formula, h=width) for formula in kernel.fields.values()]
    assert found == pytest.approx([true["field"], force, force / true["field"], shift], rel=1e-5)
