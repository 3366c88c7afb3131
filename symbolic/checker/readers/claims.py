"""A claim in SymPy, read into the checker's language. SymPy is only read, as a tree."""

from __future__ import annotations

from collections.abc import Mapping, Set
from functools import reduce
from itertools import count
from typing import Any

import sympy as sp

from bregkit.symbolic.checker.arithmetic.intervals import ANY, NONNEGATIVE, POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import ONE, ZERO, Term, rebuild, subterms, variable
from bregkit.symbolic.checker.readers import grammar, validate
from bregkit.symbolic.checker.readers.reader import Reader
from bregkit.symbolic.checker.readers.translate import Expr, to_term
from bregkit.symbolic.checker.readers.unsaid import counted, free_indices, tightened, unknowns
from bregkit.symbolic.checker.readers.validate import DeclarationError
from bregkit.symbolic.checker.sums.claims import Claim, Relation
from bregkit.symbolic.checker.sums.context import Context
from bregkit.symbolic.checker.sums.derivatives import d
from bregkit.symbolic.checker.sums.language import (
    absolute,
    delta,
    entry,
    extent,
    free,
    index,
    is_entry,
    name_of,
    put,
    root,
    total,
)
from bregkit.symbolic.checker.sums.notation import Shown

MAX_ORDER = 6
_KINDS = {"==": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥"}
_ASSUMED = {
    "positive": ">",
    "negative": "<",
    "nonnegative": "≥",
    "nonpositive": "≤",
    "nonzero": "≠",
}
_UNREAD = ("imaginary", "infinite", "zero", "irrational", "prime", "composite", "even", "odd")
_NAMED = (sp.Symbol, sp.Idx, sp.IndexedBase)


def read(claim: object, domain: object = None, given: object = ()) -> Claim:
    """Symbols are told apart by name. Raises `DeclarationError` at a mistake."""
    if not isinstance(domain, Mapping | None):
        raise DeclarationError("domain must be a dict from symbols to their ranges")
    stated, assumed = _relations(claim, "the claim"), _relations(given, "given")
    if not stated:
        raise DeclarationError("the claim is empty")
    names = Reader(grammar.CLAIM)
    for what, relations in ("the claim", stated), ("a hypothesis", assumed):
        for relation in relations:
            names.relation(relation, what)
    names.ranges(domain)
    reader = _Reader(domain or {})
    for key, extent_given in (domain or {}).items():
        _require_used(key, extent_given, names)
    conclusions = [reader.relation(r, "the claim") for r in stated]
    hypotheses = [reader.relation(r, "a hypothesis") for r in assumed]
    if any(t.op == "d" for h in hypotheses for t in subterms(h.gap)):
        raise DeclarationError("a hypothesis cannot hold a Derivative: write it out")
    return reader.claim(hypotheses, conclusions)


def _require_used(key: Expr, given: object, names: Reader) -> None:
    """A range that would be dropped, or read as another kind, is a mistake."""
    roles = names.roles[key.name]
    if roles == {"index"}:
        if isinstance(given, tuple):  # for where it is free: several claims may share one domain
            return
        raise DeclarationError(f"{key} has its range from its Sum: leave it out of domain")
    if isinstance(key, sp.IndexedBase) and roles - {"array"}:
        raise DeclarationError(f"domain has {key} as both a number and an array: rename one")
    if not isinstance(given, tuple):
        return
    is_index = "subscript" in roles or (key.is_integer and not roles & {"array", "size"})
    if not is_index or isinstance(key, sp.IndexedBase):
        raise DeclarationError(
            f"{key} is not an index, so its range must be an interval: write sp.Interval{given}"
        )
    if names.index_ranges.get(key.name, given) != given:
        raise DeclarationError(f"the index {key} has two ranges: keep one")


def _relations(given: object, what: str) -> list[Expr]:
    if isinstance(given, list | tuple | sp.And):
        parts = given.args if isinstance(given, sp.And) else given
        return [r for part in parts for r in _relations(part, what)]
    if given is sp.true and what == "given":  # it follows from assumptions, and those are read
        return []
    if isinstance(given, bool):
        raise DeclarationError(f"{what} is Python's {given}: write sp.Eq(a, b), not a == b")
    if given is sp.true or given is sp.false:
        raise DeclarationError(
            f"SymPy has already turned {what} into {given}: "
            "state it with evaluate=False, as in sp.Ge(a, b, evaluate=False)"
        )
    if not isinstance(given, sp.Rel):
        kind = type(given).__name__
        raise DeclarationError(
            f"{what} must be a relation such as a <= b or sp.Eq(a, b), not {kind}"
        )
    return [given]


class _Reader:
    def __init__(self, domain: Mapping[Any, Any]) -> None:
        self.dummies: dict[Expr, str] = {}
        self.assumed: dict[str, dict[str, None]] = {}
        self.declared: dict[str, tuple[Expr, Expr]] = {}  # the ranges of free indices
        self.intervals: dict[str, Any] = {}
        self.shaped: dict[tuple[Term, Expr], Expr] = {}  # an entry, by a subscript and its length
        self.serial = count()
        for key, given in domain.items():
            if not isinstance(key, _NAMED):
                raise DeclarationError(f"a key of domain must be a symbol or an IndexedBase: {key}")
            if self.name(key) in self.declared | self.intervals and not isinstance(key, sp.Idx):
                raise DeclarationError(f"two keys of domain are named {key}: keep one")
            if isinstance(given, tuple) and len(given) == 2:
                self.declared[self.name(key)] = given
            elif isinstance(given, sp.Interval):
                self.intervals[self.name(key)] = given
            else:
                raise DeclarationError(
                    f"the range of {key} must be an sp.Interval, or (first, last) for an index, "
                    f"not {given!r}"
                )

    def label(self, node: Expr) -> str:
        label = node if isinstance(node, sp.Symbol) else node.label
        name = str(label.name) if isinstance(label, sp.Symbol) else ""
        if not name.isidentifier():
            raise DeclarationError(f"the symbol {node} must be named like a Python variable")
        if isinstance(label, sp.Dummy):
            name = self.dummies.setdefault(label, name + "′" * (len(self.dummies) + 1))
        return name

    def name(self, node: Expr) -> str:
        """Of a free symbol. Notes on the way what it was declared to be."""
        name, label = self.label(node), node if isinstance(node, sp.Symbol) else node.label
        if isinstance(node, sp.Idx) and node.lower is not None:
            self.declared.setdefault(name, (node.lower, node.upper))
        facts = (label if isinstance(node, sp.Idx) else node).assumptions0
        if unread := [word for word in _UNREAD if facts.get(word)]:
            raise DeclarationError(f"{node} is declared {unread[0]}, which is not supported")
        told = [word for word in _ASSUMED if facts.get(word)][:1]
        told += ["integer"] * bool(facts.get("integer"))
        # A witness is rational, so it keeps only what follows from that and from what is read.
        kept = sp.Symbol(name, rational=True, **dict.fromkeys(told, True)).assumptions0
        if lost := [word for word, value in facts.items() if kept.get(word) is not value]:
            written = getattr(label, "_assumptions_orig", {})
            word = min(lost, key=lambda word: (word not in written, word))
            raise DeclarationError(f"{node} has {word}={facts[word]}, which is not supported")
        self.assumed.setdefault(name, {}).update(dict.fromkeys(told))
        return name

    def relation(self, relation: Expr, what: str) -> Relation:
        left, right = (self.term(side, {}, what) for side in relation.args)
        return Relation(left, _KINDS[relation.rel_op], right)

    def term(self, expr: Any, bound: dict[str, Term], what: str) -> Term:
        """A free index is read as a variable until its range is known."""
        slots: dict[Expr, Expr] = {}
        images: dict[Term, Term] = {}
        walk = sp.preorder_traversal(expr := sp.sympify(expr))
        for node in walk:
            if (special := self.special(node, bound, what)) is not None:
                walk.skip()
                images[to_term(slots.setdefault(node, sp.Symbol(f"u{len(slots)}")))] = special
        expr = expr.xreplace(slots)
        plain = to_term(validate.expression(expr, what, [*slots.values()]))
        return _sharpened(put(plain, images))

    def special(self, node: Expr, bound: dict[str, Term], what: str) -> Term | None:
        if isinstance(node, _NAMED):
            return bound.get(self.label(node)) or variable(self.name(node))
        if isinstance(node, sp.Indexed):
            name, at = self.name(node.base), [self.whole(i, bound, what) for i in node.indices]
            self.shaped |= dict.fromkeys(zip(at, node.base.shape or (), strict=False), node)
            return entry(name, *at)
        if isinstance(node, sp.KroneckerDelta):
            return delta(*(self.whole(i, bound, what) for i in node.args))
        if isinstance(node, sp.Sum):
            return self.sum(node.function, node.limits, bound, what)
        if isinstance(node, sp.Derivative):
            term = self.term(node.expr, bound, what)
            if node.derivative_count not in range(MAX_ORDER + 1):
                raise DeclarationError(f"a Derivative must have an order of at most {MAX_ORDER}")
            for by in node.variables:
                term = d(term, self.term(by, bound, what))
            return term
        if _would_cancel(node):
            parts = {sp.Symbol(f"u{k}"): arg for k, arg in enumerate(node.args)}
            images = {to_term(u): self.term(arg, bound, what) for u, arg in parts.items()}
            return put(to_term(node.func(*parts)), images)
        return None

    def sum(self, body: Expr, limits: Any, bound: dict[str, Term], what: str) -> Term:
        if not limits:
            return self.term(body, bound, what)
        own, *ends = limits[-1]  # SymPy lists the outermost last
        i = index(f"own {next(self.serial)}", *(self.whole(end, bound, what) for end in ends))
        return total(i, self.sum(body, limits[:-1], bound | {self.label(own): i}, what))

    def whole(self, expr: Any, bound: dict[str, Term], what: str) -> Term:
        term = self.term(expr, bound, what)

        def is_whole(t: Term) -> bool:
            is_part = t.op in ("variable", "index") or t.integer is not None
            return is_part or (t.op in ("add", "mul") and all(map(is_whole, t.args)))

        if not is_whole(term):
            raise DeclarationError(f"{what} has {expr} as an index or a limit; it must be whole")
        return term

    def claim(self, hypotheses: list[Relation], conclusions: list[Relation]) -> Claim:
        declared = {
            name: tuple(self.whole(end, {}, f"the range of {name}") for end in ends)
            for name, ends in list(self.declared.items())
        }
        ends = {
            name: [
                (kind, self.term(end, {}, f"the range of {name}"))
                for kind, end in ((">≥"[not r.left_open], r.start), ("<≤"[not r.right_open], r.end))
                if not end.is_infinite
            ]
            for name, r in self.intervals.items()
        }
        gaps = [r.gap for r in (*conclusions, *hypotheses)]
        indices, sizes = free_indices(gaps, declared, self.lengths(), set(ends))
        for (_, length), node in [*self.shaped.items()]:  # its symbols may have assumptions
            if any(symbol.name in sizes for symbol in length.free_symbols):
                self.whole(length, {}, f"the shape of {node.base}")
        hypotheses, conclusions = (
            [Relation(put(left, indices), kind, put(right, indices)) for left, kind, right in part]
            for part in (hypotheses, conclusions)
        )
        fixed = free(*(r.gap for r in conclusions))
        for hypothesis in hypotheses:
            _require_subscripts(hypothesis, fixed)
        terms = [r.gap for r in (*conclusions, *hypotheses)]
        terms += [end for pairs in ends.values() for _, end in pairs]
        if any(is_entry(t) for pairs in ends.values() for _, end in pairs for t in subterms(end)):
            raise DeclarationError("the ends of a range cannot use arrays: put that in given")
        if any(v.name in end.variables for v in indices for ps in ends.values() for _, end in ps):
            raise DeclarationError("the ends of a range cannot use an index: put that in given")
        bounds = [r for v, i in indices.items() for r in self.about_index(v.name, i, i in fixed)]
        used = unknowns(terms, fixed)
        for name, pairs in ends.items():  # a range that nothing uses still has a point in it
            if name in dict(used) or not any(end.variables for _, end in pairs):
                continue
            if self.assumed.get(name):  # which must also be positive, say, or whole
                used.append((name, variable(name)))
            if len(pairs) == 2:
                (above, lo), (below, hi) = pairs
                bounds.append(Relation(lo, "≤" if above + below == "≥≤" else "<", hi))
        for name, unknown in used:
            told = [(_ASSUMED[w], ZERO) for w in self.assumed.get(name, ()) if w in _ASSUMED]
            bounds += [Relation(unknown, *pair) for pair in (*ends.get(name, ()), *told)]
        if ranged := [v.name for v in indices if v.name in self.intervals]:
            raise DeclarationError(f"{ranged[0]} is an index: give its range as (first, last)")
        whole = [*sizes, *(name for name, told in self.assumed.items() if "integer" in told)]
        hypotheses = [tightened(h, whole) for h in (*bounds, *hypotheses)]
        floored = {h.left.name for h in hypotheses if h.kind == "≥" and h.right.value is not None}
        counts = counted(sizes, hypotheses) - floored
        least = [Relation(variable(size), "≥", ONE) for size in sizes if size in counts]
        everything = tuple(dict.fromkeys([*least, *hypotheses]))
        sums = _named_sums(everything)
        conclusions = [
            Relation(_sharpened(a, sums), kind, _sharpened(b, sums)) for a, kind, b in conclusions
        ]
        return Claim(everything, tuple(conclusions), fixed, tuple(whole))

    def lengths(self) -> dict[str, list[Term]]:
        """For each free subscript, the stated lengths of the axes that it reads."""
        found: dict[str, list[Term]] = {}
        for (at, given), node in self.shaped.items():
            if at.name and not given.is_infinite:
                plain = [sp.Symbol(s.name) for s in given.free_symbols]
                length = validate.expression(given, f"the shape of {node.base}", plain)
                found.setdefault(at.name, []).append(to_term(length))
        return found

    def about_index(self, name: str, i: Term, is_fixed: bool) -> list[Relation]:
        """The signs that a free index is assumed to have, unless its range already gives them."""
        told = [Relation(i, _ASSUMED[w], ZERO) for w in self.assumed.get(name, ()) if w in _ASSUMED]
        first = extent(i)[0].integer
        given = ANY if first is None or first < 0 else POSITIVE if first else NONNEGATIVE
        told = [relation for relation in told if not given <= relation.signs]
        if told and not is_fixed:
            raise DeclarationError(
                f"the index {name} is assumed {told[0].kind} 0, but its range is wider: "
                "use a plain symbol, and give its range in domain"
            )
        return told


def _would_cancel(node: Expr) -> bool:
    """Whether it is unevaluated, like x·(1/x), and SymPy would drop a part that needs a value."""
    is_operation = isinstance(node, sp.Add | sp.Mul | sp.Pow | sp.Max | sp.Min)
    if not is_operation and not (isinstance(node, sp.Function) and len(node.args) == 1):
        return False
    if any(not isinstance(arg, sp.Expr) or isinstance(arg, sp.gamma) for arg in node.args):
        return False
    evaluated = node.xreplace({symbol: symbol for symbol in node.atoms(sp.Symbol)})
    return not node.atoms(sp.Pow, sp.Function) <= evaluated.atoms(sp.Pow, sp.Function)


def _require_subscripts(hypothesis: Relation, fixed: tuple[Term, ...]) -> None:
    """`Eq(k, 0)` reads as the choice of one k, but would be assumed of every k in its range."""
    subscripts = free(*(t for t in subterms(hypothesis.gap) if is_entry(t)))
    if loose := [i for i in free(hypothesis.gap) if i not in (*fixed, *subscripts)]:
        raise DeclarationError(
            f"the index {name_of(loose[0])} is not in the claim, so {Shown(hypothesis)} would be "
            "assumed of all its values: write the one value, or give its range in domain"
        )


def _named_sums(hypotheses: tuple[Relation, ...]) -> Set[Term]:
    """The numbers that stand for a sum and are not seen to differ from zero."""
    known = reduce(Context.knowing, hypotheses, Context(()))
    sides = (pair for a, kind, b in hypotheses if kind == "=" for pair in ((a, b), (b, a)))
    named = ((a, b) for a, b in sides if a.name and any(t.op == "sum" for t in subterms(b)))
    return {a for a, b in named if 0 in known.signs(a) & known.signs(b)}


def _sharpened(term: Term, named: Set[Term] = frozenset()) -> Term:
    """Absolute values, and roots of sums, as operations with rules of their own."""
    args = [_sharpened(arg, named) for arg in term.args]
    if term.op == "where" and args[1:] == [-args[0], args[0], args[0]]:
        return absolute(args[0])
    is_root = term.op == "pow" and (args[1].value or 1).denominator == 2
    if is_root and any(t.op == "sum" or t in named for t in subterms(args[0])):
        return root(args[0]) ** (2 * args[1])
    return rebuild(term, args) if args else term
