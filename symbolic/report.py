"""`prove`: the search proposes, the checker decides, and the typed input may veto the verdict."""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import Any, Literal

from bregkit.symbolic import objections, prose
from bregkit.symbolic.checker import certificate, timeout
from bregkit.symbolic.checker.arithmetic.terms import Term
from bregkit.symbolic.checker.propositions import Proposition
from bregkit.symbolic.checker.readers.translate import Expr, to_term
from bregkit.symbolic.checker.steps import Evidence, Rejected, Step
from bregkit.symbolic.checker.theorem import Theorem, establish, refute
from bregkit.symbolic.declaration import Declaration, late
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.search import advice
from bregkit.symbolic.search.goals import Goal
from bregkit.symbolic.search.laws import Task
from bregkit.symbolic.search.prover import WORK
from bregkit.symbolic.standing import known_laws, needed, remark, standing
from bregkit.symbolic.summaries import SUMMARIES

Status = Literal["proved", "refuted", "unknown"]
# Papers differ on the sign of each of these.
_SIGN_CONVENTIONS = {
    "potential": "If the formula is an entropy, negate it.",
    "score": "If the score is a loss, negate it.",
    "cross-entropy": "If the cross-entropy is a reward, negate it.",
}


class Witness(dict[str, Expr]):
    """Exact values by symbol name, ready for `expr.subs`. It prints as a sentence."""

    def __init__(self, values: Mapping[str, Expr], text: str) -> None:
        super().__init__(values)
        self.text = text

    def __str__(self) -> str:
        return self.text


class Outcome:
    """What the verdicts on laws and on claims share."""

    theorem: Theorem | None

    @property
    def _proved(self) -> Theorem | None:
        return self.theorem if self.theorem and self.theorem.holds else None

    @property
    def basis(self) -> str | None:
        """Where proved: "derived" for this input, a "corollary", or resting on a cited "lemma"."""
        return self._proved.basis if self._proved else None

    @property
    def conditions(self) -> tuple[str, ...]:
        """Where proved: in short, the limits that `statement` has in full."""
        return prose.conditions(self._proved) if self._proved else ()

    @property
    def label(self) -> str:
        """Where proved: the basis and the conditions, in words."""
        return prose.label(self._proved) if self._proved else ""

    @property
    def lemmas(self) -> tuple[str, ...]:
        """The cited lemmas on which the verdict rests, through its premises too."""
        return self.theorem.lemmas if self.theorem else ()

    @property
    def queries(self) -> tuple[str, ...]:
        """The SMT-LIB questions on whose answers the verdict rests. Mostly there are none."""
        return self.theorem.queries if self.theorem else ()

    def _repr_html_(self) -> Any:
        return late("display").verdicts_html([self])

    def _repr_latex_(self) -> Any:
        return late("display").verdicts_latex([self])


@dataclass(frozen=True)
class Verdict(Outcome):
    law: str
    potential: Declaration = field(repr=False)
    status: Status
    reason: str  # in words: the counterexample, what is left open, or what a proof is subject to
    theorem: Theorem | None = field(repr=False)
    effort: float = field(repr=False)

    @property
    def statement(self) -> str:
        """The law for this declaration, in full."""
        if self.theorem and self.theorem.holds:
            return self.theorem.statement
        return str(Proposition(self.potential.problem, self.potential.laws[self.law].conclusion))

    @property
    def summary(self) -> str:
        return SUMMARIES[self.potential.kind][self.law]

    @property
    def witness(self) -> Witness | None:
        """Where refuted: the values that show it."""
        if self.status != "refuted" or not self.theorem:
            return None
        values = self.potential.witness(self.theorem.evidence)
        return Witness({name: to_sympy(value) for name, value in values.items()}, self.reason)

    @property
    def certificate(self) -> str | None:
        """JSON that `bregkit verify` replays."""
        return certificate.dumps(self.potential.name, [self.theorem]) if self.theorem else None

    @property
    def proof(self) -> str:
        return (
            prose.proof(self.theorem) if self.theorem else f"{self.law} is unknown: {self.reason}"
        )

    @cached_property
    def holds_for(self) -> dict[Expr, Any] | None:
        """Where refuted: narrower ranges of the parameters on which the law is proved, if found."""
        is_possible = self.status == "refuted" and self.potential.params
        ranges = self.potential.narrowed(self.law) if is_possible else None
        return (
            None if ranges and objections.of_narrowed(self.potential, self.law, ranges) else ranges
        )

    @property
    def excused(self) -> bool:
        """Whether it fails only along with a law that the declaration expects to be refuted."""
        return self._standing == "excused"

    @property
    def as_declared(self) -> bool:
        return self._standing != "failed"

    @property
    def remark(self) -> str:
        """What follows the status, where the declaration expects a refutation."""
        return remark(self._standing, self.law in self.potential.expect_refuted)

    @property
    def _standing(self) -> str:
        holds = partial(_holds, self.potential, self.effort)
        return standing(self.law, holds, self.potential.expect_refuted, self.potential.laws)


def _holds(potential: Declaration, effort: float, law: str) -> bool | None:
    found = prove(potential, [law], effort=effort)[law].theorem
    return found.holds if found else None


