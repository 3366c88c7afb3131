"""Proofs about exponential families and Gaussian preconditioning."""

from __future__ import annotations

from bregkit.symbolic.checker.arithmetic.terms import ZERO, Term
from bregkit.symbolic.checker.statements.vocabulary import Vector, i, r, sigma, t, w, x, y
from bregkit.symbolic.checker.sums.language import group
from bregkit.symbolic.checker.sums.rules import without_derivatives
from bregkit.symbolic.sums.search.draft import Conclusions, Draft, Script
from bregkit.symbolic.sums.statements import families as f
from bregkit.symbolic.sums.statements.families import Matrix, a, inner, times
from bregkit.symbolic.sums.statements.scores import shannon


def _have(draft: Draft, then: Conclusions, *forms: Term) -> None:
    for conclusion, form in zip(then, forms, strict=True):
        draft.have(without_derivatives(conclusion)[0], form)


def _kl(draft: Draft, first: Vector, second: Vector) -> Term:
    images = {f.theta[a]: first[a], f.eta[a]: second[a]}
    return draft.use("the sign of the Kullback–Leibler divergence", images)


def _gibbs(draft: Draft, then: Conclusions) -> None:
    p, q = f.member(f.theta), f.member(f.eta)
    draft.use("the tangents of x log x", {x: p[i], y: q[i]})
    _have(draft, then, sigma(lambda i: shannon.gap(p[i], q[i])))


def _skew(matrix: Matrix, vector: Vector) -> Vector:
    """(M - Mᵀ)v, which is seen to be zero."""
    return times(lambda a, b: group(f.symmetric(matrix, a, b).gap), vector)


def _undone(left: Matrix, right: Matrix, vector: Vector) -> Vector:
    """(LR - I)v, which is seen to be zero."""
    return times(lambda a, b: group(f.inverts(left, right, a, b).gap), vector)


_ERROR = f.x - w
_SINGLE = Vector(
    "", lambda a: _undone(f.Sigma, f.P, _ERROR)[a] - times(f.Sigma, _skew(f.P, _ERROR))[a] / 2
)


def _predictive(draft: Draft, then: Conclusions) -> None:
    """With y = x - z or μ - z, each square is that of y - (w - z)."""
    exponent = solution = ZERO
    u = w - f.mode
    for left, right, sign, arm in (
        (f.Sigma, f.P, 1, f.x - f.mode),
        (f.S, f.Q, -1, f.mode - f.centre),
    ):
        pull = times(right, arm)
        rest = Vector("", lambda a, pull=pull: group(pull[a] - r[a]))  # type: ignore[misc]
        exponent += inner(arm, rest) - sign * (2 * inner(u, rest) - inner(u, _skew(right, arm)))
        solution += _undone(left, right, arm)[a] - times(left, rest)[a]
    _have(draft, then, exponent, solution)


SCRIPTS: dict[str, Script] = {
    "the curvature of a log-partition": lambda draft, then: _have(draft, then, ZERO, f.spread),
    "the sign of the Kullback–Leibler divergence": _gibbs,
    "the divergence of a log-partition": lambda draft, then: _have(
        draft, then, ZERO, _kl(draft, f.theta, f.eta)
    ),
    "the best step in the mean parameters": lambda draft, then: _have(
        draft, then, -_kl(draft, f.eta, f.stepped) / t
    ),
    "the step of size one": lambda draft, then: _have(
        draft, then, ZERO, -_kl(draft, f.theta, f.updated)
    ),
    "the gradient of a Gaussian": lambda draft, then: _have(
        draft, then, -_skew(f.P, _ERROR)[a] / 2, -group(f.symmetric(f.P).gap) / 2
    ),
    "the single preconditioning": lambda draft, then: _have(draft, then, _SINGLE[a]),
    "the double preconditioning": lambda draft, then: _have(
        draft, then, times(f.S, _SINGLE)[a], ZERO
    ),
    "the predictive exponent": _predictive,
}
