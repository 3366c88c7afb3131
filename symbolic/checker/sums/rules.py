"""The five rules of a proof about sums. A proof is a list of lines, each of which adds facts."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count

from bregkit.symbolic.checker.arithmetic.intervals import NIL
from bregkit.symbolic.checker.arithmetic.terms import ZERO, Term, add
from bregkit.symbolic.checker.steps import Evidence, Step, require, step
from bregkit.symbolic.checker.sums import language
from bregkit.symbolic.checker.sums.claims import SIGNS, Claim, Relation
from bregkit.symbolic.checker.sums.context import Context
from bregkit.symbolic.checker.sums.derivatives import worked_out
from bregkit.symbolic.checker.sums.language import Extent, extent, free, put, summand
from bregkit.symbolic.checker.sums.normal import spread
from bregkit.symbolic.checker.sums.notation import Line, Shown
from bregkit.symbolic.checker.sums.scalars import scalar

MAX_SHIFT = 8
Lemmas = Callable[[str], Claim]  # gives only claims that are already established


def derive(claim: Claim, proof: Evidence, lemmas: Lemmas) -> list[Step]:
    """The steps of the proof. Raises `Rejected` unless it establishes the claim."""
    context, steps = run(Context.of(claim), proof, lemmas, count(1))
    for conclusion in claim.conclusions:
        plain = _defined(context, conclusion)
        found, labels = context.see(plain.gap)
        require(found <= plain.signs, "{} is not established", Shown(conclusion))
        if all(fact.relation != plain or not fact.label for fact in context.facts):
            why = plain, None, labels
            steps.append(step("Hence {claim}{because}.", claim=Shown(conclusion), because=why))
    relations = *claim.hypotheses, *claim.conclusions, *(fact.relation for fact in context.facts)
    first = step("{abbreviations}", abbreviations=[r.gap for r in relations])
    opening: dict[str, Sequence[Term | Line]] = {
        "Fix {parts}.": claim.fixed,
        "Let {parts}.": claim.hypotheses,
        "To show: {parts}.": claim.conclusions,
    }
    said = (step(text, parts=Shown(*parts)) for text, parts in opening.items() if parts)
    return [first, *said, *steps]


def without_derivatives(relation: Relation) -> tuple[Relation, list[Term]]:
    needed: list[Term] = []
    left, kind, right = relation
    return Relation(worked_out(left, needed), kind, worked_out(right, needed)), needed


def _defined(context: Context, relation: Relation) -> Relation:
    """With its derivatives worked out, once all of it is seen to have a value."""
    plain, needed = without_derivatives(relation)
    for term in (*needed, plain.gap):
        context.defined(term)
    return plain


def run(
    context: Context, lines: Evidence, lemmas: Lemmas, numbers: Iterator[int]
) -> tuple[Context, list[Step]]:
    steps = []
    for line in lines:
        label = f"({next(numbers)})"
        if line["rule"] == "lemma":
            found = _lemma(context, line, lemmas)
            why = step(", by {name}.", name=line["name"])
        elif line["rule"] == "shift":
            found = [shifted(context, line["sum"], tuple(line["range"]), line["by"])]
            why = step(", by moving the ends of the sum.")
        else:
            found = [Relation(*line["claim"])]
            why = _RULES[line["rule"]](context, _defined(context, found[0]), line, lemmas, numbers)
        for relation in found:
            context = context.knowing(_defined(context, relation), label)
        values = {"label": label, "claim": Shown(*found)}
        steps.append(Step("{label} {claim}" + why.text, values | why.values, why.reasons))
    return context, steps


def instance(claim: Claim, images: Mapping[Term, Term], avoid: tuple[Term, ...]) -> Claim:
    """The claim about other numbers, arrays and fixed indices."""
    outside = [*avoid, *images.values(), *claim.fixed]

    # A label is only right for the things that it was written about.
    plain = language.bare if any(key is not image for key, image in images.items()) else None

    def moved(relation: Relation) -> Relation:
        each = [i for i in free(relation.gap) if i not in claim.fixed]
        names = language.unused(outside, prefix="")
        general = {i: put(language.index(next(names), *extent(i)), images) for i in each}
        left, right = (
            put(plain(side) if plain else side, {**images, **general}) for side in relation[::2]
        )
        return Relation(left, relation.kind, right)

    return Claim(tuple(map(moved, claim.hypotheses)), tuple(map(moved, claim.conclusions)))


def _lemma(context: Context, line: Evidence, lemmas: Lemmas) -> list[Relation]:
    """An instance of an established claim, whose hypotheses are seen at once."""
    claim, images = lemmas(line["name"]), dict(line["with"])
    # To put a value for t in d/dt would change what is differentiated.
    require(not any(without_derivatives(c)[1] for c in claim.conclusions), "it has a derivative")
    for key, image in images.items():
        context.defined(image)
        if key in claim.fixed:
            ends = tuple(put(end, images) for end in extent(key))
            require(language.is_within(image, ends), "an index leaves its range")
        elif language.is_entry(key):
            require(key.args == free(key), "an array is given by an entry with distinct indices")
        else:
            require(key.op == "variable", "only variables, arrays and fixed indices are replaced")
    for ends in claim.ranges:
        require(tuple(put(e, images) for e in ends) in context.ranges, "the range is another")
    special = instance(claim, images, context.fixed)
    for hypothesis in special.hypotheses:
        context.defined(hypothesis.gap)
        is_met = context.signs(hypothesis.gap) <= hypothesis.signs
        require(is_met, "{} needs {}", line["name"], Shown(hypothesis))
    return list(special.conclusions)


def shifted(context: Context, whole: Term, ends: Extent, by: int) -> Relation:
    """A sum as one over another range, with the few terms by which the two differ at each end."""
    context.defined(whole)
    require(whole.op == "sum" and ends in context.ranges and type(by) is int, "not a shift")
    i, (lo, hi), parts = context.general(ends, whole), extent(whole.args[0]), []
    for old, new, way in ((lo, ends[0] + by, -1), (hi, ends[1] + by, 1)):
        algebra = context.algebra()
        beyond = algebra.ratio(algebra.quotient(way * (old - new)), algebra.constant(1))
        require(beyond in range(-MAX_SHIFT, MAX_SHIFT + 1), "the ranges are too far apart")
        parts += [summand(whole, old - way * k) for k in range(int(beyond or 0))]
        parts += [-summand(whole, new - way * k) for k in range(-int(beyond or 0))]
    return Relation(whole, "=", add(language.total(i, summand(whole, i + by)), *parts))


def _chain(context: Context, claim: Relation, line: Evidence, *_: object) -> Step:
    """The gap equals one term after another, and the sign of the last is seen at once."""
    term, labels = claim.gap, list[str]()
    for way, following in line["through"]:
        context.defined(following)
        if way == "algebra":
            gap = term - following
            is_zero = context.algebra().is_zero
            require(is_zero(gap) or is_zero(spread(language.bare(gap))), "the terms are not equal")
        else:
            found, used = context.congruent(term, following)
            require(found <= NIL, "the terms do not differ by known equations")
            labels += used
        term = following
    found, used = context.see(term)
    require(found <= claim.signs, "{} is not established", Shown(claim))
    form = term if line["through"] else None
    return step("{because}.", because=(claim, form, (*labels, *used)))


def _cases(
    context: Context, claim: Relation, line: Evidence, lemmas: Lemmas, numbers: Iterator[int]
) -> Step:
    """Each sign that a term may have gives the claim, or a contradiction."""
    context.defined(on := line["on"])
    left, steps = context.signs(on), []
    for kind, lines in line["cases"]:
        case = Relation(on, kind, ZERO)
        within, inner = run(context.assuming(case), lines, lemmas, numbers)
        if not within.signs(within.facts[-1].relation.gap):
            inner.append(step("That is impossible."))
        else:
            require(within.signs(claim.gap) <= claim.signs, "a case lacks {}", Shown(claim))
        steps.append(
            step("If {when}:" if inner else "If {when}, at once.", *inner, when=Shown(case))
        )
        left -= SIGNS[kind]
    require(not left, "a case is missing")
    return step(", by cases.", *steps)


def _scalar(context: Context, claim: Relation, line: Evidence, *_: object) -> Step:
    return step(
        ", as an inequality between numbers.", scalar(context, claim.gap, claim.signs, line)
    )


_RULES: dict[str, Callable[..., Step]] = {"chain": _chain, "cases": _cases, "scalar": _scalar}
