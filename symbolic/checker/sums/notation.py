"""Terms with sums, written as in a book. Only for reading: nothing is decided here."""

from __future__ import annotations

from itertools import groupby

from bregkit.symbolic.checker.arithmetic.terms import HALF, ONE, ZERO, Term, mul, subterms
from bregkit.symbolic.checker.sums import language
from bregkit.symbolic.checker.sums.abstract import PREDICATES, WRITTEN
from bregkit.symbolic.checker.sums.language import extent, fresh, is_group, name_of, summand

_SUM, _TOTAL, _PRODUCT, _POWER, _ATOM = range(5)  # how tightly each binds
_SQUARES = {2: "²", 3: "³", 4: "⁴"}
_JOINED = {"<=": "≤", "=>": "≥", "<>": "≠"}
Line = tuple[Term, str, Term]


class Shown:
    """Terms or relations, written only when someone reads them."""

    def __init__(self, *parts: Term | Line) -> None:
        self.parts = parts

    def __str__(self) -> str:
        return "; ".join(text(p) if isinstance(p, Term) else _relation(*p) for p in self.parts)


def _relation(left: Term, kind: str, right: Term) -> str:
    if left.op in PREDICATES and (kind, right) == (">", ZERO):
        return PREDICATES[left.op].format(text(left.args[0]))
    return f"{text(left)} {kind} {text(right)}"


def text(term: Term, least: int = _SUM) -> str:
    written, strength = _written(term)
    return written if strength >= least else f"({written})"


def _written(term: Term) -> tuple[str, int]:
    op, args = term.op, term.args
    if term.value is not None:
        return str(term.value), _ATOM if (term.integer or 0) > 0 or not term.value else _TOTAL
    if op == "pi":
        return "π", _ATOM
    if op == "index":
        return name_of(term), _ATOM
    if op == "()":
        return _written(args[0])
    if is_group(term):  # a label has a {} for each argument that it shows
        return op[1:-1].format(*map(text, args[1:])), _ATOM
    if op == "add":
        parts = [text(arg, _TOTAL if arg.op != "()" else _SUM) for arg in args]
        parts = [parts[-1], *parts[:-1]] if parts[0][0] == "-" != parts[-1][0] else parts
        joined = (f" - {p[1:]}" if p.startswith("-") else f" + {p}" for p in parts[1:])
        return parts[0] + "".join(joined), _SUM
    if op == "mul" or (op == "pow" and (args[1].value or 0) < 0):
        return _product(args if op == "mul" else (term,))
    if op == "pow":
        if args[1] is HALF:
            return f"√{text(args[0], _ATOM)}", _POWER
        exponent = _SQUARES.get(args[1].integer or 0) or f"^{text(args[1], _ATOM)}"
        return text(args[0], _ATOM) + exponent, _POWER
    if op == "sum":
        options = fresh(extent(args[0]), term, prefix="")
        # An outer index may occur in the limits alone, where `fresh` does not look.
        taken = {name_of(t) if t.op == "index" else language.symbol(t) for t in subterms(term)}
        i = next(i for i in options if name_of(i) not in taken)
        lo, hi = extent(i)
        over, size = name_of(i), text(hi + 1)
        if lo is not ZERO or size != "n":
            over = f"({over} < {size})" if lo is ZERO else f"({text(lo)} ≤ {over} ≤ {text(hi)})"
        return f"Σ_{over} {text(summand(term, i), _TOTAL)}", _TOTAL
    if op == "d":
        by = [args[1]]
        while args[0].op == "d":
            args = args[0].args
            by.append(args[1])
        below = "".join(f"∂{text(v)}{_SQUARES.get(len([*run]), '')}" for v, run in groupby(by))
        return f"∂{_SQUARES.get(len(by), '')}/{below} {text(args[0], _POWER)}", _TOTAL
    if op in WRITTEN:
        return WRITTEN[op].format(*map(text, args)), _ATOM
    inside = ", ".join(map(text, args))
    if language.is_entry(term) or op == "delta":
        return f"{'δ' if op == 'delta' else op[:-2]}[{inside}]", _ATOM
    if op.endswith("(t)"):
        return f"{op[:-3]}[{text(args[0])}]({text(args[1])})", _ATOM
    if op == "where":
        return _branches(*args), _ATOM
    return f"|{inside}|" if op == "abs" else f"{op}({inside})" if args else repr(term), _ATOM


def _branches(switch: Term, below: Term, on: Term, above: Term) -> str:
    if (below, on, above) == (-switch, switch, switch):
        return f"|{text(switch)}|"
    if switch in (above - below, below - above) and on in (below, above):
        return f"{'max' if switch is above - below else 'min'}({text(below)}, {text(above)})"
    kinds: dict[Term, str] = {}
    for branch, kind in zip((below, on, above), "<=>", strict=True):
        kinds[branch] = kinds.get(branch, "") + kind
    if len(kinds) == 1:
        return text(on, _ATOM)
    *first, (last, _) = kinds.items()
    cases = (f"{text(b)} if {text(switch)} {_JOINED.get(kind, kind)} 0" for b, kind in first)
    return f"({', '.join(cases)}, else {text(last)})"


def _product(factors: tuple[Term, ...]) -> tuple[str, int]:
    c = next((f.value for f in factors if f.value is not None), ONE.value)
    assert c is not None
    above = [mul(abs(c.numerator))] * (abs(c.numerator) != 1)
    below = [mul(c.denominator)] * (c.denominator != 1)
    for factor in (f for f in factors if f.value is None):
        if factor.op == "pow" and (factor.args[1].value or 0) < 0:
            below.append(factor.args[0] ** -factor.args[1])
        else:
            above.append(factor)
    # A sum reaches to the end of its product, so it needs no brackets there.
    is_open = bool(above) and not below and _written(above[-1])[0].startswith("Σ")
    least = [_PRODUCT] * (len(above) - 1) + [_TOTAL if is_open else _PRODUCT]
    written = "·".join(text(f, k) for f, k in zip(above, least, strict=False)) or "1"
    written += f"/{text(mul(*below), _POWER)}" if below else ""
    return "-" * (c < 0) + written, _TOTAL if c < 0 or is_open else _PRODUCT
