# Written by bregkit; do not edit. Digest of the lines below: 80b47c011d7ba36e0721
# mypy: ignore-errors
"""Floating-point expansions: a number is the unevaluated sum of several doubles.

Each operation errs by 2**-bits of its operands. The long ones are written once, as functions of
their own, or LLVM would take minutes over a formula.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from llvmlite import ir

from ..numbers.big import Big
from ..numbers.double_word import DoubleWord
from ..numbers.lanes import DOUBLE, Lanes, Slot
from ..numbers.real import Cell, Cells, Number, Real, Truth, no
from ..numbers.series import Series, taylor

WORD_BITS = 50  # of a double's 53: the rest cover the roundings in the last word
Words = list[Lanes]


def _two_sum(a: Lanes, b: Lanes) -> tuple[Lanes, Lanes]:
    total = DoubleWord(a) + b
    return total.hi, total.low


def _carried(words: Words) -> Words:
    """The same sum, with what the later words add to the first moved into it."""
    words = [*words]
    for k in reversed(range(len(words) - 1)):
        words[k], words[k + 1] = _two_sum(words[k], words[k + 1])
    return words


def _multiply_add(count: int, a: Words, b: Words, c: Words) -> Words:
    """a·b + c, or a + c if b has no words. What rounding takes from one word goes to the next."""
    orders: list[Words] = [[] for _ in range(count + 1)]
    for addend in (c, () if b else a):
        for order, word in zip(orders, addend, strict=False):
            order.append(word)
    for i, x in enumerate(a):
        for j, y in enumerate(b[: count - i]):
            orders[i + j].append(product := x * y)
            orders[i + j + 1].append(x.fma(y, -product))
    words = []
    for k, terms in enumerate(orders[:count]):
        if terms:
            total = terms[0]
            for term in terms[1:]:
                total, lost = _two_sum(total, term)
                orders[k + 1].append(lost)
            words.append(total)
    return _carried(words)


def _outlined(name: str, count: int, write: Callable[..., Words], *operands: Words) -> Words:
    """`count` words from `write(*operands)`, through a function that the module holds once."""
    like = operands[0][0]
    builder, vector = like.builder, like.ir.type
    name = f"{name} {count} {[*map(len, operands)]}"
    given = [word.ir for operand in operands for word in operand]
    if name not in builder.module.globals:
        signature = ir.FunctionType(ir.ArrayType(vector, count), [vector] * len(given))
        function = ir.Function(builder.module, signature, name)
        function.linkage = "internal"
        function.attributes.add("noinline")
        inner, rest = ir.IRBuilder(function.append_basic_block()), iter(function.args)
        words = write(*([Lanes(inner, next(rest)) for _ in operand] for operand in operands))
        result = signature.return_type(None)
        for k, word in enumerate(words):
            result = inner.insert_value(result, word.ir, k)
        inner.ret(result)
    result = builder.call(builder.module.globals[name], given)
    return [like.wrap(builder.extract_value(result, k)) for k in range(count)]


def _fused(count: int, a: Words, b: Words, c: Words) -> Words:
    a, b, c = a[:count], b[:count], c[:count]
    if count <= 2 or len(a) + len(b) + len(c) <= 4:
        return _multiply_add(count, a, b, c)
    return _outlined("multiply add", count, partial(_multiply_add, count), a, b, c)


def _normalised(words: Words) -> Words:
    """With a first word that is right to its last digits, however much has cancelled."""
    for _ in words[1:]:
        words = _carried(words)
    return words


def _quotient(count: int, a: Words, b: Words) -> Words:
    b, digits = _normalised(b), []
    for _ in range(count + 1):
        digits.append(a[0] / b[0])
        a = _fused(count, b, [-digits[-1]], a)
    return _carried(_carried(digits))[:count]


def _root(count: int, a: Words) -> Words:
    """Newton's steps with the first slope: each gains a word."""
    a = _normalised(a)
    root = [a[0].sqrt()]
    slope = (0.5 / root[0]).where(root[0] > 0, 0)
    for _ in range(count):
        rest = _fused(count, root, [-word for word in root], a)
        root = _carried([*root, _normalised(rest)[0] * slope])
    return _carried(root)[:count]


def _constant(like: Lanes, value: Fraction, count: int) -> Words:
    words = []
    for _ in range(count):
        words.append(like.like(word := float(value)))
        if not (value := value - Fraction(word)):
            break
    return words


