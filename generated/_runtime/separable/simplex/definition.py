# Written by bregkit; do not edit. Digest of the lines below: 0f93e52f65818b419eab
# mypy: ignore-errors
"""The formulas that an emitted module supplies for the functions of the simplex."""

from dataclasses import dataclass

from ...formulas.formula import Formula


@dataclass(frozen=True, eq=False)
class SimplexFormulas:
    constants: Formula
    response: Formula
    quick_response: Formula
    potential: Formula
    lift: Formula  # φ' less the origin
    divergence: Formula
    mobility: Formula
    barrier: Formula | None = None  # the lift of 1 - p, where that is infinite at 1
