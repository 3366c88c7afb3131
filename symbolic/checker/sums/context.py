"""What is known at one place in a proof, and the signs that follow from it at once."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache, reduce
from itertools import islice, product
from typing import NamedTuple

from flint import arb

from bregkit.symbolic.checker.arithmetic.calculus import own_guards
from bregkit.symbolic.checker.arithmetic.cells import sign_at
from bregkit.symbolic.checker.arithmetic.enclosure import enclose
from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS
from bregkit.symbolic.checker.arithmetic.intervals import (
    ANY,
    LINE,
    NIL,
    NONNEGATIVE,
    POSITIVE,
    Signs,
    Span,
    plus_signs,
    times_signs,
)
from bregkit.symbolic.checker.arithmetic.terms import ZERO, Term, call, subterms, variable
from bregkit.symbolic.checker.steps import require
from bregkit.symbolic.checker.sums import abstract, language
from bregkit.symbolic.checker.sums.claims import SIGNS, Claim, Relation
from bregkit.symbolic.checker.sums.language import Extent, extent, free, fresh, put, summand
from bregkit.symbolic.checker.sums.normal import Sums
from bregkit.symbolic.checker.sums.notation import Shown

MAX_INSTANCES = 64
_ARITY = {"abs": 1, "sqrt": 1, "delta": 2, "sum": 2, "index": 3, "where": 4}
_ARITY |= abstract.ARITY


class Fact(NamedTuple):
    relation: Relation
    each: tuple[Term, ...]  # the indices for all of whose values it holds
    label: str

    def instances(self, term: Term) -> Iterator[Term]:
        """Its gap, at the indices that the term uses."""
        used = [*free(term), *(a for t in subterms(term) if language.is_entry(t) for a in t.args)]
        used = [i for i in dict.fromkeys(used) if i.op != "index" or i in free(term)]
        options = [[i for i in used if language.is_within(i, extent(k))] for k in self.each]
        for chosen in islice(product(*options), MAX_INSTANCES):
            yield _instance(self.relation.gap, self.each, chosen)


class Seen(NamedTuple):
    signs: Signs
    labels: tuple[str, ...] = ()  # of the facts that it took


@dataclass(frozen=True, eq=False)
class Context:
    ranges: tuple[Extent, ...]  # none is empty
    fixed: tuple[Term, ...] = ()  # the indices that something is assumed of
    facts: tuple[Fact, ...] = ()
    _seen: dict[Term, Seen] = field(default_factory=dict, init=False)

    @staticmethod
    def of(claim: Claim) -> Context:
        """The hypotheses, once those without indices show that no range is empty."""
        plain = whole = Context(claim.ranges, claim.fixed)
        for hypothesis in claim.hypotheses:
            whole = whole.knowing(hypothesis)
            plain = plain if language.extents(hypothesis.gap) else plain.knowing(hypothesis)
        for lo, hi in claim.ranges:
            require(not language.extents(lo, hi), "the range of a sum depends on another index")
            is_full = plain.signs(hi - lo) <= NONNEGATIVE
            require(is_full, "a sum may be empty unless {} is given", Shown((lo, "≤", hi)))
        return whole

    def knowing(self, relation: Relation, label: str = "") -> Context:
        each = tuple(i for i in free(relation.gap) if i not in self.fixed)
        return replace(self, facts=(*self.facts, Fact(relation, each, label)))

    def assuming(self, relation: Relation) -> Context:
        return replace(self, fixed=free(*self.fixed, relation.gap)).knowing(relation)

    def general(self, ends: Extent, *terms: Term) -> Term:
        """An index of which nothing is assumed."""
        return next(fresh(ends, *terms, *self.fixed, prefix=""))

    # That a term has a value

    def conditions(self, term: Term) -> Iterator[tuple[Context, Term, Signs]]:
        """The signs under which the term has a value. Each has one once those before it hold."""
        reserved = (language.BOUND, language.WORKING)
        require(not any(language.name_of(i).startswith(reserved) for i in free(term)), "bad index")
        return self._conditions(term, set())

    def _conditions(self, term: Term, done: set[Term]) -> Iterator[tuple[Context, Term, Signs]]:
        op, args = term.op, term.args
        if term in done:
            return
        done.add(term)
        require(len(args) == _ARITY.get(op, len(args)), f"{op} has the wrong number of arguments")
        if op == "index":
            is_named = args[0].op.startswith("'") and not args[0].args
            require(is_named and extent(term) in self.ranges, "an index has an unknown range")
        elif op == "sum":
            i = self.general(extent(args[0]), term)
            require(language.total(i, summand(term, i)) is term, "a sum is malformed")
            for part in (i, summand(term, i)):
                yield from self._conditions(part, done)
        elif op == "where":
            yield from self._conditions(args[0], done)
            for kind, branch in zip("<=>", args[1:], strict=True):
                if SIGNS[kind] <= self.signs(args[0]):
                    within = self.assuming(Relation(args[0], kind, ZERO))
                    yield from within._conditions(branch, set(done))
        else:
            for arg in args:
                yield from self._conditions(arg, done)
            if needed := abstract.domain(term):
                yield self, needed, POSITIVE
            elif op == "sqrt":
                yield self, args[0], NONNEGATIVE
            elif not (op in _ARITY or op.endswith(("[]", "(t)")) or language.is_group(term)):
                yield from ((self, guard, wanted) for guard, wanted in own_guards(term))

    def defined(self, term: Term) -> None:
        for context, guard, wanted in self.conditions(term):
            require(context.signs(guard) <= wanted, "the sign of {} is not established", guard)

    # The signs of a term that has a value

    def signs(self, term: Term) -> Signs:
        return self.see(term).signs

    def see(self, term: Term) -> Seen:
        """By the signs of its parts, and by each fact that it is a shifted multiple of."""
        if term not in self._seen:
            found, labels = self._by_parts(term)
            for fact in reversed(self.facts) if term.value is None and not _is_plain(term) else ():
                if _symbols(fact.relation.gap) == _symbols(term):
                    for gap in fact.instances(term):
                        if not found <= (told := _compared(term, gap, fact.relation.signs)):
                            found, labels = found & told, (*(labels * (found < told)), fact.label)
            self._seen[term] = Seen(found, labels)
        return self._seen[term]

    def _by_parts(self, term: Term) -> Seen:
        op, args = term.op, term.args
        if term.value is not None:
            return Seen(frozenset({(term.value > 0) - (term.value < 0)}))
        if op == "sum":  # each term has these signs, and there is at least one
            found, labels = self.see(summand(term, next(fresh(extent(args[0]), term))))
            return Seen(plus_signs(found, found), labels)
        if language.is_group(term):
            return self.see(args[0])
        stronger = abstract.IMPLIED_BY.get(op)
        if stronger and (implied := self.see(call(stronger, *args))).signs <= POSITIVE:
            return implied
        if op == "delta" or op in abstract.PREDICATES:
            return Seen(NONNEGATIVE)
        if op not in ("add", "mul", "pow", "abs", "sqrt", "where", "pi") and op not in FUNCTIONS:
            return Seen(ANY)
        if not _symbols(term) and not free(term) and (sure := sign_at(language.bare(term), {})):
            return Seen(frozenset({sure}))
        seen = [self.see(arg) for arg in args]
        parts, labels = [s.signs for s in seen], tuple(x for s in seen for x in s.labels)
        if op in ("add", "mul"):
            found = reduce(plus_signs if op == "add" else times_signs, parts)
        elif op == "where":
            found = frozenset(s for switch in parts[0] for s in parts[2 + switch])
        elif op in ("abs", "sqrt"):
            found = frozenset(map(abs, parts[0]))
        elif op == "pow" and (n := args[1].integer) is not None:
            found = frozenset(s ** abs(n) for s in parts[0] if s or n >= 0)
        else:
            found = POSITIVE if op == "pow" else _image(op, parts[0])
        return Seen(found, tuple(dict.fromkeys(labels)))

    # That two terms which have values are equal

    def algebra(self) -> Sums:
        return Sums(self.signs)

    def congruent(self, a: Term, b: Term) -> Seen:
        """NIL if they differ only in parts that are known to be equal."""
        if a is b:
            return Seen(NIL)
        if (seen := self.see(language.group(a) - language.group(b))).signs <= NIL:
            return seen
        if a.op != b.op or len(a.args) != len(b.args) or not a.args or a.op in ("where", "index"):
            return Seen(ANY)
        pairs = list(zip(a.args, b.args, strict=True))
        if a.op == "sum":
            if extent(a.args[0]) != extent(b.args[0]):
                return Seen(ANY)
            i = next(fresh(extent(a.args[0]), a, b))
            pairs = [(summand(a, i), summand(b, i))]
        parts = [self.congruent(*pair) for pair in pairs]
        labels = tuple(label for part in parts for label in part.labels)
        return Seen(NIL if all(part.signs <= NIL for part in parts) else ANY, labels)


def _is_plain(term: Term) -> bool:
    return language.is_group(term) or term.op == "index"


@lru_cache(maxsize=16384)
def _instance(term: Term, each: tuple[Term, ...], chosen: tuple[Term, ...]) -> Term:
    return put(term, dict(zip(each, chosen, strict=True))) if each else term


@lru_cache(maxsize=16384)
def _symbols(term: Term) -> frozenset[str]:
    """The unknowns. Only terms that have the same ones are worth comparing."""
    if term.op == "index":
        return frozenset()
    if language.is_entry(term):
        return frozenset({term.op})
    parts = term.args[:1] if language.is_group(term) else term.args
    is_known = term.op in ("number", "add", "mul", "pow", "pi") or term.op in FUNCTIONS
    own = () if is_known or language.is_group(term) else (term.name or term.op,)
    return frozenset(own).union(*map(_symbols, parts))


@lru_cache(maxsize=16384)
def _compared(term: Term, other: Term, signs: Signs) -> Signs:
    """The signs of a term that is c·other + d for numbers c and d, from those of `other`."""
    if language.bare(term) is language.bare(other):
        return signs
    algebra = Sums()
    algebra.quotient(call("both", term, other))  # so that the atoms are settled
    a, b = algebra.visit(term), algebra.visit(other)
    top, by = a.top * b.bottom, b.top * a.bottom
    if by.is_zero():
        return ANY
    c = algebra.ratio(a, b)
    if c is None:
        c = algebra.monomials(top)[0][0] / algebra.monomials(by)[0][0]
    d = algebra.ratio(algebra.plus(a, algebra.scaled(b, -c)), algebra.constant(1))
    if d is None:
        return ANY
    return plus_signs(
        times_signs(signs, frozenset({(c > 0) - (c < 0)})), frozenset({(d > 0) - (d < 0)})
    )


def _image(op: str, signs: Signs) -> Signs:
    spans = {-1: LINE._replace(hi=arb(0)), 0: Span(arb(0), arb(0)), 1: LINE._replace(lo=arb(0))}
    shape = call(op, variable("u"))
    return frozenset(s for sign in signs for s in enclose(shape, {"u": spans[sign]}).signs)
