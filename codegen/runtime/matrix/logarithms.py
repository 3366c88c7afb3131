"""The matrix logarithm of a spectral potential's simplex map, from that of its eigenvalues."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arguments.arrays import Array
from ..arguments.cotangents import weighted
from ..derivatives.logarithms import FLOOR, Logarithms
from .spectral import Spectral
from .symmetric import Spectrum, columns, composed, diagonal, rows, sandwich, seen, with_diagonal

_CLOSE = 2.0**-17  # where a difference quotient and the derivative are about equally accurate


class MatrixLogarithms(Logarithms):
    """Cotangents are in the eigenvectors of θ, until `to_theta`."""

    def __init__(self, F: Spectral, theta: Spectrum, own: Logarithms) -> None:
        self.F, self.theta, self.own = F, theta, own

    def value(self) -> Any:
        return composed(self.theta.vectors, self.own.value())

    def _quotients(self) -> Any:
        """(log pᵢ - log pⱼ)/(θᵢ - θⱼ), and 0 beside a logarithm of -inf."""
        own, theta = self.own, self.theta.values
        p, u, is_normal = own.p, own.logs, own.p >= FLOOR
        quotients = (rows(u) - columns(u)) / (rows(theta) - columns(theta))
        x = np.where(is_normal, p, 0.5)
        free = is_normal & (self.F.at("mobility", x) > 0)
        growth = (rows(x) - columns(x)) / columns(x)
        secants = np.where(growth == 0, 1, np.log1p(growth) / growth) / columns(x)
        close = rows(free) & columns(free) & (abs(growth) < 0.5) & (rows(p) + columns(p) > 2**-100)
        rates = np.full(u.shape, np.nan)  # dθ/d log p, for small entries
        if (small := (p < 2**-99) & (u > -np.inf)).any():
            rates[small] = own.tail("rate", u[small], small)
        tied = abs(rows(rates) - columns(rates)) < _CLOSE * rows(rates)
        tied &= abs(rows(u) - columns(u)) < _CLOSE * -rows(u)
        quotients = np.where(tied, 2 / (rows(rates) + columns(rates)), quotients)
        quotients = np.where(close, secants / self.F.secants(x, x), quotients)
        still = (rows(u) == columns(u)) & ~(close | tied)
        return np.where(still | rows(u == -np.inf) | columns(u == -np.inf), 0, quotients)

    def pull_back(self, v: Array) -> Array:
        v = seen(self.theta, v)
        return with_diagonal(weighted(v, self._quotients()), self.own.pull_back(diagonal(v)))

    def to_theta(self, cotangent: Array) -> Any:
        return sandwich(self.theta.vectors, cotangent)

    def by_parameters(self, chosen: Sequence[int], cotangent: Array) -> list[Any]:
        return self.own.by_parameters(chosen, diagonal(cotangent))

    def by_knots(self, knots: Any, chosen: Sequence[int], v: Array) -> list[Any]:
        return self.own.by_knots(knots, chosen, diagonal(seen(self.theta, v)))
