"""The checker's claim at a sample, to be compared with the typed one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import product
from typing import Any

from bregkit.symbolic.veto.arithmetic import Number, has_sign, sign, text
from bregkit.symbolic.veto.evaluator import SIGNS, Evaluator, Expr, Point
from bregkit.symbolic.veto.problems import index_name, index_span, term_value

_KINDS = {"=": "==", "≠": "!=", "<": "<", "≤": "<=", ">": ">", "≥": ">="}


def misreading(read: Any, claims: Sequence[Expr], point: Point, evaluator: Evaluator) -> str | None:
    """What is wrong with the claim as read, at a point that satisfies the typed hypotheses."""
    if [_KINDS[c.kind] for c in read.conclusions] != [claim.rel_op for claim in claims]:
        return "it was read as other relations"
    for index in read.fixed:
        with suppress(ArithmeticError):
            if term_value(index, point, evaluator) not in index_span(index, point, evaluator):
                return f"the range of {index_name(index)} was read as leaving out its value"
    for hypothesis in read.hypotheses:
        with suppress(ArithmeticError):
            for at in _instances(hypothesis, read.fixed, point, evaluator):
                if sign(_gap(hypothesis, at, evaluator)) not in SIGNS[_KINDS[hypothesis.kind]]:
                    return "it was read with a further hypothesis, which fails"
    for claim, conclusion in zip(claims, read.conclusions, strict=True):
        with suppress(ArithmeticError):
            left, right = (evaluator.value(side, point) for side in claim.args)
            if has_sign(left - right - (gap := _gap(conclusion, point, evaluator)), -1, 1):
                return (
                    f"the sides of {claim} were read as differing by {text(gap)}, "
                    f"but differ by {text(left - right)}"
                )
    return None


def _gap(relation: Any, point: Point, evaluator: Evaluator) -> Number:
    left, right = (term_value(side, point, evaluator) for side in (relation.left, relation.right))
    return left - right


def _free(term: Any) -> set[Any]:
    if term.op == "index":
        return {term}
    found = set().union(*map(_free, term.args))
    return found - {term.args[0]} if term.op == "sum" else found


def _instances(relation: Any, fixed: Any, point: Point, evaluator: Evaluator) -> Iterator[Point]:
    """It is assumed for all values of the indices that are not fixed."""
    each = sorted((_free(relation.left) | _free(relation.right)) - {*fixed}, key=repr)
    for values in product(*(index_span(index, point, evaluator) for index in each)):
        yield point | dict(zip(each, map(Fraction, values), strict=True))
