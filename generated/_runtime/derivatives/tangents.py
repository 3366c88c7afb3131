# Written by bregkit; do not edit. Digest of the lines below: 6c3f63772c2c4b98c9cf
# mypy: ignore-errors
"""The linear operations that a rule may apply to a tangent, each with its transpose.

Here a tangent has no value. It is a function that takes its own cotangent and passes that on
towards the arguments, so running a rule builds the vector-Jacobian product.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from operator import mul, neg
from typing import Any

import numpy as np

from ..arguments.arrays import Array
from .primitives import Linear, Point, Primitives


class Tangent:
    __slots__ = ("pull",)

    def __init__(self, pull: Callable[[Any], object] | None) -> None:
        self.pull = pull

    def __bool__(self) -> bool:
        return self.pull is not None

    def __add__(self, other: Tangent) -> Tangent:
        first, second = self.pull, other.pull
        if first is None or second is None:
            return other if first is None else self
        return Tangent(lambda v: (first(v), second(v)))

    def __sub__(self, other: Tangent) -> Tangent:
        return self if other.pull is None else self + other.linear(neg)

    def __neg__(self) -> Tangent:
        return self.linear(neg)

    def __mul__(self, factor: Any) -> Tangent:
        return self.linear(mul, factor)

    def linear(self, transpose: Linear, *operands: Any) -> Tangent:
        """After the linear map that has this transpose."""
        pull = self.pull
        return self if pull is None else Tangent(lambda v: pull(transpose(*operands, v)))

    # These are transposed alike, and differ in how they would act on a tangent with a value.
    through = linear  # a symmetric map, which is its own transpose
    dot = linear  # the inner product with a vector, given as what multiplies it by a weight
    table = linear  # ⟨x[i] - y[j], tangent[i]⟩ at [i, j], given as a function of `pairs`

    def fused(self, transpose: Linear | None, *operands: Any) -> tuple[Tangent, Tangent]:
        """A kind may transpose all of a rule's terms in this tangent in one pass. This gives the
        sum of those terms, and the tangent that is left for the rule."""
        return (ZERO, self) if transpose is None else (self.linear(transpose, *operands), ZERO)

    def inner(self, F: Primitives, x: Array) -> Tangent:
        return self.linear(lambda w: F.weighted(w, x))

    def centred(self, F: Primitives, q: Point) -> Tangent:
        """u - ⟨q, u⟩·1"""
        return self.linear(lambda v: v - F.weighted(F.mass(v), F.coordinates(q)))

    def constant(self, F: Primitives) -> Tangent:
        """A number for each point, times 1."""
        return self.linear(F.mass)

    def along(self, F: Primitives, direction: Array, parameter: Any) -> Tangent:
        """The change of a parameter, times a direction."""
        return self.linear(lambda v: F.to_parameter(v, direction, parameter))

    def repeated(self, axes: tuple[int, ...]) -> Tangent:
        return self.linear(lambda v: v.sum(axes)) if axes else self

    def across(self, F: Primitives) -> Tangent:
        """A number for each point, in all columns of a table."""
        return self.linear(lambda v: np.expand_dims(v.sum(1), F.axes))

    def swapped(self) -> Tangent:
        """A table, with its rows as columns."""
        return self.linear(np.transpose)


ZERO = Tangent(None)


class ParameterTangent:
    """How F and its derivatives change at a fixed point, when the parameters change."""

    __slots__ = ("pull",)

    def __init__(self, pull: Callable[..., None] | None) -> None:
        self.pull = pull

    def __bool__(self) -> bool:
        return self.pull is not None

    def value(self, p: Point) -> Tangent:
        return ZERO if self.pull is None else Tangent(partial(self.pull, 0, p))

    def gradient(self, p: Point) -> Tangent:
        return ZERO if self.pull is None else Tangent(partial(self.pull, 1, p))

    def hessian(self, p: Point, u: Array) -> Tangent:
        """Times u."""
        return ZERO if self.pull is None else Tangent(partial(self.pull, 2, p, u))

    def given_by(self, transpose: Linear) -> Tangent:
        """Where `transpose(chosen, v)` takes the place of the primitive `by_parameters`."""
        return ZERO if self.pull is None else Tangent(partial(self.pull, by=transpose))


_FIXED = ParameterTangent(None)


def transposed(
    rule: Callable[..., Tangent],
    F: Primitives,
    arguments: Sequence[Any],
    v: Array,
    wanted: Sequence[bool],
    options: Sequence[Any],
) -> list[Any]:
    """For each cotangent, a list of the terms that add up to it; empty if it is not wanted."""
    count = len(arguments)
    terms: list[list[Any]] = [[] for _ in wanted]

    def add_to_parameters(*operands: Any, by: Linear = F.by_parameters) -> None:
        for k, part in zip(chosen, by(chosen, *operands), strict=True):
            terms[count + k].append(part)

    tangents, chosen = [ZERO] * count, []
    for k, is_wanted in enumerate(wanted):
        if is_wanted and k < count:
            tangents[k] = Tangent(terms[k].append)
        elif is_wanted:
            chosen.append(k - count)
    da = ParameterTangent(add_to_parameters) if chosen else _FIXED
    if pull := rule(F, *arguments, *tangents, da, *options).pull:
        pull(v)
    return terms
