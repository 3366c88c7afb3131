"""Relations, and claims made of them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from bregkit.symbolic.checker.arithmetic.intervals import (
    NEGATIVE,
    NIL,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    Signs,
)
from bregkit.symbolic.checker.arithmetic.terms import ONE, ZERO, Term, subterms
from bregkit.symbolic.checker.sums.language import extent, extents, free, group, symbol
from bregkit.symbolic.checker.sums.notation import Shown, text

SIGNS = {"=": NIL, "≠": NONZERO, "<": NEGATIVE, "≤": NONPOSITIVE, ">": POSITIVE, "≥": NONNEGATIVE}


class Relation(NamedTuple):
    """Both sides have a value, and they compare as `kind` says."""

    left: Term
    kind: str
    right: Term

    @property
    def gap(self) -> Term:
        return self.left if self.right is ZERO else group(self.left) - group(self.right)

    @property
    def signs(self) -> Signs:
        return SIGNS[self.kind]


@dataclass(frozen=True)
class Claim:
    """Wherever the hypotheses hold, the conclusions do.

    The ends of the ranges are whole numbers. A `fixed` index has one value throughout the claim;
    a relation holds for every value of each of its other free indices.
    """

    hypotheses: tuple[Relation, ...]
    conclusions: tuple[Relation, ...]
    fixed: tuple[Term, ...] = ()
    whole: tuple[str, ...] = ()  # the variables and arrays to which a witness gives whole values

    @property
    def ranges(self) -> tuple[tuple[Term, ...], ...]:
        return extents(*(r.gap for r in (*self.hypotheses, *self.conclusions)))

    @property
    def briefly(self) -> str:
        """The hypotheses of a law. Its indices run over all entries, of which there are some."""
        said = set(free(*(r.gap for r in self.conclusions)))
        limits, named = [], set[Term]()
        for h in (h for h in self.hypotheses if not self._is_size(h)):
            new = [i for i in free(h.gap) if i in self.fixed and i not in named]
            named.update(new)
            each = "".join(f" for {'an index' if i in said else 'some'} {text(i)}" for i in new)
            limits.append(f"{Shown(h)}{each}")
        return "; ".join(limits)

    def _is_size(self, hypothesis: Relation) -> bool:
        return any(hypothesis == (hi + 1, "≥", ONE) for lo, hi in self.ranges if lo is ZERO)

    @property
    def assumed(self) -> str:
        """In words, all that is assumed: the hypotheses, the indices' ranges, and what is whole."""
        gaps = [r.gap for r in (*self.hypotheses, *self.conclusions)]
        names = {symbol(t) for gap in gaps for t in subterms(gap)}
        parts = [self.shown(hypothesis) for hypothesis in self.hypotheses]
        parts += [f"{name} is whole" for name in dict.fromkeys(self.whole) if name in names]
        parts += [f"{text(i)} is an index {_span(i)}" for i in self.fixed]
        return "; ".join(parts)

    def shown(self, relation: Relation) -> str:
        each = (i for i in free(relation.gap) if i not in self.fixed)
        return str(Shown(relation)) + "".join(f" for each {text(i)} {_span(i)}" for i in each)


def _span(i: Term) -> str:
    return "from {} to {}".format(*map(text, extent(i)))
