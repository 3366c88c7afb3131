"""A law: what it concludes, and the rules that check a proof of it and a counterexample."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from bregkit.symbolic.checker.problems import Problem
from bregkit.symbolic.checker.propositions import Part
from bregkit.symbolic.checker.statements.table import Entry
from bregkit.symbolic.checker.steps import Evidence, Step, step


class Derivation(NamedTuple):
    """The steps of a proof, and what it found that later laws may use."""

    steps: list[Step]
    result: Any = None
    is_general: bool = False  # the same steps serve every declaration that has the premises
    also: tuple[Part, ...] = ()  # what it shows of this problem beyond the law's conclusion


# From the problem, the results of the premises by name, and the evidence. Raises `Rejected`.
Rule = Callable[[Any, Mapping[str, Any], Evidence], Derivation]


@dataclass(frozen=True)
class Law:
    conclusion: tuple[Part, ...]
    premises: tuple[str, ...]  # earlier laws
    check: Rule
    refute: Callable[[Any, Evidence], Step] | None = None  # checks a witness
    implied_by: tuple[str, ...] = ()  # laws that its proof does not need, but which excuse it
    optional: tuple[str, ...] = ()  # earlier laws that are premises too where they hold


def replayed(entry: Entry, proof: Evidence) -> list[Step]:
    from bregkit.symbolic.checker.sums import library  # which compiling has no need of

    return library.replayed(entry.claims, proof, entry.granted or entry.premise)


def about_sums(
    entry: Entry,
    refute: Callable[[Any, Evidence], Step] | None = None,
    preface: Sequence[str] = ("Here f is the declared formula, and n is any dimension.",),
) -> Law:
    """A law for every dimension. Its one proof serves every declaration that has the premise."""

    def check(problem: Problem, known: Mapping[str, Any], proof: Evidence) -> Derivation:
        steps = [*map(step, preface if entry.premise else ()), *replayed(entry, proof)]
        return Derivation(steps, is_general=bool(entry.premise))

    return Law(entry.claims, (entry.premise,) if entry.premise else (), check, refute)
