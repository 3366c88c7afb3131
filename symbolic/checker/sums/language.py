"""Indices, arrays and finite sums as terms, with a substitution that captures no index.

An index carries its range, so it is always inside it. The index of a sum is named after the depth
of the sums in its body. No free index has such a name, and sums that differ only in the names of
their indices are one term.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import count

from bregkit.symbolic.checker.arithmetic.terms import (
    Operand,
    Term,
    call,
    rebuild,
    replace,
    subterms,
)

BOUND, WORKING = "#", "§"  # what begins the name of a sum's index, and of one opened for a moment
Extent = tuple[Term, ...]  # the first and the last value of an index


def index(name: str, lo: Operand, hi: Operand) -> Term:
    return call("index", Term(f"'{name}"), lo, hi)


def name_of(i: Term) -> str:
    return i.args[0].op[1:]


def extent(i: Term) -> Extent:
    return i.args[1:]


def constants(ends: Extent) -> range:
    """The values of a range whose ends are numbers. For any other, none."""
    lo, hi = (end.integer for end in ends)
    return range(0) if lo is None or hi is None else range(lo, hi + 1)


def is_within(value: Term, ends: Extent) -> bool:
    """For a range that is not empty."""
    if value.op == "index":
        return extent(value) == ends
    return value in ends or (value.integer is not None and value.integer in constants(ends))


def entry(array: str, *at: Operand) -> Term:
    """An array has a real number at every whole index."""
    return call(f"{array}[]", *at)


def is_entry(term: Term) -> bool:
    return term.op.endswith("[]")


def symbol(term: Term) -> str:
    """The name of a variable, or of the array of an entry."""
    return term.op[:-2] if is_entry(term) else term.name


def absolute(u: Term) -> Term:
    return call("abs", u)


def root(u: Term) -> Term:
    """Unlike a power, it has a value at zero."""
    return call("sqrt", u)


def delta(i: Term, j: Term) -> Term:
    """1 where i = j, else 0."""
    return call("delta", i, j)


def group(term: Operand, label: str = "", *shown: Term) -> Term:
    """The term in brackets, which keep it whole in a sum or product. It prints as its label."""
    return call(f"({label})", term, *shown)


def is_group(term: Term) -> bool:
    return term.op.startswith("(")


@lru_cache(maxsize=16384)
def bare(term: Term) -> Term:
    """Without its groups."""
    if is_group(term):
        return bare(term.args[0])
    if term.op == "sum":
        i = next(fresh(extent(term.args[0]), term))
        return total(i, bare(summand(term, i)))
    return rebuild(term, [bare(arg) for arg in term.args]) if term.args else term


@lru_cache(maxsize=16384)
def _depth(term: Term) -> int:
    return max(map(_depth, term.args), default=0) + (term.op == "sum")


def total(i: Term, body: Term) -> Term:
    """The sum of `body` over the range of `i`."""
    bound = index(f"{BOUND}{_depth(body)}", *extent(i))
    return call("sum", bound, replace(body, {i: bound}))


def summand(term: Term, i: Term) -> Term:
    """The body of a sum at `i`, which has no sum in it."""
    bound, body = term.args
    return replace(body, {bound: i})


@lru_cache(maxsize=16384)
def free(*terms: Term) -> tuple[Term, ...]:
    """The indices that no sum binds, in the order met."""
    found: list[Term] = []
    for t in terms:
        if t.op == "sum":
            found += [i for i in free(t.args[1]) if i is not t.args[0]]
        else:
            found += [t] if t.op == "index" else [i for arg in t.args for i in free(arg)]
    return tuple(dict.fromkeys(found))


def unused(terms: Iterable[Term], prefix: str = WORKING) -> Iterator[str]:
    """Names that no free index of the terms has."""
    taken = set(map(name_of, free(*terms)))
    names = (f"{prefix}{letter}{k or ''}" for k in count() for letter in "ijkl")
    return (name for name in names if name not in taken)


def fresh(ends: Extent, *terms: Term, prefix: str = WORKING) -> Iterator[Term]:
    return (index(name, *ends) for name in unused(terms, prefix))


def extents(*terms: Term) -> tuple[Extent, ...]:
    indices = (t for term in terms for t in subterms(term) if t.op == "index")
    return tuple(dict.fromkeys(map(extent, indices)))


def put(term: Term, images: Mapping[Term, Term]) -> Term:
    """Replace variables, free indices and arrays, all at once.

    The key `a[i]` replaces the whole array: `a[j]` becomes its image with `j` for `i`.
    """
    arrays = {key.op: key for key in images if is_entry(key)}

    @cache
    def visit(t: Term) -> Term:
        if t.op == "sum":
            i = next(fresh(extent(t.args[0]), t, *images, *images.values()))
            return total(visit(i), visit(summand(t, i)))
        if t in images and not is_entry(t):
            return images[t]
        args = [visit(arg) for arg in t.args]
        if key := arrays.get(t.op):
            return put(images[key], dict(zip(key.args, args, strict=True)))
        return rebuild(t, args) if args else t

    return visit(term)