class Report(Mapping[str, Verdict]):
    """The verdict on each law, by name."""

    def __init__(self, potential: Declaration, verdicts: Iterable[Verdict]) -> None:
        self.potential, self._verdicts = potential, {v.law: v for v in verdicts}

    def __getitem__(self, law: str) -> Verdict:
        if law not in self._verdicts:
            raise KeyError(f"no verdict on {law!r}; this report has {', '.join(self)}")
        return self._verdicts[law]

    def __iter__(self) -> Iterator[str]:
        return iter(self._verdicts)

    def __len__(self) -> int:
        return len(self._verdicts)

    def __repr__(self) -> str:
        width = max(map(len, self), default=0)
        rows = (f"  {v.law:{width}}  {v.status:7}  {_said(v)}".rstrip() for v in self.values())
        return "\n".join([self.potential.name, *rows])

    def _repr_html_(self) -> Any:
        return late("display").verdicts_html(self.values(), self.potential.name)

    def _repr_latex_(self) -> Any:
        return late("display").verdicts_latex(self.values(), self.potential.name)

    @property
    def as_declared(self) -> bool:
        return all(verdict.as_declared for verdict in self.values())

    @property
    def remedy(self) -> str:
        """How to declare the refutations that were not expected, in case they are meant."""
        refuted = [v.law for v in self.values() if v.status == "refuted" and not v.as_declared]
        if not refuted:
            return ""
        table, expected = self.potential.laws, [*self.potential.expect_refuted]
        effort = self[refuted[0]].effort
        holds = partial(_holds, self.potential, effort)
        # Premises come first, and a law that falls with one of them need not be named.
        for law in needed(refuted, table):
            if holds(law) is False and standing(law, holds, expected, table) == "failed":
                expected.append(law)
        meant = f"If that is meant, declare it with expect_refuted={json.dumps(expected)}."
        new = expected[len(self.potential.expect_refuted) :]
        typed = getattr(self.potential, "typed", None)
        sign = _SIGN_CONVENTIONS.get(typed.role) if typed else None
        return f"{meant} {sign}" if sign and {"convexity", "properness"} & {*new} else meant

    @property
    def certificate(self) -> str:
        return certificate.dumps(
            self.potential.name, (v.theorem for v in self.values() if v.theorem)
        )


def _said(verdict: Verdict) -> str:
    return ". ".join(filter(None, (verdict.label, verdict.reason)))


def prove(
    potential: Declaration, only: Iterable[str] | None = None, *, effort: float = 1
) -> Report:
    """Decide the laws named in `only`, or all. `effort` scales the budget of work for each."""
    if not isinstance(potential, Declaration):
        raise TypeError(f"prove takes a Potential or a Kernel, not {type(potential).__name__}")
    laws = known_laws(
        potential.laws if only is None else [only] if isinstance(only, str) else only,
        potential.laws,
    )
    if not 0 < effort <= 1000:
        raise ValueError(f"effort must be above 0 and at most 1000, not {effort!r}")
    hints, work = tuple(map(to_term, potential.hints)), int(WORK * effort)

    def verdict(law: str) -> Verdict:
        found = decide(Question(potential.problem, potential), law, hints, work)
        if isinstance(found, str):
            return Verdict(law, potential, "unknown", found, None, effort)
        if objection := objections.objection(potential, found):
            reason = objections.withheld(found, objection)
            return Verdict(law, potential, "unknown", reason, None, effort)
        if not found.holds:
            return Verdict(law, potential, "refuted", prose.sentence(found.steps[0]), found, effort)
        trust = "This rests on z3, whose query is kept with it." if found.queries else ""
        reason = " ".join(filter(None, (potential.scope(found), potential.caveat(law), trust)))
        return Verdict(law, potential, "proved", reason, found, effort)

    return Report(potential, map(verdict, laws))


@dataclass(frozen=True)
class Question:
    """A problem, and a declaration of its kind, which has the laws and the searches."""

    problem: Hashable
    like: Declaration = field(compare=False)


@lru_cache(maxsize=4096)
def decide(question: Question, law: str, hints: tuple[Term, ...], work: int) -> Theorem | str:
    """A theorem for or against the law, or in words what is left open."""
    required, optional = question.like.laws[law].premises, question.like.laws[law].optional
    premises = {name: decide(question, name, hints, work) for name in (*required, *optional)}
    theorems = {name: t for name, t in premises.items() if isinstance(t, Theorem)}
    missing = [name for name in required if name not in theorems or not theorems[name].holds]
    witnesses: list[Evidence] = [t.evidence for t in theorems.values() if not t.holds]
    known = None if missing else {name: t.result for name, t in theorems.items() if t.holds}
    task = Task(question.problem, hints, known, witnesses, work)
    try:
        search = partial(_first_checked, question.like, law, task, theorems)
        if found := timeout.within(timeout.SECONDS * max(1, work / WORK), search):
            return found
    except TimeoutError:
        return f"The search ran past its time limit. {advice.SIMPLER}"
    except RecursionError:
        return f"The formula is nested too deeply for the search. {advice.SIMPLER}"
    if missing:
        refuted = f"refuted. {advice.for_refuted_premise(missing[0])}"
        state = refuted if missing[0] in theorems else f"unknown. {premises[missing[0]]}"
        return f"It needs {missing[0]}, which is {state}"
    if not task.left_open:
        return f"No proof was found. {advice.more_work(work / WORK)}"
    left = task.left_open[-1]
    return f"Left open: {_condition(left)}. {advice.for_law(left, work / WORK)}".rstrip()


def _first_checked(
    like: Declaration, law: str, task: Task, premises: dict[str, Theorem]
) -> Theorem | None:
    for holds, evidence in like.search(law)(task):
        try:
            if holds:
                return establish(task.problem, law, evidence, premises)
            return refute(task.problem, law, evidence)
        except Rejected as error:
            task.left_open += [f"the checker refused the proof: {error}"] if holds else []
    return None


def _condition(left: Goal | str) -> str:
    if isinstance(left, str):
        return left
    claim = {"term": left.term, "signs": left.wanted, "cell": left.cell}
    return prose.sentence(Step("{term} {signs}{cell}", claim))
