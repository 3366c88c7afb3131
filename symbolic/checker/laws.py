"""The table of laws. A new law is one entry; `search.laws` may add a search for its evidence."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

from bregkit.symbolic.checker.problem import Problem
from bregkit.symbolic.checker.scalar import convexity, definedness, scores, witnesses
from bregkit.symbolic.checker.scalar.inverse import round_trip
from bregkit.symbolic.checker.statements.table import (
    OF_POTENTIALS,
    PROPERNESS,
    STRICT_PROPERNESS,
    Entry,
)
from bregkit.symbolic.checker.steps import Evidence, Step, require, step


class Derivation(NamedTuple):
    """The steps of a proof, and what it found that later laws may use."""

    steps: list[Step]
    result: Any = None


# From the problem, the results of the premises by name, and the evidence. Raises `Rejected`.
Rule = Callable[[Any, Mapping[str, Any], Evidence], Derivation]


@dataclass(frozen=True)
class Law:
    statement: str
    premises: tuple[str, ...]  # earlier laws
    check: Rule
    refute: Callable[[Any, Evidence], Step] | None = None  # checks a witness
    implied_by: tuple[str, ...] = ()  # laws that its proof does not need, but which excuse it


def _defined(problem: Problem, known: Mapping[str, Any], proof: Evidence) -> Derivation:
    curves, steps = definedness.curves(problem, proof)
    return Derivation(steps, curves)


def _each_curve(premise: str, rule: Callable[[definedness.Curve, Evidence], Step]) -> Rule:
    def check(problem: Problem, known: Mapping[str, Any], proof: Evidence) -> Derivation:
        curves = known[premise]
        return Derivation([rule(*pair) for pair in zip(curves, proof, strict=True)], curves)

    return check


def replayed(entry: Entry, proof: Evidence) -> list[Step]:
    from bregkit.symbolic.checker.sums import library  # which compiling has no need of

    return library.replayed(entry.claims, proof, entry.premise)


def about_sums(
    entry: Entry,
    refute: Callable[[Any, Evidence], Step] | None = None,
    preface: Sequence[str] = ("Here f is the declared formula, and n is any dimension.",),
) -> Law:
    """A law for every dimension. Its one proof serves every declaration that has the premise."""

    def check(problem: Problem, known: Mapping[str, Any], proof: Evidence) -> Derivation:
        return Derivation([*map(step, preface if entry.premise else ()), *replayed(entry, proof)])

    return Law(entry.words, (entry.premise,) if entry.premise else (), check, refute)


def _properness(entry: Entry, strict: bool) -> Law:
    """Of the score that F's tangent planes give, or of the one that was declared."""
    law = about_sums(entry)

    def check(problem: Problem, known: Mapping[str, Any], proof: Evidence) -> Derivation:
        if not problem.score:
            return law.check(problem, known, proof)
        first = scores.given_back(problem, proof["score"])
        return Derivation([first, *law.check(problem, known, proof["planes"]).steps])

    def refute(problem: Problem, witness: Evidence) -> Step:
        return (scores.lie if problem.score else witnesses.tangent)(problem, witness, strict)

    return Law(law.statement, law.premises, check, refute)


def _invertible(curve: definedness.Curve, proof: Evidence) -> Step:
    require(not (curve.is_part and any(proof)), "the inverse of a part is not that of a maximum")
    trips = [round_trip(arc, p)[1] for arc, p in zip(curve.arcs, proof, strict=True) if p]
    unique = "F′ increases strictly, so θp - F(p) is greatest at the one point where F′(p) = θ."
    return step("{case}", step(unique), *trips, case=(curve.cell, curve.fixed))


_below, _touching = (partial(witnesses.tangent, strict=strict) for strict in (False, True))

LAWS = {
    "definedness": Law(
        "F is real, finite and continuous inside its domain.", (), _defined, witnesses.undefined
    ),
    "convexity": Law(
        "F is convex.", ("definedness",), _each_curve("definedness", convexity.convex), _below
    ),
    "strict_convexity": Law(
        "F is strictly convex.",
        ("convexity",),
        _each_curve("convexity", convexity.strictly_convex),
        _touching,
    ),
    "properness": _properness(PROPERNESS, strict=False),
    "strict_properness": _properness(STRICT_PROPERNESS, strict=True),
    "inverse_mirror_map": Law(
        "∇F*(∇F(p)) = p: the conjugate's gradient undoes the mirror map.",
        ("strict_convexity",),
        _each_curve("strict_convexity", _invertible),
        _touching,
    ),
    **{name: about_sums(entry) for name, entry in OF_POTENTIALS.items()},
}


def needed(laws: list[str], table: Mapping[str, Law]) -> list[str]:
    """These laws and all that they rest on, premises first."""
    wanted = set(laws)
    for name in reversed([*table]):
        wanted.update(table[name].premises if name in wanted else ())
    return [name for name in table if name in wanted]


def known_laws(names: Iterable[str], table: Mapping[str, Law]) -> list[str]:
    laws = list(dict.fromkeys(names))
    if unknown := [law for law in laws if law not in table]:
        raise ValueError(f"there is no law named {unknown[0]!r}; the laws are {', '.join(table)}")
    return laws


def standing(
    law: str,
    holds: Callable[[str], bool | None],
    expect_refuted: Sequence[str],
    table: Mapping[str, Law],
) -> Literal["as declared", "excused", "failed"]:
    """A law is excused if it rests on one that is refuted as the declaration expects."""
    if holds(law) is (law not in expect_refuted):
        return "as declared"
    above = needed([law, *table[law].implied_by], table)
    fallen = (holds(name) is False for name in above if name in expect_refuted)
    return "excused" if law not in expect_refuted and any(fallen) else "failed"
