"""KL of discrete distributions from the logarithms of their weights, in twice the precision.

A logarithm may be -inf or a finite mask, and a weight may underflow: it still counts.
"""

from typing import Any

import numpy as np

from bregkit.checks import Array
from bregkit.generated import exponential

from .twice import Twice, minus


def exp_remainder(u: Array) -> Array:
    """eᵘ - 1 - u"""
    return np.asarray(exponential.divergence(u[..., None], np.zeros(1)))


def _exp(x: Twice) -> Array:
    weight = np.exp(x.hi)
    return np.asarray(weight + weight * np.where(weight == 0, 0, x.lo))


def _terms(a: Twice, p: Array, q: Array, u: Array) -> Array:
    """p·log(p/q) - p + q, for p = eᵃ and u = log(q/p)."""
    near = abs(u) < 1
    faint = np.sign(u) * np.exp(a.hi + np.log(abs(u)))  # p·u, where p has underflowed
    far = (q - p) - np.where(p < np.finfo(float).tiny, faint, p * u)
    terms = np.where(near, p * exp_remainder(np.where(near, u, 0)), far)
    return np.where(a.hi == -np.inf, q, terms)


@np.errstate(all="ignore")
def poisson_kl(a: Twice, b: Twice) -> Array:
    """For the rates eᵃ and eᵇ."""
    return _terms(a, _exp(a), _exp(b), minus(b, a).hi)


def _from_top(x: Twice) -> Twice:
    """Less the largest of each row. Entries of +inf share the mass."""
    sure = x.hi == np.inf
    hi = np.where(sure.any(-1, keepdims=True) & ~np.isnan(x.hi), np.where(sure, 0, -np.inf), x.hi)
    top = hi.argmax(-1, keepdims=True)
    return minus(Twice(hi, x.lo), Twice(*(np.take_along_axis(w, top, -1) for w in (hi, x.lo))))


@np.errstate(all="ignore")
def categorical_kl(a: Twice, b: Twice) -> Any:
    """For the logits a and b, along the last axis."""
    a, b = _from_top(a), _from_top(b)
    p, q, gap = _exp(a), _exp(b), minus(b, a).hi
    total, other = p.sum(-1, keepdims=True), q.sum(-1, keepdims=True)
    growth = np.where(abs(gap) < 1, p * np.expm1(gap), q - p).sum(-1, keepdims=True)
    # The sum is least at the true ratio of the totals, so an error in that counts only squared.
    terms = _terms(a, p, q * (total / other), gap - np.log1p(growth / total))
    return terms.sum(-1) / total[..., 0]
