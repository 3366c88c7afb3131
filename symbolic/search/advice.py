"""What a user can try next, for each way in which the search for a law ends without a verdict."""

from __future__ import annotations

from collections.abc import Iterator
from math import lcm

from flint import ctx

from bregkit.symbolic.checker.arithmetic.enclosure import evaluate
from bregkit.symbolic.checker.arithmetic.terms import INFINITE, subterms
from bregkit.symbolic.search.goals import Goal
from bregkit.symbolic.search.probe import PROBE_PRECISION, observed, points
from bregkit.symbolic.sums.stated import MAX_EFFORT

SIMPLER = "Try declaring its terms one at a time, to find the one that is hard."
_NARROWER = "Try narrower ranges"
# By words of the reason that a search gives. The first that occurs is used.
_BY_CAUSE = {
    "no closed form": "Try a Piecewise whose conditions compare the variable with a number or a "
    "parameter, or a range on which one branch holds.",
    "the limit of": "Try leaving that end out of its range, or giving the value there in a "
    "Piecewise.",
    "pole": "Try a range that leaves that point out, or giving the value there in a Piecewise.",
    "slope is infinite": "Try a range that is open at that point.",
    "the formula needs": f"{_NARROWER}, on which that holds throughout.",
    "not real and finite": f"{_NARROWER}, on which it is.",
    "score is not shown": "Try writing the score without a Piecewise, or declaring its potential.",
    "maximum cross": "Try a Piecewise that states where they cross.",
    "monoton": "Try writing the kernel as a sum or product of kernels that are each proved.",
    "integral": "Try a fixed value for each parameter that sets how fast the kernel decays.",
}


def more_work(effort: float, otherwise: str = SIMPLER) -> str:
    return f"Try effort={min(10 * effort, MAX_EFFORT):g}." if effort < MAX_EFFORT else otherwise


def for_refuted_premise(premise: str) -> str:
    return (
        f"{_NARROWER}, which leave out the witness against {premise}. "
        "If it is meant to fail, name it in expect_refuted."
    )


def _failure(left: Goal) -> str:
    """A probe at which the open condition fails."""
    with ctx.workprec(PROBE_PRECISION):
        for point in points(left.cell):
            value = evaluate(left.term, point)
            if (value > 0 and 1 not in left.wanted) or (value < 0 and -1 not in left.wanted):
                return ", ".join(f"{name} = {float(at):.3g}" for name, at in point.items())
    return ""


def _changes(left: Goal) -> Iterator[str]:
    """Changes to the declaration that bear on the open condition, the likeliest first."""
    *parameters, (x, _, _) = left.cell.ranges
    powers = [t.args for t in subterms(left.term) if t.op == "pow"]
    if unbounded := [r.name for r in parameters if r.lo in INFINITE or r.hi in INFINITE]:
        yield f"a bounded range for {', '.join(unbounded)}"
    root = lcm(*(n.value.denominator for base, n in powers if base.name == x and n.value))
    if root > 1:
        yield f"hints=[{x}**sp.Rational(1, {root})], which removes the roots"
    yield f"a bounded range for {x} that stops short of its present ends"
    if not parameters and (at := _tightest(left)):
        yield f"hints=[{at}], to split where it is nearest to failing"


def _tightest(left: Goal) -> str:
    """Where a term in one variable has its least local minimum in size, if the probes show one."""
    with ctx.workprec(PROBE_PRECISION):
        probes = [
            (float(*p.values()), abs(float(evaluate(left.term, p)))) for p in points(left.cell)
        ]
    probes.sort()
    triples = zip(probes, probes[1:], probes[2:], strict=False)
    dips = [(size, at) for (_, before), (at, size), (_, after) in triples if before > size < after]
    return f"{min(dips)[1]:.3g}" if dips else ""


def for_law(left: Goal | str, effort: float) -> str:
    if isinstance(left, str):
        if ". Try " in left:  # it is the reason of a part, such as a matrix potential's profile
            return ""
        cause = next((step for words, step in _BY_CAUSE.items() if words in left), None)
        return cause or more_work(effort)
    if not left.cell.names:
        return "Try writing that constant in a simpler form."
    if not observed(left.term, left.cell) <= left.wanted and (at := _failure(left)):
        return f"That fails at {at}, so the law may be false. {_NARROWER}, without that point."
    return f"{more_work(effort)} Or try {'; or '.join(_changes(left))}."
