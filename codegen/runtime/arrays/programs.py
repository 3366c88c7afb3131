"""A function of a module, or its gradients, as a program of a framework's own operations."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import copy_context
from functools import reduce
from itertools import compress
from math import nan
from operator import add, and_
from typing import Any, NamedTuple

from ..derivatives.rules import RULES
from ..derivatives.tangents import transposed
from ..numbers.real import Truth, no
from .composite import Composite, is_composite
from .formulas import OnlyCareful, Pass
from .primitives import OnTape
from .separable import Separable
from .tape import Node, Tape
from .traced import Traced

# The primitives for each case of the parameters, with the rows that are in that case.
Cases = Callable[[Mapping[str, Any], Pass, Sequence[Traced], float], Iterable[tuple[Truth, OnTape]]]
_NO_QUICK_PASS = "def program(*_):\n    return (True,)\n"


class Signature(NamedTuple):
    """What a program is traced for. Its inputs are the arrays, the numbers that are not known, and
    for gradients v. Its results end with whether it is in doubt. If that is all, it is True."""

    name: str
    arrays: int
    numbers: tuple[float | str, ...]  # known, or an input: for each "row" or "entry", or a "matrix"
    dtype: str  # of the work in a quick pass
    widest: str  # on the device
    slack: float
    options: tuple[Any, ...] = ()
    wanted: tuple[bool, ...] | None = None
    reduces: bool = False  # whether the result has one number a row
    result: str = ""  # its type
    mass: float = 1.0  # of a point of the simplex
    has_units: bool = False  # whether the unit vectors come last, for a result that is a matrix
    from_logits: bool = False
    skew: float = 0.5


def _separable(*arguments: Any) -> list[tuple[Truth, OnTape]]:
    return [(True, Separable(*arguments))]


def program(
    tables: Mapping[str, Any], signature: Signature, careful: bool, cases: Cases = _separable
) -> str:
    """The source, for the module whose namespace is `tables`."""
    try:
        return copy_context().run(_traced, tables, signature, careful, cases)
    except OnlyCareful:
        return _NO_QUICK_PASS


def _traced(tables: Mapping[str, Any], signature: Signature, careful: bool, cases: Cases) -> str:
    tape, inputs, wanted = Tape(), list[Node](), signature.wanted

    def operand(dtype: str, kind: str = "entry") -> Traced:
        inputs.append(tape.add(Node("input", (), "", each=kind != "row", tag=kind)))
        return Traced(tape, tape.apply("astype", inputs[-1], dtype=dtype))

    def number(x: float | str) -> Any:
        return operand(signature.widest, x) if isinstance(x, str) else wide.like(x)

    narrow, wide = (Traced(tape, tape.constant(0, t)) for t in (signature.dtype, signature.widest))
    zero = wide if careful else narrow
    arrays = [operand(zero.ir.dtype) for _ in range(signature.arrays)]
    numbers, count = [*map(number, signature.numbers)], len(tables["_PARAMETERS"])
    steps, given = numbers[: len(numbers) - count], numbers[len(numbers) - count :]
    work = Pass(zero, narrow.format, signature.slack, careful)
    every = zip(given, tables["_PARAMETERS"], strict=True)
    ranges = [(a, r) for a, r in every if hasattr(r, "least")]  # a matrix has none
    allowed = reduce(and_, ((a >= r.least) & (a <= r.greatest) for a, r in ranges), zero <= 0)
    if wanted is not None:
        v = operand(zero.ir.dtype, "row" if signature.reduces else "entry").where(allowed, nan)
    units = operand(zero.ir.dtype) if signature.has_units else None
    value, terms, doubts = zero, [list[Any]() for _ in wanted or ()], list[Any]()
    for case, F in cases(tables, work, given, signature.mass):
        F.case, F.units = case, units
        name, composite = signature.name, None
        if name.endswith("divergence"):  # a device may flush the difference of close points
            p, q = arrays[:2]
            work.doubt((abs(p - q) < 4 * zero.tiny) & no(p.equals(q)))
        if is_composite(name, signature.from_logits, signature.skew):
            composite = Composite(F, tables, name, signature.from_logits, wide.like(signature.skew))
        if wanted is None and composite:
            value = composite.value(arrays).where(case, value)
        elif wanted is None:
            value = F.value(name, *arrays, *steps, *signature.options).where(case, value)
        else:
            if composite:
                found = composite.cotangents(arrays, v, wanted)
            else:
                options = signature.options if steps else ()
                found = transposed(RULES[name], F, [*arrays, *steps], v, wanted, options)
            for k, own in enumerate(found):  # a number's are summed already
                terms[k] += own if k >= len(arrays) else [x.where(case, 0) for x in own]
        doubts += [(zero <= 0) & case & mask for mask in work.doubts]
        work.doubts.clear()
    if wanted is None:
        value = value.where(allowed, nan)
        value = value.max() if signature.reduces else value  # a parameter may vary along the row
        op = "as_rows" if signature.reduces else "as_entries"
        outputs = [tape.apply(op, value.ir, dtype=signature.result)]
    else:
        outputs = []
        for k, x in compress(enumerate([*arrays, *numbers]), wanted):
            op = "like" if k >= len(arrays) and terms[k] else "sum_like"
            if signature.reduces and k < len(arrays):  # a row that is left out may be NaN
                terms[k] = [term.where(no(v.equals(0)), 0) for term in terms[k]]
            outputs.append(tape.apply(op, reduce(add, terms[k] or [zero]).ir, *x.ir.args))
    flags = (tape.apply("any", mask.ir) for mask in doubts)
    doubt = reduce(lambda a, b: tape.apply("|", a, b), flags, tape.constant(False, "bool"))
    return tape.source(inputs, [*outputs, doubt])