def _horner(count: int, series: Series, x: Words) -> Words:
    """The terms of high order are small, and so need fewer words."""
    total: Words = []
    for k, c in reversed([*enumerate(taylor(series, WORD_BITS * count))]):
        size = math.log2(abs(c) * series.radius**k * series.weight)
        own = max(1, min(count, count + math.ceil((size + 4) / WORD_BITS)))
        constant = _constant(x[0], c, own)
        total = _fused(own, total, x, constant) if total else constant
    return total


class Expansion(Real):
    """The sum of at most `count` words, the largest first."""

    def __init__(self, words: Sequence[Lanes], count: int) -> None:
        self.words, self.count, self.bits = [*words], count, WORD_BITS * count
        self.tiny = DOUBLE.tiny * 2.0 ** (self.bits - DOUBLE.bits)

    def _of(self, words: Sequence[Lanes]) -> Expansion:
        return Expansion(words, self.count)

    @property
    def rough(self) -> Lanes:
        return self.words[0]

    def like(self, value: Number) -> Expansion:
        if isinstance(value, Expansion):
            return self._of(value.words)
        if isinstance(value, Lanes) or not math.isfinite(DOUBLE.round(value)):
            return self._of([self.rough.like(value)])
        exact: Any = value.fraction() if isinstance(value, Big) else value
        return self._of(_constant(self.rough, Fraction(exact), self.count))

    def __add__(self, other: Number) -> Expansion:
        return self._of(_fused(self.count, self.words, [], self.like(other).words))

    def __mul__(self, other: Number) -> Expansion:
        return self._of(_fused(self.count, self.words, self.like(other).words, []))

    def muladd(self, factor: Number, term: Number) -> Expansion:
        return self._of(_fused(self.count, *(self.like(x).words for x in (self, factor, term))))

    def __truediv__(self, other: Number) -> Expansion:
        write, divisor = partial(_quotient, self.count), self.like(other).words
        return self._of(_outlined("divide", self.count, write, self.words, divisor))

    def __neg__(self) -> Expansion:
        return self._of([-word for word in self.words])

    def _against(self, other: Number) -> tuple[Lanes, Lanes]:
        """Two floats that compare as this number and `other` do."""
        b = self.like(other)
        left, right = Slot(self.rough), Slot(b.rough)
        close = abs(self.rough - b.rough) < abs(b.rough) * 2.0**-20
        for _ in close.when(likely=False):
            gap = (self - b).words
            left.update(close, _outlined("normalise", len(gap), _normalised, gap)[0])
            right.set(b.rough.where(no(close), 0))
        return left.get(), right.get()

    def __lt__(self, other: Number) -> Truth:
        left, right = self._against(other)
        return left < right

    def equals(self, other: Number) -> Truth:
        left, right = self._against(other)
        return left.equals(right)

    def padded(self, length: int) -> Words:
        return self.words + [self.rough.like(0)] * (length - len(self.words))

    def where(self, mask: Truth, other: Number) -> Expansion:
        b = self.like(other)
        pairs = zip(self.padded(len(b.words)), b.padded(len(self.words)), strict=True)
        return self._of([x.where(mask, y) for x, y in pairs])

    def sqrt(self) -> Expansion:
        return self._of(_outlined("root", self.count, partial(_root, self.count), self.words))

    def nearest(self) -> Expansion:
        return self.like(self.rough.nearest())

    def ldexp(self, k: Real) -> Expansion:
        return self._of([word.ldexp(k.rough) for word in self.words])

    def frexp(self) -> tuple[Expansion, Lanes]:
        k = self.rough.frexp()[1]
        return self.ldexp(-k), k

    def polynomial(self, series: Series) -> Expansion:
        write = partial(_horner, self.count, series)
        name = f"series {hash(taylor(series, self.bits))}"
        return self._of(_outlined(name, self.count, write, self.words))

    def cell(self) -> Cell:
        return Cells(self, words_of, lambda *words: self._of(words))


def number(words: Sequence[Lanes], count: int) -> Any:
    """The sum of these words, in the arithmetic that has `count`."""
    if count > 2:
        return Expansion(words, count)
    return words[0] if count == 1 else DoubleWord(words[0], words[1] if words[1:] else None)


def words_of(x: Real) -> Words:
    if isinstance(x, Expansion):
        return x.padded(x.count)
    assert isinstance(x, Lanes | DoubleWord)
    return [x] if isinstance(x, Lanes) else [x.hi, x.low]
