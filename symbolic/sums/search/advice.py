"""What a user can try next, for each way in which the search for a claim ends without a proof."""

from __future__ import annotations

from bregkit.symbolic.checker.arithmetic.intervals import NONNEGATIVE
from bregkit.symbolic.checker.arithmetic.terms import Term, subterms
from bregkit.symbolic.checker.sums.claims import Claim, Relation
from bregkit.symbolic.checker.sums.context import Context
from bregkit.symbolic.checker.sums.language import extents, symbol
from bregkit.symbolic.search import advice

SMALLER = "Try splitting it into smaller claims."


def _symbols(*terms: Term) -> set[str]:
    return {symbol(t) for term in terms for t in subterms(term)} - {""}


def more_work(effort: float) -> str:
    return advice.more_work(effort, otherwise=SMALLER)


def no_point(effort: float) -> str:
    return (
        "No point was found that satisfies the hypotheses, so they may contradict each other. "
        "Try leaving out any that follows from the others, and writing each equation as a value "
        f"for one unknown. {more_work(effort)}"
    )


def for_undefined(claim: Claim, needed: Relation) -> str:
    closed = sorted(
        _symbols(needed.gap)
        & {symbol(h.left) for h in claim.hypotheses if h.kind in "≤≥" and h.left.op != "sum"}
        - set(claim.whole)
    )
    also = f", or leaving out the closed ends of the range of {', '.join(closed)}" * bool(closed)
    return f"Try adding that to `given`{also}."


def for_refuted(claim: Claim) -> str:
    """A forgotten range is the usual cause of a counterexample that was not expected."""
    stated = _symbols(*(conclusion.gap for conclusion in claim.conclusions))
    indices = _symbols(*claim.fixed)
    free = sorted(stated - indices - _symbols(*(h.gap for h in claim.hypotheses)))
    return f"Neither `domain` nor `given` restricts {', '.join(free)}." if free else ""


def for_open(claim: Claim, effort: float) -> str:
    gaps = [conclusion.gap for conclusion in claim.conclusions]
    sizes = _symbols(*(end for ends in claim.ranges for end in ends))
    if whole := sorted(_symbols(*gaps) & set(claim.whole) - sizes):
        return (
            f"The search treats {', '.join(whole)} as real. Try adding to `given` a bound that "
            "holds for whole numbers, or one claim for each value."
        )
    step = "each term of the sums" if sizes else "its hardest term"
    return (
        f"{more_work(effort)} Or prove a bound on {step} as a claim of its own, and add it to "
        "`given`."
    )


def for_rejected(claim: Claim) -> str:
    """The checker cannot take the claim as it is written."""
    plain = Context(claim.ranges)
    for hypothesis in claim.hypotheses:
        plain = plain if extents(hypothesis.gap) else plain.knowing(hypothesis)
    for lo, hi in claim.ranges:
        if extents(lo, hi):
            return "Try sums whose limits do not use the index of another sum."
        if not plain.signs(hi - lo) <= NONNEGATIVE:
            return "Try adding that to `given`, and stating the empty case as a claim of its own."
    return SMALLER
