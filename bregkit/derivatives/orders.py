"""Derivatives of any order of one call, and the rules that differentiate them again.

Forward mode gives Dᵏf[t₁, …, tₖ], and reverse mode gives the gradient of ⟨v, Dᵏf[t₁, …, tₖ]⟩. The
jvp and the vjp of either are again of these two forms, so torch and JAX need no other rule.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from typing import Any

Direction = Mapping[int, Any]  # a tangent for each input that moves, by its position
Bind = Callable[["Order", list[Any]], Sequence[Any]]


@dataclass(frozen=True)
class Order:
    """Which derivative: `wanted` marks the inputs of a gradient, and is None in forward mode.

    The operands of a derivative are the call's inputs, its result, v in reverse mode, and the
    tangents. The result only saves work: all that it contributes is counted through the inputs.

    If an input is `fused`, the value has a second result: the gradient of its sum in that input.
    This then takes the result's place among the operands.
    """

    wanted: tuple[bool, ...] | None = None
    directions: tuple[tuple[int, ...], ...] = ()
    fused: int | None = None

    @property
    def is_value(self) -> bool:
        return self.wanted is None and not self.directions

    @property
    def moved(self) -> list[int]:
        """The input of each tangent."""
        return [*chain.from_iterable(self.directions)]

    @property
    def alike(self) -> list[int | None]:
        """For each result, the input whose shape and type it has; None if those of the value."""
        if self.wanted is not None:
            return [*compress(range(len(self.wanted)), self.wanted)]
        return [None, self.fused] if self.is_value and self.fused is not None else [None]

    def dumps(self) -> str:
        return json.dumps([self.wanted, self.directions, self.fused])

    @staticmethod
    def loads(text: str) -> Order:
        wanted, directions, fused = json.loads(text)
        return Order(wanted and tuple(wanted), tuple(map(tuple, directions)), fused)

    def split(self, operands: Sequence[Any]) -> tuple[list[Any], Any, Any, list[Direction]]:
        """The inputs, the result, v or None, and the directions."""
        end = len(operands) - len(self.moved)
        count, tangents = end - 1 - (self.wanted is not None), iter(operands[end:])
        v = None if self.wanted is None else operands[count + 1]
        directions: list[Direction] = [{k: next(tangents) for k in d} for d in self.directions]
        return [*operands[:count]], operands[count], v, directions

    def jvp(
        self, bind: Bind, operands: Sequence[Any], tangents: Sequence[Any]
    ) -> list[Sequence[Any]]:
        """Terms whose sum is the tangent of the results. None is a tangent of zero.

        For the value, `operands` and `tangents` end with an entry for its result.
        """
        inputs, result, v, directions = self.split(operands)
        of_inputs, _, of_v, of_directions = self.split(tangents)

        def terms() -> Iterator[tuple[Any, list[Direction]]]:
            if new := _present(dict(enumerate(of_inputs))):
                yield v, [*directions, new]
            if of_v is not None:
                yield of_v, directions
            for k, direction in enumerate(of_directions):
                if new := _present(direction):
                    yield v, [*directions[:k], new, *directions[k + 1 :]]

        return [self._bound(bind, self.wanted, inputs, result, *term) for term in terms()]

    def vjp(
        self, bind: Bind, operands: Sequence[Any], cotangents: Sequence[Any], needed: Sequence[bool]
    ) -> list[Any]:
        """The cotangent of each operand, or None. An operand that is linear need not be known."""
        inputs, result, v, directions = self.split(operands)
        of_inputs, _, of_v, of_directions = self.split(needed)
        if self.wanted is None:
            v, new = cotangents[0], []
        else:
            new = [_present(dict(enumerate(placed(cotangents, self.wanted))))]
        if all(x is None for x in cotangents):
            return [None] * len(operands)

        def gradient(wanted: tuple[bool, ...], along: list[Direction]) -> list[Any]:
            found = self._bound(bind, wanted, inputs, result, v, along + new) if any(wanted) else []
            return placed(found, wanted)

        found = [*gradient(tuple(of_inputs), directions), None]
        if self.wanted is not None:
            found += (
                self._bound(bind, None, inputs, result, None, directions + new) if of_v else [None]
            )
        for k, marks in enumerate(of_directions):
            wanted = tuple(marks.get(j, False) for j in range(len(inputs)))
            parts = gradient(wanted, directions[:k] + directions[k + 1 :])
            found += [parts[j] for j in marks]
        return found

    def _bound(
        self,
        bind: Bind,
        wanted: tuple[bool, ...] | None,
        inputs: list[Any],
        result: Any,
        v: Any,
        directions: list[Direction],
    ) -> Sequence[Any]:
        tangents = [tangent for direction in directions for tangent in direction.values()]
        operands = [*inputs, result, *[v] * (wanted is not None), *tangents]
        return bind(Order(wanted, tuple(map(tuple, directions)), self.fused), operands)


VALUE = Order()


def placed(found: Sequence[Any], wanted: Sequence[bool]) -> list[Any]:
    """With None for each that was not wanted."""
    left = iter(found)
    return [next(left) if is_wanted else None for is_wanted in wanted]


def _present(direction: Direction) -> Direction:
    return {k: tangent for k, tangent in direction.items() if tangent is not None}
