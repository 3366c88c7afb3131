# Written by bregkit; do not edit. Digest of the lines below: 6a6cf32ad8ed466a3f3f
# mypy: ignore-errors
"""The score: each outcome's own term, plus the other outcomes' terms."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import register_jitable

from .arrays import FORMATS, axis_last, deliver
from .formula import Formula
from .lanes import Format
from .native import compiled


@register_jitable
def add_others(own: Any, rest: Any) -> None:
    """own[i] += Σ rest[j] over j ≠ i, in each row.

    Taking a term back out of the total is safe for all but the largest, so that one stays apart.
    """
    for r in range(own.shape[0]):
        terms, scores = rest[r], own[r]
        largest, size = 0, -1.0
        for i in range(len(terms)):
            if abs(terms[i]) > size:
                largest, size = i, abs(terms[i])
        apart, terms[largest] = terms[largest], 0
        total = lost = 0.0
        for term in terms:
            new = total + term
            part = new - total
            lost += (total - (new - part)) + (term - part)
            total = new
        finite = abs(total) < np.inf
        total, first = total + lost if finite else total, scores[largest]
        for i in range(len(terms)):
            scores[i] += (total - terms[i] if finite else total) + apart
        scores[largest] = first + total


@cache
def _kernel(format: Format) -> Any:
    rows = types.Array(numba.from_dtype(format.dtype), 2, "C")
    return compiled(add_others, (rows, rows), entry=True)


@dataclass(frozen=True)
class Score:
    """Sᵢ(q) is the tangent plane at q, at the vertex i: `own` is φ's tangent at 1, `rest` at 0."""

    own: Formula
    rest: Formula

    def call(self, q: Any, parameters: tuple[Any, ...], axis: int, out: Any) -> Any:
        own, rest = (f.apply((q,), parameters, axis, False) for f in (self.own, self.rest))
        shape = own.shape
        own, rest = (np.ascontiguousarray(axis_last(terms, axis)) for terms in (own, rest))
        if own.size:
            _kernel(FORMATS[own.dtype])(
                *(terms.reshape(-1, own.shape[-1]) for terms in (own, rest))
            )
        return deliver(np.moveaxis(own, -1, axis).reshape(shape), out)
