"""Reading the parts of a declaration, with an error that names the cause and the fix."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

import sympy as sp

from bregkit.symbolic.checker.arithmetic.calculus import guards
from bregkit.symbolic.checker.arithmetic.cells import Cell, sign_at
from bregkit.symbolic.checker.arithmetic.terms import INFINITE, Term, TooLarge, substitute, subterms
from bregkit.symbolic.checker.readers.ball import interior
from bregkit.symbolic.checker.readers.grammar import SUPPORTED
from bregkit.symbolic.checker.readers.translate import Expr, Unsupported, to_term

MAX_NODES, MAX_DEPTH, MAX_PARAMETERS, MAX_VARIABLES, MAX_BITS = 2000, 40, 8, 12, 4096
MAX_TERMS = 10_000
_SHARES = [Fraction(k, 10**6) for k in (1, 1000, 250_000, 500_000, 750_000, 999_000, 999_999)]


class DeclarationError(ValueError):
    """A mistake in a declaration."""


@contextmanager
def about(name: str) -> Iterator[None]:
    try:
        yield
    except DeclarationError as error:
        raise DeclarationError(f"{name}: {str(error).removeprefix(f'{name}: ')}") from None


def parameters(params: object) -> dict[Expr, Any]:
    if params is None:
        return {}
    if not isinstance(params, Mapping):
        raise DeclarationError(
            "params must map each parameter to its range: {a: sp.Interval(0, 1)}"
        )
    if len(params) > MAX_PARAMETERS:
        raise DeclarationError(f"there are {len(params)} parameters; the limit is {MAX_PARAMETERS}")
    ranges = {
        _symbol(s, "params"): _interval(r, f"the range of {s}", {}) for s, r in params.items()
    }
    if len(ranges) < len(params):
        raise DeclarationError("two parameters have one name: rename one")
    return ranges


def domain(given: object, params: dict[Expr, Any]) -> tuple[Expr, Any]:
    """The one variable, and its interval."""
    (first, *others) = variables(given, params).items()
    if others:
        raise DeclarationError("domain must have one symbol: declare the others in params")
    return first


def variables(given: object, params: dict[Expr, Any]) -> dict[Expr, Any]:
    """Each variable's interval, whose ends may mention the parameters and earlier variables."""
    if not isinstance(given, Mapping) or not given:
        raise DeclarationError(
            "domain must map the variable to its range: {x: sp.Interval(0, sp.oo)}"
        )
    if len(given) > MAX_VARIABLES:
        raise DeclarationError(
            f"there are {len(given)} variables; the limit is {MAX_VARIABLES}. For any dimension, "
            "give domain an IndexedBase and write the formula with Sum"
        )
    ranges: dict[Expr, Any] = {}
    for key, extent in given.items():
        if (symbol := _symbol(key, "domain")) in params:
            raise DeclarationError(f"{symbol} is both the variable and a parameter: remove one")
        if symbol in ranges:
            raise DeclarationError(f"two variables are named {symbol}: rename one")
        inside = {s: sp.Interval.open(r.start, r.end) for s, r in ranges.items()}
        ranges[symbol] = _interval(extent, f"the domain of {symbol}", params | inside)
    return ranges


def sympy_expression(given: object, what: str, matrices: bool = False) -> Expr:
    if isinstance(given, int | float | Fraction) and not isinstance(given, bool):
        given = sp.sympify(given)
    if not isinstance(given, sp.Expr) or (given.is_Matrix and not matrices):
        raise DeclarationError(f"{what} must be a SymPy expression, not {type(given).__name__}")
    check_size(given, what)
    return given


def unsupported(part: Expr, what: str) -> DeclarationError:
    kind = f"{type(part).__name__} (in {part})" if part.args else str(part)
    return DeclarationError(f"{what} uses {kind}, which is not supported: use {SUPPORTED}")


def expression(given: object, what: str, known: Sequence[Expr]) -> Expr:
    """With plain symbols, and a rational for each float."""
    expr = sympy_expression(given, what)
    plain = {symbol: sp.Symbol(symbol.name) for symbol in expr.atoms(sp.Symbol)}
    expr = expr.xreplace(plain | rationals(expr, what))
    try:
        to_term(expr)
    except TooLarge as error:
        raise DeclarationError(f"{what} is too large: {error}") from None
    except Unsupported as error:
        raise unsupported(error.args[0], what) from None
    if expr.is_infinite and known:
        raise DeclarationError(f"{what} is infinite")
    if unknown := sorted(symbol.name for symbol in expr.free_symbols - set(known)):
        fix = "give each a range in params" if known else "its ends must be constants"
        raise DeclarationError(f"{what} has undeclared symbols ({', '.join(unknown)}): {fix}")
    return expr


def check_size(expr: Expr, what: str) -> None:
    pending = [(expr, 0)]
    for _ in range(MAX_NODES):
        node, depth = pending.pop()
        if depth > MAX_DEPTH:
            raise DeclarationError(f"{what} is nested more than {MAX_DEPTH} deep")
        if isinstance(node, sp.Rational) and max(abs(node.p), node.q).bit_length() > MAX_BITS:
            raise DeclarationError(f"{what} has a number of more than {MAX_BITS} bits")
        pending += [(arg, depth + 1) for arg in node.args]
        if not pending:
            _expansion(expr, what)
            return
    raise DeclarationError(f"{what} is too large: it has more than {MAX_NODES} parts")


