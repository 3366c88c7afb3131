"""What a claim leaves unsaid: the ranges of its free indices, and that its sizes are at least 1."""

from __future__ import annotations

from flint import arb

from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.enclosure import enclose
from bregkit.symbolic.checker.arithmetic.intervals import (
    LINE,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    Signs,
)
from bregkit.symbolic.checker.arithmetic.terms import ZERO, Term, subterms, variable
from bregkit.symbolic.checker.readers.validate import DeclarationError
from bregkit.symbolic.checker.sums.claims import Relation
from bregkit.symbolic.checker.sums.language import (
    Extent,
    bare,
    extent,
    extents,
    free,
    fresh,
    index,
    is_entry,
    put,
    summand,
    unused,
)
from bregkit.symbolic.checker.sums.normal import Sums
from bregkit.symbolic.checker.sums.notation import text

ANY_LENGTH = "n′"  # of an array that no sum reads
_REVERSED = str.maketrans("<≤>≥", ">≥<≤")


def _bound(relation: Relation, size: str) -> tuple[str, Term] | None:
    """The relation as one with the size alone on its left."""
    (left, kind, right), v, gap = relation, variable(size), bare(relation.gap)
    if left is v:
        return kind, right
    if right is v and not (kind == "=" and left.op == "variable"):
        return kind.translate(_REVERSED), left
    is_polynomial = all(t.op in ("add", "mul") for t in subterms(gap) if t.args)
    if gap.variables == {size} and is_polynomial and (slope := derivative(gap, size).value):
        return kind if slope > 0 else kind.translate(_REVERSED), -put(gap, {v: ZERO}) / slope
    return None


def counted(sizes: list[str], hypotheses: list[Relation]) -> set[str]:
    """The sizes that are at least 1: by default, where no bound says otherwise, or by a bound."""
    plain = [h for h in hypotheses if not any(map(is_entry, subterms(h.gap)))]
    plain = [h for h in plain if h.gap.variables <= set(sizes) and not extents(h.gap)]
    bounds = [(size, *pair) for size in sizes for h in plain if (pair := _bound(h, size))]

    def signs(term: Term, positive: set[str]) -> Signs:
        box = {size: LINE._replace(lo=arb(1), lo_open=False) for size in positive}
        return enclose(term, dict.fromkeys(sizes, LINE) | box).signs

    found = set(sizes) - {
        size
        for size, kind, end in bounds
        if kind in "≥>="
        or (kind in "≤<" and signs(end - 1, set(sizes)) <= (NEGATIVE, NONPOSITIVE)[kind == "<"])
    }

    def is_positive(kind: str, end: Term) -> bool:
        return kind in "≥>=" and signs(end, found) <= (POSITIVE, NONNEGATIVE)[kind == ">"]

    # Beside a size that was allowed to be less than 1, a default would take that back.
    lowered = {size for size, _, end in bounds if size not in found and not end.variables} - {
        size for size, kind, end in bounds if not end.variables and is_positive(kind, end)
    }
    for _ in sizes:
        lowered = lowered.union(*(h.gap.variables for h in plain if h.gap.variables & lowered))
    found -= lowered
    for _ in sizes:
        found |= {size for size, kind, end in bounds if is_positive(kind, end)}
    return found


def _fits(ends: Extent, length: Term) -> bool:
    """Whether the range is the whole of an axis of that length, or surely a part of it."""
    (lo, hi), algebra = ends, Sums()
    spare = algebra.ratio(algebra.quotient(length - 1 - hi), algebra.constant(1))
    is_part = spare is not None and spare >= 0 and lo.value is not None and lo.value >= 0
    return is_part or algebra.is_zero(hi - lo + 1 - length)


def free_indices(
    terms: list[Term], declared: dict[str, Extent], lengths: dict[str, list[Term]], ranged: set[str]
) -> tuple[dict[Term, Term], list[str]]:
    """The index that each free index symbol stands for, and the names of the sizes.

    Undeclared, it has the range over which the sums read the same axis of the same array, or
    else one that keeps to its `lengths`. The symbols in `ranged` have an interval.
    """
    named = ranged.union(*(term.variables for term in terms))
    parts = [t for term in terms for t in subterms(term)]
    ranges = list(dict.fromkeys(extent(t) for t in parts if t.op == "index"))
    uses = [
        (t.op, *use) for t in parts if is_entry(t) or t.op == "delta" for use in enumerate(t.args)
    ]
    sizes = {name for ends in (*ranges, *declared.values()) for e in ends for name in e.variables}
    sizes -= set(declared)
    found = {name: ends for name, ends in declared.items() if variable(name) in parts}
    for name in sorted({name for *_, at in uses for name in at.variables} - sizes - set(found)):
        axes = [(op, axis) for op, axis, at in uses if at is variable(name) and op != "delta"]
        read = [extent(at) for op, axis, at in uses if (op, axis) in axes and at.op == "index"]
        options, own = list(dict.fromkeys(read or ranges)), lengths.get(name, [])
        # A shape says nothing if it is a symbol that the claim has no other use for.
        is_any = not options and all(n.variables and not n.variables & named for n in own)
        is_fit = len(options) == 1 and all(_fits(options[0], n) for n in own)
        if not is_any and not is_fit:
            whole = [(ZERO, n - 1) for n in own]
            options = list(dict.fromkeys(read + whole)) or options
            sizes = sizes.union(*(n.variables for n in own))
        if len(options) > 1:
            shown = " or ".join(f"({text(lo)}, {text(hi)})" for lo, hi in options)
            raise DeclarationError(f"the index {name} may range over {shown}: say which in domain")
        if not options:
            sizes.add(ANY_LENGTH)
        found[name] = options[0] if options else (ZERO, variable(ANY_LENGTH) - 1)
    if any(end.variables & set(found) for ends in found.values() for end in ends):
        raise DeclarationError("the range of a free index cannot use another free index")
    return {variable(name): index(name, *ends) for name, ends in found.items()}, sorted(sizes)


def unknowns(terms: list[Term], fixed: tuple[Term, ...]) -> list[tuple[str, Term]]:
    """Each variable and entry, by name. An entry stands for all values of its indices."""
    found: dict[Term, str] = {}
    taken = {name for term in terms for name in term.variables}

    def visit(t: Term) -> None:
        if t.op == "sum":
            visit(summand(t, next(fresh(extent(t.args[0]), t))))
        elif is_entry(t):
            names = (name for name in unused(fixed, prefix="") if name not in taken)
            found[put(t, {i: index(next(names), *extent(i)) for i in free(t)})] = t.op[:-2]
        elif t.op == "variable":
            found[t] = t.name
        for part in extent(t.args[0]) if t.op == "sum" else t.args:
            visit(part)

    for term in terms:
        visit(term)
    return [(name, term) for term, name in found.items()]


def tightened(relation: Relation, whole: list[str]) -> Relation:
    """n > 1 as n ≥ 2, and with a lone variable on the left."""
    left, kind, right = relation
    if left.value is not None and right.value is None:
        left, kind, right = right, kind.translate(_REVERSED), left
    if kind == ">" and left.op == "variable" and left.name in whole and right.integer is not None:
        kind, right = "≥", right + 1
    return Relation(left, kind, right)
