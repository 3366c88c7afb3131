# Written by bregkit; do not edit. Digest of the lines below: a8d4f7d94578c9ed29d1
# mypy: ignore-errors
"""A function of a module, or its gradients, as a program of a framework's own operations."""

from collections.abc import Mapping
from contextvars import copy_context
from functools import reduce
from itertools import compress
from math import nan
from operator import add, and_
from typing import Any, NamedTuple

from ..derivatives.rules import RULES
from ..derivatives.tangents import transposed
from .formulas import Pass
from .separable import Separable
from .tape import Node, Tape
from .traced import Traced


class Signature(NamedTuple):
    """What a program is traced for. Its inputs are the arrays, the numbers that are not known, and
    for gradients v. Its results end with whether it is in doubt."""

    name: str
    arrays: int
    numbers: tuple[float | str, ...]  # each is known, or is an input for each "row" or "entry"
    dtype: str  # of the work in a quick pass
    widest: str  # on the device
    slack: float
    options: tuple[Any, ...] = ()
    wanted: tuple[bool, ...] | None = None
    reduces: bool = False  # whether the result has one number a row
    result: str = ""  # its type
    mass: float = 1.0  # of a point of the simplex


def program(tables: Mapping[str, Any], signature: Signature, careful: bool) -> str:
    """The source, for the module whose namespace is `tables`."""
    return copy_context().run(_traced, tables, signature, careful)


def _traced(tables: Mapping[str, Any], signature: Signature, careful: bool) -> str:
    tape, inputs, wanted = Tape(), list[Node](), signature.wanted

    def operand(dtype: str, each: bool = True) -> Traced:
        inputs.append(tape.add(Node("input", (), "", None, each)))
        return Traced(tape, tape.apply("astype", inputs[-1], dtype=dtype))

    def number(x: float | str) -> Any:
        return operand(signature.widest, x == "entry") if isinstance(x, str) else wide.like(x)

    narrow, wide = (Traced(tape, tape.constant(0, t)) for t in (signature.dtype, signature.widest))
    zero = wide if careful else narrow
    arrays = [operand(zero.ir.dtype) for _ in range(signature.arrays)]
    numbers, count = [*map(number, signature.numbers)], len(tables["_PARAMETERS"])
    steps, given = numbers[: len(numbers) - count], numbers[len(numbers) - count :]
    F = Separable(
        tables, Pass(zero, narrow.format, signature.slack, careful), given, signature.mass
    )
    ranges = zip(given, tables["_PARAMETERS"], strict=True)
    allowed = reduce(and_, ((a >= r.least) & (a <= r.greatest) for a, r in ranges), zero <= 0)
    if wanted is None:
        value = F.value(signature.name, *arrays, *steps, *signature.options).where(allowed, nan)
        value = value.max() if signature.reduces else value  # a parameter may vary along the row
        op = "as_rows" if signature.reduces else "as_entries"
        outputs = [tape.apply(op, value.ir, dtype=signature.result)]
    else:
        v = operand(zero.ir.dtype, not signature.reduces).where(allowed, nan)
        options = signature.options if steps else ()
        found = transposed(RULES[signature.name], F, [*arrays, *steps], v, wanted, options)
        outputs = []
        for k, x in compress(enumerate([*arrays, *numbers]), wanted):
            op = "like" if k >= len(arrays) and found[k] else "sum_like"  # a number's are summed
            outputs.append(tape.apply(op, reduce(add, found[k] or [zero]).ir, *x.ir.args))
    doubts = (tape.apply("any", (mask & (zero <= 0)).ir) for mask in F.work.doubts)
    doubt = reduce(lambda a, b: tape.apply("|", a, b), doubts, tape.constant(False, "bool"))
    return tape.source(inputs, [*outputs, doubt])