def _expansion(expr: Expr, what: str) -> tuple[int, int, set[Expr]]:
    """Bounds on the terms and the degree of a part that is multiplied out, and its unknowns."""
    parts = [_expansion(arg, what) for arg in expr.args]
    counts, degrees = [part[0] for part in parts], [part[1] for part in parts]
    if isinstance(expr, sp.Add):
        terms, degree = sum(counts), max(degrees)
    elif isinstance(expr, sp.Mul):
        terms, degree = math.prod(counts), sum(degrees)
    elif isinstance(expr, sp.Pow) and expr.exp.is_Number and 1 < abs(expr.exp) < sp.oo:
        n = int(min(abs(expr.exp), MAX_TERMS + 1))
        terms, degree = math.comb(n + counts[0] - 1, n), n * degrees[0]
    else:
        return (1, 0, set()) if expr.is_Number else (1, 1, {expr})
    if degree > MAX_TERMS:
        raise DeclarationError(f"{what} is too large: it has a degree of over {MAX_TERMS}")
    unknowns = set[Expr]().union(*(part[2] for part in parts))
    terms = min(terms, math.comb(degree + len(unknowns), degree))
    if terms > MAX_TERMS:
        raise DeclarationError(f"{what} is too large: it multiplies out to over {MAX_TERMS} terms")
    return terms, degree, unknowns


def rationals(expr: Expr, what: str) -> dict[Expr, Expr]:
    """What each float stands for."""
    return {f: _simplest(f, what) for f in expr.atoms(sp.Float)}


def _simplest(given: Expr, what: str) -> Expr:
    """The rational of least denominator that rounds to the same double, or longer float."""
    value = abs(float(given))
    if not math.isfinite(math.nextafter(value, math.inf)) or (given and not value):
        raise DeclarationError(f"{what} has {given}, beyond the range of a double: use sp.Rational")
    exact = Fraction(value)
    lo, hi = ((exact + Fraction(math.nextafter(value, to))) / 2 for to in (0, math.inf))
    if given and given._prec > 53:
        exact = abs(Fraction(*map(int, sp.Rational(given).as_numer_denom())))
        reach = Fraction(2) ** (sum(given._mpf_[2:]) - given._prec - 1)  # half its last place
        lo, hi = exact - reach, exact + reach
    wholes, is_whole = [], exact.denominator == 1
    while not is_whole:  # the continued fraction that lo and hi share
        whole = math.floor(lo)
        if whole + 1 < hi or whole == lo:
            exact = Fraction(math.ceil(lo))
            break
        wholes.append(whole)
        lo, hi = 1 / (hi - whole), 1 / (lo - whole)
    for whole in reversed(wholes):
        exact = whole + 1 / exact
    return sp.Rational(exact.numerator, exact.denominator) * (-1 if given < 0 else 1)


def _symbol(key: object, where: str) -> Expr:
    if not isinstance(key, sp.Symbol):
        raise DeclarationError(f"the keys of {where} must be SymPy symbols, not {key!r}")
    text: str = key.name
    if not text.isidentifier() or len(text) > 100:
        raise DeclarationError(f"the symbol {text!r} must be named like a Python variable")
    return sp.Symbol(text)


def _interval(given: Any, what: str, params: dict[Expr, Any]) -> Any:
    if given is sp.S.EmptySet:
        raise DeclarationError(f"{what} is empty: its lower end must come first")
    if isinstance(given, sp.FiniteSet):
        raise DeclarationError(f"{what} is {given}, which has no interior: give an interval")
    if not isinstance(given, sp.Interval):
        raise DeclarationError(f"{what} must be one sp.Interval or sp.Reals, not {given!r}")
    ends = [
        e if e.is_infinite else expression(e, what, [*params]) for e in (given.start, given.end)
    ]
    finite = [term for term in map(to_term, ends) if term not in INFINITE]
    if any(t.op == "where" for end in finite for t in subterms(end)):
        raise DeclarationError(f"the ends of {what} cannot use Abs, Max, Min or Piecewise")
    try:
        _check_ends(finite, what, params)
    except (TooLarge, OverflowError) as error:
        raise DeclarationError(f"an end of {what} is too large: {error}") from None
    return sp.Interval(*ends, given.left_open, given.right_open)


def _check_ends(finite: list[Term], what: str, params: dict[Expr, Any]) -> None:
    for point in _trials(interior(params).around(*finite), params):
        at = "".join(f" at {symbol} = {value}" for symbol, value in point.items())
        if not all(sign_at(g, point) in wanted for end in finite for g, wanted in guards(end)):
            raise DeclarationError(f"an end of {what} is not a real number{at}")
        if len(finite) == 2 and sign_at(substitute(finite[1] - finite[0], point), {}) <= 0:
            raise DeclarationError(f"{what} is empty{at}: its lower end must come first")


def _trials(cell: Cell, params: dict[Expr, Any]) -> list[dict[str, Term]]:
    """The sample point, with each parameter in turn moved along its range."""
    points = [cell.sample]
    for k, r in enumerate(cell.ranges):
        extent = params[sp.Symbol(r.name)]
        closed = [
            e for e, is_open in ((r.lo, extent.left_open), (r.hi, extent.right_open)) if not is_open
        ]
        for value in [*closed, *map(r.at, _SHARES)]:
            point = cell.sample | {r.name: substitute(value, cell.sample)}
            for later in cell.ranges[k + 1 :]:
                if later.lo.variables | later.hi.variables:
                    point[later.name] = substitute(later.at(Fraction(1, 2)), point)
            points.append(point)
    return points
