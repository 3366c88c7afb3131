"""Kernels declared for the tests, and each function of a kernel written plainly in PyTorch."""

import math
from functools import cache
from importlib import import_module

import mpmath
import numpy as np
import sympy as sp
import torch

import bregkit as bk
from bregkit.symbolic import catalogue

r, h, a = sp.symbols("r h a")
POSITIVE, u = sp.Interval.open(0, sp.oo), r / h
CATALOGUE = ("gaussian", "laplace", "cauchy", "imq", "matern32", "epanechnikov")
OURS = {
    "quadratic": (1 + u**2 / (2 * a)) ** -a,
    "spline": sp.Piecewise(
        (1 - 3 * u**2 / 2 + 3 * u**3 / 4, r < h), ((2 - u) ** 3 / 4, r < 2 * h), (0, True)
    ),
    "butterworth": 1 / (1 + u**a),
    "steep": sp.exp(-(r**a)),
    "plateau": sp.exp(-(u**50)),
    "octic": 1 / (1 + r**8),
    "beta": sp.Max(1 - u**2, 0) ** a,
    "ring": (sp.exp(-(r**2)) - sp.exp(-a * r**2)) / (a - 1),
    "sinc": sp.sin(u) / u,
    "sech": 1 / sp.cosh(r),
    "stretched": sp.exp(-(u**a)),
    "cut_ring": sp.Piecewise(((sp.exp(-r) - sp.exp(-a * r)) / (a - 1), r < a), (0, True)),
    "top_hat": sp.Piecewise((1, r <= h), (0, True)),
}


@cache
def declared(name):
    if name in CATALOGUE:
        return getattr(catalogue, f"{name}_kernel")
    ranges = {s: POSITIVE for s in (h, a) if OURS[name].has(s)}
    return bk.Kernel(name, OURS[name], distance=r, params=ranges)


def module(name):
    if name in CATALOGUE:
        return import_module(f"bregkit.generated.{name}_kernel")
    return bk.compile(declared(name))


def points(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).normal(size=shape)


class Plain:
    """The definitions, on whole Gram matrices. `mass` is a function of the parameters, or None."""

    def __init__(self, name, parameters, mass=None):
        kernel = declared(name)
        formula = kernel.formula.rewrite(sp.Piecewise).subs(sp.sqrt(3), sp.sqrt(3).n(20))
        self.profile = sp.lambdify([r, *kernel.params], formula, "torch")
        self.at_zero = float(kernel.at_zero)
        self.parameters, self.mass = parameters, mass

    def radial(self, distances):
        apart = distances > 0
        value = self.profile(torch.where(apart, distances, 1), *self.parameters)
        return torch.where(apart, value, self.at_zero)

    @staticmethod
    def distances(x, y):
        squares = ((x[:, None] - y) ** 2).sum(-1)
        return torch.where(squares > 0, torch.where(squares > 0, squares, 1).sqrt(), 0)

    def gram(self, x, y):
        return self.radial(self.distances(x, y))

    def gram_matmul(self, x, y, w):
        return self.gram(x, y) @ w

    def density(self, x, y):
        return self.gram(x, y) / (self.mass(*self.parameters) if self.mass else 1)

    def field(self, y, x, weights):
        return self.density(y, x) @ weights / weights.sum()

    def log_field(self, y, x, weights):
        return self.field(y, x, weights).log()

    def force(self, y, x, weights):
        return torch.autograd.grad(self.field(y, x, weights).sum(), y, create_graph=True)[0]

    def score(self, y, x, weights):
        return self.force(y, x, weights) / self.field(y, x, weights)[:, None]

    def mean_shift(self, y, x, weights):
        distances = self.distances(y, x)
        slope = torch.autograd.grad(self.radial(distances).sum(), distances, create_graph=True)[0]
        pull = -slope / distances * weights
        return pull @ x / pull.sum(1, keepdim=True) - y

    def cross_information_potential(self, x, y, x_weights, y_weights):
        return x_weights @ self.field(x, y, y_weights) / x_weights.sum()

    def information_potential(self, x, weights):
        return self.cross_information_potential(x, x, weights, weights)

    def renyi_entropy(self, x, weights):
        return -self.information_potential(x, weights).log()

    def three(self, x, y, x_weights, y_weights):
        own = self.information_potential(x, x_weights), self.information_potential(y, y_weights)
        return *own, self.cross_information_potential(x, y, x_weights, y_weights)

    def euclidean_divergence(self, x, y, x_weights, y_weights):
        first, second, cross = self.three(x, y, x_weights, y_weights)
        return first + second - 2 * cross

    def cauchy_schwarz_divergence(self, x, y, x_weights, y_weights):
        first, second, cross = self.three(x, y, x_weights, y_weights)
        return (first * second / cross**2).log()

    def mmd2(self, x, y, x_weights, y_weights, unbiased=False):
        def mean(p, q, v, w, hollow):
            pairs = torch.outer(v, w) * (1 - hollow * torch.eye(len(v), len(w)))
            return (self.gram(p, q) * pairs).sum() / pairs.sum()

        own = mean(x, x, x_weights, x_weights, unbiased) + mean(
            y, y, y_weights, y_weights, unbiased
        )
        return own - 2 * mean(x, y, x_weights, y_weights, False)

    def qmi(self, z, target_gram, weights, form="euclidean"):
        k, w = self.density(z, z), weights / weights.sum()
        joint, marginal = w @ (k * target_gram) @ w, (w @ k @ w) * (w @ target_gram @ w)
        cross = w @ ((k @ w) * (target_gram @ w))
        return (
            joint + marginal - 2 * cross
            if form == "euclidean"
            else (joint * marginal / cross**2).log()
        )


def exact_profile(name, *parameters):
    """k in mpmath, at the precision of each call."""
    kernel = declared(name)
    function = sp.lambdify([r, *kernel.params], kernel.formula, "mpmath")
    return lambda x: function(x, *map(mpmath.mpf, parameters)) if x else mpmath.mpf(kernel.at_zero)


def exact_gram(profile, x, y):
    """Of floats or integers, as an array of mpmath's numbers."""
    x, y = (np.vectorize(mpmath.mpf)(np.reshape(a, (len(a), -1)).astype(object)) for a in (x, y))
    return np.vectorize(lambda s: profile(mpmath.sqrt(s)), [object])(((x[:, None] - y) ** 2).sum(2))


def exact_qmi(k, target, weights):
    """Both forms, from the two Gram matrices."""
    w = np.array([*map(mpmath.mpf, weights)]) / mpmath.fsum(weights)
    joint, marginal = w @ (k * target) @ w, (w @ k @ w) * (w @ target @ w)
    cross = w @ ((k @ w) * (target @ w))
    return float(joint + marginal - 2 * cross), float(mpmath.log(joint * marginal / cross**2))


@mpmath.workdps(20)
def exact_mass(name, d, *parameters):
    k, sphere = exact_profile(name, *parameters), 2 * math.pi ** (d / 2) / math.gamma(d / 2)
    knots = [c * (parameters or [1])[0] for c in (0, 1, 2, 8)]
    return sphere * mpmath.quad(
        lambda x: k(x) * x ** (d - 1), [*knots, 200 if name == "sech" else mpmath.inf]
    )
