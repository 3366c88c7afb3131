"""A formula in matrices, as a weighted sum of quadratic forms and one trace."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from itertools import product
from typing import Any, NamedTuple

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from bregkit.symbolic.checker.arithmetic.intervals import NEGATIVE, NONZERO, Signs
from bregkit.symbolic.checker.readers import validate
from bregkit.symbolic.checker.readers.ball import signs
from bregkit.symbolic.checker.readers.matrix_language import MatrixFunction
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.checker.readers.validate import MAX_NODES, DeclarationError

_MOST_WORDS, _HIGHEST = 64, 8
_TERMS = (
    "a matrix potential is a weighted sum of sp.Trace(x.T*A**k*x), sp.Trace(X**k), "
    "sp.log(sp.det(c*X)) and the order n, with weights that depend on scalar parameters alone"
)

Power = tuple[Expr, int]  # of a square matrix; of the vector, 1 is x and -1 is xᵀ
Word = tuple[Expr, tuple[Power, ...]]  # a weight and a product


class Reading(NamedTuple):
    """F = Σ weight·xᵀAᵏx + tr φ(X). A is None where k = 0."""

    forms: dict[tuple[Expr | None, int], Expr]
    trace: Expr  # φ, in `eigenvalue(X)`


def eigenvalue(X: Expr) -> Expr:
    """The scalar that stands for a matrix of order one."""
    return sp.Symbol(X.name)


def _refused(part: Expr) -> DeclarationError:
    return DeclarationError(f"the formula has {part}, which is not supported: {_TERMS}")


def _is_vector(M: Expr) -> bool:
    return bool(M.shape[0] != M.shape[1])


def _product(factors: list[list[Word]]) -> list[Word]:
    if sp.prod(map(len, factors)) > _MOST_WORDS:
        raise DeclarationError(f"the formula expands to more than {_MOST_WORDS} products")
    if sum(max(len(word) for _, word in words) for words in factors) > MAX_NODES:
        raise DeclarationError(f"the formula multiplies more than {MAX_NODES} matrices together")
    return [
        (sp.Mul(*(weight for weight, _ in words)), tuple(f for _, word in words for f in word))
        for words in product(*factors)
    ]


def _words(M: Expr) -> list[Word]:
    """M, expanded. Square matrices are symmetric."""
    if not M.is_Matrix:
        return [(M, ())]
    if isinstance(M, sp.MatrixSymbol):
        return [(sp.S.One, ((M, 1),))]
    if isinstance(M, sp.Identity):
        return [(sp.S.One, ())]
    if isinstance(M, sp.MatAdd):
        return [word for part in M.args for word in _words(part)]
    if isinstance(M, sp.MatMul):
        return _product([*map(_words, M.args)])
    if isinstance(M, sp.Transpose):
        return [
            (weight, tuple((A, -k if _is_vector(A) else k) for A, k in reversed(word)))
            for weight, word in _words(M.arg)
        ]
    if isinstance(M, sp.MatPow) and M.exp.is_Integer and abs(M.exp) <= _HIGHEST:
        base = _words(M.base)
        if M.exp < 0:
            if len(base) > 1 or any(_is_vector(A) for A, _ in base[0][1]):
                raise _refused(M)
            base = [(1 / base[0][0], tuple((A, -k) for A, k in reversed(base[0][1])))]
        return _product([base] * abs(M.exp))
    raise _refused(M)


def _power(word: tuple[Power, ...], whole: Expr) -> tuple[Expr | None, int]:
    matrices, k = {A for A, _ in word}, sum(k for _, k in word)
    if len(matrices) > 1 or any(map(_is_vector, matrices)):
        raise _refused(whole)
    return (matrices.pop(), k) if k else (None, 0)


def _entry_as_trace(term: Expr, total: Expr, n: Expr) -> Expr:
    """SymPy writes (x.T*A*x)[0, 0] as a sum over the entries, which form a chain from 0 to 0."""
    weight, links = sp.S.One, []
    for factor in sp.Mul.make_args(term):
        entry, k = factor.as_base_exp()
        if isinstance(entry, MatrixElement) and k in (1, 2):
            links += [entry.args] * k
        elif isinstance(factor, sp.KroneckerDelta) and factor.args[2:] in ((), ((0, n - 1),)):
            links.append((sp.Identity(n), *factor.args[:2]))
        else:
            weight *= factor
    at, chain = sp.S.Zero, []
    ends = {index: (lo, hi + 1) for index, lo, hi in total.limits} | {at: (0, 1)}
    if len(ends) <= len(total.limits):  # an index that is summed twice multiplies by the order
        raise _refused(total)
    while link := next((link for link in links if at in link[1:]), None):
        links.remove(link)
        M, at = (link[0], link[2]) if link[1] == at else (link[0].T, link[1])
        chain.append(M)
        if ends.pop(at, None) != (0, M.shape[1]):
            raise _refused(total)
    if links or ends or at != 0 or weight.has(*total.variables):
        raise _refused(total)
    return weight * sp.Trace(sp.MatMul(*chain))


class _Reader:
    """Puts a symbol in place of each quadratic form and each trace of a function of X."""

    def __init__(self, X: Expr | None, n: Expr, ranges: Mapping[Expr, Any]) -> None:
        self.X, self.n, self.ranges = X, n, ranges
        self.symbols: dict[object, Expr] = defaultdict(sp.Dummy)

    def _scalar(self, word: tuple[Power, ...], whole: Expr) -> Expr:
        A, k = _power(word, whole)
        if A not in (None, self.X):
            raise _refused(whole)
        return sp.S.One if A is None else eigenvalue(A) ** k

    def _trace(self, M: Expr, whole: Expr) -> Expr:
        if isinstance(M, MatrixFunction) and M.args[1] == self.X:
            return self.symbols[M.args[0](eigenvalue(self.X))]
        total = sp.S.Zero
        for weight, word in _words(M):
            rows = [i for i, (A, k) in enumerate(word) if _is_vector(A) and k < 0]
            if weight.has(sp.MatrixSymbol, *self.n.free_symbols):
                raise _refused(whole)
            if rows:  # a trace is cyclic
                (x, _), *middle, last = word[rows[0] :] + word[: rows[0]]
                if last != (x, 1):
                    raise _refused(whole)
                total += weight * self.symbols[_power(tuple(middle), whole)]
            elif not word and M.shape[0] != self.n:
                raise _refused(whole)
            else:
                total += weight * self.symbols[self._scalar(word, whole)]
        return total

    def _log_det(self, whole: Expr) -> Expr:
        """The logarithm of a product of whole powers of determinants, and of n-th powers."""
        inside = sp.S.One
        for base, k in (factor.as_base_exp() for factor in sp.Mul.make_args(whole.args[0])):
            if abs(k.as_coeff_Mul()[0]) > MAX_NODES:
                raise DeclarationError(f"{whole} has too high a power: write it as a weight")
            if isinstance(base, sp.Determinant) and k.is_Integer and base.arg.shape[0] == self.n:
                inside *= sum(w * self._scalar(word, whole) for w, word in _words(base.arg)) ** k
            elif (k / self.n).is_Integer:
                inside *= base ** (k / self.n)
            elif base.is_Rational and self.n.is_Integer and (base > 0 or self.n.is_odd):
                inside *= sp.real_root(base, self.n) ** k  # SymPy has taken it out of det(c*X)
            else:
                raise _refused(whole)
        if inside.has(sp.MatrixSymbol) or inside.free_symbols & self.n.free_symbols:
            raise _refused(whole)
        # An even number of negative factors is positive, and SymPy has dropped the sign of -X.
        whole_sizes = {s: sp.Dummy(integer=True) for s in self.n.free_symbols if not s.is_integer}
        is_even = self.n.xreplace(whole_sizes).is_even
        if is_even is False or (is_even is None and self.n.is_Symbol):
            return self.symbols[sp.log(inside)]
        # An order such as k² + k may be even, or not, for all that SymPy knows.
        if self._signs(inside) >= (NONZERO if is_even else NEGATIVE):
            raise DeclarationError(
                f"{whole} has two readings in an even order, as the determinant may change sign: "
                "give the order as a symbol, or narrow the range"
            )
        return self.symbols[sp.log(abs(inside) if is_even else inside)]

    def _signs(self, scalar: Expr) -> Signs:
        ranges = {sp.Symbol(s.name): r for s, r in self.ranges.items()}
        plain = validate.expression(scalar, "the formula", [*ranges])
        return signs(plain, ranges)

    def read(self, part: Expr) -> Expr:
        if part.is_Matrix or isinstance(part, sp.Trace):
            if part.is_Matrix and part.shape != (1, 1):
                raise DeclarationError(f"the formula must be a number, not the matrix {part}")
            return self._trace(part if part.is_Matrix else part.arg, part)
        if isinstance(part, MatrixElement) and part.parent.shape == (1, 1):
            return self.read(part.parent)
        if isinstance(part, sp.Sum):
            terms = sp.Add.make_args(sp.expand_mul(part.function))
            return sum(self.read(_entry_as_trace(term, part, self.n)) for term in terms)
        if isinstance(part, sp.log) and len(part.args) == 1 and part.has(sp.Determinant):
            return self._log_det(part)
        if part.is_Symbol and part == self.n:
            return self.symbols[sp.S.One]
        if not part.has(sp.MatrixSymbol, *self.n.free_symbols):
            return part
        if isinstance(part, sp.Add | sp.Mul):
            terms = [*map(self.read, part.args)]
            if part.is_Add or sum(term.has(*self.symbols.values()) for term in terms) < 2:
                return part.func(*terms)
        raise _refused(part)


def read(formula: Expr, X: Expr | None, n: Expr, ranges: Mapping[Expr, Any]) -> Reading:
    """X is the variable that is a square matrix, if there is one, and n the order of all."""
    reader = _Reader(X, n, ranges)
    total = reader.read(formula)
    if constant := total.xreplace(dict.fromkeys(reader.symbols.values(), sp.S.Zero)):
        raise DeclarationError(f"the formula has the constant {constant}: drop it, or make it n*c")
    weights = {key: total.diff(symbol) for key, symbol in reader.symbols.items()}
    forms = {key: weight for key, weight in weights.items() if isinstance(key, tuple) and weight}
    trace = sp.Add(*(w * key for key, w in weights.items() if not isinstance(key, tuple)))
    return Reading(dict(sorted(forms.items(), key=lambda form: str(form[0]))), trace)
