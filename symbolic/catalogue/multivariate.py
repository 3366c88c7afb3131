"""Potentials that are not separable."""

import sympy as sp

from bregkit.symbolic.potential import Potential

_x, _theta = sp.IndexedBase("x"), sp.IndexedBase("t")
_i, _n, _p, _t1, _t2 = sp.symbols("i n p t1 t2")
_NEGATIVE, _SHAPES = sp.Interval.open(-sp.oo, 0), sp.Interval.open(-1, sp.oo)
_POSITIVE = sp.Interval.open(0, sp.oo)


def _total(summand: sp.Expr) -> sp.Expr:
    return sp.Sum(summand, (_i, 0, _n - 1))


logsumexp = Potential(
    "logsumexp",
    sp.log(_total(sp.exp(_x[_i]))),
    domain={_x: sp.Reals},
    expect_refuted=["strict_convexity"],
    description="The log-partition of the categorical distribution. It is affine along (1, …, 1).",
)
spherical = Potential(
    "spherical",
    sp.sqrt(_total(_x[_i] ** 2)),
    domain={_x: sp.Interval(0, sp.oo)},
    expect_refuted=["strict_convexity"],
    description="The Euclidean norm: the spherical score. It is linear along each ray.",
)
pnorm = Potential(
    "pnorm",
    _total(abs(_x[_i]) ** _p) ** (2 / _p) / 2,
    domain={_x: sp.Reals},
    params={_p: sp.Interval.open(1, sp.oo)},
    description="Half the squared p-norm.",
)
normal = Potential(
    "normal",
    -(_t1**2) / (4 * _t2) - sp.log(-2 * _t2) / 2,
    domain={_t1: sp.Reals, _t2: _NEGATIVE},
    description="The log-partition of the normal distribution, in (mean, -1/2)/variance.",
)
gamma = Potential(
    "gamma",
    sp.loggamma(_t1 + 1) - (_t1 + 1) * sp.log(-_t2),
    domain={_t1: _SHAPES, _t2: _NEGATIVE},
    description="The log-partition of the gamma distribution, in (shape - 1, -rate).",
)
dirichlet = Potential(
    "dirichlet",
    _total(sp.loggamma(_theta[_i] + 1)) - sp.loggamma(_total(_theta[_i] + 1)),
    domain={_theta: _SHAPES},
    description="The log-partition of the Dirichlet distribution, in concentration - 1.",
)
log_gamma = Potential(
    "log_gamma",
    sp.loggamma(_t1) - _t1 * sp.log(-_t2),
    domain={_t1: _POSITIVE, _t2: _NEGATIVE},
    description="The log-partition of the logarithm of a gamma variable, in (shape, -rate).",
)
log_dirichlet = Potential(
    "log_dirichlet",
    _total(sp.loggamma(_theta[_i])) - sp.loggamma(_total(_theta[_i])),
    domain={_theta: _POSITIVE},
    description="The log-partition of the logarithm of a Dirichlet vector, in the concentration.",
)
